//! The project's settings, and the stream that tells open pages what changed.

use std::convert::Infallible;

use axum::Json;
use axum::extract::State;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures::{Stream, StreamExt, stream};
use serde::{Deserialize, Serialize};

use super::{Body, Shared, on_disk};
use crate::basics::{environment_variable, without_secrets};
use crate::config::{SETTINGS_FILE, web_address};
use crate::web::App;
use crate::web::problem::{Answer, Problem};
use crate::{model, store};

#[derive(Serialize)]
pub struct Project {
    name: String,
    version: &'static str,
    base_url: Option<String>,
    model: Option<String>,
    /// Why the settings, or the model that they name, cannot be used.
    problem: Option<String>,
    mail_advice: String,
    smtp_port: Option<u16>,
    /// The id of the run under way.
    running: Option<String>,
}

fn project(app: &App) -> Answer<Json<Project>> {
    let mut project = Project {
        name: std::env::current_dir()?
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        version: env!("CARGO_PKG_VERSION"),
        base_url: None,
        model: None,
        problem: None,
        mail_advice: app.post.advice(),
        smtp_port: app.post.smtp_address().map(|address| address.port()),
        running: app.runner.running_id(),
    };
    match (app.settings)() {
        Err(error) => project.problem = Some(error.to_string()),
        Ok(settings) => {
            project.base_url = settings.base_url.map(|url| without_secrets(&url).into());
            match model::choose(&settings.model, &environment_variable) {
                Ok(models) => project.model = models.map(|models| models.actor.name().to_owned()),
                Err(error) => project.problem = Some(error.to_string()),
            }
        }
    }
    Ok(Json(project))
}

pub async fn describe(State(app): Shared) -> Answer<Json<Project>> {
    on_disk(move || project(&app)).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Address {
    url: String,
}

pub async fn set_base_url(State(app): Shared, body: Body<Address>) -> Answer<Json<Project>> {
    let url = web_address(body?.url.trim()).map_err(|expected| {
        Problem::unusable(format!("That is not a web address. Write {expected}."))
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Problem::unusable(format!(
            "{SETTINGS_FILE} is no place for a password. Leave it out, and set PROOFWALK_BASIC_AUTH."
        )));
    }
    on_disk(move || {
        store::save_base_url(&url)?;
        if (app.settings)()?.base_url != Some(url) {
            return Err(Problem::conflict(format!(
                "It is saved in {SETTINGS_FILE}, but not in use: the dashboard was started with --base-url or \
                 PROOFWALK_BASE_URL. Start it again without that."
            )));
        }
        project(&app)
    })
    .await
}

/// Each event names a topic to fetch again, so one that is missed costs nothing after the next.
pub async fn events(State(app): Shared) -> Sse<impl Stream<Item = Result<Event, Infallible>>> {
    let sources = (app.changes.subscribe(), app.post.archive().subscribe());
    let topics = stream::unfold(sources, |(mut changes, mut arrivals)| async move {
        let topic = tokio::select! {
            topic = changes.recv() => topic.unwrap_or("all"),
            _ = arrivals.recv() => "mail",
        };
        Some((topic, (changes, arrivals)))
    });
    // The first lets a page that lost its connection catch up.
    let topics = stream::iter(["all"]).chain(topics);
    Sse::new(topics.map(|topic| Ok(Event::default().data(topic)))).keep_alive(KeepAlive::default())
}
