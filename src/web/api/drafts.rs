//! Reads a test that is being written: its text, its form, how it will run, and what is wrong or weak.

use std::path::{Component, Path};

use axum::Json;
use serde::{Deserialize, Serialize};

use super::{Body, on_disk};
use crate::basics::slashed;
use crate::spec::{Content, Passage, TESTS_FOLDER, Test, decode};
use crate::steps::{Action, Step, Text};
use crate::store::{self, Stored, TestFile};
use crate::web::form::{Form, Layout};
use crate::web::hints::hints;
use crate::web::marks::{Mark, marks};
use crate::web::problem::{Answer, Problem};

const UNTITLED: &str = "test.md";
pub const NO_TEST: &str =
    "This is not a test yet: it needs `Entry URL:`, `Instructions:` and `Validations:`.";

#[derive(Serialize)]
pub struct Draft {
    text: String,
    /// `None` if the text does not fit the form.
    form: Option<Form>,
    /// The lines that the form keeps without showing them.
    rest: String,
    problem: Option<String>,
    hints: Vec<String>,
    marks: Vec<Mark>,
    /// The titles of the tests whose recordings this text would make stale.
    recordings_lost: Vec<String>,
    reading: Option<Reading>,
}

/// A test as proofwalk understands it.
#[derive(Serialize)]
struct Reading {
    title: String,
    entry_url: String,
    mailboxes: Vec<String>,
    instructions: Vec<Sentence>,
    validations: Vec<Sentence>,
    needs_model: bool,
}

#[derive(Serialize)]
struct Sentence {
    text: String,
    exact: bool,
    /// The shared flow that it comes from.
    flow: Option<String>,
}

impl Draft {
    pub fn of(file: Option<&TestFile>, text: String) -> Self {
        let layout = Layout::of(&text);
        let (test, problem) = match read(file, &text) {
            Ok(test) => (test, None),
            Err(problem) => (None, Some(problem)),
        };
        Self {
            form: layout.as_ref().map(Layout::form),
            rest: layout.as_ref().map(Layout::rest).unwrap_or_default(),
            hints: test.as_ref().map(hints).unwrap_or_default(),
            reading: test.as_ref().map(Reading::of),
            marks: marks(&text, layout.as_ref(), problem.as_ref()),
            recordings_lost: file
                .filter(|_| problem.is_none())
                .and_then(|file| recordings_lost(file, &text, test.as_ref()))
                .unwrap_or_default(),
            problem: problem.map(|problem| problem.message),
            text,
        }
    }
}

/// `edited` is the test that `text` is, if the file is no shared flow.
fn recordings_lost(file: &TestFile, text: &str, edited: Option<&Test>) -> Option<Vec<String>> {
    let (saved, _) = file.read().ok()?;
    let mut affected: Vec<Test> = match edited {
        _ if saved.split_whitespace().eq(text.split_whitespace()) => return None,
        Some(edited) => {
            let is_changed = |saved: &Test| {
                edited.needs_model() && saved.meaning_hash() != edited.meaning_hash()
            };
            vec![read(Some(file), &saved).ok()?.filter(is_changed)?]
        }
        None => {
            let uses_it = |test: &Test| test.flows.iter().any(|(_, flow)| flow == file.path());
            store::survey_tests()
                .ok()?
                .into_values()
                .flatten()
                .filter(uses_it)
                .collect()
        }
    };
    affected.retain(|test| matches!(store::read_recording(test), Ok(Stored::Usable(_))));
    Some(affected.into_iter().map(|test| test.title).collect())
}

impl Reading {
    fn of(test: &Test) -> Self {
        let instruction = |passage: &Passage| Sentence {
            text: match &passage.content {
                Content::Exact(step) => step.to_string(),
                Content::Prose(text) => text.clone(),
            },
            exact: matches!(passage.content, Content::Exact(_)),
            flow: (passage.file != test.file).then(|| slashed(&passage.file)),
        };
        let validations = test.validations.iter().map(|validation| Sentence {
            text: validation.text.clone(),
            exact: validation.check.is_some(),
            flow: None,
        });
        let mailboxes = test
            .mailboxes
            .iter()
            .map(|it| it.fixed_address.as_ref().unwrap_or(&it.name));
        Self {
            title: test.title.clone(),
            entry_url: test.entry_url.0.clone(),
            mailboxes: mailboxes.cloned().collect(),
            instructions: test.passages().map(instruction).collect(),
            validations: validations.collect(),
            needs_model: test.needs_model(),
        }
    }
}

/// The test that the file, or a new one, would be with this text.
pub fn read(file: Option<&TestFile>, text: &str) -> Answer<Option<Test>> {
    let path = file.map_or_else(
        || Path::new(TESTS_FOLDER).join(UNTITLED),
        |file| file.path().to_owned(),
    );
    let test = store::read_draft(&path, text).map_err(|error| Problem::in_file(&path, error))?;
    test.iter()
        .flat_map(Test::passages)
        .try_for_each(check_upload)?;
    Ok(test)
}

fn check_upload(passage: &Passage) -> Answer<()> {
    let Content::Exact(Step::Do(action)) = &passage.content else {
        return Ok(());
    };
    let Action::Upload { files, .. } = action.innermost() else {
        return Ok(());
    };
    files.iter().try_for_each(|file| check_file(passage, file))
}

fn check_file(passage: &Passage, file: &Text) -> Answer<()> {
    let path = passage.file.with_file_name(file.0.replace('\\', "/"));
    let depth = path
        .components()
        .try_fold(0_usize, |depth, part| match part {
            Component::Normal(_) => Some(depth + 1),
            Component::CurDir => Some(depth),
            Component::ParentDir => depth.checked_sub(1),
            Component::Prefix(_) | Component::RootDir => None,
        });
    depth.map(drop).ok_or_else(|| {
        Problem::unusable(format!(
            "{:?} is outside the project. Put the file to upload beside the test.",
            file.0
        ))
    })
}

/// `text`, with the form's values put in if there is one.
pub fn compose(file: Option<&TestFile>, text: &str, form: Option<&Form>) -> Answer<String> {
    let text = decode(text.as_bytes());
    let Some(form) = form else {
        return Ok(text);
    };
    let layout = Layout::of(&text)
        .ok_or_else(|| Problem::unusable("This file does not fit the form. Edit it as text."))?;
    let filled = decode(layout.filled(form).as_bytes());
    if let (Ok(Some(old)), Ok(Some(new))) = (read(file, &text), read(file, &filled))
        && !has_same_other_fields(&old, &new)
    {
        return Err(Problem::unusable(
            "This would change a field that the form does not show, such as Tags or Before. Edit it as text.",
        ));
    }
    Ok(filled)
}

fn has_same_other_fields(old: &Test, new: &Test) -> bool {
    (&old.tags, &old.rules, &old.before, &old.after)
        == (&new.tags, &new.rules, &new.before, &new.after)
        && (old.viewport, &old.locale, &old.time_zone)
            == (new.viewport, &new.locale, &new.time_zone)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    file: Option<String>,
    #[serde(default)]
    text: String,
    form: Option<Form>,
}

pub async fn review(body: Body<Edit>) -> Answer<Json<Draft>> {
    let Json(edit) = body?;
    on_disk(move || {
        let file = edit.file.as_deref().map(TestFile::named).transpose()?;
        let text = compose(file.as_ref(), &edit.text, edit.form.as_ref())?;
        Ok(Json(Draft::of(file.as_ref(), text)))
    })
    .await
}
