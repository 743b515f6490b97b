//! Scores a suite by the faults that it catches and the false alarms that it spares.

mod evidence;
mod freeze;
mod launch;
mod ledger;
mod manifest;
mod page;
mod round;
mod row;
mod strengthen;
mod tally;
pub mod terminal;
#[cfg(test)]
mod tests;
mod trial;

use std::path::PathBuf;

pub use evidence::recount;
pub use strengthen::Strengthener;
pub use trial::{Request, run};

#[derive(Debug, thiserror::Error)]
pub enum ScoreError {
    #[error("{}: {problem}", .path.display())]
    Manifest { path: PathBuf, problem: String },
    #[error(
        "{test} starts at a whole address, so it would not test the version {version}; make its entry URL a path"
    )]
    FixedEntry { test: String, version: String },
    #[error(
        "the address of the version {0} would tell the model what it faces; serve it at a neutral address, or pass --no-model"
    )]
    TellingAddress(String),
    #[error(
        "{0} changed during the round, so there is no score; run it again and leave the suite and the manifest alone"
    )]
    Changed(String),
    #[error("{} is not empty, and evidence is never overwritten; give another --out", .0.display())]
    FolderInUse(PathBuf),
    #[error("{} holds no evidence; name a folder that `proofwalk score` wrote, with round.json and SHA256SUMS", .0.display())]
    NoEvidence(PathBuf),
    #[error("the evidence has format {0}, which is newer than this proofwalk; update proofwalk")]
    Newer(u32),
    #[error("the evidence was altered: {file:?} {how}")]
    Altered { file: PathBuf, how: &'static str },
}
