//! A repair changes the route, never the expectation.

use serde_json::json;

use crate::agent::{Models, done, pass, ruling};
use crate::support::{Outcome, Project, Server, act, call};

const TEST: &str = "Entry URL: /\n\nInstructions: Order a lamp.\n\nValidations:\n1. the order is accepted\n2. it costs 20.00\n";
const SHOP: &str = r#"<h1>Lamps</h1>
<button onclick="note.textContent = 'Order placed'; price.textContent = 'Total 20.00'">Order</button>
<p id="note" role="status" style="color: green"></p><section aria-label="Bill" id="price"></section>"#;

fn recorded(looks: &[&str]) -> Project {
    let project = Project::new();
    project.write("tests-specs/order.md", TEST);
    let first = call(
        "pass",
        json!({ "validation": 1, "checks": ["<Order placed> shows \"Order placed\""], "looks": looks }),
    );
    let script = vec![
        act(&["click <Order>"]),
        json!([first, pass(2, &["<Bill> shows \"20.00\""]), done()]),
    ];
    let server = Server::pages(&[("/", SHOP)]);
    Models::new(script, vec![ruling("true", true)])
        .run(&project, &["--base-url", &server.url, "--no-confirm"])
        .expect_status(0);
    project
}

fn replay(project: &Project, page: &str, models: Option<&Models>) -> Outcome {
    let server = Server::pages(&[("/", page)]);
    let flags = ["--base-url", &server.url, "--step-timeout", "1"];
    models.map_or_else(|| project.run(&flags), |models| models.run(project, &flags))
}

fn same_route(agreed: bool) -> Vec<serde_json::Value> {
    vec![call(
        "rule",
        json!({ "why": "It is another button.", "same_route": agreed }),
    )]
}

fn repair(step: &str) -> serde_json::Value {
    json!([act(&[step]), call("done", json!({ "resume_at": 2 }))])
}

#[test]
fn a_renamed_button_costs_two_calls_and_gives_a_proposal() {
    let project = recorded(&[]);
    let before = project.read("tests-specs/order.steps");
    let renamed = SHOP.replace(">Order<", ">Order now<");
    replay(&project, &renamed, None)
        .expect_status(3)
        .expect_printed("\"Order now\"");

    let refused = Models::new(vec![repair("click <Order now>")], same_route(false));
    replay(&project, &renamed, Some(&refused))
        .expect_status(3)
        .expect_printed("referee refused");
    assert!(!project.path("tests-specs/order.steps.proposed").exists());

    let models = Models::new(vec![repair("click <Order now>")], same_route(true));
    let healed = replay(&project, &renamed, Some(&models));
    let result = healed.expect_status(0).test("order.md");
    assert_eq!(
        (&result["healed"], &result["model_calls"]),
        (&json!(true), &json!(2))
    );
    assert_eq!(project.read("tests-specs/order.steps"), before);

    let accepted = project.proofwalk(&["accept"]);
    accepted.expect_printed("was: click the \"Order\" button now: click the \"Order now\" button");
    replay(&project, &renamed, None).expect_status(0);
    project
        .proofwalk(&["accept"])
        .expect_printed("nothing to accept");
}

#[test]
fn a_value_that_the_test_gave_is_final_and_no_model_is_asked() {
    let project = recorded(&[]);
    let models = Models::new(
        vec![pass(2, &["the page shows \"25.00\""])],
        vec![ruling("true", true)],
    );
    let outcome = replay(&project, &SHOP.replace("20.00", "25.00"), Some(&models));
    assert_eq!(
        outcome.expect_status(1).test("order.md")["validations"][1]["reason"],
        "contradicted"
    );
    assert!(models.actor.requests().is_empty());
}

#[test]
fn reworded_evidence_fails_as_changed_unless_model_and_referee_overturn_it() {
    let project = recorded(&[]);
    let reworded = SHOP.replace("Order placed", "On its way");
    assert_eq!(
        replay(&project, &reworded, None)
            .expect_status(1)
            .test("order.md")["validations"][0]["reason"],
        "changed"
    );

    let claim = || vec![pass(1, &["the page shows \"On its way\""])];
    let doubted = replay(
        &project,
        &reworded,
        Some(&Models::new(claim(), vec![ruling("unknown", false)])),
    );
    assert_eq!(
        doubted.expect_status(1).test("order.md")["validations"][0]["reason"],
        "changed"
    );

    let healed = replay(
        &project,
        &reworded,
        Some(&Models::new(claim(), vec![ruling("true", true)])),
    );
    assert_eq!(healed.expect_status(0).test("order.md")["healed"], true);
}

