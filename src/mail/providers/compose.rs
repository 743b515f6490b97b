//! Checks the parts of a mail that providers take one by one, and builds the mail from them.

use axum::body::Bytes;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use lettre::Address;
use lettre::message::header::{
    self, ContentTransferEncoding, ContentType, HeaderName, HeaderValue, Headers,
};
use lettre::message::{Attachment, Body, Mailbox, Mailboxes, MultiPart, SinglePart};
use mail_parser::parsers::MessageStream;

use super::{Answer, Fault, Refusal};
use crate::mail::message::Envelope;

/// Each is made from the request's own fields.
const RESERVED_HEADERS: [&str; 8] = [
    "from",
    "to",
    "cc",
    "bcc",
    "subject",
    "content-type",
    "content-transfer-encoding",
    "mime-version",
];

#[derive(Clone)]
pub struct People {
    pub from: Mailbox,
    pub to: Vec<Mailbox>,
    pub cc: Vec<Mailbox>,
    pub bcc: Vec<Mailbox>,
    pub reply_to: Vec<Mailbox>,
}

#[derive(Clone, Default)]
pub struct Content {
    pub subject: String,
    pub text: Option<String>,
    pub html: Option<String>,
    pub headers: Vec<CustomHeader>,
    pub files: Vec<File>,
}

#[derive(Clone)]
pub struct CustomHeader {
    name: HeaderName,
    value: String,
}

#[derive(Clone)]
pub struct File {
    pub name: String,
    pub content_type: Option<String>,
    /// The name by which the HTML shows it.
    pub content_id: Option<String>,
    pub content: Bytes,
}

impl People {
    pub fn recipients(&self) -> impl Iterator<Item = &Mailbox> {
        self.to.iter().chain(&self.cc).chain(&self.bcc)
    }

    /// `field` is the one to blame when there is nobody.
    pub fn counted(self, field: &'static str, most: usize) -> Answer<Self> {
        match self.recipients().count() {
            0 => Err(Refusal::missing(field)),
            count if count > most => Err(Refusal::too_many("recipients", most)),
            _ => Ok(self),
        }
    }

    pub fn envelope(&self) -> Envelope {
        Envelope {
            from: self.from.email.to_string(),
            to: self.recipients().map(|to| to.email.to_string()).collect(),
        }
    }
}

impl CustomHeader {
    pub fn new(field: &'static str, name: &str, value: &str) -> Answer<Self> {
        let checked = HeaderName::new_from_ascii(name.to_owned())
            .ok()
            .filter(|_| name.bytes().all(|byte| byte.is_ascii_graphic()));
        Ok(Self {
            name: checked.ok_or_else(|| {
                Refusal::about(Fault::Invalid, field, name, "cannot name a header")
            })?,
            value: value.to_owned(),
        })
    }

    /// For the providers that refuse a reserved header, where the others pass over it.
    pub fn unreserved(field: &'static str, name: &str, value: &str) -> Answer<Self> {
        let header = Self::new(field, name, value)?;
        if header.is_reserved() {
            let problem = "is a reserved header";
            return Err(Refusal::about(Fault::Invalid, field, name, problem));
        }
        Ok(header)
    }

    fn is_reserved(&self) -> bool {
        RESERVED_HEADERS.iter().any(|name| self.name == *name)
    }
}

/// A name and an address that may be local, as `root@localhost` is.
pub fn any_mailbox(field: &'static str, name: Option<&str>, address: &str) -> Answer<Mailbox> {
    let invalid = |value, problem| Refusal::about(Fault::Address, field, value, problem);
    let email = (address.trim().parse::<Address>().ok())
        .filter(|_| !address.trim().contains(char::is_control))
        .ok_or_else(|| invalid(address, "is not a valid email address"))?;
    // Amazon SES wants a name that is not ASCII encoded already.
    let name = name.map(|name| match name.trim() {
        encoded if encoded.starts_with("=?") => {
            let line = format!("{encoded}\n");
            let decoded = MessageStream::new(line.as_bytes()).parse_unstructured();
            decoded.as_text().unwrap_or_default().to_owned()
        }
        plain => plain.to_owned(),
    });
    match name.as_deref().filter(|name| !name.is_empty()) {
        Some(name) if name.contains(char::is_control) => Err(invalid(name, "is not one line")),
        name => Ok(Mailbox::new(name.map(str::to_owned), email)),
    }
}

/// The same, on a domain that a hosted provider could send to.
pub fn named_mailbox(field: &'static str, name: Option<&str>, address: &str) -> Answer<Mailbox> {
    let mailbox = any_mailbox(field, name, address)?;
    if !mailbox.email.domain().contains('.') {
        let problem = "is not a valid email address: its domain has no dot";
        return Err(Refusal::about(Fault::Address, field, address, problem));
    }
    Ok(mailbox)
}

/// `address`, or `Name <address>`. Providers take names that the mail standard wants in quotes.
pub fn mailbox(field: &'static str, text: &str) -> Answer<Mailbox> {
    let bracketed = text.trim().strip_suffix('>');
    let Some((name, address)) = bracketed.and_then(|text| text.rsplit_once('<')) else {
        return named_mailbox(field, None, text);
    };
    let quoted = name.trim().strip_prefix('"');
    match quoted.and_then(|name| name.strip_suffix('"')) {
        Some(name) => named_mailbox(field, Some(&name.replace("\\\"", "\"")), address),
        None if name.contains(['<', '>']) => named_mailbox(field, None, text),
        None => named_mailbox(field, Some(name), address),
    }
}

pub fn sender(field: &'static str, text: Option<&str>) -> Answer<Mailbox> {
    let text = text.filter(|text| !text.trim().is_empty());
    mailbox(field, text.ok_or_else(|| Refusal::missing(field))?)
}

