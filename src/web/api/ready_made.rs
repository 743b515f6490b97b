//! Offers the ready-made tests for accounts, and adds those that are chosen.

use std::path::Path;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Body, Shared, on_disk, project};
use crate::store::{self, ACCOUNT_TESTS, ReadyMade, TestFile};
use crate::web::history;
use crate::web::problem::{Answer, Problem};

#[derive(Serialize)]
pub struct Offer {
    name: &'static str,
    title: &'static str,
    reason: &'static str,
    is_added: bool,
}

pub async fn list() -> Answer<Json<Vec<Offer>>> {
    let offer = |test: ReadyMade| Offer {
        name: test.name,
        title: test.title(),
        reason: test.reason(),
        is_added: Path::new(&test.file()).exists(),
    };
    on_disk(move || Ok(Json(ACCOUNT_TESTS.map(offer).into()))).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chosen {
    sign_up_page: String,
    names: Vec<String>,
}

pub async fn add(State(app): Shared, body: Body<Chosen>) -> Answer<(StatusCode, Json<Value>)> {
    let Json(chosen) = body?;
    on_disk(move || {
        let mut tests = Vec::new();
        for name in &chosen.names {
            let test = ACCOUNT_TESTS.into_iter().find(|test| test.name == name);
            let test = test.ok_or_else(|| {
                Problem::unusable(format!("There is no ready-made test {name:?}."))
            })?;
            // It refuses a folder that is a link out of the project.
            TestFile::named(&test.file())?;
            tests.push(test);
        }
        if tests.is_empty() {
            return Err(Problem::unusable("Choose at least one test."));
        }
        let entry_url = project::entry_url_for(&app, &chosen.sign_up_page)?;
        let files = store::write_ready_made(Path::new("."), &tests, &entry_url)?;
        let written = files
            .into_iter()
            .filter_map(|(file, is_new)| is_new.then_some(file));
        let written: Vec<String> = written.collect();
        history::start_afresh(&written)?;
        app.announce("tests");
        Ok((StatusCode::CREATED, Json(json!({ "files": written }))))
    })
    .await
}
