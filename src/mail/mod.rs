//! Mail: receives what the app under test sends, keeps it, and hands each test its own.
//!
//! A source (the SMTP sink, the providers' APIs, or a server elsewhere) passes mail to the sorter, which stores it in the
//! folder and then wakes the inboxes that it is addressed to.

mod api;
mod archive;
mod code;
mod error;
mod folder;
mod guide;
mod inbox;
mod links;
mod listener;
mod message;
mod notes;
mod notice;
mod page;
mod phone;
mod providers;
mod remote;
mod service;
mod sink;
mod sorter;
mod submitted;
#[cfg(test)]
mod testing;
mod under_way;
mod wrapping;

pub use archive::{Archive, Arrival, Attachment, Mailbox, Page, Selection, StoredMail, Summary};
pub use code::find_code;
pub use error::MailError;
pub use guide::Recipe;
pub use inbox::Inbox;
pub use links::{Link, links_in_text, pick_link};
pub use message::{Contact, MAX_MAIL_BYTES, Mail};
pub use notes::notes_on;
pub use notice::{Posted, running_server, shared_smtp_port};
pub use page::{PAGE_POLICY, inert, past_reading_limit, standalone_page};
pub use service::MailService;
pub use submitted::Submitted;

/// Where a project keeps its mail.
pub const MAILBOXES_FOLDER: &str = "mailboxes";
