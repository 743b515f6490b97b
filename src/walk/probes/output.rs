//! Reads the part of a probe's result that a check or `remember` names.

use super::chain::{RowsRead, counted};
use super::{Attachment, Exchange, ProbeResult, Prober};
use crate::probe::{FieldError, Response, Rows, json_field, json_strings};
use crate::steps::{Call, Output};
use crate::text::excerpt;
use crate::walk::Stop;

/// One output, as far as it could be read.
pub(super) enum Found {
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
pub(super) enum Use {
    Search,
    Absence,
    Value,
}

impl Prober<'_> {
    /// For `remember`. The inner error says why the value is not there.
    pub async fn read_output(&mut self, output: &Output) -> Result<Result<String, String>, Stop> {
        let found = self
            .find(output, Use::Value, &mut ProbeResult::default())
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

    pub(super) fn exchange(&self, result: &mut ProbeResult) -> Result<&Exchange, Stop> {
        let exchange = self
            .probes
            .exchange
            .as_ref()
            .ok_or_else(|| Stop::Refused("no request has been sent".into()))?;
        result.clone_from(&exchange.result);
        Ok(exchange)
    }

    /// One for each response to requests that were sent at once, since none of them is the last; else one.
    pub(super) async fn find(
        &mut self,
        output: &Output,
        wanted: Use,
        result: &mut ProbeResult,
    ) -> Result<Vec<Found>, Stop> {
        let found = match output {
            Output::Response | Output::Status | Output::Field(_) | Output::Header(_) => {
                let Exchange {
                    responses, at_once, ..
                } = self.exchange(result)?;
                let first = if *at_once { 0 } else { responses.len() - 1 };
                return responses[first..]
                    .iter()
                    .map(|response| self.part_of(response, output, wanted))
                    .collect();
            }
            Output::Stdout | Output::Stderr | Output::ExitStatus => {
                let (ran, kept) = self
                    .probes
                    .ran
                    .as_ref()
                    .ok_or_else(|| Stop::Refused("no program has been run".into()))?;
                result.clone_from(kept);
                let stream = if *output == Output::Stderr {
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
                result.text.clone_from(&text);
                result.attachment = Some(Attachment {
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
                let (mut rows, before) = self.rows(query, result).await?;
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
            Output::Header(name) => response.header(&self.values.expand(name)?).map_or_else(
                || Found::Missing(format!("the response ({status}) has no such header")),
                Found::whole,
            ),
            Output::Field(_) if response.body.is_cut => {
                return Err(Stop::Refused("the response is too long to read".into()));
            }
            Output::Field(path) => match json_field(&body, &self.values.expand(path)?) {
                Ok(Some(value)) => Found::whole(value),
                Ok(None) => Found::Missing(format!(
                    "the response ({status}) has no such field: {}",
                    excerpt(&body, 200)
                )),
                Err(FieldError::NotUnderstood(path)) => {
                    return Err(Stop::Refused(format!(
                        "`{path}` is not a path that proofwalk can follow; write one such as items[0].id"
                    )));
                }
                Err(error) => Found::Broken(format!(
                    "the response ({status}) {error}: {}",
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

    pub(super) fn cells(&self, rows: &Rows, output: &Output, wanted: Use) -> Result<Found, Stop> {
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
            let name = self.values.expand(name)?;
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
    pub(super) async fn rows(
        &mut self,
        query: &Call,
        result: &mut ProbeResult,
    ) -> Result<(Rows, Option<RowsRead>), Stop> {
        let (rows, attachment) = self.read_now(query, "at this check").await?;
        let before = self.reference_for(query)?;
        *result = ProbeResult {
            heading: attachment.label.clone(),
            text: rows.to_string(),
            files: before
                .iter()
                .flat_map(|before| before.files.clone())
                .collect(),
            attachment: Some(attachment),
        };
        Ok((rows, before))
    }

    /// Rows that were read after the last action would always be unchanged.
    pub(super) fn comparable(
        &self,
        query: &Call,
        before: Option<RowsRead>,
    ) -> Result<RowsRead, Stop> {
        let acted = self.log.last_action_ended;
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
}
