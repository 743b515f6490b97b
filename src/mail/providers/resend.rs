//! Resend: `POST /emails` and `/emails/batch`.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Json;
use axum::body::Bytes;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::compose::{self, Content, CustomHeader, File, People, mailboxes};
use super::request::{Texts, given, shaped};
use super::{Answer, Call, Fault, Handler, Intake, Provider, Refusal, new_uuid, template};
use crate::basics::lock;

pub const PROVIDER: Provider = Provider {
    name: "Resend",
    route,
    refuse,
};

const MOST_IN_A_FIELD: usize = 50;
const MOST_IN_A_BATCH: usize = 100;
const LONGEST_KEY: usize = 256;
const KEYS_KEPT_FOR: Duration = Duration::from_secs(24 * 3600);
const MOST_KEYS_KEPT: usize = 20_000;
/// A template may name its sender, and we do not have it.
const TEMPLATE_SENDER: &str = "template@resend.invalid";

fn route(method: &Method, path: &[&str]) -> Option<Handler> {
    match (method, path) {
        (&Method::POST, ["emails"]) => Some(|intake, call| once(intake, call, send)),
        (&Method::POST, ["emails", "batch"]) => Some(|intake, call| once(intake, call, send_batch)),
        _ => None,
    }
}

fn refuse(refusal: &Refusal) -> Response {
    let status = refusal.status(match refusal.fault {
        Fault::Unreadable => StatusCode::BAD_REQUEST,
        _ => StatusCode::UNPROCESSABLE_ENTITY,
    });
    let name = refusal.code(match refusal.fault {
        Fault::Missing => "missing_required_field",
        Fault::Attachment => "invalid_attachment",
        Fault::NotStored => "application_error",
        _ => "validation_error",
    });
    let body = json!({ "statusCode": status.as_u16(), "name": name, "message": refusal.message });
    (status, Json(body)).into_response()
}

#[derive(Deserialize)]
struct Email {
    from: Option<String>,
    to: Option<Texts>,
    cc: Option<Texts>,
    bcc: Option<Texts>,
    reply_to: Option<Texts>,
    subject: Option<String>,
    html: Option<String>,
    text: Option<String>,
    headers: Option<Map<String, Value>>,
    attachments: Option<Vec<Attachment>>,
    template: Option<Template>,
}

