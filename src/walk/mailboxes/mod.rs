//! A test's mailboxes: what has come, and which mail is open.

mod actions;
mod counts;
mod deliveries;
mod drawn;
mod phone;
mod quiet;

use std::sync::{Arc, OnceLock};

use tokio::time::Instant;
use url::Url;

pub use counts::{CountTaken, Spoilt};
pub use drawn::DrawnMail;

use super::{Log, Setup, Stop, Values};
use crate::mail::{Inbox, Link, Mail, notes_on, past_reading_limit, standalone_page};
use crate::outcome::MailNote;
use crate::spec::Mailbox;
use crate::steps::MailFilter;
use crate::text::{excerpt, words};

pub struct Mailboxes {
    setup: Arc<Setup>,
    inboxes: Vec<Inbox>,
    /// Which of them takes text messages. It is the last.
    phone: Option<usize>,
    /// For each inbox, how many of its mails have been collected.
    taken: Vec<usize>,
    /// Oldest first. Elsewhere a mail is known by its place here.
    received: Vec<Received>,
    /// The last is open now.
    opened: Vec<usize>,
    /// Mails that a count has shown the test to expect.
    expected: Vec<usize>,
    /// How many mails the steps' results already name.
    logged: usize,
    /// The entry URL, which the links in a mail are held against.
    pub app: Option<Url>,
    /// How many late mails of an earlier test were set aside.
    set_aside: usize,
    /// The quiet times that counts have asked for, oldest first. Only the last can be unfinished.
    quiets: Vec<quiet::Quiet>,
}

pub struct Received {
    pub inbox: usize,
    pub mail: Arc<Mail>,
    /// When the test first saw it.
    noticed: Instant,
    /// Why it is only counted, and not read.
    too_long: Option<String>,
    drawn: OnceLock<Arc<DrawnMail>>,
}

impl Received {
    /// What a person could read in it, once it has been read.
    pub fn body(&self) -> Option<&str> {
        Some(&self.drawn.get()?.body)
    }

    /// Its links, once it has been read.
    pub fn links(&self) -> &[Link] {
        self.drawn.get().map_or(&[], |drawn| &drawn.links)
    }
}

/// A [`MailFilter`] with its mailbox found and its placeholders filled in.
#[derive(Clone, Default, PartialEq)]
pub struct Selection {
    inbox: Option<usize>,
    subject: Option<String>,
    /// The phone's inbox, if only emails are meant.
    other_than: Option<usize>,
}

impl Selection {
    fn covers(&self, inbox: usize) -> bool {
        self.inbox.is_none_or(|own| own == inbox) && self.other_than != Some(inbox)
    }

    fn takes(&self, received: &Received) -> bool {
        self.covers(received.inbox)
            && (self.subject.as_ref())
                .is_none_or(|subject| words::holds(&received.mail.subject, subject))
    }
}

impl Mailboxes {
    pub fn new(setup: Arc<Setup>) -> Self {
        let open = |mailbox: &Mailbox| {
            let post = setup.run.post.as_ref()?;
            Some(post.inbox(&mailbox.name, mailbox.fixed_address.as_deref()))
        };
        let mut inboxes: Vec<Inbox> = setup.test.mailboxes.iter().filter_map(open).collect();
        let for_texts = setup
            .run
            .post
            .as_ref()
            .filter(|_| setup.test.speaks_of_a_phone());
        let phone = for_texts.map(|service| {
            inboxes.push(service.phone_inbox());
            inboxes.len() - 1
        });
        Self {
            taken: vec![0; inboxes.len()],
            inboxes,
            phone,
            setup,
            received: Vec::new(),
            opened: Vec::new(),
            expected: Vec::new(),
            logged: 0,
            app: None,
            set_aside: 0,
            quiets: Vec::new(),
        }
    }

    /// Each mailbox's name and address.
    pub fn addresses(&self) -> Vec<(String, String)> {
        self.email_inboxes()
            .iter()
            .map(|inbox| (inbox.name().to_owned(), inbox.address().to_owned()))
            .collect()
    }

    pub fn received(&self) -> &[Received] {
        &self.received
    }

    pub fn inbox_of(&self, received: &Received) -> &Inbox {
        &self.inboxes[received.inbox]
    }

    pub fn is_opened(&self, mail: usize) -> bool {
        self.opened.contains(&mail)
    }

    pub fn mark_opened(&mut self, mail: usize) {
        self.opened.push(mail);
    }

    /// What the test gets for the inbox's next mail: that mail, unless a fault is planted in it.
    fn take(&mut self, inbox: usize, mail: Arc<Mail>) -> Vec<Arc<Mail>> {
        let place = (inbox, self.taken[inbox]);
        self.taken[inbox] += 1;
        let Some(planter) = &self.setup.run.planter else {
            return vec![mail];
        };
        let sites = self.app.as_ref().map(|app| self.setup.sites(app));
        planter.deliver(
            mail,
            place,
            self.phone == Some(inbox),
            &sites.unwrap_or_default(),
        )
    }

    pub fn collect(&mut self) {
        for inbox in 0..self.inboxes.len() {
            let mails = self.inboxes[inbox].mails();
            let new = mails.into_iter().skip(self.taken[inbox]);
            for mail in Vec::from_iter(new.flat_map(|mail| self.take(inbox, mail))) {
                self.received.push(Received {
                    inbox,
                    too_long: past_reading_limit(&mail),
                    mail,
                    noticed: Instant::now(),
                    drawn: OnceLock::new(),
                });
            }
        }
    }

