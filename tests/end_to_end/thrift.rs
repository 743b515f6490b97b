//! What a run saves in pictures and waits costs no evidence and no verdict.

use serde_json::Value;

use crate::support::{Outcome, Project, Server, exact};

const FORM: &str = r#"<input aria-label=Name><input aria-label=Town><label><input type=checkbox>News</label>
<p id=out></p>
<button onclick="out.textContent = 'Sent'">Send</button>
<button onclick="setTimeout(() => (out.textContent = 'Done'), 2000)">Start</button>
<input aria-label=Far style="display: block; margin-top: 3000px">"#;

fn run(steps: &str, checks: &str, flags: &[&str]) -> (Project, Outcome) {
    let (project, app) = (Project::new(), Server::pages(&[("/", FORM)]));
    project.write("tests-specs/form.md", exact("", steps, checks));
    let outcome = project.run(&[&["--base-url", &app.url, "--smtp-port=0"], flags].concat());
    (project, outcome)
}

/// For each step, the place of the first step that has the same picture.
fn sharing(test: &Value) -> Vec<usize> {
    let steps = test["steps"].as_array().unwrap();
    let pictures: Vec<&str> = (steps.iter())
        .map(|step| step["picture"].as_str().unwrap())
        .collect();
    let first = |picture| pictures.iter().position(|it| it == picture).unwrap();
    pictures.iter().map(first).collect()
}

#[test]
fn fields_that_are_on_the_screen_together_share_a_picture() {
    let steps = r#"type "Kim" into the "Name" field
type "Leeds" into the "Town" field
tick the "News" checkbox
type "Yes" into the "Far" field
click the "Send" button"#;
    let check = r#"the page shows "Sent""#;
    let (_project, outcome) = run(steps, check, &[]);
    let test = outcome.expect_status(0).test("form.md");
    assert_eq!(sharing(test)[..6], [0, 1, 1, 1, 4, 5]);
    let (_project, outcome) = run(steps, check, &["--pictures=every-step"]);
    let test = outcome.expect_status(0).test("form.md");
    assert_eq!(sharing(test)[..6], [0, 1, 2, 3, 4, 5]);
}

#[test]
fn a_red_does_not_cut_short_the_wait_after_the_next_action() {
    let steps = "verify 1\nverify 2\nclick the \"Start\" button";
    let checks = r#"the page shows "Never"
2. the page shows "Nor this"
3. the page shows "Done""#;
    let (_project, outcome) = run(steps, checks, &["--step-timeout=5"]);
    let validations = outcome.test("form.md")["validations"].as_array().unwrap();
    let verdicts: Vec<_> = validations.iter().map(|it| &it["verdict"]).collect();
    assert_eq!(verdicts, ["fail", "fail", "pass"], "{}", outcome.printed);
}

#[test]
fn a_pass_whose_details_waited_on_disk_is_reported_whole() {
    let (project, outcome) = run("click the \"Send\" button", "the page shows \"Sent\"", &[]);
    let test = outcome.expect_status(0).test("form.md");
    assert_eq!(
        test["validations"][0]["checks"].as_array().unwrap().len(),
        1
    );
    let files = ["result.json", "report.html", "ctrf.json", "SHA256SUMS"];
    let read = || files.map(|file| project.read(&format!("out/{file}")));
    let first = read();
    assert!(first[0].contains(r#"click the \"Send\" button"#));
    // A rebuild holds every result in memory.
    project
        .proofwalk(&["report", "out", "--no-open"])
        .expect_status(0);
    assert_eq!(read(), first);
}
