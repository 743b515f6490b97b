//! A stored mail as a reader sees it: a line in a list, or the whole of it.

use std::collections::HashSet;

use jiff::Timestamp;
use mail_parser::decoders::html::html_to_text;
use mail_parser::parsers::MessageStream;
use mail_parser::{Encoding, Message, MessagePart, MimeHeaders, PartType};
use serde::Serialize;

use crate::mail::folder;
use crate::mail::message::{self, Contact, Envelope, contacts};

const SNIPPET_CHARS: usize = 200;

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub id: String,
    pub mailboxes: Vec<String>,
    pub received: Timestamp,
    pub envelope: Envelope,
    pub message_id: String,
    pub from: Contact,
    pub to: Vec<Contact>,
    pub cc: Vec<Contact>,
    /// Includes every envelope recipient that no header names.
    pub bcc: Vec<Contact>,
    pub reply_to: Vec<Contact>,
    pub subject: String,
    pub snippet: String,
    pub size: usize,
    /// Not counting inline pictures.
    pub attachments: usize,
}

#[derive(Debug, Serialize)]
pub struct StoredMail {
    pub summary: Summary,
    /// The sender's own claim.
    pub date: Option<Timestamp>,
    /// In order, unfolded but not decoded.
    pub headers: Vec<(String, String)>,
    pub text: Option<String>,
    /// Untrusted, with its inline pictures as `data:` URLs.
    pub html: Option<String>,
    pub attachments: Vec<Attachment>,
    #[serde(skip)]
    pub raw: Vec<u8>,
}

#[derive(Debug, Serialize)]
pub struct Attachment {
    /// Its place in the MIME tree, such as `1.2`.
    pub part: String,
    /// Untrusted: never use it as a path.
    pub file_name: String,
    pub content_type: String,
    pub content_id: String,
    /// A picture that the HTML shows, which nobody needs to download.
    pub inline: bool,
    /// What the sender called it, whatever it is.
    #[serde(skip)]
    pub marked_inline: bool,
    /// The bytes that were sent, in their own character set.
    #[serde(skip)]
    pub content: Vec<u8>,
}

impl Summary {
    pub(super) fn new(
        id: &str,
        mailboxes: &[String],
        envelope: Envelope,
        message: &Message<'_>,
        size: usize,
    ) -> Self {
        let [to, cc, mut bcc] = [message.to(), message.cc(), message.bcc()].map(contacts);
        for address in &envelope.to {
            if !to
                .iter()
                .chain(&cc)
                .chain(&bcc)
                .any(|named| named.address.eq_ignore_ascii_case(address))
            {
                bcc.push(Contact {
                    name: String::new(),
                    address: address.clone(),
                });
            }
        }
        let text = message::text_of(message).unwrap_or_else(|| readable_text(message));
        let shown = ShownPictures::of(message);
        let words = text.split_whitespace().flat_map(|word| [" ", word]).skip(1);
        Self {
            id: id.to_owned(),
            mailboxes: mailboxes.to_vec(),
            received: folder::time_of(id).unwrap_or_default(),
            message_id: message.message_id().unwrap_or_default().to_owned(),
            from: message::sender(message, &envelope),
            envelope,
            to,
            cc,
            bcc,
            reply_to: contacts(message.reply_to()),
            subject: message.subject().unwrap_or_default().to_owned(),
            snippet: words.flat_map(str::chars).take(SNIPPET_CHARS).collect(),
            size,
            attachments: message
                .attachments()
                .filter(|part| !shown.has(part))
                .count(),
        }
    }
}

impl StoredMail {
    pub(super) fn new(summary: Summary, message: &Message<'_>, raw: &[u8]) -> Self {
        let unfolded = |value: &str| {
            value
                .lines()
                .map(str::trim)
                .collect::<Vec<_>>()
                .join(" ")
                .trim()
                .to_owned()
        };
        Self {
            summary,
            date: message
                .date()
                .and_then(|date| Timestamp::from_second(date.to_timestamp()).ok()),
            headers: message
                .headers_raw()
                .map(|(name, value)| (name.to_owned(), unfolded(value)))
                .collect(),
            text: message::text_of(message),
            html: message::html_of(message).map(|html| message::inline_pictures(&html, message)),
            attachments: attachments(message),
            raw: raw.to_vec(),
        }
    }
}

/// The words of both bodies, without markup.
pub fn readable_text(message: &Message<'_>) -> String {
    let html = message::html_of(message).map(|html| html_to_text(&html));
    let bodies: Vec<_> = [message::text_of(message), html]
        .into_iter()
        .flatten()
        .collect();
    bodies.join("\n")
}

/// The ids by which the HTML shows pictures.
struct ShownPictures(HashSet<String>);

impl ShownPictures {
    fn of(message: &Message<'_>) -> Self {
        let html = message
            .attachments
            .first()
            .and_then(|_| message::html_of(message));
        Self(message::picture_ids(&html.unwrap_or_default()).collect())
    }

    fn has(&self, part: &MessagePart<'_>) -> bool {
        is_marked_inline(part)
            && part.content_id().is_some_and(|id| self.0.contains(id))
            && message::media_type(part).starts_with("image/")
    }
}

/// The parser hands over text only as UTF-8, so text is decoded again from the mail itself.
fn bytes_as_sent(message: &Message<'_>, part: &MessagePart<'_>) -> Vec<u8> {
    let place = part.offset_body as usize..part.offset_end as usize;
    let Some(encoded) = message.raw_message.get(place).filter(|_| part.is_text()) else {
        return part.contents().to_vec();
    };
    let mut stream = MessageStream::new(encoded);
    match part.encoding {
        Encoding::None => encoded.to_vec(),
        Encoding::Base64 => stream.decode_base64_mime(b"").1.into_owned(),
        Encoding::QuotedPrintable => stream.decode_quoted_printable_mime(b"").1.into_owned(),
    }
}

fn is_marked_inline(part: &MessagePart<'_>) -> bool {
    part.content_disposition()
        .map_or(part.content_id().is_some(), |disposition| {
            disposition.is_inline()
        })
}

fn attachments(message: &Message<'_>) -> Vec<Attachment> {
    // A part always comes after its parent.
    let mut places = vec![String::new(); message.parts.len()];
    for (parent, part) in message.parts.iter().enumerate() {
        if let PartType::Multipart(children) = &part.body {
            for (number, &child) in (1..).zip(children) {
                let place = format!("{}.{number}", places[parent]);
                if let Some(slot) = places.get_mut(child as usize) {
                    place.trim_start_matches('.').clone_into(slot);
                }
            }
        }
    }
    let shown = ShownPictures::of(message);
    let attached = message
        .attachments
        .iter()
        .filter_map(|&index| Some((message.part(index)?, &places[index as usize])));
    attached
        .map(|(part, place)| Attachment {
            part: if place.is_empty() {
                "0".to_owned()
            } else {
                place.clone()
            },
            file_name: part.attachment_name().unwrap_or_default().to_owned(),
            content_type: message::media_type(part),
            content_id: part.content_id().unwrap_or_default().to_owned(),
            inline: shown.has(part),
            marked_inline: is_marked_inline(part),
            content: bytes_as_sent(message, part),
        })
        .collect()
}
