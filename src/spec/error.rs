//! A fault in a test, shown at its place and with its fix.

use std::fmt;
use std::path::PathBuf;

use console::measure_text_width;

use super::reader::Document;

/// Characters of a long line that are shown on either side of the fault.
const CONTEXT: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct SpecError {
    file: PathBuf,
    line: usize,
    column: usize,
    excerpt: String,
    fault: Box<Fault>,
}

/// A fault that does not yet know its file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Fault {
    line: usize,
    /// The words that get carets; the whole line if they are not in it.
    culprit: String,
    problem: String,
    fix: String,
}

impl Fault {
    pub fn new(
        line: usize,
        culprit: &str,
        problem: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            line,
            culprit: culprit.to_owned(),
            problem: problem.into(),
            fix: fix.into(),
        }
    }

    pub fn within(self, document: &Document) -> SpecError {
        let text = document.text.lines().nth(self.line - 1).unwrap_or_default();
        let culprit = match self.culprit.as_str() {
            culprit if !culprit.is_empty() && text.contains(culprit) => culprit,
            _ => text.trim(),
        };
        // A value follows its label, and may repeat a part of it.
        let value_start = text.find(':').unwrap_or(0);
        let start = match text[value_start..].find(culprit) {
            Some(offset) if !text.trim_start().starts_with(culprit) => value_start + offset,
            _ => text.find(culprit).unwrap_or(0),
        };
        let skipped = text[..start].chars().count();
        let shown = |part: &str, skip: usize| -> String {
            printable(&part.chars().skip(skip).take(CONTEXT).collect::<String>())
        };
        let before = shown(&text[..start], skipped.saturating_sub(CONTEXT));
        let marked = shown(culprit, 0);
        let rest = shown(&text[start..], marked.chars().count());
        let number = self.line.to_string();
        let excerpt = format!(
            "  {number} | {before}{marked}{rest}\n  {} | {}{}",
            " ".repeat(number.len()),
            " ".repeat(measure_text_width(&before)),
            "^".repeat(measure_text_width(&marked).max(1)),
        );
        SpecError {
            file: document.file.clone(),
            line: self.line,
            column: skipped + 1,
            excerpt,
            fault: Box::new(self),
        }
    }
}

impl SpecError {
    pub fn place(&self) -> (&std::path::Path, usize) {
        (&self.file, self.line)
    }

    /// For an editor, which shows the place itself.
    pub fn problem_and_fix(&self) -> (&str, &str) {
        (&self.fault.problem, &self.fault.fix)
    }
}

impl fmt::Display for SpecError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{}:{}:{}: {}\n{}\n  fix: {}",
            printable(&self.file.to_string_lossy()),
            self.line,
            self.column,
            printable(&self.fault.problem),
            self.excerpt,
            printable(&self.fault.fix),
        )
    }
}

/// Keeps a file's text from steering the terminal.
fn printable(text: &str) -> String {
    text.chars()
        .map(|character| match character {
            _ if character.is_whitespace() => ' ',
            _ if character.is_control() => char::REPLACEMENT_CHARACTER,
            _ => character,
        })
        .collect()
}
