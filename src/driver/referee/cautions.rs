//! What a referee should know about a claim's checks.

use crate::browser::{Patience, References};
use crate::steps::{Check, Expected, Operand, Predicate, Reading, Scope, State, Text};
use crate::text::words;
use crate::walk::{Evidence, Page, Stop, Values, Walk, wording};

/// The entry page before the test did anything.
pub struct EntryPage {
    address: String,
    title: String,
    text: String,
    snapshot: String,
}

impl EntryPage {
    /// `None` if there is no page to read.
    pub async fn of(page: &Page) -> Result<Option<Self>, Stop> {
        page.settle(Patience::Thorough).await?;
        let Some(tab) = page.tab().ok().filter(|tab| tab.dialog().is_none()) else {
            return Ok(None);
        };
        Ok(Some(Self {
            snapshot: tab.snapshot(&mut References::default(), None).await?,
            address: tab.address(),
            title: tab.title().await?,
            text: tab.brief_text(None).await?,
        }))
    }

    /// Worked out from the kept text, since the page is no longer there to ask.
    fn held(&self, check: &Check, values: &Values) -> bool {
        let had = |text: &str, wanted: &Text| words::holds(text, &values.filled(&wanted.0));
        match check {
            Check::Shows {
                scope: Scope::Page | Scope::Element(_),
                expected: Expected::Text(text),
                negated,
            } => had(&self.text, text) != *negated,
            Check::Is {
                target,
                state: state @ (State::Visible | State::Gone),
            } => {
                let is_kind = |line: &&str| {
                    target.kind.is_none_or(|kind| {
                        line.split_whitespace()
                            .nth(1)
                            .is_some_and(|word| word.trim_end_matches(':') == kind.word())
                    })
                };
                let there = self
                    .snapshot
                    .lines()
                    .filter(is_kind)
                    .any(|line| check.nature().expects.iter().all(|text| had(line, text)));
                there == (*state == State::Visible)
            }
            Check::Compare {
                reading: Reading::Address,
                predicate: Predicate::Contains { text, negated },
            } => self.address.contains(&values.filled(&text.0)) != *negated,
            Check::Compare {
                reading: Reading::Title,
                predicate: Predicate::Is(_, Operand::Text(title)),
            } => words::same(&self.title, &values.filled(&title.0)),
            _ => false,
        }
    }
}

/// A sentence each.
pub fn cautions(walk: &Walk, evidence: &Evidence, entry_page: Option<&EntryPage>) -> Vec<String> {
    let (validation, checks) = (
        &walk.test().validations[evidence.validation() - 1],
        evidence.checks(),
    );
    let unheld = wording::unheld_values(validation, &checks, &walk.values);
    let mut cautions = Vec::new();
    if !unheld.is_empty() {
        cautions.push(format!(
            "No check holds these values of the validation: {}.",
            unheld.join(", ")
        ));
    }
    for (place, check) in (1..).zip(&checks) {
        if entry_page.is_some_and(|page| page.held(check, &walk.values)) {
            // Only the whole page's text was kept, so it cannot say where the words stood.
            let finding = match check {
                Check::Shows {
                    scope: Scope::Element(_),
                    ..
                } => "would already have held on the entry page as a whole",
                _ => "already held on the entry page",
            };
            cautions.push(format!(
                "Check {place} {finding}, before the test did anything."
            ));
        }
    }
    cautions
}
