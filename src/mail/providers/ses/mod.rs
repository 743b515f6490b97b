//! Amazon SES: what its two APIs share.

pub mod v1;
pub mod v2;

use super::compose::{self, People};
use super::{Answer, Intake, Refusal};
use crate::mail::message::Envelope;
use crate::mail::submitted::Submitted;

const MOST_RECIPIENTS: usize = 50;
const MOST_IN_A_BATCH: usize = 50;
/// Clients that pace themselves ask for the account's quota first.
const DAILY_QUOTA: u32 = 1_000_000;
const MAILS_A_SECOND: u32 = 1000;

#[derive(Default, serde::Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Destination {
    to_addresses: Option<Vec<String>>,
    cc_addresses: Option<Vec<String>>,
    bcc_addresses: Option<Vec<String>>,
}

impl Destination {
    fn people(&self, from: lettre::message::Mailbox, reply_to: &[String]) -> Answer<People> {
        let field = |name, texts: &Option<Vec<String>>| {
            compose::mailboxes(name, texts.as_deref().unwrap_or_default())
        };
        let people = People {
            from,
            to: field("ToAddresses", &self.to_addresses)?,
            cc: field("CcAddresses", &self.cc_addresses)?,
            bcc: field("BccAddresses", &self.bcc_addresses)?,
            reply_to: compose::mailboxes("ReplyToAddresses", reply_to)?,
        };
        people.counted("Destination", MOST_RECIPIENTS)
    }

    fn all(self) -> Vec<String> {
        let fields = [self.to_addresses, self.cc_addresses, self.bcc_addresses];
        fields.into_iter().flatten().flatten().collect()
    }
}

/// The mail's own headers name the sender and the recipients where the request does not.
fn send_raw(
    intake: &Intake,
    from: Option<String>,
    mut to: Vec<String>,
    base64: &str,
) -> Answer<String> {
    let mail = Submitted::read(&compose::decoded("Data", base64)?);
    if to.is_empty() {
        to = mail.recipients;
    }
    let people = People {
        from: compose::sender("From", from.or(mail.from).as_deref())?,
        to: compose::mailboxes("Destination", &to)?,
        cc: Vec::new(),
        bcc: Vec::new(),
        reply_to: Vec::new(),
    };
    let envelope: Envelope = people.counted("Destination", MOST_RECIPIENTS)?.envelope();
    intake.send_raw(&envelope, mail.without_bcc)
}

fn check_batch(field: &'static str, size: usize) -> Answer<()> {
    match size {
        0 => Err(Refusal::missing(field)),
        1..=MOST_IN_A_BATCH => Ok(()),
        _ => Err(Refusal::too_many("destinations", MOST_IN_A_BATCH)),
    }
}
