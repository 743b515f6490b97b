//! Reads and saves the recording beside a test.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::atomic::write_atomically;
use super::held::Evidence;
use super::load_error::{LoadError, shown};
use super::project::reading_recorded_in;
use super::remove_if_there;
use crate::spec::{Passage, Test, decode};
use crate::steps::{Change, Recording, RecordingFile, Step};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stored {
    Missing,
    /// It was made for a test that meant something else.
    Stale,
    Usable(Box<Usable>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Usable {
    /// With the numbers that the test's validations have now.
    pub recording: Recording,
    /// The validations that were prose when it was made. Its checks still stand for them, even if they now parse.
    pub prose: Vec<usize>,
    pub warnings: Vec<String>,
}

pub(super) fn recording_path(test: &Test) -> PathBuf {
    test.file.with_extension("steps")
}

pub(super) fn proposal_path(test: &Test) -> PathBuf {
    test.file.with_extension("steps.proposed")
}

pub fn read_recording(test: &Test) -> Result<Stored, LoadError> {
    read_file(recording_path(test), test)
}

/// A repaired recording that waits for review.
pub struct Proposal {
    pub recording: Recording,
    /// Empty if the test has none that can be used.
    pub in_use: Recording,
    prose: Vec<usize>,
}

/// A proposal for a test that has changed since is as stale as its recording.
pub fn read_proposal(test: &Test) -> Result<Option<Proposal>, LoadError> {
    let Stored::Usable(proposed) = read_file(proposal_path(test), test)? else {
        return Ok(None);
    };
    let Usable {
        recording, prose, ..
    } = *proposed;
    let in_use = match read_recording(test) {
        Ok(Stored::Usable(old)) => old.recording,
        _ => Recording::default(),
    };
    Ok(Some(Proposal {
        recording,
        in_use,
        prose,
    }))
}

fn read_file(path: PathBuf, test: &Test) -> Result<Stored, LoadError> {
    let bytes = match fs::read(&path) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Stored::Missing),
        Err(error) => return Err(LoadError::unreadable(&path, &error)),
    };
    let refusal = |problem: String| {
        let fix = "restore or correct the recording, or make a new one with `proofwalk run --fresh --update`";
        LoadError::bad_file(&path, problem, fix)
    };
    let file =
        Recording::parse_file(&decode(&bytes)).map_err(|error| refusal(error.to_string()))?;
    let checks_every_validation = file.checks_every_validation();
    let mut recording = file.recording.clone();
    let recorded = match file.is_first_format {
        // It knew nothing of examples, and would do the same for each.
        true if test.row.is_some() || !test.examples.is_empty() => None,
        true if recording.test_hash == test.reading_hash() => Some(test.clone()),
        true => reading_recorded_in(&recording, test),
        false => (recording.test_hash == test.meaning_hash()).then(|| test.clone()),
    };
    let Some(recorded) = recorded else {
        return Ok(Stored::Stale);
    };
    let numbers = test.numbers_of(&recorded);
    renumber(&mut recording, &numbers, test).map_err(refusal)?;
    recording.test_hash = test.meaning_hash();

    for number in (1..=test.validations.len()).filter(|_| checks_every_validation) {
        if let Some(lost) = lost_value(&file, number, test, &recording, number) {
            return Err(refusal(format!(
                "when this was recorded, a check for validation {number} held {lost:?}, and now none does, so it would prove less"
            )));
        }
    }
    let (prose, warnings) = if file.is_first_format {
        let prose = prose_validations(&recorded).map(|number| numbers[number - 1]);
        let prose = Vec::from_iter(prose.collect::<BTreeSet<_>>());
        let warnings = unheld_amounts(&path, test, &recording, &prose);
        (prose, warnings)
    } else {
        (Vec::from_iter(file.prose), Vec::new())
    };
    Ok(Stored::Usable(Box::new(Usable {
        recording,
        prose,
        warnings,
    })))
}

/// A value that the file promises for its validation `promised_for`, and that the checks of validation `number` lack.
pub(super) fn lost_value<'a>(
    file: &'a RecordingFile,
    promised_for: usize,
    test: &Test,
    recording: &Recording,
    number: usize,
) -> Option<&'a String> {
    let evidence = Evidence::of(test, recording, number);
    let promises = [(&file.holds, false), (&file.denies, true)];
    promises.into_iter().find_map(|(promised, as_absent)| {
        let mut values = promised.get(&promised_for)?.iter();
        values.find(|value| !evidence.holds(value, as_absent))
    })
}

