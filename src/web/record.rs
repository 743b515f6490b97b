//! One test's results over time: which of them counts, since when it fails, and whether it is flaky.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::history::{Brief, Entry};
use crate::outcome::Standing;

const RESULTS_LISTED: usize = 20;
/// A bug and its fix change a result twice. This many changes among the latest results are taken for chance.
const FLAKY_CHANGES: usize = 4;
const RESULTS_WEIGHED: usize = 10;

#[derive(Serialize)]
pub struct Record {
    /// Newest first.
    results: Vec<Entry>,
    /// The newest that was not stopped, unless the test has been edited since.
    latest: Option<Entry>,
    edited_since: bool,
    flaky: bool,
    /// The first of the runs in a row in which it did not pass.
    failing_since: Option<Timestamp>,
    last_passed: Option<Timestamp>,
}

impl Record {
    /// `meaning` is the test's hash now, and `born` the time at which its file became a new test.
    pub fn of(
        file: &str,
        meaning: Option<&str>,
        born: Option<Timestamp>,
        runs: &[Arc<Brief>],
    ) -> Self {
        let entries = runs.iter().filter_map(|run| run.results.get(file));
        let own: Vec<&Entry> = entries
            .filter(|entry| Some(entry.started) >= born)
            .collect();
        // Results of version 0.1 do not say what the test meant.
        let saved = || Timestamp::try_from(std::fs::metadata(file).ok()?.modified().ok()?).ok();
        Self::new(&own, |entry| match &entry.meaning {
            Some(then) => Some(then.as_str()) == meaning,
            None => Some(entry.started) >= saved(),
        })
    }

    fn new(all: &[&Entry], is_current: impl Fn(&Entry) -> bool) -> Self {
        let passed = |entry: &Entry| matches!(entry.standing, Standing::Passed | Standing::Flaky);
        let ended = || all.iter().copied().filter(|entry| !entry.stopped);
        let judged = || ended().filter(|entry| !entry.could_not_run);
        let current: Vec<&Entry> = judged().take_while(|entry| is_current(entry)).collect();
        let weighed = &current[..current.len().min(RESULTS_WEIGHED)];
        let changes = weighed
            .windows(2)
            .filter(|pair| passed(pair[0]) != passed(pair[1]) && !pair[0].healed);
        let newest = ended().next();
        Self {
            results: all
                .iter()
                .take(RESULTS_LISTED)
                .map(|&entry| entry.clone())
                .collect(),
            latest: newest.filter(|entry| is_current(entry)).cloned(),
            edited_since: newest.is_some_and(|entry| !is_current(entry)),
            flaky: changes.count() >= FLAKY_CHANGES
                || weighed
                    .iter()
                    .any(|entry| entry.standing == Standing::Flaky),
            failing_since: current
                .iter()
                .take_while(|entry| !passed(entry))
                .last()
                .map(|entry| entry.started),
            last_passed: judged()
                .find(|entry| passed(entry))
                .map(|entry| entry.started),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter a second, oldest first: passed, failed, stopped, or could not run. Capitals are of an earlier wording.
    fn record(letters: &str) -> Record {
        let entry = |(letter, second): (char, i64)| Entry {
            run: String::new(),
            started: Timestamp::from_second(second).unwrap(),
            standing: match letter {
                'p' | 'P' => Standing::Passed,
                'f' | 'F' => Standing::Failed,
                _ => Standing::Unresolved,
            },
            duration_ms: 0,
            healed: false,
            trouble: None,
            stopped: letter == 's',
            could_not_run: letter == '-',
            meaning: letter.is_uppercase().then(String::new),
        };
        let entries: Vec<Entry> = letters.chars().zip(0..).map(entry).collect();
        Record::new(&Vec::from_iter(entries.iter().rev()), |entry| {
            entry.meaning.is_none()
        })
    }

    #[test]
    fn a_bug_and_its_fix_are_not_flaky_but_a_result_that_keeps_changing_is() {
        for letters in ["pfp", "ppffpp", "p-p-p", "pspsp", "PFPfp"] {
            assert!(!record(letters).flaky, "{letters}");
        }
        assert!(record("pfpfp").flaky);
    }

    #[test]
    fn failing_since_reaches_past_the_listed_results() {
        let record = record(&format!("pp{}s", "f".repeat(30)));
        let seconds = |time: Option<Timestamp>| time.map(Timestamp::as_second);
        assert_eq!(
            (seconds(record.last_passed), seconds(record.failing_since)),
            (Some(1), Some(2))
        );
        assert_eq!(record.latest.unwrap().standing, Standing::Failed);
    }

    #[test]
    fn a_result_of_another_wording_does_not_count() {
        let edited = record("Ps");
        assert!(edited.edited_since && edited.latest.is_none());
        assert!(!record("Pp").edited_since);
    }
}
