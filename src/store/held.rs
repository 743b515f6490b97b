//! Which of a validation's values its recorded checks hold, so that an edit cannot weaken them unnoticed.

use crate::spec::Test;
use crate::steps::{Check, Recording, Step};
use crate::text::values::{Amount, COUNTS, amounts_in, quoted_in, values_in};
use crate::text::words;

/// The checks that a recording has for one validation.
pub struct Evidence<'a> {
    validation: &'a str,
    checks: Vec<&'a Check>,
}

impl<'a> Evidence<'a> {
    pub fn of(test: &'a Test, recording: &'a Recording, number: usize) -> Self {
        let checks = recording.steps.iter().filter_map(|step| match step {
            Step::Verify { validation, check } if *validation == number => check.as_ref(),
            _ => None,
        });
        let validation = number
            .checked_sub(1)
            .and_then(|index| test.validations.get(index));
        Self {
            validation: validation.map_or("", |validation| &validation.text),
            checks: checks
                .filter(|check| !matches!(check, Check::Looks { .. }))
                .collect(),
        }
    }

    /// The validation's values that are looked for, or else those that are only checked to be absent.
    pub fn held_values(&self, as_absent: bool) -> Vec<String> {
        let mut held: Vec<String> = Vec::new();
        for value in self.values() {
            let is_held = self.holds(value, as_absent) && !(as_absent && self.holds(value, false));
            if is_held && !held.iter().any(|known| words::same(known, value)) {
                held.push(value.to_owned());
            }
        }
        held
    }

    fn values(&self) -> Vec<&'a str> {
        let text = self.validation;
        let amounts = amounts_in(text).map(|amount| {
            if amount.is_negative {
                amount.written
            } else {
                amount.digits
            }
        });
        let is_date = |word: &&str| word.contains(['-', '/']) && word.starts_with(char::is_numeric);
        let dates = text.split([' ', ',', ';', '(', ')']).filter(is_date);
        let counts = text
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| COUNTS[1..].contains(word));
        // A name without quotes, such as Live Room, shows in being expected just as the validation spells it.
        // A target's name is left out, since it may need mending.
        let of_text = self
            .checks
            .iter()
            .filter(|check| !matches!(check, Check::Is { .. }));
        let names = of_text
            .flat_map(|check| check.nature().expects)
            .map(|name| name.0.as_str());
        let names = names.filter(|name| {
            name.starts_with(char::is_uppercase) && text.contains(&format!(" {name}"))
        });
        let values = quoted_in(text)
            .into_iter()
            .chain(amounts)
            .chain(dates)
            .chain(values_in(text));
        let values = values.chain(counts).chain(names);
        values
            .map(|value| value.trim_end_matches(['.', ',']))
            .collect()
    }

    pub fn holds(&self, value: &str, as_absent: bool) -> bool {
        let count = (1..COUNTS.len())
            .find(|count| COUNTS[*count] == value)
            .map(|count| count.to_string());
        let number = count.as_deref().unwrap_or(value);
        let amount = amounts_in(number).find(|amount| amount.written == number);
        let mut checks = self
            .checks
            .iter()
            .filter(|check| check.is_absence() == as_absent);
        checks.any(|check| {
            let has_amount =
                |amount: &Amount| amounts_in(&check.to_string()).any(|other| other.equals(amount));
            let has_words = || {
                check
                    .texts()
                    .iter()
                    .any(|text| words::holds(&text.0, value))
            };
            amount.as_ref().is_some_and(has_amount)
                || ((amount.is_none() || count.is_some()) && has_words())
        })
    }

    /// The validation's amounts that no check holds, as it writes them.
    ///
    /// A bare whole number that is among the `inputs` only says which case is meant, as in "3 hours cost €63.50".
    pub fn unheld_amounts(&self, inputs: &str) -> Vec<&'a str> {
        let is_input = |amount: &Amount| {
            amount.written.chars().all(|c| c.is_ascii_digit())
                && amounts_in(inputs).any(|input| input.equals(amount))
        };
        let is_held =
            |amount: &Amount| self.holds(amount.written, false) || self.holds(amount.written, true);
        let unheld =
            amounts_in(self.validation).filter(|amount| !is_held(amount) && !is_input(amount));
        let mut unheld: Vec<&str> = unheld.map(|amount| amount.written).collect();
        unheld.dedup();
        unheld
    }
}
