//! What a step says when a field does not hold what was typed.

use crate::support::{Project, Server};

#[test]
fn a_lost_sign_is_remarked_on_and_a_mask_is_not() {
    let server = Server::pages(&[("/", include_str!("../pages/masks.html"))]);
    let project = Project::new();
    project.write(
        "tests-specs/budget.md",
        "Entry URL: /\n\nInstructions:\n- type \"-5000\" into the \"Budget\" field\n\
         - type \"2135550148\" into the \"Timer\" field\n\nValidations:\n1. the page shows \"Tags\"\n",
    );
    let outcome = project.run(&["--base-url", &server.url]);
    let test = outcome.test("tests-specs/budget.md");
    let step = |number: usize| test["steps"][number]["text"].as_str().unwrap();
    assert!(
        step(1).ends_with("field (the field holds \"5000\" instead)"),
        "{}",
        step(1)
    );
    assert!(step(2).ends_with("field"), "{}", step(2));
}
