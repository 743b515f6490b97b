//! The test that is being clicked together, as the text of its file.

use std::fmt::Write;
use std::path::Path;

use crate::config::Viewport;
use crate::driver::Line;
use crate::spec::{Content, Passage, TESTS_FOLDER, Test};
use crate::steps::{Action, Check, Step};
use crate::store::{self, Stored, TestFile};
use crate::web::form::{Form, Layout};
use crate::web::problem::{Answer, Problem};

const MAILBOX: &str = "customer";

/// All of a test but its steps and checks.
pub struct Script {
    /// The text that the form's parts are put into.
    base: String,
    form: Form,
    /// The file that saving replaces, and the version that was read.
    own: Option<(TestFile, String)>,
}

impl Script {
    pub fn new(entry_url: &str) -> Self {
        Self {
            base: String::new(),
            form: Form {
                entry_url: entry_url.to_owned(),
                ..Form::default()
            },
            own: None,
        }
    }

    /// A test of exact steps is changed in place. One in prose keeps its words, and its recording is copied.
    pub fn of_file(name: &str) -> Answer<(Self, Vec<Line>)> {
        let file = TestFile::named(name)?;
        let (text, version) = file.read()?;
        let test = store::read_draft(file.path(), &text)?;
        let test =
            test.ok_or_else(|| Problem::unusable("This file is a shared flow, and no test."))?;
        if !test.examples.is_empty() || test.row.is_some() || test.signed_in_by.is_some() {
            return Err(Problem::unusable(
                "A test with Examples or Signed in by cannot be recorded by clicking. Edit it instead.",
            ));
        }
        let form = Layout::of(&text).map(|layout| layout.form());
        let has_notes = |form: &Form| {
            [&form.instructions, &form.validations]
                .iter()
                .any(|part| part.contains("<!--"))
        };
        if let Some(form) = form.filter(|form| !test.needs_model() && !has_notes(form)) {
            let lines = lines_of(&test, exact_steps(&test.instructions));
            let own = Some((file, version));
            return Ok((
                Self {
                    base: text,
                    form,
                    own,
                },
                lines,
            ));
        }
        let steps = match store::read_recording(&test).map_err(Problem::unusable)? {
            Stored::Usable(usable) => usable.recording.steps,
            _ if !test.needs_model() => {
                [exact_steps(&test.before), exact_steps(&test.instructions)].concat()
            }
            _ => {
                return Err(Problem::unusable(
                    "This test is in your own words and has no recording yet. Run it once first.",
                ));
            }
        };
        Ok((Self::copy_of(&test), lines_of(&test, steps)))
    }

    fn copy_of(test: &Test) -> Self {
        let mailboxes = test.mailboxes.iter();
        let mailboxes: Vec<&str> = mailboxes
            .map(|it| it.fixed_address.as_deref().unwrap_or(&it.name))
            .collect();
        let mut base = String::from("Entry URL:\n");
        let viewport = test.viewport.map(|viewport| match viewport {
            Viewport::PHONE => "phone".to_owned(),
            Viewport::TABLET => "tablet".to_owned(),
            Viewport { width, height, .. } => format!("{width}x{height}"),
        });
        for (label, value) in [
            ("Viewport", &viewport),
            ("Locale", &test.locale),
            ("Time zone", &test.time_zone),
        ] {
            if let Some(value) = value {
                let _ = writeln!(base, "{label}: {value}");
            }
        }
        Self {
            base: base + "\nInstructions:\n\nValidations:\n",
            form: Form {
                title: format!("{} (copy)", test.title),
                entry_url: test.entry_url.0.clone(),
                mailbox: mailboxes.join(", "),
                ..Form::default()
            },
            own: None,
        }
    }

    pub fn title(&self) -> &str {
        &self.form.title
    }

    pub fn file(&self) -> Option<&str> {
        self.own.as_ref().map(|(file, _)| file.name())
    }

