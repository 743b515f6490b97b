//! Repairs a recording's route, and never its expectation.

mod by_model;
mod by_program;
mod fix;
mod identity;
mod learned;
mod rules;
mod search;
mod wording;

use std::sync::Arc;

pub use by_model::ModelRepair;
pub use by_program::Repairer;
pub use learned::Learned;
pub use rules::{LostChecks, steps_replaced};
pub use wording::reworded;

use super::participants::TestModels;
use crate::browser::Jpeg;
use crate::outcome::RepairPicture;
use crate::steps::{Action, Check, Memory, Rewording, State, Step, Target};
use crate::walk::{Stop, Walk};
use rules::OwnWords;

/// The repairs of one walk.
pub struct Repairs {
    pub learned: Arc<Learned>,
    /// As the recording had it.
    pub memory: Memory,
    own_words: OwnWords,
    made: Vec<Made>,
    /// What a referee must agree to beside the repairs: a key and a sentence.
    edits: Vec<(String, String)>,
    renames: Vec<(Target, Target)>,
    /// What repairs have done to clear a step's way. Some of it opens menus.
    clearings: Vec<Action>,
    /// By validation, checks that a model has replaced, and the page that they read.
    new_checks: Vec<(usize, String, (Check, Check))>,
    pub rewordings: Vec<Rewording>,
    pub pictures: Vec<RepairPicture>,
    pub notes: Vec<String>,
}

struct Made {
    sentence: String,
    /// What a referee's agreement is kept under; `None` if one has agreed already.
    key: Option<String>,
    /// The page where it was made.
    picture: Option<Jpeg>,
}

impl Repairs {
    pub fn new(walk: &Walk, learned: Arc<Learned>, memory: Memory) -> Self {
        Self {
            learned,
            memory,
            own_words: OwnWords::of(walk.test()),
            made: Vec::new(),
            edits: Vec::new(),
            renames: Vec::new(),
            clearings: Vec::new(),
            new_checks: Vec::new(),
            rewordings: Vec::new(),
            pictures: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// What was changed, a sentence each.
    pub fn sentences(&self) -> Vec<String> {
        self.made.iter().map(|made| made.sentence.clone()).collect()
    }

    /// Keeps the page as it is, beside the recorded step that no longer fits it.
    pub async fn picture(&mut self, walk: &mut Walk, step: &Step) -> Option<Jpeg> {
        walk.page.start_remembering();
        let picture = walk.page.picture().await.ok()?;
        let step = step.label();
        if !self.pictures.iter().any(|kept| kept.step == step) {
            let picture = walk.log.keep("repair.jpg", &picture).ok()?;
            self.pictures.push(RepairPicture { step, picture });
        }
        Some(picture)
    }

    pub fn add(&mut self, sentence: String, key: Option<String>, picture: Option<Jpeg>) {
        if !self.made.iter().any(|made| made.sentence == sentence) {
            self.made.push(Made {
                sentence,
                key,
                picture,
            });
        }
    }

    pub fn add_edit(&mut self, key: String, sentence: String) {
        self.edits.push((key, sentence));
    }

    pub fn is_in_question(&self, validation: usize) -> bool {
        self.rewordings.iter().any(|it| it.validation == validation)
    }

    /// A control is always gone under a name that it no longer has, so such a check takes its new one.
    pub fn rename_in_absence(&self, check: &mut Check) {
        if let Check::Is {
            target,
            state: State::Gone,
        } = check.untimed_mut()
            && let Some((_, new)) = self.renames.iter().find(|(old, _)| old == target)
        {
            *target = new.clone();
        }
    }

    /// For those that came before the control was met under its new name.
    pub fn rename_in_absences(&self, steps: &mut [Step]) {
        for step in steps {
            if let Step::Verify {
                check: Some(check), ..
            } = step
            {
                self.rename_in_absence(check);
            }
        }
    }

    /// Once the validation has passed, the checks that a model found for it serve the other tests too.
    pub fn share_checks(&self, validation: usize) {
        for (_, page, (was, now)) in self.new_checks.iter().filter(|it| it.0 == validation) {
            self.learned.add_check(page, was.clone(), now.clone());
        }
    }

    /// Whether a referee has agreed to all of them. It is asked once, about those that are new to the run.
    pub async fn are_judged(
        &mut self,
        walk: &mut Walk,
        models: Option<&mut TestModels>,
    ) -> Result<bool, Stop> {
        if self.made.is_empty() && self.edits.is_empty() {
            return Ok(true);
        }
        let Some(models) = models.filter(|models| models.referee.has_a_model()) else {
            return Ok(false);
        };
        let _turn = self.learned.turn("a ruling".into()).await;
        let made = self
            .made
            .iter()
            .filter_map(|it| Some((it.key.as_ref()?, &it.sentence, it.picture.clone())));
        let edits = self
            .edits
            .iter()
            .map(|(key, sentence)| (key, sentence, None));
        let open: Vec<_> = made
            .chain(edits)
            .filter(|(key, ..)| !self.learned.is_agreed(key))
            .collect();
        if open.is_empty() {
            return Ok(true);
        }
        let changes: Vec<_> = open
            .iter()
            .map(|(_, sentence, picture)| (sentence.as_str(), picture.clone()))
            .collect();
        match models.referee.rule_on_changes(walk, &changes).await {
            Ok(ruling) if ruling.same_route => {
                open.iter()
                    .for_each(|(key, ..)| self.learned.agree((*key).clone()));
                Ok(true)
            }
            Ok(ruling) => Err(Stop::Refused(format!(
                "the referee refused the repair: {}",
                ruling.why
            ))),
            Err(stop) => {
                self.notes
                    .push(format!("No referee ruled on the repair: {stop}"));
                Ok(false)
            }
        }
    }
}
