//! Reads a test as people type it. No I/O.

mod comments;
mod decode;
mod dialect;
mod earlier;
mod error;
mod escapes;
mod fields;
mod identity;
mod labels;
mod lines;
mod mailboxes;
mod markup;
mod passages;
mod probes;
mod reader;
mod references;
mod sections;
mod table_rows;
mod tables;
mod test;
mod typography;
mod usual_labels;
mod validations;

#[cfg(test)]
mod tests;

pub use decode::{decode, decode_as_western, guessed_encoding};
pub use dialect::Release;
pub use earlier::recorded_reading;
pub use error::SpecError;
pub use identity::TESTS_FOLDER;
pub use reader::{Document, SIZE_LIMIT, read_test};
pub use test::*;
