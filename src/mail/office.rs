//! Opens the source of mail, and gives out inboxes.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use url::Url;

use super::notice::{Notice, Posted};
use super::remote::{PASSWORD_VARIABLE, Remote, Server};
use super::sink::{Limits, Sink};
use super::sorter::{Slot, Sorter};
use super::{Archive, Inbox, MailError, folder};
use crate::config::MailSettings;

/// 57 bits: too many to guess or to meet twice.
const FRESH_LENGTH: usize = 12;

pub(super) enum Source {
    Sink(Sink),
    Remote(Remote),
}

/// Receives mail until its last clone, and the last of its inboxes, is dropped.
#[derive(Clone)]
pub struct PostOffice {
    pub(super) sorter: Arc<Sorter>,
    pub(super) source: Arc<Source>,
    domain: String,
}

impl PostOffice {
    /// Connects to the settings' server, else shares the sink of a `serve` of the same folder, else
    /// starts a sink. `folder` is created when the first mail comes.
    pub async fn open(settings: &MailSettings, folder: &Path) -> Result<Self, MailError> {
        Self::open_with(settings, folder, std::env::var(PASSWORD_VARIABLE).ok()).await
    }

    pub(super) async fn open_with(
        settings: &MailSettings,
        folder: &Path,
        imap_password: Option<String>,
    ) -> Result<Self, MailError> {
        let archive = Archive::open(folder);
        let sorter = Arc::new(Sorter::new(archive.clone()));
        let offer = Notice::find(folder)
            .filter(|notice| notice.suits(settings))
            .and_then(|notice| Some((Url::parse(&notice.url).ok()?, notice.advice)));
        let source = match (&settings.server, offer) {
            (Some(url), _) => Source::Remote(
                Remote::connect(url, Server::at(url, imap_password)?, sorter.clone()).await?,
            ),
            (None, Some((url, advice))) => Source::Remote(
                Remote::connect(&url, Server::at(&url, None)?, sorter.clone())
                    .await?
                    .of_this_project(advice),
            ),
            (None, None) => Source::Sink(Sink::start(settings, Limits::default(), sorter.clone())?),
        };
        // A plain thread, because the runtime would wait for a blocking task before it exits.
        std::thread::spawn(move || {
            if let Err(error) = archive.prune() {
                tracing::warn!("old mail was not pruned: {error}");
            }
        });
        Ok(Self {
            sorter,
            source: Arc::new(source),
            domain: settings.domain.to_lowercase(),
        })
    }

    /// Where the sink listens, if there is one. It tells the port when the system chose it.
    pub fn smtp_address(&self) -> Option<SocketAddr> {
        match &*self.source {
            Source::Sink(sink) => Some(sink.address()),
            Source::Remote(_) => None,
        }
    }

    /// How to get an app's mail here.
    pub fn advice(&self) -> String {
        match &*self.source {
            Source::Sink(sink) => sink.advice(),
            Source::Remote(remote) => remote.advice(),
        }
    }

    /// Offers the sink, if there is one, to offices that open `folder` while the result lives.
    /// `url` must answer Mailpit's routes.
    pub fn offer(&self, url: &Url, folder: &Path) -> Result<Option<Posted>, MailError> {
        let notice = self.smtp_address().map(|address| Notice {
            url: url.to_string(),
            smtp_port: address.port(),
            advice: self.advice(),
        });
        notice.map(|notice| notice.post(folder)).transpose()
    }

    pub fn archive(&self) -> Archive {
        self.sorter.archive().clone()
    }

    /// An inbox for the mail that comes from now on, at a fresh address unless one is given.
    ///
    /// For a fixed address on a remote server it blocks for one fetch, which sets the earlier mail aside.
    pub fn inbox(&self, name: &str, fixed_address: Option<&str>) -> Inbox {
        let caught_up = match (&*self.source, fixed_address) {
            (Source::Remote(remote), Some(_)) => remote.fetch_blocking(),
            _ => Ok(()),
        };
        let address =
            fixed_address.map_or_else(|| self.fresh_address(), |address| address.trim().to_owned());
        let slot = match caught_up {
            Ok(()) => self.sorter.open_slot(name, address),
            // It gets no mail at all, since an old one could pass a check.
            Err(error) => Arc::new(Slot::spoiled(
                name,
                address,
                format!("earlier mail could not be set aside: {error}"),
            )),
        };
        let is_shared =
            matches!(&*self.source, Source::Remote(remote) if remote.is_of_this_project());
        Inbox::new(self.clone(), slot, is_shared && fixed_address.is_none())
    }

    fn fresh_address(&self) -> String {
        let tag = format!("t{}", folder::random_word(FRESH_LENGTH));
        let plus_address = match &*self.source {
            Source::Remote(remote) => remote.plus_address(&tag, &self.domain),
            Source::Sink(_) => None,
        };
        plus_address.unwrap_or_else(|| format!("{tag}@{}", self.domain))
    }
}
