//! `ctrf.json`, the Common Test Report Format.

use std::path::Path;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::account;
use crate::outcome::{RunResult, Standing, TestResult, Verdict};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report<'a> {
    report_format: &'static str,
    spec_version: &'static str,
    results: Results<'a>,
}

#[derive(Serialize)]
struct Results<'a> {
    tool: Value,
    summary: Value,
    tests: Entries<'a>,
    extra: Value,
}

/// Each is made as it is written.
struct Entries<'a>(&'a [TestResult], &'a Path);

impl Serialize for Entries<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|test| entry(test, self.1)))
    }
}

pub fn report<'a>(run: &'a RunResult, folder: &'a Path) -> Report<'a> {
    let count = |wanted: &str| {
        run.tests
            .iter()
            .filter(|test| status(test) == wanted)
            .count()
    };
    let start = run.info.started.as_millisecond();
    Report {
        report_format: "CTRF",
        spec_version: "0.0.0",
        results: Results {
            tool: json!({"name": "proofwalk", "version": run.info.version}),
            summary: json!({
                "tests": run.tests.len(),
                "passed": count("passed"),
                "failed": count("failed"),
                "skipped": count("skipped"),
                "pending": 0,
                "other": count("other"),
                "flaky": run.count(Standing::Flaky),
                "start": start,
                "stop": start.saturating_add_unsigned(run.duration_ms),
            }),
            tests: Entries(&run.tests, folder),
            extra: json!({"interrupted": run.interrupted}),
        },
    }
}

fn status(test: &TestResult) -> &'static str {
    match test.verdict {
        Verdict::Pass => "passed",
        Verdict::Fail if test.known_failure.is_some() => "skipped",
        Verdict::Fail => "failed",
        Verdict::Unresolved => "other",
    }
}

fn entry(test: &TestResult, folder: &Path) -> Value {
    let attachment = |path: &String| json!({"name": "screenshot", "contentType": "image/jpeg", "path": folder.join(path).to_string_lossy()});
    let mut entry = json!({
        "name": test.name(),
        "status": status(test),
        "rawStatus": test.standing(),
        "duration": test.duration_ms,
        "filePath": test.source_file(),
        "tags": test.tags,
        "flaky": test.flaky,
        "retries": test.attempts.len(),
        "attachments": account::pictures(test).iter().map(attachment).collect::<Vec<_>>(),
        "extra": {
            "rules": test.rules,
            "healed": test.healed,
            "modelCalls": test.model_calls,
            "tokens": test.tokens,
        },
    });
    if !test.attempts.is_empty() {
        let attempt = |(number, attempt): (usize, &TestResult)| json!({"attempt": number, "status": status(attempt), "duration": attempt.duration_ms});
        entry["retryAttempts"] = (1..).zip(&test.attempts).map(attempt).collect();
    }
    if test.standing() != Standing::Passed {
        entry["message"] = account::headline(test).into();
        entry["trace"] = account::lines(test, folder).join("\n").into();
    }
    entry
}
