//! What the runs under `results/` say: each run in brief, and each test's record over time.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use serde::Serialize;

use crate::basics::lock;
use crate::mail::Summary;
use crate::outcome::{Standing, TestResult, Verdict};
use crate::store;

const RUNS_READ: usize = 200;
const RESULTS_PER_TEST: usize = 20;

#[derive(Serialize)]
pub struct Brief {
    pub id: String,
    started: Timestamp,
    duration_ms: u64,
    pub running: bool,
    interrupted: bool,
    counts: BTreeMap<Standing, usize>,
    /// That of its test, if it has only one.
    title: Option<String>,
    #[serde(skip)]
    results: HashMap<String, Entry>,
    #[serde(skip)]
    mails: Vec<Delivery>,
}

/// A mail that came to a test, and the step during which it did.
#[derive(Clone, Serialize)]
pub struct Delivery {
    run: String,
    file: String,
    title: String,
    step: String,
    #[serde(skip)]
    id: Option<String>,
    #[serde(skip)]
    to: String,
    #[serde(skip)]
    subject: String,
}

/// How one test ended in one run.
#[derive(Clone, Serialize)]
pub struct Entry {
    run: String,
    started: Timestamp,
    standing: Standing,
    duration_ms: u64,
    healed: bool,
    trouble: Option<String>,
    /// It was stopped, or the app or browser was out of reach.
    #[serde(skip)]
    says_nothing: bool,
}

#[derive(Serialize)]
pub struct Record {
    /// Newest first.
    results: Vec<Entry>,
    /// The newest result is of an earlier version of the test.
    edited_since: bool,
    flaky: bool,
}

/// Remembers finished runs, which never change.
#[derive(Default)]
pub struct History(Mutex<HashMap<PathBuf, Arc<Brief>>>);

impl History {
    /// Newest first. It blocks on the disk.
    pub fn runs(&self) -> Vec<Arc<Brief>> {
        let mut known = lock(&self.0);
        let earlier = std::mem::take(&mut *known);
        let mut read = |folder: PathBuf| {
            let brief = earlier
                .get(&folder)
                .cloned()
                .or_else(|| brief(&folder).map(Arc::new))?;
            if !brief.running {
                known.insert(folder, brief.clone());
            }
            Some(brief)
        };
        store::run_folders()
            .into_iter()
            .take(RUNS_READ)
            .filter_map(&mut read)
            .collect()
    }
}

/// Results of version 0.1 keep no id of a mail, so there it is known by its time, recipient and subject.
pub fn delivery_of(mail: &Summary, runs: &[Arc<Brief>]) -> Option<Delivery> {
    let mut all = runs.iter().flat_map(|run| &run.mails);
    if let Some(named) = all.find(|delivery| delivery.id.as_ref() == Some(&mail.id)) {
        return Some(named.clone());
    }
    let was_under_way = |run: &&Arc<Brief>| {
        let after_ms = mail.received.duration_since(run.started).as_millis();
        (0..=run.duration_ms.into()).contains(&after_ms)
    };
    let is_it = |delivery: &&Delivery| {
        delivery.id.is_none()
            && delivery.subject == mail.subject
            && mail
                .envelope
                .to
                .iter()
                .any(|to| to.eq_ignore_ascii_case(&delivery.to))
    };
    runs.iter()
        .filter(was_under_way)
        .flat_map(|run| &run.mails)
        .find(is_it)
        .cloned()
}

fn deliveries(run: &str, test: &TestResult) -> impl Iterator<Item = Delivery> {
    let attempts = [test].into_iter().chain(&test.attempts);
    attempts
        .flat_map(|attempt| &attempt.steps)
        .flat_map(move |step| {
            step.mails.iter().map(move |mail| Delivery {
                run: run.to_owned(),
                file: test.file.clone(),
                title: test.name().to_owned(),
                step: step.text.clone(),
                id: mail.id.clone(),
                to: mail.to.clone(),
                subject: mail.subject.clone(),
            })
        })
}

/// `DATE_TIME`: the run's folder below `results/`, as one part of an address.
pub fn run_id(folder: &Path) -> String {
    let parts: Vec<_> = folder
        .iter()
        .skip(1)
        .map(|part| part.to_string_lossy())
        .collect();
    parts.join("_")
}

