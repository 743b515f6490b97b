//! Looks beyond the page: HTTP requests, listed programs, TCP connections and read-only queries. It makes no verdicts.

use crate::basics::environment_variable;

mod card;
mod database;
mod http;
mod json;
mod program;
mod rows;
mod tcp;

pub use card::draw_card;
pub use database::{database_place, read_rows};
pub use http::{Gate, Http, Request, Response};
pub use json::{FieldError, json_field, json_strings};
pub use program::{Ran, run_program};
pub use rows::Rows;
pub use tcp::{Connection, accepts_connections, tcp_address};

/// The most bytes that are kept of a response, an output or a reply.
const MOST_BYTES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ProbeError {
    /// Out of reach or wrongly set up, so nothing was learned about the app.
    #[error("{0}")]
    Unavailable(String),
    /// Not allowed, or begun and not finished.
    #[error("{0}")]
    Refused(String),
}

/// The start of something that may be endless.
#[derive(Clone, Debug, Default)]
pub struct Capped {
    bytes: Vec<u8>,
    pub is_cut: bool,
}

impl Capped {
    fn push(&mut self, more: &[u8]) {
        let room = MOST_BYTES - self.bytes.len();
        self.is_cut |= more.len() > room;
        self.bytes.extend(&more[..more.len().min(room)]);
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}

fn from_environment(text: &str) -> Result<String, ProbeError> {
    crate::config::with_environment(text, environment_variable).map_err(ProbeError::Unavailable)
}
