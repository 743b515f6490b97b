//! Whether evidence bears on a validation: the part of that question which needs no judgement.

use std::sync::LazyLock;

use regex::Regex;

use super::{Walk, numbers, words};
use crate::basics::pattern;
use crate::steps::{Check, Expected, MailCount, Naming, Scope, State, Text};

const COUNTS: [&str; 11] = [
    "no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
];

static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#""([^"]+)"|“([^”]+)”|„([^“”]+)[“”]|«([^»]+)»|(?:^|[\s(])['‘](\S.*?)['’](?:$|[\s.,;:)])"#,
    )
});

/// Numbers, amounts, codes such as BK-1, mail and web addresses, and placeholders.
static VALUES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\{[\w.+-]+\}|[\w.+-]+@[\w-]+(?:\.[\w-]+)+|https?://\S*[\w/]|(?:^|\s)/[\w/-]+|\b(?:\p{L}+-)*[0-9]+(?:[.,:][0-9]+)*",
    )
});

fn quoted_in(text: &str) -> Vec<&str> {
    QUOTED
        .captures_iter(text)
        .filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.as_str()))
        .collect()
}

fn values_in(text: &str) -> Vec<&str> {
    VALUES
        .find_iter(text)
        .map(|value| value.as_str().trim())
        .collect()
}

/// What the check expects to find, as against the names that say where to look.
fn expectations(check: &Check) -> Vec<&Text> {
    match check {
        Check::Shows {
            expected: Expected::Text(text),
            ..
        }
        | Check::HasValue { value: text, .. } => vec![text],
        Check::Shows { .. } | Check::Count { .. } | Check::Looks { .. } => Vec::new(),
        Check::Number { sum, .. } => sum.iter().map(|term| &term.value).collect(),
        Check::Is { target, .. } => match &target.naming {
            Naming::Named(text) | Naming::Holding(text) => vec![text],
            Naming::Any | Naming::Reference(_) => Vec::new(),
        },
        Check::EmailArrives { mail, .. } => mail.subject.iter().collect(),
        _ => check.texts(),
    }
}

impl Walk {
    fn validation_text(&self, number: usize) -> &str {
        &self.test.validations[number - 1].text
    }

    fn filled(&self, text: &str) -> String {
        self.expand(&Text(text.to_owned()))
            .unwrap_or_else(|_| text.to_owned())
    }

    fn any_check_holds(&self, checks: &[Check], value: &str) -> bool {
        let value = self.filled(value);
        let value = value.trim_end_matches(['.', ',']);
        let number = numbers::the_number(value, false)
            .ok()
            .filter(|_| !value.contains(char::is_alphabetic));
        checks
            .iter()
            .filter(|check| !matches!(check, Check::Looks { .. }))
            .any(|check| {
                let counted = match check {
                    Check::Count { count, .. }
                    | Check::EmailArrives {
                        count: MailCount::Exactly(count),
                        ..
                    } => count.to_string() == value,
                    _ => false,
                };
                let mut texts = check.texts().into_iter().map(|text| self.filled(&text.0));
                counted
                    || texts.any(|text| {
                        words::holds(&text, value)
                            || number.is_some_and(|number| {
                                numbers::numbers_in(&text, false).contains(&number)
                            })
                    })
            })
    }

    /// Why these checks cannot prove the validation, whatever the page shows.
    pub fn unfit_checks(&self, number: usize, checks: &[Check]) -> Option<String> {
        let checks = &[self.part_checks(number), checks].concat();
        let real: Vec<&Check> = checks
            .iter()
            .filter(|check| !matches!(check, Check::Looks { .. }))
            .collect();
        if real.is_empty() {
            return Some("a pass needs at least one check".into());
        }
        if real.iter().all(|check| check.is_absence()) {
            return Some("a check of absence needs a positive one beside it, which shows that this is the right page and it works".into());
        }
        let unchecked = quoted_in(self.validation_text(number))
            .into_iter()
            .find(|quoted| !self.any_check_holds(checks, quoted));
        unchecked.map(|quoted| {
            format!("the validation quotes \"{quoted}\", so a check must hold that text")
        })
    }

