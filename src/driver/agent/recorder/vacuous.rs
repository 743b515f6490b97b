//! Finds checks that could not be false, whatever the app did.

use crate::steps::{
    Action, Check, Comparison, Expected, Naming, Operand, Predicate, Reading, Scope, Source, Step,
    Target, Text,
};
use crate::text::words;

/// The target that is found by the very words which it is said to show.
pub fn named_by_what_it_shows(check: &Check) -> Option<&Target> {
    let (target, expected) = match check.untimed() {
        Check::Shows {
            scope: Scope::Element(target),
            expected: Expected::Text(text),
            negated: false,
        } => (target, text),
        Check::Compare {
            reading: Reading::TextOf(target),
            predicate:
                Predicate::Contains {
                    text,
                    negated: false,
                },
        } => (target, text),
        _ => return None,
    };
    let name = match &target.naming {
        Naming::Holding(name) => name,
        Naming::Named(name) if target.kind.is_none() && !name.0.contains(['-', '_']) => name,
        _ => return None,
    };
    words::holds(&name.0, &expected.0).then_some(target)
}

/// Why the check cannot be false after these steps, and what to write instead.
pub fn why_never_false(check: &Check, done: &[Step]) -> Option<String> {
    let check = check.untimed();
    if let Some(target) = named_by_what_it_shows(check) {
        return Some(format!(
            "it finds its target by those very words; name it by others, or write: {target} is visible"
        ));
    }
    let is_blank = |text: &Text| text.0.trim().is_empty();
    let why = match check {
        Check::Count {
            comparison: Comparison::AtLeast,
            count: 0,
            ..
        } => "there are always at least 0",
        Check::Shows {
            expected: Expected::Text(text),
            negated: false,
            ..
        }
        | Check::Compare {
            predicate:
                Predicate::Contains {
                    text,
                    negated: false,
                }
                | Predicate::StartsWith(text)
                | Predicate::EndsWith(text),
            ..
        } if is_blank(text) => "it looks for nothing",
        Check::Compare { reading, predicate } if predicate.reading() == Some(reading) => {
            "it compares a reading with itself"
        }
        Check::Compare {
            reading: Reading::Placeholder(_),
            ..
        } if !uses_what_was_read(check, done) => "nothing in it comes from the app",
        _ if just_remembered(done).any(|(reading, name)| rereads(check, reading, name)) => {
            "it looks for a value where that was just read; say what the value must be, or look for it after the next step"
        }
        _ => return None,
    };
    Some(why.to_owned())
}

fn remembered(step: &Step) -> Option<(&Source, &str)> {
    match step {
        Step::Do(action) => match action.innermost() {
            Action::Remember { source, name } => Some((source, name)),
            _ => None,
        },
        Step::Verify { .. } => None,
    }
}

fn uses_what_was_read(check: &Check, done: &[Step]) -> bool {
    let reads_the_app = matches!(check, Check::Compare { predicate, .. }
        if predicate.reading().is_some_and(|other| !matches!(other, Reading::Placeholder(_))));
    let names: Vec<String> = check
        .texts()
        .iter()
        .flat_map(|it| it.placeholders())
        .collect();
    let is_used = |name: &str| names.iter().any(|used| used.eq_ignore_ascii_case(name));
    reads_the_app
        || done
            .iter()
            .filter_map(remembered)
            .any(|(_, name)| is_used(name))
}

/// What was remembered with no other action since.
fn just_remembered(done: &[Step]) -> impl Iterator<Item = (&Reading, &str)> {
    let actions = done.iter().rev().filter(|step| matches!(step, Step::Do(_)));
    actions
        .map_while(remembered)
        .filter_map(|(source, name)| match source {
            Source::Reading(reading) => Some((reading, name)),
            _ => None,
        })
}

fn rereads(check: &Check, read: &Reading, name: &str) -> bool {
    let value = Text(format!("{{{name}}}"));
    match check {
        Check::Compare { reading, predicate } if reading == read => {
            let agrees = matches!(
                predicate,
                Predicate::Is(
                    Comparison::Equal | Comparison::AtLeast | Comparison::AtMost,
                    _
                ) | Predicate::Contains { negated: false, .. }
            );
            let other = predicate.reading() == Some(&Reading::Placeholder(value.clone()));
            let is_another_reading = matches!(predicate, Predicate::Is(_, Operand::Reading(_)));
            agrees && (other || (!is_another_reading && check.nature().expects == [&value]))
        }
        Check::Shows {
            scope,
            expected: Expected::Text(text),
            negated: false,
        } if *text == value => {
            let place = match read {
                Reading::TextOf(target) => Scope::Element(target.clone()),
                Reading::NumberIn(scope)
                | Reading::NthNumber { scope, .. }
                | Reading::WordAfter { scope, .. } => scope.clone(),
                Reading::Email {
                    part: crate::steps::MailPart::Code,
                    mail,
                } => Scope::Email(mail.clone()),
                _ => return false,
            };
            *scope == place || (*scope == Scope::Page && matches!(place, Scope::Element(_)))
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::steps::{parse_model_check, parse_step};

    fn is_refused(check: &str, done: &[&str]) -> bool {
        let done: Vec<Step> = done.iter().map(|line| parse_step(line).unwrap()).collect();
        why_never_false(&parse_model_check(check).unwrap(), &done).is_some()
    }

    #[test]
    fn refuses_what_holds_by_its_own_words() {
        for check in [
            "the row with \"Drill\" shows \"Drill\"",
            "there are at least 0 rows in the table",
            "the title is the title",
            "{unique} has 10 characters",
        ] {
            assert!(is_refused(check, &[]), "{check}");
        }
        assert!(!is_refused("the row with \"Drill\" shows \"Lent\"", &[]));
    }

    #[test]
    fn a_remembered_value_is_evidence_only_elsewhere_or_later() {
        let read = "remember the text of the heading as {name}";
        for check in [
            "the page shows \"{name}\"",
            "the text of the heading is \"{name}\"",
        ] {
            assert!(is_refused(check, &[read]), "{check}");
            assert!(!is_refused(check, &[read, "reload"]), "{check}");
        }
        for check in ["the table shows \"{name}\"", "{name} has 6 digits"] {
            assert!(!is_refused(check, &[read]), "{check}");
        }
    }
}