#[test]
fn a_disabled_or_invisibly_covered_control_is_never_got_round() {
    let project = recorded(&[]);
    let models = Models::new(vec![repair("press \"Enter\"")], same_route(true));
    let glass = format!("{SHOP}<div style='position: fixed; inset: 0'></div>");
    replay(&project, &glass, Some(&models))
        .expect_status(1)
        .expect_printed("something invisible");
    replay(
        &project,
        &SHOP.replace("<button", "<button disabled"),
        Some(&models),
    )
    .expect_status(3)
    .expect_printed("it is disabled");
    assert!(models.actor.requests().is_empty());
}

#[test]
fn a_repair_cannot_step_over_a_recorded_check() {
    let project = recorded(&[]);
    let models = Models::new(
        vec![call("done", json!({ "resume_at": 4 }))],
        same_route(true),
    );
    replay(&project, &SHOP.replace(">Order<", ">Buy<"), Some(&models)).expect_status(3);
    assert!(
        models
            .actor
            .heard()
            .contains("recorded checks cannot be stepped over")
    );
}

#[test]
fn a_judged_look_replays_until_it_changes() {
    let project = recorded(&["<Order placed>"]);
    assert_eq!(
        replay(&project, SHOP, None)
            .expect_status(0)
            .test("order.md")["validations"][0]["grade"],
        "judged"
    );
    let narrow = SHOP.replace(
        "color: green",
        "color: green; width: 150px; overflow: hidden; white-space: nowrap",
    );
    for changed in [
        SHOP.replace("color: green", "color: red"),
        narrow.replace("Order placed", "Order placed, and on its way to you"),
    ] {
        let outcome = replay(&project, &changed, None);
        assert_eq!(
            outcome.expect_status(3).test("order.md")["validations"][0]["reason"],
            "needs_judging"
        );
    }
    // Once the checked words themselves are lost, there is nothing left to judge.
    replay(&project, &narrow.replace("150px", "30px"), None)
        .expect_status(1)
        .expect_printed("cut off");
}

#[test]
fn a_recording_that_lost_a_check_is_no_pass() {
    let project = recorded(&[]);
    let recording = project.read("tests-specs/order.steps");
    project.write(
        "tests-specs/order.steps",
        recording
            .lines()
            .filter(|line| !line.starts_with("verify 2"))
            .collect::<Vec<_>>()
            .join("\n"),
    );
    replay(&project, SHOP, None)
        .expect_status(3)
        .expect_printed("no check for validation 2");
}

#[test]
fn every_moment_of_a_validation_is_replayed() {
    let page = "<h1>Lock</h1><button onclick=\"out.textContent = 'Too short'\">One</button><button onclick=\"out.textContent = 'Too long'\">Two</button><p id=out></p>";
    let project = Project::new();
    project.write(
        "tests-specs/lock.md",
        "Entry URL: /\n\nInstructions: Try both.\n\nValidations:\n1. both tries are refused\n",
    );
    let part = call(
        "pass",
        json!({ "validation": 1, "checks": ["the page shows \"Too short\""], "more_to_come": true }),
    );
    let script = vec![json!([
        act(&["click <One>"]),
        part,
        act(&["click <Two>"]),
        pass(1, &["the page shows \"Too long\""]),
        done()
    ])];
    let outcome = replay(
        &project,
        page,
        Some(&Models::new(script, vec![ruling("true", true)])),
    );
    let validation = &outcome.expect_status(0).test("lock.md")["validations"][0];
    assert_eq!(validation["checks"].as_array().unwrap().len(), 2);
    assert_eq!(validation["more_screenshots"].as_array().unwrap().len(), 1);
    replay(&project, &page.replace("Too short", "Welcome"), None).expect_status(1);
}

#[test]
fn a_rename_is_repaired_once_for_all_the_tests_of_a_run() {
    let project = recorded(&[]);
    project.write("tests-specs/again.md", TEST).write(
        "tests-specs/again.steps",
        project.read("tests-specs/order.steps"),
    );
    let server = Server::pages(&[("/", SHOP.replace(">Order<", ">Order now<"))]);
    let models = Models::new(vec![repair("click <Order now>")], same_route(true));
    let outcome = models.run(
        &project,
        &[
            "--base-url",
            &server.url,
            "--step-timeout",
            "1",
            "--jobs",
            "1",
        ],
    );
    assert_eq!(outcome.expect_status(0).test("order.md")["healed"], true);
    assert_eq!(models.actor.requests().len(), 1);
}
