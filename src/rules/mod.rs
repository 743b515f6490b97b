//! From business rules to tests: designs cases with a model, has a person review them, and
//! proposes what each finding means.

pub mod adversarial;
mod briefing;
mod case_file;
mod design;
mod error;
mod proposal;
mod review;
mod triage;
mod vetting;

pub use design::{Designer, Progress};
pub use error::RulesError;
pub use review::{CaseView, approve, list_cases, reject};
pub use triage::propose;
