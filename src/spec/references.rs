//! Checks that what exact steps refer to exists: validations, placeholders and mailboxes.

use std::path::Path;

use super::error::Fault;
use super::phone::PHONE_NAMES;
use super::test::{Content, Passage, Test};
use crate::steps::{Action, Step, Text};
use crate::text::relative_dates::RelativeDate;

/// A fault, and the test or flow that has it.
pub type Placed<'a> = (&'a Path, Fault);

/// Every exact action of the test, and every exact check as the action that waits for it.
pub fn actions(test: &Test) -> impl Iterator<Item = Action> {
    let steps = test
        .passages()
        .filter_map(|passage| match &passage.content {
            Content::Exact(Step::Do(action)) => Some(action.clone()),
            _ => None,
        });
    let checks = test
        .validations
        .iter()
        .filter_map(|validation| validation.check.clone());
    steps.chain(checks.map(Action::WaitUntil))
}

/// Checks each `verify`, and returns the validations that one places.
pub fn placed_validations<'a>(
    test: &'a Test,
    typed_numbers: &[Option<usize>],
) -> Result<Vec<usize>, Placed<'a>> {
    let mut placed: Vec<(usize, usize)> = Vec::new();
    for passage in test.passages() {
        let Content::Exact(Step::Verify {
            validation: number,
            check,
        }) = &passage.content
        else {
            continue;
        };
        let count = test.validations.len();
        let typed_elsewhere =
            (1..=count).find(|&at| at != *number && typed_numbers[at - 1] == Some(*number));
        // Markdown lets every item be `1.`.
        let is_numbered = typed_numbers.iter().flatten().any(|typed| *typed != 1);
        let (problem, fix) = if passage.file != test.file {
            (
                "a shared flow has no validations to verify".to_owned(),
                "move this line into the test".to_owned(),
            )
        } else if check.is_some() {
            (
                "`verify` with a check belongs in a recording".to_owned(),
                format!("write `verify {number}` here, and the check under `Validations:`"),
            )
        } else if let Some(position) = typed_elsewhere.filter(|_| is_numbered) {
            (
                format!(
                    "the validation that is numbered {number} is in place {position} of the list"
                ),
                "number the validations 1, 2, 3 and so on, without sub-items".to_owned(),
            )
        } else if !(1..=count).contains(number) {
            (
                format!("there is no validation {number}"),
                format!("write a number from 1 to {count}, or add the validation"),
            )
        } else if let Some((_, line)) = placed.iter().find(|(other, _)| other == number) {
            (
                format!("validation {number} is already verified on line {line}"),
                "to check the same thing twice, list it twice under `Validations:`".to_owned(),
            )
        } else {
            placed.push((*number, passage.line));
            continue;
        };
        return Err((&passage.file, Fault::new(passage.line, "", problem, fix)));
    }
    Ok(placed.into_iter().map(|(number, _)| number).collect())
}

/// Walks the test in the order of a run, and refuses a name that is used before it exists.
pub fn check_names(test: &Test, entry_line: usize) -> Result<(), Placed<'_>> {
    let mut names = Names {
        test,
        remembered: (test.examples.iter().take(1))
            .flat_map(|example| example.columns().map(String::as_str))
            .collect(),
        follows_prose: false,
        verified: Vec::new(),
    };
    names
        .text(&test.entry_url, entry_line)
        .map_err(|fault| (test.file.as_path(), fault))?;
    for passage in test.before.iter().chain(&test.instructions) {
        names.passage(passage)?;
    }
    for number in 1..=test.validations.len() {
        names.validation(number)?;
    }
    test.after
        .iter()
        .try_for_each(|passage| names.passage(passage))
}

struct Names<'a> {
    test: &'a Test,
    remembered: Vec<&'a str>,
    /// The model may remember anything while it follows prose.
    follows_prose: bool,
    verified: Vec<usize>,
}

impl<'a> Names<'a> {
    fn passage(&mut self, passage: &'a Passage) -> Result<(), Placed<'a>> {
        match &passage.content {
            Content::Prose(_) => self.follows_prose = true,
            Content::Exact(Step::Verify { validation, .. }) => self.validation(*validation)?,
            Content::Exact(Step::Do(action)) => {
                self.action(action, passage.line)
                    .map_err(|fault| (passage.file.as_path(), fault))?;
                if let Action::Remember { name, .. } = action.innermost() {
                    self.remembered.push(name);
                }
            }
        }
        Ok(())
    }

    fn validation(&mut self, number: usize) -> Result<(), Placed<'a>> {
        let test = self.test;
        let validation = &test.validations[number - 1];
        if self.verified.contains(&number) {
            return Ok(());
        }
        self.verified.push(number);
        let Some(check) = validation.check.clone() else {
            return Ok(());
        };
        self.action(&Action::WaitUntil(check), validation.line)
            .map_err(|fault| (test.file.as_path(), fault))
    }

    fn action(&self, action: &Action, line: usize) -> Result<(), Fault> {
        for text in action.texts() {
            self.text(text, line)?;
        }
        let filters = action.mail_filters().into_iter();
        filters
            .filter_map(|mail| mail.mailbox.as_ref())
            .filter(|Text(name)| !name.contains('{'))
            .try_for_each(|Text(name)| self.mailbox(name, line))
    }

    fn text(&self, text: &Text, line: usize) -> Result<(), Fault> {
        for name in text.placeholders() {
            let name = name.as_str();
            if let Some(mailbox) = name.strip_prefix("mailbox.") {
                self.mailbox(mailbox, line)?;
            } else if !(is_built_in(name)
                || PHONE_NAMES.contains(&name)
                || self.follows_prose
                || self.remembered.contains(&name)
                || self.is_a_column(name))
            {
                let known = ["unique", "today", "mailbox"]
                    .iter()
                    .chain(&self.remembered);
                let mut near = known
                    .filter(|known| strsim::damerau_levenshtein(known, &name.to_lowercase()) <= 2);
                let fix = match near.next() {
                    Some(known) => format!("write `{{{known}}}`"),
                    None => format!(
                        "add an earlier step `remember … as {{{name}}}`, or write `{{{{{name}}}}}` for the braces themselves"
                    ),
                };
                let placeholder = format!("{{{name}}}");
                return Err(Fault::new(
                    line,
                    &placeholder,
                    format!("nothing has defined `{placeholder}` by this point"),
                    fix,
                ));
            }
        }
        Ok(())
    }

    fn is_a_column(&self, name: &str) -> bool {
        let first = self.test.examples.first();
        first.is_some_and(|example| {
            example
                .columns()
                .any(|column| column.eq_ignore_ascii_case(name))
        })
    }

    fn mailbox(&self, name: &str, line: usize) -> Result<(), Fault> {
        let mailboxes = &self.test.mailboxes;
        if mailboxes
            .iter()
            .any(|mailbox| mailbox.name == name || mailbox.fixed_address.as_deref() == Some(name))
        {
            return Ok(());
        }
        let fix = match mailboxes.iter().find(|mailbox| {
            strsim::damerau_levenshtein(&mailbox.name.to_lowercase(), &name.to_lowercase()) <= 1
        }) {
            Some(near) => format!("write `{}`", near.name),
            None => format!("add `Mailbox: {name}` to the test"),
        };
        Err(Fault::new(
            line,
            name,
            format!("the test has no mailbox `{name}`"),
            fix,
        ))
    }
}

pub fn is_built_in(name: &str) -> bool {
    matches!(name, "unique" | "mailbox")
        || name.starts_with("env.")
        || RelativeDate::parse(name).is_some()
}
