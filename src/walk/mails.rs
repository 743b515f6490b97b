//! A test's mailboxes: which mail is open, and what a person would see in it.

use std::sync::{Arc, OnceLock};

use tokio::time::Instant;
use url::Url;

use super::album::Album;
use super::{Stop, Walk, excerpt, words};
use crate::browser::{Jpeg, Rendered};
use crate::mail::{Inbox, Link, Mail, PostOffice, links_in_text, pick_link};
use crate::outcome::MailNote;
use crate::spec::Mailbox;
use crate::steps::MailFilter;

pub struct Mails {
    inboxes: Vec<Inbox>,
    /// Every mail seen so far, oldest first.
    letters: Vec<Letter>,
    /// Mails that were opened, by place in `letters`; the last is open now.
    opened: Vec<usize>,
    /// How many letters the steps' results already name.
    kept: usize,
    pub last_arrival: Option<Instant>,
}

pub struct Letter {
    pub inbox: usize,
    pub mail: Arc<Mail>,
    reading: OnceLock<Arc<Reading>>,
}

impl Letter {
    /// What a person could read in it, once it has been read.
    pub fn body(&self) -> Option<&str> {
        Some(&self.reading.get()?.body)
    }

    /// Its links, once it has been read.
    pub fn links(&self) -> &[Link] {
        self.reading.get().map_or(&[], |reading| &reading.links)
    }
}

/// A mail as it is drawn.
pub struct Reading {
    pub body: String,
    pub links: Vec<Link>,
    pub picture: Jpeg,
}

impl Mails {
    pub fn new(post: Option<&PostOffice>, mailboxes: &[Mailbox]) -> Self {
        let open =
            |mailbox: &Mailbox| Some(post?.inbox(&mailbox.name, mailbox.fixed_address.as_deref()));
        Self {
            inboxes: mailboxes.iter().filter_map(open).collect(),
            letters: Vec::new(),
            opened: Vec::new(),
            kept: 0,
            last_arrival: None,
        }
    }

    /// Each mailbox's name and address.
    pub fn addresses(&self) -> Vec<(String, String)> {
        self.inboxes
            .iter()
            .map(|inbox| (inbox.name().to_owned(), inbox.address().to_owned()))
            .collect()
    }

    pub fn letters(&self) -> &[Letter] {
        &self.letters
    }

    pub fn inbox_of(&self, letter: &Letter) -> &Inbox {
        &self.inboxes[letter.inbox]
    }

    pub fn is_opened(&self, letter: usize) -> bool {
        self.opened.contains(&letter)
    }

    fn known_in(&self, inbox: usize) -> usize {
        self.letters
            .iter()
            .filter(|letter| letter.inbox == inbox)
            .count()
    }

    pub fn collect(&mut self) {
        for inbox in 0..self.inboxes.len() {
            for mail in self.inboxes[inbox]
                .mails()
                .into_iter()
                .skip(self.known_in(inbox))
            {
                self.letters.push(Letter {
                    inbox,
                    mail,
                    reading: OnceLock::new(),
                });
                self.last_arrival = Some(Instant::now());
            }
        }
    }

    /// Asks a mail server for its latest, so that an outage is never taken for silence.
    pub async fn refresh(&mut self) -> Result<(), Stop> {
        for inbox in &self.inboxes {
            inbox
                .refresh()
                .await
                .map_err(|error| Stop::CouldNotRun(error.to_string()))?;
        }
        self.collect();
        Ok(())
    }

    /// Ends when a mail has come that `collect` has not seen.
    pub async fn arrival(&self) {
        let waits = self
            .inboxes
            .iter()
            .enumerate()
            .map(|(index, inbox)| Box::pin(inbox.wait_for_more(self.known_in(index))));
        let waits: Vec<_> = waits.collect();
        if waits.is_empty() {
            return std::future::pending().await;
        }
        futures::future::select_all(waits).await;
    }

    /// Copies the mails that have come since the last call into the run's folder.
    pub fn keep_new(&mut self, album: &mut Album) -> Result<Vec<MailNote>, Stop> {
        self.collect();
        let new = &self.letters[std::mem::replace(&mut self.kept, self.letters.len())..];
        let keep = |letter: &Letter| {
            let to = self.inbox_of(letter).address().to_owned();
            Ok(MailNote {
                to,
                subject: letter.mail.subject.clone(),
                file: album.keep("mail.eml", &letter.mail.raw)?,
            })
        };
        new.iter().map(keep).collect()
    }
}

