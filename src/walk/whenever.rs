//! Does the `if` steps of the `whenever` setting, for things that may turn up on any page.

use super::{Matching, Origin, Stop, Walk};
use crate::spec::{Content, Passage, Test};
use crate::steps::{Action, Check, Recording, Step};
use crate::text::words;

#[derive(Clone)]
pub struct Standby {
    source: String,
    check: Check,
    then: Action,
}

/// Less those that the test is about: closing a promotion must not make "no promotion is shown" true.
pub fn standing_by(flow: &[Passage], test: &Test, recording: Option<&Recording>) -> Vec<Standby> {
    let recorded = recording.iter().flat_map(|recording| &recording.steps);
    let recorded = recorded.filter_map(|step| match step {
        Step::Verify { check, .. } => check.as_ref(),
        Step::Do(_) => None,
    });
    let written = test.validations.iter().flat_map(|each| &each.check);
    let checked: Vec<_> = recorded.chain(written).flat_map(Check::texts).collect();
    let wording = test.wording();
    let is_subject = |name: &str| {
        words::holds(&wording, name)
            || (checked.iter())
                .any(|text| words::holds(&text.0, name) || words::holds(name, &text.0))
    };
    let standby = |passage: &Passage| match &passage.content {
        Content::Exact(Step::Do(Action::If { check, then }))
            if !check.texts().iter().any(|name| is_subject(&name.0)) =>
        {
            Some(Standby {
                source: format!("{}:{}", passage.file.display(), passage.line),
                check: check.clone(),
                then: (**then).clone(),
            })
        }
        _ => None,
    };
    flow.iter().filter_map(standby).collect()
}

impl Walk {
    /// Whether anything had turned up. `next` is the test's own step, which is not done for it.
    pub(super) async fn clear_the_way(&mut self, next: Option<&Action>) -> Result<bool, Stop> {
        let mut has_acted = false;
        for Standby {
            source,
            check,
            then,
        } in self.standby.clone()
        {
            let is_free = self.page.tab().is_ok_and(|tab| tab.dialog().is_none());
            if !is_free
                || next == Some(&then)
                || !self.reader(Matching::Best).evaluate(&check).await?.holds()
            {
                continue;
            }
            let origin = Origin {
                source: Some(source),
                ..Origin::default()
            };
            // Checks still speak of the test's own last step, and its recording holds only its own.
            self.catch_up().await?;
            let history = &self.page.history;
            let (appeared, alerts) = (history.appeared.clone(), history.alerts.clone());
            let recorded = self.log.trail.len();
            let done = self.perform_once(&then, Matching::Best, origin).await;
            self.log.trail.truncate(recorded);
            self.page.history.appeared.splice(..0, appeared);
            self.page.history.alerts.splice(..0, alerts);
            // A lost step would be taken for the test's own, and repaired.
            done.map_err(|stop| match stop {
                Stop::Lost(why) | Stop::Obstructed { why, .. } => Stop::Refused(why),
                stop => stop,
            })?;
            has_acted = true;
        }
        Ok(has_acted)
    }
}
