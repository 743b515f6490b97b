//! What a recording keeps beside its steps, so that it can be repaired and edited without being made anew.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Check, Claim, Kind, Recording, Scope, State, Step, Target};

/// Stands in [`Memory`] for a page's closed menus, whose names are `beside` it.
pub const MENUS: &str = "the menus";

/// By the page's path, and the target as it is written.
pub type Memory = BTreeMap<(String, String), Traits>;

/// What an element is known by, apart from its name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Traits {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub kind: String,
    /// What it does and what its markup calls it, each as `key=value`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<String>,
    /// The form, row or the like that holds it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub group: String,
    /// Among those of its kind in the group, counted from 1.
    #[serde(skip_serializing_if = "is_zero")]
    pub place: usize,
    /// How many those are; for a row, how many cells it has.
    #[serde(skip_serializing_if = "is_zero")]
    pub of: usize,
    /// The names of its neighbours and of others with its marks, none of which it can have become.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub beside: Vec<String>,
    /// For a table, some of its cells.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub says: Vec<String>,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// A recorded check that holds only in other words. A person must rule on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewording {
    pub validation: usize,
    pub was: Check,
    pub now: Check,
}

/// A digest of each part of a test, which tells what an edit has left alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parts {
    pub before: String,
    /// With the entry URL, and all else that bears on the walk.
    pub instructions: String,
    pub after: String,
    pub validations: Vec<String>,
}

impl Parts {
    pub const NO_FLOWS: &str = "-";
}

/// What still serves of a recording whose test has been edited, or of a walk that ended unresolved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Earlier {
    /// The steps for each part of the test that is as it was. Those of `before` may be among the instructions'.
    pub before: Option<Vec<Step>>,
    pub instructions: Option<Vec<Step>>,
    pub after: Option<Vec<Step>>,
    /// The validations whose checks were recorded for other words.
    pub reworded: Vec<usize>,
    /// The steps of the instructions stop before their end.
    pub is_unfinished: bool,
    /// All that was recorded, for a model to go by.
    pub guide: Vec<Step>,
    pub memory: Memory,
}

impl Target {
    /// It and its containers, innermost first.
    pub fn levels(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |target| target.within.as_deref())
    }
}

impl Check {
    /// Whether it would hold just as well of something that a closed menu hides.
    pub fn is_blind_to_menus(&self) -> bool {
        use Kind::{Button, Item, Link, Menu, Section, Tab};
        let may_hold_a_menu = |place: &Target| matches!(place.kind, Some(Section | Menu));
        let looks_there = match self.untimed() {
            Self::Is {
                target,
                state: State::Gone,
            } => {
                matches!(target.kind, None | Some(Button | Link | Tab | Item))
                    && target.levels().skip(1).all(may_hold_a_menu)
            }
            Self::Shows {
                scope: Scope::Page, ..
            } => true,
            Self::Shows {
                scope: Scope::Element(place),
                ..
            } => may_hold_a_menu(place),
            _ => false,
        };
        looks_there && self.nature().claim == Claim::Absence
    }
}

impl Step {
    /// The outermost targets.
    pub fn targets_mut(&mut self) -> Vec<&mut Target> {
        match self {
            Self::Do(action) => action.targets_mut(),
            Self::Verify { check, .. } => check.iter_mut().flat_map(Check::targets_mut).collect(),
        }
    }

    pub fn targets(&self) -> Vec<Target> {
        let mut step = self.clone();
        let targets = step.targets_mut().into_iter();
        targets.map(|target| target.clone()).collect()
    }

    pub fn validation(&self) -> Option<usize> {
        match self {
            Self::Do(_) => None,
            Self::Verify { validation, .. } => Some(*validation),
        }
    }

    pub fn check(&self) -> Option<&Check> {
        match self {
            Self::Do(_) => None,
            Self::Verify { check, .. } => check.as_ref(),
        }
    }

    /// An action as it is written, and a check by its validation alone.
    pub fn label(&self) -> String {
        let validation = self.validation();
        validation.map_or_else(|| self.to_string(), |number| format!("verify {number}"))
    }

    pub fn verify(validation: usize, check: Check) -> Self {
        let check = Some(check);
        Self::Verify { validation, check }
    }

    /// The targets in which the other step differs, if it differs in nothing else.
    pub fn retargeted_in(&self, other: &Self) -> Option<Vec<(Target, Target)>> {
        let (mut changed, theirs) = (self.clone(), other.targets());
        let mut pairs = Vec::new();
        for (own, their) in changed.targets_mut().into_iter().zip(theirs) {
            if *own != their {
                pairs.push((std::mem::replace(own, their.clone()), their));
            }
        }
        (changed == *other).then_some(pairs)
    }
}

impl Recording {
    /// Drops what it remembers of targets that no step has.
    pub fn forget_unused(&mut self) {
        let targets = self.steps.iter().chain(&self.after).flat_map(Step::targets);
        let used: BTreeSet<String> = targets
            .flat_map(|target| Vec::from_iter(target.levels().map(Target::to_string)))
            .collect();
        (self.memory).retain(|(_, target), _| target == MENUS || used.contains(target));
    }

    pub fn reword(&mut self, rewording: &Rewording) {
        let was = Step::verify(rewording.validation, rewording.was.clone());
        for step in self.steps.iter_mut().filter(|step| **step == was) {
            *step = Step::verify(rewording.validation, rewording.now.clone());
        }
        self.rewordings.retain(|other| other != rewording);
    }
}
