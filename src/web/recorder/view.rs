//! What the dashboard shows of a test that is being recorded.

use serde::Serialize;

use crate::browser::Hotspot;
use crate::driver::{Line, MailView, Prompt};

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// The browser is on its way to the step from which recording goes on.
    #[default]
    Starting,
    Live,
    /// The finished test is run once, before it is saved.
    Replaying,
    /// The app could not be opened.
    Stuck,
    Saved,
}

#[derive(Clone, Default, PartialEq, Serialize)]
pub struct View {
    pub phase: Phase,
    pub title: String,
    /// The file that saving replaces, or has written.
    pub file: Option<String>,
    pub lines: Vec<LineView>,
    /// How many of the lines the browser has been through. New ones go after these.
    pub done: usize,
    /// Why the last replay did not get through.
    pub problem: Option<String>,
    pub address: String,
    pub size: [u32; 2],
    pub hotspots: Vec<Hotspot>,
    pub prompt: Option<Prompt>,
    /// The field that has the keys is a password's.
    pub is_secret: bool,
    pub mailbox: Option<String>,
    pub mails: Vec<MailView>,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct LineView {
    text: String,
    is_check: bool,
}

impl From<&Line> for LineView {
    fn from(line: &Line) -> Self {
        Self {
            text: line.to_string(),
            is_check: matches!(line, Line::Check(_)),
        }
    }
}
