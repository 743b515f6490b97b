//! What can go wrong with mail, each with its fix.

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum MailError {
    #[error(
        "port {port} is in use, so the mail sink cannot start. Stop the program that has it, choose \
         another port with {flag}, or, if it is Mailpit, read its mail with --mail-server"
    )]
    PortInUse { port: u16, flag: &'static str },
    #[error("the mail sink cannot listen on {address}: {cause}. Check --smtp-bind and {flag}")]
    Listen {
        address: SocketAddr,
        cause: io::Error,
        flag: &'static str,
    },
    #[error("the mail sink has no certificate for TLS: {0}")]
    Certificate(String),
    #[error("cannot use {}: {cause}. Check its permissions and the free disk space", path.display())]
    Folder { path: PathBuf, cause: io::Error },
    #[error("mail for {address} may have been missed: {cause}")]
    Missed { address: String, cause: String },
    #[error("cannot read mail from {server}: {cause}")]
    Server { server: String, cause: String },
    #[error("there is no mail with the id {0:?}")]
    NoSuchMail(String),
    #[error("there is no mailbox called {0:?}")]
    NoSuchMailbox(String),
    #[error("{0:?} cannot name a mailbox. Use a word or an email address")]
    MailboxName(String),
    #[error(
        "cannot search for {0:?}. Use words, or to:, from:, cc:, bcc: or subject: followed \
         directly by a word or a quoted phrase"
    )]
    Search(String),
}

impl MailError {
    pub(super) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Folder {
            path: path.to_owned(),
            cause,
        }
    }
}
