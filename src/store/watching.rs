//! What `watch` keeps beside its runs: a line for each round, by date, and what each listener was last told.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use jiff::Timestamp;
use serde::Serialize;

use super::{cannot, write_atomically};
use crate::outcome::Verdict;

const HISTORY: &str = "results/history";
const TOLD: &str = "results/history/told.json";

/// Each test's verdict, by its file.
pub type Verdicts = BTreeMap<String, Verdict>;

#[derive(Serialize)]
pub struct Round {
    pub started: Timestamp,
    /// The run's folder.
    pub run: Option<String>,
    pub verdicts: Verdicts,
    /// Why there was no run.
    pub problem: Option<String>,
}

pub fn add_to_history(round: &Round) -> io::Result<()> {
    let path = Path::new(HISTORY).join(round.started.strftime("%Y-%m-%d.jsonl").to_string());
    let line = serde_json::to_string(round)? + "\n";
    fs::create_dir_all(HISTORY)
        .and_then(|()| OpenOptions::new().create(true).append(true).open(&path))
        .and_then(|mut file| file.write_all(line.as_bytes()))
        .map_err(cannot("write", &path))
}

/// By listener. Without the file, nobody has been told anything.
pub fn read_told() -> BTreeMap<String, Verdicts> {
    serde_json::from_slice(&fs::read(TOLD).unwrap_or_default()).unwrap_or_default()
}

pub fn save_told(listener: &str, verdicts: &Verdicts) -> io::Result<()> {
    let mut told = read_told();
    told.entry(listener.to_owned())
        .or_default()
        .extend(verdicts.clone());
    write_atomically(TOLD, serde_json::to_string_pretty(&told)? + "\n")
}
