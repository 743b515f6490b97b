//! Whole runs: the demo's recordings, exit statuses, flows, retries and the starter project.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::response::Html;
use axum::routing::get;

use crate::support::{Demo, Project, Server, exact, free_port};

#[test]
fn the_demo_suite_replays_with_no_model() {
    let demo = Demo::start(&[]);
    let project = Project::new();
    project.copy_in("tests-specs", "tests-specs");
    let outcome = project.run(&[&demo.flags()[..], &["--no-model"]].concat());
    let tests = outcome.expect_status(0).result["tests"].as_array().unwrap();
    assert!(tests.len() >= 12);
    for validation in tests
        .iter()
        .flat_map(|test| test["validations"].as_array().unwrap())
    {
        let picture = std::fs::read(
            project
                .path("out")
                .join(validation["screenshot"].as_str().unwrap()),
        )
        .unwrap();
        let (of_a_page, of_a_mail) = (1280, 780);
        assert!(
            [of_a_page, of_a_mail].contains(&image::load_from_memory(&picture).unwrap().width())
        );
    }
    assert!(
        std::fs::read_dir(project.path("mailboxes/customer"))
            .unwrap()
            .count()
            > 10
    );
}

#[test]
fn exit_statuses_follow_their_order() {
    let app = Server::pages(&[("/", "<h1>Home</h1>")]);
    let project = Project::new();
    let run = || project.run(&["--base-url", &app.url, "--step-timeout", "0.3"]);
    run().expect_status(2);
    project.write(
        "tests-specs/a.md",
        exact("", "reload", "the page shows \"Home\""),
    );
    run().expect_status(0);
    project.write(
        "tests-specs/b.md",
        exact("", "click \"Nothing\"", "the page shows \"Home\""),
    );
    run().expect_status(3);
    project.write("tests-specs/c.md", exact("", "Look around.", "it is home"));
    run().expect_status(4).expect_printed("needs a model");
    project.write(
        "tests-specs/d.md",
        exact("", "reload", "the page shows \"Away\""),
    );
    run().expect_status(1);
    project.write(
        "tests-specs/e.md",
        "Entry URL: /\nInstructions: reload\nValidatons:\n1. it works\n",
    );
    run().expect_status(2).expect_printed("e.md:3");
}

#[test]
fn what_is_out_of_reach_is_named() {
    let project = Project::new();
    project.write(
        "tests-specs/a.md",
        exact("Mailbox: new", "reload", "no email arrives"),
    );
    let nowhere = format!("http://127.0.0.1:{}", free_port());
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    project
        .run(&["--base-url", &nowhere, "--smtp-port", &port])
        .expect_status(4)
        .expect_printed(&port)
        .expect_printed("--smtp-port");
    project
        .run(&["--base-url", &nowhere, "--smtp-port", "0"])
        .expect_status(4)
        .expect_printed("cannot be reached");
    project
        .run(&[
            "--base-url",
            &nowhere,
            "--smtp-port",
            "0",
            "--browser",
            "no-such-browser",
        ])
        .expect_status(4)
        .expect_printed("--browser");
}

#[test]
fn the_after_flow_runs_when_a_step_cannot_be_done() {
    let app = Server::pages(&[(
        "/",
        "<button onclick=\"this.after('Signed in')\">Enter</button><button>Tidy</button>",
    )]);
    let project = Project::new();
    project
        .write("tests-specs/enter.md", "click \"Enter\"\n")
        .write("tests-specs/tidy.md", "click \"Tidy\"\n");
    let flows = "Before: enter.md\nAfter: tidy.md";
    project.write(
        "tests-specs/good.md",
        exact(flows, "verify 1", "the page shows \"Signed in\""),
    );
    project.write(
        "tests-specs/stuck.md",
        exact(flows, "click \"Nothing\"", "the page shows \"Signed in\""),
    );
    let outcome = project.run(&["--base-url", &app.url, "--step-timeout", "1"]);
    assert_eq!(outcome.test("good.md")["verdict"], "pass");
    let last = outcome.expect_status(3).test("stuck.md")["steps"]
        .as_array()
        .unwrap()
        .last()
        .unwrap();
    assert_eq!(
        (
            last["text"].as_str(),
            last["clean_up"].as_bool(),
            last["problem"].as_str()
        ),
        (Some("click \"Tidy\""), Some(true), None)
    );
}

