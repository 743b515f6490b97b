//! Reads a test as people type it. No I/O.

mod decode;
mod error;
mod fields;
mod identity;
mod labels;
mod lines;
mod mailboxes;
mod passages;
mod probes;
mod reader;
mod references;
mod sections;
mod test;
mod typography;
mod validations;

#[cfg(test)]
mod tests;

pub use decode::decode;
pub use error::SpecError;
pub use identity::TESTS_FOLDER;
pub use reader::{Document, SIZE_LIMIT, read_test};
pub use test::*;
