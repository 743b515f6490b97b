//! Why designing, reviewing or triage could not be done.

use std::io;

use crate::model::ModelError;
use crate::spec::SpecError;
use crate::store::LoadError;

#[derive(Debug, thiserror::Error)]
pub enum RulesError {
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    BadCase(#[from] SpecError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{problem}\n  fix: {fix}")]
    Refused { problem: String, fix: String },
    #[error(
        "the model gave nothing usable for {subjects}: {why}\n  fix: run the command again, \
         perhaps with a more capable model; all else is saved"
    )]
    Unusable { subjects: String, why: String },
}

impl RulesError {
    pub(super) fn refused(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Refused {
            problem: problem.into(),
            fix: fix.into(),
        }
    }

    /// The model or the machine is at fault, and not what the user gave.
    pub fn could_not_run(&self) -> bool {
        matches!(self, Self::Model(_) | Self::Io(_) | Self::Unusable { .. })
    }
}
