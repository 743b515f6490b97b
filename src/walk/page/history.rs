//! What checks need to know of a page's past.

use futures::future::OptionFuture;

use crate::browser::{Journal, Jpeg};
use crate::outcome::Announcement;
use crate::text::excerpt;
use crate::walk::{Log, Stop};

const MOST_ANNOUNCEMENTS: usize = 8;

#[derive(Default)]
pub struct History {
    /// Lines that the last action made appear, each with the picture taken then.
    pub appeared: Vec<(String, Option<Jpeg>)>,
    /// Messages of `alert()` since the last action.
    pub alerts: Vec<String>,
    /// An alert has come that no step has accepted yet.
    pub alert_unanswered: bool,
    pub failed_requests: Vec<String>,
    pub script_errors: Vec<String>,
    pub addresses: Vec<String>,
    /// Addresses that the site limit has refused since the last action began.
    pub blocked: Vec<String>,
    /// Answers with a 4xx that no model has been told of.
    pub refused_requests: Vec<String>,
}

impl History {
    /// Where the step before left the page.
    pub fn last_address(&self) -> &str {
        self.addresses.last().map_or("", String::as_str)
    }

    pub fn note_address(&mut self, address: &str) {
        if self.last_address() != address {
            self.addresses.push(address.to_owned());
        }
    }

    pub(super) fn forget_last_step(&mut self) {
        self.appeared.clear();
        self.alerts.clear();
        self.blocked.clear();
    }

    /// Takes in what a session's pages did, and writes it under the last step.
    pub(super) async fn enter(&mut self, journal: Journal, log: &mut Log) -> Result<(), Stop> {
        let mut notices = Vec::new();
        for appeared in journal.appeared {
            let picture = OptionFuture::from(appeared.picture).await.flatten();
            if appeared.notice {
                notices.push((appeared.text.clone(), picture.clone()));
            }
            self.appeared.push((appeared.text, picture));
        }
        let has_vanished = |(line, _): &&(String, _)| journal.vanished.contains(line);
        notices.extend(self.appeared.iter().filter(has_vanished).cloned());
        let announced = log
            .steps()
            .last()
            .map_or(0, |step| step.announcements.len());
        notices.truncate(MOST_ANNOUNCEMENTS.saturating_sub(announced));
        let mut announcements = Vec::new();
        for together in notices.chunk_by(|(_, a), (_, b)| a == b) {
            let picture = together[0].1.as_ref();
            let picture = picture.map(|picture| log.keep("notice.jpg", picture));
            let picture = picture.transpose()?;
            announcements.extend(together.iter().map(|(text, _)| Announcement {
                text: excerpt(text, 300),
                picture: picture.clone(),
            }));
        }
        announcements.extend(journal.alerts.iter().map(|text| Announcement {
            text: text.clone(),
            picture: None,
        }));
        log.amend_step(|step| {
            step.announcements.extend(announcements);
            step.console_errors
                .extend(journal.script_errors.iter().cloned());
            step.console_errors.extend(journal.console_errors);
            step.failed_requests
                .extend(journal.failed_requests.iter().cloned());
        });
        if journal.has_left_despite_warning {
            log.remark("the page warned before it was left");
        }
        log.note_sent(journal.sent);
        log.last_answer = log.last_answer.max(journal.last_answer);
        self.alert_unanswered |= !journal.alerts.is_empty();
        self.alerts.extend(journal.alerts);
        self.script_errors.extend(journal.script_errors);
        self.failed_requests.extend(journal.failed_requests);
        self.refused_requests.extend(journal.refused_requests);
        self.blocked.extend(journal.blocked);
        Ok(())
    }
}