impl Walk {
    /// The letters that a phrase is about, oldest first.
    pub(super) fn letters_matching(&self, filter: &MailFilter) -> Result<Vec<usize>, Stop> {
        let inboxes = &self.mails.inboxes;
        if inboxes.is_empty() {
            return Err(Stop::Refused(
                "this test has no mailbox; add a line such as \"Mailbox: shopper\"".into(),
            ));
        }
        let mut wanted_inbox = None;
        if let Some(name) = filter
            .mailbox
            .as_ref()
            .map(|name| self.expand(name))
            .transpose()?
        {
            let found = inboxes.iter().position(|inbox| {
                words::same(inbox.name(), &name) || words::same(inbox.address(), &name)
            });
            wanted_inbox =
                Some(found.ok_or_else(|| {
                    Stop::Refused(format!("this test has no mailbox \"{name}\""))
                })?);
        }
        let subject = filter
            .subject
            .as_ref()
            .map(|subject| self.expand(subject))
            .transpose()?;
        let fits = |letter: &Letter| {
            wanted_inbox.is_none_or(|inbox| inbox == letter.inbox)
                && subject
                    .as_ref()
                    .is_none_or(|subject| words::holds(&letter.mail.subject, subject))
        };
        Ok((0..self.mails.letters.len())
            .filter(|index| fits(&self.mails.letters[*index]))
            .collect())
    }

    /// What "the email" means: the open one if it fits, else the newest that does, unopened ones first.
    pub(super) fn the_email(&self, filter: &MailFilter) -> Result<Option<usize>, Stop> {
        let matching = self.letters_matching(filter)?;
        let open = self
            .mails
            .opened
            .last()
            .filter(|open| matching.contains(open));
        let unopened = || {
            matching
                .iter()
                .rfind(|letter| !self.mails.is_opened(**letter))
        };
        Ok(open.or_else(unopened).or(matching.last()).copied())
    }

    /// What did come, or why nothing may have.
    pub(super) fn mail_so_far(&self) -> String {
        if self.mails.letters.is_empty() {
            return self
                .mails
                .inboxes
                .first()
                .map(Inbox::explain_silence)
                .unwrap_or_default();
        }
        let describe = |(index, letter): (usize, &Letter)| {
            let opened = if self.mails.is_opened(index) {
                " (opened)"
            } else {
                ""
            };
            format!(
                "\"{}\" for {}{opened}",
                excerpt(&letter.mail.subject, 80),
                self.mails.inbox_of(letter).name()
            )
        };
        format!(
            "what came: {}",
            self.mails
                .letters
                .iter()
                .enumerate()
                .take(10)
                .map(describe)
                .collect::<Vec<_>>()
                .join(", ")
        )
    }

    async fn await_letter(
        &mut self,
        pick: impl Fn(&Self) -> Result<Option<usize>, Stop>,
    ) -> Result<usize, Stop> {
        let deadline = self.deadline();
        loop {
            self.mails.refresh().await?;
            if let Some(letter) = pick(self)? {
                return Ok(letter);
            }
            if tokio::time::timeout_at(deadline, self.mails.arrival())
                .await
                .is_err()
            {
                let why = format!("no such email came; {}", self.mail_so_far());
                // Another subject can be mended; no mail at all cannot.
                let others =
                    (0..self.mails.letters.len()).any(|letter| !self.mails.is_opened(letter));
                return Err(if others {
                    Stop::Lost(why)
                } else {
                    Stop::Refused(why)
                });
            }
        }
    }

    pub(super) async fn open_email(
        &mut self,
        filter: &MailFilter,
        again: bool,
    ) -> Result<(), Stop> {
        let pick = |walk: &Self| {
            let matching = walk.letters_matching(filter)?;
            let found = if again {
                walk.mails
                    .opened
                    .iter()
                    .rfind(|letter| matching.contains(letter))
            } else {
                matching
                    .iter()
                    .rfind(|letter| !walk.mails.is_opened(**letter))
            };
            Ok(found.copied())
        };
        let letter = self.await_letter(pick).await?;
        let (page, reading) = tokio::join!(self.owed_picture(), self.read_letter(letter));
        let picture = reading?.picture.clone();
        if let Some(page) = page {
            self.share_picture(&page)?;
        }
        self.mails.opened.push(letter);
        let path = self.album.keep("mail.jpg", &picture)?;
        if let Some(step) = self.steps.last_mut() {
            step.picture = Some(path);
        }
        Ok(())
    }

