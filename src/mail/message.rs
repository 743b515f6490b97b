//! One mail, decoded for a test to read.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mail_parser::{
    Address, HeaderForm, HeaderName, Message, MessageParser, MessagePart, MimeHeaders, PartType,
};
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::wrapping;
use crate::basics::{pattern, percent_decoded};

pub const MAX_MAIL_BYTES: usize = 50 << 20;
/// Pictures beyond this stay `cid:` references, since one picture can be named any number of times.
const MAX_INLINED_BYTES: usize = 64 << 20;

/// Whom the sender named in the SMTP dialogue. Unlike the headers, it includes blind copies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Envelope {
    pub from: String,
    pub to: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Mail {
    /// Sorts by time of arrival, and is the stem of the stored file.
    pub id: String,
    pub subject: String,
    /// `Name <address>`, or the address alone.
    pub from: String,
    /// Only a real plain-text part, with its wrapped links whole.
    pub text: Option<String>,
    /// Only a real HTML part, with its inline pictures as `data:` URLs.
    pub html: Option<String>,
    /// As it was sent.
    pub raw: Vec<u8>,
}

impl Mail {
    /// Never fails: a mail that cannot be decoded still arrived, and must be counted.
    pub(super) fn parse(id: String, envelope: &Envelope, raw: Vec<u8>) -> Self {
        let message = parse(&raw);
        Self {
            id,
            subject: message.subject().unwrap_or_default().to_owned(),
            from: sender(&message, envelope).to_string(),
            text: text_of(&message),
            html: html_of(&message).map(|html| inline_pictures(&html, &message)),
            raw,
        }
    }

    /// As its `From` header names them; nobody if it has none.
    pub fn sender(&self) -> Contact {
        sender(&parse(&self.raw), &Envelope::default())
    }

    pub fn copied_to(&self) -> Vec<String> {
        let message = parse(&self.raw);
        let copies = message.all_cc().flat_map(|header| contacts(Some(header)));
        copies.map(|copy| copy.address).collect()
    }

    /// Decoded and on one line. A header that is repeated gives its values joined with commas.
    pub fn header(&self, name: &str) -> Option<String> {
        let message = parse(&self.raw);
        let values = message.header_as(HeaderName::parse(name)?, HeaderForm::Text);
        let texts: Vec<&str> = values
            .iter()
            .map(|value| value.as_text().unwrap_or_default())
            .collect();
        (!texts.is_empty()).then(|| texts.join(", "))
    }

    /// Without the pictures that its body shows.
    pub fn attachments(&self) -> Vec<AttachedFile> {
        let message = parse(&self.raw);
        let is_in_the_body = |part: &&MessagePart| {
            let is_attached = part
                .content_disposition()
                .is_some_and(|how| how.is_attachment());
            !is_attached && part.content_id().is_some() && media_type(part).starts_with("image/")
        };
        let parts = message.attachments().filter(|part| !is_in_the_body(part));
        parts
            .map(|part| AttachedFile {
                name: part.attachment_name().unwrap_or("(no name)").to_owned(),
                is_picture: media_type(part).starts_with("image/"),
                content: part.contents().to_vec(),
            })
            .collect()
    }
}

pub struct AttachedFile {
    pub name: String,
    pub is_picture: bool,
    pub content: Vec<u8>,
}

/// A sender or a recipient, as a header names them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Contact {
    pub name: String,
    pub address: String,
}

impl std::fmt::Display for Contact {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.name.is_empty() || self.address.is_empty() {
            write!(out, "{}{}", self.name, self.address)
        } else {
            write!(out, "{} <{}>", self.name, self.address)
        }
    }
}

/// The result has at least one part, which the parser's accessors rely on.
pub(super) fn parse(raw: &[u8]) -> Message<'_> {
    let parsed = MessageParser::default().parse(raw);
    parsed
        .filter(|message| !message.parts.is_empty())
        .unwrap_or_else(|| Message {
            text_body: vec![0],
            parts: vec![MessagePart {
                body: PartType::Text(String::from_utf8_lossy(raw)),
                ..MessagePart::default()
            }],
            ..Message::default()
        })
}

pub(super) fn contacts(header: Option<&Address<'_>>) -> Vec<Contact> {
    let entries = header.into_iter().flat_map(Address::iter);
    entries
        .map(|entry| Contact {
            name: entry.name().unwrap_or_default().to_owned(),
            address: entry.address().unwrap_or_default().to_owned(),
        })
        .collect()
}

pub(super) fn sender(message: &Message<'_>, envelope: &Envelope) -> Contact {
    let named = contacts(message.from()).into_iter().next();
    named.unwrap_or_else(|| Contact {
        name: String::new(),
        address: envelope.from.clone(),
    })
}

/// The plain text with every wrapped link whole.
pub(super) fn text_of(message: &Message<'_>) -> Option<String> {
    unflowed_text_of(message).map(|text| wrapping::join_cut_links(&text))
}

