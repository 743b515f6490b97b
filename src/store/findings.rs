//! A run's `findings.json`: how each rule fared, and what was since decided about it.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::LoadError;
use super::design::read_versioned;

pub const FORMAT: u32 = 1;
pub const JSON: &str = "findings.json";
pub const MARKDOWN: &str = "findings.md";
pub const CSV: &str = "findings.csv";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Findings {
    pub format: u32,
    /// When the run began, which tells it from others that used the folder.
    pub started: Timestamp,
    /// One for each rule, the most urgent first.
    pub rules: Vec<Finding>,
    /// What could not be read, and so is missing from the coverage.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Broken,
    /// A case was unresolved or flaky.
    Unresolved,
    /// Its only cases wait for an answer.
    Blocked,
    NoCase,
    /// It has cases, but none was in the run.
    NotRun,
    /// Every case that ran passed.
    Held,
}

impl State {
    pub fn word(self) -> &'static str {
        match self {
            Self::Broken => "broken",
            Self::Unresolved => "unresolved",
            Self::Blocked => "blocked",
            Self::NoCase => "no case",
            Self::NotRun => "not run",
            Self::Held => "held",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    /// Empty if no rules file has it.
    pub text: String,
    pub state: State,
    pub passed: usize,
    /// What went wrong: the failures of a broken rule, the doubts about an unresolved one.
    pub hits: Vec<Hit>,
    pub remarks: Vec<String>,
    pub questions: Vec<OpenQuestion>,
    pub proposed: Option<Proposed>,
    /// A person's word.
    pub decided: Option<Cause>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hit {
    /// The case's ID, if it was designed, and its title.
    pub case: String,
    pub file: String,
    pub expected: String,
    pub actual: String,
    /// A picture, relative to the run's folder.
    pub evidence: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenQuestion {
    pub id: String,
    pub text: String,
    /// Whole days from when it was first asked to the run.
    pub days_open: usize,
    pub blocks: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proposed {
    pub cause: Cause,
    pub why: String,
    pub model: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Bug,
    RuleGap,
    BadTest,
}

impl Cause {
    pub fn word(self) -> &'static str {
        match self {
            Self::Bug => "bug",
            Self::RuleGap => "rule gap",
            Self::BadTest => "bad test",
        }
    }
}

impl Findings {
    /// What the folder holds for the run that began then.
    pub fn read(folder: &Path, started: Timestamp) -> Result<Option<Self>, LoadError> {
        let fix = "delete it to have the findings worked out anew, without their triage";
        let found = read_versioned::<Self>(&folder.join(JSON), FORMAT, fix)?;
        Ok(found.filter(|findings| findings.started == started))
    }
}
