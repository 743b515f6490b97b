//! `summary.md`, which is also GitHub's step summary.

use super::words::{self, one_line};
use super::{account, holes};
use crate::outcome::{Holes, RunResult, Standing, TestResult};

/// GitHub drops a step summary over 1 MiB, and a step may run more than once.
const MOST_BYTES_PER_PART: usize = 200_000;

pub fn render(run: &RunResult) -> String {
    let spent = words::spending(&run.tests).unwrap_or_else(|| "no model calls".to_owned());
    let against = run
        .info
        .base_url
        .as_deref()
        .map(|url| format!(" against {}", code(url)))
        .unwrap_or_default();
    let mut page = format!("## proofwalk, {}\n\n", words::totals(run));
    if run.interrupted {
        page += "**The run was interrupted.** ";
    }
    page += &format!(
        "Took {}{against}, with {spent}.\n\n",
        words::duration(run.duration_ms)
    );
    let warnings = run.info.warnings.iter();
    page +=
        &within_limit(warnings.map(|warning| format!("> **Warning:** {}\n\n", escape(warning))));
    page += &within_limit(Holes::of(run).iter().flat_map(holes::markdown));
    let troubled = words::troubled(run);
    page += &within_limit(
        troubled
            .iter()
            .filter(|test| test.standing() != Standing::NeverRan)
            .map(|test| section(test)),
    );
    page += "| Result | Test | File | Time | Model calls |\n|---|---|---|--:|--:|\n";
    let passed = run
        .tests
        .iter()
        .filter(|test| test.standing() == Standing::Passed);
    page += &within_limit(troubled.iter().copied().chain(passed).map(row));
    if !troubled.is_empty() {
        page += &format!(
            "\nRun again: {}\n",
            code(&words::rerun_command(run, &troubled))
        );
    }
    page
}

fn within_limit(mut pieces: impl Iterator<Item = String>) -> String {
    let mut text = String::new();
    while let Some(piece) = pieces.next() {
        if text.len() + piece.len() > MOST_BYTES_PER_PART {
            return format!(
                "{text}\nAnd {} more: see `report.html`.\n\n",
                pieces.count() + 1
            );
        }
        text += &piece;
    }
    text
}

fn label(test: &TestResult) -> String {
    let standing = test.standing();
    let sign = match standing {
        Standing::Failed => "❌",
        Standing::Unresolved | Standing::NeverRan => "❔",
        Standing::Flaky => "⚠️",
        Standing::Passed => "✅",
    };
    let flaky = if test.flaky && standing != Standing::Flaky {
        ", flaky"
    } else {
        ""
    };
    let repaired = if test.healed { ", repaired" } else { "" };
    let known = if test.known_failure.is_some() {
        ", known"
    } else {
        ""
    };
    format!("{sign} {}{known}{flaky}{repaired}", standing.word())
}

fn section(test: &TestResult) -> String {
    let mut text = format!("### {}: {}\n\n", label(test), escape(test.name()));
    for problem in account::problems(test) {
        text += &format!(
            "- {} {}\n",
            code(&problem.place()),
            escape(&problem.headline)
        );
        for (label, fact) in &problem.facts {
            text += &format!("  - {label}: {}\n", code(fact));
        }
    }
    text + "\n"
}

fn row(test: &TestResult) -> String {
    let time = words::duration(test.duration_ms);
    let calls: usize = test
        .attempts
        .iter()
        .chain([test])
        .map(|attempt| attempt.model_calls)
        .sum();
    format!(
        "| {} | {} | {} | {time} | {calls} |\n",
        label(test),
        escape(&test.title),
        escape(&test.file)
    )
}

pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in one_line(text).chars() {
        match letter {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' | '!' | '@' => {
                escaped.extend(['\\', letter])
            }
            _ => escaped.push(letter),
        }
    }
    // Bare addresses would become links.
    escaped.replace("://", r"\://").replace("www.", r"www\.")
}

/// A code span, fenced by more backticks than the text has in a row.
fn code(text: &str) -> String {
    let longest = text
        .split(|letter| letter != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let pad = if longest > 0 { " " } else { "" };
    format!("{fence}{pad}{}{pad}{fence}", one_line(text))
}
