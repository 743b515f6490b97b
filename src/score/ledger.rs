//! Remembers whose answers this project has seen, which tells a blind round from an informed one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::manifest::Bars;
use super::round::Round;
use crate::store::cannot;

const LEDGER: &str = "results/score/seen.jsonl";

/// That a suite was run on a version.
#[derive(Serialize, Deserialize)]
struct Sighting {
    version: String,
    round_started: Timestamp,
    suite_hash: String,
    bars: Bars,
    informed: bool,
}

/// Why a round of this suite and these bars on `versions` is informed, if the ledger shows that it is.
pub fn why_informed(versions: &[&str], suite_hash: &str, bars: Bars) -> io::Result<Option<String>> {
    let path = Path::new(LEDGER);
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(cannot("read", path))?,
    };
    let reason = |line: &str| {
        let Ok(seen) = serde_json::from_str::<Sighting>(line) else {
            return Some(format!(
                "{LEDGER} is damaged, so it may hide an earlier round"
            ));
        };
        if !versions.contains(&&*seen.version) {
            return None;
        }
        let how = if seen.suite_hash != suite_hash {
            "with another suite"
        } else if seen.bars != bars {
            "with other bars"
        } else if seen.informed {
            "in an informed round"
        } else {
            return None;
        };
        let when = seen.round_started.strftime("%Y-%m-%d %H:%M UTC");
        Some(format!("{} was run {how} on {when}", seen.version))
    };
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    Ok(lines.find_map(reason))
}

/// Called before the suite runs, because a round that is stopped half-way has shown answers too.
pub fn note(round: &Round, version: &str) -> io::Result<()> {
    let line = serde_json::to_string(&Sighting {
        version: version.to_owned(),
        round_started: round.started,
        suite_hash: round.frozen.suite_hash.clone(),
        bars: round.bars,
        informed: round.informed.is_some(),
    })? + "\n";
    let path = Path::new(LEDGER);
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| File::options().create(true).append(true).open(path))
        .and_then(|mut file| file.write_all(line.as_bytes()))
        .map_err(cannot("write", path))
}
