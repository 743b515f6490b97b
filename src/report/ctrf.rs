//! `ctrf.json`, the Common Test Report Format.

use std::io;
use std::path::Path;

use serde_json::{Value, json};

use super::account;
use crate::outcome::{RunResult, Standing, TestResult, Verdict};

pub fn render(run: &RunResult, folder: &Path) -> io::Result<String> {
    let count = |wanted: &str| {
        run.tests
            .iter()
            .filter(|test| status(test) == wanted)
            .count()
    };
    let start = run.info.started.as_millisecond();
    let report = json!({
        "reportFormat": "CTRF",
        "specVersion": "0.0.0",
        "results": {
            "tool": {"name": "proofwalk", "version": run.info.version},
            "summary": {
                "tests": run.tests.len(),
                "passed": count("passed"),
                "failed": count("failed"),
                "skipped": count("skipped"),
                "pending": 0,
                "other": count("other"),
                "flaky": run.count(Standing::Flaky),
                "start": start,
                "stop": start.saturating_add_unsigned(run.duration_ms),
            },
            "tests": run.tests.iter().map(|test| entry(test, folder)).collect::<Vec<_>>(),
            "extra": {"interrupted": run.interrupted},
        },
    });
    Ok(serde_json::to_string_pretty(&report)? + "\n")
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
