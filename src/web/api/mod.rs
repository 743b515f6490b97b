//! The JSON API's routes. `openapi.json` describes them.

mod cases;
mod changes;
mod drafts;
mod flows;
mod mail;
mod models;
mod project;
mod ready_made;
mod recorder;
mod runs;
mod specs;

use std::sync::Arc;

use axum::extract::State;
use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::http::header::CONTENT_TYPE;
use axum::routing::{delete, get, post, put};
use axum::{Json, Router};

pub use models::LastCheck;

use super::App;
use super::problem::{Answer, Problem};

const DESCRIPTION: &str = include_str!("openapi.json");

type Shared = State<Arc<App>>;
/// Extractors whose refusals become problems like any other.
type Body<T> = Result<Json<T>, JsonRejection>;
type Parameters<T> = Result<axum::extract::Query<T>, QueryRejection>;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route(
            "/api/openapi.json",
            get(async || ([(CONTENT_TYPE, "application/json")], DESCRIPTION)),
        )
        .route("/api/project", get(project::describe))
        .route("/api/project/base-url", put(project::set_base_url))
        .route("/api/project/entry-url", post(project::start_at))
        .route(
            "/api/model",
            get(models::describe)
                .put(models::connect)
                .delete(models::forget),
        )
        .route("/api/model/check", post(models::check))
        .route("/api/model/local", get(models::local))
        .route(
            "/api/ready-made",
            get(ready_made::list).post(ready_made::add),
        )
        .route("/api/flows", get(flows::list).post(flows::create))
        .route("/api/events", get(project::events))
        .route("/api/tests", get(specs::list).post(specs::create))
        .route(
            "/api/tests/{*file}",
            get(specs::read).put(specs::save).delete(specs::delete),
        )
        .route(
            "/api/proposals/{*file}",
            post(specs::accept).delete(specs::discard),
        )
        .route("/api/changes", get(changes::list))
        .route("/api/changes/acceptance", post(changes::accept))
        .route("/api/cases", get(cases::list))
        .route(
            "/api/cases/{id}/approval",
            post(cases::approve).delete(cases::reject),
        )
        .route("/api/drafts", post(drafts::review))
        .route(
            "/api/recorder",
            get(recorder::read)
                .post(recorder::start)
                .delete(recorder::discard),
        )
        .route("/api/recorder/commands", post(recorder::command))
        .route("/api/recorder/events", get(recorder::events))
        .route("/api/runs", get(runs::list).post(runs::start))
        .route("/api/runs/{id}", get(runs::read))
        .route("/api/runs/{id}/report", get(runs::single_report))
        .route("/api/runs/{id}/files/{*path}", get(runs::file))
        .route("/api/live", get(runs::watch).delete(runs::stop))
        .route(
            "/api/mailboxes",
            get(mail::mailboxes).post(mail::create_mailbox),
        )
        .route("/api/mailboxes/{name}", delete(mail::delete_mailbox))
        .route("/api/mail-connection", get(mail::connection))
        .route("/api/mails", get(mail::list).delete(mail::delete_many))
        .route("/api/mails/{id}", get(mail::read).delete(mail::delete))
        .route("/api/mails/{id}/html", get(mail::html))
}

async fn on_disk<T: Send + 'static>(
    work: impl FnOnce() -> Answer<T> + Send + 'static,
) -> Answer<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(Problem::ours)?
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::config::{MailSettings, Settings};
    use crate::mail::MailService;

    /// Methods and the shapes of answers are checked against the running server, end to end.
    #[tokio::test]
    async fn the_description_has_every_route_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let settings = MailSettings {
            smtp_port: 0,
            api_port: 0,
            ..Settings::default().mail
        };
        let mail = MailService::open(&settings, folder.path()).await.unwrap();
        // A router tells its paths only in its debug form.
        let routers = format!("{:?}{:?}", routes(), mail.routes());
        let served = routers.split('"').filter(|text| text.starts_with("/api/"));
        let served: BTreeSet<_> = served.map(|path| path.replace('*', "")).collect();
        let description: serde_json::Value = serde_json::from_str(DESCRIPTION).unwrap();
        let described = description["paths"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect();
        assert_eq!(served, described);
    }
}
