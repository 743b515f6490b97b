//! A project as version 0.1 left it after two shards against the demo. Later versions must open all of it.
//!
//! Never edit the samples. When a format changes, add a folder of new ones beside them.

use serde_json::Value;

use crate::support::Project;

fn old_project() -> Project {
    let project = Project::new();
    project.copy_in("tests/formats/0.1", ".");
    project
}

fn json(project: &Project, file: &str) -> Value {
    serde_json::from_str(&project.read(file)).unwrap()
}

/// Later versions may add fields, but lose or change none.
fn assert_keeps(new: &Value, old: &Value, place: &str) {
    match old {
        Value::Object(fields) => {
            for (name, old) in fields {
                assert_keeps(&new[name], old, &format!("{place}.{name}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(new.as_array().map(Vec::len), Some(items.len()), "{place}");
            for (index, old) in items.iter().enumerate() {
                assert_keeps(&new[index], old, &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(new, old, "{place}"),
    }
}

#[test]
fn tests_open_and_the_recording_still_fits_its_test_and_flow() {
    old_project()
        .proofwalk(&["run", "--dry-run", "--no-model"])
        .expect_status(0)
        .expect_printed("booking-price.md: replays 25 recorded steps")
        .expect_printed("false-claim.md: runs exact steps")
        .expect_printed("home-page.md: runs exact steps");
}

#[test]
fn a_recording_of_format_2_fits_its_test_and_flow() {
    let project = old_project();
    project.copy_in("tests/formats/recording-2", "tests-specs");
    project
        .proofwalk(&["run", "--dry-run", "--no-model"])
        .expect_status(0)
        .expect_printed("booking-price.md: replays 25 recorded steps");
}

#[test]
fn every_example_still_fits_its_recording() {
    for examples in [
        "allauth",
        "better-auth",
        "designed",
        "gitea",
        "pgadmin",
        "redmine",
    ] {
        let project = Project::new();
        project.copy_in(&format!("docs/examples/{examples}"), "tests-specs");
        let plan = project.proofwalk(&["run", "--dry-run", "--no-model"]);
        assert!(
            plan.printed.contains("replays") && !plan.printed.contains("has changed"),
            "{}",
            plan.printed
        );
    }
}

#[test]
fn settings_are_read() {
    // With no browser, the run reaches for nothing at the sample's address.
    let flags = ["--no-model", "--smtp-port=0", "--browser=./no-browser"];
    let outcome = old_project().run(&flags);
    outcome.expect_status(4);
    assert_eq!(outcome.result["base_url"], "http://127.0.0.1:18731/");
}

#[test]
fn a_result_is_rebuilt_whole_from_itself_and_from_its_events() {
    let project = old_project();
    for folder in ["runs/1", "runs/2"] {
        let file = format!("{folder}/result.json");
        let events = format!("{folder}/events.jsonl");
        let (old, old_events) = (json(&project, &file), project.read(&events));
        let rebuild_without = |missing: &str| {
            std::fs::remove_file(project.path(missing)).unwrap();
            project.proofwalk(&["report", folder]).expect_status(0);
            assert_keeps(&json(&project, &file), &old, &file);
        };
        rebuild_without(&events);
        project.write(&events, old_events);
        rebuild_without(&file);
    }
}

#[test]
fn shards_merge() {
    let project = old_project();
    let merged = project.proofwalk(&["merge", "runs/1", "runs/2", "--out", "out"]);
    merged
        .expect_status(1)
        .expect_printed("2 of 3 tests passed");
    for file in ["runs/1/result.json", "runs/2/result.json"] {
        for old in json(&project, file)["tests"].as_array().unwrap() {
            assert_keeps(merged.test(old["file"].as_str().unwrap()), old, file);
        }
    }
}

#[test]
fn mail_opens_with_its_envelope() {
    let project = old_project();
    project
        .proofwalk(&["mail", "list", "--mailbox", "customer"])
        .expect_printed("trp35r8w8pnww@proofwalk.test Confirm your account")
        .expect_printed("trp35r8w8pnww@proofwalk.test Booking confirmed");
    project
        .proofwalk(&["mail", "read", "latest"])
        .expect_printed("Price: €63.50");
    let stored = project.read("mailboxes/customer/20261225-080125-555727-gkv4cz.eml");
    let raw = project.proofwalk(&["mail", "read", "latest", "--raw"]);
    assert_eq!(raw.printed, stored.split_once('\n').unwrap().1);
}
