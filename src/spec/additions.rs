//! Writes further steps and a validation into a test's text, and keeps every line that it has.

use std::sync::LazyLock;

use regex::Regex;

use super::labels::{Field, Labelled};
use super::lines;
use super::test::{Content, Passage, Test};
use crate::basics::pattern;
use crate::steps::Step;

static MARKER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\s*)(?:([0-9]{1,4})([.)])|([-*+•]))\s"));

pub struct Addition {
    /// How many of the test's instructions stand before the steps.
    pub place: usize,
    pub steps: Vec<Step>,
    pub validation: String,
}

impl Addition {
    /// Layouts differ, so read the result and ask [`Self::was_made`].
    pub fn written_into(&self, text: &str, test: &Test) -> Option<String> {
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        let last = test.validations.last()?.line - 1;
        let goes_on = |line: &&String| !line.trim().is_empty() && !is_a_label(line);
        let end = last + 1 + lines.get(last + 1..)?.iter().take_while(goes_on).count();
        let validation = items_after(&lines[last], [self.validation.clone()], false);
        lines.splice(end..end, validation);
        if self.steps.is_empty() {
            return Some(lines.join("\n") + "\n");
        }
        let before = self
            .place
            .checked_sub(1)
            .map(|index| &test.instructions[index]);
        let next = match test.instructions.get(self.place) {
            Some(next) => next.line - 1,
            None => {
                let mut below = test.validations.iter().map(|validation| validation.line);
                let first = below.find(|line| before.is_none_or(|before| *line > before.line))?;
                lines[..first].iter().rposition(|line| is_a_label(line))?
            }
        };
        let end = lines[..next]
            .iter()
            .rposition(|line| !line.trim().is_empty())?
            + 1;
        let steps = self.steps.iter().map(Step::to_string);
        let steps = match before {
            Some(Passage { line, content, .. }) => items_after(
                &lines[line - 1],
                steps,
                matches!(content, Content::Exact(_)),
            ),
            None => ["", "Instructions:"]
                .map(str::to_owned)
                .into_iter()
                .chain(steps)
                .collect(),
        };
        lines.splice(end..end, steps);
        Some(lines.join("\n") + "\n")
    }

    /// Whether `new` is `old` with just this added.
    pub fn was_made(&self, old: &Test, new: &Test) -> bool {
        let texts = |passages: &[Passage]| Vec::from_iter(passages.iter().map(Passage::to_text));
        let validations =
            |test: &Test| Vec::from_iter(test.validations.iter().map(|each| each.text.clone()));
        let mut instructions = texts(&old.instructions);
        instructions.splice(
            self.place..self.place,
            self.steps.iter().map(Step::to_string),
        );
        texts(&new.instructions) == instructions
            && validations(new) == [validations(old), vec![self.validation.clone()]].concat()
            && (texts(&new.before), texts(&new.after)) == (texts(&old.before), texts(&old.after))
    }
}

fn is_a_label(line: &str) -> bool {
    let line = lines::read(0, line);
    Labelled::of(&line).is_some_and(|label| {
        label.field().is_some()
            || label
                .usual_field()
                .is_some_and(|(field, _)| field == Field::Validations)
    })
}

/// More items of the list that `model` is in. Outside a list, a gap keeps them from joining a paragraph.
fn items_after(
    model: &str,
    texts: impl IntoIterator<Item = String>,
    is_one_line: bool,
) -> Vec<String> {
    let Some(marker) = MARKER.captures(model) else {
        return (!is_one_line)
            .then(String::new)
            .into_iter()
            .chain(texts)
            .collect();
    };
    let number: Option<usize> = marker
        .get(2)
        .and_then(|number| number.as_str().parse().ok());
    let item = |(more, text): (usize, String)| match number {
        Some(number) => format!("{}{}{} {text}", &marker[1], number + more, &marker[3]),
        None => format!("{}{} {text}", &marker[1], &marker[4]),
    };
    (1..).zip(texts).map(item).collect()
}
