//! The official MCP client in the agent's seat.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Demo, Project};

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
    let mut client = Command::new("node");
    client
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp-client.js"))
        .arg(calls.to_string());
    client
        .args([
            env!("CARGO_BIN_EXE_proofwalk"),
            "mcp",
            "--step-timeout",
            "3",
        ])
        .args(demo.flags())
        .current_dir(project.path(""));
    let printed = project.finish(&mut client).expect_status(0).printed.clone();
    let answers: Vec<Value> = printed
        .lines()
        .map_while(|line| serde_json::from_str(line).ok())
        .collect();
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
    assert_eq!(answers.len(), expected.len(), "{printed}");
    for (answer, expected) in answers.iter().zip(expected) {
        assert!(
            answer.to_string().contains(expected),
            "{expected:?} is not in {answer}"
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