/// The plain text as a mail program shows it.
pub(super) fn unflowed_text_of(message: &Message<'_>) -> Option<String> {
    let unflowed = |(part, text): (&MessagePart<'_>, &str)| {
        let says = |name, wanted: &str| {
            let value = part.content_type().and_then(|kind| kind.attribute(name));
            value.is_some_and(|value| value.eq_ignore_ascii_case(wanted))
        };
        let text = wrapping::join_bracketed_links(text);
        if says("format", "flowed") {
            wrapping::unflow(&text, says("delsp", "yes"))
        } else {
            text
        }
    };
    let texts: Vec<_> = text_parts(message).map(unflowed).collect();
    joined(texts.iter().map(String::as_str))
}

pub(super) fn text_as_sent(message: &Message<'_>) -> Option<String> {
    joined(text_parts(message).map(|(_, text)| text))
}

fn text_parts<'a>(
    message: &'a Message<'a>,
) -> impl Iterator<Item = (&'a MessagePart<'a>, &'a str)> {
    message.text_bodies().filter_map(|part| match &part.body {
        PartType::Text(text) => Some((part, text.as_ref())),
        _ => None,
    })
}

pub(super) fn html_of(message: &Message<'_>) -> Option<String> {
    joined(message.html_bodies().filter_map(|part| match &part.body {
        PartType::Html(html) => Some(html.as_ref()),
        _ => None,
    }))
}

fn joined<'a>(parts: impl Iterator<Item = &'a str>) -> Option<String> {
    let parts: Vec<_> = parts.collect();
    (!parts.is_empty()).then(|| parts.join("\n"))
}

/// Safe to put in a header or an HTML attribute, whatever the mail claimed.
pub(super) fn media_type(part: &MessagePart<'_>) -> String {
    let Some(declared) = part.content_type() else {
        return "text/plain".to_owned();
    };
    let is_token = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    match declared.subtype() {
        Some(subtype) if is_token(declared.ctype()) && is_token(subtype) => {
            format!("{}/{subtype}", declared.ctype()).to_ascii_lowercase()
        }
        _ => "application/octet-stream".to_owned(),
    }
}

static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([=(]\s*["']?)(?i:cid):([^\s"'<>)]+)"#));

/// Each `cid:` reference, as written and decoded.
pub(super) fn picture_ids(html: &str) -> impl Iterator<Item = String> {
    (REFERENCE.captures_iter(html))
        .flat_map(|found| [found[2].to_owned(), percent_decoded(&found[2])])
}

pub(super) fn inline_pictures(html: &str, message: &Message<'_>) -> String {
    let pictures: std::collections::HashMap<_, _> = message
        .parts
        .iter()
        .filter_map(|part| Some((part.content_id()?, part)))
        .collect();
    if pictures.is_empty() {
        return html.to_owned();
    }
    let mut room = MAX_INLINED_BYTES;
    let inlined = REFERENCE.replace_all(html, |found: &Captures<'_>| {
        let decoded = percent_decoded(&found[2]);
        match pictures
            .get(&found[2])
            .or_else(|| pictures.get(decoded.as_str()))
        {
            Some(part) if part.contents().len() <= room => {
                room -= part.contents().len();
                let data = STANDARD.encode(part.contents());
                format!("{}data:{};base64,{data}", &found[1], media_type(part))
            }
            _ => found[0].to_owned(),
        }
    });
    inlined.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mail::testing::RICH_MAIL;

    fn read(raw: &str) -> Mail {
        let envelope = Envelope {
            from: "bounce@example.test".into(),
            to: Vec::new(),
        };
        Mail::parse("id".into(), &envelope, raw.into())
    }

    #[test]
    fn decodes_headers_and_bodies_once_and_inlines_pictures() {
        let mail = read(RICH_MAIL);
        assert_eq!(mail.subject, "Your café receipt");
        assert_eq!(mail.from, "Sample Shop <shop@example.test>");
        assert_eq!(
            mail.text.unwrap().trim(),
            "Paid in full: http://app.example.test/r?id=4100"
        );
        let html = mail.html.unwrap();
        assert!(
            html.contains(r#"<img src="data:image/png;base64,UE5H">"#),
            "{html}"
        );
        assert!(html.contains("<p>cid:logo@example.test</p>"), "{html}");
    }

    #[test]
    fn a_flowed_link_is_whole() {
        let mail = read(
            "Content-Type: text/plain; Format=Flowed; DelSp=Yes\r\n\r\nOpen  \r\nhttp://a.test/con \r\nfirm\r\n",
        );
        assert_eq!(mail.text.unwrap(), "Open http://a.test/confirm\n");
    }

    #[test]
    fn invents_neither_kind_of_body() {
        assert_eq!(read("Subject: a\r\n\r\n<b>plain</b>").html, None);
        assert_eq!(
            read("Content-Type: text/html\r\n\r\n<b>rich</b>").text,
            None
        );
    }

    #[test]
    fn an_empty_mail_is_still_a_mail() {
        let mail = read("");
        assert_eq!(
            (mail.subject.as_str(), mail.from.as_str()),
            ("", "bounce@example.test")
        );
    }
}
