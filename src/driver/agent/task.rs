//! What the agent is asked to do, and how that can end.

use crate::driver::repair::LostChecks;
use crate::spec::{Passage, Test};
use crate::walk::Verdicts;

pub enum Task {
    /// Follow prose. `validations` may be resolved on the way, and must be if `is_last`.
    Follow {
        prose: String,
        validations: Vec<usize>,
        is_last: bool,
        clean_up: bool,
    },
    /// Resolve validations where the test stands.
    Resolve { validations: Vec<usize> },
    /// Find new evidence in place of recorded checks that no longer hold.
    RepairChecks {
        briefing: String,
        validation: usize,
        /// They were for one moment of several, so the referee rules only after the last.
        are_a_part: bool,
        lost: LostChecks,
    },
    /// Get past a recorded step that was lost, in place of at most `replaceable` steps.
    RepairStep {
        briefing: String,
        replaceable: usize,
        clean_up: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The verdicts say what came of it.
    Complete,
    /// New checks hold in place of those for one moment of a validation, which stays open.
    PartRepaired,
    /// The model's steps stand in for this many recorded ones.
    StepRepaired { replaced: usize },
}

/// To one of the agent's requests.
pub enum Answer {
    Done(String),
    /// A surprise: the rest of the batch is not done.
    Halted(String),
    /// With the last that the model is told.
    Finished(Ending, String),
}

impl Task {
    fn validations(&self) -> &[usize] {
        match self {
            Self::Follow { validations, .. } | Self::Resolve { validations } => validations,
            Self::RepairChecks { validation, .. } => std::slice::from_ref(validation),
            Self::RepairStep { .. } => &[],
        }
    }

    /// Its validations that have no verdict yet.
    pub fn still_open(&self, verdicts: &Verdicts) -> Vec<usize> {
        let mut open = verdicts.open();
        open.retain(|number| self.validations().contains(number));
        open
    }

    /// Nothing in the app may be changed, and the task ends with its last verdict.
    pub fn only_looks(&self) -> bool {
        matches!(self, Self::Resolve { .. } | Self::RepairChecks { .. })
    }

    pub fn must_resolve_all(&self) -> bool {
        self.only_looks() || matches!(self, Self::Follow { is_last: true, .. })
    }

    pub fn is_clean_up(&self) -> bool {
        match self {
            Self::Follow { clean_up, .. } | Self::RepairStep { clean_up, .. } => *clean_up,
            Self::Resolve { .. } | Self::RepairChecks { .. } => false,
        }
    }

    pub fn briefing(&self, test: &Test) -> String {
        let numbers: Vec<String> = self.validations().iter().map(usize::to_string).collect();
        let listed = numbers.join(", ");
        match self {
            Self::Follow { prose, is_last, .. } => {
                let then = match (numbers.is_empty(), is_last) {
                    (true, _) => "Resolve no validation in this part.".to_owned(),
                    (false, true) => {
                        format!("Resolve validations {listed}, each at the moment it is about.")
                    }
                    (false, false) => format!(
                        "Of validations {listed}, resolve those that are about this part, and leave the others."
                    ),
                };
                let all: Vec<String> = test.instructions.iter().map(Passage::to_text).collect();
                let which = match all.join("\n") == *prose {
                    true => "the test's instructions.".to_owned(),
                    false => format!("these instructions, and no others.\n{prose}"),
                };
                format!("Your task: follow {which}\n{then} Then call done.")
            }
            Self::Resolve { .. } => format!(
                "Your task: resolve validations {listed} as things stand now. You may open email, scroll, hover and remember, but not change anything."
            ),
            Self::RepairChecks { briefing, .. } | Self::RepairStep { briefing, .. } => {
                briefing.clone()
            }
        }
    }
}
