//! The evidence chain of a test's observers: their rows before, after the steps, and after the clean-up.

use tokio::time::Instant;

use super::{Attachment, Prober, Usage, usage};
use crate::outcome::KeptFile;
use crate::probe::{Rows, read_rows};
use crate::steps::{Call, Resource, Text};
use crate::text::excerpt;
use crate::walk::Stop;

/// A query with the values of its parameters.
pub(super) struct Observer {
    call: Call,
    values: Vec<String>,
    /// Its rows before the test did anything, if its values were known by then.
    baseline: Option<RowsRead>,
    /// What checks compare with, where a step has put something in the baseline's place.
    mark: Option<RowsRead>,
    /// False while it is only something that a model might pick.
    is_used: bool,
}

#[derive(Clone)]
pub(super) struct RowsRead {
    pub rows: Rows,
    pub at: Instant,
    /// "the test's start", or "step 3".
    pub when: String,
    /// Its own file, after that of the baseline.
    pub files: Vec<KeptFile>,
}

pub(super) fn counted(rows: &Rows) -> String {
    match rows.rows.len() {
        1 => "1 row".to_owned(),
        count => format!("{count} rows"),
    }
}

impl Prober<'_> {
    /// Reads the rows of every query that the test may observe, before it does anything.
    pub async fn read_baselines(&mut self, usage: &Usage) -> Result<(), Stop> {
        for resource in usage.resources() {
            if let Resource::Query(call) = resource
                && self.values_of(call).is_ok()
            {
                let baseline = self.read_baseline(call).await;
                baseline.map_err(|stop| Stop::CouldNotRun(stop.to_string()))?;
                self.reference_for(call)?;
            }
        }
        if usage.is_open {
            for name in usage.queries(self.catalog()) {
                // One that needs values or cannot be read will say so if the model picks it.
                let _ = self
                    .read_baseline(&Call {
                        name: Text(name),
                        values: Vec::new(),
                    })
                    .await;
            }
        }
        Ok(())
    }

    async fn read_baseline(&mut self, call: &Call) -> Result<(), Stop> {
        let index = self.observer(call)?;
        if self.probes.observers[index].baseline.is_none() {
            self.probes.observers[index].baseline = Some(RowsRead {
                rows: self.rows_of(index).await?,
                at: Instant::now(),
                when: "the test's start".to_owned(),
                files: Vec::new(),
            });
        }
        Ok(())
    }

    fn observer(&mut self, call: &Call) -> Result<usize, Stop> {
        usage::query(self.catalog(), call).map_err(Stop::Refused)?;
        let values = self.values_of(call)?;
        let mut call = call.clone();
        self.values.fill_in(&mut call.values);
        let observers = &mut self.probes.observers;
        let known = observers
            .iter()
            .position(|known| known.call.name == call.name && known.values == values);
        Ok(known.unwrap_or_else(|| {
            observers.push(Observer {
                call,
                values,
                baseline: None,
                mark: None,
                is_used: false,
            });
            observers.len() - 1
        }))
    }

    async fn rows_of(&self, index: usize) -> Result<Rows, Stop> {
        let Observer { call, values, .. } = &self.probes.observers[index];
        let (catalog, settings) = (self.catalog(), self.page.setup.settings());
        let query = usage::query(catalog, call).map_err(Stop::Refused)?;
        // A second row, or one that should never come, may be written just after the app has answered.
        if let Some(ended) = self.log.last_action_ended {
            tokio::time::sleep_until(ended + settings.query_quiet_time).await;
        }
        let reading = read_rows(
            &catalog.databases[&query.database],
            &query.sql,
            values,
            settings.step_timeout,
        );
        let named = |why| format!("the query {call} cannot be read: {why}");
        reading.await.map_err(|error| match error.into() {
            Stop::CouldNotRun(why) => Stop::CouldNotRun(named(why)),
            other => Stop::Refused(named(other.to_string())),
        })
    }

    /// The query's rows now, and the file that they would make.
    pub(super) async fn read_now(
        &mut self,
        call: &Call,
        when: &str,
    ) -> Result<(Rows, Attachment), Stop> {
        let index = self.observer(call)?;
        let rows = self.rows_of(index).await?;
        let attachment = self.attachment_of(index, &rows, when, "rows.json");
        Ok((rows, attachment))
    }

    fn attachment_of(
        &self,
        index: usize,
        rows: &Rows,
        when: &str,
        file_name: &'static str,
    ) -> Attachment {
        let call = &self.probes.observers[index].call;
        let content = serde_json::json!({
            "query": call.to_string(),
            "when": when,
            "columns": rows.columns,
            "rows": rows.rows,
        });
        Attachment {
            label: format!("Rows of {call} {when}"),
            file_name,
            content: format!("{content:#}\n"),
        }
    }

    /// What checks of this query compare with. From now on the observer is part of the chain.
    pub(super) fn reference_for(&mut self, call: &Call) -> Result<Option<RowsRead>, Stop> {
        let index = self.observer(call)?;
        let observer = &mut self.probes.observers[index];
        if !std::mem::replace(&mut observer.is_used, true)
            && let Some(mut baseline) = observer.baseline.take()
        {
            let attachment =
                self.attachment_of(index, &baseline.rows, "before the test", "before.json");
            baseline.files.push(self.log.attach(&attachment)?);
            self.probes.observers[index].baseline = Some(baseline);
        }
        let observer = &self.probes.observers[index];
        Ok(observer
            .mark
            .as_ref()
            .or(observer.baseline.as_ref())
            .cloned())
    }

    /// With `mark`, or if it has never been read, later checks compare with these rows.
    pub(super) async fn show_query(&mut self, call: &Call, mark: bool) -> Result<(), Stop> {
        let when = format!("step {}", self.log.steps().len());
        let (rows, attachment) = self.read_now(call, &format!("at {when}")).await?;
        let at = Instant::now();
        let is_first = self.reference_for(call)?.is_none();
        let result = self
            .enter_result(&counted(&rows), rows.to_string(), Some(attachment))
            .await?;
        if mark || is_first {
            let index = self.observer(call)?;
            let observer = &mut self.probes.observers[index];
            let earlier = observer
                .baseline
                .iter()
                .flat_map(|baseline| baseline.files.clone());
            observer.mark = Some(RowsRead {
                rows,
                at,
                when,
                files: earlier.chain(result.files).collect(),
            });
        }
        Ok(())
    }

    fn used_observers(&self) -> Vec<usize> {
        let observers = &self.probes.observers;
        (0..observers.len())
            .filter(|index| observers[*index].is_used)
            .collect()
    }

    /// Keeps each observer's rows as the steps left them. It stops at one that cannot be read, so as not to hold up the clean-up.
    pub async fn keep_state_after(&mut self) {
        for index in self.used_observers() {
            let Ok(rows) = self.rows_of(index).await else {
                return;
            };
            let attachment = self.attachment_of(index, &rows, "after the steps", "after.json");
            let _ = self.log.attach(&attachment);
        }
    }

    /// Gives the file of each observer's rows now with those of its baseline, and which baselines are not back.
    pub async fn prove_restored(&mut self) -> (Vec<(KeptFile, Vec<KeptFile>)>, Result<(), Stop>) {
        let (mut files, mut problems) = (Vec::new(), Vec::new());
        for index in self.used_observers() {
            let Observer { call, baseline, .. } = &self.probes.observers[index];
            let is_owed = usage::query(self.catalog(), call).is_ok_and(|query| query.restored);
            let (call, Some(baseline)) = (call.clone(), baseline.clone().filter(|_| is_owed))
            else {
                continue;
            };
            let problem = match self.await_baseline(index, &baseline).await {
                Ok((file, difference)) => {
                    files.push((file, baseline.files));
                    let Some(difference) = difference else {
                        continue;
                    };
                    format!("the After flow did not restore the query {call}: {difference}")
                }
                Err(stop) => {
                    format!("nothing proves that the After flow restored the baseline: {stop}")
                }
            };
            problems.push(problem);
            self.probes.unrestored.push(call.name.0);
        }
        let outcome = match problems.is_empty() {
            true => Ok(()),
            false => Err(Stop::Refused(problems.join("; "))),
        };
        (files, outcome)
    }

    /// Gives the file of the rows, and how they still differ once the step time-out is over.
    async fn await_baseline(
        &mut self,
        index: usize,
        baseline: &RowsRead,
    ) -> Result<(KeptFile, Option<String>), Stop> {
        let retry = &mut self.page.setup.retry();
        let (rows, difference) = loop {
            let rows = self.rows_of(index).await?;
            let difference = rows.since(&baseline.rows);
            if difference.is_empty() || !retry.again().await {
                break (rows, difference);
            }
        };
        let attachment =
            self.attachment_of(index, &rows, "after the clean-up", "after-clean-up.json");
        let file = self.log.attach(&attachment)?;
        let differs = !difference.is_empty();
        Ok((file, differs.then(|| excerpt(&difference.to_string(), 400))))
    }
}
