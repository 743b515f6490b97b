//! What still serves of earlier walks: a recording whose test was edited, and the good part of a walk that ended unresolved.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::atomic::write_atomically;
use super::recordings::{lost_value, recording_path, text_of};
use super::{Stored, read_recording, remove_if_there, survey_tests};
use crate::spec::{Content, Passage, Test, decode};
use crate::steps::{Action, Earlier, Parts, Recording, Step};

const UNFINISHED: &str = "results/unfinished";

fn unfinished_path(test: &Test) -> PathBuf {
    Path::new(UNFINISHED).join(test.slug() + ".steps")
}

pub fn save_unfinished(test: &Test, recording: &Recording) -> io::Result<()> {
    let path = unfinished_path(test);
    fs::create_dir_all(path.parent().unwrap_or(Path::new(UNFINISHED)))?;
    write_atomically(&path, text_of(test, recording))
}

pub fn forget_unfinished(test: &Test) -> io::Result<()> {
    remove_if_there(&unfinished_path(test))
}

/// For a test that has no usable recording. What cannot be read serves for nothing.
pub fn read_earlier(test: &Test) -> Earlier {
    let unfinished =
        read(&unfinished_path(test), test, true).filter(|it| it.instructions.is_some());
    let recorded = || read(&recording_path(test), test, false);
    unfinished.or_else(recorded).unwrap_or_default()
}

/// The steps that the project's recordings have for their `Before` flows, each with its test.
pub fn recorded_flows() -> Vec<(Test, Vec<Step>)> {
    let tests = survey_tests().unwrap_or_default().into_iter();
    let with_its_flow = |test: Test| {
        let Ok(Stored::Usable(usable)) = read_recording(&test) else {
            return None;
        };
        let steps = usable
            .recording
            .steps
            .get(..usable.recording.lead?)?
            .to_vec();
        needs_no_approval(&test, &steps).then_some((test, steps))
    };
    tests
        .filter_map(|(_, test)| with_its_flow(test.ok()?))
        .collect()
}

/// These steps are not in the outline that a user approves, so they may not reach beyond the page unless the test says so.
fn needs_no_approval(test: &Test, steps: &[Step]) -> bool {
    steps.iter().all(|step| {
        let reaches_out = match step {
            Step::Do(action) => {
                matches!(action.innermost(), Action::Probe(_) | Action::Upload { .. })
            }
            Step::Verify { .. } => false,
        };
        !reaches_out
            || test
                .passages()
                .any(|it| it.content == Content::Exact(step.clone()))
    })
}

fn read(path: &Path, test: &Test, is_unfinished: bool) -> Option<Earlier> {
    let file = Recording::parse_file(&decode(&fs::read(path).ok()?)).ok()?;
    let old = &file.recording;
    let mut earlier = Earlier {
        guide: [&old.steps[..], &old.after].concat(),
        ..Earlier::default()
    };
    let (Some(was), now) = (&file.parts, test.parts()) else {
        return Some(earlier);
    };
    if !needs_no_approval(test, &earlier.guide) {
        return Some(earlier);
    }
    earlier.memory = old.memory.clone();
    earlier.after = (was.after == now.after && !is_unfinished).then(|| old.after.clone());
    let (before, instructions) = old.steps.split_at(old.lead.unwrap_or(0));
    let is_split = old.lead.is_some() || was.before == Parts::NO_FLOWS;
    let has_the_same_start = was.instructions == now.instructions
        || matches!(before.first(), Some(Step::Do(Action::Open(_))));
    earlier.before = (was.before == now.before && !before.is_empty() && has_the_same_start)
        .then(|| before.to_vec());

    let is_placed =
        |passage: &Passage| matches!(passage.content, Content::Exact(Step::Verify { .. }));
    let numbers = numbers_now(
        &was.validations,
        &now.validations,
        test.instructions.iter().any(is_placed),
    );
    let Some(numbers) = numbers
        .filter(|_| was.instructions == now.instructions && (is_split || was.before == now.before))
    else {
        return Some(earlier);
    };
    let renumbered = |step: &Step| match step.clone() {
        Step::Verify { validation, check } => {
            let validation = (*numbers.get(validation.checked_sub(1)?)?)?;
            Some(Step::Verify { validation, check })
        }
        action => Some(action),
    };
    let kept = Recording {
        steps: instructions.iter().filter_map(renumbered).collect(),
        ..Recording::default()
    };
    for (old_number, (digest, number)) in (1..).zip(was.validations.iter().zip(&numbers)) {
        let is_changed = |number: &usize| {
            now.validations[number - 1] != *digest
                || lost_value(&file, old_number, test, &kept, *number).is_some()
        };
        earlier.reworded.extend(number.filter(is_changed));
    }
    if !is_split {
        earlier.before = Some(Vec::new());
    }
    Some(Earlier {
        instructions: Some(kept.steps),
        is_unfinished,
        ..earlier
    })
}

/// For each old validation its number now, unless it was deleted. `None` if one is new, and so has no moment yet.
///
/// `are_placed`: the instructions name validations by number, so none can have moved.
fn numbers_now(was: &[String], now: &[String], are_placed: bool) -> Option<Vec<Option<usize>>> {
    if are_placed {
        return (was.len() == now.len()).then(|| (1..=was.len()).map(Some).collect());
    }
    let mut free: Vec<usize> = (1..=now.len()).collect();
    let mut take = |digest: &String| {
        let at = free.iter().position(|number| now[number - 1] == *digest)?;
        Some(free.remove(at))
    };
    let mut numbers: Vec<Option<usize>> = was.iter().map(&mut take).collect();
    let mut gone: Vec<&mut Option<usize>> = numbers.iter_mut().filter(|it| it.is_none()).collect();
    if !free.is_empty() && free.len() != gone.len() {
        return None;
    }
    gone.iter_mut()
        .zip(free)
        .for_each(|(old, number)| **old = Some(number));
    Some(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn validations_are_followed_through_an_edit() {
        let digests = |letters: &str| Vec::from_iter(letters.chars().map(String::from));
        let now = |now, are_placed| numbers_now(&digests("abc"), &digests(now), are_placed);
        assert_eq!(now("aXc", false), Some(vec![Some(1), Some(2), Some(3)]));
        assert_eq!(now("ca", false), Some(vec![Some(2), None, Some(1)]));
        assert_eq!(now("abcX", false), None);
        assert_eq!(now("ca", true), None);
    }
}