    /// While it is recorded it has a mailbox, used or not, and needs no check yet.
    pub fn under_way(&self, lines: &[Line]) -> Answer<Test> {
        let lines = [lines, &[Line::Check(Check::NoScriptFailed)]].concat();
        self.read(&self.text(self.title(), &lines, true))
    }

    /// Its text, and the test that a run will read in that.
    pub fn finished(&self, title: &str, lines: &[Line]) -> Answer<(String, Test)> {
        if title.trim().is_empty() {
            return Err(Problem::unusable("Give the test a title."));
        }
        if !lines.iter().any(|line| matches!(line, Line::Check(_))) {
            return Err(Problem::unusable(
                "A test needs a check. Press “Add a check”, and point at what shows that it worked.",
            ));
        }
        let uses_mail = lines.iter().any(|line| {
            let action = match line {
                Line::Do(action) => action.clone(),
                Line::Check(check) => Action::WaitUntil(check.clone()),
            };
            !action.mail_filters().is_empty() || line.to_string().contains("{mailbox")
        });
        let text = self.text(title, lines, uses_mail);
        let test = self.read(&text)?;
        Ok((text, test))
    }

    /// Gives the file's name.
    pub fn save(&self, title: &str, text: &str) -> Answer<String> {
        let Some((file, version)) = &self.own else {
            return Ok(TestFile::create(title, text)?.name().to_owned());
        };
        file.replace(version, text)?;
        Ok(file.name().to_owned())
    }

    fn text(&self, title: &str, lines: &[Line], needs_a_mailbox: bool) -> String {
        let mut form = Form {
            title: title.to_owned(),
            instructions: String::new(),
            validations: String::new(),
            ..self.form.clone()
        };
        if needs_a_mailbox && form.mailbox.is_empty() {
            form.mailbox = MAILBOX.to_owned();
        }
        let (mut number, mut waiting) = (0, String::new());
        for line in lines {
            // Checks after the last step need no place.
            let _ = match line {
                Line::Do(_) => writeln!(
                    form.instructions,
                    "{}- {line}",
                    std::mem::take(&mut waiting)
                ),
                Line::Check(_) => {
                    number += 1;
                    let _ = writeln!(waiting, "- verify {number}");
                    writeln!(form.validations, "{number}. {line}")
                }
            };
        }
        Layout::of(&self.base)
            .map(|layout| layout.filled(&form))
            .unwrap_or_default()
    }

    fn read(&self, text: &str) -> Answer<Test> {
        let new = Path::new(TESTS_FOLDER).join("recorded.md");
        let path = self.own.as_ref().map_or(&*new, |(file, _)| file.path());
        let test = store::read_draft(path, text)?.filter(|test| !test.needs_model());
        test.ok_or_else(|| {
            Problem::unusable("These steps cannot be written as a test of exact steps.")
        })
    }
}

fn exact_steps(passages: &[Passage]) -> Vec<Step> {
    let exact = passages
        .iter()
        .filter_map(|passage| match &passage.content {
            Content::Exact(step) => Some(step.clone()),
            Content::Prose(_) => None,
        });
    exact.collect()
}

/// Each check stands where it is made. A judgement of looks needs a model, and is left out.
fn lines_of(test: &Test, mut steps: Vec<Step>) -> Vec<Line> {
    for validation in 1..=test.validations.len() {
        if !steps.iter().any(
            |step| matches!(step, Step::Verify { validation: placed, .. } if *placed == validation),
        ) {
            steps.push(Step::Verify {
                validation,
                check: None,
            });
        }
    }
    let line = |step| match step {
        Step::Do(action) => Some(Line::Do(action)),
        Step::Verify { validation, check } => {
            let own = test
                .validations
                .get(validation.checked_sub(1)?)?
                .check
                .clone();
            own.or(check)
                .filter(|check| !matches!(check, Check::Looks { .. }))
                .map(Line::Check)
        }
    };
    steps.into_iter().filter_map(line).collect()
}
