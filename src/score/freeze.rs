//! Hashes the suite and the manifest, so that a round is of one suite from start to end.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::basics::slashed;
use crate::spec::Test;
use crate::store::{self, cannot};

/// The model reads it, wherever the project keeps it.
const PRODUCT: &str = "product.md";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frozen {
    /// One hash for all of `files`.
    pub suite_hash: String,
    pub manifest_hash: String,
    /// Each test, shared flow and recording, with its hash.
    pub files: BTreeMap<String, String>,
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Hashes by name, as `sha256sum` prints them.
pub fn listing(hashes: &BTreeMap<String, String>) -> String {
    let line = |(name, hash)| format!("{hash}  {name}\n");
    hashes.iter().map(line).collect()
}

impl Frozen {
    pub fn of(tests: &[Test], manifest: &[u8]) -> io::Result<Self> {
        let mut files = BTreeMap::new();
        for path in tests.iter().flat_map(files_of) {
            let bytes = fs::read(&path).map_err(cannot("read", &path))?;
            files.insert(slashed(&path), sha256(bytes));
        }
        files.extend(store::product_description().map(|text| (PRODUCT.into(), sha256(text))));
        Ok(Self {
            suite_hash: sha256(listing(&files)),
            manifest_hash: sha256(manifest),
            files,
        })
    }

    /// The first file of the suite that was edited, added or removed.
    pub fn first_change<'a>(&'a self, now: &'a Self) -> Option<&'a String> {
        let mut names = self.files.keys().chain(now.files.keys());
        names.find(|name| self.files.get(*name) != now.files.get(*name))
    }
}

fn files_of(test: &Test) -> impl Iterator<Item = PathBuf> {
    let recording = Some(test.file.with_extension("steps")).filter(|path| path.exists());
    let flows = test.before.iter().chain(&test.after);
    flows
        .map(|passage| passage.file.clone())
        .chain([test.file.clone()])
        .chain(recording)
}
