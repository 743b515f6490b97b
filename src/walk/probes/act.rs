//! Carries out each kind of probe, and enters its result under the step.

use tokio::time::Instant;

use super::{Draft, MOST_RESULTS_TOLD, NO_PAGE, Record, usage};
use crate::browser::Patience;
use crate::config::Pictures;
use crate::probe::{Connection, run_program};
use crate::steps::{Action, Call, Probe, Text};
use crate::walk::{Stop, Walk};

impl Walk {
    pub(in crate::walk) async fn probe(&mut self, probe: &Probe) -> Result<(), Stop> {
        // What the page has set off must land first.
        self.settle_if_page(Patience::Thorough).await?;
        let done = match probe {
            Probe::Send {
                method,
                address,
                options,
            } => self.send(*method, address, options).await,
            Probe::Run(call) => self.run_listed(call).await,
            Probe::Connect(name) => self.connect(name).await,
            Probe::Transmit { text, as_line } => {
                let text = self.line_to_send(text, *as_line)?;
                Ok(self.connection()?.send(&text).await?)
            }
            Probe::ReadReply => self.read_reply().await,
            Probe::ReadQuery(call) => self.show_query(call, false).await,
            Probe::CompareFromHere(call) => self.show_query(call, true).await,
        };
        if probe.acts() {
            self.history.last_action_ended = Some(Instant::now());
        }
        done
    }

    /// Why a model may not choose this step. A probe is no way round the page.
    pub fn refusal_of_probe(&self, action: &Action, is_mending: bool) -> Option<&'static str> {
        match action.innermost() {
            _ if self.probes.pageless && action.needs_a_page() => Some(NO_PAGE),
            Action::Probe(probe) if probe.acts() && is_mending => {
                Some("a lost step cannot be replaced by a probe")
            }
            Action::Probe(Probe::Send { .. }) if !self.test.speaks_of_http() => {
                Some("the test asks for no HTTP request; use the page as a person would")
            }
            _ => None,
        }
    }

    pub(super) fn step_text(&self) -> String {
        self.steps
            .last()
            .map(|step| step.text.clone())
            .unwrap_or_default()
    }

    /// Adds `summary` to the step's words, and keeps `text` for its picture and for a model.
    pub(super) async fn enter_result(
        &mut self,
        summary: &str,
        text: String,
        draft: Option<Draft>,
    ) -> Result<Record, Stop> {
        let record = Record {
            heading: self.step_text(),
            text,
            files: draft
                .iter()
                .map(|draft| self.keep_draft(draft))
                .collect::<Result<_, _>>()?,
            draft: None,
        };
        let mut picture = None;
        if self.stage.settings.pictures == Pictures::EveryStep {
            self.pay_picture().await?;
            let card = self.picture_record(&record).await?;
            picture = Some(self.album.keep("probe.jpg", &card)?);
        }
        if let Some(step) = self.steps.last_mut() {
            step.text = format!("{} (it gave {summary})", step.text);
            step.picture = picture;
        }
        let untold = &mut self.probes.untold;
        untold.push(record.clone());
        untold.drain(..untold.len().saturating_sub(MOST_RESULTS_TOLD));
        self.probes.latest = Some(record.clone());
        Ok(record)
    }

    pub(super) fn values_of(&self, call: &Call) -> Result<Vec<String>, Stop> {
        call.values.iter().map(|value| self.expand(value)).collect()
    }

    async fn run_listed(&mut self, call: &Call) -> Result<(), Stop> {
        self.probes.ran = None;
        let program = usage::program(self.catalog(), call).map_err(Stop::Refused)?;
        let ran = run_program(
            program,
            &self.values_of(call)?,
            self.stage.settings.step_timeout,
        )
        .await?;
        let mut text = format!("Exit status {}\n", ran.status);
        for (name, stream) in [("Output", &ran.output), ("Error output", &ran.errors)] {
            let cut = if stream.is_cut { ", cut short" } else { "" };
            text += &format!("\n{name}{cut}:\n{}", stream.text());
        }
        let draft = Draft {
            label: format!("Output of step {}", self.steps.len()),
            file_name: "program.txt",
            content: format!("{}\n\n{text}", self.step_text()),
        };
        let record = self
            .enter_result(&format!("exit status {}", ran.status), text, Some(draft))
            .await?;
        self.probes.ran = Some((ran, record));
        Ok(())
    }

    async fn connect(&mut self, name: &Text) -> Result<(), Stop> {
        self.probes.connection = None;
        let address = usage::address(self.catalog(), name).map_err(Stop::Refused)?;
        self.probes.connection =
            Some(Connection::open(address, self.stage.settings.step_timeout).await?);
        Ok(())
    }

    pub(super) fn connection(&mut self) -> Result<&mut Connection, Stop> {
        self.probes.connection.as_mut().ok_or_else(|| {
            Stop::Refused("no connection is open; first: connect to the address \"NAME\"".into())
        })
    }

    fn line_to_send(&self, text: &Text, as_line: bool) -> Result<String, Stop> {
        let text = self.expand(text)?;
        if as_line && text.contains(['\r', '\n']) {
            return Err(Stop::Refused(
                "the line holds a line break, and would be taken for two".into(),
            ));
        }
        Ok(if as_line { text + "\r\n" } else { text })
    }

    async fn read_reply(&mut self) -> Result<(), Stop> {
        let text = self.connection()?.read(true).await.text();
        if text.is_empty() {
            return Err(Stop::Refused("no reply came".into()));
        }
        let draft = Draft {
            label: format!("Reply of step {}", self.steps.len()),
            file_name: "reply.txt",
            content: text.clone(),
        };
        self.enter_result(&format!("{} bytes", text.len()), text, Some(draft))
            .await
            .map(drop)
    }
}
