//! Mailpit's `/api/v1` routes over the archive, so that test code written for Mailpit keeps working.

mod shapes;
#[cfg(test)]
mod tests;

use axum::body::Bytes;
use axum::extract::{Path, Query, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::sorter::Sorter;
use super::{Archive, MailError, MailService, Selection, StoredMail, providers};

/// How often anything has connected to the sink, for a reader to explain a silence with.
pub(super) const CONNECTIONS_HEADER: &str = "x-proofwalk-connections";
/// How many troubles the sink has had, and the latest of them, as percent-encoded JSON.
pub(super) const TROUBLES_HEADER: &str = "x-proofwalk-troubles";
/// The recipients of the deliveries that are under way, in the same form.
pub(super) const UNDER_WAY_HEADER: &str = "x-proofwalk-under-way";
const RECIPIENTS_TOLD: usize = 20;
const TROUBLES_TOLD: usize = 2;
const TOLD_ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
const DEFAULT_LIMIT: usize = 50;
/// What a mail holds must never run as a page of this origin.
const INERT: [(header::HeaderName, &str); 2] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "sandbox; default-src 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
];

/// The routes check neither Host, Origin nor token: the server that mounts them must.
pub(super) fn mailpit_routes(archive: Archive) -> Router {
    Router::new()
        .route("/api/v1/messages", get(list).delete(delete_listed))
        .route("/api/v1/search", get(search).delete(delete_found))
        .route("/api/v1/message/{id}", get(message))
        .route("/api/v1/message/{id}/raw", get(raw))
        .route("/api/v1/message/{id}/headers", get(headers))
        .route("/api/v1/message/{id}/part/{part}", get(part))
        .with_state(archive.searching_like_mailpit())
}

impl MailService {
    /// `mailpit_routes` for this service's mail, with its sending route and what only its sink knows.
    pub fn routes(&self) -> Router {
        let (service, intake) = (self.clone(), self.intake.clone());
        let send = post(move |request| providers::answer(intake, request));
        let routes = mailpit_routes(self.archive()).route("/api/v1/send", send);
        routes.layer(from_fn(move |request: Request, next: Next| {
            // Before the mail is listed, so that a delivery which ends meanwhile is in one of the two.
            let told = service.smtp_address().map(|_| told(&service.sorter));
            async move {
                let mut response = next.run(request).await;
                response.headers_mut().extend(told.unwrap_or_default());
                response
            }
        }))
    }
}

fn told(sorter: &Sorter) -> HeaderMap {
    let (traffic, mut headers) = (sorter.traffic(), HeaderMap::new());
    headers.insert(CONNECTIONS_HEADER, traffic.connections.into());
    // Clients bound the size of a header.
    let latest = Vec::from_iter(traffic.troubles.iter().take(TROUBLES_TOLD));
    let mut under_way = sorter.under_way.recipients();
    if under_way.len() > RECIPIENTS_TOLD {
        under_way = vec![None];
    }
    for (name, json) in [
        (TROUBLES_HEADER, json!([traffic.troubles_noted, latest])),
        (UNDER_WAY_HEADER, json!(under_way)),
    ] {
        let escaped = utf8_percent_encode(&json.to_string(), TOLD_ESCAPED).to_string();
        if let Ok(value) = escaped.parse() {
            headers.insert(name, value);
        }
    }
    headers
}

type Answer<T> = Result<T, (StatusCode, String)>;

#[derive(Deserialize)]
struct Listing {
    #[serde(default)]
    query: String,
    #[serde(default)]
    start: usize,
    limit: Option<usize>,
}

impl Listing {
    fn selection(&self) -> Selection<'_> {
        Selection {
            mailbox: None,
            search: &self.query,
        }
    }

    fn with_query(self) -> Answer<Self> {
        if self.query.trim().is_empty() {
            return Err((
                StatusCode::BAD_REQUEST,
                "no search query: add ?query=WORDS".to_owned(),
            ));
        }
        Ok(self)
    }

    async fn page(self, archive: Archive) -> Answer<Json<Value>> {
        let limit = match self.limit {
            Some(0) => usize::MAX,
            limit => limit.unwrap_or(DEFAULT_LIMIT),
        };
        on_disk(move || {
            Ok(Json(shapes::page(
                &archive.list(self.selection(), self.start, limit)?,
                self.start,
            )))
        })
        .await
    }
}

