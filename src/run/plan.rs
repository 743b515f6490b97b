//! Decides, before anything runs, how each test will be walked.

use std::sync::Arc;

use crate::spec::Test;
use crate::steps::Recording;
use crate::store::{self, LoadError, Stored};
use crate::walk::Usage;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Ignore recordings.
    pub fresh: bool,
    /// Overwrite a recording with a healed or fresh one, in place of proposing that.
    pub update: bool,
    /// Save no recording and no proposal.
    pub read_only: bool,
    /// How often each test runs in all; once if 0.
    pub repeat: usize,
    /// How often a test that did not pass is tried again.
    pub retries: usize,
    /// Start no more tests once one has not passed.
    pub fail_fast: bool,
}

pub struct Planned {
    pub test: Arc<Test>,
    pub route: Route,
}

pub enum Route {
    Exact,
    Replay(Recording),
    /// A model must walk it, because of what is or is not stored.
    Agent(Stored),
}

pub fn plan(tests: Vec<Test>, options: Options) -> Result<Vec<Planned>, LoadError> {
    let plan_one = |test: Test| {
        let route = match test.needs_model().then(|| store::read_recording(&test)) {
            None => Route::Exact,
            Some(Ok(Stored::Usable(recording))) if !options.fresh => Route::Replay(recording),
            Some(Err(_)) if options.fresh => Route::Agent(Stored::Stale),
            Some(stored) => Route::Agent(stored?),
        };
        Ok(Planned {
            test: Arc::new(test),
            route,
        })
    };
    tests.into_iter().map(plan_one).collect()
}

impl Planned {
    pub(super) fn usage(&self) -> Usage {
        let recording = match &self.route {
            Route::Replay(recording) => Some(recording),
            Route::Exact | Route::Agent(_) => None,
        };
        Usage::of(&self.test, recording)
    }
}

impl Route {
    /// Why a model is needed, if one is.
    pub fn need_for_a_model(&self) -> Option<&'static str> {
        match self {
            Self::Exact | Self::Replay(_) => None,
            Self::Agent(Stored::Missing) => Some("it has prose and no recording"),
            Self::Agent(Stored::Stale) => Some("it has changed since it was recorded"),
            Self::Agent(Stored::Usable(_)) => Some("--fresh ignores its recording"),
        }
    }
}
