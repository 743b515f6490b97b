//! HTTP for the providers' routes: who may call, how much is read, and which provider answers.

use std::net::IpAddr;
use std::sync::Arc;

use axum::body::{BodyDataStream, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use futures::StreamExt;
use serde_json::json;
use tokio::time::timeout;

use super::connections::{Connections, carry};
use super::{Answer, Call, Fault, Intake, PROVIDERS, Refusal};
use crate::basics::{percent_decoded, shorten};
use crate::mail::MailError;
use crate::mail::listener::{Listener, Service};
use crate::mail::sink::Limits;

/// Most senders read no answer until they have sent everything, so this many times the limit is discarded.
const OVERSIZE_PATIENCE: usize = 4;

pub fn listen(bind: Option<IpAddr>, port: u16, intake: Arc<Intake>) -> Result<Listener, MailError> {
    let service = Service {
        flag: "--mail-api-port",
        most_connections: intake.limits.connections,
        busy_answer: |trouble| {
            format!(
                "HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{trouble}",
                trouble.len()
            )
        },
    };
    let (sorter, idle) = (intake.sorter.clone(), intake.limits.idle);
    let routes = Router::new().fallback(move |request| admit(intake, request));
    let server = Connections::served_by(routes);
    let serve = move |stream| carry(stream, server.clone(), idle);
    Listener::start(bind, port, service, sorter, serve)
}

/// A browser names the page in every POST, even to the page's own host, and no mail library does.
async fn admit(intake: Arc<Intake>, request: Request) -> Response {
    if !request.headers().contains_key(header::ORIGIN)
        && !request.headers().contains_key("sec-fetch-site")
    {
        return answer(intake, request).await;
    }
    let message = "web pages cannot send mail here; send it from the app's server";
    intake.sorter.note_trouble(message);
    discard_unread(request, intake.limits);
    general_refusal(StatusCode::FORBIDDEN, message)
}

pub async fn answer(intake: Arc<Intake>, request: Request) -> Response {
    let parts = request.uri().path().split('/');
    let path: Vec<_> = (parts.filter(|part| !part.is_empty()).map(percent_decoded)).collect();
    let small: Vec<_> = path.iter().map(|part| part.to_lowercase()).collect();
    let small: Vec<_> = small.iter().map(String::as_str).collect();
    let found = PROVIDERS
        .iter()
        .find_map(|provider| Some((provider, (provider.route)(request.method(), &small)?)));
    let Some((provider, handler)) = found else {
        let path = shorten(request.uri().path(), 100);
        let unknown = format!("there is no route {} {path}", request.method());
        intake
            .sorter
            .note_trouble(&format!("the mail API: {unknown}"));
        discard_unread(request, intake.limits);
        let message = format!(
            "proofwalk: {unknown}. This port answers the sending routes of Resend, Amazon SES, \
             SendGrid, Postmark, Mailgun, Mailpit and Twilio; `proofwalk doctor` says how to connect an app"
        );
        return general_refusal(StatusCode::NOT_FOUND, &message);
    };
    let _delivery = intake.sorter.under_way.begin(None);
    let headers = request.headers().clone();
    let handled = async {
        let body = read_body(request, intake.limits).await?;
        let (intake, call) = (
            intake.clone(),
            Call {
                path,
                headers,
                body,
            },
        );
        let handled = tokio::task::spawn_blocking(move || handler(&intake, &call)).await;
        handled.map_err(|_| Refusal::new(Fault::NotStored, "", "the mail could not be built"))?
    };
    handled.await.unwrap_or_else(|refusal| {
        intake.note_refusal(provider.name, &refusal);
        (provider.refuse)(&refusal)
    })
}

impl Intake {
    /// Tells the user too, since apps tend to swallow mail errors.
    pub(super) fn note_refusal(&self, provider: &str, refusal: &Refusal) {
        let message = refusal.message.trim_end_matches('.');
        (self.sorter).note_trouble(&format!("a request to {provider} was refused: {message}"));
    }
}

/// With the fields in which the providers' clients look for a message.
fn general_refusal(status: StatusCode, message: &str) -> Response {
    let name = match status {
        StatusCode::NOT_FOUND => "not_found",
        _ => "security_error",
    };
    let body = json!({
        "statusCode": status.as_u16(),
        "name": name,
        "message": message,
        "Message": message,
        "errors": [{ "message": message }],
    });
    (status, Json(body)).into_response()
}

async fn read_body(request: Request, limits: Limits) -> Answer<Bytes> {
    let too_large = || Refusal::too_large("a request", limits.mail_bytes);
    if request.body().size_hint().lower() > limits.mail_bytes as u64 {
        discard_unread(request, limits);
        return Err(too_large());
    }
    let cut_off = || Refusal::new(Fault::Unreadable, "", "the request's body was cut off");
    let mut pieces = request.into_body().into_data_stream();
    let mut body = Vec::new();
    while let Some(piece) = (timeout(limits.idle, pieces.next()).await).map_err(|_| cut_off())? {
        body.extend_from_slice(&piece.map_err(|_| cut_off())?);
        if body.len() > limits.mail_bytes {
            discard(pieces, limits);
            return Err(too_large());
        }
    }
    Ok(body.into())
}

fn discard_unread(request: Request, limits: Limits) {
    // A sender that asks first sends nothing unless we start to read.
    if !request.headers().contains_key(header::EXPECT) {
        discard(request.into_body().into_data_stream(), limits);
    }
}

/// In the background, so that the refusal goes out at once.
fn discard(mut pieces: BodyDataStream, limits: Limits) {
    tokio::spawn(async move {
        let mut discarded = 0;
        while discarded < limits.mail_bytes * OVERSIZE_PATIENCE
            && let Ok(Some(Ok(piece))) = timeout(limits.idle, pieces.next()).await
        {
            discarded += piece.len();
        }
    });
}
