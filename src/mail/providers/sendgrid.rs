//! SendGrid: `POST /v3/mail/send`, which makes one mail for each personalization.

use std::collections::HashSet;

use axum::Json;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use lettre::message::Mailbox;
use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::compose::{self, Content, CustomHeader, File, People};
use super::request::given;
use super::{Answer, Call, Fault, Handler, Intake, Provider, Refusal, template};

pub const PROVIDER: Provider = Provider {
    name: "SendGrid",
    route,
    refuse,
};

const MOST_RECIPIENTS: usize = 1000;
const MOST_SUBSTITUTION_BYTES: usize = 10_000;

fn route(method: &Method, path: &[&str]) -> Option<Handler> {
    (method == Method::POST && path == ["v3", "mail", "send"]).then_some(send)
}

fn refuse(refusal: &Refusal) -> Response {
    let field = Some(refusal.field).filter(|field| !field.is_empty());
    let body = json!({ "errors": [{ "message": refusal.message, "field": field, "help": null }] });
    (refusal.status(StatusCode::BAD_REQUEST), Json(body)).into_response()
}

type Values = Map<String, Value>;

#[derive(Deserialize)]
struct Request {
    personalizations: Option<Vec<Personalization>>,
    from: Option<Person>,
    reply_to: Option<Person>,
    reply_to_list: Option<Vec<Person>>,
    subject: Option<String>,
    content: Option<Vec<Body>>,
    attachments: Option<Vec<Attachment>>,
    template_id: Option<String>,
    headers: Option<Values>,
    #[serde(default)]
    mail_settings: Value,
}

#[derive(Deserialize)]
struct Personalization {
    from: Option<Person>,
    to: Option<Vec<Person>>,
    cc: Option<Vec<Person>>,
    bcc: Option<Vec<Person>>,
    subject: Option<String>,
    headers: Option<Values>,
    substitutions: Option<Values>,
    dynamic_template_data: Option<Values>,
}

#[derive(Deserialize)]
struct Person {
    email: Option<String>,
    name: Option<String>,
}

#[derive(Deserialize)]
struct Body {
    r#type: String,
    value: String,
}

#[derive(Deserialize)]
struct Attachment {
    content: String,
    filename: String,
    r#type: Option<String>,
    content_id: Option<String>,
}

impl Person {
    fn checked(&self, field: &'static str) -> Answer<Mailbox> {
        let address = self.email.as_deref().filter(|address| !address.is_empty());
        let address = address.ok_or_else(|| Refusal::missing(field))?;
        compose::named_mailbox(field, self.name.as_deref(), address)
    }
}

fn everyone<'a>(
    field: &'static str,
    people: impl IntoIterator<Item = &'a Person>,
) -> Answer<Vec<Mailbox>> {
    (people.into_iter().map(|person| person.checked(field))).collect()
}

fn headers(written: Option<&Values>) -> Answer<Vec<CustomHeader>> {
    (written.into_iter().flatten())
        .map(|(name, value)| CustomHeader::unreserved("headers", name, &template::plain(value)))
        .collect()
}

impl Request {
    fn people_of(&self, one: &Personalization) -> Answer<People> {
        let sender = self.from.as_ref();
        let sender = sender.ok_or_else(|| Refusal::missing("from.email"))?;
        let reply_to = self.reply_to_list.iter().flatten().chain(&self.reply_to);
        let people = People {
            from: one.from.as_ref().unwrap_or(sender).checked("from.email")?,
            to: everyone("personalizations.to", one.to.iter().flatten())?,
            cc: everyone("personalizations.cc", one.cc.iter().flatten())?,
            bcc: everyone("personalizations.bcc", one.bcc.iter().flatten())?,
            reply_to: everyone("reply_to", reply_to)?,
        };
        if people.to.is_empty() {
            return Err(Refusal::missing("personalizations.to"));
        }
        let mut seen = HashSet::new();
        let repeated = (people.recipients().map(|to| to.email.to_string()))
            .find(|address| !seen.insert(address.to_lowercase()));
        if let Some(address) = repeated {
            let (field, problem) = ("personalizations", "stands twice in to, cc and bcc");
            return Err(Refusal::about(Fault::Invalid, field, &address, problem));
        }
        let mut subjects = one.subject.iter().chain(&self.subject);
        if self.template_id.is_none() && subjects.all(String::is_empty) {
            return Err(Refusal::missing("subject"));
        }
        Ok(people)
    }

