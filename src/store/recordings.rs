//! Reads and saves the recording beside a test.

use std::path::PathBuf;
use std::{fs, io};

use super::atomic::write_atomically;
use super::load_error::LoadError;
use super::remove_if_there;
use crate::spec::{Test, decode};
use crate::steps::{Recording, Step};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stored {
    Missing,
    /// It was made for a test that meant something else.
    Stale,
    Usable(Recording),
}

pub(super) fn recording_path(test: &Test) -> PathBuf {
    test.file.with_extension("steps")
}

fn proposal_path(test: &Test) -> PathBuf {
    test.file.with_extension("steps.proposed")
}

pub fn read_recording(test: &Test) -> Result<Stored, LoadError> {
    read_file(recording_path(test), test)
}

/// A healed recording that waits for review.
pub struct Proposal {
    pub recording: Recording,
    /// From the recording in use to this one, with a step of context around each change.
    pub changes: Vec<Change>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Change {
    Kept(String),
    Removed(String),
    Added(String),
}

/// A proposal for a test that has changed since is as stale as its recording.
pub fn read_proposal(test: &Test) -> Result<Option<Proposal>, LoadError> {
    let Stored::Usable(recording) = read_file(proposal_path(test), test)? else {
        return Ok(None);
    };
    let lines = |recording: &Recording| -> Vec<String> {
        recording
            .steps
            .iter()
            .chain(&recording.after)
            .map(Step::to_string)
            .collect()
    };
    let old = match read_recording(test) {
        Ok(Stored::Usable(old)) => lines(&old),
        _ => Vec::new(),
    };
    let new = lines(&recording);
    let edits = similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new);
    let edits = similar::group_diff_ops(edits, 1).concat();
    let changes = edits
        .iter()
        .flat_map(|edit| edit.iter_changes(&old, &new))
        .map(|change| match change.tag() {
            similar::ChangeTag::Equal => Change::Kept(change.value()),
            similar::ChangeTag::Delete => Change::Removed(change.value()),
            similar::ChangeTag::Insert => Change::Added(change.value()),
        });
    Ok(Some(Proposal {
        changes: changes.collect(),
        recording,
    }))
}

fn read_file(path: PathBuf, test: &Test) -> Result<Stored, LoadError> {
    let bytes = match fs::read(&path) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Stored::Missing),
        Err(error) => return Err(LoadError::unreadable(&path, &error)),
    };
    let damaged = |problem| {
        LoadError::bad_file(
            &path,
            problem,
            "mend the recording, or make a new one with --fresh",
        )
    };
    let recording =
        Recording::parse(&decode(&bytes)).map_err(|error| damaged(error.to_string()))?;
    if recording.test_hash != test.meaning_hash() {
        return Ok(Stored::Stale);
    }
    for step in recording.steps.iter().chain(&recording.after) {
        if let Step::Verify { validation, .. } = step
            && !(1..=test.validations.len()).contains(validation)
        {
            return Err(damaged(format!(
                "it verifies validation {validation}, which the test does not have"
            )));
        }
    }
    Ok(Stored::Usable(recording))
}

/// Writes `NAME.steps`, and removes the proposal that it overtakes.
pub fn save_recording(test: &Test, recording: &Recording) -> io::Result<PathBuf> {
    let path = recording_path(test);
    write_atomically(&path, recording.to_string())?;
    remove_if_there(&proposal_path(test))?;
    Ok(path)
}

/// Writes `NAME.steps.proposed`.
pub fn save_proposal(test: &Test, recording: &Recording) -> io::Result<PathBuf> {
    let path = proposal_path(test);
    write_atomically(&path, recording.to_string())?;
    Ok(path)
}
