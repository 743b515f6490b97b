//! Tests and recordings are read as they were meant, and nothing among them is passed over in silence.

use crate::support::{Outcome, Project, Server, exact};

const CONTACT: &str = r#"<button onclick="document.body.innerHTML = '<h1>Thank you</h1><p>Sent. Price €63.49'">Send</button>"#;
const HEAD: &str = "Entry URL: /contact\nInstructions: Fill in the form and send it.\n";
/// The hashes that version 0.1 gave to the tests below.
const IN_COLUMNS: &str = "da3e084f148f4402e4b2c7c79864246d6596089f9afe0510ab3c16a9c0388bed";
const ONLY_SENT: &str = "d63e4cc0541b26ef401a01458469564144cecafe3de5ae5c0bf0cffb0570425d";
const PRICE: &str = "caa54bef666494a7f921d0d9a3a2b7072534b2ee704771bfeb78b99d23f1a255";

fn first_format(hash: &str, checks: &str) -> String {
    format!(
        "# format: 1\n# model: m\n# referee: m\n# test: {hash}\n\nclick the \"Send\" button\n{checks}\n"
    )
}

fn run(project: &Project) -> Outcome {
    let server = Server::pages(&[("/contact", CONTACT), ("/", CONTACT)]);
    project.run(&[
        "--base-url",
        &server.url,
        "--no-model",
        "--step-timeout",
        "1",
    ])
}

#[test]
fn a_recording_made_under_a_wrong_reading_replays_and_hides_nothing() {
    let sent = "verify 1: the page shows \"Sent\"";
    let project = Project::new();
    project
        .write(
            "tests-specs/columns.md",
            "Entry URL:    /contact\n\nInstructions: Fill in the form and send it.\n\n\
             Validations:  1. the form is sent\n              2. a thank-you page opens\n",
        )
        .write("tests-specs/columns.steps", first_format(IN_COLUMNS, &format!("{sent}\nverify 2: the page shows \"Thank you\"")))
        .write("tests-specs/rule.md", format!("{HEAD}Validations:\n1. the form is sent\n\nRule: nobody is charged\n"))
        .write("tests-specs/rule.steps", first_format(ONLY_SENT, sent))
        .write(
            "tests-specs/comment.md",
            format!("{HEAD}Validations:\n<!-- a note —>\n- the page shows \"Sorry\"\n<!-- another -->\n- the form is sent\n"),
        )
        .write("tests-specs/comment.steps", first_format(ONLY_SENT, sent));
    let outcome = run(&project);
    for (file, verdicts) in [
        ("columns.md", ["pass", "pass"]),
        ("rule.md", ["pass", "unresolved"]),
        ("comment.md", ["fail", "pass"]),
    ] {
        let test = outcome.test(file);
        let found = [0, 1].map(|index| test["validations"][index]["verdict"].as_str().unwrap());
        assert_eq!(
            (found, test["mode"].as_str()),
            (verdicts, Some("replay")),
            "{}",
            outcome.printed
        );
    }
    assert_eq!(
        outcome.test("columns.md")["validations"][1]["text"],
        "a thank-you page opens"
    );
}

#[test]
fn stray_files_and_unheld_amounts_are_named_in_every_output() {
    let project = Project::new();
    project
        .write(
            "tests-specs/price.md",
            format!("{HEAD}Validations: the price is €63.50\n"),
        )
        .write(
            "tests-specs/price.steps",
            first_format(PRICE, "verify 1: the page shows \"Price\""),
        )
        .write("tests-specs/pay.feature", "Feature: Pay")
        .write(
            "tests-specs/copy.md.bak",
            exact("", "reload", "no script failed"),
        );
    let outcome = run(&project);
    outcome.expect_status(0);
    let plan = project.proofwalk(&["run", "--dry-run"]).printed;
    let files = ["result.json", "report.html", "summary.md"]
        .map(|file| project.read(&format!("out/{file}")));
    for output in files.iter().chain([&outcome.printed, &plan]) {
        for words in [
            "pay.feature was not run",
            "copy.md.bak was not run",
            "no check holds the €63.50 of validation 1",
        ] {
            assert!(output.contains(words), "{words}: {output}");
        }
    }
}

#[test]
fn a_new_recording_that_was_weakened_or_cut_does_not_run() {
    let project = Project::new();
    project
        .write(
            "tests-specs/price.md",
            format!("{HEAD}Validations: the price is €63.50\n"),
        )
        .write(
            "tests-specs/price.steps.proposed",
            first_format(PRICE, "verify 1: the page shows \"Price €63.50\""),
        );
    project.proofwalk(&["accept"]).expect_status(0);
    let recording = project.read("tests-specs/price.steps");
    run(&project).expect_status(1);

    project.write(
        "tests-specs/price.steps",
        recording.replace("Price €63.50", "Price"),
    );
    run(&project)
        .expect_status(2)
        .expect_printed("validation 1 held \"63.50\", and now none does");
    project.write(
        "tests-specs/price.steps",
        &recording[..recording.find("verify").unwrap()],
    );
    run(&project)
        .expect_status(2)
        .expect_printed("lost its last lines")
        .expect_printed("--fresh --update");
}

#[test]
fn a_flow_is_found_however_its_accents_are_stored() {
    let project = Project::new();
    project.write("tests-specs/e\u{301}lan.md", "reload").write(
        "tests-specs/a.md",
        crate::support::exact("Before: Élan", "", "no script failed"),
    );
    project.run(&["--dry-run"]).expect_status(0);
}
