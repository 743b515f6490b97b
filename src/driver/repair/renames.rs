//! Controls that a repair has found under a new name, so that each costs a run one repair and not one per use.

use std::sync::Mutex;

use crate::basics::lock;
use crate::steps::{Action, Step, Target};

#[derive(Default)]
pub struct Renames(Mutex<Vec<Rename>>);

struct Rename {
    /// The page's path: the same words elsewhere may be another control.
    page: String,
    old: Target,
    new: Target,
}

/// The action's one target, and the action with `other` in its place.
fn retargeted(action: &Action, other: impl FnOnce(&Target) -> Option<Target>) -> Option<Action> {
    let mut action = action.clone();
    let [target] = &mut action.targets_mut()[..] else {
        return None;
    };
    **target = other(target)?;
    Some(action)
}

pub fn target_of(action: &Action) -> Option<Target> {
    match &action.clone().targets_mut()[..] {
        [target] if !matches!(action, Action::If { .. }) => Some((**target).clone()),
        _ => None,
    }
}

impl Renames {
    /// Keeps what a repair that the referee agreed to shows: steps that differ in their target alone.
    pub fn learn(&self, page: &str, lost: &[Step], instead: &[Step]) {
        let mut known = lock(&self.0);
        for pair in lost
            .iter()
            .zip(instead)
            .filter(|_| lost.len() == instead.len())
        {
            let (Step::Do(lost), Step::Do(instead)) = pair else {
                continue;
            };
            let Some((old, new)) = target_of(lost).zip(target_of(instead)) else {
                continue;
            };
            if old != new && retargeted(lost, |_| Some(new.clone())).as_ref() == Some(instead) {
                known.push(Rename {
                    page: page.to_owned(),
                    old,
                    new,
                });
            }
        }
    }

    pub fn apply(&self, page: &str, action: &Action) -> Option<Action> {
        let known = lock(&self.0);
        let old = target_of(action)?;
        retargeted(action, |_| {
            known
                .iter()
                .find(|rename| rename.page == page && rename.old == old)
                .map(|rename| rename.new.clone())
        })
    }
}
