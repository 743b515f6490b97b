//! Puts a test together from its file and its shared flows.

use std::path::PathBuf;

use super::dialect::Dialect;
use super::error::{Fault, SpecError};
use super::labels::{Field, Labelled, Likeness};
use super::lines::Line;
use super::sections::{self, Outline, Section};
use super::test::{Content, Passage, Test};
use super::{
    examples, fields, ignored_faults, known_failure, mailboxes, markup, passages, probes,
    references, sign_in, validations,
};
use crate::config;
use crate::steps::{Action, Step, Text};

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
    read_in(document, flows, Dialect::CURRENT)
}

pub(super) fn read_in(
    document: &Document,
    flows: Flows,
    dialect: Dialect,
) -> Result<Option<Test>, SpecError> {
    let in_test = |fault: Fault| fault.within(document);
    let (mut lines, unclosed_comment) = markup::of_test(document, dialect);
    let Some(first_line) = sections::first_label(&lines).map(|line| line.number) else {
        return Ok(None);
    };
    check_size(document)?;
    unclosed_comment.map_or(Ok(()), Err).map_err(in_test)?;
    let (mut examples, mut known_failure, mut signed_in_by) = (Vec::new(), None, None);
    if dialect.is_current() {
        examples = examples::take(&mut lines, &document.text, markup::is_markdown(document))
            .map_err(in_test)?;
        known_failure = known_failure::take(&mut lines).map_err(in_test)?;
        signed_in_by = sign_in::take(&mut lines).map_err(in_test)?;
    }
    let ignored_faults = ignored_faults::take(&mut lines).map_err(in_test)?;
    let outline =
        sections::outline(&lines, &|name| flows(name).is_ok(), dialect).map_err(in_test)?;
    let mut draft = Draft::read(document, &outline, first_line, dialect).map_err(in_test)?;
    draft
        .test
        .words
        .extend((!examples.is_empty()).then(|| ("examples", String::new())));
    (draft.test.examples, draft.test.known_failure) = (examples, known_failure);
    draft.test.ignored_faults = ignored_faults;
    known_failure::check_numbers(&draft.test).map_err(in_test)?;

    let find = |label: &str, name: &fields::Value| {
        flows(&name.text).map_err(|problem| {
            let fix = format!("`{label}:` names a file of steps, beside the test or in tests-specs/; correct the name or create the file");
            in_test(name.fault(problem, fix))
        })
    };
    let mut documents = vec![document.clone()];
    for (field, part) in [
        (Field::Before, &mut draft.test.before),
        (Field::After, &mut draft.test.after),
    ] {
        let mut words = Vec::new();
        for name in fields::list(&outline.sections, field) {
            let flow = find(field.label(), &name)?;
            let (passages, flow_words) = read_flow(&flow, dialect)?;
            part.extend(passages);
            words.push(flow_words);
            draft.test.flows.push((name.text, flow.file.clone()));
            documents.push(flow);
        }
        draft.test.words.push((field.label(), words.join(" ")));
    }
    if let Some(name) = &signed_in_by {
        let flow = find(sign_in::LABEL, name)?;
        let as_a_test = sign_in::as_a_test(&draft.test, &flow, read_flow(&flow, dialect)?);
        draft.test.signed_in_by = Some(Box::new(as_a_test.map_err(|fault| fault.within(&flow))?));
        // The flow's words are left out, so that a change to it leaves this test's recording alone.
        draft.test.words.push((sign_in::LABEL, String::new()));
        draft.test.flows.push((name.text.clone(), flow.file));
    }
    examples::check_cells(&draft.test).map_err(in_test)?;
    examples::check_used(&draft.test).map_err(in_test)?;
    probes::keep_responses_for_requests(&mut draft.test);
    if !draft.test.has_entry_url()
        && (signed_in_by.is_some() || !probes::needs_no_entry_url(&draft.test))
    {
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

/// Reads the flow of the `whenever` setting.
pub fn read_whenever(flow: &Document) -> Result<Vec<Passage>, SpecError> {
    let (passages, _) = read_flow(flow, Dialect::CURRENT)?;
    let is_on_the_page = |passage: &Passage| match &passage.content {
        Content::Exact(Step::Do(Action::If { check, then })) => {
            check.needs_a_page()
                && then.nature().uses_the_page
                && !matches!(**then, Action::Open(_))
        }
        _ => false,
    };
    match passages.iter().find(|passage| !is_on_the_page(passage)) {
        Some(other) => {
            let problem =
                "a `whenever` flow holds only `if` steps that look at the page and act on it";
            let fix = "write it as in `if the page shows \"Spring sale\", click the \"No thanks\" button`";
            Err(Fault::new(other.line, "", problem, fix).within(flow))
        }
        None => Ok(passages),
    }
}

fn check_size(document: &Document) -> Result<(), SpecError> {
    if document.text.len() <= SIZE_LIMIT {
        return Ok(());
    }
    let problem = format!("the file has more than {} KB of text", SIZE_LIMIT / 1024);
    Err(Fault::new(1, "", problem, "split it into several tests").within(document))
}

/// Its passages, and its words.
fn read_flow(flow: &Document, dialect: Dialect) -> Result<(Vec<Passage>, String), SpecError> {
    check_size(flow)?;
    let lines = markup::of_flow(flow, dialect).map_err(|fault| fault.within(flow))?;
    if let Some(label) = sections::first_label(&lines) {
        let fix = "leave only the steps in this file, without labels";
        return Err(
            Fault::new(label.number, "", "a shared flow cannot have fields", fix).within(flow),
        );
    }
    let has_title = lines.first().is_some_and(Line::is_heading);
    let lines = &lines[usize::from(has_title)..];
    let passages =
        passages::read(&flow.file, lines, dialect).map_err(|fault| fault.within(flow))?;
    if passages.is_empty() {
        let fix = "write its steps here, or take its name out of the test";
        return Err(Fault::new(1, "", "the shared flow has no steps", fix).within(flow));
    }
    Ok((passages, passages::words(lines)))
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
    fn read(
        document: &Document,
        outline: &Outline,
        first_line: usize,
        dialect: Dialect,
    ) -> Result<Self, Fault> {
        let sections = &outline.sections;
        let (mut instructions, mut validations) = (Vec::new(), Vec::new());
        let (mut typed_numbers, mut passages_above) = (Vec::new(), Vec::new());
        let (mut words, mut instruction_words) = (Vec::new(), Vec::new());
        let mut words_above = Vec::new();
        for section in sections {
            if section.field == Field::Instructions {
                instructions.extend(passages::read(&document.file, &section.lines, dialect)?);
                instruction_words
                    .extend((!section.lines.is_empty()).then(|| passages::words(&section.lines)));
            } else if section.field == Field::Validations {
                for numbered in validations::read(section, dialect)? {
                    words.push(("validation", numbered.words));
                    words_above.push(instruction_words.len());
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
        for above in words_above {
            let is_interleaved = (1..instruction_words.len()).contains(&above);
            let place =
                is_interleaved.then(|| instruction_words[..above].join(" ").len().to_string());
            words.push(("place", place.unwrap_or_default()));
        }
        words.push(("instructions", instruction_words.join(" ")));
        let mailboxes = mailboxes::declared(&fields::list(sections, Field::Mailbox))?;
        // Nothing has to tell an only mailbox from another, so its name means nothing.
        if let [only] = mailboxes.as_slice() {
            words.extend(
                only.fixed_address
                    .clone()
                    .map(|address| ("address", address)),
            );
        }
        for mailbox in mailboxes.iter().filter(|_| mailboxes.len() > 1) {
            words.push(("mailbox", mailbox.name.clone()));
            words.push(("address", mailbox.fixed_address.clone().unwrap_or_default()));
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
            mailboxes,
            tags: fields::names(sections, Field::Tags),
            rules: fields::names(sections, Field::Rules),
            viewport: fields::setting(sections, Field::Viewport, config::viewport)?,
            locale: fields::setting(sections, Field::Locale, config::locale)?,
            time_zone: fields::setting(sections, Field::TimeZone, config::time_zone)?,
            instructions,
            validations,
            words,
            ..Test::default()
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
