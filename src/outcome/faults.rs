//! What came of planting faults in a test's replays, and the holes that this leaves in a suite.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::RunResult;

pub const HOLES_FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trials {
    /// Why no fault counts for this test.
    pub not_scored: Option<String>,
    pub faults: Vec<FaultResult>,
    /// The writes in which nothing was planted, each with the reason.
    pub left_alone: Vec<String>,
    /// Of the last healthy replay, which is run as those with a fault are.
    pub healthy_ms: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    WriteLost,
    WriteFails,
    MailLost,
    MailDoubled,
    LinkBroken,
    ValueChanged,
    MessageHidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultOutcome {
    Noticed,
    Unnoticed,
    /// The test's file says that it is not this test's business.
    Ignored,
    /// It could not be planted, or the test's result under it says nothing.
    NotJudged,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FaultResult {
    pub kind: FaultKind,
    /// Such as `POST /profile is lost`. It is the same in every run.
    pub name: String,
    /// The request, mail, value or message. Faults of one kind in one subject are the same fault in any test.
    pub subject: String,
    /// What goes wrong, for a non-coder.
    pub what: String,
    /// Counted from 1, among the steps of the healthy replay.
    pub step: usize,
    pub step_text: String,
    pub outcome: FaultOutcome,
    /// What went red, why it is ignored, or why it was not judged.
    pub why: String,
    /// The check that would notice it.
    pub remedy: String,
    pub picture: Option<String>,
    pub duration_ms: u64,
}

/// The contents of `score.json`, for a run in which faults were planted.
#[derive(Debug, Serialize)]
pub struct Holes<'a> {
    pub format: u32,
    pub started: Timestamp,
    pub interrupted: bool,
    pub totals: HoleTotals,
    /// Those that no other test covers come first.
    pub holes: Vec<Hole<'a>>,
    pub tests: Vec<TestTrials<'a>>,
}

#[derive(Debug, Serialize)]
pub struct Hole<'a> {
    pub test: &'a str,
    #[serde(flatten)]
    pub fault: &'a FaultResult,
    /// The other tests that noticed the same fault.
    pub covered_by: Vec<&'a str>,
}

#[derive(Debug, Serialize)]
pub struct TestTrials<'a> {
    pub file: &'a str,
    #[serde(flatten)]
    pub trials: &'a Trials,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct HoleTotals {
    pub tests: usize,
    pub tests_scored: usize,
    /// Those that were noticed, and those that were not.
    pub planted: usize,
    pub noticed: usize,
    /// Unnoticed, and covered by no other test.
    pub holes: usize,
    pub covered: usize,
    pub ignored: usize,
    pub not_judged: usize,
}

impl<'a> Holes<'a> {
    /// `None` for an ordinary run.
    pub fn of(run: &'a RunResult) -> Option<Self> {
        let tests = run.tests.iter().filter_map(|test| {
            let trials = test.trials.as_ref()?;
            let file = test.file.as_str();
            Some(TestTrials { file, trials })
        });
        let tests: Vec<TestTrials> = tests.collect();
        let ended = |outcome: FaultOutcome| {
            let all = tests.iter().flat_map(|test| {
                let (file, trials) = (test.file, test.trials);
                trials.faults.iter().map(move |fault| (file, fault))
            });
            all.filter(move |(_, fault)| fault.outcome == outcome)
        };
        let mut noticers = std::collections::HashMap::<&str, Vec<(&str, FaultKind)>>::new();
        for (file, fault) in ended(FaultOutcome::Noticed) {
            let others = noticers.entry(&fault.subject).or_default();
            others.push((file, fault.kind));
        }
        let hole = |(test, fault): (&'a str, &'a FaultResult)| {
            let others = noticers.get(fault.subject.as_str()).into_iter().flatten();
            let others = others.filter(|(other, kind)| *other != test && *kind == fault.kind);
            let mut covered_by: Vec<&str> = others.map(|(other, _)| *other).collect();
            covered_by.dedup();
            Hole {
                test,
                fault,
                covered_by,
            }
        };
        let mut holes: Vec<Hole> = ended(FaultOutcome::Unnoticed).map(hole).collect();
        holes.sort_by_key(|hole| !hole.is_open());
        let noticed = ended(FaultOutcome::Noticed).count();
        let open = holes.iter().filter(|hole| hole.is_open()).count();
        let is_scored = |test: &&TestTrials| test.trials.not_scored.is_none();
        let totals = HoleTotals {
            tests: run.tests.len(),
            tests_scored: tests.iter().filter(is_scored).count(),
            planted: noticed + holes.len(),
            noticed,
            holes: open,
            covered: holes.len() - open,
            ignored: ended(FaultOutcome::Ignored).count(),
            not_judged: ended(FaultOutcome::NotJudged).count(),
        };
        (!tests.is_empty()).then_some(Self {
            format: HOLES_FORMAT,
            started: run.info.started,
            interrupted: run.interrupted,
            totals,
            holes,
            tests,
        })
    }

    /// 1 with more holes than `most`; else 4 if no test was scored; else 3 if holes may have been missed; else 0.
    pub fn exit_status(&self, most: Option<usize>) -> u8 {
        let totals = &self.totals;
        if most.is_some_and(|most| totals.holes > most) {
            1
        } else if totals.tests_scored == 0 && !self.interrupted {
            4
        } else if self.interrupted || (most.is_some() && totals.tests_scored < totals.tests) {
            3
        } else {
            0
        }
    }
}

impl Hole<'_> {
    pub fn is_open(&self) -> bool {
        self.covered_by.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::TestResult;
    use crate::outcome::samples::{passing, run_of};

    fn tried(file: &str, faults: &[(FaultKind, FaultOutcome)]) -> TestResult {
        let fault = |&(kind, outcome): &(FaultKind, FaultOutcome)| FaultResult {
            kind,
            outcome,
            subject: "POST /save".into(),
            name: String::new(),
            what: String::new(),
            step: 2,
            step_text: String::new(),
            why: String::new(),
            remedy: String::new(),
            picture: None,
            duration_ms: 0,
        };
        let trials = Trials {
            faults: faults.iter().map(fault).collect(),
            ..Trials::default()
        };
        TestResult {
            trials: Some(trials),
            ..passing(file)
        }
    }

    #[test]
    fn only_another_test_that_notices_the_same_fault_covers_a_hole() {
        use FaultKind::{WriteFails, WriteLost};
        use FaultOutcome::{Ignored, Noticed, Unnoticed};
        let mut run = run_of(vec![
            tried(
                "a",
                &[
                    (WriteLost, Unnoticed),
                    (WriteFails, Unnoticed),
                    (WriteFails, Noticed),
                ],
            ),
            tried("b", &[(WriteLost, Noticed), (WriteFails, Ignored)]),
        ]);
        let holes = Holes::of(&run).unwrap();
        let covers = holes
            .holes
            .iter()
            .map(|hole| (hole.fault.kind, hole.covered_by.clone()));
        assert_eq!(
            Vec::from_iter(covers),
            [(WriteFails, vec![]), (WriteLost, vec!["b"])]
        );
        assert_eq!(
            [None, Some(0), Some(1)].map(|most| holes.exit_status(most)),
            [0, 1, 0]
        );

        // A test that was not scored may hide holes.
        run.tests.push(passing("c"));
        assert_eq!(Holes::of(&run).unwrap().exit_status(Some(1)), 3);
        assert!(Holes::of(&run_of(vec![passing("a")])).is_none());
    }
}
