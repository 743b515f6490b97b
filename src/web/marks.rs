//! What the editor marks on a line: an error, or a near miss with its fix.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::form::Layout;
use super::near_miss::{Wanted, near_miss};
use super::problem::Problem;
use crate::basics::pattern;
use crate::spec::SIZE_LIMIT;

const MOST_MARKS: usize = 20;

/// What may stand before a step on its line.
static LEAD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^\s*(?:(?:instructions?|validations?):\s*)?(?:(?:[-*+•]|\d+[.)])\s+)?")
});

#[derive(Serialize)]
pub struct Mark {
    /// In the whole text, counted from 1.
    line: Option<usize>,
    /// The form's field that holds the line, and which of its lines that is.
    field: Option<&'static str>,
    field_line: Option<usize>,
    message: String,
    /// The test cannot be saved like this.
    is_error: bool,
    /// The words of a near miss, and the exact step or check that they should be.
    typed: Option<String>,
    mended: Option<String>,
}

impl Mark {
    fn new(layout: Option<&Layout>, line: Option<usize>, message: String) -> Self {
        let place = layout
            .zip(line)
            .and_then(|(layout, line)| layout.field_at(line));
        Self {
            line,
            field: place.map(|(field, _)| field),
            field_line: place.map(|(_, line)| line),
            message,
            is_error: false,
            typed: None,
            mended: None,
        }
    }
}

pub fn marks(text: &str, layout: Option<&Layout>, problem: Option<&Problem>) -> Vec<Mark> {
    let error = problem.map(|problem| Mark {
        is_error: true,
        ..Mark::new(layout, problem.line, problem.in_plain_words().to_owned())
    });
    let lines = text.lines().filter(|_| text.len() <= SIZE_LIMIT);
    let words: Vec<&str> = lines
        .map(|line| line[LEAD.find(line).map_or(0, |lead| lead.end())..].trim())
        .collect();
    let missed = words.iter().enumerate().filter_map(|(index, typed)| {
        let mark = Mark::new(layout, Some(index + 1), String::new());
        let wanted = match mark.field {
            Some("instructions") => Wanted::Step,
            Some("validations") => Wanted::Check,
            _ if layout.is_none() => Wanted::Either,
            _ => return None,
        };
        let found = near_miss(typed, wanted)?;
        let mut pairs = words[index.saturating_sub(1)..words.len().min(index + 2)].windows(2);
        let is_wrapped = pairs.any(|pair| wanted.parse(&pair.join(" ")).is_ok());
        (!is_wrapped).then(|| Mark {
            message: found.slips.join(" "),
            typed: Some((*typed).to_owned()),
            mended: Some(found.mended),
            ..mark
        })
    });
    error.into_iter().chain(missed).take(MOST_MARKS).collect()
}
