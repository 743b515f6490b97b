//! Reads and writes the project's files.

mod runs;

pub use runs::*;
