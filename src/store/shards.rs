//! `shard.json`: which part of which suite a run's folder holds.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{cannot, run_file, write_atomically};

const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Shard {
    format: u32,
    /// Counted from 1.
    pub index: usize,
    pub total: usize,
    /// Every test of the suite, with its shard.
    pub suite: Vec<(String, usize)>,
}

impl Shard {
    pub fn new(index: usize, total: usize, suite: Vec<(String, usize)>) -> Self {
        Self {
            format: FORMAT,
            index,
            total,
            suite,
        }
    }

    pub fn write(&self, folder: &Path) -> io::Result<()> {
        write_atomically(folder.join(run_file::SHARD), serde_json::to_string(self)?)
    }

    pub fn read(folder: &Path) -> io::Result<Self> {
        let path = folder.join(run_file::SHARD);
        let read = || Ok(serde_json::from_slice::<Self>(&std::fs::read(&path)?)?);
        let shard = read().map_err(cannot("read", &path))?;
        if shard.format > FORMAT {
            return Err(io::Error::other(format!(
                "{} is from a newer proofwalk",
                path.display()
            )));
        }
        Ok(shard)
    }
}
