//! What holds for every page, tried on generated ones. `PROOFWALK_TEST_SEED` picks other pages.

mod faults;
mod readings;

use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::support::{Outcome, Project, Server};

fn seeded() -> StdRng {
    let seed = std::env::var("PROOFWALK_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    StdRng::seed_from_u64(seed)
}

fn write_test(project: &Project, name: &str, entry: &str, step: &str, checks: &[String]) {
    let checks: String = checks.iter().map(|check| format!("- {check}\n")).collect();
    let text = format!("Entry URL: {entry}\n\nInstructions:\n{step}\n\nValidations:\n{checks}");
    project.write(&format!("tests-specs/{name}.md"), text);
}

/// Most checks here are red, and sit out the time-out, so many run at once.
fn run(project: &Project, server: &Server) -> Outcome {
    let options = [
        "--step-timeout",
        "1",
        "--jobs",
        "4",
        "--pictures",
        "on-failure",
    ];
    project.run(&[&["--base-url", &server.url], &options[..]].concat())
}

/// Each validation's verdict and reason in words.
fn verdicts(outcome: &Outcome, name: &str) -> Vec<(String, String)> {
    let test = outcome.test(&format!("/{name}.md"));
    assert_ne!(test["obstacle"]["could_not_run"], true, "{name}: {test}");
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let validations = test["validations"].as_array().unwrap().iter();
    validations
        .map(|each| (text(&each["verdict"]), text(&each["why"])))
        .collect()
}
