//! Why a step could not be done.

use crate::browser::{BrowserError, Obstacle};
use crate::probe::ProbeError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Stop {
    /// Its target on the page could not be used.
    #[error("{why}")]
    Obstructed { obstacle: Obstacle, why: String },
    /// Something else that it needs is not there, such as a link in a mail, a tab or a value. Nothing was done.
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
    pub fn obstacle(&self) -> Option<Obstacle> {
        match self {
            Self::Obstructed { obstacle, .. } => Some(*obstacle),
            _ => None,
        }
    }

    /// Whether another route might get there. A person can close a banner, but cannot get round a disabled
    /// or invisibly covered control.
    pub fn can_be_repaired(&self) -> bool {
        use Obstacle::{Ambiguous, BehindDialog, Covered, Missing, NoSuchOption};
        matches!(self, Self::Lost(_))
            || matches!(
                self.obstacle(),
                Some(Missing | Ambiguous | NoSuchOption | Covered | BehindDialog)
            )
    }

    pub fn is_under_something_invisible(&self) -> bool {
        self.obstacle() == Some(Obstacle::UnderSomethingInvisible)
    }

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
