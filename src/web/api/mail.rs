//! Mailboxes and their mail. Raw mail and attachments come from Mailpit's routes.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Body, Parameters, Shared, on_disk};
use crate::mail::{
    Archive, MailError, Mailbox, PAGE_POLICY, Page, Recipe, Selection, StoredMail, inert,
    links_in_text,
};
use crate::web::history::{Delivery, delivery_of};
use crate::web::problem::{Answer, Problem};

const DEFAULT_LIMIT: usize = 50;
/// It holds even when the mail is opened outside its frame. A link opens a new tab.
const SANDBOX: &str = "sandbox allow-popups allow-popups-to-escape-sandbox; frame-ancestors 'self'";

async fn with_archive<T: Send + 'static>(
    State(app): &Shared,
    work: impl FnOnce(Archive) -> Result<T, MailError> + Send + 'static,
) -> Answer<T> {
    let archive = app.post.archive();
    on_disk(move || Ok(work(archive)?)).await
}

#[derive(Serialize)]
pub struct Connection {
    advice: String,
    smtp_port: Option<u16>,
    api_port: Option<u16>,
    recipes: Vec<Recipe>,
    troubles: Vec<String>,
}

pub async fn connection(State(app): Shared) -> Json<Connection> {
    Json(Connection {
        advice: app.post.advice(),
        smtp_port: app.post.smtp_address().map(|address| address.port()),
        api_port: app.post.api_port(),
        recipes: app.post.recipes(),
        troubles: app.post.troubles(),
    })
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

pub async fn create_mailbox(app: Shared, body: Body<Named>) -> Answer<(StatusCode, Json<Mailbox>)> {
    let Json(Named { name }) = body?;
    let made = with_archive(&app, move |archive| archive.create_mailbox(&name)).await?;
    app.announce("mail");
    Ok((StatusCode::CREATED, Json(made)))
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

/// Unknown parameters are refused, since a misspelt one would widen what is deleted.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Deletion {
    #[serde(default)]
    mailbox: String,
    #[serde(default)]
    search: String,
    #[serde(default)]
    all: bool,
}

pub async fn delete_many(app: Shared, deletion: Parameters<Deletion>) -> Answer<Json<Value>> {
    let Query(deletion) = deletion?;
    if !deletion.all && deletion.search.trim().is_empty() {
        return Err(Problem::unusable("give search=WORDS, or all=true"));
    }
    let delete = move |archive: Archive| {
        archive.delete_all(Selection {
            mailbox: Some(deletion.mailbox.as_str()).filter(|name| !name.is_empty()),
            search: &deletion.search,
        })
    };
    let deleted = with_archive(&app, delete).await?;
    app.announce("mail");
    Ok(Json(json!({ "deleted": deleted })))
}

#[derive(Serialize)]
pub struct Opened {
    #[serde(flatten)]
    mail: StoredMail,
    text_links: Vec<String>,
    came_to: Option<Delivery>,
}

async fn stored(app: &Shared, id: String) -> Answer<StoredMail> {
    with_archive(app, move |archive| archive.read(&archive.resolve(&id)?)).await
}

pub async fn read(app: Shared, Path(id): Path<String>) -> Answer<Json<Opened>> {
    let mail = stored(&app, id).await?;
    on_disk(move || {
        let came_to = delivery_of(&mail.summary, &app.history.runs());
        let links = links_in_text(mail.text.as_deref().unwrap_or_default());
        let text_links = links.into_iter().map(|link| link.url).collect();
        Ok(Json(Opened {
            mail,
            text_links,
            came_to,
        }))
    })
    .await
}

pub async fn delete(app: Shared, Path(id): Path<String>) -> Answer<StatusCode> {
    with_archive(&app, move |archive| archive.delete(&archive.resolve(&id)?)).await?;
    app.announce("mail");
    Ok(StatusCode::NO_CONTENT)
}

pub async fn html(app: Shared, Path(id): Path<String>) -> Answer<Response> {
    let html = stored(&app, id)
        .await?
        .html
        .ok_or_else(|| Problem::missing("This mail has no HTML."))?;
    let page = format!("<!doctype html>{}", inert(&html));
    Ok((
        [(header::CONTENT_SECURITY_POLICY, page_policy())],
        Html(page),
    )
        .into_response())
}

pub fn page_policy() -> String {
    format!("{SANDBOX}; {PAGE_POLICY}")
}
