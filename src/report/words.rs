//! Phrases that several outputs share, and the cleaning of text that came from pages and models.

use crate::basics::shell_word;
use crate::outcome::{RunResult, Standing, TestResult};

/// More would make a command too long to read or paste.
const MOST_FILES_IN_RERUN: usize = 20;

/// The text on one line, with nothing that could move a cursor, reorder letters or break XML.
pub fn one_line(text: &str) -> String {
    let shown = |letter: char| match letter {
        '\t' | '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
        _ => letter,
    };
    text.chars().map(shown).collect()
}

/// [`one_line`], and no CI system takes it for a command: GitHub obeys a line that starts with `::`,
/// and it and others obey `##[…]` or `##name[…]` anywhere in a line.
pub fn log_line(text: &str) -> String {
    let mut line = one_line(text);
    let marks: Vec<usize> = line.match_indices('#').map(|(at, _)| at).collect();
    for at in marks.into_iter().rev() {
        let name = line[at + 1..].strip_prefix('#');
        if name.is_some_and(|name| {
            name.trim_start_matches(char::is_alphabetic)
                .starts_with('[')
        }) {
            line.insert(at + 1, ' ');
        }
    }
    if line.trim_start().starts_with("::") {
        line.replacen("::", ": :", 1)
    } else {
        line
    }
}

pub fn duration(ms: u64) -> String {
    match ms {
        0..1000 => format!("{ms}ms"),
        1000..59_950 => format!("{:.1}s", ms as f64 / 1000.0),
        _ => {
            let seconds = ms.saturating_add(500) / 1000;
            format!("{}m{:02}s", seconds / 60, seconds % 60)
        }
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "5 tests: 1 failed, 4 passed"
pub fn totals(run: &RunResult) -> String {
    let known = run
        .tests
        .iter()
        .filter(|test| test.known_failure.is_some())
        .count();
    let is_unrecorded =
        |test: &&TestResult| test.draft.is_some() && test.standing() == Standing::Passed;
    let unrecorded = run.tests.iter().filter(is_unrecorded).count();
    let counts: Vec<String> = Standing::ALL
        .into_iter()
        .map(|standing| (run.count(standing), standing))
        .filter(|&(count, standing)| count > 0 || standing == Standing::Passed)
        .map(|(count, standing)| match standing {
            Standing::Failed if known > 0 => format!("{count} failed ({known} known)"),
            Standing::Passed if unrecorded > 0 => {
                format!("{count} passed ({unrecorded} not recorded)")
            }
            _ => format!("{count} {}", standing.word()),
        })
        .collect();
    format!(
        "{}: {}",
        counted(run.tests.len(), "test"),
        counts.join(", ")
    )
}

/// What the tests spent on models in all their attempts; `None` if they called none.
pub fn spending(tests: &[TestResult]) -> Option<String> {
    let attempts = || {
        tests
            .iter()
            .flat_map(|test| test.attempts.iter().chain([test]))
    };
    let calls: usize = attempts().map(|attempt| attempt.model_calls).sum();
    let tokens: u64 = attempts()
        .map(|attempt| attempt.tokens.input + attempt.tokens.output)
        .sum();
    let cost = attempts()
        .filter_map(|attempt| attempt.cost)
        .reduce(|a, b| a + b);
    let cost = cost.map(|cost| format!(", ${cost:.4}")).unwrap_or_default();
    // Some endpoints count no tokens, which is not the same as using none.
    let tokens = if tokens == 0 {
        String::new()
    } else {
        format!(", {tokens} tokens")
    };
    (calls > 0).then(|| format!("{}{tokens}{cost}", counted(calls, "model call")))
}

/// The tests that are not plain passes, the most urgent first.
pub fn troubled(run: &RunResult) -> Vec<&TestResult> {
    let mut tests: Vec<_> = run
        .tests
        .iter()
        .filter(|test| test.standing() != Standing::Passed)
        .collect();
    tests.sort_by_key(|test| test.standing());
    tests
}

/// The command that runs these tests again, or all tests if they are many.
pub fn rerun_command(run: &RunResult, tests: &[&TestResult]) -> String {
    let mut words = vec!["proofwalk run".to_owned()];
    if tests.len() <= MOST_FILES_IN_RERUN {
        for test in tests {
            let not_a_flag = if test.file.starts_with('-') { "./" } else { "" };
            words.push(shell_word(&format!("{not_a_flag}{}", test.file)));
        }
    }
    words.extend(
        run.info
            .base_url
            .iter()
            .map(|url| format!("--base-url {}", shell_word(url))),
    );
    words.extend(
        run.info
            .environment
            .iter()
            .map(|name| format!("--env {}", shell_word(name))),
    );
    words.extend(run.info.flags.iter().cloned());
    words.join(" ")
}
