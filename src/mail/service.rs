//! Opens the source of mail, and gives out inboxes.

use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::sync::Arc;

use url::Url;

use super::listener::Listener;
use super::notice::{Notice, Posted};
use super::providers::{self, Intake};
use super::remote::{PASSWORD_VARIABLE, Remote, Server};
use super::sink::{Limits, Sink};
use super::sorter::{Slot, Sorter};
use super::{Archive, Inbox, MailError, Recipe, folder, guide};
use crate::config::{MailSettings, Settings};

/// 57 bits: too many to guess or to meet twice.
const FRESH_LENGTH: usize = 12;
/// Where the text messages of all tests are kept.
const PHONE_MAILBOX: &str = "text-messages";

pub(super) enum Source {
    Sink(Sink),
    Remote(Remote),
}

/// Who answers the providers' APIs.
enum MailApi {
    Own(Listener),
    /// A `serve` of this project, on that port.
    Shared(u16),
    /// Its port could not be had.
    Closed(u16),
}

/// Receives mail until its last clone, and the last of its inboxes, is dropped.
#[derive(Clone)]
pub struct MailService {
    pub(super) sorter: Arc<Sorter>,
    pub(super) source: Arc<Source>,
    pub(super) intake: Arc<Intake>,
    mail_api: Arc<MailApi>,
    /// Of our own sink, or of the one that we share.
    smtp_port: Option<u16>,
    bind: Option<IpAddr>,
    domain: String,
}

impl MailApi {
    fn open(
        settings: &MailSettings,
        shared: Option<&Notice>,
        intake: Arc<Intake>,
    ) -> Result<Self, MailError> {
        let wanted = settings.api_port;
        let is_default = wanted == Settings::default().mail.api_port;
        let offered = shared.and_then(|notice| notice.api_port);
        if let Some(port) = offered.filter(|port| is_default || *port == wanted) {
            return Ok(Self::Shared(port));
        }
        match providers::listen(settings.smtp_bind, wanted, intake) {
            Ok(listener) => Ok(Self::Own(listener)),
            // Nobody asked for the default, and a mail server on this machine may have the port itself.
            Err(_) if is_default || settings.server.is_some() => Ok(Self::Closed(wanted)),
            Err(error) => Err(error),
        }
    }
}

impl MailService {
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
        let archive = Archive::of_project(folder, settings);
        let sorter = Arc::new(Sorter::new(archive.clone()));
        let offer = Notice::find(folder)
            .filter(|notice| settings.server.is_none() && notice.suits(settings))
            .and_then(|notice| Some((Url::parse(&notice.url).ok()?, notice)));
        let source = match (&settings.server, &offer) {
            (Some(url), _) => Source::Remote(
                Remote::connect(url, Server::at(url, imap_password)?, sorter.clone()).await?,
            ),
            (None, Some((url, notice))) => Source::Remote(
                Remote::connect(url, Server::at(url, None)?, sorter.clone())
                    .await?
                    .of_this_project(notice.advice.clone()),
            ),
            (None, None) => Source::Sink(Sink::start(settings, Limits::default(), sorter.clone())?),
        };
        let notice = offer.map(|(_, notice)| notice);
        let intake = Intake::new(sorter.clone(), Limits::default());
        let mail_api = MailApi::open(settings, notice.as_ref(), intake.clone())?;
        // A plain thread, because the runtime would wait for a blocking task before it exits.
        std::thread::spawn(move || {
            if let Err(error) = archive.prune() {
                tracing::warn!("old mail was not pruned: {error}");
            }
        });
        Ok(Self {
            smtp_port: match &source {
                Source::Sink(sink) => Some(sink.address().port()),
                Source::Remote(_) => notice.map(|notice| notice.smtp_port),
            },
            sorter,
            source: Arc::new(source),
            intake,
            mail_api: Arc::new(mail_api),
            bind: settings.smtp_bind,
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

    /// Where the providers' APIs are answered, if they are.
    pub fn api_port(&self) -> Option<u16> {
        match &*self.mail_api {
            MailApi::Own(listener) => Some(listener.address().port()),
            MailApi::Shared(port) => Some(*port),
            MailApi::Closed(_) => None,
        }
    }

    /// How to get an app's mail here.
    pub fn advice(&self) -> String {
        format!("{} {}", self.smtp_advice(), self.api_advice())
    }

    fn smtp_advice(&self) -> String {
        match &*self.source {
            Source::Sink(sink) => sink.advice(),
            Source::Remote(remote) => remote.advice(),
        }
    }

    pub(super) fn api_advice(&self) -> String {
        let port = match &*self.mail_api {
            MailApi::Own(listener) => listener.address().port(),
            MailApi::Shared(port) => *port,
            MailApi::Closed(port) => {
                return format!(
                    "Port {port} is in use, so mail and text messages that are sent through a \
                     provider's API are not received; choose another with --mail-api-port."
                );
            }
        };
        format!(
            "An app that sends through Resend, Amazon SES, SendGrid, Postmark, Mailgun or Twilio \
             needs http://{}:{port} as that service's address.",
            self.host()
        )
    }

    /// The lines that connect each kind of app.
    pub fn recipes(&self) -> Vec<Recipe> {
        guide::recipes(&self.host(), self.smtp_port, self.api_port())
    }

    /// What was lately refused or went wrong, newest first.
    pub fn troubles(&self) -> Vec<String> {
        self.sorter.traffic().troubles.into()
    }

    /// As it stands in an address.
    fn host(&self) -> String {
        match self.bind.filter(|ip| !ip.is_unspecified()) {
            Some(IpAddr::V6(ip)) => format!("[{ip}]"),
            Some(ip) => ip.to_string(),
            None => "127.0.0.1".to_owned(),
        }
    }

    /// Offers the sink, if there is one, to services that open `folder` while the result lives.
    /// `url` must answer Mailpit's routes.
    pub fn offer(&self, url: &Url, folder: &Path) -> Result<Option<Posted>, MailError> {
        let notice = self.smtp_address().map(|address| Notice {
            url: url.to_string(),
            smtp_port: address.port(),
            api_port: self.api_port(),
            advice: self.smtp_advice(),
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
            Ok(()) => self
                .sorter
                .open_slot(name, address, fixed_address.is_none()),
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

    /// An inbox for the text messages to a fresh number.
    pub fn phone_inbox(&self) -> Inbox {
        let number = self.archive().fresh_phone_number();
        let slot = self.sorter.open_slot(PHONE_MAILBOX, number, true);
        let is_shared = matches!(*self.mail_api, MailApi::Shared(_));
        Inbox::new(self.clone(), slot, is_shared)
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
