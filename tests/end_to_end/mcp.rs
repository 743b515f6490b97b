//! The official MCP client in the acting model's place.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Demo, Project, Server};

/// The list of tools, and then the answer to each call.
fn answers_to(calls: &Value, project: &Project, flags: &[&str]) -> Vec<Value> {
    let mut client = Command::new("node");
    client
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp-client.js"))
        .arg(calls.to_string())
        .args([
            env!("CARGO_BIN_EXE_proofwalk"),
            "mcp",
            "--step-timeout",
            "3",
        ])
        .args(flags)
        .arg("--project")
        .arg(project.path(""));
    let printed = project.finish(&mut client).expect_status(0).printed.clone();
    printed
        .lines()
        .map_while(|line| serde_json::from_str(line).ok())
        .collect()
}

#[test]
fn the_official_client_records_a_test_that_then_replays() {
    let demo = Demo::start(&[]);
    let project = Project::new();
    project.write("product.md", "A studio booking site.");
    project.write("tests-specs/join.md", "Entry URL: /signup\nMailbox: new\n\nInstructions: Sign up and confirm.\n\nValidations:\n1. I land on \"My bookings\"\n");
    let form = [
        "type \"{mailbox}\" into the \"Email\" field",
        "type \"Correct-horse-1\" into the \"Password\" field",
        "type \"{unique}\" into the \"Studio code\" field",
        "press \"Enter\"",
    ];
    let calls = json!([
        ["list_tests", {}],
        ["read_test", { "file": "../product.md" }],
        ["start_test", { "file": "tests-specs/join.md" }],
        ["act", { "steps": form }],
        ["act", { "steps": ["follow the link \"Confirm\" in the email"] }],
        ["done", {}],
        ["pass", { "validation": 1, "checks": ["the \"My bookings\" table is visible"] }],
        ["pass", { "validation": 1, "checks": ["the \"My bookings\" heading is visible"] }],
        ["done", {}],
        ["read_results", { "run": "latest" }],
    ]);
    let answers = answers_to(&calls, &project, &demo.flags());
    let expected = [
        "start_test",
        "A studio booking site",
        "there is no test",
        "image/jpeg",
        "Confirm your account",
        "My bookings",
        "still open",
        "Refused",
        "Validation 1 passed",
        "No referee was set",
        "pass",
    ];
    assert_eq!(answers.len(), expected.len(), "{answers:?}");
    for (answer, expected) in answers.iter().zip(expected) {
        assert!(
            answer.to_string().contains(expected),
            "{expected:?} is not in {answer}"
        );
    }
    for tool in answers[0]["tools"].as_array().unwrap() {
        assert!(
            tool["description"].as_str().unwrap().len() <= 1024,
            "{tool}"
        );
        let only_reads = ["list_tests", "read_test", "read_results", "search"].map(Value::from);
        assert_eq!(
            tool["annotations"]["readOnlyHint"],
            only_reads.contains(&tool["name"])
        );
    }
    assert!(
        project
            .read("tests-specs/join.steps")
            .contains("test-client over MCP")
    );
    project
        .run(&[&demo.flags()[..], &["--no-model"]].concat())
        .expect_status(0);
}

#[test]
fn a_long_table_is_shown_in_part_and_can_be_searched() {
    let rows: String = (1..=5000)
        .map(|number| {
            format!(
                "<tr><td>Order {number}<td>Shelf {}<td><button>Cancel</button>",
                number * 7
            )
        })
        .collect();
    let server = Server::pages(&[("/", format!("<!doctype html><table>{rows}</table>"))]);
    let project = Project::new();
    project.write(
        "tests-specs/find.md",
        "Entry URL: /\n\nInstructions: Look for an order.\n\nValidations:\n1. It is on its shelf\n",
    );
    let calls = json!([
        ["start_test", { "file": "tests-specs/find.md" }],
        ["search", { "words": "Order 4321" }],
        ["search", { "words": "Cancel" }],
    ]);
    let answers = answers_to(&calls, &project, &["--base-url", &server.url]);
    let text = |call: usize, part: usize| answers[call]["content"][part]["text"].as_str().unwrap();
    let (page, one_row, every_row) = (text(1, 1), text(2, 0), text(3, 0));
    assert!(page.contains("more left out here; use search"), "{page}");
    assert!(!page.contains("Order 4321"), "{page}");
    assert!(one_row.contains("Shelf 30247"), "{one_row}");
    assert!(every_row.contains("button \"Cancel\""), "{every_row}");
    for shown in [page, one_row, every_row] {
        assert!(shown.len() < 14_000, "{} bytes", shown.len());
    }
}

#[test]
fn the_page_that_a_model_reads_hides_nothing() {
    let html = include_str!("../pages/snapshot.html");
    let server = Server::pages(&[("/", html.to_owned())]);
    let project = Project::new();
    project.write(
        "tests-specs/look.md",
        "Entry URL: /\n\nInstructions: Look.\n\nValidations:\n1. All is well\n",
    );
    let calls = json!([["start_test", { "file": "tests-specs/look.md" }]]);
    let answers = answers_to(&calls, &project, &["--base-url", &server.url]);
    let page = answers[1]["content"][1]["text"].as_str().unwrap();
    let (_, listed) = html.split_once("<!--\n").unwrap();
    for line in listed.lines().take_while(|line| *line != "-->") {
        assert!(
            page.contains(&format!("{line}\n")),
            "{line} is not in\n{page}"
        );
    }
}

#[test]
fn a_call_that_timed_out_and_is_sent_again_does_not_click_again() {
    let page = "<button onclick='out.textContent = `Paid ${++this.value} times`'>Pay</button><p id=out></p>";
    let server = Server::pages(&[("/", page)]);
    let project = Project::new();
    project.write(
        "tests-specs/pay.md",
        "Entry URL: /\n\nInstructions: Pay, and wait.\n\nValidations:\n1. It is paid\n",
    );
    let paying =
        |seconds: u8| json!({ "steps": ["click \"Pay\"", format!("wait {seconds} seconds")] });
    let calls = json!([
        ["start_test", { "file": "tests-specs/pay.md" }],
        ["act", paying(3), 200],
        ["act", paying(3)],
        ["act", paying(1), 200],
        ["act", { "steps": ["reload"] }],
        ["act", paying(1)],
    ]);
    let answers = answers_to(&calls, &project, &["--base-url", &server.url]);
    for (call, expected) in [
        (2, "timed out"),
        (3, "not done again"),
        (3, "Paid 1 times"),
        (5, "was NOT done"),
        (5, "Paid 2 times"),
        (6, "Paid 3 times"),
    ] {
        let answer = answers[call].to_string();
        assert!(answer.contains(expected), "{expected:?} is not in {answer}");
    }
    assert_ne!(answers[3]["progress"], 0);
}
