//! What a run finds, as plain data: results, and the events that announce them. No I/O.

mod event;
mod result;

pub use event::*;
pub use result::*;
