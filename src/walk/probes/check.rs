//! Readings of what a probe gave.

use rust_decimal::Decimal;

use super::chain::counted;
use super::output::{Found, Use};
use super::request::statuses;
use super::{ProbeResult, Prober, usage};
use crate::probe::{Response, accepts_connections};
use crate::steps::{Call, Check, Comparison, Output, ProbeCheck, RowChange, Share, Term};
use crate::text::quoting::{around, instead};
use crate::text::{excerpt, numbers, words};
use crate::walk::Stop;
use crate::walk::checks::{Cause, Exhibit, Observation, Truth};

impl Prober<'_> {
    /// The reading with the check's negation left out. Of several responses, it is of the worst for the check.
    pub async fn read(&mut self, check: &ProbeCheck, negated: bool) -> Result<Observation, Stop> {
        let mut result = ProbeResult::default();
        let observation = match self.observe_probe(check, negated, &mut result).await {
            Err(stop) if stop.is_fatal() => return Err(stop),
            Err(stop) => Observation::unknown(Cause::Ambiguous, stop.to_string()),
            Ok(observation) => observation,
        };
        let word = match observation.answer.truth(negated) {
            Truth::True => "True",
            Truth::False => "NOT TRUE",
            Truth::Undecided => "UNDECIDED",
        };
        let shown = self.values.shown_check(&Check::Probe(check.clone()));
        result.text = format!(
            "Seen: {}\n\n{}\n{}",
            observation.seen, result.heading, result.text
        );
        result.heading = format!("{word}: {shown}");
        Ok(observation.shown_by(Exhibit::Probe(result)))
    }

    async fn observe_probe(
        &mut self,
        check: &ProbeCheck,
        negated: bool,
        result: &mut ProbeResult,
    ) -> Result<Observation, Stop> {
        Ok(match check {
            ProbeCheck::Shows { output, text, .. } => {
                let phrase = self.values.expand(text)?;
                if phrase.trim().is_empty() {
                    return Err(Stop::Refused("the text to look for is empty".into()));
                }
                let wanted = if negated { Use::Absence } else { Use::Search };
                let found = self.find(output, wanted, result).await?;
                worst(found.iter().map(|found| shows(found, &phrase)), negated)
            }
            ProbeCheck::Compares {
                output,
                comparison,
                sum,
            } => {
                let found = self.find(output, Use::Value, result).await?;
                let each = found
                    .iter()
                    .map(|found| self.compares(found, *comparison, sum));
                worst(each.collect::<Result<Vec<_>, _>>()?, negated)
            }
            ProbeCheck::Missing(output @ (Output::Field(_) | Output::Header(_))) => {
                let found = self.find(output, Use::Absence, result).await?;
                let presence = |found: &Found| match found {
                    Found::Text { text, .. } => Observation::found(it_is(text)),
                    Found::Missing(why) => Observation::absent(why),
                    Found::Broken(why) => Observation::unknown(Cause::Broken, why),
                };
                worst(found.iter().map(presence), negated)
            }
            ProbeCheck::Missing(_) => Observation::unknown(
                Cause::Ambiguous,
                "only a response's field or header can be missing",
            ),
            ProbeCheck::Moved { output, down, by } => {
                let by = self.total(by)?;
                self.moved(output, if *down { -by } else { by }, result)
                    .await?
            }
            ProbeCheck::Statuses { share, status } => {
                let (status, responses) = (self.total(status)?, &self.exchange(result)?.responses);
                let count = responses
                    .iter()
                    .filter(|response| Decimal::from(response.status.as_u16()) == status)
                    .count();
                let held = match share {
                    Share::Every => count == responses.len(),
                    Share::AtLeastOne => count > 0,
                    Share::Exactly(wanted) => count == *wanted,
                };
                Observation::found_if(held, format!("it gave {}", statuses(responses)))
            }
            ProbeCheck::ResponsesAlike => alike(&self.exchange(result)?.responses),
            ProbeCheck::FasterThan { milliseconds } => {
                let took = self
                    .exchange(result)?
                    .responses
                    .iter()
                    .map(|response| response.took.as_millis());
                let slowest = took.max().unwrap_or_default();
                Observation::found_if(
                    slowest < *milliseconds as u128,
                    format!("it took {slowest} ms"),
                )
            }
            ProbeCheck::RowCount { query, count } => {
                let (rows, _) = self.rows(query, result).await?;
                Observation::found_if(
                    rows.rows.len() == *count,
                    format!("it has {}", counted(&rows)),
                )
            }
            ProbeCheck::Unchanged(query) => self.changed(query, (0, 0), result).await?,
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
                self.changed(query, wanted, result).await?
            }
            ProbeCheck::Accepts { address, .. } => {
                let address = usage::address(self.catalog(), address).map_err(Stop::Refused)?;
                let accepts =
                    accepts_connections(address, self.page.setup.settings().step_timeout).await?;
                Observation::found_if(
                    accepts,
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
        result: &mut ProbeResult,
    ) -> Result<Observation, Stop> {
        let (rows, before) = self.rows(query, result).await?;
        let before = self.comparable(query, before)?;
        let difference = rows.since(&before.rows);
        let held = (difference.added.rows.len(), difference.removed.rows.len()) == wanted;
        let seen = format!(
            "since {}, {}",
            before.when,
            excerpt(&self.log.secrets.masked(&difference.to_string()), 400)
        );
        Ok(Observation::found_if(held, seen))
    }

    async fn moved(
        &mut self,
        output: &Output,
        by: Decimal,
        result: &mut ProbeResult,
    ) -> Result<Observation, Stop> {
        let (Output::Rows(query) | Output::Column(_, query)) = output else {
            return Ok(Observation::unknown(
                Cause::Ambiguous,
                "only a query's value can be compared with before",
            ));
        };
        let (rows, before) = self.rows(query, result).await?;
        let before = self.comparable(query, before)?;
        let value = |rows| match self.cells(rows, output, Use::Value)? {
            Found::Text { text, .. } => Ok::<_, Stop>(number(&text).ok_or(text)),
            Found::Missing(_) | Found::Broken(_) => Ok(Err("no row".to_owned())),
        };
        let (was, is) = (value(&before.rows)?, value(&rows)?);
        let held = matches!((&was, &is), (Ok(was), Ok(is)) if is.checked_sub(*was) == Some(by));
        let [was, is] = [was, is]
            .map(|value| value.map_or_else(|text| excerpt(&text, 80), |number| number.to_string()));
        Ok(Observation::found_if(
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
                return Ok(Observation::unknown(
                    Cause::Incomplete,
                    "it is too long to read whole",
                ));
            }
            Found::Text { text, .. } => text.trim(),
            Found::Missing(why) => return Ok(Observation::unknown(Cause::PlaceMissing, why)),
            Found::Broken(why) => return Ok(Observation::unknown(Cause::Broken, why)),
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
            ) => same_value(text, self.values.expand(value)?.trim()),
            _ => {
                let wanted = self.total(sum)?;
                number(text).is_some_and(|number| comparison.holds(number, wanted))
            }
        };
        Ok(Observation::found_if(
            held,
            it_is(&self.log.secrets.masked(text)),
        ))
    }

    fn total(&self, sum: &[Term]) -> Result<Decimal, Stop> {
        self.values.total(sum, |term| {
            number(term).ok_or_else(|| format!("\"{term}\" is not a number"))
        })
    }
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

fn shows(found: &Found, phrase: &str) -> Observation {
    match found {
        Found::Missing(why) => Observation::unknown(Cause::PlaceMissing, why),
        Found::Broken(why) => Observation::unknown(Cause::Broken, why),
        Found::Text { text, .. } if words::holds(text, phrase) => {
            Observation::found(format!("it says \"{}\"", around(text, phrase)))
        }
        Found::Text { is_cut: true, .. } => {
            Observation::unknown(Cause::Incomplete, "it is too long to read whole")
        }
        Found::Text { text, .. } => Observation::absent(instead(text, phrase)),
    }
}

fn alike(responses: &[Response]) -> Observation {
    if responses.len() < 2 || responses.iter().any(|response| response.body.is_cut) {
        return Observation::unknown(
            Cause::Ambiguous,
            "that needs a repeated request, and responses that can be read whole",
        );
    }
    let first = responses[0].text();
    match responses
        .iter()
        .map(Response::text)
        .find(|body| *body != first)
    {
        Some(other) => Observation::absent(format!(
            "one is {}, and another {}",
            excerpt(&first, 200),
            excerpt(&other, 200)
        )),
        None => Observation::found(format!(
            "all {} are {}",
            responses.len(),
            excerpt(&first, 200)
        )),
    }
}

/// A false one, else an undecided one, else a true one.
fn worst(observations: impl IntoIterator<Item = Observation>, negated: bool) -> Observation {
    let worst = observations
        .into_iter()
        .min_by_key(|each| each.answer.truth(negated));
    worst.unwrap_or_else(|| Observation::unknown(Cause::Ambiguous, "there is nothing to check"))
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
