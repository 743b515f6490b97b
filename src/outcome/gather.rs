//! Folds a run's events into its result, whether they come live or from the log of a killed run.

use std::collections::{HashMap, HashSet};

use super::{Event, RESULT_FORMAT, RunInfo, RunResult, TestResult};

const CUT_SHORT: &str = "The run ended while this test was under way.";

#[derive(Default)]
pub struct Gatherer {
    info: Option<RunInfo>,
    titles_of_started: HashMap<String, String>,
    tests: Vec<TestResult>,
    duration_ms: Option<u64>,
    interrupted: bool,
    app_output: Option<String>,
}

impl Gatherer {
    pub fn add(&mut self, event: Event) {
        match event {
            Event::RunStarted(info) => self.info = Some(info),
            Event::TestStarted { file, title, .. } => {
                self.titles_of_started.insert(file, title);
            }
            Event::TestFinished(test) => self.tests.push(*test),
            Event::AppEnded { output } => self.app_output = Some(output),
            Event::RunFinished {
                duration_ms,
                interrupted,
            } => {
                self.duration_ms = Some(duration_ms);
                self.interrupted = interrupted;
            }
            Event::Noted { .. } | Event::StepFinished { .. } => {}
        }
    }

    /// Every planned test, in planned order. `None` if no run started.
    pub fn into_result(self) -> Option<RunResult> {
        let info = self.info?;
        let mut tests = self.tests;
        let mut reported: HashSet<String> = tests.iter().map(|test| test.file.clone()).collect();
        for file in &info.planned {
            if reported.insert(file.clone()) {
                tests.push(match self.titles_of_started.get(file) {
                    Some(title) => TestResult::without_result(file, title, CUT_SHORT),
                    None => TestResult::never_ran(file),
                });
            }
        }
        let places: HashMap<&String, usize> = info.planned.iter().zip(0..).collect();
        tests.sort_by_key(|test| places.get(&test.file).copied().unwrap_or(usize::MAX));
        Some(RunResult {
            format: RESULT_FORMAT,
            duration_ms: self
                .duration_ms
                .unwrap_or_else(|| tests.iter().map(|test| test.duration_ms).sum()),
            interrupted: self.interrupted || self.duration_ms.is_none(),
            app_output: self.app_output,
            info,
            tests,
        })
    }
}
