//! Decides, before anything runs, how each test will be walked.

use std::collections::HashSet;
use std::sync::Arc;

use crate::spec::{Passage, Test};
use crate::steps::Recording;
use crate::store::{self, LoadError, Stored};
use crate::walk::Usage;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Ignore recordings.
    pub fresh: bool,
    /// Overwrite a recording with a repaired or fresh one, in place of proposing that.
    pub update: bool,
    /// Save no recording and no proposal.
    pub read_only: bool,
    /// How often each test runs in all; once if 0.
    pub repeat: usize,
    /// How often a test that did not pass is tried again.
    pub retries: usize,
    /// Start no more tests once one has not passed.
    pub fail_fast: bool,
    /// Replay each passing test again for each fault that it could meet.
    pub plants_faults: bool,
    /// The caller needs no steps or checks of the tests that passed.
    pub wants_only_verdicts: bool,
}

impl Options {
    pub fn planting() -> Self {
        Self {
            plants_faults: true,
            read_only: true,
            ..Self::default()
        }
    }
}

impl Options {
    /// Those that bear on how a test runs.
    pub(super) fn flags(self) -> Vec<String> {
        let flags = [
            self.fresh.then(|| "--fresh".to_owned()),
            self.update.then(|| "--update".to_owned()),
            (self.repeat > 1).then(|| format!("--repeat {}", self.repeat)),
            (self.retries > 0).then(|| format!("--retries {}", self.retries)),
        ];
        flags.into_iter().flatten().collect()
    }
}

#[derive(Clone)]
pub struct Planned {
    pub test: Arc<Test>,
    pub route: Route,
    /// About its recording.
    pub warnings: Vec<String>,
    /// Its `Signed in by` flow.
    pub sign_in: Option<Box<Planned>>,
}

#[derive(Clone)]
pub enum Route {
    Exact,
    Replay(Recording),
    /// A model must walk it, because of what is or is not stored.
    Agent(Stored),
}

pub fn plan(tests: Vec<Test>, options: Options) -> Result<Vec<Planned>, LoadError> {
    let plan_one = |test: Test| {
        let flow = test.signed_in_by.as_deref().cloned();
        let sign_in = plan(Vec::from_iter(flow), options)?.pop().map(Box::new);
        let (test, route, warnings) = match store::read_recording(&test) {
            // Even if all its prose has since become exact, it goes on meaning what was recorded.
            Ok(Stored::Usable(usable)) if !options.fresh => (
                test.with_prose(&usable.prose),
                Route::Replay(usable.recording),
                usable.warnings,
            ),
            _ if !test.needs_model() => (test, Route::Exact, Vec::new()),
            Err(_) if options.fresh => (test, Route::Agent(Stored::Stale), Vec::new()),
            stored => (test, Route::Agent(stored?), Vec::new()),
        };
        Ok(Planned {
            test: Arc::new(test),
            route,
            warnings,
            sign_in,
        })
    };
    tests.into_iter().map(plan_one).collect()
}

/// Those about the project's files, then those about each test's recording.
pub fn all_warnings(
    mut warnings: Vec<String>,
    tests: &[Planned],
    whenever: &[Passage],
) -> Vec<String> {
    if let Some(step) = whenever.first() {
        let unused = store::passed_over(&step.file);
        warnings.retain(|warning| *warning != unused);
    }
    warnings.extend(tests.iter().flat_map(|planned| planned.warnings.clone()));
    warnings
}

/// Each flow that signs one of these tests in, once.
pub fn sign_in_flows(tests: &[Planned]) -> impl Iterator<Item = &Planned> {
    let mut seen = HashSet::new();
    let flows = tests
        .iter()
        .filter_map(|planned| planned.sign_in.as_deref());
    flows.filter(move |flow| seen.insert(flow.test.sign_in_key()))
}

impl Planned {
    pub(super) fn usage(&self) -> Usage {
        Usage::of(&self.test, self.route.recording())
    }
}

impl Route {
    pub fn recording(&self) -> Option<&Recording> {
        match self {
            Self::Replay(recording) => Some(recording),
            Self::Exact | Self::Agent(_) => None,
        }
    }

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
