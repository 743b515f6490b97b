//! Faults in what the page says: a value that a validation names is changed, or a message is hidden.

use std::sync::Arc;

use regex::{Captures, Regex};

use super::plan::Tampering;
use super::{Planter, naming};
use crate::browser::{Journal, Tab, Tampered, ValuePlaces};
use crate::mail::Mail;
use crate::spec::{Test, Validation};
use crate::steps::{Check, Medium, Text};
use crate::text::values::{quoted_in, values_in};
use crate::text::words;
use crate::walk::checks::{Evaluation, Exhibit, Reader};
use crate::walk::{Page, Stop};

/// A value with one wrong character.
pub struct Change {
    /// Among the characters that are no spaces.
    index: usize,
    to: char,
    pub result: String,
    pattern: Regex,
}

impl Change {
    /// The last digit of a number or code, else the first letter.
    pub fn of(value: &str) -> Option<Self> {
        let chars: Vec<(usize, char)> = value
            .char_indices()
            .filter(|(_, char)| !char.is_whitespace())
            .collect();
        let digit = chars.iter().rposition(|(_, char)| char.is_ascii_digit());
        let index = digit.or_else(|| chars.iter().position(|(_, char)| char.is_alphabetic()))?;
        let (offset, from) = chars[index];
        let to = match from {
            '0'..='8' => char::from(from as u8 + 1),
            '9' => '8',
            'x' => 'z',
            'X' => 'Z',
            _ if from.is_uppercase() => 'X',
            _ => 'x',
        };
        let words: Vec<String> = value.split_whitespace().map(regex::escape).collect();
        Some(Self {
            index,
            to,
            result: format!(
                "{}{to}{}",
                &value[..offset],
                &value[offset + from.len_utf8()..]
            ),
            pattern: Regex::new(&format!("(?i){}", words.join(r"(?:\s|&nbsp;)+"))).ok()?,
        })
    }

    pub fn made_in(&self, text: &str) -> String {
        let changed = self.pattern.replace_all(text, |found: &Captures| {
            let span = found.get(0).map_or(0..0, |whole| whole.range());
            let is_in_a_word = text[..span.start].ends_with(char::is_alphanumeric)
                && found[0].starts_with(char::is_alphanumeric)
                || text[span.end..].starts_with(char::is_alphanumeric)
                    && found[0].ends_with(char::is_alphanumeric);
            if is_in_a_word {
                &found[0]
            } else {
                &self.result
            }
            .to_owned()
        });
        changed.into_owned()
    }
}

/// A value that a validation names, as it stood when some of the validation's checks held.
pub struct SeenValue {
    pub validation: usize,
    /// With its placeholders.
    pub written: String,
    pub value: String,
    pub step: usize,
    /// One of those checks has it.
    pub is_checked: bool,
    /// `None` if it is nowhere that a fault could be planted.
    pub spot: Option<Spot>,
}

pub enum Spot {
    Page { places: ValuePlaces, path: String },
    Mail(Arc<Mail>),
}

/// Each once, and none that holds another.
fn named_values(test: &Test, validation: &Validation, checks: &[Check]) -> Vec<String> {
    let text = &validation.text;
    let positive = checks.iter().filter(|check| !check.is_absence());
    let expected = positive
        .flat_map(|check| check.nature().expects)
        .map(|each| each.0.as_str());
    let mut values: Vec<&str> = expected.filter(|each| words::holds(text, each)).collect();
    if validation.check.is_none() {
        // A whole number that the steps give only says which case is meant, as in "3 hours cost €63.50".
        let steps = Vec::from_iter(test.instructions.iter().map(|each| each.to_text())).join("\n");
        let is_an_input = |value: &&str| {
            value.chars().all(|char| char.is_ascii_digit()) && words::holds(&steps, value)
        };
        // The 3 of "lists 3 bookings" is no text on the page.
        let is_a_count = |value: &&str| {
            (checks.iter().filter_map(|check| check.nature().count))
                .any(|count| count.to_string() == *value)
        };
        values.extend(
            quoted_in(text)
                .into_iter()
                .map(|quoted| quoted.trim_end_matches(['.', ','])),
        );
        values.extend(
            values_in(text)
                .into_iter()
                .filter(|value| !is_an_input(value) && !is_a_count(value)),
        );
    }
    values.sort_by_key(|value| value.len());
    let mut distinct: Vec<String> = Vec::new();
    for value in values {
        // A secret would stand in the fault's name.
        if !value.contains("{env.") && !distinct.iter().any(|shorter| words::holds(value, shorter))
        {
            distinct.push(value.to_owned());
        }
    }
    distinct
}

