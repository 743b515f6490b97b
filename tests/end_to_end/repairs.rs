//! A repair changes the route, never the expectation.

mod edits;
mod lab;

use serde_json::json;

use crate::agent::{Models, done, pass, ruling};
use crate::support::{Outcome, Project, Server, act, call};

const TEST: &str = "Entry URL: /\n\nInstructions: Order a lamp.\n\nValidations:\n1. the order is accepted\n2. it costs 20.00\n";
const SHOP: &str = r#"<h1>Lamps</h1>
<button onclick="note.textContent = 'Order placed'; price.textContent = 'Total 20.00'">Order</button>
<p id="note" role="status" style="color: green"></p><section aria-label="Bill" id="price"></section>"#;

fn recorded(looks: &[&str]) -> Project {
    recorded_from(TEST, looks)
}

fn recorded_from(test: &str, looks: &[&str]) -> Project {
    let project = Project::new();
    project.write("tests-specs/order.md", test);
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

/// With a second button there, the program cannot tell which the old one has become.
fn rebuilt() -> String {
    SHOP.replace(">Order<", ">Order now<")
        .replace("</h1>", "</h1><button>Help</button>")
}

fn with_a_copy(project: Project) -> Project {
    let recording = project.read("tests-specs/order.steps");
    project
        .write("tests-specs/again.md", TEST)
        .write("tests-specs/again.steps", recording);
    project
}

#[test]
fn a_renamed_button_is_repaired_with_no_model_and_passes_only_once_accepted() {
    let project = with_a_copy(recorded(&[]));
    let before = project.read("tests-specs/order.steps");
    let renamed = SHOP.replace(">Order<", ">Buy<");
    let server = Server::pages(&[("/", &renamed)]);
    let flags = [
        "--base-url",
        &server.url,
        "--step-timeout=1",
        "--update",
        "--retries=1",
    ];
    let outcome = project.run(&flags);
    outcome
        .expect_status(3)
        .expect_printed("repaired, to be reviewed");
    assert_eq!(
        outcome.test("order.md")["validations"][1]["verdict"],
        "pass"
    );
    assert_eq!(project.read("tests-specs/order.steps"), before);

    project
        .proofwalk(&["accept"])
        .expect_printed("The \"Order\" button is now the \"Buy\" button, in 2 tests");
    replay(&project, &renamed, None).expect_status(0);
    project
        .proofwalk(&["accept"])
        .expect_printed("nothing to accept");
}

#[test]
fn a_repair_hides_no_wrong_value_and_replaces_no_name_that_the_test_quotes() {
    let renamed = SHOP.replace(">Order<", ">Buy<");
    let project = recorded(&[]);
    replay(&project, &renamed.replace("20.00", "25.00"), None).expect_status(1);
    assert!(!project.path("tests-specs/order.steps.proposed").exists());

    let project = recorded_from(
        &TEST.replace("Order a lamp", "Use \"Order\" to get a lamp"),
        &[],
    );
    replay(&project, &renamed, None)
        .expect_status(3)
        .expect_printed("the test itself says \"Order\"");
    assert!(!project.path("tests-specs/order.steps.proposed").exists());
}

#[test]
fn one_ruling_on_the_programs_repair_serves_every_test() {
    let project = with_a_copy(recorded(&[]));
    let renamed = SHOP.replace(">Order<", ">Buy<");
    let refused = Models::new(vec![done()], same_route(false));
    replay(&project, &renamed, Some(&refused))
        .expect_status(3)
        .expect_printed("referee refused");
    assert!(!project.path("tests-specs/order.steps.proposed").exists());

    let models = Models::new(vec![done()], same_route(true));
    replay(&project, &renamed, Some(&models)).expect_status(0);
    assert_eq!(
        (
            models.actor.requests().len(),
            models.referee.requests().len()
        ),
        (0, 1)
    );
}

#[test]
fn a_check_whose_place_is_gone_may_find_it_again_but_not_expect_less() {
    let project = recorded(&[]);
    let moved = SHOP
        .replace("section", "div")
        .replace(" aria-label=\"Bill\"", "");
    let claims = vec![
        pass(2, &["the page shows \"Total\""]),
        pass(2, &["the page shows \"20.00\""]),
    ];
    let models = Models::new(claims, vec![ruling("true", true)]);
    replay(&project, &moved, Some(&models)).expect_status(0);
    assert!(models.actor.heard().contains("but not what it expects"));
    assert_eq!(models.referee.requests().len(), 1);
}

#[test]
fn a_new_menu_is_looked_into_for_what_must_be_absent() {
    let page = "<h1>Home</h1><nav></nav>";
    let project = Project::new();
    project.write("tests-specs/guest.md", "Entry URL: /\nInstructions: Look around.\nValidations: a guest is offered no way to the back office");
    let script = vec![json!([
        pass(
            1,
            &[
                "the \"Home\" heading is visible",
                "the \"Admin\" link is gone"
            ]
        ),
        done()
    ])];
    replay(
        &project,
        page,
        Some(&Models::new(script, vec![ruling("true", true)])),
    )
    .expect_status(0);

    let with_menu = |link| {
        page.replace(
            "<nav>",
            &format!("<nav><details><summary>More</summary><a href=/x>{link}</a></details>"),
        )
    };
    replay(&project, &with_menu("Admin"), None).expect_status(1);
    replay(&project, &with_menu("Help"), None).expect_status(3);
    project
        .proofwalk(&["accept"])
        .expect_printed("CHANGED CHECK");
    replay(&project, &with_menu("Help"), None).expect_status(0);
    replay(&project, &with_menu("Admin"), None).expect_status(1);
}

#[test]
fn only_a_persons_own_ruling_takes_new_wording() {
    let project = recorded(&[]);
    let reworded = SHOP
        .replace("Order placed", "On its way")
        .replace(">Order<", ">Buy<");
    let outcome = replay(&project, &reworded, None);
    outcome.expect_status(1).expect_printed("CHANGED");
    assert!(!outcome.printed.contains("FAIL"), "{}", outcome.printed);

    let listed = project.proofwalk(&["accept", "--yes"]).printed;
    let recording = project.read("tests-specs/order.steps");
    assert!(
        recording.contains("\"Buy\"") && !recording.contains("On its way"),
        "{recording}"
    );
    let (_, rest) = listed.split_once("--wording ").expect(&listed);
    let id = rest.split_whitespace().next().unwrap();
    project
        .proofwalk(&["accept", "--wording", "000000"])
        .expect_printed("no reworded check has the ID");
    project
        .proofwalk(&["accept", "--wording", id])
        .expect_status(0);
    replay(&project, &reworded, None).expect_status(0);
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
    let project = with_a_copy(recorded(&[]));
    let reworded = SHOP.replace("Order placed", "On its way");
    let claim = || vec![pass(1, &["the message shows \"On its way\""])];
    let doubting = Models::new(claim(), vec![ruling("unknown", false)]);
    let doubted = replay(&project, &reworded, Some(&doubting));
    assert_eq!(
        doubted.expect_status(1).test("order.md")["validations"][0]["reason"],
        "changed"
    );

    let models = Models::new(claim(), vec![ruling("true", true)]);
    let repaired = replay(&project, &reworded, Some(&models));
    assert_eq!(repaired.expect_status(0).test("order.md")["healed"], true);
    assert_eq!(
        (
            models.actor.requests().len(),
            models.referee.requests().len()
        ),
        (1, 1)
    );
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
    replay(&project, &rebuilt(), Some(&models)).expect_status(3);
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
fn a_models_repair_is_paid_for_once_and_proposed_for_every_test() {
    let project = with_a_copy(recorded(&[]));
    let models = Models::new(vec![repair("click <Order now>")], same_route(true));
    let outcome = replay(&project, &rebuilt(), Some(&models));
    assert_eq!(outcome.expect_status(0).test("order.md")["healed"], true);
    assert_eq!(
        (
            models.actor.requests().len(),
            models.referee.requests().len()
        ),
        (1, 1)
    );
    project.proofwalk(&["accept"]).expect_printed("in 2 tests");
    replay(&project, &rebuilt(), None).expect_status(0);
}

#[test]
fn a_duplicate_is_not_answered_with_the_first_whatever_the_referee_says() {
    let project = recorded(&[]);
    let models = Models::new(
        vec![repair("click the first \"Order\" button")],
        same_route(true),
    );
    replay(
        &project,
        &format!("{SHOP}<button>Order</button>"),
        Some(&models),
    )
    .expect_status(3)
    .expect_printed("would hide a duplicate");
}
