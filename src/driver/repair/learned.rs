//! What the tests of a run have found out about the changed app, so that each change is paid for once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

use super::fix::Fix;
use crate::basics::lock;
use crate::steps::{Check, Step};

/// All is kept by the page's path, since the same words elsewhere may mean something else.
#[derive(Default)]
pub struct Learned {
    fixes: Mutex<Vec<(String, Fix)>>,
    detours: Mutex<Vec<(String, Detour)>>,
    checks: Mutex<Vec<(String, (Check, Check))>>,
    /// The keys of the changes that a referee has agreed to.
    agreed: Mutex<Vec<String>>,
    /// By the digest of a `Before` flow, the steps that were done for it.
    flows: Mutex<HashMap<String, Vec<Step>>>,
    turns: Mutex<HashMap<String, Arc<AsyncMutex<()>>>>,
}

/// Steps that a model did in place of recorded ones, and a referee agreed to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detour {
    /// The step that was lost. It is among the skipped ones, unless its way was only cleared.
    pub lost: Step,
    pub skipped: Vec<Step>,
    pub instead: Vec<Step>,
}

fn add<T: PartialEq>(list: &Mutex<Vec<(String, T)>>, page: &str, new: T) {
    let (mut list, entry) = (lock(list), (page.to_owned(), new));
    if !list.contains(&entry) {
        list.push(entry);
    }
}

fn on_page<T: Clone>(list: &Mutex<Vec<(String, T)>>, page: &str) -> Vec<T> {
    let list = lock(list);
    let here = list.iter().filter(|(own, _)| own == page);
    here.map(|(_, each)| each.clone()).collect()
}

impl Learned {
    pub fn is_empty(&self) -> bool {
        lock(&self.fixes).is_empty()
            && lock(&self.detours).is_empty()
            && lock(&self.checks).is_empty()
    }

    pub fn add_fix(&self, page: &str, fix: Fix) {
        add(&self.fixes, page, fix);
    }

    /// Those of this page, and the dialogs and menus of all, since they follow a visitor around.
    pub fn fixes(&self, page: &str) -> Vec<Fix> {
        let fixes = lock(&self.fixes);
        let applies = |(own, fix): &&(String, Fix)| {
            own == page || matches!(fix, Fix::CloseDialog { .. } | Fix::OpenMenu { .. })
        };
        fixes
            .iter()
            .filter(applies)
            .map(|(_, fix)| fix.clone())
            .collect()
    }

    /// Steps that differ in their target alone are kept as a new name, which serves for any step on that target.
    pub fn add_detour(&self, page: &str, detour: Detour) {
        let Detour {
            skipped, instead, ..
        } = &detour;
        for (was, now) in skipped
            .iter()
            .zip(instead)
            .filter(|_| skipped.len() == instead.len())
        {
            for (old, new) in was.retargeted_in(now).unwrap_or_default() {
                let fix = Fix::Retarget { old, new };
                self.agree(fix.key(page));
                self.add_fix(page, fix);
            }
        }
        add(&self.detours, page, detour);
    }

    /// One that fits these recorded steps, of which the first is lost.
    pub fn detour(&self, page: &str, rest: &[Step]) -> Option<Detour> {
        let fits = |detour: &Detour| {
            rest.first() == Some(&detour.lost) && rest.starts_with(&detour.skipped)
        };
        on_page(&self.detours, page).into_iter().find(fits)
    }

    pub fn add_check(&self, page: &str, was: Check, now: Check) {
        add(&self.checks, page, (was, now));
    }

    /// Recorded checks, each with the one that a referee allowed in its place.
    pub fn checks(&self, page: &str) -> Vec<(Check, Check)> {
        on_page(&self.checks, page)
    }

    pub fn agree(&self, key: String) {
        lock(&self.agreed).push(key);
    }

    pub fn is_agreed(&self, key: &str) -> bool {
        lock(&self.agreed).iter().any(|agreed| agreed == key)
    }

    /// The first steps for a flow are the ones that last.
    pub fn add_flow(&self, digest: &str, steps: &[Step]) {
        lock(&self.flows)
            .entry(digest.to_owned())
            .or_insert_with(|| steps.to_vec());
    }

    pub fn flow(&self, digest: &str) -> Option<Vec<Step>> {
        lock(&self.flows).get(digest).cloned()
    }

    /// Tests that would ask a model the same thing go one by one, so that the later ones find the answer here.
    pub async fn turn(&self, question: String) -> OwnedMutexGuard<()> {
        let turn = lock(&self.turns).entry(question).or_default().clone();
        turn.lock_owned().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::steps::parse_step;

    fn detour(was: &str, now: &str) -> Detour {
        let [was, now] = [was, now].map(|line| parse_step(line).unwrap());
        Detour {
            lost: was.clone(),
            skipped: vec![was],
            instead: vec![now],
        }
    }

    #[test]
    fn a_new_name_is_learned_for_its_page_and_only_when_nothing_else_changed() {
        let (learned, old) = (Learned::default(), "type \"a\" into \"Name\"");
        learned.add_detour("/", detour(old, "type \"b\" into \"Who\""));
        assert_eq!(learned.fixes("/"), []);
        learned.add_detour("/", detour(old, "type \"a\" into \"Who\""));
        let fixes = learned.fixes("/");
        assert_eq!(fixes[0].sentence(), "\"Name\" is now \"Who\"");
        assert!(learned.is_agreed(&fixes[0].key("/")));
        assert_eq!(learned.fixes("/other"), []);
    }
}
