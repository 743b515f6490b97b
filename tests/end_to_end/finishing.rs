//! The ways in which an agent and a referee bring a validation to its end.

use serde_json::{Value, json};

use crate::agent::{Models, done, pass, ruling};
use crate::support::{Demo, Project, Server, act, call, exact, free_port};

const SHOP: &str = r#"<h1>Shop</h1>
<button onclick="out.textContent = 'Your order was cancelled'">Cancel order</button>
<p id="out" role="alert"></p><a href="/history">History</a>"#;

fn keep(validation: usize, check: &str) -> Value {
    call(
        "pass",
        json!({ "validation": validation, "checks": [check], "more_to_come": true }),
    )
}

/// Gives the results of the validations.
fn walk(validations: &str, models: &Models) -> (Value, Project) {
    let server = Server::pages(&[
        ("/", SHOP),
        ("/history", "<h1>History</h1><p>No orders</p>"),
    ]);
    let project = Project::new();
    project.write(
        "tests-specs/cancel.md",
        format!("Entry URL: /\n\nInstructions: Cancel the order.\n\nValidations:\n{validations}\n"),
    );
    let outcome = models.run(
        &project,
        &["--base-url", &server.url, "--step-timeout", "1"],
    );
    (outcome.test("cancel.md")["validations"].clone(), project)
}

#[test]
fn the_model_may_fetch_the_evidence_that_the_referee_wants_and_settle_on_what_it_kept() {
    let told = "the page shows \"order was cancelled\"";
    let script = vec![
        act(&["click <Cancel order>"]),
        json!([keep(1, told), pass(2, &[told])]),
        json!([keep(2, told), act(&["click <History>"]), pass(1, &[])]),
        json!([
            pass(
                2,
                &[
                    "the page shows \"No orders\"",
                    "the page does not show \"{unique}\""
                ]
            ),
            done()
        ]),
    ];
    let models = Models::new(script, vec![ruling("unknown", false), ruling("true", true)]);
    let (validations, project) = walk(
        "1. after \"Cancel order\" it says \"order was cancelled.\"\n2. the order is gone",
        &models,
    );
    assert_eq!(validations[0]["verdict"], "pass", "{validations:#}");
    assert_eq!(validations[1]["verdict"], "pass", "{validations:#}");
    assert!(project.path("tests-specs/cancel.steps").exists());
    assert!(
        models
            .actor
            .last_heard()
            .contains("Validation 1 passed. The referee: So it is.")
    );
    let heard = models.referee.last_heard();
    for shown in [
        "COMPARISON is one of",
        "1. Passed.",
        "1. After step 2 [holds]",
        "3. After step 3 [holds] the page does not show \"{unique}\"",
        "Picture 1: the evidence after step 3.\nPicture 2: the evidence after step 2.",
    ] {
        assert!(heard.contains(shown), "{shown:?} is not in:\n{heard}");
    }
}

#[test]
fn a_misquote_a_bad_look_and_a_missing_check_each_end_at_the_first_claim() {
    let script = vec![
        act(&["click <Cancel order>"]),
        json!([
            pass(1, &["the page shows \"Your order was cancelled\""]),
            pass(2, &["the page shows \"order is canceled\""]),
            call(
                "fail",
                json!({ "validation": 3, "saw": "It is bare text.", "checks": [], "looks": ["<was cancelled>"] })
            ),
            call(
                "cannot_check",
                json!({ "validation": 4, "because": "sound is not heard" })
            ),
            pass(5, &["the \"Shop\" heading is visible"]),
            done()
        ]),
    ];
    let no = || ruling("false", false);
    let models = Models::new(script, vec![no(), no(), no(), ruling("true", true)]);
    let (validations, _) = walk(
        "1. it says \"Your order is canceled\"\n2. it reads \"order is canceled\"\n3. the message looks nice\n4. a bell rings\n5. the shop is open",
        &models,
    );
    let fields = |field: &str| Value::from_iter((0..5).map(|at| validations[at][field].clone()));
    assert_eq!(
        fields("reason"),
        json!([
            "contradicted",
            "contradicted",
            "contradicted",
            "uncheckable",
            "held"
        ])
    );
    let why = fields("why");
    assert_eq!(
        why[0],
        "The test says \"Your order is canceled\", but the app says \"Your order was cancelled\"."
    );
    assert_eq!(
        why[1],
        "The test says \"order is canceled\", but the app says \"order was cancelled\"."
    );
    assert_eq!(why[3], "It cannot be checked, because sound is not heard.");
    assert_eq!(validations[2]["grade"], "judged");
    assert_eq!(models.actor.requests().len(), 2);
}

#[test]
fn a_validation_fails_when_the_very_thing_that_it_is_about_stops_the_test() {
    let page = r#"<a href="/reply?status=500">Report</a><p><button>Send</button>
<p style="position: relative"><button>Pay</button><span style="position: absolute; inset: 0"></span>"#;
    let server = Server::pages(&[("/", page)]);
    let project = Project::new();
    let cases = [
        (
            "mail",
            "Mailbox: ann",
            "- click \"Send\"\n- open the email",
            "the email shows \"Welcome\"",
            "Its email never came",
        ),
        (
            "page",
            "",
            "- click \"Report\"\n- click the \"Print\" button",
            "the page shows \"Printed\"",
            "server error (500)",
        ),
        (
            "control",
            "",
            "- click \"Pay\"",
            "the page shows \"Paid\"",
            "something invisible",
        ),
    ];
    for (name, fields, steps, check, _) in cases {
        project.write(
            &format!("tests-specs/{name}.md"),
            exact(fields, steps, check),
        );
    }
    let further_on = exact(
        "",
        "- click \"Pay\"\n- click \"Send\"",
        "the page shows \"Sent\"",
    );
    project.write("tests-specs/further.md", further_on);
    let port = free_port().to_string();
    let outcome = project.run(&[
        "--base-url",
        &server.url,
        "--step-timeout",
        "2",
        "--smtp-port",
        &port,
        "--jobs",
        "4",
    ]);
    for (name, _, _, _, why) in cases {
        let validation = &outcome.test(&format!("{name}.md"))["validations"][0];
        assert_eq!(validation["verdict"], "fail", "{validation}");
        assert!(
            validation["why"].as_str().unwrap().contains(why),
            "{validation}"
        );
    }
    assert_eq!(outcome.test("further.md")["verdict"], "unresolved");
}

#[test]
fn another_unread_mail_excuses_a_missing_one_unless_the_validation_gives_its_subject() {
    let (demo, project) = (Demo::start(&[]), Project::new());
    let steps = r#"- open "/signup"
- type "{mailbox}" into the "Email" field
- type "Correct-horse-1" into the "Password" field
- type "{unique}" into the "Studio code" field
- press "Enter"
- open the email with the subject "Welcome aboard""#;
    for (name, mail) in [
        ("given", "the email with the subject \"Welcome aboard\""),
        ("open", "the email"),
    ] {
        let test = exact("Mailbox: ann", steps, &format!("{mail} shows \"Hello\""));
        project.write(&format!("tests-specs/{name}.md"), test);
    }
    let outcome = project.run(&[&demo.flags()[..], &["--step-timeout", "3"]].concat());
    assert_eq!(outcome.test("given.md")["verdict"], "fail");
    assert_eq!(outcome.test("open.md")["verdict"], "unresolved");
}
