//! Requests about what a page is doing, and what it has done since the step began.

use serde::Deserialize;

use super::reading::WithFrames;

requests! {
    /// Starts a step, and gives the lines that the page shows.
    BeginStep {} = "beginStep" -> Vec<String>;
    IsBusy {
        /// In milliseconds. Timers that are longer are not waited for, and below 0 none is.
        longest_timer: i32,
        /// Timers that typing has set are waited for, however long.
        debounces: bool,
        /// So are animations, and the first round of an interval.
        thorough: bool,
    } = "isBusy" -> bool;
    FlawOf<'a> {
        scope: Option<u32>,
        phrase: Option<&'a str>,
        may_be_in_a_row: bool,
        is_counted_by_row: bool,
    } = "flawOf" -> WithFrames<Inspected>;
    NextFrame {} = "nextFrame";
    /// A number that differs whenever the document has changed.
    Version {} = "version" -> u64;
    /// The same twice only if the page looks the same, and none if it may change unseen.
    StillnessOf {} = "stillness" -> Option<String>;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Inspected {
    #[serde(deserialize_with = "Option::deserialize")]
    pub flaw: Option<Flaw>,
    /// The document is a frame from another host.
    pub is_foreign: bool,
    /// The addresses of replies whose bodies the page is waiting for.
    pub being_read: Vec<String>,
}

/// What keeps a place from being whole and finished.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    FailedFrame,
    Loading,
    Busy,
    Timer,
    UndrawnRows,
    UndrawnColumns,
    SplitRow,
    InField,
}
