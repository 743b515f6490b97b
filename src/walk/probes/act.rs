//! Carries out each kind of probe, and enters its result under the step.

use tokio::time::Instant;

use super::{Attachment, MOST_RESULTS_TOLD, ProbeResult, Prober, usage};
use crate::browser::{Patience, Sent};
use crate::config::Pictures;
use crate::probe::{Connection, run_program};
use crate::steps::{Call, Probe, Text};
use crate::walk::Stop;

impl Prober<'_> {
    pub async fn run(&mut self, probe: &Probe) -> Result<(), Stop> {
        // What the page has set off must land first.
        self.page.settle(Patience::Thorough).await?;
        if probe.acts() {
            self.log.note_action();
            self.log.note_sent(Sent::Write);
        }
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
            self.log.last_action_ended = Some(Instant::now());
        }
        done
    }

    /// Adds `summary` to the step's words, and keeps `text` for its picture and for a model.
    pub(super) async fn enter_result(
        &mut self,
        summary: &str,
        text: String,
        attachment: Option<Attachment>,
    ) -> Result<ProbeResult, Stop> {
        let result = ProbeResult {
            heading: self.log.step_text().to_owned(),
            text,
            files: attachment
                .iter()
                .map(|attachment| self.log.attach(attachment))
                .collect::<Result<_, _>>()?,
            attachment: None,
        };
        let mut picture = None;
        if self.page.setup.settings().pictures != Pictures::OnFailure {
            self.page.take_owed_picture(self.log).await?;
            let card = self.picture(&result).await?;
            picture = Some(self.log.keep("probe.jpg", &card)?);
        }
        self.log.remark(&format!("it gave {summary}"));
        self.log.amend_step(|step| step.picture = picture);
        let untold = &mut self.probes.untold;
        untold.push(result.clone());
        untold.drain(..untold.len().saturating_sub(MOST_RESULTS_TOLD));
        self.probes.latest = Some(result.clone());
        Ok(result)
    }

    pub(super) fn values_of(&self, call: &Call) -> Result<Vec<String>, Stop> {
        call.values
            .iter()
            .map(|value| self.values.expand(value))
            .collect()
    }

    async fn run_listed(&mut self, call: &Call) -> Result<(), Stop> {
        self.probes.ran = None;
        let program = usage::program(self.catalog(), call).map_err(Stop::Refused)?;
        let ran = run_program(
            program,
            &self.values_of(call)?,
            self.page.setup.settings().step_timeout,
        )
        .await?;
        let mut text = format!("Exit status {}\n", ran.status);
        for (name, stream) in [("Output", &ran.output), ("Error output", &ran.errors)] {
            let cut = if stream.is_cut { ", cut short" } else { "" };
            text += &format!("\n{name}{cut}:\n{}", stream.text());
        }
        let attachment = Attachment {
            label: format!("Output of step {}", self.log.steps().len()),
            file_name: "program.txt",
            content: format!("{}\n\n{text}", self.log.step_text()),
        };
        let result = self
            .enter_result(
                &format!("exit status {}", ran.status),
                text,
                Some(attachment),
            )
            .await?;
        self.probes.ran = Some((ran, result));
        Ok(())
    }

    async fn connect(&mut self, name: &Text) -> Result<(), Stop> {
        self.probes.connection = None;
        let address = usage::address(self.catalog(), name).map_err(Stop::Refused)?;
        self.probes.connection =
            Some(Connection::open(address, self.page.setup.settings().step_timeout).await?);
        Ok(())
    }

    pub(super) fn connection(&mut self) -> Result<&mut Connection, Stop> {
        self.probes.connection.as_mut().ok_or_else(|| {
            Stop::Refused("no connection is open; first: connect to the address \"NAME\"".into())
        })
    }

    fn line_to_send(&self, text: &Text, as_line: bool) -> Result<String, Stop> {
        let text = self.values.expand(text)?;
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
        let attachment = Attachment {
            label: format!("Reply of step {}", self.log.steps().len()),
            file_name: "reply.txt",
            content: text.clone(),
        };
        self.enter_result(&format!("{} bytes", text.len()), text, Some(attachment))
            .await
            .map(drop)
    }
}
