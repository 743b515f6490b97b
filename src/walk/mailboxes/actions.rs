//! Waits for a mail, opens it, and follows its links.

use std::sync::Arc;

use url::Url;

use super::{DrawnMail, Mailboxes, Selection};
use crate::mail::pick_link;
use crate::outcome::Announcement;
use crate::text::excerpt;
use crate::walk::{Log, Page, Stop};

impl Mailboxes {
    async fn await_mail(
        &mut self,
        selection: &Selection,
        pick: impl Fn(&Self) -> Option<usize>,
    ) -> Result<usize, Stop> {
        let deadline = self.setup.deadline();
        loop {
            self.refresh().await?;
            if let Some(mail) = pick(self) {
                return Ok(mail);
            }
            if tokio::time::timeout_at(deadline, self.arrival())
                .await
                .is_err()
            {
                let why = self.none_such_came(selection);
                // Another subject can be repaired; no mail at all cannot.
                let others = (0..self.received.len())
                    .any(|mail| !self.is_opened(mail) && !self.is_a_text_message(mail));
                return Err(if others {
                    Stop::Lost(why)
                } else {
                    Stop::Refused(why)
                });
            }
        }
    }

    /// Waits for "the email" and reads it, without marking it opened.
    pub async fn await_the_email(
        &mut self,
        selection: &Selection,
    ) -> Result<(usize, Arc<DrawnMail>), Stop> {
        let mail = self
            .await_mail(selection, |all| all.the_email(selection))
            .await?;
        Ok((mail, self.read(mail).await?))
    }

    /// The newest that is unopened or, with `again`, the one that was opened last.
    pub async fn open(
        &mut self,
        selection: &Selection,
        again: bool,
        page: &Page,
        log: &mut Log,
    ) -> Result<(), Stop> {
        let pick = |all: &Self| {
            let matching = all.matching(selection);
            let found = if again {
                all.opened.iter().rfind(|mail| matching.contains(mail))
            } else {
                matching.iter().rfind(|mail| !all.is_opened(**mail))
            };
            found.copied()
        };
        let mail = self.await_mail(selection, pick).await?;
        let (owed, own) = tokio::join!(page.owed_picture(log), self.picture(mail));
        let own = own?;
        if let Some(picture) = owed {
            log.offer_picture(&picture)?;
        }
        self.mark_opened(mail);
        let path = log.keep("mail.jpg", &own)?;
        log.amend_step(|step| step.picture = Some(path));
        Ok(())
    }

    /// Opens "the email", and gives the address of one of its links.
    pub async fn open_link(
        &mut self,
        wanted: &str,
        selection: &Selection,
        log: &mut Log,
    ) -> Result<Url, Stop> {
        let (mail, drawn) = self.await_the_email(selection).await?;
        let link = pick_link(&drawn.links, wanted).map_err(Stop::Lost)?;
        let url = Url::parse(&link.url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| {
            Stop::Refused(format!(
                "the link leads to \"{}\", which is not a whole web address",
                excerpt(&link.url, 100)
            ))
        })?;
        if !self.is_opened(mail) {
            let announcement = Announcement {
                text: match self.is_a_text_message(mail) {
                    true => "Text message".to_owned(),
                    false => format!("Email: {}", self.received[mail].mail.subject),
                },
                picture: Some(log.keep("mail.jpg", &drawn.picture)?),
            };
            log.amend_step(|step| step.announcements.push(announcement));
        }
        self.mark_opened(mail);
        Ok(url)
    }
}
