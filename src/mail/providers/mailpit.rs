//! Mailpit's own `POST /api/v1/send`.

use std::collections::BTreeMap;

use axum::Json;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use lettre::message::Mailbox;
use serde::Deserialize;
use serde_json::json;

use super::compose::{self, Content, CustomHeader, File, People, any_mailbox};
use super::request::{given, shaped, with_small_keys};
use super::{Answer, Call, Handler, Intake, Provider, Refusal};

pub const PROVIDER: Provider = Provider {
    name: "Mailpit's API",
    route,
    refuse,
};

fn route(method: &Method, path: &[&str]) -> Option<Handler> {
    (method == Method::POST && path == ["api", "v1", "send"]).then_some(send)
}

fn refuse(refusal: &Refusal) -> Response {
    let body = json!({ "Error": refusal.message });
    (refusal.status(StatusCode::BAD_REQUEST), Json(body)).into_response()
}

#[derive(Deserialize)]
struct Email {
    from: Option<Person>,
    to: Option<Vec<Person>>,
    cc: Option<Vec<Person>>,
    bcc: Option<Vec<String>>,
    replyto: Option<Vec<Person>>,
    subject: Option<String>,
    text: Option<String>,
    html: Option<String>,
    headers: Option<BTreeMap<String, String>>,
    tags: Option<Vec<String>>,
    attachments: Option<Vec<Attachment>>,
}

#[derive(Deserialize)]
struct Person {
    email: String,
    name: Option<String>,
}

#[derive(Deserialize)]
struct Attachment {
    content: String,
    filename: Option<String>,
    contenttype: Option<String>,
    contentid: Option<String>,
}

fn everyone(field: &'static str, people: Option<Vec<Person>>) -> Answer<Vec<Mailbox>> {
    (people.iter().flatten())
        .map(|person| any_mailbox(field, person.name.as_deref(), &person.email))
        .collect()
}

fn send(intake: &Intake, call: &Call) -> Answer {
    let email: Email = shaped(with_small_keys(call.json()?, "headers"))?;
    let from = email.from.ok_or_else(|| Refusal::missing("From"))?;
    let bcc = email.bcc.iter().flatten();
    let people = People {
        from: any_mailbox("From", from.name.as_deref(), &from.email)?,
        to: everyone("To", email.to)?,
        cc: everyone("Cc", email.cc)?,
        bcc: (bcc.map(|address| any_mailbox("Bcc", None, address))).collect::<Answer<_>>()?,
        reply_to: everyone("ReplyTo", email.replyto)?,
    };
    let tags = given(email.tags.map(|tags| tags.join(", ")));
    let headers = (email.headers.into_iter().flatten())
        .chain(tags.map(|tags| ("X-Tags".to_owned(), tags)))
        .map(|(name, value)| CustomHeader::unreserved("Headers", &name, &value));
    let file = |attachment: Attachment| {
        // It may be a whole `data:` address.
        let base64 = attachment.content.rsplit(',').next().unwrap_or_default();
        Ok(File {
            content: compose::decoded("Attachments", base64)?,
            name: attachment.filename.unwrap_or_default(),
            content_type: attachment.contenttype,
            content_id: given(attachment.contentid),
        })
    };
    let content = Content {
        subject: email.subject.unwrap_or_default(),
        text: given(email.text),
        html: given(email.html),
        headers: headers.collect::<Answer<_>>()?,
        files: (email.attachments.into_iter().flatten().map(file)).collect::<Answer<_>>()?,
    };
    let id = intake.send(&people.counted("To", intake.limits.recipients)?, &content)?;
    Ok(Json(json!({ "ID": id })).into_response())
}
