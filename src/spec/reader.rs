//! Puts a test together from its file and its shared flows.

use std::path::PathBuf;

use super::error::{Fault, SpecError};
use super::labels::{Field, Labelled, Likeness};
use super::lines::{self, Line};
use super::sections::{self, Outline, Section};
use super::test::{Content, Passage, Test};
use super::{fields, mailboxes, passages, probes, references, validations};
use crate::config;
use crate::steps::{Step, Text};

/// The most bytes of text in a test or a flow.
pub const SIZE_LIMIT: usize = 64 * 1024;

/// A decoded file.
#[derive(Clone, Debug)]
pub struct Document {
    pub file: PathBuf,
    pub text: String,
}

/// Finds a shared flow by the name that the test gives it, or says why it cannot.
pub type Flows<'a> = &'a dyn Fn(&str) -> Result<Document, String>;

/// Reads a test. A file without fields is no test, and gives `None`.
pub fn read_test(document: &Document, flows: Flows) -> Result<Option<Test>, SpecError> {
    let in_test = |fault: Fault| fault.within(document);
    let mut lines = split(document);
    let is_readme = document
        .file
        .file_stem()
        .is_some_and(|stem| stem.eq_ignore_ascii_case("readme"));
    // A test copied from a chat is fenced as a whole; one in a README is an example.
    if sections::first_label(&lines).is_none() && !is_readme {
        lines.iter_mut().for_each(|line| line.fenced = None);
    }
    let Some(first_line) = sections::first_label(&lines).map(|line| line.number) else {
        return Ok(None);
    };
    check_size(document)?;
    let outline = sections::outline(&lines, &|name| flows(name).is_ok()).map_err(in_test)?;
    let mut draft = Draft::read(document, &outline, first_line).map_err(in_test)?;

    let mut documents = vec![document.clone()];
    for (field, part) in [
        (Field::Before, &mut draft.test.before),
        (Field::After, &mut draft.test.after),
    ] {
        for name in fields::list(&outline.sections, field) {
            let flow = flows(&name.text).map_err(|problem| {
                let fix = format!("`{}:` names a file of steps, beside the test or in tests-specs/; correct the name or create the file", field.label());
                in_test(name.fault(problem, fix))
            })?;
            part.extend(read_flow(&flow)?);
            documents.push(flow);
        }
    }
    probes::keep_responses_for_requests(&mut draft.test);
    if !draft.test.has_entry_url() && !probes::needs_no_entry_url(&draft.test) {
        return Err(in_test(missing(
            &outline.sections,
            Field::EntryUrl,
            first_line,
        )));
    }
    if draft.test.mailboxes.is_empty() {
        let implied = mailboxes::implied(&draft.test, first_line).map_err(in_test)?;
        draft.test.mailboxes.extend(implied);
    }

    let in_its_file = |(file, fault): references::Placed| {
        fault.within(
            documents
                .iter()
                .find(|other| other.file == file)
                .unwrap_or(document),
        )
    };
    let placed =
        references::placed_validations(&draft.test, &draft.typed_numbers).map_err(in_its_file)?;
    draft.place_interleaved(&placed);
    references::check_names(&draft.test, draft.entry_line).map_err(in_its_file)?;
    Ok(Some(draft.test))
}

fn split(document: &Document) -> Vec<Line> {
    let text = &document.text[..document.text.floor_char_boundary(SIZE_LIMIT)];
    // Text copied from a terminal brings its colours along.
    lines::split(&console::strip_ansi_codes(text))
}

fn check_size(document: &Document) -> Result<(), SpecError> {
    if document.text.len() <= SIZE_LIMIT {
        return Ok(());
    }
    let problem = format!("the file has more than {} KB of text", SIZE_LIMIT / 1024);
    Err(Fault::new(1, "", problem, "split it into several tests").within(document))
}

fn read_flow(flow: &Document) -> Result<Vec<Passage>, SpecError> {
    check_size(flow)?;
    let lines = split(flow);
    if let Some(label) = sections::first_label(&lines) {
        let fix = "leave only the steps in this file, without labels";
        return Err(
            Fault::new(label.number, "", "a shared flow cannot have fields", fix).within(flow),
        );
    }
    let has_title = lines.first().is_some_and(Line::is_heading);
    let passages = passages::read(&flow.file, &lines[usize::from(has_title)..])
        .map_err(|fault| fault.within(flow))?;
    if passages.is_empty() {
        let fix = "write its steps here, or take its name out of the test";
        return Err(Fault::new(1, "", "the shared flow has no steps", fix).within(flow));
    }
    Ok(passages)
}

