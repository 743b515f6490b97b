//! The review of repairs, by change and across all tests.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};

use super::{Body, Shared, on_disk};
use crate::spec::Test;
use crate::steps::{ChangeKind, Step};
use crate::store::{self, SuiteChange};
use crate::web::history::run_id;
use crate::web::problem::{Answer, Problem};

#[derive(Serialize)]
pub struct Listed {
    id: String,
    kind: ChangeKind,
    sentence: String,
    was: Vec<String>,
    now: Vec<String>,
    tests: Vec<String>,
    before: Option<Picture>,
    after: Option<Picture>,
}

#[derive(Serialize)]
struct Picture {
    run: String,
    path: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chosen {
    ids: Vec<String>,
}

/// A file that cannot be read is told of where the tests are listed, and does not hold up the others.
fn readable_tests() -> Answer<Vec<Test>> {
    let tests = store::survey_tests()?.into_values().flatten();
    Ok(tests
        .filter(|test| store::read_proposal(test).is_ok())
        .collect())
}

fn listed(
    SuiteChange {
        change,
        tests,
        before,
        after,
    }: SuiteChange,
) -> Listed {
    let lines = |steps: &[Step]| steps.iter().map(Step::to_string).collect();
    let picture = |store::Picture { run, path }| Picture {
        run: run_id(&run),
        path,
    };
    Listed {
        id: change.id(),
        kind: change.kind,
        was: lines(&change.was),
        now: lines(&change.now),
        sentence: change.sentence,
        tests,
        before: before.map(picture),
        after: after.map(picture),
    }
}

pub async fn list() -> Answer<Json<Vec<Listed>>> {
    on_disk(|| {
        let changes = store::read_changes(&readable_tests()?)?;
        Ok(Json(changes.into_iter().map(listed).collect()))
    })
    .await
}

pub async fn accept(State(app): Shared, body: Body<Chosen>) -> Answer<StatusCode> {
    let Json(Chosen { ids }) = body?;
    on_disk(move || {
        let tests = readable_tests()?;
        let waiting = store::read_changes(&tests)?;
        if !ids
            .iter()
            .all(|id| waiting.iter().any(|it| it.change.id() == *id))
        {
            return Err(Problem::conflict(
                "That change no longer waits for review. Look at the list again.",
            ));
        }
        store::accept_changes(&tests, &|change| ids.contains(&change.id()))
            .map_err(Problem::ours)?;
        app.announce("tests");
        Ok(StatusCode::NO_CONTENT)
    })
    .await
}
