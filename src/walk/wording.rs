//! Whether checks bear on a validation: the part of that question which needs no judgement.

use super::Values;
use crate::spec::{Test, Validation};
use crate::steps::{Action, Check, Step, Text};
use crate::text::values::{COUNTS, quoted_in, values_in};
use crate::text::{numbers, words};

/// Without the marks that end a word. Those inside one, as in 1,250.50 or a.b@example.test, stay.
pub fn unpunctuated(text: &str) -> String {
    let marks = ['.', ',', ';', ':', '!', '?', '…'];
    let words = text
        .split_whitespace()
        .map(|word| word.trim_end_matches(marks));
    words.collect::<Vec<_>>().join(" ")
}

pub fn any_check_holds(checks: &[Check], value: &str, values: &Values) -> bool {
    let value = &unpunctuated(&values.filled(value));
    let number = numbers::the_number(value, false)
        .ok()
        .filter(|_| !value.contains(char::is_alphabetic));
    let is_in = |text: &Text| {
        let text = values.filled(&text.0);
        words::holds(&unpunctuated(&text), value)
            || number.is_some_and(|number| numbers::numbers_in(&text, false).contains(&number))
    };
    checks
        .iter()
        .filter(|check| !is_a_look(check))
        .any(|check| {
            let count = check.nature().count;
            count.is_some_and(|count| count.to_string() == *value)
                || check.texts().into_iter().any(is_in)
        })
}

fn is_a_look(check: &Check) -> bool {
    matches!(check, Check::Looks { .. })
}

/// Why these checks cannot prove the validation, whatever the page shows.
pub fn unfitness(
    validation: &Validation,
    checks: &[Check],
    done: &[Step],
    values: &Values,
) -> Option<String> {
    let real: Vec<&Check> = checks.iter().filter(|check| !is_a_look(check)).collect();
    if real.is_empty() {
        return Some("a pass needs at least one check".into());
    }
    if real.iter().all(|check| check.is_absence()) {
        return Some("a check of absence needs a positive one beside it, which shows that this is the right page and it works".into());
    }
    unchecked_quote(validation, checks, done, values)
        .map(|quoted| format!("the validation quotes \"{quoted}\", so a check must hold that text"))
}

/// A quote that no check holds. The name of something that a step used only says which step is meant.
pub fn unchecked_quote<'a>(
    validation: &'a Validation,
    checks: &[Check],
    done: &[Step],
    values: &Values,
) -> Option<&'a str> {
    let names = names_used(done);
    quoted_in(&validation.text).into_iter().find(|quoted| {
        let is_it = |name: &Text| words::same(&unpunctuated(&name.0), &unpunctuated(quoted));
        !any_check_holds(checks, quoted, values) && !names.iter().any(is_it)
    })
}

fn actions(steps: &[Step]) -> impl Iterator<Item = &Action> {
    steps.iter().filter_map(|step| match step {
        Step::Do(action) => Some(action),
        Step::Verify { .. } => None,
    })
}

fn names_used(done: &[Step]) -> Vec<Text> {
    let mut names = Vec::new();
    for mut action in actions(done).cloned() {
        if let Action::FollowLink { link, .. } = &action {
            names.push(link.clone());
        }
        let targets = action.targets_mut().into_iter();
        names.extend(targets.filter_map(|target| target.words().cloned()));
    }
    names
}

/// The validation's quotes, numbers and addresses that are in no check. A value that a step put in only says which case is meant.
pub fn unheld_values<'a>(
    validation: &'a Validation,
    checks: &[Check],
    done: &[Step],
    values: &Values,
) -> Vec<&'a str> {
    let inputs: Vec<&Text> = actions(done).flat_map(Action::texts).collect();
    let mut unheld = values_in(&validation.text);
    unheld.retain(|value| !inputs.iter().any(|input| words::holds(&input.0, value)));
    unheld.extend(quoted_in(&validation.text));
    unheld.retain(|value| !any_check_holds(checks, value, values));
    unheld.dedup();
    unheld
}

/// Whether the check expects something that the test itself gave, so that no repair may replace it.
pub fn gives_value_of(test: &Test, validation: &Validation, check: &Check) -> bool {
    let wording = &test.wording();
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
                .any(|quoted| words::holds(&unpunctuated(&text.0), &unpunctuated(quoted)))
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
        // No rewording of the app brings up the test's own words.
        let is_ruled_out = || check.is_absence() && words::holds(wording, &text.0);
        !text.placeholders().is_empty()
            || is_quoted()
            || has_amount()
            || is_value()
            || is_ruled_out()
    };
    let nature = check.nature();
    validation.check.as_ref() == Some(check)
        || nature.is_beyond_rewording
        || nature.expects.iter().any(is_given)
        || nature.count.as_ref().is_some_and(count_is_given)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::{Document, read_test};
    use crate::steps::parse_check;

    #[test]
    fn words_of_the_test_that_must_not_show_are_its_own_value() {
        let text = "Entry URL: /\nInstructions: Sign up with the password Summer2026!\n\
                    Validations:\n1. the welcome email does not hold the password\n";
        let (file, text) = ("tests-specs/welcome.md".into(), text.into());
        let test = read_test(&Document { file, text }, &|_| Err(String::new()));
        let test = test.unwrap().unwrap();
        let is_given =
            |check: &str| gives_value_of(&test, &test.validations[0], &parse_check(check).unwrap());
        assert!(is_given("the email does not show \"Summer2026!\""));
        assert!(!is_given("the email does not show \"Your secret\""));
        assert!(!is_given("the email shows \"Welcome\""));
    }
}
