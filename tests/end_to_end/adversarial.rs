//! A contrary user's tries, and the tests that their cracks leave.

use serde_json::json;

use crate::agent::{Models, done, pass, ruling};
use crate::support::{Project, Server, act, call};

const FORM: &str = "<h1>Mugs</h1><label>Count <input id=count></label><button onclick='order()'>Order</button><p id=out></p>";

fn shop(order: &str) -> Server {
    Server::pages(&[(
        "/",
        format!("{FORM}<script>function order() {{ {order} }}</script>"),
    )])
}

#[test]
fn a_crack_is_saved_as_a_test_that_reproduces_it_until_it_is_mended() {
    let project = Project::new();
    project.write(
        "tests-specs/order.md",
        "Entry URL: /\n\nInstructions: Order 2 mugs.\n\nValidations:\n1. they are ordered\n",
    );
    let fail = call(
        "fail",
        json!({ "validation": 1, "saw": "It took minus three mugs.", "checks": ["the page does not show \"Ordered\""] }),
    );
    let script = vec![json!([
        act(&["type \"-3 {unique}\" into <Count>", "click <Order>"]),
        fail,
        done()
    ])];
    let models = Models::new(script, vec![ruling("false", true), ruling("true", true)]);
    let cracked = shop("out.textContent = 'Ordered'");
    let outcome = models.run(
        &project,
        &[
            "--base-url",
            &cracked.url,
            "--step-timeout",
            "1",
            "--adversarial",
            "--tactic",
            "wrong-types",
        ],
    );
    assert_eq!(
        outcome.expect_status(1).test("order-wrong-types.md")["tags"],
        json!(["adversarial", "wrong-types"])
    );
    assert!(
        project
            .read("cracks/order-wrong-types.md")
            .contains("- type \"-3 {unique}\" into the \"Count\" field")
    );

    project
        .run(&[
            "cracks",
            "--no-model",
            "--base-url",
            &cracked.url,
            "--step-timeout",
            "1",
        ])
        .expect_status(1);
    project
        .run(&[
            "cracks",
            "--no-model",
            "--base-url",
            &shop("out.textContent = 'Give a whole number'").url,
        ])
        .expect_status(0);
}

#[test]
fn a_script_error_is_a_crack_whatever_the_model_says() {
    let project = Project::new();
    project.write("rules.md", "- BR-1: An order is for 1 to 5 mugs.\n");
    let script = vec![json!([
        act(&["click <Order>"]),
        pass(1, &["the page shows \"Refused\""]),
        done()
    ])];
    let models = Models::new(script, vec![ruling("true", true)]);
    let app = shop("out.textContent = 'Refused'; nothing()");
    let flags = [
        "--base-url",
        &app.url,
        "--smtp-port",
        "0",
        "--step-timeout",
        "1",
    ];
    models
        .run(
            &project,
            &[
                &flags[..],
                &["--adversarial", "--rule", "BR-1", "--tactic", "odd-values"],
            ]
            .concat(),
        )
        .expect_status(1);
    assert!(models.actor.heard().contains("1 to 5 mugs"));
    project
        .run(&[&flags[..], &["cracks"]].concat())
        .expect_status(1)
        .expect_printed("no script failed");
}
