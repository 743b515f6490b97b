//! Mailgun: `POST /v3/DOMAIN/messages` and `/messages.mime`.

use std::sync::LazyLock;

use axum::Json;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use regex::Regex;
use serde_json::{Map, Value, json};

use super::compose::{self, Content, CustomHeader, File, People, listed_mailboxes};
use super::request::{Entry, Form, object_in};
use super::{Answer, Call, Fault, Handler, Intake, Provider, Refusal, template};
use crate::basics::pattern;
use crate::mail::folder;
use crate::mail::message::Envelope;
use crate::mail::submitted::Submitted;

pub const PROVIDER: Provider = Provider {
    name: "Mailgun",
    route,
    refuse,
};

const MOST_RECIPIENTS: usize = 1000;

fn route(method: &Method, path: &[&str]) -> Option<Handler> {
    match (method, path) {
        (&Method::POST, ["v3", _, "messages"]) => Some(send),
        (&Method::POST, ["v3", _, "messages.mime"]) => Some(send_mime),
        _ => None,
    }
}

fn refuse(refusal: &Refusal) -> Response {
    let body = json!({ "message": refusal.message });
    (refusal.status(StatusCode::BAD_REQUEST), Json(body)).into_response()
}

fn queued(message_id: &str) -> Response {
    Json(json!({ "id": message_id, "message": "Queued. Thank you." })).into_response()
}

fn new_message_id(call: &Call) -> String {
    let domain = call.path[1].replace(|c: char| !c.is_ascii_graphic(), "");
    format!("<{}@{domain}>", folder::new_id())
}

fn is_test(intake: &Intake, form: &Form) -> bool {
    let mode = form.text("o:testmode").unwrap_or_default();
    let is_test = matches!(mode.to_lowercase().as_str(), "yes" | "true");
    if is_test {
        let trouble = "a request to Mailgun was in test mode, which delivers nothing";
        intake.sorter.note_trouble(trouble);
    }
    is_test
}

fn send(intake: &Intake, call: &Call) -> Answer {
    let form = call.form()?;
    let field = |name| listed_mailboxes(name, &form.texts(name));
    let people = People {
        from: compose::sender("from", form.text("from").as_deref())?,
        to: field("to")?,
        cc: field("cc")?,
        bcc: field("bcc")?,
        reply_to: Vec::new(),
    };
    let people = people.counted("to", MOST_RECIPIENTS)?;
    if people.to.is_empty() {
        return Err(Refusal::missing("to"));
    }
    let message_id = form.text("h:Message-Id");
    let message_id = message_id.unwrap_or_else(|| new_message_id(call));
    let content = content(&form, &message_id)?;
    let variables = form.text("recipient-variables");
    let variables = variables.map(|text| object_in("recipient-variables", &text));
    match variables.transpose()? {
        _ if is_test(intake, &form) => {}
        None => drop(intake.send(&people, &content)?),
        Some(variables) => send_to_each(intake, people, &content, &variables)?,
    }
    Ok(queued(&message_id))
}

/// With recipient variables, nobody in `to` sees the others.
fn send_to_each(
    intake: &Intake,
    mut people: People,
    content: &Content,
    variables: &Map<String, Value>,
) -> Answer<()> {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"%recipient(?:\.([\w-]+)|_email)?%"));
    for to in std::mem::take(&mut people.to) {
        let address = to.email.to_string();
        let own = content
            .clone()
            .filled(&VARIABLE, |found| match found.get(1) {
                Some(name) => Some(template::plain(
                    variables.get(&address)?.get(name.as_str())?,
                )),
                None => Some(address.clone()),
            })?;
        people.to = vec![to];
        intake.send(&people, &own)?;
    }
    Ok(())
}

fn content(form: &Form, message_id: &str) -> Answer<Content> {
    let headers = (form.under("h:"))
        .filter(|(name, _)| !name.eq_ignore_ascii_case("message-id"))
        .chain([("Message-Id", message_id.to_owned())]);
    let file = |entry: &Entry, is_inline: bool| {
        let name = entry.file_name.as_deref().unwrap_or("file");
        File {
            name: name.to_owned(),
            // Form libraries say this of any file.
            content_type: (entry.content_type.clone())
                .filter(|kind| kind != "application/octet-stream"),
            content_id: is_inline.then(|| name.to_owned()),
            content: entry.content.clone(),
        }
    };
    let attached = form.entries("attachment").iter().map(|it| file(it, false));
    let inline = form.entries("inline").iter().map(|it| file(it, true));
    let content = Content {
        subject: form.text("subject").unwrap_or_default(),
        text: form.text("text"),
        html: form.text("html").or_else(|| form.text("amp-html")),
        headers: (headers.map(|(name, value)| CustomHeader::new("h:", name, &value)))
            .collect::<Answer<_>>()?,
        files: attached.chain(inline).collect(),
    };
    match form.text("template") {
        Some(name) => content.with_template(&name, &template_values(form)?),
        None if content.text.is_none() && content.html.is_none() => {
            let message = "Missing `text`, `html` or `template` field.";
            Err(Refusal::new(Fault::Missing, "text", message))
        }
        None => Ok(content),
    }
}

fn template_values(form: &Form) -> Answer<Map<String, Value>> {
    let single = form.under("v:");
    let mut values: Map<_, _> =
        (single.map(|(name, value)| (name.to_owned(), value.into()))).collect();
    for (name, text) in form.under("h:") {
        if name.eq_ignore_ascii_case("x-mailgun-variables") {
            values.extend(object_in("h:X-Mailgun-Variables", &text)?);
        }
    }
    if let Some(text) = form.text("t:variables") {
        values.extend(object_in("t:variables", &text)?);
    }
    Ok(values)
}

fn send_mime(intake: &Intake, call: &Call) -> Answer {
    let form = call.form()?;
    let to = listed_mailboxes("to", &form.texts("to"))?;
    if to.is_empty() {
        return Err(Refusal::missing("to"));
    }
    let message = form.entries("message").first();
    let message = message.filter(|message| !message.content.is_empty());
    let mail = Submitted::read(&message.ok_or_else(|| Refusal::missing("message"))?.content);
    if !is_test(intake, &form) {
        let envelope = Envelope {
            from: mail.from.unwrap_or_default(),
            to: to.iter().map(|to| to.email.to_string()).collect(),
        };
        intake.send_raw(&envelope, mail.without_bcc)?;
    }
    Ok(queued(&new_message_id(call)))
}
