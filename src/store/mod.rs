//! Reads and writes the project's files.

mod atomic;
pub mod design;
pub mod findings;
mod load_error;
mod project;
mod recordings;
pub mod rules;
mod runs;
mod shards;

pub use atomic::write_atomically;
pub use load_error::LoadError;
pub use project::{load_tests, product_description};
pub use recordings::{
    Change, Stored, read_proposal, read_recording, save_proposal, save_recording,
};
pub use runs::*;
pub use shards::Shard;
