//! The search language, a subset of Mailpit's: every term must match, in any letter case.

use super::Summary;
use crate::mail::MailError;

/// Refused, because reading them as words would quietly select the wrong mail.
const UNSUPPORTED: [&str; 8] = [
    "is", "has", "tag", "before", "after", "larger", "smaller", "username",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    From,
    /// The `To` header alone, as in Mailpit.
    To,
    Recipient,
    Cc,
    Bcc,
    ReplyTo,
    Addressed,
    Subject,
    MessageId,
    HasAttachment,
    Anywhere,
}

struct Term {
    field: Field,
    text: String,
    negated: bool,
}

pub struct Search(Vec<Term>);

impl Search {
    pub fn parse(search: &str, like_mailpit: bool) -> Result<Self, MailError> {
        let search = search.to_lowercase().replace(['“', '”'], "\"");
        let mut quoted = false;
        let words = search.split(|c: char| {
            quoted ^= c == '"';
            c.is_whitespace() && !quoted
        });
        words
            .filter(|word| !word.is_empty())
            .map(|word| Term::parse(word, like_mailpit))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn reads_bodies(&self) -> bool {
        self.0.iter().any(|term| term.field == Field::Anywhere)
    }

    /// `None` if the answer depends on a body that was not given.
    pub fn matches(&self, summary: &Summary, body: Option<&str>) -> Option<bool> {
        let mut answer = Some(true);
        for term in &self.0 {
            match term.is_found(summary, body) {
                Some(found) if found == term.negated => return Some(false),
                Some(_) => {}
                None => answer = None,
            }
        }
        answer
    }
}

impl Term {
    fn parse(word: &str, like_mailpit: bool) -> Result<Self, MailError> {
        let plain = word
            .strip_prefix(['-', '!'])
            .filter(|rest| !rest.is_empty());
        let (negated, word) = (plain.is_some(), plain.unwrap_or(word));
        let (field, text) = match word.split_once(':') {
            Some(("from", text)) => (Field::From, text),
            Some(("to", text)) if like_mailpit => (Field::To, text),
            Some(("to", text)) => (Field::Recipient, text),
            Some(("cc", text)) => (Field::Cc, text),
            Some(("bcc", text)) => (Field::Bcc, text),
            Some(("reply-to", text)) => (Field::ReplyTo, text),
            Some(("addressed", text)) => (Field::Addressed, text),
            Some(("subject", text)) => (Field::Subject, text),
            Some(("message-id", text)) => (Field::MessageId, text),
            Some(("has", text @ ("attachment" | "attachments"))) => (Field::HasAttachment, text),
            Some((name, _)) if UNSUPPORTED.contains(&name) => {
                return Err(MailError::Search(word.to_owned()));
            }
            _ => (Field::Anywhere, word),
        };
        let text = comparable(&text.replace('"', ""));
        // An empty term would match, and so could delete, every mail.
        if text.is_empty() {
            return Err(MailError::Search(word.to_owned()));
        }
        Ok(Self {
            field,
            text,
            negated,
        })
    }

    fn is_found(&self, mail: &Summary, body: Option<&str>) -> Option<bool> {
        let within = |text: &str| comparable(text).contains(&self.text);
        let among = |contacts: &[crate::mail::Contact]| {
            contacts.iter().any(|contact| within(&contact.to_string()))
        };
        let from = std::slice::from_ref(&mail.from);
        let addressed = || {
            [from, &mail.to, &mail.cc, &mail.bcc, &mail.reply_to]
                .into_iter()
                .any(among)
        };
        Some(match self.field {
            Field::From => among(from),
            Field::To => among(&mail.to),
            Field::Recipient => [&mail.to, &mail.cc, &mail.bcc]
                .into_iter()
                .any(|to| among(to)),
            Field::Cc => among(&mail.cc),
            Field::Bcc => among(&mail.bcc),
            Field::ReplyTo => among(&mail.reply_to),
            Field::Addressed => addressed(),
            Field::Subject => within(&mail.subject),
            Field::MessageId => within(&mail.message_id),
            Field::HasAttachment => mail.attachments > 0,
            Field::Anywhere => within(&mail.subject) || addressed() || within(body?),
        })
    }
}

fn comparable(text: &str) -> String {
    text.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
}
