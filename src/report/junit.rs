//! `junit.xml`: a failed test is a failure, an unresolved one an error, and pictures are attached.

use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};

use super::account;
use super::shelf::WholeTests;
use super::words::one_line;
use crate::outcome::{TestResult, Verdict};

pub fn write(file: &mut dyn Write, tests: WholeTests, folder: &Path) -> io::Result<()> {
    let run = tests.run;
    let folder = folder_as_ci_wants_it(folder)?;
    let time = Duration::from_millis(run.duration_ms);
    let mut suite = TestSuite::new("proofwalk");
    suite.set_time(time);
    for test in tests.iter() {
        suite.add_test_case(case(&*test?, &folder));
    }
    suite.extra.insert(
        "timestamp".into(),
        run.info
            .started
            .strftime("%Y-%m-%dT%H:%M:%SZ")
            .to_string()
            .into(),
    );
    let mut report = Report::new("proofwalk");
    report.set_time(time).add_test_suite(suite);
    report.serialize(file).map_err(io::Error::other)
}

/// GitLab finds attachments from its project folder; Jenkins needs a whole path.
fn folder_as_ci_wants_it(folder: &Path) -> io::Result<PathBuf> {
    let whole = path::absolute(Path::new(".").join(folder))?;
    let in_gitlab =
        std::env::var_os("CI_PROJECT_DIR").and_then(|root| whole.strip_prefix(root).ok());
    Ok(in_gitlab.unwrap_or(&whole).to_owned())
}

fn case(test: &TestResult, folder: &Path) -> TestCase {
    let mut status = match test.known_failure {
        Some(_) => TestCaseStatus::skipped(),
        None => kind(test).map_or_else(TestCaseStatus::success, TestCaseStatus::non_success),
    };
    status
        .set_message(inert(&account::headline(test)))
        .set_description(description(test, folder));
    for attempt in &test.attempts {
        if let Some(kind) = kind(attempt) {
            let mut rerun = TestRerun::new(kind);
            rerun.set_time(Duration::from_millis(attempt.duration_ms));
            rerun
                .set_message(inert(&account::headline(attempt)))
                .set_description(description(attempt, folder));
            status.add_rerun(rerun);
        }
    }
    let mut case = TestCase::new(inert(test.name()), status);
    // Titles may repeat, and GitLab drops a case whose class and name it has seen.
    case.set_classname(inert(&test.file))
        .set_time(Duration::from_millis(test.duration_ms));
    case.extra
        .insert("file".into(), inert(test.source_file()).into());
    for (name, _) in [("flaky", test.flaky), ("healed", test.healed)]
        .into_iter()
        .filter(|&(_, is)| is)
    {
        case.add_property((name, "true"));
    }
    let steps = test
        .steps
        .iter()
        .zip(1..)
        .map(|(step, number)| format!("{number}. {}\n", inert(&step.text)));
    let pictures = account::pictures(test)
        .into_iter()
        .map(|picture| folder.join(picture));
    let attachments =
        pictures.map(|path| format!("[[ATTACHMENT|{}]]\n", inert(&path.to_string_lossy())));
    case.set_system_out(format!(
        "\n{}",
        steps.chain(attachments).collect::<String>()
    ));
    case
}

fn kind(test: &TestResult) -> Option<NonSuccessKind> {
    match test.verdict {
        Verdict::Pass => None,
        Verdict::Fail => Some(NonSuccessKind::Failure),
        Verdict::Unresolved => Some(NonSuccessKind::Error),
    }
}

fn description(test: &TestResult, folder: &Path) -> String {
    account::lines(test, folder)
        .iter()
        .map(|line| inert(line) + "\n")
        .collect()
}

/// A page must not be able to attach a file of the CI machine.
fn inert(text: &str) -> String {
    one_line(text).replace("[[ATTACHMENT", "[ [ATTACHMENT")
}