    fn shared_content(&self) -> Answer<Content> {
        let bodies = self.content.as_deref().unwrap_or_default();
        let is_empty = bodies.is_empty() && self.template_id.is_none();
        if is_empty || bodies.iter().any(|body| body.value.is_empty()) {
            return Err(Refusal::missing("content"));
        }
        let body = |kind: &str| {
            let found = (bodies.iter()).find(|body| body.r#type.to_lowercase().starts_with(kind));
            found.map(|body| body.value.clone())
        };
        let file = |attachment: &Attachment| {
            Ok(File {
                name: attachment.filename.clone(),
                content_type: attachment.r#type.clone(),
                content_id: given(attachment.content_id.clone()),
                content: compose::decoded("attachments.content", &attachment.content)?,
            })
        };
        Ok(Content {
            subject: self.subject.clone().unwrap_or_default(),
            text: body("text/plain"),
            html: body("text/html"),
            headers: headers(self.headers.as_ref())?,
            files: (self.attachments.iter().flatten().map(file)).collect::<Answer<_>>()?,
        })
    }
}

impl Personalization {
    /// Matches any of its substitutions' tags, the longest first.
    fn tags(&self) -> Answer<Option<Regex>> {
        let tags = self.substitutions.iter().flat_map(Map::keys);
        let mut tags: Vec<_> = tags.filter(|tag| !tag.is_empty()).collect();
        let too_many = || Refusal::too_many("bytes of substitutions", MOST_SUBSTITUTION_BYTES);
        if tags.iter().map(|tag| tag.len()).sum::<usize>() > MOST_SUBSTITUTION_BYTES {
            return Err(too_many());
        }
        tags.sort_by_key(|tag| std::cmp::Reverse(tag.len()));
        let tags: Vec<_> = tags.into_iter().map(|tag| regex::escape(tag)).collect();
        let any = (!tags.is_empty()).then(|| Regex::new(&tags.join("|")));
        any.transpose().map_err(|_| too_many())
    }

    fn content(&self, mut content: Content, template_id: Option<&str>) -> Answer<Content> {
        content.subject = given(self.subject.clone()).unwrap_or(content.subject);
        content.headers.extend(headers(self.headers.as_ref())?);
        if let Some(name) = template_id {
            let values = [&self.substitutions, &self.dynamic_template_data];
            let mut values: Values = values.into_iter().flatten().flat_map(Map::clone).collect();
            // A legacy template has a place for the request's own body.
            if let Some(body) = content.text.take().or(content.html.take()) {
                values.entry("body").or_insert(body.into());
            }
            return content.with_template(name, &values);
        }
        match (self.tags()?, &self.substitutions) {
            (Some(tags), Some(values)) => {
                content.filled(&tags, |tag| values.get(&tag[0]).map(template::plain))
            }
            _ => Ok(content),
        }
    }
}

fn send(intake: &Intake, call: &Call) -> Answer {
    let mut request: Request = call.json()?;
    request.template_id = given(request.template_id);
    let personalizations = request.personalizations.take().unwrap_or_default();
    if personalizations.is_empty() {
        return Err(Refusal::missing("personalizations"));
    }
    let mut recipients = 0;
    for one in &personalizations {
        recipients += request.people_of(one)?.recipients().count();
        if recipients > MOST_RECIPIENTS {
            return Err(Refusal::too_many("recipients", MOST_RECIPIENTS));
        }
        headers(one.headers.as_ref())?;
    }
    let shared = request.shared_content()?;
    if request.mail_settings["sandbox_mode"]["enable"] == true {
        let trouble = "a request to SendGrid was in sandbox mode, which delivers nothing";
        intake.sorter.note_trouble(trouble);
        return Ok(StatusCode::OK.into_response());
    }
    let mut id = String::new();
    for one in &personalizations {
        let content = one.content(shared.clone(), request.template_id.as_deref())?;
        id = intake.send(&request.people_of(one)?, &content)?;
    }
    Ok((StatusCode::ACCEPTED, [("x-message-id", id)]).into_response())
}
