//! Evaluates a check of what a probe gave.

use rust_decimal::Decimal;
use tokio::time::Instant;

use super::chain::counted;
use super::output::{Found, Use};
use super::request::statuses;
use super::{Record, usage};
use crate::probe::{Response, accepts_connections};
use crate::steps::{Call, Check, Comparison, Output, ProbeCheck, RowChange, Share, Term, Text};
use crate::walk::check::{Exhibit, Observation, Truth};
use crate::walk::locate::Retry;
use crate::walk::quoting::{around, instead};
use crate::walk::{Stop, Walk, excerpt, numbers, words};

impl Observation {
    pub(in crate::walk) fn record(&self) -> Option<Record> {
        match &self.exhibit {
            Exhibit::Probe(record) => Some(record.clone()),
            _ => None,
        }
    }
}

impl Walk {
    /// Waiting changes nothing in a response that has come, or in the output of a program that has ended.
    pub(in crate::walk) fn patience_for(&self, checks: &[Check]) -> Retry {
        let is_settled =
            |check: &Check| matches!(check, Check::Probe(check) if !check.can_change());
        Retry::until(if checks.iter().all(is_settled) {
            Instant::now()
        } else {
            self.deadline()
        })
    }

    pub(in crate::walk) async fn evaluate_probe(
        &mut self,
        check: &ProbeCheck,
    ) -> Result<Observation, Stop> {
        let mut record = Record::default();
        let mut observation = match self.observe_probe(check, &mut record).await {
            Err(stop) if stop.is_fatal() => return Err(stop),
            Err(stop) => Observation::undecided(stop.to_string()),
            Ok(observation) => observation,
        };
        observation.seen = self.masked(&observation.seen);
        let mut shown = Check::Probe(check.clone());
        self.fill_in(shown.texts_mut());
        let word = match observation.truth {
            Truth::True => "True",
            Truth::False => "NOT TRUE",
            Truth::Undecided => "UNDECIDED",
        };
        record.text = format!(
            "Seen: {}\n\n{}\n{}",
            observation.seen, record.heading, record.text
        );
        record.heading = format!("{word}: {shown}");
        Ok(observation.shown_by(Exhibit::Probe(record)))
    }

    async fn observe_probe(
        &mut self,
        check: &ProbeCheck,
        record: &mut Record,
    ) -> Result<Observation, Stop> {
        Ok(match check {
            ProbeCheck::Shows {
                output,
                text,
                negated,
            } => {
                let phrase = self.expand(text)?;
                if phrase.trim().is_empty() {
                    return Err(Stop::Refused("the text to look for is empty".into()));
                }
                let wanted = if *negated { Use::Absence } else { Use::Search };
                worst(
                    self.find(output, wanted, record)
                        .await?
                        .iter()
                        .map(|found| shows(found, &phrase, *negated)),
                )
            }
            ProbeCheck::Compares {
                output,
                comparison,
                sum,
            } => {
                let found = self.find(output, Use::Value, record).await?;
                let each = found
                    .iter()
                    .map(|found| self.compares(found, *comparison, sum));
                worst(each.collect::<Result<Vec<_>, _>>()?)
            }
            ProbeCheck::Missing(output @ (Output::Field(_) | Output::Header(_))) => {
                worst(self.find(output, Use::Absence, record).await?.iter().map(
                    |found| match found {
                        Found::Text { text, .. } => Observation::new(false, it_is(text)),
                        Found::Missing(why) => Observation::new(true, why),
                        Found::Broken(why) => Observation::new(false, why),
                    },
                ))
            }
            ProbeCheck::Missing(_) => {
                Observation::undecided("only a response's field or header can be missing")
            }
            ProbeCheck::Moved { output, down, by } => {
                let by = self.total(by)?;
                self.moved(output, if *down { -by } else { by }, record)
                    .await?
            }
            ProbeCheck::Statuses { share, status } => {
                let (status, responses) = (self.total(status)?, &self.exchange(record)?.responses);
                let count = responses
                    .iter()
                    .filter(|response| Decimal::from(response.status.as_u16()) == status)
                    .count();
                let held = match share {
                    Share::Every => count == responses.len(),
                    Share::AtLeastOne => count > 0,
                    Share::Exactly(wanted) => count == *wanted,
                };
                Observation::new(held, format!("it gave {}", statuses(responses)))
            }
            ProbeCheck::ResponsesAlike => alike(&self.exchange(record)?.responses),
            ProbeCheck::FasterThan { milliseconds } => {
                let took = self
                    .exchange(record)?
                    .responses
                    .iter()
                    .map(|response| response.took.as_millis());
                let slowest = took.max().unwrap_or_default();
                Observation::new(
                    slowest < *milliseconds as u128,
                    format!("it took {slowest} ms"),
                )
            }
            ProbeCheck::RowCount { query, count } => {
                let (rows, _) = self.rows(query, record).await?;
                Observation::new(
                    rows.rows.len() == *count,
                    format!("it has {}", counted(&rows)),
                )
            }
            ProbeCheck::Unchanged(query) => self.changed(query, (0, 0), record).await?,
            ProbeCheck::RowsChanged {
                query,
                count,
                change,
            } => {
                let wanted = match change {
                    RowChange::Added => (*count, 0),
                    RowChange::Removed => (0, *count),
                    RowChange::Altered => (*count, *count),
                };
                self.changed(query, wanted, record).await?
            }
            ProbeCheck::Accepts { address, negated } => {
                let address = usage::address(self.catalog(), address).map_err(Stop::Refused)?;
                let accepts =
                    accepts_connections(address, self.stage.settings.step_timeout).await?;
                Observation::new(
                    accepts != *negated,
                    if accepts {
                        "it accepted one"
                    } else {
                        "it refused one"
                    },
                )
            }
        })
    }

