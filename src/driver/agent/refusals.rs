//! The claims that were refused in one task, and what the model may still do after them.

use std::collections::BTreeMap;

use crate::outcome::CheckResult;

/// The first claim and two corrections.
const CLAIMS: usize = 3;
/// For each validation, to get the evidence that a referee wants.
const STEPS_FOR_EVIDENCE: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A check was false, or the referee found the validation so. Acting now could be trying until it works.
    Contradicted,
    /// Nothing was false, and the referee wants more.
    TooLittle,
}

#[derive(Default)]
pub struct Refusals {
    by_validation: BTreeMap<usize, Refused>,
    /// Validations that were claimed whole. A later part does not lift their refusal.
    claimed_whole: Vec<usize>,
}

struct Refused {
    tries: Vec<Vec<CheckResult>>,
    steps_left: usize,
}

/// What is left after a refusal.
#[derive(Debug, PartialEq, Eq)]
pub struct Allowance {
    pub claims: usize,
    pub steps: usize,
}

impl Refusals {
    pub fn add(&mut self, number: usize, checks: Vec<CheckResult>, fault: Fault) -> Allowance {
        let refused = self.by_validation.entry(number).or_insert(Refused {
            tries: Vec::new(),
            steps_left: STEPS_FOR_EVIDENCE,
        });
        refused.tries.push(checks);
        if fault == Fault::Contradicted {
            refused.steps_left = 0;
        }
        Allowance {
            claims: CLAIMS.saturating_sub(refused.tries.len()),
            steps: refused.steps_left,
        }
    }

    pub fn note_whole_claim(&mut self, number: usize) {
        self.claimed_whole.push(number);
    }

    /// A part that holds corrects a part that did not.
    pub fn note_kept_part(&mut self, number: usize) {
        if !self.claimed_whole.contains(&number) {
            self.by_validation.remove(&number);
        }
    }

    pub fn note_step(&mut self) {
        for refused in self.by_validation.values_mut() {
            refused.steps_left = refused.steps_left.saturating_sub(1);
        }
    }

    pub fn has(&self, number: usize) -> bool {
        self.by_validation.contains_key(&number)
    }

    /// Whether the validation must be settled before any further step.
    pub fn bars_steps(&self, number: usize) -> bool {
        let refused = self.by_validation.get(&number);
        refused.is_some_and(|refused| refused.steps_left == 0)
    }

    pub fn checks_tried(&self, number: usize) -> Vec<CheckResult> {
        let refused = self.by_validation.get(&number);
        refused.map_or_else(Vec::new, |refused| refused.tries.concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_little_evidence_allows_a_few_steps() {
        let mut refusals = Refusals::default();
        refusals.add(1, Vec::new(), Fault::TooLittle);
        for _ in 0..STEPS_FOR_EVIDENCE {
            assert!(!refusals.bars_steps(1));
            refusals.note_step();
        }
        assert!(refusals.bars_steps(1));
    }

    #[test]
    fn nothing_that_follows_a_false_claim_allows_a_step() {
        let mut refusals = Refusals::default();
        refusals.note_whole_claim(1);
        refusals.add(1, Vec::new(), Fault::Contradicted);
        refusals.note_kept_part(1);
        let left = refusals.add(1, Vec::new(), Fault::TooLittle);
        assert_eq!((left.claims, left.steps), (1, 0));
        assert!(refusals.bars_steps(1));
    }
}