fn prose_validations(test: &Test) -> impl Iterator<Item = usize> {
    (1..)
        .zip(&test.validations)
        .filter(|(_, validation)| validation.check.is_none())
        .map(|(number, _)| number)
}

/// `numbers` has, for each validation that the recording knows, its number now.
fn renumber(recording: &mut Recording, numbers: &[usize], test: &Test) -> Result<(), String> {
    for step in recording.steps.iter_mut().chain(&mut recording.after) {
        if let Step::Verify { validation, .. } = step {
            let now = validation
                .checked_sub(1)
                .and_then(|index| numbers.get(index));
            *validation = *now.ok_or_else(|| {
                format!("it verifies validation {validation}, which the test does not have")
            })?;
        }
    }
    // One that was overlooked then needs no recorded check if it is exact. As prose it is left unresolved.
    for (number, validation) in (1..).zip(&test.validations) {
        if validation.check.is_some() && !numbers.contains(&number) {
            recording.steps.push(Step::Verify {
                validation: number,
                check: None,
            });
        }
    }
    Ok(())
}

/// Format 1 does not say what its checks once held.
fn unheld_amounts(path: &Path, test: &Test, recording: &Recording, prose: &[usize]) -> Vec<String> {
    let inputs: Vec<String> = test.instructions.iter().map(Passage::to_text).collect();
    let inputs = inputs.join("\n");
    let warnings = prose.iter().flat_map(|number| {
        let amounts = Evidence::of(test, recording, *number).unheld_amounts(&inputs);
        amounts.into_iter().map(move |amount| {
            format!(
                "{}: no check holds the {amount} of validation {number}, so it may pass on another amount. Add a check, or record it again with --fresh --update.",
                shown(path)
            )
        })
    });
    warnings.collect()
}

pub fn text_of(test: &Test, recording: &Recording) -> String {
    let mut file = recording.clone().into_file();
    file.parts = Some(test.parts());
    for number in prose_validations(test) {
        file.prose.insert(number);
        let evidence = Evidence::of(test, recording, number);
        for (promised, as_absent) in [(&mut file.holds, false), (&mut file.denies, true)] {
            let values = evidence.held_values(as_absent);
            promised.extend((!values.is_empty()).then_some((number, values)));
        }
    }
    file.to_string()
}

impl Proposal {
    pub fn changes(&self) -> Vec<Change> {
        self.in_use.changes_in(&self.recording)
    }

    /// Makes the chosen changes to the recording, and goes on proposing the others. Gives the file, if it changed.
    pub fn accept(
        &self,
        test: &Test,
        is_chosen: &dyn Fn(&Change) -> bool,
    ) -> io::Result<Option<PathBuf>> {
        let changes = self.changes();
        if !changes.is_empty() && !changes.iter().any(is_chosen) {
            return Ok(None);
        }
        let test = test.clone().with_prose(&self.prose);
        let (accepted, left) = self.in_use.accepting(&self.recording, is_chosen);
        let path = recording_path(&test);
        write_atomically(&path, text_of(&test, &accepted))?;
        match left {
            Some(left) => save_proposal(&test, &left).map(drop)?,
            None => remove_if_there(&proposal_path(&test))?,
        }
        Ok(Some(path))
    }
}

/// Brings what a recording remembers up to date, in the newest format. Gives the file, if that changed it.
pub fn refresh_recording(test: &Test, recording: &Recording) -> io::Result<Option<PathBuf>> {
    let (path, text) = (recording_path(test), text_of(test, recording));
    if decode(&fs::read(&path)?).lines().eq(text.lines()) {
        return Ok(None);
    }
    write_atomically(&path, text)?;
    Ok(Some(path))
}

/// Writes `NAME.steps`, and removes the proposal that it overtakes.
pub fn save_recording(test: &Test, recording: &Recording) -> io::Result<PathBuf> {
    let path = recording_path(test);
    write_atomically(&path, text_of(test, recording))?;
    remove_if_there(&proposal_path(test))?;
    Ok(path)
}

/// Writes `NAME.steps.proposed`.
pub fn save_proposal(test: &Test, recording: &Recording) -> io::Result<PathBuf> {
    let path = proposal_path(test);
    write_atomically(&path, text_of(test, recording))?;
    Ok(path)
}

#[cfg(test)]
mod tests;