/// Unknown fields are refused, since a misspelt `IDs` would otherwise mean "all".
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Deletion {
    #[serde(rename = "IDs", alias = "ids", alias = "Ids")]
    ids: Option<Vec<String>>,
}

async fn on_disk<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, MailError> + Send + 'static,
) -> Answer<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|panic| (StatusCode::INTERNAL_SERVER_ERROR, panic.to_string()))?
        .map_err(|error| {
            let status = match error {
                MailError::NoSuchMail(_) => StatusCode::NOT_FOUND,
                MailError::Search(_) => StatusCode::BAD_REQUEST,
                _ => StatusCode::INTERNAL_SERVER_ERROR,
            };
            (status, error.to_string())
        })
}

async fn read(archive: Archive, id: String) -> Answer<StoredMail> {
    on_disk(move || archive.read(&archive.resolve(&id)?)).await
}

async fn list(
    State(archive): State<Archive>,
    Query(listing): Query<Listing>,
) -> Answer<Json<Value>> {
    Listing {
        query: String::new(),
        ..listing
    }
    .page(archive)
    .await
}

async fn search(
    State(archive): State<Archive>,
    Query(listing): Query<Listing>,
) -> Answer<Json<Value>> {
    listing.with_query()?.page(archive).await
}

async fn delete_listed(State(archive): State<Archive>, body: Bytes) -> Answer<&'static str> {
    let deletion = match body.trim_ascii() {
        [] => Deletion::default(),
        json => serde_json::from_slice(json).map_err(|cause| {
            (
                StatusCode::BAD_REQUEST,
                format!("send {{\"IDs\": [...]}}, or no body to delete all mail: {cause}"),
            )
        })?,
    };
    on_disk(move || {
        let ids = deletion.ids.unwrap_or_default();
        if ids.is_empty() {
            archive.delete_all(Selection::default())?;
        }
        for id in ids {
            match archive.delete(&id) {
                Ok(()) | Err(MailError::NoSuchMail(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok("ok")
    })
    .await
}

async fn delete_found(
    State(archive): State<Archive>,
    Query(listing): Query<Listing>,
) -> Answer<&'static str> {
    let listing = listing.with_query()?;
    on_disk(move || archive.delete_all(listing.selection()).map(|_| "ok")).await
}

async fn message(State(archive): State<Archive>, Path(id): Path<String>) -> Answer<Json<Value>> {
    Ok(Json(shapes::message(&read(archive, id).await?)))
}

async fn headers(State(archive): State<Archive>, Path(id): Path<String>) -> Answer<Json<Value>> {
    Ok(Json(shapes::headers(&read(archive, id).await?)))
}

async fn raw(State(archive): State<Archive>, Path(id): Path<String>) -> Answer<Response> {
    let text = [(header::CONTENT_TYPE, "text/plain; charset=utf-8")];
    Ok((INERT, text, read(archive, id).await?.raw).into_response())
}

async fn part(
    State(archive): State<Archive>,
    Path((id, part)): Path<(String, String)>,
) -> Answer<Response> {
    let mut attachments = read(archive, id).await?.attachments.into_iter();
    let file = attachments.find(|file| file.part == part);
    let file = file.ok_or_else(|| {
        (
            StatusCode::NOT_FOUND,
            format!("this mail has no attachment {part:?}"),
        )
    })?;
    let name = utf8_percent_encode(&file.file_name, NON_ALPHANUMERIC)
        .to_string()
        .replace("%2E", ".");
    let described = [
        (header::CONTENT_TYPE, file.content_type),
        (
            header::CONTENT_DISPOSITION,
            format!("attachment; filename*=UTF-8''{name}"),
        ),
    ];
    Ok((INERT, described, file.content).into_response())
}
