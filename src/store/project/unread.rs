//! Accounts for every file that lies among the tests, so that none is passed over in silence.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use walkdir::WalkDir;

use super::{
    PRODUCT_FILE, Project, TEXT_EXTENSIONS, WORD_PROCESSOR_EXTENSIONS, has_extension, is_clutter,
    not_plain_text, places,
};
use crate::spec::{TESTS_FOLDER, Test, decode};
use crate::store::load_error::{LoadError, shown};
use crate::store::recordings::{proposal_path, recording_path};
use crate::store::rules::{CONTRACT_NAMES, USUAL_NAMES};
use crate::store::stronger::stronger_path;

impl Project {
    /// `tests` are those that were found in `paths`.
    pub(super) fn warnings(&self, paths: &[PathBuf], tests: &[Test]) -> Vec<String> {
        let in_doubt = self.guessed.take();
        let mut files = self.files_among_tests(paths);
        self.keep_unused(&mut files, tests);
        if !files.is_empty() && !paths.is_empty() {
            // A flow or an upload may serve a test that is not in this run.
            let others = self.survey().into_values().flatten();
            self.keep_unused(&mut files, &Vec::from_iter(others));
        }
        let mut warnings: Vec<String> = files.iter().map(|file| passed_over(file)).collect();
        let read: HashSet<&PathBuf> = tests.iter().flat_map(sources).collect();
        for (file, encoding) in in_doubt.iter().filter(|(file, _)| read.contains(file)) {
            warnings.push(format!(
                "{} does not say what its encoding is, and was read as {encoding}. Save it as UTF-8 to be sure of its letters.",
                shown(file)
            ));
        }
        warnings
    }

    /// Those in the folders that were searched, as far as they lie in `tests-specs/`.
    fn files_among_tests(&self, paths: &[PathBuf]) -> BTreeSet<PathBuf> {
        let tests_folder = Path::new(TESTS_FOLDER);
        let folders = places(paths)
            .into_iter()
            .map(|place| self.relative(&place))
            .filter_map(|place| match place {
                _ if tests_folder.starts_with(&place) => Some(tests_folder.to_owned()),
                _ => place.starts_with(tests_folder).then_some(place),
            });
        let entries = folders.flat_map(|folder| {
            let walk = WalkDir::new(self.root.join(folder))
                .follow_links(true)
                .min_depth(1);
            walk.into_iter()
                .filter_entry(|entry| !is_litter(entry.file_name()))
                .flatten()
        });
        let files = entries
            .filter(|entry| !entry.file_type().is_dir())
            .map(|entry| self.relative(entry.path()));
        files.filter(|file| !describes_the_project(file)).collect()
    }

    fn keep_unused(&self, files: &mut BTreeSet<PathBuf>, tests: &[Test]) {
        let sign_ins = tests.iter().filter_map(|test| test.signed_in_by.as_deref());
        for test in tests.iter().chain(sign_ins) {
            for file in sources(test).chain([
                &recording_path(test),
                &proposal_path(test),
                &stronger_path(test),
            ]) {
                files.remove(file);
            }
        }
        for upload in self.named_by(tests, &Vec::from_iter(files.iter().cloned())) {
            files.remove(&upload);
        }
    }

    /// Those of the files that a test or its recording names, as it must to upload one.
    fn named_by(&self, tests: &[Test], files: &[PathBuf]) -> HashSet<PathBuf> {
        let mut by_name: BTreeMap<String, HashSet<&PathBuf>> = BTreeMap::new();
        for file in files {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            by_name.entry(name.into_owned()).or_default().insert(file);
        }
        let mut named = HashSet::new();
        let Some(names) = AhoCorasick::new(by_name.keys())
            .ok()
            .filter(|_| !files.is_empty())
        else {
            return named;
        };
        let mut named_anywhere = HashSet::new();
        for test in tests {
            let recording = fs::read(self.root.join(recording_path(test))).unwrap_or_default();
            let words = format!("{}\n{}", test.wording_and_cells(), decode(&recording));
            for found in names.find_overlapping_iter(&words) {
                let (before, name, after) = (
                    &words[..found.start()],
                    &words[found.range()],
                    &words[found.end()..],
                );
                let is_in_name = |c: char| c.is_alphanumeric() || "_-".contains(c);
                let is_whole = !before.ends_with(is_in_name)
                    && !after.trim_start_matches('.').starts_with(is_in_name);
                if !is_whole || !(name.contains('.') || after.starts_with('"')) {
                    continue;
                }
                let beside = test.file.with_file_name(name);
                if !before.ends_with(['/', '\\']) && self.root.join(&beside).is_file() {
                    named.insert(beside);
                } else if named_anywhere.insert(found.pattern()) {
                    named.extend(by_name[name].iter().copied().cloned());
                }
            }
        }
        named
    }

    /// Word-processor files that are neither uploaded by a test nor the original of a text file.
    pub(super) fn unread_documents(
        &self,
        files: &BTreeMap<PathBuf, bool>,
        tests: &[Test],
    ) -> Vec<LoadError> {
        let found = files.iter().filter(|(file, is_named)| {
            !**is_named && has_extension(file, WORD_PROCESSOR_EXTENSIONS)
        });
        let found: Vec<PathBuf> = found.map(|(file, _)| file.clone()).collect();
        let uploads = self.named_by(tests, &found);
        let uploaded: HashSet<_> = uploads.iter().map(|file| file.file_name()).collect();
        let unread = found.iter().filter(|file| {
            !uploaded.contains(&file.file_name())
                && self.text_file(&file.with_extension(""), file).is_none()
        });
        unread.map(|file| not_plain_text(file)).collect()
    }
}

fn sources(test: &Test) -> impl Iterator<Item = &PathBuf> {
    test.flows.iter().map(|(_, file)| file).chain([&test.file])
}

/// The warning for a file that no test uses.
pub fn passed_over(file: &Path) -> String {
    format!("{} was not run: {}.", shown(file), why_not(file))
}

fn why_not(file: &Path) -> &'static str {
    if file.iter().any(is_clutter) {
        "its name, or its folder's, starts with a dot, which hides it"
    } else if has_extension(file, TEXT_EXTENSIONS) {
        "it has no `Entry URL:`, `Instructions:` or `Validations:`, and no test uses it as a flow or an upload"
    } else if has_extension(file, &["steps", "proposed"]) {
        "it is a recording, but no test has its name"
    } else {
        "a test is a .md, .markdown or .txt file, and no test names this one as an upload"
    }
}

/// What programs leave, as against a hidden file that somebody wrote.
fn is_litter(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    ["._", "~$", ".~lock.", ".git"]
        .iter()
        .any(|start| name.starts_with(start))
        || [".swp", ".swo"].iter().any(|end| name.ends_with(end))
        || [
            ".ds_store",
            ".keep",
            ".editorconfig",
            ".idea",
            ".vscode",
            "__macosx",
            "node_modules",
            "thumbs.db",
            "desktop.ini",
        ]
        .contains(&name.as_str())
}

/// A README, or a file that the model is given.
fn describes_the_project(file: &Path) -> bool {
    let mut given = [PRODUCT_FILE]
        .into_iter()
        .chain(USUAL_NAMES)
        .chain(CONTRACT_NAMES);
    file.file_stem()
        .is_some_and(|stem| stem.eq_ignore_ascii_case("readme"))
        || given.any(|name| file == Path::new(TESTS_FOLDER).join(name))
}