/// Where a check that holds has the value. One that does not expect it may have it anywhere that it looks.
async fn spot_of(
    value: &str,
    check: &Check,
    exhibit: &Exhibit,
    is_checked: bool,
    reader: &Reader<'_>,
) -> Result<Option<Spot>, Stop> {
    let holders = match exhibit {
        Exhibit::Mail(mail, _) => {
            let is_there = words::holds(&reader.mailboxes.text(*mail).await?, value);
            return Ok(
                is_there.then(|| Spot::Mail(reader.mailboxes.received()[*mail].mail.clone()))
            );
        }
        _ if check.nature().medium != Medium::Page => return Ok(None),
        Exhibit::Elements(elements) if is_checked => &elements[..],
        _ => &[],
    };
    let tab = reader.page.tab()?;
    let places = tab
        .places_of_value(value, holders)
        .await
        .unwrap_or_default();
    let is_there = match check.untimed() {
        Check::Announced(_) => {
            (reader.page.history.appeared.iter()).any(|(line, _)| words::holds(line, value))
        }
        _ if is_checked => places.held.is_some(),
        _ => places.count > 0,
    };
    let path = tab.address().parse().ok();
    let path = path.map(|url| naming::shape_of_path(&url, &reader.values.listed()));
    Ok(is_there.then(|| Spot::Page {
        places,
        path: path.unwrap_or_default(),
    }))
}

impl Planter {
    /// Looks for the validation's values where its checks have just looked.
    pub(in crate::walk) async fn note_values(
        &self,
        validation: usize,
        checks: &[Check],
        evaluations: &[Evaluation],
        reader: &Reader<'_>,
    ) -> Result<(), Stop> {
        if self.is_trying() {
            return Ok(());
        }
        let test = &reader.page.setup.test;
        for written in named_values(test, &test.validations[validation - 1], checks) {
            let value = reader.values.filled(&written);
            let has_it = |check: &Check| {
                (check.texts().iter())
                    .any(|text| words::holds(&reader.values.filled(&text.0), &value))
            };
            let is_checked = checks.iter().any(has_it);
            // What is remembered from a mail changes with it.
            let names = Text(written.clone()).placeholders();
            let is_remembered = names.iter().any(|name| reader.values.is_remembered(name));
            let mut spot = None;
            for (check, evaluation) in checks.iter().zip(evaluations) {
                if spot.is_none() && !check.is_absence() && has_it(check) == is_checked {
                    let exhibit = &evaluation.observation.exhibit;
                    spot = spot_of(&value, check, exhibit, is_checked, reader).await?;
                    spot.take_if(|spot| is_remembered && matches!(spot, Spot::Mail(_)));
                }
            }
            let mut state = self.state();
            let step = state.acting_step;
            let seen = SeenValue {
                validation,
                written,
                value,
                step,
                is_checked,
                spot,
            };
            state.seen.values.push(seen);
        }
        Ok(())
    }