    async fn changed(
        &mut self,
        query: &Call,
        wanted: (usize, usize),
        record: &mut Record,
    ) -> Result<Observation, Stop> {
        let (rows, before) = self.rows(query, record).await?;
        let before = self.comparable(query, before)?;
        let difference = rows.since(&before.rows);
        let held = (difference.added.rows.len(), difference.removed.rows.len()) == wanted;
        let seen = format!(
            "since {}, {}",
            before.when,
            excerpt(&self.masked(&difference.to_string()), 400)
        );
        Ok(Observation::new(held, seen))
    }

    async fn moved(
        &mut self,
        output: &Output,
        by: Decimal,
        record: &mut Record,
    ) -> Result<Observation, Stop> {
        let (Output::Rows(query) | Output::Column(_, query)) = output else {
            return Ok(Observation::undecided(
                "only a query's value can be compared with before",
            ));
        };
        let (rows, before) = self.rows(query, record).await?;
        let before = self.comparable(query, before)?;
        let value = |rows| match self.cells(rows, output, Use::Value)? {
            Found::Text { text, .. } => Ok::<_, Stop>(number(&text).ok_or(text)),
            Found::Missing(_) | Found::Broken(_) => Ok(Err("no row".to_owned())),
        };
        let (was, is) = (value(&before.rows)?, value(&rows)?);
        let held = matches!((&was, &is), (Ok(was), Ok(is)) if is.checked_sub(*was) == Some(by));
        let [was, is] = [was, is]
            .map(|value| value.map_or_else(|text| excerpt(&text, 80), |number| number.to_string()));
        Ok(Observation::new(
            held,
            format!("it was {was} at {}, and is {is}", before.when),
        ))
    }

    fn compares(
        &self,
        found: &Found,
        comparison: Comparison,
        sum: &[Term],
    ) -> Result<Observation, Stop> {
        let text = match found {
            Found::Text { is_cut: true, .. } => {
                return Ok(Observation::undecided("it is too long to read whole"));
            }
            Found::Text { text, .. } => text.trim(),
            Found::Missing(why) | Found::Broken(why) => return Ok(Observation::new(false, why)),
        };
        let held = match (comparison, sum) {
            (
                Comparison::Equal,
                [
                    Term {
                        subtracted: false,
                        value,
                    },
                ],
            ) => same_value(text, self.expand(value)?.trim()),
            _ => {
                let wanted = self.total(sum)?;
                number(text).is_some_and(|number| match comparison {
                    Comparison::Equal => number == wanted,
                    Comparison::MoreThan => number > wanted,
                    Comparison::LessThan => number < wanted,
                })
            }
        };
        Ok(Observation::new(held, it_is(&self.masked(text))))
    }

