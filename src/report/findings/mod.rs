//! Findings: a run's results by business rule. They need no model, and change no verdict.

mod gather;
mod render;
#[cfg(test)]
mod tests;

use std::io::{self};
use std::path::Path;

pub use gather::gather;
pub use render::{csv, is_suspect, markdown, question, totals, triage};

use crate::store::findings::{CSV, JSON, MARKDOWN};
use crate::store::remove_if_there;

/// Removes an earlier run's findings. Without their JSON, files of these names are somebody else's.
pub fn clear(folder: &Path) -> io::Result<()> {
    if !folder.join(JSON).is_file() {
        return Ok(());
    }
    [MARKDOWN, CSV, JSON]
        .iter()
        .try_for_each(|name| remove_if_there(&folder.join(name)))
}
