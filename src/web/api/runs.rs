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
}

pub async fn start(State(app): Shared, body: Body<Wanted>) -> Answer<(StatusCode, Json<Value>)> {
    let Json(wanted) = body?;
    on_disk(move || {
        let paths = wanted
            .files
            .iter()
            .map(|file| Ok(TestFile::named(file)?.path().to_owned()));
        let (tests, warnings) = store::load_with_warnings(&paths.collect::<Answer<Vec<_>>>()?)?;
        let id = runner::start(&app, tests, warnings)?;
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
