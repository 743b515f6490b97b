//! The evidence folder: writes a round's files and their sums, and counts the score again from them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Serialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use super::freeze::{listing, sha256};
use super::round::{FORMAT, Round, version_folder};
use super::tally::Score;
use super::{ScoreError, page};
use crate::basics::slashed;
use crate::store::{attachment_path, cannot, run_file, write_atomically};

pub const MANIFEST: &str = "manifest.toml";
pub const PAGE: &str = "score.html";
const ROUND: &str = "round.json";
const SCORE: &str = "score.json";
const ROUNDS: &str = "results/score";

/// A score with the hash of its folder's index, which stands for every file of the evidence.
pub struct Sealed {
    pub score: Score,
    pub folder: PathBuf,
    pub seal: String,
}

/// `out`, or a folder of its own. Evidence is never overwritten.
pub fn new_folder(out: Option<&Path>, round: &Round) -> anyhow::Result<PathBuf> {
    let by_time = || Path::new(ROUNDS).join(round.started.strftime("%F-%H%M%S-%3f").to_string());
    let folder = out.map_or_else(by_time, Path::to_owned);
    fs::create_dir_all(&folder).map_err(cannot("create", &folder))?;
    let mut entries = fs::read_dir(&folder).map_err(cannot("read", &folder))?;
    if entries.next().is_some() {
        return Err(ScoreError::FolderInUse(folder).into());
    }
    Ok(folder)
}

pub fn seal(folder: PathBuf, round: &Round, score: Score) -> io::Result<Sealed> {
    write_atomically(folder.join(ROUND), json(round)?)?;
    write_atomically(folder.join(SCORE), json(&score)?)?;
    write_atomically(folder.join(PAGE), page::render(&score)?)?;
    let mut sums = BTreeMap::new();
    for entry in WalkDir::new(&folder) {
        let entry = entry?;
        let path = entry.path();
        if entry.file_type().is_file() {
            let bytes = fs::read(path).map_err(cannot("read", path))?;
            sums.insert(
                slashed(path.strip_prefix(&folder).unwrap_or(path)),
                sha256(bytes),
            );
        }
    }
    let index = listing(&sums);
    write_atomically(folder.join(run_file::INDEX), &index)?;
    Ok(Sealed {
        score,
        folder,
        seal: sha256(index),
    })
}

fn json(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

/// Checks every sum, then counts from the versions' own results.
pub fn recount(folder: &Path) -> anyhow::Result<Sealed> {
    let index = fs::read_to_string(folder.join(run_file::INDEX))
        .ok()
        .filter(|index| index.contains(ROUND) || folder.join(ROUND).exists())
        .ok_or_else(|| ScoreError::NoEvidence(folder.to_owned()))?;
    let evidence = Evidence::check(folder, &index)?;
    let round: Round = evidence.read(ROUND)?;
    if round.format > FORMAT {
        return Err(ScoreError::Newer(round.format).into());
    }
    let mut runs = Vec::new();
    for entry in &round.versions {
        let result = format!("{}/{}", version_folder(&entry.name), run_file::RESULT);
        let run = entry.trouble.is_none().then(|| evidence.read(&result));
        runs.push(run.transpose()?);
    }
    let score = Score::count(&round, &runs);
    if evidence.read::<serde_json::Value>(SCORE)? != serde_json::json!(score) {
        return Err(evidence.altered(SCORE, "is not what the versions' results add up to"));
    }
    Ok(Sealed {
        score,
        folder: folder.to_owned(),
        seal: sha256(&index),
    })
}

/// A folder whose listed files match their sums.
struct Evidence<'a> {
    folder: &'a Path,
    listed: Vec<&'a str>,
}

impl<'a> Evidence<'a> {
    fn check(folder: &'a Path, index: &'a str) -> anyhow::Result<Self> {
        let mut evidence = Self {
            folder,
            listed: Vec::new(),
        };
        for line in index.lines() {
            let Some((sum, name)) = line.split_once("  ") else {
                return Err(evidence.altered(run_file::INDEX, "has a line that is no sum"));
            };
            if sha256(evidence.bytes(name)?) != sum {
                return Err(evidence.altered(name, "does not match its sum"));
            }
            evidence.listed.push(name);
        }
        Ok(evidence)
    }

    fn bytes(&self, name: &str) -> anyhow::Result<Vec<u8>> {
        let path =
            attachment_path(self.folder, name).ok_or_else(|| self.altered(name, "is missing"))?;
        Ok(fs::read(&path).map_err(cannot("read", &path))?)
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> anyhow::Result<T> {
        if !self.listed.contains(&name) {
            return Err(self.altered(name, "has no sum"));
        }
        serde_json::from_slice(&self.bytes(name)?).map_err(|_| self.altered(name, "is damaged"))
    }

    fn altered(&self, name: &str, how: &'static str) -> anyhow::Error {
        ScoreError::Altered {
            file: self.folder.join(name),
            how,
        }
        .into()
    }
}
