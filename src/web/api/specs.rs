//! Lists, reads, writes and deletes tests, and settles their repaired recordings.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};

use super::drafts::{self, Draft, NO_TEST};
use super::{Body, Parameters, Shared, on_disk};
use crate::basics::slashed;
use crate::spec::Test;
use crate::steps::{Change, ChangeKind};
use crate::store::{self, Stored, TestFile};
use crate::web::App;
use crate::web::form::Form;
use crate::web::history::{fresh_starts, start_afresh};
use crate::web::problem::{Answer, Problem};
use crate::web::record::Record;

/// How a test would be walked now.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Route {
    Exact,
    Replay,
    Model,
}

#[derive(Serialize)]
pub struct Listed {
    file: String,
    title: String,
    tags: Vec<String>,
    route: Option<Route>,
    problem: Option<String>,
    has_proposal: bool,
    record: Record,
}

#[derive(Serialize)]
pub struct Opened {
    file: String,
    version: String,
    draft: Draft,
    route: Option<Route>,
    proposal: Option<Proposal>,
    record: Record,
}

#[derive(Serialize)]
struct Proposal {
    version: String,
    changes: Vec<ChangedStep>,
}

#[derive(Serialize)]
struct ChangedStep {
    kind: &'static str,
    step: String,
}

fn route(test: &Test) -> Route {
    match store::read_recording(test) {
        Ok(Stored::Usable(_)) => Route::Replay,
        _ if test.needs_model() => Route::Model,
        _ => Route::Exact,
    }
}

/// New wording is ruled on by itself, under `/api/changes`.
fn is_a_repair(change: &Change) -> bool {
    change.kind != ChangeKind::Wording
}

fn proposal(test: &Test) -> Option<Proposal> {
    let proposal = store::read_proposal(test).ok()??;
    let changes = proposal
        .changes()
        .into_iter()
        .filter(is_a_repair)
        .flat_map(|change| {
            let was = change.was.into_iter().map(|step| ("removed", step));
            let steps = was.chain(change.now.into_iter().map(|step| ("added", step)));
            steps.map(|(kind, step)| ChangedStep {
                kind,
                step: step.to_string(),
            })
        });
    Some(Proposal {
        version: store::version_of(proposal.recording.to_string()),
        changes: changes.collect(),
    })
}

pub async fn list(State(app): Shared) -> Answer<Json<Vec<Listed>>> {
    on_disk(move || {
        let (runs, starts) = (app.history.runs(), fresh_starts());
        let listed = store::survey_tests()?.into_iter().map(|(path, read)| {
            let file = slashed(&path);
            let test = read.as_ref().ok();
            let meaning = test.map(Test::meaning_hash);
            Listed {
                title: test.map_or(&file, |test| &test.title).clone(),
                tags: test.map(|test| test.tags.clone()).unwrap_or_default(),
                route: test.map(route),
                has_proposal: test.and_then(proposal).is_some(),
                // A message quotes its file, which may be a link to one outside the project.
                problem: read.err().map(|error| match TestFile::named(&file) {
                    Ok(_) => error.to_string(),
                    Err(outside) => outside.to_string(),
                }),
                record: Record::of(&file, meaning.as_deref(), starts.get(&file).copied(), &runs),
                file,
            }
        });
        Ok(Json(listed.collect()))
    })
    .await
}

fn open(app: &App, file: &TestFile) -> Answer<Json<Opened>> {
    let (text, version) = file.read()?;
    let test = drafts::read(Some(file), &text).ok().flatten();
    Ok(Json(Opened {
        file: file.name().to_owned(),
        version,
        draft: Draft::of(Some(file), text),
        route: test.as_ref().map(route),
        proposal: test.as_ref().and_then(proposal),
        record: Record::of(
            file.name(),
            test.as_ref().map(Test::meaning_hash).as_deref(),
            fresh_starts().get(file.name()).copied(),
            &app.history.runs(),
        ),
    }))
}

pub async fn read(State(app): Shared, Path(file): Path<String>) -> Answer<Json<Opened>> {
    on_disk(move || open(&app, &TestFile::named(&file)?)).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct New {
    #[serde(default)]
    text: String,
    form: Option<Form>,
    /// The test that it is a copy of, whose flows and uploads lie in that folder.
    beside: Option<String>,
}

pub async fn create(State(app): Shared, body: Body<New>) -> Answer<(StatusCode, Json<Opened>)> {
    let Json(new) = body?;
    on_disk(move || {
        let beside = new.beside.as_deref().map(TestFile::named).transpose()?;
        let text = drafts::compose(beside.as_ref(), &new.text, new.form.as_ref())?;
        let test =
            drafts::read(beside.as_ref(), &text)?.ok_or_else(|| Problem::unusable(NO_TEST))?;
        let file = match beside {
            Some(original) => TestFile::create_in(original.folder(), &test.title, &text)?,
            None => TestFile::create(&test.title, &text)?,
        };
        start_afresh(&[file.name().to_owned()])?;
        app.announce("tests");
        Ok((StatusCode::CREATED, open(&app, &file)?))
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Revision {
    version: String,
    /// By default, that of the file.
    text: Option<String>,
    form: Option<Form>,
}

pub async fn save(
    State(app): Shared,
    Path(file): Path<String>,
    body: Body<Revision>,
) -> Answer<Json<Opened>> {
    let Json(revision) = body?;
    on_disk(move || {
        let file = TestFile::named(&file)?;
        let (old, _) = file.read()?;
        let base = revision.text.as_deref().unwrap_or(&old);
        let text = drafts::compose(Some(&file), base, revision.form.as_ref())?;
        // A shared flow is no test either, but a test that became one would silently stop running.
        let was_flow = matches!(drafts::read(Some(&file), &old), Ok(None));
        if drafts::read(Some(&file), &text)?.is_none() && !was_flow {
            return Err(Problem::unusable(NO_TEST));
        }
        file.replace(&revision.version, &text)?;
        app.announce("tests");
        open(&app, &file)
    })
    .await
}

#[derive(Deserialize)]
pub struct Seen {
    version: String,
}

pub async fn delete(
    State(app): Shared,
    Path(file): Path<String>,
    seen: Parameters<Seen>,
) -> Answer<StatusCode> {
    let seen = seen?;
    on_disk(move || {
        TestFile::named(&file)?.delete(&seen.version)?;
        start_afresh(&[file])?;
        app.announce("tests");
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}

pub async fn accept(
    app: Shared,
    Path(file): Path<String>,
    seen: Parameters<Seen>,
) -> Answer<StatusCode> {
    settle(app, file, seen?.0, true).await
}

pub async fn discard(
    app: Shared,
    Path(file): Path<String>,
    seen: Parameters<Seen>,
) -> Answer<StatusCode> {
    settle(app, file, seen?.0, false).await
}

/// Only the proposal that the user has seen.
async fn settle(
    State(app): Shared,
    file: String,
    seen: Seen,
    accepted: bool,
) -> Answer<StatusCode> {
    on_disk(move || {
        let file = TestFile::named(&file)?;
        let test = drafts::read(Some(&file), &file.read()?.0)?
            .ok_or_else(|| Problem::unusable(NO_TEST))?;
        let proposal = store::read_proposal(&test)?
            .ok_or_else(|| Problem::missing("This test has no repair to review."))?;
        if store::version_of(proposal.recording.to_string()) != seen.version {
            return Err(Problem::conflict(
                "A later run has proposed another repair. Review that one.",
            ));
        }
        if accepted {
            proposal.accept(&test, &is_a_repair)?;
        } else {
            file.discard_proposal()?;
        }
        app.announce("tests");
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}
