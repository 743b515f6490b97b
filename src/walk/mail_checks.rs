//! Evaluates checks on the mailboxes. None of them opens a mail, so trying one changes nothing.

use tokio::time::Instant;

use super::check::{Exhibit, Observation};
use super::quoting::{around, instead};
use super::{Stop, Walk, words};
use crate::steps::{Expected, MailCount, MailFilter};

impl Walk {
    /// The subject and the visible body of "the email", if it has come.
    pub(super) async fn email_text(
        &mut self,
        filter: &MailFilter,
    ) -> Result<Option<(usize, String)>, Stop> {
        self.mails.refresh().await?;
        let Some(letter) = self.the_email(filter)? else {
            return Ok(None);
        };
        let reading = self.read_letter(letter).await?;
        Ok(Some((
            letter,
            format!(
                "{}\n{}",
                self.mails.letters()[letter].mail.subject,
                reading.body
            ),
        )))
    }

    pub(super) fn no_such_email(&self) -> Observation {
        self.mailbox_observation(false, "no such email came")
    }

    fn mailbox_observation(&self, held: bool, finding: &str) -> Observation {
        let seen = if held && self.mails.letters().is_empty() {
            finding.to_owned()
        } else {
            format!("{finding}; {}", self.mail_so_far())
        };
        let addresses: Vec<String> = self
            .mails
            .addresses()
            .into_iter()
            .map(|(_, address)| address)
            .collect();
        Observation::new(held, &seen).shown_by(Exhibit::Card(
            format!("Mailbox: {}", addresses.join(", ")),
            seen,
        ))
    }

    pub(super) async fn email_shows(
        &mut self,
        filter: &MailFilter,
        expected: &Expected,
        negated: bool,
    ) -> Result<Observation, Stop> {
        let Some((letter, text)) = self.email_text(filter).await? else {
            return Ok(self.no_such_email());
        };
        let phrase = self.phrase_for(expected, &text)?;
        let found = words::holds(&text, &phrase);
        let seen = match (found, negated) {
            (true, _) => format!("it says \"{}\"", around(&text, &phrase)),
            (false, true) => "it does not".to_owned(),
            (false, false) => instead(&text, &phrase),
        };
        Ok(Observation::new(found != negated, seen)
            .shown_by(Exhibit::Letter(letter, found.then_some(phrase))))
    }

    pub(super) async fn email_arrives(
        &mut self,
        count: MailCount,
        only_new: bool,
        filter: &MailFilter,
    ) -> Result<Observation, Stop> {
        let give_up = self.deadline() + self.stage.settings.mail.quiet_time;
        let letters = loop {
            self.mails.refresh().await?;
            let mut letters = self.letters_matching(filter)?;
            letters.retain(|letter| !only_new || !self.mails.is_opened(*letter));
            // A count is right only once no more is coming.
            let quiet_from = self
                .mails
                .last_arrival
                .max(self.history.last_action_ended)
                .unwrap_or(self.began);
            let quiet_at = give_up.min(quiet_from + self.stage.settings.mail.quiet_time);
            if count != MailCount::Exactly(letters.len()) || Instant::now() >= quiet_at {
                break letters;
            }
            let _ = tokio::time::timeout_at(quiet_at, self.mails.arrival()).await;
        };
        let held = match count {
            MailCount::AtLeastOne => !letters.is_empty(),
            MailCount::Exactly(wanted) => letters.len() == wanted,
        };
        Ok(match letters[..] {
            [] => self.mailbox_observation(held, "none came"),
            [.., newest] => self
                .mailbox_observation(held, &format!("{} came", letters.len()))
                .shown_by(Exhibit::Letter(newest, None)),
        })
    }
}
