//! What the program saw of one validation's checks, and the proof that a pass needs.

use super::checks::Truth;
use super::mailboxes::CountTaken;
use super::probes::ProbeResult;
use crate::browser::Jpeg;
use crate::outcome::CheckResult;
use crate::steps::Check;

/// Only `Walk::gather` makes one.
#[derive(Clone)]
pub struct Evidence {
    /// Counted from 1.
    pub(super) validation: usize,
    pub(super) checks: Vec<Checked>,
    pub(super) pictures: Vec<Jpeg>,
    /// How many of the checks were evaluated at earlier moments.
    pub(super) earlier: usize,
    /// Oldest first, as the checks are.
    pub(super) moments: Vec<Moment>,
}

/// One time at which checks were evaluated, with how many checks and pictures it gave.
#[derive(Clone, Copy)]
pub struct Moment {
    pub after_step: usize,
    pub checks: usize,
    pub pictures: usize,
}

#[derive(Clone)]
pub(super) struct Checked {
    pub check: Check,
    pub truth: Truth,
    pub result: CheckResult,
    pub probe_result: Option<ProbeResult>,
    pub count: Option<CountTaken>,
}

/// Evidence with at least one check, all of them true, and a picture. It can pass its own validation, and no other.
#[derive(Clone)]
pub struct Proof {
    evidence: Evidence,
    /// The referee's sentence on this very evidence.
    pub(super) ruling: Option<String>,
}

impl Evidence {
    pub fn validation(&self) -> usize {
        self.validation
    }

    pub fn results(&self) -> Vec<CheckResult> {
        self.checks.iter().map(|each| each.result.clone()).collect()
    }

    /// Those of the latest moment.
    pub fn latest_results(&self) -> Vec<CheckResult> {
        self.results().split_off(self.earlier)
    }

    pub fn moments(&self) -> &[Moment] {
        &self.moments
    }

    /// Newest first.
    /// The checks of the latest moment that are false or undecided.
    pub fn latest_unheld(&self) -> Vec<Check> {
        let latest = self.checks[self.earlier..].iter();
        latest
            .filter(|each| each.truth != Truth::True)
            .map(|each| each.check.clone())
            .collect()
    }

    pub fn pictures(&self) -> &[Jpeg] {
        &self.pictures
    }

    pub fn checks(&self) -> Vec<Check> {
        self.checks.iter().map(|each| each.check.clone()).collect()
    }

    /// Whether it rests on a judgement of looks.
    pub fn is_judged(&self) -> bool {
        let is_look = |each: &Checked| matches!(each.check, Check::Looks { .. });
        self.checks.iter().any(is_look)
    }

    /// Joins this to what was proven of the same validation before. Its own picture stays the first.
    pub(super) fn after(mut self, before: &Proof) -> Self {
        let before = &before.evidence;
        self.earlier = before.checks.len();
        self.checks.splice(0..0, before.checks.iter().cloned());
        self.moments.splice(0..0, before.moments.iter().copied());
        if !self.pictures.is_empty() {
            self.pictures.extend(before.pictures.iter().cloned());
        }
        self
    }

    /// The checks that are plainly false, as against undecided.
    pub fn false_checks(&self) -> impl Iterator<Item = &Check> {
        let is_false = |each: &&Checked| each.truth == Truth::False;
        self.checks.iter().filter(is_false).map(|each| &each.check)
    }

    /// The first check that did not hold, and what was seen.
    pub fn shortfall(&self) -> String {
        let worst = self.checks.iter().min_by_key(|each| each.truth);
        match worst.filter(|each| each.truth != Truth::True) {
            Some(Checked { result, .. }) => {
                format!("Expected that {}, but {}.", result.check, result.observed)
            }
            None => "The evidence could not be pictured.".to_owned(),
        }
    }

    pub fn into_proof(self) -> Result<Proof, Self> {
        let proven = !self.checks.is_empty()
            && !self.pictures.is_empty()
            && self.checks.iter().all(|each| each.truth == Truth::True);
        if !proven {
            return Err(self);
        }
        Ok(Proof {
            evidence: self,
            ruling: None,
        })
    }
}

impl Proof {
    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    /// As the proof of the whole validation, with nothing left to write down.
    pub(super) fn all_earlier(mut self) -> Self {
        self.evidence.earlier = self.evidence.checks.len();
        self
    }

    /// With the sentence in which a referee agreed to it.
    pub fn agreed(self, ruling: String) -> Self {
        Self {
            ruling: Some(ruling),
            ..self
        }
    }
}
