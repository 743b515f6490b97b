//! An edit costs only what changed.

use serde_json::{Value, json};

use super::{SHOP, TEST, recorded, replay};
use crate::agent::{Models, done, pass, ruling};
use crate::support::{Project, ScriptedModel, act, call};

fn calls(models: &Models) -> (usize, usize) {
    (
        models.actor.requests().len(),
        models.referee.requests().len(),
    )
}

fn agreeing() -> Vec<Value> {
    let ruling = json!({ "why": "So it is.", "validation_is": "true", "checks_prove_it": true, "same_route": true });
    vec![call("rule", ruling)]
}

#[test]
fn a_reworded_validation_costs_one_call_and_a_new_value_two() {
    let project = recorded(&[]);
    let reworded = TEST.replace("is accepted", "goes through");
    project.write("tests-specs/order.md", &reworded);
    let models = Models::new(vec![done()], agreeing());
    replay(&project, SHOP, Some(&models))
        .expect_status(0)
        .expect_printed("Recorded");
    assert_eq!(calls(&models), (0, 1));

    project.write("tests-specs/order.md", reworded.replace("20.00", "25.00"));
    let models = Models::new(vec![pass(2, &["<Bill> shows \"25.00\""])], agreeing());
    replay(&project, &SHOP.replace("20.00", "25.00"), Some(&models)).expect_status(0);
    assert_eq!(calls(&models), (1, 1));
    replay(&project, SHOP, None).expect_status(1);
}

#[test]
fn a_shared_flow_is_walked_once_when_it_is_new_and_once_when_it_is_edited() {
    let project = Project::new();
    let test =
        "Entry URL: /\nBefore: order.md\nInstructions: Read the bill.\nValidations: it costs 20.00";
    project
        .write("tests-specs/a.md", test)
        .write("tests-specs/b.md", test);
    let models = || Models {
        actor: ScriptedModel::answering(|heard, _| match heard.contains("Resolve validations") {
            true => json!([pass(1, &["<Bill> shows \"20.00\""]), done()]),
            false => json!([act(&["click <Order>"]), done()]),
        }),
        referee: ScriptedModel::new(agreeing()),
    };
    for (flow, cost) in [("Order a lamp.", (3, 2)), ("Order one lamp.", (1, 1))] {
        project.write("tests-specs/order.md", flow);
        let models = models();
        replay(&project, SHOP, Some(&models)).expect_status(0);
        assert_eq!(calls(&models), cost, "{flow}");
    }
    replay(&project, SHOP, None).expect_status(0);
}

#[test]
fn new_instructions_get_the_old_recording_as_a_guide_and_an_unresolved_walk_is_taken_up_again() {
    let project = recorded(&[]);
    project.write("tests-specs/order.md", TEST.replace("a lamp", "the lamp"));
    let giving_up = call("give_up", json!({ "why": "It is late." }));
    let first = json!([
        act(&["click <Order>"]),
        pass(1, &["the message shows \"Order placed\""]),
        giving_up
    ]);
    let models = Models::new(vec![first], vec![ruling("true", true)]);
    replay(&project, SHOP, Some(&models))
        .expect_status(3)
        .expect_printed("the next run goes on from there");
    assert!(
        models
            .actor
            .heard()
            .contains("click the \"Order\" button\nverify 1:")
    );

    let models = Models::new(
        vec![json!([pass(2, &["<Bill> shows \"20.00\""]), done()])],
        agreeing(),
    );
    replay(&project, SHOP, Some(&models)).expect_status(0);
    assert_eq!(calls(&models), (1, 1));
    replay(&project, SHOP, None).expect_status(0);
}
