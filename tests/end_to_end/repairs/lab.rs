//! `run`, `accept` and `run` again with no model, on the demo's recordings and its changed versions.

use crate::support::{Demo, Outcome, Project};

fn suite() -> Project {
    let project = Project::new();
    project.copy_in("tests-specs", "tests-specs");
    project
}

fn run(project: &Project, test: &str, version: &[&str]) -> Outcome {
    let (demo, test) = (Demo::start(version), format!("tests-specs/{test}.md"));
    let flags = [
        &test,
        "--no-model",
        "--no-confirm",
        "--step-timeout=3",
        "--pictures=on-failure",
    ];
    project.run(&[&demo.flags()[..], &flags].concat())
}

#[test]
fn a_dialog_and_a_menu_are_got_past() {
    for (change, repair) in [
        ("promotion", "Maybe later"),
        ("folded-menu", "behind a menu"),
    ] {
        let (project, version) = (suite(), ["--change", change]);
        run(&project, "booking-price", &version)
            .expect_status(3)
            .expect_printed(repair);
        project.proofwalk(&["accept"]).expect_status(0);
        run(&project, "booking-price", &version).expect_status(0);
    }
}

#[test]
fn a_button_that_gained_a_twin_is_named_by_its_form() {
    let (project, version) = (suite(), ["--change", "links-as-buttons"]);
    run(&project, "password-reset", &version)
        .expect_status(3)
        .expect_printed("the form with \"Email Password\"");
    project.proofwalk(&["accept"]).expect_status(0);
    run(&project, "password-reset", &version).expect_status(0);
}

#[test]
fn checks_follow_a_table_into_cards_and_still_catch_a_fault_there() {
    let (project, cards) = (suite(), ["--change", "list-as-cards"]);
    run(&project, "three-bookings", &cards)
        .expect_status(3)
        .expect_printed("repaired, to be reviewed");
    project
        .proofwalk(&["accept"])
        .expect_printed("CHANGED CHECK");
    let faulty = [&cards[..], &["--fault", "search-minds-case"]].concat();
    let outcome = run(&project, "three-bookings", &faulty);
    let validations = &outcome.expect_status(1).test("three-bookings.md")["validations"];
    assert_eq!(
        [1, 2].map(|at| &validations[at]["verdict"]),
        ["pass", "fail"]
    );
}
