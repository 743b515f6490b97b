//! Reads mail from a server elsewhere, and passes what a test waits for to the sorter.
//!
//! It runs on a thread of its own, so that opening an inbox can wait for it from any context.

mod imap;
mod mailpit;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Builder, Handle, RuntimeFlavor};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use url::{Host, Url};

use super::MailError;
use super::sorter::Sorter;
use crate::basics::{percent_decoded, without_secrets};
use imap::Account;
pub use imap::PASSWORD_VARIABLE;

const FETCH_TIMEOUT: Duration = Duration::from_secs(20);

type Request = oneshot::Sender<Result<(), String>>;

pub enum Server {
    Mailpit(Box<mailpit::Reader>),
    Imap(Box<imap::Reader>),
}

impl Server {
    pub fn at(url: &Url, imap_password: Option<String>) -> Result<Self, MailError> {
        let server = match url.scheme() {
            "http" | "https" => mailpit::Reader::new(url).map(Box::new).map(Self::Mailpit),
            "imap" | "imaps" => Account::new(url, imap_password)
                .map(|account| Self::Imap(Box::new(imap::Reader::new(account)))),
            _ => {
                Err("its address must start with http://, https://, imap:// or imaps://".to_owned())
            }
        };
        server.map_err(|cause| MailError::Server {
            server: without_secrets(url).into(),
            cause,
        })
    }

    fn interval(&self) -> Duration {
        match self {
            Self::Mailpit(_) => Duration::from_millis(100),
            // Hosted providers throttle eager clients.
            Self::Imap(_) => Duration::from_secs(1),
        }
    }

    /// The first call only notes where the server's mail ends.
    async fn fetch(&mut self, sorter: &Sorter) -> Result<(), String> {
        let fetch = async {
            match self {
                Self::Mailpit(reader) => reader.fetch(sorter).await,
                Self::Imap(reader) => reader.fetch(sorter).await,
            }
        };
        let late = |_| {
            format!(
                "it did not answer within {} seconds",
                FETCH_TIMEOUT.as_secs()
            )
        };
        timeout(FETCH_TIMEOUT, fetch).await.map_err(late)?
    }
}

pub struct Remote {
    /// The server's address, without its login.
    name: String,
    /// The IMAP user, whose plus addresses are the only ones that reach the mailbox.
    user: Option<String>,
    /// How to reach the sink of a `serve` that shares our folder.
    sink_advice: Option<String>,
    requests: mpsc::UnboundedSender<Request>,
}

impl Remote {
    pub async fn connect(
        url: &Url,
        server: Server,
        sorter: Arc<Sorter>,
    ) -> Result<Self, MailError> {
        let (requests, queue) = mpsc::unbounded_channel();
        let user = matches!(server, Server::Imap(_)).then(|| percent_decoded(url.username()));
        let remote = Self {
            name: without_secrets(url).into(),
            user,
            sink_advice: None,
            requests,
        };
        std::thread::spawn(
            move || match Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => runtime.block_on(keep_fetching(server, &sorter, queue)),
                Err(cause) => tracing::error!("cannot start the mail reader: {cause}"),
            },
        );
        remote.fetch().await?;
        Ok(remote)
    }

    pub fn of_this_project(self, sink_advice: String) -> Self {
        Self {
            sink_advice: Some(sink_advice),
            ..self
        }
    }

    pub fn is_of_this_project(&self) -> bool {
        self.sink_advice.is_some()
    }

    /// Returns once all mail that the server had at this call is sorted.
    pub async fn fetch(&self) -> Result<(), MailError> {
        let (request, answer) = oneshot::channel();
        let _ = self.requests.send(request);
        let fetched = answer
            .await
            .unwrap_or_else(|_| Err("its reader has stopped".to_owned()));
        fetched.map_err(|cause| MailError::Server {
            server: self.name.clone(),
            cause,
        })
    }

    pub fn fetch_blocking(&self) -> Result<(), MailError> {
        let wait = || futures::executor::block_on(tokio::task::coop::unconstrained(self.fetch()));
        match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
            Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(wait),
            _ => wait(),
        }
    }

    /// `None` if the server takes any address.
    pub fn plus_address(&self, tag: &str, default_domain: &str) -> Option<String> {
        let user = self.user.as_deref()?;
        let (user, domain) = user.rsplit_once('@').unwrap_or((user, default_domain));
        Some(format!("{user}+{tag}@{domain}").to_lowercase())
    }

    pub fn advice(&self) -> String {
        if let Some(advice) = &self.sink_advice {
            return format!(
                "The sink is that of `proofwalk serve` at {}. {advice}",
                self.name
            );
        }
        let check = match self.user {
            Some(_) => "the provider delivers plus addresses to that folder, and not to spam",
            None => "the app sends to that server's SMTP port",
        };
        format!("Mail is read from {}; check that {check}.", self.name)
    }
}

/// Fetches on request, and at intervals while an inbox is open, until the `Remote` is dropped.
async fn keep_fetching(
    mut server: Server,
    sorter: &Sorter,
    mut queue: mpsc::UnboundedReceiver<Request>,
) {
    loop {
        let mut waiting = Vec::new();
        match timeout(server.interval(), queue.recv_many(&mut waiting, usize::MAX)).await {
            Ok(0) => return,
            Err(_) if sorter.is_idle() => continue,
            _ => {}
        }
        let fetched = server.fetch(sorter).await;
        if let Err(cause) = &fetched {
            sorter.note_trouble(&format!("the mail server could not be read: {cause}"));
        }
        for request in waiting {
            let _ = request.send(fetched.clone());
        }
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host_str().map(Host::parse) {
        Some(Ok(Host::Domain(name))) => name == "localhost",
        Some(Ok(Host::Ipv4(address))) => address.is_loopback(),
        Some(Ok(Host::Ipv6(address))) => address.is_loopback(),
        _ => false,
    }
}