    /// Notes the notices that the page has shown, and plants the fault in the account of them.
    pub(in crate::walk) fn censor(&self, journal: &mut Journal) {
        let mut state = self.state();
        let step = state.acting_step;
        if state.is_in_main_part() {
            let notices = journal.appeared.iter().filter(|each| each.notice);
            let lines = notices.map(|each| &each.text).chain(&journal.alerts);
            state
                .seen
                .messages
                .extend(lines.map(|line| (step, line.clone())));
        }
        match self.tampering(&state) {
            Some((Tampering::Message { step: at, lines }, healthy)) if *at == step => {
                let shapes = Vec::from_iter(
                    lines
                        .iter()
                        .map(|line| naming::shape_of_text(line, &healthy.placeholders)),
                );
                let is_it = |line: &str| {
                    shapes.contains(&naming::shape_of_text(line, &state.seen.placeholders))
                };
                let notices = journal.appeared.extract_if(.., |each| is_it(&each.text));
                let mut hidden: Vec<String> = notices.map(|each| each.text).collect();
                hidden.extend(journal.alerts.extract_if(.., |line| is_it(line)));
                if !hidden.is_empty() {
                    state.hidden.extend(hidden);
                    state.note_planted();
                }
            }
            Some((
                Tampering::Value {
                    step: at, value, ..
                },
                healthy,
            )) if *at == step => {
                let Some(change) = Change::of(&state.translated(value, healthy)) else {
                    return;
                };
                for appeared in &mut journal.appeared {
                    let changed = change.made_in(&appeared.text);
                    if std::mem::replace(&mut appeared.text, changed) != appeared.text {
                        state.note_planted();
                    }
                }
            }
            _ => {}
        }
    }

    /// Plants the fault in the page as it is now. True if that changed the page.
    pub(in crate::walk) async fn tamper(&self, page: &Page) -> bool {
        let Ok(tab) = page.tab() else {
            return false;
        };
        let has_changed = self.tamper_with(&tab).await == Some(Tampered::Now);
        if has_changed {
            self.state().note_planted();
        }
        has_changed
    }

    /// A page that cannot be reached is the next step's trouble, and the fault then stays unplanted.
    async fn tamper_with(&self, tab: &Arc<Tab>) -> Option<Tampered> {
        let (texts, places) = {
            let state = self.state();
            match self.tampering(&state).filter(|_| !tab.is_navigating())? {
                (Tampering::Message { step, lines }, healthy) if *step == state.acting_step => {
                    let lines = lines.iter().map(|line| state.translated(line, healthy));
                    (Vec::from_iter(lines.chain(state.hidden.clone())), None)
                }
                (
                    Tampering::Value {
                        step,
                        value,
                        places,
                    },
                    healthy,
                ) if *step == state.acting_step => {
                    (vec![state.translated(value, healthy)], Some(*places))
                }
                _ => return None,
            }
        };
        let Some(places) = places else {
            return tab.hide_message(&texts).await.ok();
        };
        let Change { index, to, .. } = Change::of(&texts[0])?;
        tab.change_value(&texts[0], (index, to), places).await.ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::{Document, read_test};
    use crate::steps::parse_check;

    #[test]
    fn a_number_that_a_check_counts_is_no_text_to_change() {
        let text = "Entry URL: /\nInstructions: Look.\nValidations:\n1. it lists 3 bookings, for 40 in all\n";
        let (file, text) = ("tests-specs/list.md".into(), text.into());
        let test = read_test(&Document { file, text }, &|_| Err(String::new()));
        let test = test.unwrap().unwrap();
        let checks = [parse_check("there are 3 rows in the table").unwrap()];
        assert_eq!(named_values(&test, &test.validations[0], &checks), ["40"]);
    }

    #[test]
    fn one_character_of_each_whole_occurrence_is_changed() {
        let changed = |value: &str, text: &str| Change::of(value).unwrap().made_in(text);
        assert_eq!(changed("63.59", "€63.59, not 163.59"), "€63.58, not 163.59");
        assert_eq!(
            changed("Live Room", "live&nbsp;room, Live Rooms"),
            "Xive Room, Live Rooms"
        );
        assert!(Change::of("!?").is_none());
    }
}
