//! The sending APIs of hosted providers. Each request becomes ordinary mail, and none is passed on.
//!
//! The providers' paths do not collide, so one port serves them all. No key is ever read.

mod compose;
mod connections;
mod mailgun;
mod mailpit;
mod postmark;
mod refusal;
mod request;
mod resend;
mod sendgrid;
mod server;
mod ses;
mod template;
#[cfg(test)]
mod tests;
mod twilio;

use std::sync::{Arc, Mutex};

use axum::http::Method;
use axum::response::Response;

use super::folder;
use super::message::Envelope;
use super::sink::Limits;
use super::sorter::Sorter;
use compose::{Content, People};
use refusal::{Fault, Refusal};
use request::Call;
pub use server::{answer, listen};

type Answer<T = Response> = Result<T, Refusal>;
type Handler = fn(&Intake, &Call) -> Answer;

struct Provider {
    name: &'static str,
    /// The handler of a method and a lower-cased path.
    route: fn(&Method, &[&str]) -> Option<Handler>,
    /// A refusal in the shape that this provider's clients read.
    refuse: fn(&Refusal) -> Response,
}

static PROVIDERS: [Provider; 9] = [
    resend::PROVIDER,
    ses::v1::PROVIDER,
    ses::v2::PROVIDER,
    sendgrid::PROVIDER,
    postmark::PROVIDER,
    mailgun::PROVIDER,
    mailpit::PROVIDER,
    twilio::messages::PROVIDER,
    twilio::verify::PROVIDER,
];

/// Where requests leave their mail, and what providers remember between requests. It blocks on the disk.
pub struct Intake {
    sorter: Arc<Sorter>,
    limits: Limits,
    resend_answers: Mutex<resend::EarlierAnswers>,
    verifications: Mutex<twilio::verify::Verifications>,
}

impl Intake {
    pub fn new(sorter: Arc<Sorter>, limits: Limits) -> Arc<Self> {
        Arc::new(Self {
            sorter,
            limits,
            resend_answers: Mutex::default(),
            verifications: Mutex::default(),
        })
    }

    /// Returns the id of the stored mail.
    fn send(&self, people: &People, content: &Content) -> Answer<String> {
        let id = folder::new_id();
        let raw = compose::mail(&id, people, content);
        self.store(id, &people.envelope(), raw)
    }

    fn send_raw(&self, envelope: &Envelope, raw: Vec<u8>) -> Answer<String> {
        self.store(folder::new_id(), envelope, raw)
    }

    fn store(&self, id: String, envelope: &Envelope, raw: Vec<u8>) -> Answer<String> {
        let past_a_limit = if raw.len() > self.limits.mail_bytes {
            Some(Refusal::too_large("a mail", self.limits.mail_bytes))
        } else if envelope.to.len() > self.limits.recipients {
            Some(Refusal::too_many("recipients", self.limits.recipients))
        } else {
            None
        };
        if let Some(refusal) = past_a_limit {
            self.sorter.note_missed(&envelope.to, &refusal.message);
            return Err(refusal);
        }
        let stored = self.sorter.deliver(id.clone(), envelope, raw);
        stored.map(|()| id).map_err(|_| {
            let message = "the mail could not be written to the mailboxes folder";
            Refusal::new(Fault::NotStored, "", message)
        })
    }
}

/// Typed clients refuse any other id where their provider gives a UUID.
fn new_uuid() -> String {
    let hex = format!("{:032x}", rand::random::<u128>());
    let part = |start, length| &hex[start..start + length];
    format!(
        "{}-{}-4{}-a{}-{}",
        part(0, 8),
        part(8, 4),
        part(12, 3),
        part(15, 3),
        part(18, 12)
    )
}
