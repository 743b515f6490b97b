//! Mailboxes and their mail. Raw mail and attachments come from Mailpit's routes.

use std::sync::LazyLock;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Body, Parameters, Shared, on_disk};
use crate::basics::pattern;
use crate::mail::{Archive, MailError, Mailbox, Page, Selection, StoredMail};
use crate::web::history::{Delivery, delivery_of};
use crate::web::problem::{Answer, Problem};

const DEFAULT_LIMIT: usize = 50;
/// No scripts, no forms and no loads, even when opened outside its frame. A link opens a new tab.
const MAIL_POLICY: &str = "sandbox allow-popups allow-popups-to-escape-sandbox; default-src 'none'; \
    img-src data:; font-src data:; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'self'";
const MAIL_START: &str =
    r#"<!doctype html><base target="_blank"><style>body{font-family:sans-serif}</style>"#;

async fn with_archive<T: Send + 'static>(
    State(app): &Shared,
    work: impl FnOnce(Archive) -> Result<T, MailError> + Send + 'static,
) -> Answer<T> {
    let archive = app.post.archive();
    on_disk(move || Ok(work(archive)?)).await
}

pub async fn mailboxes(app: Shared) -> Answer<Json<Vec<Mailbox>>> {
    with_archive(&app, |archive| archive.mailboxes())
        .await
        .map(Json)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Named {
    name: String,
}

pub async fn create_mailbox(app: Shared, body: Body<Named>) -> Answer<(StatusCode, Json<Value>)> {
    let Json(Named { name }) = body?;
    let name = with_archive(&app, move |archive| archive.create_mailbox(&name)).await?;
    app.announce("mail");
    Ok((StatusCode::CREATED, Json(json!({ "name": name }))))
}

pub async fn delete_mailbox(app: Shared, Path(name): Path<String>) -> Answer<StatusCode> {
    with_archive(&app, move |archive| archive.delete_mailbox(&name)).await?;
    app.announce("mail");
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
pub struct Listing {
    mailbox: Option<String>,
    #[serde(default)]
    search: String,
    #[serde(default)]
    start: usize,
    limit: Option<usize>,
}

pub async fn list(app: Shared, listing: Parameters<Listing>) -> Answer<Json<Page>> {
    let Query(listing) = listing?;
    let page = move |archive: Archive| {
        let selection = Selection {
            mailbox: listing.mailbox.as_deref().filter(|name| !name.is_empty()),
            search: &listing.search,
        };
        archive.list(
            selection,
            listing.start,
            listing.limit.unwrap_or(DEFAULT_LIMIT),
        )
    };
    with_archive(&app, page).await.map(Json)
}

#[derive(Serialize)]
pub struct Opened {
    #[serde(flatten)]
    mail: StoredMail,
    came_to: Option<Delivery>,
}

async fn stored(app: &Shared, id: String) -> Answer<StoredMail> {
    with_archive(app, move |archive| archive.read(&archive.resolve(&id)?)).await
}

pub async fn read(app: Shared, Path(id): Path<String>) -> Answer<Json<Opened>> {
    let mail = stored(&app, id).await?;
    on_disk(move || {
        let came_to = delivery_of(&mail.summary, &app.history.runs());
        Ok(Json(Opened { mail, came_to }))
    })
    .await
}

pub async fn delete(app: Shared, Path(id): Path<String>) -> Answer<StatusCode> {
    with_archive(&app, move |archive| archive.delete(&archive.resolve(&id)?)).await?;
    app.announce("mail");
    Ok(StatusCode::NO_CONTENT)
}

pub async fn html(app: Shared, Path(id): Path<String>) -> Answer<Response> {
    // A policy does not stop `<link rel=preconnect>`, nor the early connection of a frame.
    static CONNECTS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)<(?:link|i?frame|meta)([\s/>])"));
    let html = stored(&app, id)
        .await?
        .html
        .ok_or_else(|| Problem::missing("This mail has no HTML."))?;
    let page = format!("{MAIL_START}{}", CONNECTS.replace_all(&html, "<wbr$1"));
    Ok(([(header::CONTENT_SECURITY_POLICY, MAIL_POLICY)], Html(page)).into_response())
}