#[test]
fn a_pass_on_retry_is_flaky_and_a_failed_repeat_fails() {
    let visits = Arc::new(AtomicUsize::new(0));
    let every_other = move || async move {
        Html(if visits.fetch_add(1, Ordering::SeqCst).is_multiple_of(2) {
            "Busy"
        } else {
            "Ready"
        })
    };
    let app = Server::new(Router::new().route("/", get(every_other)));
    let project = Project::new();
    project.write(
        "tests-specs/a.md",
        exact("", "verify 1", "the page shows \"Ready\""),
    );
    for (flag, status, kept, said) in [
        ("--retries", 0, "fail", "flaky"),
        ("--repeat", 1, "pass", "did not end alike"),
    ] {
        let outcome = project.run(&["--base-url", &app.url, "--step-timeout", "0.5", flag, "2"]);
        let test = outcome
            .expect_status(status)
            .expect_printed(said)
            .test("a.md");
        assert_eq!(
            (
                test["flaky"].as_bool(),
                test["attempts"][0]["verdict"].as_str()
            ),
            (Some(true), Some(kept))
        );
    }
}

#[test]
fn a_toast_is_kept_with_a_picture_at_its_step_and_flaws_are_noted() {
    let page = "<div onclick=\"toast.hidden = false; console.error('Oops'); setTimeout(() => (toast.hidden = true), 450)\">Copy</div><p id=toast hidden>Copied</p>";
    let app = Server::pages(&[("/", page)]);
    let project = Project::new();
    project.write(
        "tests-specs/a.md",
        exact("", "click \"Copy\"\nreload", "the page shows \"Copy\""),
    );
    let outcome = project.run(&["--base-url", &app.url]);
    let test = outcome.expect_status(0).test("a.md");
    let step = &test["steps"][1];
    assert_eq!(
        (
            step["announcements"][0]["text"].as_str(),
            step["console_errors"][0].as_str()
        ),
        (Some("Copied"), Some("Oops"))
    );
    assert!(
        project
            .path("out")
            .join(step["announcements"][0]["picture"].as_str().unwrap())
            .is_file()
    );
    assert!(
        test["accessibility"][0]
            .as_str()
            .unwrap()
            .contains("not marked up as a button")
    );
}

#[test]
fn tests_that_share_a_fixed_address_never_see_each_others_mail() {
    let demo = Demo::start(&[]);
    let project = Project::new();
    let steps = "open \"/forgot\"\ntype \"{mailbox}\" into the \"Email\" field\npress \"Enter\"";
    for name in ["a", "b", "c"] {
        project.write(
            &format!("tests-specs/{name}.md"),
            exact(
                "Mailbox: customer@example.test",
                steps,
                "exactly 1 email arrives",
            ),
        );
    }
    project
        .run(&[&demo.flags()[..], &["--jobs", "3"]].concat())
        .expect_status(0);
}

#[test]
fn a_new_project_passes_its_starter_test_and_its_doctor() {
    let app = Server::pages(&[("/", "<title>Home</title><h1>Home</h1>")]);
    let project = Project::new();
    project
        .proofwalk(&["init", "--base-url", &app.url])
        .expect_status(0);
    project.run(&[]).expect_status(0);
    project
        .proofwalk(&["doctor", "--smtp-port", "0"])
        .expect_status(0)
        .expect_printed("shows \"Home\"");
}

#[test]
fn a_file_outside_the_project_is_not_uploaded() {
    let app = Server::pages(&[("/", "<label>Papers <input type=file></label>")]);
    let (project, elsewhere) = (Project::new(), Project::new());
    let step = format!(
        "upload \"{}\" to the \"Papers\" field",
        elsewhere
            .write("private.txt", "")
            .path("private.txt")
            .display()
    );
    project.write(
        "tests-specs/a.md",
        exact("", &step, "the page shows \"Papers\""),
    );
    project
        .run(&["--base-url", &app.url])
        .expect_status(3)
        .expect_printed("outside the project");
}

#[test]
fn nothing_in_the_folder_of_an_earlier_run_is_a_test() {
    let (server, project) = (Server::pages(&[("/", "<p>Open")]), Project::new());
    let test = exact("", "- reload", "the page shows \"Open\"");
    project.write("open.md", &test);
    let flags = [".", "--base-url", &server.url];
    project.run(&flags).expect_status(0);
    project.write("out/summary.md", &test);
    let again = project.proofwalk(&[&["run"], &flags[..]].concat());
    again.expect_status(0).expect_printed("1 test: 1 passed");
}
