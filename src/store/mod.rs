//! Reads and writes the project's files.

mod atomic;
pub mod design;
pub mod findings;
mod editing;
mod load_error;
mod project;
mod recordings;
pub mod rules;
mod runs;
mod shards;

pub use atomic::write_atomically;
pub use editing::{EditError, TestFile, save_base_url, version_of};
pub use load_error::LoadError;
pub use project::survey::{read_draft, survey_tests};
pub use project::{load_tests, product_description};
pub use recordings::{
    Change, Stored, read_proposal, read_recording, save_proposal, save_recording,
};
pub use runs::*;
pub use shards::Shard;