#[derive(Deserialize)]
struct Template {
    id: String,
    variables: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
struct Attachment {
    content: Option<Attached>,
    path: Option<String>,
    filename: Option<String>,
    content_type: Option<String>,
    #[serde(alias = "inline_content_id")]
    content_id: Option<String>,
}

/// The Python client sends a list, and older Node clients a `Buffer` as JSON writes it.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected Base64 or a list of bytes")]
enum Attached {
    Text(String),
    Bytes(Vec<u8>),
    Buffer { data: Vec<u8> },
}

impl Attachment {
    fn checked(self) -> Answer<File> {
        let mut content_type = given(self.content_type);
        let content = match (self.content, &self.path) {
            (Some(Attached::Text(text)), _) => {
                compose::decoded("content", &text).unwrap_or_else(|_| text.into())
            }
            (Some(Attached::Bytes(data) | Attached::Buffer { data }), _) => data.into(),
            // Nothing is ever fetched, so the address stands for the file.
            (None, Some(address)) => {
                content_type = Some("text/uri-list".to_owned());
                Bytes::from(address.clone())
            }
            (None, None) => {
                let message = "Attachment must have either a `content` or `path`.";
                return Err(Refusal::new(Fault::Attachment, "attachments", message));
            }
        };
        let last_part = |path: String| Some(path.rsplit('/').next()?.to_owned());
        Ok(File {
            name: (given(self.filename).or_else(|| given(self.path.and_then(last_part))))
                .unwrap_or_else(|| "attachment".to_owned()),
            content_type,
            content_id: given(self.content_id),
            content,
        })
    }
}

impl Email {
    fn checked(self) -> Answer<(People, Content)> {
        let field = |name, texts| match Texts::listed(texts) {
            listed if listed.len() > MOST_IN_A_FIELD => Err(Refusal::too_many(
                &format!("addresses in `{name}`"),
                MOST_IN_A_FIELD,
            )),
            listed => mailboxes(name, &listed),
        };
        let to = field("to", self.to)?;
        if to.is_empty() {
            return Err(Refusal::missing("to"));
        }
        let template_sender = self.template.as_ref().map(|_| TEMPLATE_SENDER);
        let people = People {
            from: compose::sender("from", self.from.as_deref().or(template_sender))?,
            to,
            cc: field("cc", self.cc)?,
            bcc: field("bcc", self.bcc)?,
            reply_to: field("reply_to", self.reply_to)?,
        };
        let headers = self.headers.unwrap_or_default().into_iter();
        let files = self.attachments.unwrap_or_default().into_iter();
        let content = Content {
            subject: self.subject.unwrap_or_default(),
            text: given(self.text),
            html: given(self.html),
            headers: headers
                .map(|(name, value)| CustomHeader::new("headers", &name, &template::plain(&value)))
                .collect::<Answer<_>>()?,
            files: files.map(Attachment::checked).collect::<Answer<_>>()?,
        };
        let invalid = |field, message| Err(Refusal::new(Fault::Invalid, field, message));
        let has_body = content.text.is_some() || content.html.is_some();
        let content = match self.template {
            _ if content.subject.contains('\n') => {
                return invalid("subject", "The `subject` field cannot hold a line break.");
            }
            Some(_) if has_body => {
                return invalid("template", "`template` cannot go with `html` or `text`.");
            }
            Some(Template { id, variables }) => {
                content.with_template(&id, &variables.unwrap_or_default())?
            }
            None if content.subject.is_empty() => return Err(Refusal::missing("subject")),
            None if !has_body => return invalid("html", "Missing `html` or `text` field."),
            None => content,
        };
        Ok((people, content))
    }
}

fn send(intake: &Intake, call: &Call) -> Answer<Value> {
    let (people, content) = call.json::<Email>()?.checked()?;
    intake.send(&people, &content)?;
    Ok(json!({ "id": new_uuid() }))
}

/// One bad mail stops them all, unless the sender asks for permissive validation.
fn send_batch(intake: &Intake, call: &Call) -> Answer<Value> {
    let emails: Vec<Value> = call.json()?;
    if emails.is_empty() {
        return Err(Refusal::new(Fault::Invalid, "", "The batch is empty."));
    }
    if emails.len() > MOST_IN_A_BATCH {
        return Err(Refusal::too_many("emails in a batch", MOST_IN_A_BATCH));
    }
    let is_permissive = call.header("x-batch-validation") == Some("permissive");
    let (mut checked, mut errors) = (Vec::new(), Vec::new());
    for (index, email) in emails.into_iter().enumerate() {
        match shaped(email).and_then(Email::checked) {
            Ok(mail) => checked.push(mail),
            Err(refusal) if is_permissive => {
                intake.note_refusal(PROVIDER.name, &refusal);
                errors.push(json!({ "index": index, "message": refusal.message }));
            }
            Err(refusal) => return Err(refusal),
        }
    }
    let mut data = Vec::new();
    for (people, content) in checked {
        intake.send(&people, &content)?;
        data.push(json!({ "id": new_uuid() }));
    }
    Ok(if is_permissive {
        json!({ "data": data, "errors": errors })
    } else {
        json!({ "data": data })
    })
}

/// The digest of the request that a key was used for, and the answer that it got.
type Earlier = Arc<Mutex<Option<(Vec<u8>, Value)>>>;

/// By idempotency key.
#[derive(Default)]
pub struct EarlierAnswers {
    by_key: HashMap<String, Earlier>,
    oldest_first: VecDeque<(Instant, String)>,
}

impl EarlierAnswers {
    fn of(&mut self, key: &str) -> Earlier {
        while let Some((used, oldest)) = self.oldest_first.front()
            && (used.elapsed() > KEYS_KEPT_FOR || self.oldest_first.len() > MOST_KEYS_KEPT)
        {
            self.by_key.remove(oldest);
            self.oldest_first.pop_front();
        }
        let earlier = self.by_key.entry(key.to_owned()).or_insert_with(|| {
            (self.oldest_first).push_back((Instant::now(), key.to_owned()));
            Earlier::default()
        });
        earlier.clone()
    }
}

/// A request that repeats an idempotency key gets the first one's answer, and sends nothing.
fn once(intake: &Intake, call: &Call, send: fn(&Intake, &Call) -> Answer<Value>) -> Answer {
    let Some(key) = call.headers.get("idempotency-key") else {
        return Ok(Json(send(intake, call)?).into_response());
    };
    let refusal =
        |message, status, code| Refusal::new(Fault::Invalid, "", message).coded(status, code);
    if !(1..=LONGEST_KEY).contains(&key.len()) {
        let message = "An idempotency key must have 1 to 256 characters.";
        return Err(refusal(
            message,
            StatusCode::BAD_REQUEST,
            "invalid_idempotency_key",
        ));
    }
    let digest = Sha256::digest(&call.body).to_vec();
    let key = format!("{} {key:?}", call.path.join("/"));
    let earlier = lock(&intake.resend_answers).of(&key);
    // Held while the mail is stored, so that a repeat which comes meanwhile waits for the answer.
    let mut earlier = lock(&earlier);
    let answer = match &*earlier {
        Some((same, answer)) if *same == digest => answer.clone(),
        Some(_) => {
            let message = "This idempotency key has been used for a different request.";
            return Err(refusal(
                message,
                StatusCode::CONFLICT,
                "invalid_idempotent_request",
            ));
        }
        None => earlier.insert((digest, send(intake, call)?)).1.clone(),
    };
    Ok(Json(answer).into_response())
}
