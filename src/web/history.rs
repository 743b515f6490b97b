//! What the runs under `results/` say: each run in brief.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use serde::Serialize;

use crate::basics::lock;
use crate::mail::Summary;
use crate::outcome::{Holes, Standing, TestResult, Verdict};
use crate::store;

const RUNS_READ: usize = 200;
/// When each file was last created or deleted here. Results from before then are another test's.
const FRESH_STARTS: &str = "results/fresh-starts.json";

#[derive(Serialize)]
pub struct Brief {
    pub id: String,
    started: Timestamp,
    duration_ms: u64,
    pub running: bool,
    interrupted: bool,
    counts: BTreeMap<Standing, usize>,
    /// Only a run that planted faults has a count.
    holes: Option<usize>,
    /// That of its test, if it has only one.
    title: Option<String>,
    #[serde(skip)]
    pub results: HashMap<String, Entry>,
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
    pub run: String,
    pub started: Timestamp,
    pub standing: Standing,
    pub duration_ms: u64,
    pub healed: bool,
    pub trouble: Option<String>,
    /// Its run was stopped, and it was left undecided.
    pub stopped: bool,
    /// The app, the browser or a model was out of reach.
    #[serde(skip)]
    pub could_not_run: bool,
    #[serde(skip)]
    pub meaning: Option<String>,
}

pub fn fresh_starts() -> BTreeMap<String, Timestamp> {
    let bytes = std::fs::read(FRESH_STARTS).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}

pub fn start_afresh(files: &[String]) -> std::io::Result<()> {
    static WRITING: Mutex<()> = Mutex::new(());
    let _turn = lock(&WRITING);
    // With no run there is nothing to inherit.
    if store::run_folders().is_empty() {
        return Ok(());
    }
    let mut starts = fresh_starts();
    starts.extend(files.iter().map(|file| (file.clone(), Timestamp::now())));
    store::write_atomically(FRESH_STARTS, serde_json::to_string_pretty(&starts)? + "\n")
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
            // A run may look dead for a moment as it begins or ends.
            if !brief.running
                && (!brief.interrupted || folder.join(store::run_file::RESULT).is_file())
            {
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
        stopped: run.interrupted && test.verdict == Verdict::Unresolved,
        could_not_run: test.verdict == Verdict::Unresolved
            && test.obstacle.as_ref().is_some_and(|it| it.could_not_run),
        meaning: test.meaning.clone(),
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
        holes: Holes::of(&run).map(|holes| holes.totals.holes),
        title: (run.tests.len() == 1).then(|| run.tests[0].name().to_owned()),
        started: run.info.started,
        duration_ms: run.duration_ms,
        interrupted: run.interrupted && !running,
        running,
        id,
    })
}
