//! The contents of `score.json`: what a round's rows add up to, and whether that meets the bars. No I/O.

use jiff::Timestamp;
use serde::Serialize;

use super::manifest::{Bars, Kind};
use super::round::Round;
use super::row::{Outcome, Row};
use crate::outcome::RunResult;

#[derive(Debug, Serialize)]
pub struct Score {
    pub format: u32,
    pub started: Timestamp,
    /// `blind` or `informed`.
    pub round: &'static str,
    pub informed_because: Option<String>,
    pub suite_hash: String,
    pub manifest_hash: String,
    pub model: Option<String>,
    /// As they apply to the versions that were chosen.
    pub bars: Bars,
    pub bars_met: bool,
    pub interrupted: bool,
    pub skipped: Vec<String>,
    pub totals: Totals,
    pub versions: Vec<Row>,
}

#[derive(Debug, Serialize)]
pub struct Totals {
    pub tests: usize,
    pub tests_counted: usize,
    pub faults: usize,
    pub caught: usize,
    pub missed: usize,
    /// Missed faults on which a test passed by a repair.
    pub healed_into_a_pass: usize,
    pub harmless: usize,
    pub clean: usize,
    pub healed: usize,
    pub passed_with_model: usize,
    pub false_alarms: usize,
    pub could_not_run: usize,
    pub model_calls: usize,
}

impl Score {
    /// `runs` has an item for each of the round's versions.
    pub fn count(round: &Round, runs: &[Option<RunResult>]) -> Self {
        let healthy = runs.first().and_then(Option::as_ref);
        let entries = round.versions.iter().zip(runs);
        let rows: Vec<Row> = entries
            .map(|(entry, run)| Row::judge(entry, run.as_ref(), healthy))
            .collect();
        let totals = Totals::of(&rows);
        let bars = Bars {
            caught: round.bars.caught.min(totals.faults),
            ..round.bars
        };
        Self {
            format: round.format,
            started: round.started,
            round: round.informed.as_ref().map_or("blind", |_| "informed"),
            informed_because: round.informed.clone(),
            suite_hash: round.frozen.suite_hash.clone(),
            manifest_hash: round.frozen.manifest_hash.clone(),
            model: healthy.and_then(|run| run.info.model.clone()),
            bars,
            bars_met: totals.could_not_run == 0 && !totals.rule_out(bars),
            interrupted: round.interrupted,
            skipped: round.skipped.clone(),
            totals,
            versions: rows,
        }
    }

    /// 0 if the bars are met; else 1 if they are missed for certain, 3 if interrupted, or 4.
    pub fn exit_status(&self) -> u8 {
        if self.bars_met {
            0
        } else if self.totals.rule_out(self.bars) {
            1
        } else if self.interrupted {
            3
        } else {
            4
        }
    }

    pub fn verdict(&self) -> &'static str {
        match self.exit_status() {
            0 if self.skipped.is_empty() => "Bars met",
            0 => "Bars met on part of the matrix",
            1 => "Bars not met",
            _ => "No verdict, since not every version ran",
        }
    }
}

impl Totals {
    fn of(rows: &[Row]) -> Self {
        let ended = |outcome| rows.iter().filter(move |row| row.outcome == outcome);
        let of_kind = |kind| rows.iter().filter(|row| row.entry.kind == kind).count();
        let baseline = rows.first().map_or(&[][..], |row| &row.tests);
        Self {
            tests: baseline.len(),
            tests_counted: baseline.iter().filter(|test| test.counts).count(),
            faults: of_kind(Kind::Fault),
            caught: ended(Outcome::Caught).count(),
            missed: ended(Outcome::Missed).count(),
            healed_into_a_pass: ended(Outcome::Missed)
                .filter(|row| row.tests.iter().any(|test| test.counts && test.healed))
                .count(),
            harmless: of_kind(Kind::Harmless),
            clean: ended(Outcome::Clean).count(),
            healed: ended(Outcome::Healed).count(),
            passed_with_model: ended(Outcome::PassedWithModel).count(),
            false_alarms: ended(Outcome::FalseAlarm).count(),
            could_not_run: ended(Outcome::CouldNotRun).count(),
            model_calls: rows.iter().map(|row| row.model_calls).sum(),
        }
    }

    /// Whether a bar is missed whatever the versions that could not run would have shown.
    fn rule_out(&self, bars: Bars) -> bool {
        self.faults - self.missed < bars.caught || self.false_alarms > bars.false_alarms
    }
}
