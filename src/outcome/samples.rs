//! Small results for the tests of whatever reads them.

use super::*;

pub fn passing(file: &str) -> TestResult {
    TestResult {
        file: file.into(),
        title: "Booking a room".into(),
        verdict: Verdict::Pass,
        duration_ms: 812,
        steps: vec![StepResult {
            text: "click the \"Book\" button".into(),
            ..StepResult::default()
        }],
        validations: vec![ValidationResult {
            text: "the total is 40.00".into(),
            line: 7,
            verdict: Verdict::Pass,
            reason: Reason::Held,
            grade: Grade::Checked,
            why: "Its check was true.".into(),
            checks: vec![CheckResult {
                check: "the page shows \"40.00\"".into(),
                held: true,
                observed: "Total 40.00".into(),
            }],
            screenshot: Some("pictures/1.jpg".into()),
            more_screenshots: vec![],
            files: vec![],
            referee: None,
            after_step: 1,
        }],
        ..TestResult::default()
    }
}

pub fn failing(file: &str) -> TestResult {
    let mut test = TestResult {
        verdict: Verdict::Fail,
        ..passing(file)
    };
    let validation = &mut test.validations[0];
    validation.verdict = Verdict::Fail;
    validation.reason = Reason::Contradicted;
    validation.why = "The page shows another total.".into();
    validation.checks[0].held = false;
    validation.checks[0].observed = "Total 45.00".into();
    test
}

pub fn stopped(file: &str, could_not_run: bool) -> TestResult {
    TestResult {
        file: file.into(),
        obstacle: Some(Obstacle {
            why: "The app did not answer.".into(),
            could_not_run,
        }),
        ..TestResult::default()
    }
}

pub fn plan(files: &[&str]) -> RunInfo {
    RunInfo {
        started: jiff::Timestamp::constant(1_800_000_000, 0),
        version: "0.1.0".into(),
        base_url: None,
        environment: None,
        flags: Vec::new(),
        model: None,
        referee: None,
        planned: files.iter().map(|&file| file.into()).collect(),
        warnings: Vec::new(),
    }
}

pub fn run_of(tests: Vec<TestResult>) -> RunResult {
    let files: Vec<&str> = tests.iter().map(|test| test.file.as_str()).collect();
    RunResult {
        format: RESULT_FORMAT,
        info: plan(&files),
        duration_ms: 1500,
        interrupted: false,
        app_output: None,
        tests,
    }
}
