//! The project's settings, and the stream that tells open pages what changed.

use std::convert::Infallible;

use axum::Json;
use axum::extract::State;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures::{Stream, StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::{Body, Shared, on_disk};
use crate::basics::{environment_variable, without_secrets};
use crate::config::{SETTINGS_FILE, site_and_path, web_address};
use crate::steps::Text;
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
            project.base_url = settings.base_url.map(|url| {
                let mut shown = without_secrets(&url);
                shown.set_query(url.query());
                shown.into()
            });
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

fn typed_address(text: &str) -> Answer<Url> {
    let url = web_address(text.trim()).map_err(|expected| {
        Problem::unusable(format!("That is not a web address. Write {expected}."))
    })?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Problem::unusable(format!(
            "{SETTINGS_FILE} is no place for a password. Leave it out, and set PROOFWALK_BASIC_AUTH."
        )));
    }
    Ok(url)
}

fn save_base_url(app: &App, url: Url) -> Answer<()> {
    store::save_base_url(&url)?;
    if (app.settings)()?.base_url != Some(url) {
        return Err(Problem::conflict(format!(
            "It is saved in {SETTINGS_FILE}, but not in use: the dashboard was started with --base-url or \
             PROOFWALK_BASE_URL. Start it again without that."
        )));
    }
    Ok(())
}

pub async fn set_base_url(State(app): Shared, body: Body<Address>) -> Answer<Json<Project>> {
    let url = typed_address(&body?.url)?;
    on_disk(move || {
        save_base_url(&app, url)?;
        project(&app)
    })
    .await
}

/// The entry URL of a page that someone pasted. Its site becomes the app's address, if there is none yet.
pub fn entry_url_for(app: &App, typed: &str) -> Answer<String> {
    let (base_url, typed) = ((app.settings)()?.base_url, typed.trim());
    let page = match &base_url {
        Some(base) if typed.starts_with('/') => base.join(typed).map_err(Problem::unusable)?,
        _ => typed_address(typed)?,
    };
    let (site, path) = site_and_path(&page);
    match base_url {
        None => save_base_url(app, site).map(|()| path),
        Some(base) if base.origin() != page.origin() => Ok(page.into()),
        Some(base) if typed.starts_with('/') || path.starts_with(base.path()) => Ok(path),
        Some(_) => Ok(page.into()),
    }
}

/// The same for a first test, whose page is on the app whatever its address was before.
pub async fn start_at(State(app): Shared, body: Body<Address>) -> Answer<Json<Value>> {
    let page = typed_address(&body?.url)?;
    on_disk(move || {
        if (app.settings)()?
            .base_url
            .is_some_and(|base| base.origin() != page.origin())
        {
            save_base_url(&app, site_and_path(&page).0)?;
        }
        let entry_url = entry_url_for(&app, page.as_str())?;
        Ok(Json(json!({ "entry_url": Text::literal(&entry_url).0 })))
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
