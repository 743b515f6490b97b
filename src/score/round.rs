//! The contents of `round.json`: all that a score rests on, beside the versions' own results.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::freeze::Frozen;
use super::manifest::{Bars, Kind};

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Round {
    pub format: u32,
    pub started: Timestamp,
    /// Why the round is informed; `None` if it is blind.
    pub informed: Option<String>,
    pub bars: Bars,
    #[serde(flatten)]
    pub frozen: Frozen,
    /// The manifest's versions that `--only` left out.
    pub skipped: Vec<String>,
    pub interrupted: bool,
    /// The healthy one comes first.
    pub versions: Vec<Entry>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
    pub description: String,
    /// Why it has no result to trust. Without this, its folder holds a `result.json`.
    pub trouble: Option<String>,
}

/// Where a version's run lies in the evidence folder.
pub fn version_folder(name: &str) -> String {
    format!("versions/{name}")
}
