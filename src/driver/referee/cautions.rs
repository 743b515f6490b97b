//! What a referee should know about a claim's checks, and could not see for itself.

use crate::browser::Patience;
use crate::steps::{Check, Expected, Scope, State, Step, Text};
use crate::text::words;
use crate::walk::{Evidence, Page, Stop, Values, Walk, wording};

/// The entry page before the test did anything.
pub struct EntryPage {
    text: String,
}

impl EntryPage {
    /// `None` if there is no page to read.
    pub async fn of(page: &Page) -> Result<Option<Self>, Stop> {
        page.settle(Patience::Thorough).await?;
        let Some(tab) = page.tab().ok().filter(|tab| tab.dialog().is_none()) else {
            return Ok(None);
        };
        let text = tab.brief_text(None).await?;
        Ok(Some(Self { text }))
    }

    /// Worked out from the kept text, since the page is no longer there to ask. False where that cannot tell.
    fn held(&self, check: &Check, values: &Values) -> bool {
        let had = |wanted: &Text| words::holds(&self.text, &values.filled(&wanted.0));
        match check.untimed() {
            Check::Shows {
                scope: Scope::Page,
                expected: Expected::Text(text),
                negated,
            } => had(text) != *negated,
            Check::Is {
                target,
                state: state @ (State::Visible | State::Gone),
            } if target.within.is_none() => {
                (target.words()).is_some_and(|text| had(text) == (*state == State::Visible))
            }
            _ => false,
        }
    }
}

/// A sentence each.
pub fn cautions(walk: &Walk, evidence: &Evidence, entry_page: Option<&EntryPage>) -> Vec<String> {
    let validation = &walk.test().validations[evidence.validation() - 1];
    let checks = evidence.checks();
    let mut cautions = Vec::new();
    let unheld = wording::unheld_values(validation, &checks, &walk.log.trail, &walk.values);
    if !unheld.is_empty() {
        cautions.push(format!(
            "No check holds these values of the validation: {}.",
            unheld.join(", ")
        ));
    }
    let changes = |step: &Step| matches!(step, Step::Do(action) if action.nature().changes_things);
    let held_before = |page: &EntryPage| checks.iter().all(|it| page.held(it, &walk.values));
    if walk.log.trail.iter().any(changes) && entry_page.is_some_and(held_before) {
        let caution = "Every check already held on the entry page, before the test did anything.";
        cautions.push(caution.to_owned());
    }
    for (number, step) in (1..).zip(walk.steps()) {
        let denies = |check: &&Check| match check.untimed() {
            Check::Shows {
                scope: Scope::Page,
                expected: Expected::Text(text),
                negated: true,
            } => {
                let mut announced = step.announcements.iter();
                announced.any(|it| words::holds(&it.text, &walk.values.filled(&text.0)))
            }
            _ => false,
        };
        if let Some(check) = checks.iter().find(denies) {
            cautions.push(format!("Step {number} announced the words of `{check}`, which may hold only because they have faded."));
        }
    }
    // They only doubt a proof.
    if checks.is_empty() || evidence.false_checks().next().is_some() {
        cautions.clear();
    }
    cautions
}
