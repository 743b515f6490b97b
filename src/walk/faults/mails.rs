//! Faults in mail, made as it reaches the test. The stored mail stays as it was sent.

use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use super::Planter;
use super::plan::Tampering;
use super::texts::Change;
use crate::basics::pattern;
use crate::browser::Sites;
use crate::mail::Mail;
use crate::steps::{Action, MailPart, Reading, Source};
use crate::text::words;

/// Put before the path of a link. The browser is told that there is nothing at such an address.
pub const BROKEN_LINK: &str = "/broken-by-proofwalk";

static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<[^>]*>"));
static TAG_OR_TEXT: LazyLock<Regex> = LazyLock::new(|| pattern(r"<[^>]*>|([^<]+)"));
/// The start of an address, unless it is that of a picture.
static LINK_START: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)(src=["']?|url\(["']?)?(https?://[a-z0-9.-]*[a-z0-9](?::[0-9]+)?)"#)
});

pub struct SeenMail {
    pub mail: Arc<Mail>,
    /// Its inbox, and its place in that.
    pub place: (usize, usize),
    /// The acting step when it came.
    pub step: usize,
    pub is_a_text_message: bool,
    pub links_to_the_app: bool,
}

#[derive(Clone)]
pub enum MailFault {
    Lost,
    Doubled,
    LinksBroken,
    Changed(String),
}

/// Such a test could hand a broken address to a probe, which would send it to the app.
pub fn reads_a_link_address(action: &Action) -> bool {
    let is_a_link = |reading: &Reading| {
        matches!(
            reading,
            Reading::Email {
                part: MailPart::Link(_),
                ..
            }
        )
    };
    match action.innermost() {
        Action::Remember {
            source: Source::Reading(reading),
            ..
        } => is_a_link(reading),
        _ => false,
    }
}

fn with_bodies(mail: &Mail, text: impl Fn(&str) -> String, html: impl Fn(&str) -> String) -> Mail {
    Mail {
        text: mail.text.as_deref().map(text),
        html: mail.html.as_deref().map(html),
        ..mail.clone()
    }
}

/// `None` if it has no link to the app.
fn with_broken_links(mail: &Mail, sites: &Sites) -> Option<Mail> {
    let broken = |body: &str| {
        let marked = LINK_START.replace_all(body, |found: &Captures| {
            let leads_to_the_app = url::Url::parse(&found[2]).is_ok_and(|url| sites.is_named(&url));
            match found.get(1).is_none() && leads_to_the_app {
                true => format!("{}{BROKEN_LINK}", &found[0]),
                false => found[0].to_owned(),
            }
        });
        marked.into_owned()
    };
    let mail = with_bodies(mail, broken, broken);
    let shown = mail.html.as_ref().or(mail.text.as_ref())?;
    shown.contains(BROKEN_LINK).then_some(mail)
}

/// `None` unless the value was there, and is gone.
fn with_value_changed(mail: &Mail, value: &str) -> Option<Mail> {
    let change = Change::of(value)?;
    let in_html = |html: &str| {
        let changed = TAG_OR_TEXT.replace_all(html, |found: &Captures| match found.get(1) {
            Some(text) => change.made_in(text.as_str()),
            None => found[0].to_owned(),
        });
        changed.into_owned()
    };
    let changed = Mail {
        subject: change.made_in(&mail.subject),
        ..with_bodies(mail, |text| change.made_in(text), in_html)
    };
    (shows(mail, value) && !shows(&changed, value)).then_some(changed)
}

fn shows(mail: &Mail, value: &str) -> bool {
    let bodies = match &mail.html {
        Some(html) => vec![
            TAG.replace_all(html, " ").into_owned(),
            TAG.replace_all(html, "").into_owned(),
        ],
        None => Vec::from_iter(mail.text.clone()),
    };
    (bodies.iter().chain([&mail.subject])).any(|text| words::holds(text, value))
}

impl Planter {
    /// What the test receives for a mail that has come to this place in one of its inboxes.
    pub(in crate::walk) fn deliver(
        &self,
        mail: Arc<Mail>,
        place: (usize, usize),
        is_a_text_message: bool,
        sites: &Sites,
    ) -> Vec<Arc<Mail>> {
        let mut state = self.state();
        if state.is_in_main_part() {
            let seen = SeenMail {
                links_to_the_app: with_broken_links(&mail, sites).is_some(),
                mail: mail.clone(),
                place,
                step: state.acting_step,
                is_a_text_message,
            };
            state.seen.mails.push(seen);
        }
        let Some((Tampering::Mail { index, fault }, healthy)) = self.tampering(&state) else {
            return vec![mail];
        };
        let alone = |mail: Mail| vec![Arc::new(mail)];
        let delivered = match fault {
            _ if healthy.mails[*index].place != place => None,
            MailFault::Lost => Some(Vec::new()),
            MailFault::Doubled => Some(vec![mail.clone(), mail.clone()]),
            MailFault::LinksBroken => with_broken_links(&mail, sites).map(alone),
            MailFault::Changed(value) => {
                with_value_changed(&mail, &state.translated(value, healthy)).map(alone)
            }
        };
        if delivered.is_some() {
            state.note_planted();
        }
        delivered.unwrap_or_else(|| vec![mail])
    }
}
