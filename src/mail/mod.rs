//! Mail: receives what the app under test sends, keeps it, and hands each test its own.
//!
//! A source (the SMTP sink, or a server elsewhere) passes mail to the sorter, which stores it in the
//! folder and then wakes the inboxes that it is addressed to.

mod code;
mod error;
mod folder;
mod inbox;
mod links;
mod message;
mod office;
mod sink;
mod sorter;
#[cfg(test)]
mod testing;

pub use code::find_code;
pub use error::MailError;
pub use inbox::Inbox;
pub use links::{Link, links_in_text, pick_link};
pub use message::Mail;
pub use office::PostOffice;
