//! What a session's pages did on their own: text that appeared, errors, refused navigations.

use futures::future::{BoxFuture, Shared};

use super::Jpeg;

/// Keeps a page that logs in a loop from filling memory.
const MOST_ENTRIES: usize = 50;

#[derive(Default)]
pub struct Journal {
    pub appeared: Vec<Appeared>,
    /// Lines that appeared in this step and have gone again, which makes them notices too.
    pub vanished: Vec<String>,
    /// Messages of `alert()`, which is closed at once.
    pub alerts: Vec<String>,
    /// A page warned before it was left, and was left all the same.
    pub has_left_despite_warning: bool,
    pub console_errors: Vec<String>,
    pub script_errors: Vec<String>,
    /// Answered with a 5xx, or not at all.
    pub failed_requests: Vec<String>,
    /// Answered with a 4xx, which is often what a test expects.
    pub refused_requests: Vec<String>,
    /// Addresses that the site limit kept a tab from.
    pub blocked: Vec<String>,
    pub sent: Sent,
    /// When the app last answered a request that was no poll.
    pub last_answer: Option<tokio::time::Instant>,
}

/// The most that pages have asked of a server, polling aside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sent {
    #[default]
    Nothing,
    Read,
    Write,
}

pub struct Appeared {
    pub text: String,
    /// A toast, alert or the like, rather than the page's content.
    pub notice: bool,
    pub picture: Option<Shared<BoxFuture<'static, Option<Jpeg>>>>,
}

pub fn note(entries: &mut Vec<String>, entry: &str) {
    let entry: String = entry.chars().take(500).collect();
    if entries.len() < MOST_ENTRIES && !entries.contains(&entry) {
        entries.push(entry);
    }
}
