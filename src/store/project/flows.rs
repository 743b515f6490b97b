//! Finds a shared flow by the name that a test gives it.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::{Project, TEXT_EXTENSIONS, has_extension, leading_bytes};
use crate::spec::{self, Document, Release, TESTS_FOLDER, Test, decode, decode_as_western};
use crate::steps::Recording;
use crate::store::load_error::shown;

/// A folder's text files by their names in small letters, with and without extension.
pub type Listing = HashMap<String, Vec<PathBuf>>;

/// macOS writes the accents of a file's name apart from their letters.
fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase().nfc().collect()
}

impl Project {
    pub(super) fn flow(&self, test: &Path, name: &str) -> Result<Document, String> {
        let wanted = name.replace('\\', "/");
        let beside = test.parent().unwrap_or(Path::new(""));
        let found = [beside, Path::new(TESTS_FOLDER), Path::new("")]
            .into_iter()
            .find_map(|folder| {
                let path = self.relative(&folder.join(&wanted));
                let is_whole_path = path.starts_with(TESTS_FOLDER);
                (folder == beside || !folder.as_os_str().is_empty() || is_whole_path)
                    .then(|| self.text_file(&path, test))
                    .flatten()
            });
        let file = found.ok_or_else(|| format!("there is no shared flow `{name}`"))?;
        self.document(&file)
            .map_err(|error| format!("{} cannot be read: {error}", shown(&file)))
    }

    /// The text file of this name, with or without extension, in any letter case as on Windows.
    pub(super) fn text_file(&self, path: &Path, except: &Path) -> Option<PathBuf> {
        let (folder, name) = (path.parent()?, path.file_name()?);
        let mut listings = self.listings.borrow_mut();
        let listing = listings
            .entry(folder.to_owned())
            .or_insert_with(|| self.list(folder));
        let files = listing.get(&folded(name))?.iter();
        files
            .filter(|file| *file != except)
            .min_by_key(|file| (*file != path, file.file_stem() != Some(name), *file))
            .cloned()
    }

    fn list(&self, folder: &Path) -> Listing {
        let mut listing = Listing::new();
        for entry in fs::read_dir(self.root.join(folder))
            .into_iter()
            .flatten()
            .flatten()
        {
            let file = folder.join(entry.file_name());
            if has_extension(&file, TEXT_EXTENSIONS) && entry.path().is_file() {
                for name in [file.file_name(), file.file_stem()].into_iter().flatten() {
                    listing.entry(folded(name)).or_default().push(file.clone());
                }
            }
        }
        listing
    }
}

/// The test as it was read when this format 1 recording was made, if its words are still the same.
pub fn reading_recorded_in(recording: &Recording, test: &Test) -> Option<Test> {
    let read_by = |release: Release| {
        let document = |file: &PathBuf| {
            let bytes = leading_bytes(file).ok()?;
            let text = match release {
                Release::First => decode_as_western(&bytes),
                Release::Current => decode(&bytes),
            };
            Some(Document {
                file: file.clone(),
                text,
            })
        };
        let flows: HashMap<&str, Document> = (test.flows.iter())
            .filter_map(|(name, file)| Some((name.as_str(), document(file)?)))
            .collect();
        let flow = |name: &str| flows.get(name).cloned().ok_or_else(String::new);
        spec::recorded_reading(&document(&test.file)?, &flow, release, recording)
    };
    read_by(Release::First).or_else(|| read_by(Release::Current))
}
