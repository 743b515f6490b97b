//! The checks that could be made of what a person points at.

use super::{ByHand, Prompt};
use crate::browser::{Point, Thing};
use crate::driver::agent::Recorder;
use crate::steps::{Check, Expected, Scope, State, Text, parse_check};
use crate::walk::Stop;

const MOST_ANNOUNCEMENTS: usize = 2;

fn shows(scope: Scope, text: Text) -> Check {
    Check::Shows {
        scope,
        expected: Expected::Text(text),
        negated: false,
    }
}

impl ByHand {
    pub(super) async fn offer_checks(&mut self, at: Option<Point>) -> Result<(), Stop> {
        self.end_typing().await?;
        let candidates = match at {
            Some(at) => {
                let thing = self.thing_at(at).await?;
                self.checks_of(&thing).await?
            }
            None => self.checks_of_the_page()?,
        };
        let mut checks = Vec::new();
        for candidate in candidates {
            // One that would not last, or could not be false, is not offered.
            if let Ok(check) = Recorder::of(&mut self.walk).lasting_check(candidate).await
                && !checks.contains(&check.to_string())
            {
                checks.push(check.to_string());
            }
        }
        self.asked = Some((Prompt::Checks { checks }, None));
        Ok(())
    }

    async fn checks_of(&mut self, thing: &Thing) -> Result<Vec<Check>, Stop> {
        let (facts, target) = (
            thing.element.facts().await?,
            self.reference_to(&thing.element),
        );
        let is = |state| Check::Is {
            target: target.clone(),
            state,
        };
        let mut checks = Vec::new();
        if !thing.quote.is_empty() && facts.value.is_none() {
            let whole = Text::literal(&thing.quote);
            checks.push(shows(Scope::Page, whole.clone()));
            let part = Recorder::of(&mut self.walk).lasting_part(&thing.quote);
            checks.extend(part.map(|part| shows(Scope::Page, part)));
            if !facts.is_control {
                checks.push(shows(Scope::Element(target.clone()), whole));
            }
        }
        match (facts.ticked, &facts.value) {
            (Some(ticked), _) => checks.push(is(if ticked {
                State::Ticked
            } else {
                State::Unticked
            })),
            (None, Some(value))
                if facts.is_control
                    && facts.tag != "input:password"
                    && (facts.takes_text || !value.is_empty()) =>
            {
                checks.push(Check::HasValue {
                    target: target.clone(),
                    value: Text::literal(value),
                });
            }
            _ => {}
        }
        checks.extend(facts.complaint.map(|_| is(State::Invalid)));
        checks.push(is(State::Visible));
        if facts.is_control {
            checks.push(is(if facts.disabled {
                State::Disabled
            } else {
                State::Enabled
            }));
        }
        Ok(checks)
    }

    fn checks_of_the_page(&self) -> Result<Vec<Check>, Stop> {
        let steps = self.walk.steps().last().into_iter();
        let announced = steps
            .flat_map(|step| &step.announcements)
            .take(MOST_ANNOUNCEMENTS);
        let history = &self.walk.page.history;
        let on_the_page = announced.filter(|notice| {
            history
                .appeared
                .iter()
                .any(|(line, _)| *line == notice.text)
        });
        let mut checks: Vec<Check> = on_the_page
            .map(|notice| Check::Announced(Text::literal(&notice.text)))
            .collect();
        let address = url::Url::parse(&self.walk.page.tab()?.address());
        let path = address.map(|url| Text::literal(url.path()));
        checks.extend(
            path.ok()
                .and_then(|path| parse_check(&format!("the path is {path}")).ok()),
        );
        checks.extend([Check::NoRequestFailed, Check::NoScriptFailed]);
        Ok(checks)
    }
}