/// A test before its flows are in, with what is needed to check it.
struct Draft {
    test: Test,
    entry_line: usize,
    typed_numbers: Vec<Option<usize>>,
    /// For each validation, how many passages of instructions stand above it.
    passages_above: Vec<usize>,
}

impl Draft {
    fn read(document: &Document, outline: &Outline, first_line: usize) -> Result<Self, Fault> {
        let sections = &outline.sections;
        let (mut instructions, mut validations) = (Vec::new(), Vec::new());
        let (mut typed_numbers, mut passages_above) = (Vec::new(), Vec::new());
        for section in sections {
            if section.field == Field::Instructions {
                instructions.extend(passages::read(&document.file, &section.lines)?);
            } else if section.field == Field::Validations {
                for numbered in validations::read(section)? {
                    validations.push(numbered.validation);
                    typed_numbers.push(numbered.typed_number);
                    passages_above.push(instructions.len());
                }
            }
        }
        let entry = fields::single(sections, Field::EntryUrl)?;
        if validations.is_empty() {
            let last_line = document.text.trim_end().lines().count();
            return Err(missing(sections, Field::Validations, last_line));
        }
        let has_instructions = sections
            .iter()
            .any(|section| section.field == Field::Instructions);
        if let Some(line) = outline.description.as_ref().filter(|_| !has_instructions) {
            return Err(Fault::new(
                line.number,
                "",
                "the test has no `Instructions:`, and text above its fields is only a description",
                "write `Instructions:` before this text, or on a line of its own if there is nothing to do",
            ));
        }
        let file_stem = document
            .file
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let test = Test {
            file: document.file.clone(),
            title: outline
                .title
                .clone()
                .unwrap_or_else(|| file_stem.into_owned()),
            entry_url: entry
                .as_ref()
                .map_or(Ok(Text(String::new())), fields::entry_url)?,
            mailboxes: mailboxes::declared(&fields::list(sections, Field::Mailbox))?,
            tags: fields::names(sections, Field::Tags),
            rules: fields::names(sections, Field::Rules),
            viewport: fields::setting(sections, Field::Viewport, config::viewport)?,
            locale: fields::setting(sections, Field::Locale, config::locale)?,
            time_zone: fields::setting(sections, Field::TimeZone, config::time_zone)?,
            before: Vec::new(),
            instructions,
            after: Vec::new(),
            validations,
        };
        Ok(Self {
            test,
            entry_line: entry.map_or(first_line, |entry| entry.line),
            typed_numbers,
            passages_above,
        })
    }

    /// Validations between two sets of instructions are meant for that point of the walk.
    fn place_interleaved(&mut self, placed: &[usize]) {
        let total = self.test.instructions.len();
        for (index, &above) in self.passages_above.iter().enumerate().rev() {
            if (1..total).contains(&above) && !placed.contains(&(index + 1)) {
                let verify = Passage {
                    file: self.test.file.clone(),
                    line: self.test.validations[index].line,
                    content: Content::Exact(Step::Verify {
                        validation: index + 1,
                        check: None,
                    }),
                };
                self.test.instructions.insert(above, verify);
            }
        }
    }
}

/// Points at the empty label, else at a line that may have been meant as it.
fn missing(sections: &[Section], field: Field, fallback_line: usize) -> Fault {
    let (problem, fix) = match field {
        Field::EntryUrl => (
            "the test has no entry URL",
            "write where it starts, as in `Entry URL: /signup`",
        ),
        _ => (
            "the test has no validation, so it could prove nothing",
            "write `Validations:` and under it what must be true, one to a line",
        ),
    };
    let is_alike = |line: &&Line| {
        let likeness = Labelled::of(line).and_then(|label| label.likeness());
        matches!(likeness, Some(Likeness::Typo(like) | Likeness::OtherWord(like)) if like == field)
    };
    let label = sections
        .iter()
        .find(|section| section.field == field)
        .map(|section| &section.label);
    let line = label.or_else(|| {
        sections
            .iter()
            .flat_map(|section| &section.lines)
            .find(is_alike)
    });
    Fault::new(
        line.map_or(fallback_line, |line| line.number),
        "",
        problem,
        fix,
    )
}
