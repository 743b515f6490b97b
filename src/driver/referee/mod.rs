//! A separate model call that sees the test and the evidence, and none of the acting model's words.

mod account;
mod ask;
mod cautions;
mod exam;
mod question;
mod repair;

use std::collections::HashMap;

pub use exam::sit_exam;
pub use question::{Judgement, Ruling};
pub use repair::{RepairRuling, StepRepair};

use super::agent::{description, news};
use super::listing::describe_test;
use super::meter::{Meter, out_of_reach};
use crate::model::Model;
use crate::outcome::CheckResult;
use crate::walk::{Evidence, Objection, Page, Proof, Stop, Walk};
use cautions::{EntryPage, cautions};
use question::Question;

pub const NO_REFEREE: &str =
    "No referee was set, so nothing but the agent vouches that its checks bear on the validations.";

pub struct Referee {
    model: Option<Model>,
    pub meter: Meter,
    /// A ruling was needed, and there was no model to give it.
    pub was_missed: bool,
    entry_page: Option<EntryPage>,
    /// By validation, the recorded checks that no longer held.
    pub lost_checks: HashMap<usize, Vec<CheckResult>>,
}

impl Referee {
    pub fn new(model: Option<Model>, meter: Meter) -> Self {
        Self {
            model,
            meter,
            was_missed: false,
            entry_page: None,
            lost_checks: HashMap::new(),
        }
    }

    pub fn has_a_model(&self) -> bool {
        self.model.is_some()
    }

    /// Keeps the page as it is before the test does anything.
    pub async fn note_entry_page(&mut self, page: &Page) -> Result<(), Stop> {
        self.entry_page = EntryPage::of(page).await?;
        Ok(())
    }

    /// `tried` are the checks of refused claims. `claimed` is kept from the model; it stands only where there is none.
    pub async fn rule(
        &mut self,
        walk: &mut Walk,
        evidence: &Evidence,
        mut tried: Vec<CheckResult>,
        claimed: Judgement,
    ) -> Result<Ruling, Stop> {
        let number = evidence.validation();
        let recorded = self.lost_checks.get(&number);
        let Some(model) = &self.model else {
            self.was_missed = true;
            return Ok(Ruling {
                why: NO_REFEREE.to_owned(),
                // A recorded check that no longer holds is overturned only by two.
                validation_is: match (claimed, recorded) {
                    (Judgement::True, Some(_)) => Judgement::Unknown,
                    _ => claimed,
                },
                checks_prove_it: true,
                ..Ruling::default()
            });
        };
        self.meter.check_tokens(walk.settings().budget)?;
        let mut cautions = cautions(walk, evidence, self.entry_page.as_ref());
        if let Some(recorded) = recorded {
            tried.splice(0..0, recorded.iter().cloned());
            cautions.push(include_str!("../prompts/changed.md").trim().to_owned());
        }
        let question = Question {
            test: describe_test(walk),
            steps: account::steps(walk),
            validation: format!("{number}. {}", walk.test().validations[number - 1].text),
            other_verdicts: account::other_verdicts(walk, number),
            checks: account::checks(evidence),
            earlier: tried,
            cautions,
            page: description::page_text(walk).await + "\n" + &news::newest(walk).await?,
            pictures: account::pictures(evidence),
        };
        let ruling = question.put_to(model, &mut self.meter).await;
        ruling.map_err(out_of_reach)
    }

    /// For checks that no model chose, once a model has had a hand in what came before them.
    pub async fn pass_if_agreed(&mut self, walk: &mut Walk, proof: Proof) -> Result<(), Stop> {
        let evidence = proof.evidence();
        let ruling = (self.rule(walk, evidence, Vec::new(), Judgement::True)).await?;
        match self.objection_to_pass(&ruling, &proof) {
            Some(objection) => walk.withhold(evidence, objection),
            None => walk.pass(proof.agreed(ruling.why)),
        }
    }

    /// Known only once it has been asked.
    pub fn is_blind(&self) -> bool {
        (self.model.as_ref()).is_some_and(|model| !model.sees_pictures())
    }

    pub fn objection_to_pass(&self, ruling: &Ruling, proof: &Proof) -> Option<Objection> {
        let (evidence, referee) = (proof.evidence(), ruling.why.clone());
        if evidence.is_judged() && self.is_blind() {
            return Some(Objection::RefereeIsBlind { referee });
        }
        (!ruling.allows_a_pass()).then(|| Objection::PassDisputed {
            referee,
            replaces_recorded: self.lost_checks.contains_key(&evidence.validation()),
        })
    }
}
