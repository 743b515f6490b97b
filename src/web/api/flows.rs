//! Lists and creates shared flows. They are read, saved and deleted by the routes of tests.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};

use super::{Body, Shared, drafts, on_disk};
use crate::basics::slashed;
use crate::spec::{TESTS_FOLDER, decode};
use crate::store::{self, TestFile};
use crate::web::problem::{Answer, Problem};

const FOLDER: &str = "tests-specs/flows";

#[derive(Serialize)]
pub struct Flow {
    file: String,
    /// What to write after `Before:`.
    name: String,
    /// The titles of the tests that use it.
    used_by: Vec<String>,
}

impl Flow {
    fn new((file, used_by): (String, Vec<String>)) -> Self {
        let below = file[TESTS_FOLDER.len()..].trim_start_matches('/');
        let name = below.rsplit_once('.').map_or(below, |(stem, _)| stem);
        Self {
            name: name.to_owned(),
            file,
            used_by,
        }
    }
}

pub async fn list() -> Answer<Json<Vec<Flow>>> {
    on_disk(|| {
        let tests = store::survey_tests()?;
        let in_folder = std::fs::read_dir(FOLDER).into_iter().flatten().flatten();
        let unused = in_folder
            .map(|entry| entry.path())
            .filter(|path| !tests.contains_key(path));
        let mut flows: BTreeMap<String, Vec<String>> =
            unused.map(|path| (slashed(&path), Vec::new())).collect();
        for test in tests.values().flatten() {
            for (_, file) in &test.flows {
                flows
                    .entry(slashed(file))
                    .or_default()
                    .push(test.title.clone());
            }
        }
        flows.retain(|file, _| TestFile::named(file).is_ok());
        Ok(Json(flows.into_iter().map(Flow::new).collect()))
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct New {
    name: String,
    text: String,
}

pub async fn create(State(app): Shared, body: Body<New>) -> Answer<(StatusCode, Json<Flow>)> {
    let Json(New { name, text }) = body?;
    on_disk(move || {
        let text = decode(text.as_bytes());
        if name.trim().is_empty() || text.trim().is_empty() {
            return Err(Problem::unusable("A shared flow needs a name and some steps."));
        }
        if !matches!(drafts::read(None, &text), Ok(None)) {
            return Err(Problem::unusable(
                "A shared flow holds only steps. Take out labels such as “Entry URL:” and “Validations:”.",
            ));
        }
        let file = TestFile::create_in(FOLDER, &name, &format!("{}\n", text.trim_end()))?;
        app.announce("tests");
        let flow = Flow::new((file.name().to_owned(), Vec::new()));
        Ok((StatusCode::CREATED, Json(flow)))
    })
    .await
}
