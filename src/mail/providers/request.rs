//! A request whose body has arrived, read as JSON or as a form.

use std::collections::BTreeMap;
use std::error::Error;

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::{HeaderMap, header};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Answer, Fault, Refusal};
use crate::basics::shorten;

/// A parser's complaint may quote a whole value.
const COMPLAINT_LETTERS: usize = 200;

pub struct Call {
    /// Its parts, decoded.
    pub path: Vec<String>,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Call {
    pub fn header(&self, name: impl header::AsHeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn json<T: DeserializeOwned>(&self) -> Answer<T> {
        from_json(&self.body)
    }

    pub fn form(&self) -> Answer<Form> {
        let content_type = self.header(header::CONTENT_TYPE).unwrap_or_default();
        let mut form = Form::default();
        if content_type.to_lowercase().starts_with("multipart/") {
            // The body is all here, so nothing waits.
            futures::executor::block_on(form.read_parts(self)).map_err(|cause| {
                let message = format!("The request's body is not a valid form: {cause}.");
                Refusal::new(Fault::Unreadable, "", message)
            })?;
        } else if content_type.contains("json") {
            let message = "The request's body must be a form, not JSON.";
            return Err(Refusal::new(Fault::Unreadable, "", message));
        } else {
            for (name, value) in url::form_urlencoded::parse(&self.body) {
                form.add(&name, Entry::of(value.into_owned().into()));
            }
        }
        Ok(form)
    }
}

fn from_json<T: DeserializeOwned>(json: &[u8]) -> Answer<T> {
    Json::from_bytes(json)
        .map(|Json(read)| read)
        .map_err(|rejection| {
            let (fault, problem) = match rejection {
                JsonRejection::JsonDataError(_) => (Fault::Invalid, "Invalid request"),
                _ => (Fault::Unreadable, "The request's body is not valid JSON"),
            };
            let cause = rejection.source().map(ToString::to_string);
            let cause = shorten(&cause.unwrap_or_default(), COMPLAINT_LETTERS);
            Refusal::new(fault, "", format!("{problem}: {cause}."))
        })
}

/// By way of its text, so that a refusal names the field.
pub fn shaped<T: DeserializeOwned>(value: Value) -> Answer<T> {
    from_json(value.to_string().as_bytes())
}

/// For servers that read keys in any letter case. What stands under `data_key` is the sender's own.
pub fn with_small_keys(value: Value, data_key: &str) -> Value {
    match value {
        Value::Array(items) => (items.into_iter())
            .map(|item| with_small_keys(item, data_key))
            .collect(),
        Value::Object(fields) => (fields.into_iter())
            .map(|(key, value)| match key.to_lowercase() {
                key if key == data_key => (key, value),
                key => (key, with_small_keys(value, data_key)),
            })
            .collect(),
        plain => plain,
    }
}

/// JSON that is sent inside a string.
pub fn object_in(field: &'static str, text: &str) -> Answer<Map<String, Value>> {
    serde_json::from_str(text)
        .map_err(|_| Refusal::about(Fault::Invalid, field, text, "is not a JSON object"))
}

/// Providers take an empty text for none.
pub fn given(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Texts {
    pub fn listed(texts: Option<Self>) -> Vec<String> {
        match texts {
            Some(Self::Many(many)) => many,
            Some(Self::One(one)) if !one.is_empty() => vec![one],
            _ => Vec::new(),
        }
    }
}

pub struct Entry {
    pub content: Bytes,
    pub file_name: Option<String>,
    pub content_type: Option<String>,
}

impl Entry {
    fn of(content: Bytes) -> Self {
        Self {
            content,
            file_name: None,
            content_type: None,
        }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.content).into_owned()
    }
}

#[derive(Default)]
pub struct Form(BTreeMap<String, Vec<Entry>>);

impl Form {
    async fn read_parts(&mut self, call: &Call) -> Result<(), Box<dyn Error>> {
        let mut request = Request::new(call.body.clone().into());
        *request.headers_mut() = call.headers.clone();
        DefaultBodyLimit::disable().apply(&mut request);
        let mut parts = Multipart::from_request(request, &()).await?;
        while let Some(part) = parts.next_field().await? {
            let name = part.name().unwrap_or_default().to_owned();
            let entry = Entry {
                file_name: part.file_name().map(str::to_owned),
                content_type: part.content_type().map(ToString::to_string),
                content: part.bytes().await?,
            };
            self.add(&name, entry);
        }
        Ok(())
    }

    /// PHP writes a repeated name as `to[0]` or `to[]`.
    fn add(&mut self, name: &str, entry: Entry) {
        let indexed = name.strip_suffix(']').and_then(|it| it.rsplit_once('['));
        let name = indexed
            .filter(|(_, index)| index.bytes().all(|byte| byte.is_ascii_digit()))
            .map_or(name, |(name, _)| name);
        self.0.entry(name.to_owned()).or_default().push(entry);
    }

    pub fn entries(&self, name: &str) -> &[Entry] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self, name: &str) -> Option<String> {
        given(self.entries(name).first().map(Entry::text))
    }

    pub fn required(&self, name: &'static str) -> Answer<String> {
        self.text(name).ok_or_else(|| Refusal::missing(name))
    }

    pub fn texts(&self, name: &str) -> Vec<String> {
        self.entries(name).iter().map(Entry::text).collect()
    }

    /// The rest of each name that starts so, with its value.
    pub fn under<'a>(&'a self, start: &'a str) -> impl Iterator<Item = (&'a str, String)> {
        (self.0.range(start.to_owned()..))
            .map_while(move |(name, entries)| Some((name.strip_prefix(start)?, entries)))
            .flat_map(|(rest, entries)| entries.iter().map(move |entry| (rest, entry.text())))
    }
}
