use std::path::Path;

use jiff::SignedDuration;

use super::*;
use crate::outcome::TestResult;
use crate::outcome::samples::{failing, passing, run_of, stopped};
use crate::store::design::{Design, Question};
use crate::store::findings::{Findings, State};
use crate::store::write_atomically;

fn naming(rules: &[&str], test: TestResult) -> TestResult {
    TestResult {
        rules: rules.iter().map(|rule| rule.to_string()).collect(),
        ..test
    }
}

fn project(rules: usize) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let list: String = (1..=rules)
        .map(|n| format!("- R-{n}: Rule number {n}.\n"))
        .collect();
    write_atomically(folder.path().join("rules.md"), list).unwrap();
    folder
}

fn states(findings: &Findings) -> Vec<(&str, State)> {
    let rules = findings.rules.iter();
    rules.map(|one| (one.rule.as_str(), one.state)).collect()
}

#[test]
fn every_rule_gets_one_state_and_a_broken_one_gets_one_line() {
    let folder = project(7);
    let test = "Entry URL: /\nRules: R-6\nInstructions: Look.\nValidations: all is well\n";
    write_atomically(folder.path().join("tests-specs/other.md"), test).unwrap();
    let flaky = TestResult {
        flaky: true,
        ..passing("f.md")
    };
    let run = run_of(vec![
        naming(&["R-1", "R-2"], passing("a.md")),
        naming(&["r-2"], failing("b.md")),
        naming(&["R-2: Rule number 2.", "R-9"], failing("c.md")),
        naming(&["R-3"], passing("d.md")),
        naming(&["R-3"], stopped("e.md", false)),
        naming(&["R-7"], flaky),
    ]);
    let mut design = Design::lock(folder.path()).unwrap();
    design.ledger.questions.push(Question {
        id: "Q-1".into(),
        rule: "R-4".into(),
        text: "How many?".into(),
        blocks: vec!["The last one".into()],
        asked: run.info.started - SignedDuration::from_hours(80),
        closed: None,
    });
    design.save().unwrap();

    let findings = gather(&run, folder.path()).unwrap();
    assert_eq!(
        states(&findings),
        [
            ("R-2", State::Broken),
            ("R-9", State::Broken),
            ("R-3", State::Unresolved),
            ("R-7", State::Unresolved),
            ("R-4", State::Blocked),
            ("R-5", State::NoCase),
            ("R-6", State::NotRun),
            ("R-1", State::Held),
        ]
    );
    assert_eq!(findings.rules[1].remarks, ["not in the rules file"]);
    let page = markdown(&findings);
    let (broken, _) = page.split_once("## Coverage").unwrap();
    let lines: Vec<&str> = broken.lines().filter(|line| line.contains("R-2")).collect();
    assert_eq!(lines.len(), 1);
    assert!(lines[0].contains("(2) the total is 40.00"), "{page}");
    assert!(lines[0].contains("Observed: Total 45.00"), "{page}");
    assert!(lines[0].contains("[picture](./pictures/1.jpg)"), "{page}");
    assert!(page.contains("Q-1, open for 3 days: How many? Blocked: The last one"));
}

#[test]
fn one_failure_under_several_rules_is_told_once_and_convicts_none() {
    let run = run_of(vec![naming(&["R-1", "R-2", "R-3"], failing("a.md"))]);
    let findings = gather(&run, project(3).path()).unwrap();
    assert_eq!(super::totals(&findings), "3 rules: 3 suspect");
    assert_eq!(markdown(&findings).matches("Total 45.00").count(), 1);
}

#[test]
fn a_run_that_names_no_rule_has_no_findings() {
    assert!(gather(&run_of(vec![failing("a.md")]), project(1).path()).is_none());
}

#[test]
fn unreadable_rules_cost_the_coverage_but_not_the_findings() {
    let run = run_of(vec![naming(&["R-1"], failing("a.md"))]);
    let findings = gather(&run, project(0).path()).unwrap();
    assert_eq!(states(&findings), [("R-1", State::Broken)]);
    assert!(findings.notes[0].contains("there are no rules in this file"));
}

#[test]
fn text_stays_text_in_the_sheet_and_the_markdown() {
    let mut test = naming(&["@R"], failing("a.md"));
    test.title = " +1".into();
    test.validations[0].text = "=SUM(A1);-2 | <b>\n[x](y)".into();
    let findings = gather(&run_of(vec![test]), Path::new("nowhere")).unwrap();
    let sheet = csv(&findings).unwrap();
    let row = ::csv::Reader::from_reader(sheet.as_bytes())
        .records()
        .next()
        .unwrap()
        .unwrap();
    assert_eq!(
        [&row[0], &row[3], &row[4]],
        ["'@R", "' +1", "'=SUM(A1);'-2 | <b> [x](y)"]
    );
    assert!(markdown(&findings).contains(r"| =SUM(A1);-2 \| &lt;b&gt; \[x\](y) |"));
}
