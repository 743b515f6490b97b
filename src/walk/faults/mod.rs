//! Plants one fault in a walk, or watches a healthy walk to learn which faults it could meet.
//!
//! A fault stands between the app and the test. The app is sent less than the test would send it, and never more.

mod mails;
mod naming;
mod plan;
mod texts;
mod writes;

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::time::Instant;

pub use plan::{Fault, Plan};

use super::{Origin, Values};
use crate::basics::lock;
use crate::spec::Test;
use crate::steps::Action;
use plan::Tampering;

/// Added to what a step or check took on the healthy app, to give the time after which it is red.
const SLACK: Duration = Duration::from_millis(200);
const CLEAN_UP_SLACK: Duration = Duration::from_secs(1);
/// A write that comes again in this time, with nobody at the page, is polling.
const WATCH_FOR_POLLS: Duration = Duration::from_millis(1200);

pub struct Planter {
    purpose: Purpose,
    state: Mutex<State>,
}

enum Purpose {
    Survey,
    Trial {
        healthy: Arc<Survey>,
        /// Without one, the trial shows that the test passes under the same conditions.
        tampering: Option<Tampering>,
        /// Nothing is waited for much longer than on the healthy app.
        is_hurried: bool,
    },
}

/// What happened in a walk.
#[derive(Default)]
pub struct Survey {
    steps: Vec<SeenStep>,
    writes: Vec<writes::SeenWrite>,
    /// The network ids of the requests that timers sent.
    polls: HashSet<String>,
    mails: Vec<mails::SeenMail>,
    values: Vec<texts::SeenValue>,
    /// Each line of a notice, with its step.
    messages: Vec<(usize, String)>,
    /// When each step or validation began, and when the last ended.
    moments: Vec<Instant>,
    /// How many of those came before the `After` flow, once it has been reached.
    main_part: Option<usize>,
    /// What the placeholders stood for.
    placeholders: Vec<(String, String)>,
    /// The test remembers where a mail's link leads.
    reads_link_addresses: bool,
}

struct SeenStep {
    action: Action,
    /// In the report, which also counts the steps of `whenever`. Elsewhere here a step is known by its place among these.
    number: usize,
    /// A shared flow has it, and not the test itself.
    is_of_a_flow: bool,
}

#[derive(Default)]
struct State {
    seen: Survey,
    /// The last step that gave the page input, counted from 1.
    acting_step: usize,
    /// The acting step at which the fault first took effect.
    planted_at: Option<usize>,
    /// The lines that were kept from the test.
    hidden: Vec<String>,
}

impl Planter {
    pub fn surveying() -> Arc<Self> {
        Self::new(Purpose::Survey)
    }

    pub fn trying(healthy: &Arc<Survey>, fault: Option<&Fault>, is_hurried: bool) -> Arc<Self> {
        Self::new(Purpose::Trial {
            healthy: healthy.clone(),
            tampering: fault.map(|fault| fault.tampering.clone()),
            is_hurried,
        })
    }

    fn new(purpose: Purpose) -> Arc<Self> {
        let state = Mutex::default();
        Arc::new(Self { purpose, state })
    }

    pub fn take_survey(&self) -> Survey {
        let mut survey = std::mem::take(&mut self.state().seen);
        survey.moments.push(Instant::now());
        survey
    }

    pub fn has_planted(&self) -> bool {
        self.state().planted_at.is_some()
    }

    /// A trial only asks whether the test goes red, so it ends there.
    pub fn is_trying(&self) -> bool {
        matches!(self.purpose, Purpose::Trial { .. })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// What is to be planted now, with the healthy walk. The `After` flow is left alone.
    fn tampering(&self, state: &State) -> Option<(&Tampering, &Survey)> {
        match &self.purpose {
            Purpose::Trial {
                healthy,
                tampering: Some(tampering),
                ..
            } if state.is_in_main_part() => Some((tampering, healthy.as_ref())),
            _ => None,
        }
    }

    pub(super) fn step_began(
        &self,
        test: &Test,
        action: &Action,
        origin: &Origin,
        (number, values): (usize, &Values),
    ) {
        let mut state = self.state();
        let is_from = |file: &std::path::Path| {
            let source = origin.source.as_deref().unwrap_or_default();
            source.starts_with(&format!("{}:", file.display()))
        };
        state.seen.steps.push(SeenStep {
            action: action.clone(),
            number,
            is_of_a_flow: !origin.clean_up && test.before.iter().any(|each| is_from(&each.file)),
        });
        if action.innermost().nature().uses_the_page {
            state.acting_step = state.seen.steps.len();
        }
        state.seen.reads_link_addresses |= mails::reads_a_link_address(action);
        state.mark_moment(values);
    }

    pub(super) fn validation_began(&self, values: &Values) {
        self.state().mark_moment(values);
    }

    /// Only the first call counts.
    pub(super) async fn end_main_part(&self) {
        let has_writes = {
            let seen = &mut self.state().seen;
            if seen.main_part.is_some() {
                return;
            }
            seen.main_part = Some(seen.moments.len());
            seen.moments.push(Instant::now());
            !seen.writes.is_empty()
        };
        if has_writes && !self.is_trying() {
            tokio::time::sleep(WATCH_FOR_POLLS).await;
        }
    }

    /// How long the step or check that is under way may wait, if less than usual.
    pub(super) fn patience(&self) -> Option<Duration> {
        let Purpose::Trial {
            healthy,
            tampering,
            is_hurried: true,
        } = &self.purpose
        else {
            return None;
        };
        let state = self.state();
        if tampering.is_some() && state.planted_at.is_none() {
            return None;
        }
        let mut waits = healthy.moments.windows(2).map(|pair| pair[1] - pair[0]);
        if state.is_in_main_part() {
            let wait = waits.nth(state.seen.moments.len().checked_sub(1)?)?;
            return Some(wait + wait / 4 + SLACK);
        }
        // A clean-up may find nothing to remove, and still must not give up on what is there.
        let longest = waits.skip(healthy.main_part? + 1).max();
        Some(longest.unwrap_or_default() * 2 + CLEAN_UP_SLACK)
    }
}

impl State {
    fn is_in_main_part(&self) -> bool {
        self.seen.main_part.is_none()
    }

    fn mark_moment(&mut self, values: &Values) {
        self.seen.moments.push(Instant::now());
        self.seen.placeholders = values.listed();
    }

    fn note_planted(&mut self) {
        self.planted_at.get_or_insert(self.acting_step);
    }

    /// A text of the healthy walk, with this walk's values for the placeholders.
    fn translated(&self, text: &str, healthy: &Survey) -> String {
        naming::translated(text, &healthy.placeholders, &self.seen.placeholders)
    }
}
