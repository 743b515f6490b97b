//! Findings: a run's results by business rule. They need no model, and change no verdict.

mod gather;
mod render;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

pub use gather::gather;
pub use render::{csv, markdown, question, totals, triage};

use crate::store::cannot;
use crate::store::findings::{CSV, JSON, MARKDOWN};

/// Removes an earlier run's findings. Without their JSON, files of these names are somebody else's.
pub fn clear(folder: &Path) -> io::Result<()> {
    if !folder.join(JSON).is_file() {
        return Ok(());
    }
    for path in [MARKDOWN, CSV, JSON].map(|name| folder.join(name)) {
        match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            removed => removed.map_err(cannot("remove", &path))?,
        }
    }
    Ok(())
}