    fn total(&self, sum: &[Term]) -> Result<Decimal, Stop> {
        sum.iter()
            .try_fold(Decimal::ZERO, |total, Term { subtracted, value }| {
                let term = number(&self.expand(value)?).ok_or_else(|| not_a_number(value))?;
                let total = total.checked_add(if *subtracted { -term } else { term });
                total.ok_or_else(|| Stop::Refused("the sum is too large".into()))
            })
    }
}

fn not_a_number(value: &Text) -> Stop {
    Stop::Refused(format!("{value} is not a number"))
}

fn it_is(text: &str) -> String {
    format!("it is \"{}\"", excerpt(text, 200))
}

/// A number alone, or with a currency sign or thousands separators.
fn number(text: &str) -> Option<Decimal> {
    let text = text.trim();
    let exact = Decimal::from_str_exact(text).or_else(|_| Decimal::from_scientific(text));
    let is_amount = !text.contains(char::is_alphabetic);
    exact
        .ok()
        .or_else(|| numbers::the_number(text, false).ok().filter(|_| is_amount))
}

/// The same text, or the same plain number: `12.50` is `12.5`, but `007` is not `7`.
fn same_value(found: &str, wanted: &str) -> bool {
    let plain = |text: &str| {
        Decimal::from_str_exact(text)
            .ok()
            .filter(|number| number.to_string() == text)
    };
    found == wanted || plain(found).is_some_and(|found| Some(found) == plain(wanted))
}

fn shows(found: &Found, phrase: &str, negated: bool) -> Observation {
    match found {
        Found::Missing(why) | Found::Broken(why) => Observation::new(false, why),
        Found::Text { text, .. } if words::holds(text, phrase) => {
            Observation::new(!negated, format!("it says \"{}\"", around(text, phrase)))
        }
        Found::Text { is_cut: true, .. } => Observation::undecided("it is too long to read whole"),
        Found::Text { .. } if negated => Observation::new(true, "it does not"),
        Found::Text { text, .. } => Observation::new(false, instead(text, phrase)),
    }
}

fn alike(responses: &[Response]) -> Observation {
    if responses.len() < 2 || responses.iter().any(|response| response.body.is_cut) {
        return Observation::undecided(
            "that needs a repeated request, and responses that can be read whole",
        );
    }
    let first = responses[0].text();
    match responses
        .iter()
        .map(Response::text)
        .find(|body| *body != first)
    {
        Some(other) => Observation::new(
            false,
            format!(
                "one is {}, and another {}",
                excerpt(&first, 200),
                excerpt(&other, 200)
            ),
        ),
        None => Observation::new(
            true,
            format!("all {} are {}", responses.len(), excerpt(&first, 200)),
        ),
    }
}

/// A false one, else an undecided one, else a true one.
fn worst(observations: impl IntoIterator<Item = Observation>) -> Observation {
    let rank = |observation: &Observation| match observation.truth {
        Truth::False => 0,
        Truth::Undecided => 1,
        Truth::True => 2,
    };
    let worst = observations.into_iter().min_by_key(rank);
    worst.unwrap_or_else(|| Observation::undecided("there is nothing to check"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_equal_as_text_or_as_plain_numbers() {
        assert!(same_value("12.50", "12.5") && same_value("Confirmed", "Confirmed"));
        for (found, wanted) in [
            ("007", "7"),
            ("confirmed", "Confirmed"),
            ("1_0", "10"),
            ("", "0"),
            ("BK-1", "1"),
        ] {
            assert!(!same_value(found, wanted), "{found}");
        }
        assert_eq!(number("€1,250.50"), Some(Decimal::new(125_050, 2)));
        assert_eq!(number("error 500"), None);
    }
}
