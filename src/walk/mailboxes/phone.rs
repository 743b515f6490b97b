//! The test's phone: one more inbox, whose text messages are never taken for emails.

use super::{Mailboxes, Selection};
use crate::mail::Inbox;
use crate::steps::Step;
use crate::text::excerpt;
use crate::walk::probes::gives_the_phone;
use crate::walk::{Log, Stop};

impl Mailboxes {
    pub fn phone_number(&self) -> Option<&str> {
        Some(self.inboxes[self.phone?].address())
    }

    pub fn is_a_text_message(&self, mail: usize) -> bool {
        self.phone == Some(self.received[mail].inbox)
    }

    pub(super) fn is_for_the_phone(&self, selection: &Selection) -> bool {
        self.phone.is_some() && selection.inbox == self.phone
    }

    pub(super) fn email_inboxes(&self) -> &[Inbox] {
        &self.inboxes[..self.phone.unwrap_or(self.inboxes.len())]
    }

    pub(super) fn select_text_messages(&self) -> Result<Selection, Stop> {
        let no_phone =
            || Stop::Refused("this test has no phone; have it give the app {phone}".into());
        Ok(Selection {
            inbox: Some(self.phone.ok_or_else(no_phone)?),
            ..Selection::default()
        })
    }

    /// Why a count of text messages would hold whatever the app does.
    pub fn doubt_about_the_phone(&self, log: &Log) -> Option<String> {
        let actions = log.trail.iter().filter_map(|step| match step {
            Step::Do(action) => Some(action),
            Step::Verify { .. } => None,
        });
        match gives_the_phone(&self.setup.test, actions) {
            true => self.inboxes[self.phone?].deafness_to_texts(),
            false => Some("No step has given the app {phone}.".to_owned()),
        }
    }

    pub(super) fn text_messages_so_far(&self, selection: &Selection) -> String {
        let describe = |mail: usize| {
            let text = self.received[mail].mail.text.as_deref().unwrap_or_default();
            let opened = if self.is_opened(mail) {
                " (opened)"
            } else {
                ""
            };
            format!("\"{}\"{opened}", excerpt(text, 80))
        };
        let listed = Vec::from_iter(self.matching(selection).into_iter().take(10).map(describe));
        match self.phone.filter(|_| listed.is_empty()) {
            Some(phone) => self.inboxes[phone].explain_silent_phone(),
            None => format!("what came: {}", listed.join(", ")),
        }
    }
}
