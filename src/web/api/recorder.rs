//! Starts, steers and shows the recording of a test by clicking.

use std::convert::Infallible;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures::{Stream, stream};
use serde::Deserialize;

use super::{Body, Shared, on_disk};
use crate::web::problem::{Answer, Problem};
use crate::web::recorder::{self, Command, Script, View};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Start {
    entry_url: Option<String>,
    file: Option<String>,
    /// How many of the file's lines to go through first; by default, all.
    after: Option<usize>,
}

pub async fn start(State(app): Shared, body: Body<Start>) -> Answer<(StatusCode, Json<View>)> {
    let Json(Start {
        entry_url,
        file,
        after,
    }) = body?;
    on_disk(move || {
        let (script, lines) = match (entry_url, file) {
            (Some(entry_url), None) => (Script::new(&entry_url), Vec::new()),
            (None, Some(file)) => Script::of_file(&file)?,
            _ => return Err(Problem::unusable("Give either entry_url or file.")),
        };
        let done = after.unwrap_or(lines.len());
        Ok((
            StatusCode::CREATED,
            Json(recorder::start(&app, script, lines, done)?),
        ))
    })
    .await
}

pub async fn read(State(app): Shared) -> Json<Option<View>> {
    Json(
        app.recorder
            .current()
            .map(|handle| handle.view.borrow().clone()),
    )
}

pub async fn discard(State(app): Shared) -> StatusCode {
    app.recorder.discard().await;
    StatusCode::NO_CONTENT
}

pub async fn command(State(app): Shared, body: Body<Command>) -> Answer<Json<View>> {
    let Json(command) = body?;
    Ok(Json(app.recorder.expected()?.order(command).await?))
}

/// A watcher that falls behind gets only the newest view and picture.
pub async fn events(
    State(app): Shared,
) -> Answer<Sse<impl Stream<Item = Result<Event, Infallible>>>> {
    let handle = app.recorder.expected()?;
    let (mut view, mut screen) = (handle.view, handle.screen);
    view.mark_changed();
    screen.mark_changed();
    let events = stream::unfold((view, screen), |(mut view, mut screen)| async move {
        let is_a_view = tokio::select! {
            biased;
            changed = view.changed() => changed.map(|()| true),
            changed = screen.changed() => changed.map(|()| false),
        };
        let event = match is_a_view.ok()? {
            true => Event::default()
                .event("view")
                .json_data(&*view.borrow_and_update())
                .ok()?,
            false => Event::default()
                .event("picture")
                .data(&*screen.borrow_and_update()),
        };
        Some((Ok(event), (view, screen)))
    });
    Ok(Sse::new(events).keep_alive(KeepAlive::default()))
}
