//! Reads and writes the project's files.

mod approvals;
mod atomic;
pub mod design;
mod earlier;
mod editing;
pub mod findings;
mod held;
mod load_error;
mod project;
mod ready_made;
mod recordings;
mod review;
pub mod rules;
mod runs;
mod shards;
mod stronger;
mod watching;

pub use approvals::{read_approvals, save_approval};
pub use atomic::{create_unless_there, write_atomically, write_atomically_by};
pub use earlier::{forget_unfinished, read_earlier, recorded_flows, save_unfinished};
pub use editing::{EditError, TestFile, save_base_url, version_of};
pub use load_error::LoadError;
pub use project::survey::{read_draft, survey_tests};
pub use project::{
    is_named_like_a_test, load_tests, load_whenever, load_with_warnings, passed_over,
    product_description,
};
pub use ready_made::{ACCOUNT_TESTS, ReadyMade, write_ready_made};
pub use recordings::{
    Stored, read_proposal, read_recording, refresh_recording, save_proposal, save_recording,
    text_of as recording_text,
};
pub use review::{Picture, SuiteChange, accept_changes, read_changes};
pub use runs::*;
pub use shards::Shard;
pub use stronger::Stronger;
pub use watching::{Round, Verdicts, add_to_history, read_told, save_told};
