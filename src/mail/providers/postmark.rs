//! Postmark: `POST /email`, with its batch and template forms.

use axum::Json;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::compose::{self, Content, CustomHeader, File, People, listed_mailboxes};
use super::request::{given, shaped, with_small_keys};
use super::{Answer, Call, Fault, Handler, Intake, Provider, Refusal, new_uuid, template};

pub const PROVIDER: Provider = Provider {
    name: "Postmark",
    route,
    refuse,
};

const REFUSED: StatusCode = StatusCode::UNPROCESSABLE_ENTITY;
const MOST_RECIPIENTS: usize = 50;
const MOST_IN_A_BATCH: usize = 500;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Templated,
}

fn route(method: &Method, path: &[&str]) -> Option<Handler> {
    let handler: Handler = match path {
        ["email"] => |intake, call| send_one(intake, call, Kind::Plain),
        ["email", "withtemplate"] => |intake, call| send_one(intake, call, Kind::Templated),
        ["email", "batch"] => |intake, call| send_batch(intake, call, Kind::Plain),
        ["email", "batchwithtemplates"] => |intake, call| send_batch(intake, call, Kind::Templated),
        _ => return None,
    };
    (method == Method::POST).then_some(handler)
}

fn error(refusal: &Refusal) -> Value {
    let code = refusal.code(match refusal.fault {
        Fault::Unreadable => "402",
        Fault::Invalid => "403",
        _ => "300",
    });
    json!({ "ErrorCode": code.parse::<u32>().ok(), "Message": refusal.message })
}

fn refuse(refusal: &Refusal) -> Response {
    (refusal.status(REFUSED), Json(error(refusal))).into_response()
}

#[derive(Deserialize)]
struct Email {
    from: Option<String>,
    to: Option<String>,
    cc: Option<String>,
    bcc: Option<String>,
    replyto: Option<String>,
    subject: Option<String>,
    htmlbody: Option<String>,
    textbody: Option<String>,
    headers: Option<Vec<Header>>,
    attachments: Option<Vec<Attachment>>,
    templateid: Option<Value>,
    templatealias: Option<String>,
    /// PHP writes an empty one as a list.
    templatemodel: Option<Value>,
}

#[derive(Deserialize)]
struct Header {
    name: String,
    value: Value,
}

#[derive(Deserialize)]
struct Attachment {
    name: String,
    content: String,
    contenttype: Option<String>,
    contentid: Option<String>,
}

#[derive(Deserialize)]
struct TemplatedBatch {
    messages: Vec<Value>,
}

fn body_of(call: &Call) -> Answer<Value> {
    Ok(with_small_keys(call.json()?, "templatemodel"))
}

fn send_one(intake: &Intake, call: &Call, kind: Kind) -> Answer {
    Ok(Json(send(intake, body_of(call)?, kind)?).into_response())
}

/// Each mail of a batch has an answer of its own.
fn send_batch(intake: &Intake, call: &Call, kind: Kind) -> Answer {
    let emails = match kind {
        Kind::Plain => shaped(body_of(call)?)?,
        Kind::Templated => shaped::<TemplatedBatch>(body_of(call)?)?.messages,
    };
    if emails.len() > MOST_IN_A_BATCH {
        return Err(Refusal::too_many("emails in a batch", MOST_IN_A_BATCH).coded(REFUSED, "410"));
    }
    let answers = emails.into_iter().map(|email| {
        send(intake, email, kind).unwrap_or_else(|refusal| {
            intake.note_refusal(PROVIDER.name, &refusal);
            error(&refusal)
        })
    });
    Ok(Json(answers.collect::<Value>()).into_response())
}

fn send(intake: &Intake, email: Value, kind: Kind) -> Answer<Value> {
    let email: Email = shaped(email)?;
    let people = People {
        from: compose::sender("From", email.from.as_deref())?,
        to: listed_mailboxes("To", email.to.as_slice())?,
        cc: listed_mailboxes("Cc", email.cc.as_slice())?,
        bcc: listed_mailboxes("Bcc", email.bcc.as_slice())?,
        reply_to: listed_mailboxes("ReplyTo", email.replyto.as_slice())?,
    };
    let people = people.counted("To", MOST_RECIPIENTS)?;
    let header = |it: &Header| CustomHeader::new("Headers", &it.name, &template::plain(&it.value));
    let file = |attachment: Attachment| {
        Ok(File {
            content: compose::decoded("Attachments", &attachment.content)?,
            name: attachment.name,
            content_type: attachment.contenttype,
            content_id: given(attachment.contentid),
        })
    };
    let mut content = Content {
        subject: email.subject.unwrap_or_default(),
        text: given(email.textbody),
        html: given(email.htmlbody),
        headers: (email.headers.iter().flatten().map(header)).collect::<Answer<_>>()?,
        files: (email.attachments.into_iter().flatten().map(file)).collect::<Answer<_>>()?,
    };
    if kind == Kind::Templated {
        let id = email.templateid.filter(|id| *id != 0);
        let name = given(email.templatealias).or(id.as_ref().map(template::plain));
        let name = name.ok_or_else(|| Refusal::missing("TemplateId").coded(REFUSED, "1101"))?;
        let values = match email.templatemodel {
            Some(Value::Object(values)) => values,
            _ => Map::new(),
        };
        content = content.with_template(&name, &values)?;
    } else if content.text.is_none() && content.html.is_none() {
        let message = "Missing `TextBody` or `HtmlBody` field.";
        return Err(Refusal::new(Fault::Missing, "TextBody", message));
    }
    intake.send(&people, &content)?;
    let mut answer = json!({
        "SubmittedAt": jiff::Timestamp::now(),
        "MessageID": new_uuid(),
        "ErrorCode": 0,
        "Message": "OK",
    });
    for (field, written) in [("To", email.to), ("Cc", email.cc), ("Bcc", email.bcc)] {
        if let Some(written) = written {
            answer[field] = written.into();
        }
    }
    Ok(answer)
}
