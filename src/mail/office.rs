//! Opens the source of mail, and gives out inboxes.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use super::sink::{Limits, Sink};
use super::sorter::Sorter;
use super::{Inbox, MailError, folder};
use crate::config::MailSettings;

/// 57 bits: too many to guess or to meet twice.
const FRESH_LENGTH: usize = 12;

/// Receives mail until its last clone, and the last of its inboxes, is dropped.
#[derive(Clone)]
pub struct PostOffice {
    pub(super) sorter: Arc<Sorter>,
    pub(super) sink: Arc<Sink>,
    domain: String,
}

impl PostOffice {
    /// Starts the sink. `folder` is created when the first mail comes.
    pub async fn open(settings: &MailSettings, folder: &Path) -> Result<Self, MailError> {
        let sorter = Arc::new(Sorter::new(folder.to_owned()));
        let sink = Arc::new(Sink::start(settings, Limits::default(), sorter.clone())?);
        Ok(Self {
            sorter,
            sink,
            domain: settings.domain.to_lowercase(),
        })
    }

    /// Where the sink listens, which tells the port when the system chose it.
    pub fn smtp_address(&self) -> Option<SocketAddr> {
        Some(self.sink.address())
    }

    /// An inbox for the mail that comes from now on, at a fresh address unless one is given.
    pub fn inbox(&self, name: &str, fixed_address: Option<&str>) -> Inbox {
        let address = match fixed_address {
            Some(address) => address.trim().to_owned(),
            None => format!("t{}@{}", folder::random_word(FRESH_LENGTH), self.domain),
        };
        Inbox::new(self.clone(), self.sorter.open_slot(name, address))
    }
}
