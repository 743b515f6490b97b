//! Why a step could not be done.

use crate::browser::BrowserError;
use crate::probe::ProbeError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Stop {
    /// What it needs is not there, or something visible is in the way. Nothing was done.
    #[error("{0}")]
    Lost(String),
    /// The app does not let a person do it, or did not take it. That is a finding, not a route to repair.
    #[error("{0}")]
    Refused(String),
    /// The app, browser or model is out of reach, so nothing was learned about the app.
    #[error("{0}")]
    CouldNotRun(String),
    #[error("the run was stopped")]
    Interrupted,
    #[error(transparent)]
    Browser(#[from] BrowserError),
}

impl Stop {
    pub fn could_not_run(&self) -> bool {
        matches!(
            self,
            Self::CouldNotRun(_)
                | Self::Browser(BrowserError::CannotStart(_) | BrowserError::Closed)
        )
    }

    pub fn broke_the_page(&self) -> bool {
        matches!(
            self,
            Self::Browser(BrowserError::Crashed | BrowserError::Unresponsive(_))
        )
    }

    /// Whether the test cannot go on at all.
    pub fn is_fatal(&self) -> bool {
        self.could_not_run() || self.broke_the_page() || matches!(self, Self::Interrupted)
    }
}

impl From<ProbeError> for Stop {
    fn from(error: ProbeError) -> Self {
        match error {
            ProbeError::Unavailable(why) => Self::CouldNotRun(why),
            ProbeError::Refused(why) => Self::Refused(why),
        }
    }
}
