//! What a run finds, as plain data: results, and the events that announce them. No I/O.

mod event;
mod faults;
mod gather;
mod result;
#[cfg(test)]
pub mod samples;
mod standing;
mod texts;

pub use event::*;
pub use faults::*;
pub use gather::Gatherer;
pub use result::*;
pub use standing::Standing;