pub fn mailboxes(field: &'static str, texts: &[String]) -> Answer<Vec<Mailbox>> {
    texts.iter().map(|text| mailbox(field, text)).collect()
}

/// Each text may hold several, with commas between them.
pub fn listed_mailboxes(field: &'static str, texts: &[String]) -> Answer<Vec<Mailbox>> {
    let entries = texts.iter().flat_map(|text| {
        let (mut is_quoted, mut is_escaped) = (false, false);
        text.split(move |c| {
            is_quoted ^= c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            c == ',' && !is_quoted
        })
    });
    entries
        .filter(|entry| !entry.trim().is_empty())
        .map(|entry| mailbox(field, entry))
        .collect()
}

pub fn decoded(field: &'static str, base64: &str) -> Answer<Bytes> {
    let mut compact = base64.as_bytes().to_vec();
    compact.retain(|byte| !byte.is_ascii_whitespace());
    (STANDARD_PAD_INDIFFERENT.decode(compact).map(Bytes::from))
        .map_err(|_| Refusal::about(Fault::Attachment, field, base64, "is not Base64"))
}

enum Part {
    Single(SinglePart),
    Multi(MultiPart),
}

impl Part {
    /// Itself, if there is nothing to put beside it.
    fn with(self, kind: lettre::message::MultiPartBuilder, files: &[&File]) -> Self {
        if files.is_empty() {
            return self;
        }
        let first = match self {
            Self::Single(part) => kind.singlepart(part),
            Self::Multi(part) => kind.multipart(part),
        };
        let parts = files.iter().map(|file| file_part(file));
        Self::Multi(parts.fold(first, MultiPart::singlepart))
    }
}

pub fn mail(id: &str, people: &People, content: &Content) -> Vec<u8> {
    let custom: Vec<_> = (content.headers.iter())
        .filter(|header| !header.is_reserved())
        .collect();
    let mut headers = Headers::new();
    let all = |mailboxes: &[Mailbox]| mailboxes.iter().cloned().collect::<Mailboxes>();
    headers.set(header::From::from(Mailboxes::from(people.from.clone())));
    if !people.to.is_empty() {
        headers.set(header::To::from(all(&people.to)));
    }
    if !people.cc.is_empty() {
        headers.set(header::Cc::from(all(&people.cc)));
    }
    if !people.reply_to.is_empty() {
        headers.set(header::ReplyTo::from(all(&people.reply_to)));
    }
    headers.set(header::Subject::from(content.subject.clone()));
    headers.set(header::Date::now());
    let domain = people.from.email.domain();
    headers.set(header::MessageId::from(format!("<{id}@{domain}>")));
    headers.set(header::MIME_VERSION_1_0);
    // One at a time, since a list of headers keeps only the last of a name.
    let mut own_lines = String::new();
    for header in custom {
        headers.remove_raw(&header.name);
        let mut one = Headers::new();
        one.insert_raw(HeaderValue::new(header.name.clone(), header.value.clone()));
        own_lines += &one.to_string();
    }

    let text = content.text.as_deref().map(with_crlf);
    let body = match (text, content.html.as_deref().map(with_crlf)) {
        (Some(text), Some(html)) => Part::Multi(MultiPart::alternative_plain_html(text, html)),
        (None, Some(html)) => Part::Single(SinglePart::html(html)),
        (text, None) => Part::Single(SinglePart::plain(text.unwrap_or_default())),
    };
    let (inline, attached): (Vec<_>, Vec<_>) =
        (content.files.iter()).partition(|file| file.content_id.is_some());
    let body = match body
        .with(MultiPart::related(), &inline)
        .with(MultiPart::mixed(), &attached)
    {
        Part::Single(part) => part.formatted(),
        Part::Multi(part) => part.formatted(),
    };
    [headers.to_string().as_bytes(), own_lines.as_bytes(), &body].concat()
}

/// A text message is kept as a mail whose sender and recipient are phone numbers.
pub fn text_message(from: &str, to: &str, text: &str) -> Vec<u8> {
    let mut headers = Headers::new();
    for (name, value) in [("From", from), ("To", to), ("Subject", "Text message")] {
        let name = HeaderName::new_from_ascii_str(name);
        headers.insert_raw(HeaderValue::new(name, value.to_owned()));
    }
    headers.set(header::Date::now());
    headers.set(header::MIME_VERSION_1_0);
    let body = SinglePart::plain(with_crlf(text)).formatted();
    [headers.to_string().into_bytes(), body].concat()
}

/// lettre would do this too, in a time that grows with the square of the length.
fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}

fn file_part(file: &File) -> SinglePart {
    let one_line = |text: &str| text.replace(char::is_control, " ");
    let guessed = mime_guess::from_path(&file.name).first_raw();
    let content_type = [file.content_type.as_deref(), guessed]
        .into_iter()
        .flatten()
        .filter(|kind| !kind.to_lowercase().starts_with("multipart/"))
        .chain(["application/octet-stream"])
        .find_map(|kind| ContentType::parse(kind).ok())
        .expect("the last type is valid");
    let attachment = match &file.content_id {
        Some(id) => {
            let id = id.trim_start_matches("cid:").trim_matches(['<', '>']);
            Attachment::new_inline_with_name(one_line(id), one_line(&file.name))
        }
        None => Attachment::new(one_line(&file.name)),
    };
    // Any other encoding may change line endings.
    let body = Body::new_with_encoding(file.content.to_vec(), ContentTransferEncoding::Base64);
    attachment.body(body.expect("Base64 holds any bytes"), content_type)
}
