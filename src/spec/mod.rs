//! Reads a test as people type it. No I/O.

mod additions;
mod comments;
mod decode;
mod dialect;
mod earlier;
mod error;
mod escapes;
mod examples;
mod fields;
mod identity;
mod ignored_faults;
mod known_failure;
mod labels;
mod lines;
mod mailboxes;
mod markup;
mod passages;
mod phone;
mod probes;
mod reader;
mod references;
mod sections;
mod sign_in;
mod table_rows;
mod tables;
mod test;
mod typography;
mod usual_labels;
mod validations;

#[cfg(test)]
mod tests;

pub use additions::Addition;
pub use decode::{decode, decode_as_western, guessed_encoding};
pub use dialect::Release;
pub use earlier::recorded_reading;
pub use error::SpecError;
pub use examples::mentions;
pub use identity::{TESTS_FOLDER, file_and_row};
pub use ignored_faults::IgnoredFault;
pub use phone::PHONE_NAMES;
pub use reader::{Document, SIZE_LIMIT, read_test, read_whenever};
pub use references::is_built_in;
pub use sign_in::one_for_each_recording;
pub use test::*;