    /// What a referee should know about the checks, a sentence each.
    pub fn cautions(&self, number: usize, checks: &[Check]) -> Vec<String> {
        let mut unheld = values_in(self.validation_text(number));
        unheld.retain(|value| !self.any_check_holds(checks, value));
        unheld.dedup();
        let mut cautions = Vec::new();
        if !unheld.is_empty() {
            cautions.push(format!(
                "No check holds these values of the validation: {}.",
                unheld.join(", ")
            ));
        }
        for (place, check) in (1..).zip(checks) {
            if self.held_at_first_sight(check) {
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

    /// Worked out from the kept text of the entry page, which is no longer there to ask.
    fn held_at_first_sight(&self, check: &Check) -> bool {
        let Some(first) = &self.first_sight else {
            return false;
        };
        let had = |text: &str, wanted: &Text| words::holds(text, &self.filled(&wanted.0));
        match check {
            Check::Shows {
                scope: Scope::Page | Scope::Element(_),
                expected: Expected::Text(text),
                negated,
            } => had(&first.text, text) != *negated,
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
                let there = first
                    .snapshot
                    .lines()
                    .filter(is_kind)
                    .any(|line| expectations(check).iter().all(|text| had(line, text)));
                there == (*state == State::Visible)
            }
            Check::AddressContains { text, negated } => {
                first.address.contains(&self.filled(&text.0)) != *negated
            }
            Check::TitleIs(title) => words::same(&first.title, &self.filled(&title.0)),
            _ => false,
        }
    }

    /// Whether the check expects something that the test itself gave, so that no healing may replace it.
    pub fn holds_a_given_value(&self, number: usize, check: &Check) -> bool {
        let validation = &self.test.validations[number - 1];
        let wording = &self.variables.wording;
        let count_is_given = |count: &usize| {
            *count == 0
                || words::holds(&validation.text, &count.to_string())
                || COUNTS
                    .get(*count)
                    .is_some_and(|word| words::holds(&validation.text, word))
        };
        let is_given = |text: &&Text| {
            let is_quoted = || {
                quoted_in(&validation.text)
                    .iter()
                    .any(|quoted| words::holds(&text.0, quoted.trim_end_matches('.')))
            };
            let amounts = numbers::numbers_in(&validation.text, false);
            let has_amount = || {
                numbers::numbers_in(&text.0, false)
                    .iter()
                    .any(|number| amounts.contains(number))
            };
            let is_value = || {
                quoted_in(wording)
                    .into_iter()
                    .chain(values_in(wording))
                    .any(|given| words::same(given, &text.0))
            };
            !text.placeholders().is_empty() || is_quoted() || has_amount() || is_value()
        };
        validation.check.as_ref() == Some(check)
            || expectations(check).iter().any(is_given)
            || match check {
                Check::Count { count, .. }
                | Check::EmailArrives {
                    count: MailCount::Exactly(count),
                    ..
                } => count_is_given(count),
                Check::Shows {
                    expected: Expected::TodaysDate,
                    ..
                }
                | Check::Probe(_)
                | Check::NoRequestFailed
                | Check::NoScriptFailed => true,
                _ => false,
            }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_quotes_but_not_apostrophes() {
        assert_eq!(
            quoted_in(r#"the user's page says “Hi”, "Bye" and 'All done'."#),
            ["Hi", "Bye", "All done"]
        );
        assert!(quoted_in("the users' names aren't shown").is_empty());
    }

    #[test]
    fn finds_amounts_and_addresses() {
        let text =
            "$1,250.50 goes to a.b@example.test and {mailbox} at 10:30, see /orders/new for BK-12.";
        assert_eq!(
            values_in(text),
            [
                "1,250.50",
                "a.b@example.test",
                "{mailbox}",
                "10:30",
                "/orders/new",
                "BK-12"
            ]
        );
    }
}