    /// Asks a mail server for its latest, so that an outage is never taken for silence.
    pub async fn refresh(&mut self) -> Result<(), Stop> {
        self.fetch().await?;
        self.collect();
        Ok(())
    }

    async fn fetch(&self) -> Result<(), Stop> {
        for inbox in &self.inboxes {
            inbox
                .refresh()
                .await
                .map_err(|error| Stop::CouldNotRun(error.to_string()))?;
        }
        Ok(())
    }

    /// Ends when a mail has come that `collect` has not seen.
    pub async fn arrival(&self) {
        let waits = self
            .inboxes
            .iter()
            .enumerate()
            .map(|(index, inbox)| Box::pin(inbox.wait_for_more(self.taken[index])));
        let waits: Vec<_> = waits.collect();
        if waits.is_empty() {
            return std::future::pending().await;
        }
        futures::future::select_all(waits).await;
    }

    /// Enters the mails that have come since the last call under the last step.
    pub fn catch_up(&mut self, log: &mut Log) -> Result<(), Stop> {
        self.collect();
        if log.steps().is_empty() {
            return Ok(());
        }
        let first_new = std::mem::replace(&mut self.logged, self.received.len());
        for received in &self.received[first_new..] {
            let mail = &received.mail;
            let file = log.keep("mail.eml", &mail.raw)?;
            let (page, notes) = match &received.too_long {
                Some(why) => (None, vec![format!("It is not shown, since {why}")]),
                None => {
                    let page = log.secrets.masked(&standalone_page(mail));
                    let sites = &self.setup.settings().allowed_sites;
                    (
                        Some(log.keep("mail.html", page.as_bytes())?),
                        notes_on(mail, self.app.as_ref(), sites),
                    )
                }
            };
            let note = MailNote {
                to: self.inbox_of(received).address().to_owned(),
                subject: mail.subject.clone(),
                id: Some(mail.id.clone()),
                file,
                page,
                notes,
            };
            log.amend_step(|step| step.mails.push(note));
        }
        Ok(())
    }

    pub fn select(&self, filter: &MailFilter, values: &Values) -> Result<Selection, Stop> {
        if filter.is_text_message {
            return self.select_text_messages();
        }
        if self.email_inboxes().is_empty() {
            return Err(Stop::Refused(
                "this test has no mailbox; add a line such as \"Mailbox: shopper\"".into(),
            ));
        }
        let inbox_called = |name| {
            let name = values.expand(name)?;
            let is_called = |inbox: &Inbox| {
                words::same(inbox.name(), &name) || words::same(inbox.address(), &name)
            };
            let found = self.email_inboxes().iter().position(is_called);
            found.ok_or_else(|| Stop::Refused(format!("this test has no mailbox \"{name}\"")))
        };
        let subject = filter.subject.as_ref();
        Ok(Selection {
            inbox: filter.mailbox.as_ref().map(inbox_called).transpose()?,
            subject: subject.map(|text| values.expand(text)).transpose()?,
            other_than: self.phone,
        })
    }

    /// Oldest first.
    pub fn matching(&self, selection: &Selection) -> Vec<usize> {
        (0..self.received.len())
            .filter(|mail| selection.takes(&self.received[*mail]))
            .collect()
    }

    /// What "the email" means: the open one if it fits, else the newest that does, unopened ones first.
    pub fn the_email(&self, selection: &Selection) -> Option<usize> {
        let matching = self.matching(selection);
        let is_alike =
            |mail: &&usize| self.is_a_text_message(**mail) == self.is_for_the_phone(selection);
        let open = self
            .opened
            .iter()
            .rfind(is_alike)
            .filter(|open| matching.contains(open));
        let unopened = || matching.iter().rfind(|mail| !self.is_opened(**mail));
        open.or_else(unopened).or(matching.last()).copied()
    }

    pub fn none_such_came(&self, selection: &Selection) -> String {
        match self.is_for_the_phone(selection) {
            true => format!("no such text message came; {}", self.mail_so_far(selection)),
            false => format!("no such email came; {}", self.mail_so_far(selection)),
        }
    }

    /// What did come, or why nothing may have.
    pub fn mail_so_far(&self, selection: &Selection) -> String {
        if self.is_for_the_phone(selection) {
            return self.text_messages_so_far(selection);
        }
        if (0..self.received.len()).all(|mail| self.is_a_text_message(mail)) {
            let silence = self.inboxes.first().map(Inbox::explain_silence);
            return silence.unwrap_or_default();
        }
        let describe = |(mail, received): (usize, &Received)| {
            let opened = if self.is_opened(mail) {
                " (opened)"
            } else {
                ""
            };
            let subject = excerpt(&received.mail.subject, 80);
            format!(
                "\"{subject}\" for {}{opened}",
                self.inbox_of(received).name()
            )
        };
        let listed: Vec<String> = self
            .received
            .iter()
            .enumerate()
            .filter(|(mail, _)| !self.is_a_text_message(*mail))
            .take(10)
            .map(describe)
            .collect();
        format!("what came: {}", listed.join(", "))
    }
}
