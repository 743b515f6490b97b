//! Chromium, behind a small interface: sessions, tabs, elements, input and pictures. It makes no verdicts.
//!
//! It speaks chromiumoxide's typed commands over a connection of its own, because that crate's `Page` and
//! `Handler` hang on downloads, dialogs and crashes.

#[cfg(test)]
pub mod agreement;
mod choices;
mod chromium;
mod clipboard;
mod connection;
mod cookies;
mod device;
mod dialogs;
mod doubts;
mod element;
mod events;
mod files;
mod frame;
mod input;
mod install;
mod journal;
mod launch;
mod live;
mod locate;
mod network;
mod on_demand;
mod picture;
mod query;
mod regions;
mod remote;
mod script;
mod session;
mod settle;
mod sites;
mod snapshot;
mod states;
mod storage;
mod tab;
mod tampering;
mod tap;
mod traffic;
mod traits;
mod typing;
mod viewer;
mod workers;

pub use chromium::Browser;
pub use doubts::{Doubt, Sought};
pub use element::{Element, Level, Need};
pub use files::Chooser;
pub use input::Press;
pub use install::{DOWNLOAD_INDEX, install};
pub use journal::{Journal, Sent};
pub use live::{Screen, Thing};
pub use locate::has_a_browser;
pub use network::unreachable_app;
pub use on_demand::OnDemand;
pub use picture::{Jpeg, Stillness, Tone, draw_marks};
pub use query::{Naming, Query, Scrolled, Sighting};
pub use regions::{Passage, Region};
pub use script::acting::{Choice, Dropdown, Landing, Obstacle, Obstruction, Point, Reach, Typed};
pub use script::elements::{Hindrance, Mark, Restraint};
pub use script::pointing::{Handling, Hotspot};
pub use script::reading::Wanted;
pub use script::tampering::{Tampered, ValuePlaces};
pub use script::traits::{Candidate, DialogButton};
pub use session::{Session, SessionOptions};
pub use settle::Patience;
pub use sites::Sites;
pub use snapshot::References;
pub use storage::Storage;
pub use tab::Tab;
pub use tap::{Asked, Reply, Tap, Treatment};
pub use viewer::Rendered;

pub type Result<T> = std::result::Result<T, BrowserError>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum BrowserError {
    #[error("{0}")]
    CannotStart(String),
    #[error("the browser closed unexpectedly")]
    Closed,
    #[error("the page crashed")]
    Crashed,
    #[error("the page did not answer for {0} s; it may be stuck in a loop, or still loading")]
    Unresponsive(u64),
    #[error("a dialog that says \"{0}\" is open, and must be accepted or dismissed first")]
    DialogOpen(String),
    /// The element, frame or document went away; asking again may work.
    #[error("the page kept changing")]
    Gone,
    #[error("the browser refused a command: {0}")]
    Protocol(String),
    /// The page script failed at this request, or gave an answer of the wrong shape.
    #[error("the page could not be read ({0}: {1})")]
    Script(&'static str, String),
    #[error(
        "no {kind} is marked up there, but {lookalike} could be taken for one; say where to count, as in: in the \"NAME\" section"
    )]
    Uncountable { kind: String, lookalike: String },
}
