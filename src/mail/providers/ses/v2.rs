//! Amazon SES v2: `POST /v2/email/outbound-emails` and `/outbound-bulk-emails`.

use std::sync::LazyLock;

use axum::Json;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{DAILY_QUOTA, Destination, MAILS_A_SECOND, check_batch, send_raw};
use crate::basics::pattern;
use crate::mail::providers::compose::{self, Content, CustomHeader, File};
use crate::mail::providers::request::{given, object_in};
use crate::mail::providers::{
    Answer, Call, Fault, Handler, Intake, Provider, Refusal, new_uuid, template,
};

pub const PROVIDER: Provider = Provider {
    name: "Amazon SES",
    route,
    refuse,
};

fn route(method: &Method, path: &[&str]) -> Option<Handler> {
    match (method, path) {
        (&Method::POST, ["v2", "email", "outbound-emails"]) => Some(send),
        (&Method::POST, ["v2", "email", "outbound-bulk-emails"]) => Some(send_bulk),
        (&Method::GET, ["v2", "email", "account"]) => Some(describe_account),
        _ => None,
    }
}

fn answer(body: Value) -> Response {
    ([("x-amzn-requestid", new_uuid())], Json(body)).into_response()
}

fn refuse(refusal: &Refusal) -> Response {
    let kind = match refusal.fault {
        Fault::Unreadable => "SerializationException",
        Fault::NotStored => "InternalServiceErrorException",
        _ => "BadRequestException",
    };
    let status = refusal.status(StatusCode::BAD_REQUEST);
    let body = answer(json!({ "message": refusal.message }));
    (status, [("x-amzn-errortype", kind)], body).into_response()
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Email {
    from_email_address: Option<String>,
    destination: Option<Destination>,
    reply_to_addresses: Option<Vec<String>>,
    content: Option<EmailContent>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct EmailContent {
    simple: Option<Simple>,
    raw: Option<Data>,
    template: Option<Template>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Data {
    data: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Simple {
    subject: Data,
    body: Body,
    headers: Option<Vec<Header>>,
    attachments: Option<Vec<Attachment>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Body {
    text: Option<Data>,
    html: Option<Data>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Template {
    template_name: Option<String>,
    template_arn: Option<String>,
    template_content: Option<TemplateContent>,
    template_data: Option<String>,
    headers: Option<Vec<Header>>,
    attachments: Option<Vec<Attachment>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct TemplateContent {
    subject: Option<String>,
    text: Option<String>,
    html: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Header {
    name: String,
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Attachment {
    raw_content: String,
    file_name: String,
    content_id: Option<String>,
    content_type: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Bulk {
    from_email_address: Option<String>,
    reply_to_addresses: Option<Vec<String>>,
    default_content: EmailContent,
    bulk_email_entries: Vec<BulkEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct BulkEntry {
    destination: Destination,
    #[serde(default)]
    replacement_email_content: Value,
    replacement_headers: Option<Vec<Header>>,
}

fn headers(written: Option<&[Header]>) -> Answer<Vec<CustomHeader>> {
    (written.into_iter().flatten())
        .map(|header| CustomHeader::unreserved("Headers", &header.name, &header.value))
        .collect()
}

/// All but the subject and the bodies.
fn extras(written: Option<&[Header]>, attachments: Option<&[Attachment]>) -> Answer<Content> {
    let file = |attachment: &Attachment| {
        Ok(File {
            name: attachment.file_name.clone(),
            content_type: attachment.content_type.clone(),
            content_id: given(attachment.content_id.clone()),
            content: compose::decoded("RawContent", &attachment.raw_content)?,
        })
    };
    Ok(Content {
        headers: headers(written)?,
        files: (attachments.into_iter().flatten().map(file)).collect::<Answer<_>>()?,
        ..Content::default()
    })
}

impl Template {
    fn content(&self, own_data: Option<&str>) -> Answer<Content> {
        static VARIABLE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\{\{\{\s*([\w.-]+)\s*\}\}\}|\{\{\s*([\w.-]+)\s*\}\}"));
        let mut values = Map::new();
        for text in self.template_data.as_deref().into_iter().chain(own_data) {
            values.extend(object_in("TemplateData", text)?);
        }
        let extras = extras(self.headers.as_deref(), self.attachments.as_deref())?;
        let Some(written) = &self.template_content else {
            let name = self.template_name.as_ref().or(self.template_arn.as_ref());
            let name = name.ok_or_else(|| Refusal::missing("TemplateName"))?;
            return extras.with_template(name, &values);
        };
        let content = Content {
            subject: written.subject.clone().unwrap_or_default(),
            text: written.text.clone(),
            html: written.html.clone(),
            ..extras
        };
        let values = Value::Object(values);
        content.filled(&VARIABLE, |found| {
            let mut keys = found.get(1).or(found.get(2))?.as_str().split('.');
            keys.try_fold(&values, |value, key| value.get(key))
                .map(template::plain)
        })
    }
}

fn send(intake: &Intake, call: &Call) -> Answer {
    let email: Email = call.json()?;
    let destination = email.destination.unwrap_or_default();
    let written = email.content.ok_or_else(|| Refusal::missing("Content"))?;
    let content = match (written.simple, written.raw, written.template) {
        (None, Some(raw), None) => {
            let id = send_raw(
                intake,
                email.from_email_address,
                destination.all(),
                &raw.data,
            )?;
            return Ok(answer(json!({ "MessageId": id })));
        }
        (Some(simple), None, None) => Content {
            subject: simple.subject.data,
            text: simple.body.text.map(|text| text.data),
            html: simple.body.html.map(|html| html.data),
            ..extras(simple.headers.as_deref(), simple.attachments.as_deref())?
        },
        (None, None, Some(template)) => template.content(None)?,
        _ => {
            let message = "`Content` must have one of `Simple`, `Raw` and `Template`.";
            return Err(Refusal::new(Fault::Invalid, "Content", message));
        }
    };
    let from = compose::sender("FromEmailAddress", email.from_email_address.as_deref())?;
    let people = destination.people(from, &email.reply_to_addresses.unwrap_or_default())?;
    Ok(answer(
        json!({ "MessageId": intake.send(&people, &content)? }),
    ))
}

fn send_bulk(intake: &Intake, call: &Call) -> Answer {
    let bulk: Bulk = call.json()?;
    check_batch("BulkEmailEntries", bulk.bulk_email_entries.len())?;
    let from = compose::sender("FromEmailAddress", bulk.from_email_address.as_deref())?;
    let reply_to = bulk.reply_to_addresses.unwrap_or_default();
    let template = bulk.default_content.template;
    let template = template.ok_or_else(|| Refusal::missing("Template"))?;
    let send = |entry: &BulkEntry| {
        let replacement = &entry.replacement_email_content["ReplacementTemplate"];
        let mut content = template.content(replacement["ReplacementTemplateData"].as_str())?;
        (content.headers).extend(headers(entry.replacement_headers.as_deref())?);
        intake.send(
            &entry.destination.people(from.clone(), &reply_to)?,
            &content,
        )
    };
    let results = bulk
        .bulk_email_entries
        .iter()
        .map(|entry| match send(entry) {
            Ok(id) => json!({ "Status": "SUCCESS", "MessageId": id }),
            Err(refusal) => {
                intake.note_refusal(PROVIDER.name, &refusal);
                json!({ "Status": "INVALID_PARAMETER", "Error": refusal.message })
            }
        });
    Ok(answer(
        json!({ "BulkEmailEntryResults": results.collect::<Value>() }),
    ))
}

fn describe_account(_: &Intake, _: &Call) -> Answer {
    Ok(answer(json!({
        "SendingEnabled": true,
        "ProductionAccessEnabled": true,
        "SendQuota": { "Max24HourSend": DAILY_QUOTA, "MaxSendRate": MAILS_A_SECOND, "SentLast24Hours": 0 },
    })))
}