/// The id is only ever compared, so it cannot lead elsewhere.
pub fn run_folder(id: &str) -> Option<PathBuf> {
    store::run_folders()
        .into_iter()
        .find(|folder| run_id(folder) == id)
}

fn brief(folder: &Path) -> Option<Brief> {
    let running = store::is_running(folder);
    let run = store::read_run(folder).ok()?;
    let id = run_id(folder);
    let entry = |test: &TestResult| Entry {
        run: id.clone(),
        started: run.info.started,
        standing: test.standing(),
        duration_ms: test.duration_ms,
        healed: test.healed,
        trouble: test.trouble().map(str::to_owned),
        says_nothing: test.verdict == Verdict::Unresolved
            && (run.interrupted || test.obstacle.as_ref().is_some_and(|it| it.could_not_run)),
    };
    let mut ran: Vec<&TestResult> = run
        .tests
        .iter()
        .filter(|test| !running && test.standing() != Standing::NeverRan)
        .collect();
    // Of a test's examples, the worst comes last and stands for its file.
    ran.sort_by_key(|test| std::cmp::Reverse(test.standing()));
    Some(Brief {
        mails: run
            .tests
            .iter()
            .flat_map(|test| deliveries(&id, test))
            .collect(),
        results: ran
            .into_iter()
            .map(|test| (test.source_file().to_owned(), entry(test)))
            .collect(),
        counts: Standing::ALL
            .map(|standing| (standing, run.count(standing)))
            .into(),
        title: (run.tests.len() == 1).then(|| run.tests[0].name().to_owned()),
        started: run.info.started,
        duration_ms: run.duration_ms,
        interrupted: run.interrupted && !running,
        running,
        id,
    })
}

impl Record {
    pub fn of(file: &str, runs: &[Arc<Brief>]) -> Self {
        let edited = std::fs::metadata(file)
            .and_then(|file| file.modified())
            .ok();
        let results = runs
            .iter()
            .filter_map(|run| run.results.get(file))
            .take(RESULTS_PER_TEST);
        Self::new(
            results.cloned().collect(),
            edited.and_then(|time| time.try_into().ok()),
        )
    }

    /// One change of result is a bug or its fix. Two, with no edit between, make a test flaky.
    fn new(results: Vec<Entry>, edited: Option<Timestamp>) -> Self {
        let is_current = |entry: &Entry| Some(entry.started) >= edited;
        let telling: Vec<_> = results
            .iter()
            .filter(|entry| is_current(entry) && !entry.says_nothing)
            .collect();
        let passed = |entry: &Entry| entry.standing == Standing::Passed;
        let changes = telling
            .windows(2)
            .filter(|pair| passed(pair[0]) != passed(pair[1]))
            .count();
        Self {
            flaky: changes >= 2
                || telling
                    .iter()
                    .any(|entry| entry.standing == Standing::Flaky),
            edited_since: results.first().is_some_and(|newest| !is_current(newest)),
            results,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter a second, oldest first: passed, failed, or could not run.
    fn record(letters: &str, edited_at: i64) -> Record {
        let entry = |(letter, second)| Entry {
            run: String::new(),
            started: Timestamp::from_second(second).unwrap(),
            standing: if letter == 'p' {
                Standing::Passed
            } else {
                Standing::Failed
            },
            duration_ms: 0,
            healed: false,
            trouble: None,
            says_nothing: letter == '-',
        };
        let mut results: Vec<_> = letters.chars().zip(0..).map(entry).collect();
        results.reverse();
        Record::new(results, Timestamp::from_second(edited_at).ok())
    }

    #[test]
    fn a_test_is_flaky_when_its_result_changes_twice_without_an_edit() {
        assert!(record("pfp", 0).flaky);
        assert!(!record("ffpp", 0).flaky);
        assert!(!record("p-p", 0).flaky);
        assert!(!record("pfp", 2).flaky);
    }

    #[test]
    fn a_result_from_before_the_last_edit_is_marked() {
        assert!(record("pp", 2).edited_since);
        assert!(!record("pp", 1).edited_since);
    }
}
