//! Starts, watches and stops runs, and serves what they left.

use std::fs;
use std::path::PathBuf;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Body, Shared, on_disk};
use crate::report;
use crate::run::Options;
use crate::spec::{Test, file_and_row};
use crate::store::{self, TestFile, run_file};
use crate::web::history::run_folder;
use crate::web::problem::{Answer, Problem};
use crate::web::runner::{self, Live};

pub async fn list(State(app): Shared) -> Answer<Response> {
    on_disk(move || {
        let runs = app.history.runs();
        Ok(Json(runs.iter().map(AsRef::as_ref).collect::<Vec<_>>()).into_response())
    })
    .await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wanted {
    /// With none, all tests run.
    #[serde(default)]
    files: Vec<String>,
    /// As `proofwalk score` does.
    #[serde(default)]
    plant_faults: bool,
}

/// The tests that can be read, and a warning for each file that cannot.
fn load(files: &[String]) -> Answer<(Vec<Test>, Vec<String>)> {
    let mut paths = Vec::new();
    for file in files {
        TestFile::named(file_and_row(file).0)?;
        paths.push(PathBuf::from(file));
    }
    let error = match store::load_with_warnings(&paths) {
        Ok(loaded) => return Ok(loaded),
        Err(error) => error,
    };
    let mut readable = store::survey_tests()?;
    readable.retain(|_, test| test.is_ok());
    let is_readable = |file: &&String| readable.contains_key(&PathBuf::from(file_and_row(file).0));
    let rest: Vec<PathBuf> = match files {
        [] => readable.keys().cloned().collect(),
        files => files
            .iter()
            .filter(is_readable)
            .map(PathBuf::from)
            .collect(),
    };
    if rest.is_empty() {
        return Err(error.into());
    }
    let (tests, mut warnings) = store::load_with_warnings(&rest)?;
    warnings.extend(runner::left_out(error));
    Ok((tests, warnings))
}

pub async fn start(State(app): Shared, body: Body<Wanted>) -> Answer<(StatusCode, Json<Value>)> {
    let Json(wanted) = body?;
    on_disk(move || {
        let (tests, warnings) = load(&wanted.files)?;
        let options = match wanted.plant_faults {
            true => Options::planting(),
            false => Options::default(),
        };
        let id = runner::start(&app, tests, warnings, options)?;
        Ok((StatusCode::ACCEPTED, Json(json!({ "id": id }))))
    })
    .await
}

pub async fn watch(State(app): Shared) -> Answer<Json<Option<Live>>> {
    on_disk(move || Ok(Json(app.runner.watch()))).await
}

pub async fn stop(State(app): Shared) -> StatusCode {
    app.runner.stop();
    StatusCode::NO_CONTENT
}

fn folder_of(id: &str) -> Answer<PathBuf> {
    run_folder(id)
        .ok_or_else(|| Problem::missing(format!("There is no run {id:?}. Old runs are pruned.")))
}

pub async fn read(State(app): Shared, Path(id): Path<String>) -> Answer<Json<Value>> {
    on_disk(move || {
        let unfinished = || {
            Ok(Json(
                json!({ "running": true, "exit_status": null, "result": null }),
            ))
        };
        // A run that has only just begun has written nothing yet.
        if app.runner.running_id().as_ref() == Some(&id) {
            return unfinished();
        }
        let folder = folder_of(&id)?;
        if store::is_running(&folder) {
            return unfinished();
        }
        let result = store::read_run(&folder)?;
        Ok(Json(
            json!({ "running": false, "exit_status": result.exit_status(), "result": result }),
        ))
    })
    .await
}

pub async fn single_report(Path(id): Path<String>) -> Answer<Response> {
    on_disk(move || {
        let folder = folder_of(&id)?;
        if store::is_running(&folder) {
            return Err(Problem::conflict(
                "The run is still going. Wait for it to end.",
            ));
        }
        let page = report::single_file(&folder, &store::read_run(&folder)?)?;
        let headers = [
            (header::CONTENT_TYPE, "text/html; charset=utf-8".to_owned()),
            (
                header::CONTENT_DISPOSITION,
                format!("attachment; filename=\"proofwalk-{id}.html\""),
            ),
        ];
        Ok((headers, page).into_response())
    })
    .await
}

pub async fn file(Path((id, name)): Path<(String, String)>) -> Answer<Response> {
    on_disk(move || {
        let folder = folder_of(&id)?;
        let is_report = name == run_file::REPORT;
        // A killed run leaves only its log.
        if is_report && !folder.join(&name).exists() && !store::is_running(&folder) {
            report::write_all(&folder, &store::read_run(&folder)?)?;
        }
        let path = store::attachment_path(&folder, &name)
            .ok_or_else(|| Problem::missing(format!("This run has no file {name:?}.")))?;
        let is_mail = name.ends_with("-mail.html");
        let kind = match name.rsplit('.').next() {
            _ if is_report || is_mail => "text/html; charset=utf-8",
            Some("jpg") => "image/jpeg",
            Some("png") => "image/png",
            _ => "text/plain; charset=utf-8",
        };
        // The report states the rest of its policy itself.
        let policy = if is_report {
            "frame-ancestors 'self'".to_owned()
        } else if is_mail {
            super::mail::page_policy()
        } else {
            "sandbox".to_owned()
        };
        let headers = [
            (header::CONTENT_TYPE, kind.to_owned()),
            (header::CONTENT_SECURITY_POLICY, policy),
        ];
        Ok((headers, fs::read(path)?).into_response())
    })
    .await
}
