//! The one stream that every output reads. Workers send events and never print.

use serde::{Deserialize, Serialize};

use super::{RunInfo, StepResult, TestResult};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    RunStarted(RunInfo),
    /// Something the user should know, such as which model was chosen.
    Noted {
        text: String,
    },
    TestStarted {
        file: String,
        title: String,
        attempt: usize,
    },
    StepFinished {
        file: String,
        step: Box<StepResult>,
    },
    TestFinished(Box<TestResult>),
    AppEnded {
        output: String,
    },
    RunFinished {
        duration_ms: u64,
        interrupted: bool,
    },
}