    /// Waits for "the email" and reads it, without marking it opened.
    pub(super) async fn await_the_email(
        &mut self,
        filter: &MailFilter,
    ) -> Result<(usize, Arc<Reading>), Stop> {
        let letter = self.await_letter(|walk| walk.the_email(filter)).await?;
        Ok((letter, self.read_letter(letter).await?))
    }

    pub(super) fn mark_opened(&mut self, letter: usize) {
        self.mails.opened.push(letter);
    }

    pub(super) async fn follow_link(
        &mut self,
        wanted: &str,
        filter: &MailFilter,
    ) -> Result<(), Stop> {
        let (letter, reading) = self.await_the_email(filter).await?;
        let link = pick_link(&reading.links, wanted).map_err(Stop::Lost)?;
        let url = Url::parse(&link.url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| {
            Stop::Refused(format!(
                "the link leads to \"{}\", which is not a whole web address",
                excerpt(&link.url, 100)
            ))
        })?;
        if !self.mails.is_opened(letter) {
            let announcement = crate::outcome::Announcement {
                text: format!("Email: {}", self.mails.letters[letter].mail.subject),
                picture: Some(self.album.keep("mail.jpg", &reading.picture)?),
            };
            self.steps
                .last_mut()
                .into_iter()
                .for_each(|step| step.announcements.push(announcement.clone()));
        }
        self.mark_opened(letter);
        self.go_to(&url).await
    }

    pub(super) async fn read_letter(&self, letter: usize) -> Result<Arc<Reading>, Stop> {
        let kept = &self.mails.letters[letter].reading;
        if let Some(reading) = kept.get() {
            return Ok(reading.clone());
        }
        let Rendered {
            text,
            links,
            picture,
            ..
        } = self.draw_letter(letter, &[]).await?;
        let mut links: Vec<Link> = links
            .into_iter()
            .map(|link| Link {
                text: link.text,
                url: link.url,
            })
            .collect();
        // An address that is spelt out in an anchor leads where the anchor does.
        let spelt_out = links_in_text(&text)
            .into_iter()
            .filter(|plain| !links.iter().any(|link| link.text.contains(&plain.url)));
        links.extend(spelt_out.collect::<Vec<_>>());
        let reading = Arc::new(Reading {
            body: text,
            links,
            picture,
        });
        Ok(kept.get_or_init(|| reading).clone())
    }

    pub(super) async fn draw_letter(
        &self,
        letter: usize,
        marked: &[String],
    ) -> Result<Rendered, Stop> {
        let letter = &self.mails.letters[letter];
        let mail = &letter.mail;
        let heading = format!(
            "{}\nFrom {} to {}",
            mail.subject,
            mail.from,
            self.mails.inbox_of(letter).address()
        );
        let plain = || {
            format!(
                "<pre class=proofwalk-plain>{}</pre>",
                escape(mail.text.as_deref().unwrap_or_default())
            )
        };
        Ok(self
            .stage
            .browser
            .render(
                &sheet(&heading, &mail.html.clone().unwrap_or_else(plain)),
                marked,
            )
            .await?)
    }

    /// A picture of something that is not on the page.
    pub(super) async fn card(&self, heading: &str, text: &str) -> Result<Jpeg, Stop> {
        let body = format!("<pre class=proofwalk-plain>{}</pre>", escape(text));
        Ok(self
            .stage
            .browser
            .render(&sheet(heading, &body), &[])
            .await?
            .picture)
    }
}

/// The page script leaves the heading out of the text that it reads.
fn sheet(heading: &str, body: &str) -> String {
    format!(
        "<style>{}</style><proofwalk-heading data-text=\"{}\"></proofwalk-heading>{body}",
        include_str!("sheet.css"),
        escape(heading)
    )
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('"', "&quot;")
}
