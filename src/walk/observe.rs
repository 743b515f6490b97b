//! Describes the page and the mailboxes to a model.

use std::fmt::Write;

use super::{Stop, Walk, excerpt};
use crate::browser::{BrowserError, Jpeg, Patience};
use crate::mail::find_code;

/// The entry page before the test did anything.
pub(super) struct FirstSight {
    pub address: String,
    pub title: String,
    pub text: String,
    pub snapshot: String,
}

impl Walk {
    /// Keeps the page as it is now, so that a referee can be told which checks held from the start.
    pub async fn keep_first_sight(&mut self) -> Result<(), Stop> {
        if self.probes.pageless {
            return Ok(());
        }
        self.session()?.settle(Patience::Thorough).await?;
        let tab = self.tab()?;
        if tab.dialog().is_none() {
            let snapshot = tab
                .snapshot(&mut crate::browser::References::default(), None)
                .await?;
            self.first_sight = Some(FirstSight {
                address: tab.address(),
                title: tab.title().await?,
                text: tab.brief_text(None).await?,
                snapshot,
            });
        }
        Ok(())
    }

    /// The settled page, as text with references and as a picture.
    pub async fn observe(&mut self) -> Result<(String, Jpeg), Stop> {
        let mut tries = 0;
        let page = loop {
            tries += 1;
            match self.describe_page().await {
                Err(Stop::Browser(BrowserError::Gone)) if tries < 5 => {}
                page => break page?,
            }
        };
        let picture = self.page_picture().await?;
        self.share_picture(&picture)?;
        self.catch_up().await?;

        Ok((page, picture))
    }

    async fn describe_page(&mut self) -> Result<String, Stop> {
        if self.probes.pageless {
            return Ok(super::probes::NO_PAGE.to_owned());
        }
        let unfinished = self.session()?.settle(Patience::Thorough).await?;
        let tab = self.tab()?;
        let mut page = format!("Address: {}\n", excerpt(&tab.address(), 200));
        if let [.., _, (user, _)] = &self.users[..] {
            let _ = writeln!(page, "User: {user:?}");
        }
        if let Some(dialog) = tab.dialog() {
            let steps = if dialog.default_answer.is_some() {
                "answer, accept or dismiss"
            } else {
                "accept or dismiss"
            };
            return Ok(format!(
                "{page}The browser shows a dialog: {:?}. You must {steps} the dialog first.",
                dialog.message
            ));
        }
        if let Some(unfinished) = unfinished {
            let _ = writeln!(page, "Warning: not settled; {unfinished}.");
        }
        if tab.is_navigating() {
            return Ok(page);
        }
        let _ = writeln!(page, "Title: {:?}", tab.title().await?);
        for other in self.session()?.tabs().iter().rev().skip(1) {
            let _ = writeln!(
                page,
                "Other tab: {:?}",
                other.title().await.unwrap_or_default()
            );
        }
        for download in self.session()?.downloads() {
            let _ = writeln!(page, "Downloaded: {:?}", download.name);
        }
        if let Some(breakage) = tab.breakage().await? {
            let _ = writeln!(page, "Warning: {breakage}.");
        }
        Ok(page + &tab.snapshot(&mut self.references, None).await?)
    }

    pub async fn search(&mut self, words: &str) -> Result<String, Stop> {
        Ok(self
            .tab()?
            .snapshot(&mut self.references, Some(words))
            .await?)
    }

    /// The page's readable text, cut to a referee's needs.
    pub async fn page_text(&self) -> String {
        let Ok(tab) = self.tab() else {
            return self.latest_probe_text();
        };
        let text = if tab.is_navigating() {
            String::new()
        } else {
            tab.brief_text(None).await.unwrap_or_default()
        };
        format!(
            "Address: {}\n{:?}",
            excerpt(&tab.address(), 200),
            excerpt(&text.replace('\n', " · "), 2500)
        )
    }

    /// The newest mails that have been read, cut to a referee's needs.
    pub fn mail_text(&self) -> String {
        let read = self.mails.letters().iter().rev().filter_map(|letter| {
            let body = excerpt(&letter.body()?.replace('\n', " · "), 800);
            let (mailbox, subject) = (self.mails.inbox_of(letter).name(), &letter.mail.subject);
            Some(format!(
                "\nEmail in the mailbox {mailbox:?}, {subject:?}: {body:?}"
            ))
        });
        read.take(2).collect()
    }

    /// Mail that has come and requests that were refused since the last call.
    pub async fn news(&mut self) -> Result<String, Stop> {
        self.mails.refresh().await?;
        let mut news = self.probe_news();
        for request in self.history.refused_requests.drain(..).take(5) {
            let _ = writeln!(
                news,
                "The app refused a request, which may be right: {}",
                excerpt(&request, 200)
            );
        }
        for letter in std::mem::replace(&mut self.history.letters_told, self.mails.letters().len())
            ..self.mails.letters().len()
        {
            let reading = self.read_letter(letter).await?;
            let letter = &self.mails.letters()[letter];
            let (mailbox, subject) = (self.mails.inbox_of(letter).name(), &letter.mail.subject);
            let mut body = reading.body.replace('\n', " · ");
            let mut handles = Vec::new();
            for link in reading.links.iter().take(12) {
                body = body.replace(&link.url, "[link]");
                let handle = self
                    .link_handle(link, &reading.links)
                    .map(|handle| handle.to_string());
                handles.extend(handle.filter(|handle| !handles.contains(handle)));
            }
            let _ = writeln!(
                news,
                "Email came to the mailbox {mailbox:?}. Subject: {subject:?}\n  Text: {:?}",
                excerpt(&body, 1200)
            );
            if !handles.is_empty() {
                let _ = writeln!(news, "  Links to follow: {}", handles.join(", "));
            }
            if find_code(&reading.body, subject).is_ok() {
                news.push_str("  It has a code that you can remember.\n");
            }
        }
        Ok(news)
    }
}
