//! Takes a reading, and sees whether a predicate holds of it.

use rust_decimal::Decimal;

use super::predicates::{self, Anchor, Finding};
use super::value::{Form, Value};
use super::{Cause, Early, Exhibit, Observation, Reader, not_one_number};
use crate::steps::{Comparison, Expected, Operand, Predicate, Reading, Term, Text};
use crate::text::numbers;
use crate::text::quoting::{around, instead};
use crate::walk::Stop;

impl Reader<'_> {
    /// With the predicate's negation left out: `is not` is read as `is`, and `is empty` as `is not empty`.
    pub(super) async fn compare(
        &mut self,
        reading: &Reading,
        predicate: &Predicate,
    ) -> Result<Observation, Early> {
        if let (Reading::TextOf(target), Predicate::Contains { text, .. }) = (reading, predicate)
            && !self.on_page().is_a_field(target).await?
        {
            // Only the words themselves need be readable.
            let expected = Expected::Text(text.clone());
            return self.on_page().shows(Some(target), &expected).await;
        }
        let value = self.readable(reading).await?;
        let mut seen = format!("{} is {}", subject_of(reading), value.quoted());
        let mut exhibit = value.exhibit.clone();
        let finding: Finding = match predicate {
            Predicate::Is(_, operand) | Predicate::IsNot(operand) => {
                let comparison = match predicate {
                    Predicate::Is(comparison, _) => *comparison,
                    _ => Comparison::Equal,
                };
                let expected = self.expected(operand, reading, &value).await?;
                let is_literal = matches!(operand, Operand::Text(_));
                if !is_literal {
                    seen = format!("{seen}, against {}", expected.quoted());
                }
                if let (Operand::Reading(_), Exhibit::Elements(own), Exhibit::Elements(others)) =
                    (operand, &mut exhibit, &expected.exhibit)
                {
                    own.extend(others.iter().cloned());
                }
                let locale = self.page.setup.locale();
                predicates::compare(&value, comparison, &expected, is_literal, locale)
            }
            Predicate::Contains { text, .. } => {
                let wanted = self.sought(text)?;
                let is_found = predicates::has(&value, &wanted, Anchor::Anywhere);
                match &value.form {
                    Form::Document(_) if is_found => {
                        seen = format!("it says \"{}\"", around(&value.text, &wanted));
                    }
                    Form::Document(_) => seen = instead(&value.text, &wanted),
                    _ => {}
                }
                unless_only_in_the_query(is_found, reading, &value, &wanted)
            }
            Predicate::StartsWith(text) => {
                let wanted = self.on_the_app(reading, self.sought(text)?);
                Ok(predicates::has(&value, &wanted, Anchor::Start))
            }
            Predicate::EndsWith(text) => {
                let wanted = self.sought(text)?;
                let is_found = predicates::has(&value, &wanted, Anchor::End);
                unless_only_in_the_query(is_found, reading, &value, &wanted)
            }
            Predicate::Digits(count) => Ok(predicates::digits_in(&value.text) == Some(*count)),
            Predicate::Characters(count) => Ok(predicates::characters_in(&value.text) == *count),
            Predicate::Empty { .. } => Ok(!value.text.trim().is_empty()),
        };
        let is_found_in_part = matches!(
            (predicate, &finding),
            (
                Predicate::Contains { .. } | Predicate::Empty { .. },
                Ok(true)
            )
        );
        let observation = match (finding, &value.form) {
            (_, Form::Document(document)) if document.gap.is_some() && !is_found_in_part => {
                Observation::unknown(Cause::Incomplete, document.gap.clone().unwrap_or_default())
            }
            (Ok(is_found), _) => Observation::found_if(is_found, seen),
            (Err((cause, why)), _) => Observation::unknown(cause, format!("{seen}: {why}")),
        };
        Ok(value.showing(observation).shown_by(exhibit))
    }

    /// The reading ends if a person could not read the value.
    async fn readable(&mut self, reading: &Reading) -> Result<Value, Early> {
        let value = self.take(reading).await?;
        match value.hindrance {
            Some(hindrance) => Err(value
                .showing(Observation::hindered(hindrance, Vec::new()))
                .into()),
            None => Ok(value),
        }
    }

    async fn expected(
        &mut self,
        operand: &Operand,
        reading: &Reading,
        value: &Value,
    ) -> Result<Value, Early> {
        let is_number = matches!(value.form, Form::Number(_));
        let as_a_sum = |text: &Text| {
            [Term {
                subtracted: false,
                value: text.clone(),
            }]
        };
        Ok(match operand {
            Operand::Reading(other) => self.readable(other).await?,
            Operand::Text(text) if is_number => Value::number(self.total(&as_a_sum(text))?),
            Operand::Text(text) => {
                Value::words(self.on_the_app(reading, self.values.expand(text)?))
            }
            Operand::Sum(sum) => match &sum[..] {
                // A lone placeholder may hold anything, and a lone number keeps its leading zeros.
                [
                    Term {
                        subtracted: false,
                        value: term,
                    },
                ] if !is_number => {
                    let text = self.on_the_app(reading, self.values.expand(term)?);
                    let is_written_out = term.placeholders().is_empty();
                    match text.parse() {
                        Ok(number) if is_written_out => Value::new(text, Form::Number(number)),
                        _ => self.placeholder_value(term, text),
                    }
                }
                sum => Value::number(self.total(sum)?),
            },
        })
    }

    /// A number that was remembered is still one, whatever the locale makes of its point.
    pub(super) fn placeholder_value(&self, placeholder: &Text, text: String) -> Value {
        let names = placeholder.placeholders();
        match (&names[..], text.parse()) {
            ([name], Ok(number)) if self.values.is_a_number(name) => Value::number(number),
            _ => Value::words(text),
        }
    }

    fn sought(&self, text: &Text) -> Result<String, Stop> {
        super::not_blank(self.values.expand(text)?)
    }

    /// A path that is given for a whole address is on the app, whose host differs from run to run.
    fn on_the_app(&self, reading: &Reading, expected: String) -> String {
        match &self.page.entry {
            Some(entry) if reading.is_an_address() && expected.starts_with('/') => {
                entry.origin().ascii_serialization() + &expected
            }
            _ => expected,
        }
    }

    fn total(&self, sum: &[Term]) -> Result<Decimal, Stop> {
        self.values.total(sum, |written| {
            let read = || numbers::the_number(written, self.page.setup.decimal_comma());
            let number = written.parse().or_else(|_| read());
            number.map_err(|found| not_one_number(written, &found))
        })
    }
}

fn unless_only_in_the_query(
    is_found: bool,
    reading: &Reading,
    value: &Value,
    wanted: &str,
) -> Finding {
    if is_found && reading.is_an_address() && predicates::is_only_in_the_query(value, wanted) {
        let why = "that stands only in its query; check the path, or name the parameter as in \"next=/cart\"";
        return Err((Cause::Ambiguous, why.to_owned()));
    }
    Ok(is_found)
}

/// What a message calls the reading.
fn subject_of(reading: &Reading) -> String {
    match reading {
        Reading::Address | Reading::Path | Reading::Title | Reading::Clipboard => {
            reading.to_string()
        }
        _ => "it".to_owned(),
    }
}
