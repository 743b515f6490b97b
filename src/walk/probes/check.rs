//! Evaluates a check of what a probe gave.

use rust_decimal::Decimal;
use tokio::time::Instant;

use super::chain::{Reading, counted};
use super::request::statuses;
use super::{Draft, Exchange, Record, usage};
use crate::probe::{Response, Rows, accepts_connections, json_field, json_strings};
use crate::steps::{Call, Check, Comparison, Output, ProbeCheck, RowChange, Share, Term, Text};
use crate::walk::check::{Exhibit, Observation, Truth, around, instead};
use crate::walk::locate::Retry;
use crate::walk::{Stop, Walk, excerpt, numbers, words};

/// One output, as far as it could be read.
enum Found {
    Text {
        text: String,
        is_cut: bool,
    },
    /// It is plainly not there, and why.
    Missing(String),
    /// The answer is an error, or not of the kind that was asked for; it proves no absence.
    Broken(String),
}

impl Found {
    fn whole(text: impl ToString) -> Self {
        Self::Text {
            text: text.to_string(),
            is_cut: false,
        }
    }
}

/// What the output is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Search,
    Absence,
    Value,
}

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

    /// For `remember`. The inner error says why the value is not there.
    pub(in crate::walk) async fn read_output(
        &mut self,
        output: &Output,
    ) -> Result<Result<String, String>, Stop> {
        let found = self
            .find(output, Use::Value, &mut Record::default())
            .await?
            .pop();
        match found {
            Some(Found::Text { is_cut: true, .. }) => {
                Err(Stop::Refused("it is too long to keep".into()))
            }
            Some(Found::Text { text, .. }) if !text.trim().is_empty() => {
                Ok(Ok(text.trim().to_owned()))
            }
            Some(Found::Missing(why)) if output.query().is_some() => Ok(Err(why)),
            Some(Found::Missing(why) | Found::Broken(why)) => Err(Stop::Refused(why)),
            _ => Err(Stop::Refused("it is empty".into())),
        }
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

    fn exchange(&self, record: &mut Record) -> Result<&Exchange, Stop> {
        let exchange = self
            .probes
            .exchange
            .as_ref()
            .ok_or_else(|| Stop::Refused("no request has been sent".into()))?;
        record.clone_from(&exchange.record);
        Ok(exchange)
    }

    /// One for each response to requests that were sent at once, since none of them is the last; else one.
    async fn find(
        &mut self,
        output: &Output,
        wanted: Use,
        record: &mut Record,
    ) -> Result<Vec<Found>, Stop> {
        let found = match output {
            Output::Response | Output::Status | Output::Field(_) | Output::Header(_) => {
                let Exchange {
                    responses, at_once, ..
                } = self.exchange(record)?;
                let first = if *at_once { 0 } else { responses.len() - 1 };
                return responses[first..]
                    .iter()
                    .map(|response| self.part_of(response, output, wanted))
                    .collect();
            }
            Output::ProgramOutput | Output::ProgramErrors | Output::ExitStatus => {
                let (ran, kept) = self
                    .probes
                    .ran
                    .as_ref()
                    .ok_or_else(|| Stop::Refused("no program has been run".into()))?;
                record.clone_from(kept);
                let stream = if *output == Output::ProgramErrors {
                    &ran.errors
                } else {
                    &ran.output
                };
                match output {
                    Output::ExitStatus => Found::whole(ran.status),
                    _ if wanted == Use::Absence
                        && ran.status != 0
                        && stream.text().trim().is_empty() =>
                    {
                        Found::Broken(format!(
                            "it failed with exit status {} and wrote nothing there, so nothing can be called absent",
                            ran.status
                        ))
                    }
                    _ => Found::Text {
                        text: stream.text(),
                        is_cut: stream.is_cut,
                    },
                }
            }
            Output::Reply => {
                let reply = self.connection()?.read(true).await;
                let (text, is_cut) = (reply.text(), reply.is_cut);
                record.text.clone_from(&text);
                record.draft = Some(Draft {
                    label: "The TCP reply".to_owned(),
                    file_name: "reply.txt",
                    content: text.clone(),
                });
                if text.is_empty() {
                    Found::Broken("no reply came".into())
                } else {
                    Found::Text { text, is_cut }
                }
            }
            Output::Rows(query) | Output::NewRows(query) | Output::Column(_, query) => {
                let (mut rows, before) = self.rows(query, record).await?;
                if matches!(output, Output::NewRows(_)) {
                    rows = rows.since(&self.comparable(query, before)?.rows).added;
                }
                self.cells(&rows, output, wanted)?
            }
        };
        Ok(vec![found])
    }

    fn part_of(&self, response: &Response, output: &Output, wanted: Use) -> Result<Found, Stop> {
        let status = response.status;
        if wanted == Use::Absence && status.is_server_error() {
            return Ok(Found::Broken(format!(
                "the response is {status}, so nothing can be called absent"
            )));
        }
        let body = response.text();
        Ok(match output {
            Output::Status => Found::whole(status.as_u16()),
            Output::Header(name) => response.header(&self.expand(name)?).map_or_else(
                || Found::Missing(format!("the response ({status}) has no such header")),
                Found::whole,
            ),
            Output::Field(_) if response.body.is_cut => {
                return Err(Stop::Refused("the response is too long to read".into()));
            }
            Output::Field(path) => match json_field(&body, &self.expand(path)?) {
                Ok(Some(value)) => Found::whole(value),
                Ok(None) => Found::Missing(format!(
                    "the response ({status}) has no such field: {}",
                    excerpt(&body, 200)
                )),
                Err(_) => Found::Broken(format!(
                    "the response ({status}) is not JSON: {}",
                    excerpt(&body, 200)
                )),
            },
            _ if wanted == Use::Value => Found::Text {
                text: body,
                is_cut: response.body.is_cut,
            },
            _ => Found::Text {
                text: format!("{body}\n{}", json_strings(&body)),
                is_cut: response.body.is_cut,
            },
        })
    }

    fn cells(&self, rows: &Rows, output: &Output, wanted: Use) -> Result<Found, Stop> {
        let mut rows = rows.clone();
        if rows.rows.is_empty() {
            let is_new = matches!(output, Output::NewRows(_));
            return Ok(match wanted {
                Use::Absence if !is_new => Found::whole(""),
                _ => Found::Missing(format!(
                    "it has no {}rows",
                    if is_new { "new " } else { "" }
                )),
            });
        }
        if let Output::Column(name, _) = output {
            let name = self.expand(name)?;
            let column = rows
                .columns
                .iter()
                .position(|known| known.eq_ignore_ascii_case(&name));
            let column = column.ok_or_else(|| {
                Stop::Refused(format!("its columns are {}", rows.columns.join(", ")))
            })?;
            rows.rows = rows
                .rows
                .iter()
                .map(|row| vec![row[column].clone()])
                .collect();
        }
        match &rows.rows[..] {
            _ if wanted != Use::Value => Ok(Found::whole(rows.values())),
            [row] if row.len() == 1 => Ok(Found::whole(row[0].as_deref().unwrap_or("NULL"))),
            [_] => Err(Stop::Refused(format!(
                "it has the columns {}; say which, with: the column \"NAME\" of the query",
                rows.columns.join(", ")
            ))),
            _ => Err(Stop::Refused(format!("it has {}, not one", counted(&rows)))),
        }
    }

    /// The query's rows now, and what they may be compared with.
    async fn rows(
        &mut self,
        query: &Call,
        record: &mut Record,
    ) -> Result<(Rows, Option<Reading>), Stop> {
        let (rows, draft) = self.read_now(query, "at this check").await?;
        let before = self.reference_for(query)?;
        *record = Record {
            heading: draft.label.clone(),
            text: rows.to_string(),
            files: before
                .iter()
                .flat_map(|before| before.file.clone())
                .collect(),
            draft: Some(draft),
        };
        Ok((rows, before))
    }

    /// Rows that were read after the last action would always be unchanged.
    fn comparable(&self, query: &Call, before: Option<Reading>) -> Result<Reading, Stop> {
        let acted = self.history.last_action_ended;
        match before {
            Some(before) if acted.is_some_and(|acted| acted > before.at) => Ok(before),
            Some(before) => Err(Stop::Refused(format!(
                "nothing was done since {}, so a comparison proves nothing",
                before.when
            ))),
            None => Err(Stop::Refused(format!(
                "it was not read before; ahead of the steps, write: compare the query {query} from here"
            ))),
        }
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
