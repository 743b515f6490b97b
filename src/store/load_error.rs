//! Why tests or a recording could not be loaded.

use std::io;
use std::path::{Path, PathBuf};

use crate::spec::{SpecError, TESTS_FOLDER};

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    BadTest(#[from] SpecError),
    #[error("{}: {problem}\n  fix: {fix}", shown(.file))]
    BadFile {
        file: PathBuf,
        problem: String,
        fix: String,
    },
    #[error(
        "there are no tests in {places}{}\n  fix: run `proofwalk init` for a starter test, or save a .md or .txt file \
         with `Entry URL:`, `Instructions:` and `Validations:` in {TESTS_FOLDER}/",
        .passed_over.iter().flat_map(|file| ["\n  ", file]).collect::<String>()
    )]
    NoTests {
        places: String,
        passed_over: Vec<String>,
    },
    #[error("{}\n\n{} files need mending", list(.0), .0.len())]
    Several(Vec<LoadError>),
}

impl LoadError {
    pub(super) fn bad_file(
        file: &Path,
        problem: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self::BadFile {
            file: file.to_owned(),
            problem: problem.into(),
            fix: fix.into(),
        }
    }

    pub(super) fn unreadable(file: &Path, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::bad_file(
                file,
                "there is no such file or folder",
                "check the name; it is relative to the working folder",
            ),
            _ => Self::bad_file(
                file,
                format!("it cannot be read: {error}"),
                "check its permissions, and that no other program has locked it",
            ),
        }
    }
}

/// A path that cannot steer the terminal.
pub(super) fn shown(path: &Path) -> String {
    path.to_string_lossy().replace(char::is_control, "\u{fffd}")
}

fn list(errors: &[LoadError]) -> String {
    errors
        .iter()
        .map(LoadError::to_string)
        .collect::<Vec<_>>()
        .join("\n\n")
}
