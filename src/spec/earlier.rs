//! Finds the reading of a test that a format 1 recording was made for.
//!
//! That format's hash says which lines were exact, and the language has grown since. The recording gives them
//! away, because every exact line stands in it.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::dialect::{Dialect, Parsed, Release};
use super::reader::{Document, Flows, read_in};
use super::test::Test;
use crate::steps::{Recording, Step};

/// Bounds the time spent on a recording that is simply stale.
const MOST_GUESSES: usize = 128;

pub fn recorded_reading(
    document: &Document,
    flows: Flows,
    release: Release,
    recording: &Recording,
) -> Option<Test> {
    let fitting = |is_exact: &dyn Fn(&str, Parsed) -> bool| {
        let test = read_in(document, flows, Dialect { release, is_exact }).ok()??;
        (test.reading_hash() == recording.test_hash).then_some(test)
    };
    // A line in another spelling may have been prose, which a model then recorded as that very step.
    let doubtful = RefCell::new(BTreeSet::new());
    let is_recorded = |text: &str, parsed: Parsed| {
        let printed = as_recorded(parsed, recording);
        let is_as_typed =
            |printed: &String| printed.eq_ignore_ascii_case(text.trim_end_matches('.'));
        if !printed.as_ref().is_some_and(is_as_typed) {
            doubtful.borrow_mut().insert(text.to_owned());
        }
        printed.is_some()
    };
    let found = fitting(&is_recorded).or_else(|| fitting(&|_, _| true));
    if found.is_some() {
        return found;
    }
    let lines = Vec::from_iter(doubtful.take());
    smallest_subsets(&lines).iter().find_map(|misjudged| {
        fitting(&|text, parsed| is_recorded(text, parsed) != misjudged.contains(&text))
    })
}

fn as_recorded(parsed: Parsed, recording: &Recording) -> Option<String> {
    let mut steps = recording.steps.iter().chain(&recording.after);
    match parsed {
        Parsed::Step(step @ Step::Verify { .. }) => Some(step.to_string()),
        Parsed::Step(step) => steps.find(|other| *other == step).map(Step::to_string),
        Parsed::Check(check) => steps
            .any(|step| matches!(step, Step::Verify { check: Some(other), .. } if other == check))
            .then(|| check.to_string()),
    }
}

/// Those of one line, then those of two, and so on.
fn smallest_subsets(lines: &[String]) -> Vec<Vec<&str>> {
    let mut subsets = vec![(0, Vec::new())];
    for grown in 0.. {
        let Some((from, subset)) = subsets.get(grown).cloned() else {
            break;
        };
        let room = (MOST_GUESSES + 1).saturating_sub(subsets.len());
        let larger =
            (from..lines.len()).map(|at| (at + 1, [&subset[..], &[lines[at].as_str()]].concat()));
        subsets.extend(larger.take(room));
    }
    subsets
        .into_iter()
        .skip(1)
        .map(|(_, subset)| subset)
        .collect()
}

impl Test {
    /// For each validation of an earlier reading of this file, its number now.
    pub fn numbers_of(&self, earlier: &Test) -> Vec<usize> {
        let on_one_line = earlier.validations.chunk_by(|a, b| a.line == b.line);
        let numbers = on_one_line.flat_map(|group| {
            let line = group[0].line;
            let above = self.validations.iter().filter(|own| own.line < line);
            let up_to = self.validations.iter().filter(|own| own.line <= line);
            let (first, last) = (above.count() + 1, up_to.count().max(1));
            (first..)
                .take(group.len())
                .map(move |number| number.min(last))
        });
        numbers.collect()
    }
}
