//! Mail: receives what the app under test sends, keeps it, and hands each test its own.
//!
//! A source (the SMTP sink, or a server elsewhere) passes mail to the sorter, which stores it in the
//! folder and then wakes the inboxes that it is addressed to.

mod api;
mod archive;
mod code;
mod error;
mod folder;
mod inbox;
mod links;
mod message;
mod notice;
mod office;
mod remote;
mod sink;
mod sorter;
#[cfg(test)]
mod testing;
mod wrapping;

#[cfg(test)]
pub use api::mailpit_routes;
pub use archive::{Archive, Arrival, Attachment, Mailbox, Page, Selection, StoredMail, Summary};
pub use code::find_code;
pub use error::MailError;
pub use inbox::Inbox;
pub use links::{Link, links_in_text, pick_link};
pub use message::{Contact, Mail};
pub use notice::{Posted, running_server};
pub use office::PostOffice;

/// Where a project keeps its mail.
pub const MAILBOXES_FOLDER: &str = "mailboxes";
