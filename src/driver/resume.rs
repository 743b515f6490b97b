//! Walks a test that has no recording of its own, and pays only for what no earlier walk has found out.

use super::agent::Task;
use super::exact::Exact;
use super::participants::TestModels;
use super::referee::Judgement;
use super::repair::{Learned, Repairs};
use super::replay::Replay;
use crate::outcome::{Reason, TestResult, ValidationResult, Verdict};
use crate::spec::{Content, Passage, Test};
use crate::steps::{Action, Check, Earlier, Recording, Step};
use crate::walk::{Matching, Objection, Stop, Waiting, Walk, wording};

pub struct Resume<'a> {
    pub walk: &'a mut Walk,
    pub models: Option<&'a mut TestModels>,
    pub repairs: &'a mut Repairs,
    pub earlier: &'a Earlier,
}

fn is_prose(passage: &Passage) -> bool {
    matches!(passage.content, Content::Prose(_))
}

/// Steps that do not begin by opening a page serve only the tests that start where this one does.
fn keys_of_flow(test: &Test) -> [String; 2] {
    let digest = test.parts().before;
    [format!("{digest} at {}", test.entry_url), digest]
}

/// Offers the steps of a test's `Before` flows to the other tests that have the same.
pub fn share_flow(learned: &Learned, test: &Test, steps: &[Step]) {
    let [at_this_entry, anywhere] = keys_of_flow(test);
    match steps.first() {
        Some(Step::Do(Action::Open(_))) => learned.add_flow(&anywhere, steps),
        Some(_) => learned.add_flow(&at_this_entry, steps),
        None => {}
    }
}

impl Resume<'_> {
    fn exact(&mut self) -> Exact<'_> {
        Exact {
            walk: self.walk,
            models: self.models.as_deref_mut(),
            clean_up: false,
        }
    }

    fn replay(&mut self) -> Replay<'_> {
        Replay {
            walk: self.walk,
            models: self.models.as_deref_mut(),
            repairs: self.repairs,
            reworded: &self.earlier.reworded,
            clean_up: false,
        }
    }

    /// `lead` is set to how many steps the `Before` flows took, where that can be told.
    pub async fn run(&mut self, lead: &mut Option<usize>) -> Result<(), Stop> {
        let (test, earlier) = (self.walk.test().clone(), self.earlier);
        if let Some(models) = self.models.as_mut().filter(|_| !earlier.guide.is_empty()) {
            models.agent.take_as_guide(&earlier.guide);
        }
        if !test.before.is_empty() && earlier.before.as_ref().is_none_or(|it| !it.is_empty()) {
            self.before(&test).await?;
            *lead = Some(self.walk.log.trail.len());
            let returning = Step::Do(Action::Open(test.entry_url.clone()));
            if earlier.instructions.as_ref().and_then(|it| it.first()) != Some(&returning) {
                self.exact().return_to_the_entry().await?;
            }
        }
        if let Some(steps) = &earlier.instructions {
            self.replay().run(steps).await?;
            if !earlier.is_unfinished {
                return self.replay().ensure_all_checked();
            }
        }
        self.exact().follow_the_instructions().await
    }

    async fn before(&mut self, test: &Test) -> Result<(), Stop> {
        let (earlier, has_prose) = (self.earlier, test.before.iter().any(is_prose));
        if let Some(models) = self.models.as_mut().filter(|_| has_prose) {
            models.agent.has_acted = true;
        }
        if let Some(steps) = &earlier.before {
            return self.replay().run(steps).await;
        }
        if !has_prose {
            return self.exact().follow_flow(&test.before).await;
        }
        let (learned, [at_this_entry, anywhere]) =
            (self.repairs.learned.clone(), keys_of_flow(test));
        let turn = learned.turn(anywhere.clone()).await;
        match learned
            .flow(&at_this_entry)
            .or_else(|| learned.flow(&anywhere))
        {
            Some(steps) => {
                drop(turn);
                let replayed = Replay {
                    models: None,
                    ..self.replay()
                }
                .run(&steps)
                .await;
                match replayed {
                    // A model can go on from here, where exact steps would be done twice.
                    Err(stop) if !stop.is_fatal() && test.before.iter().all(is_prose) => {
                        self.exact().follow_flow(&test.before).await?;
                    }
                    replayed => replayed?,
                }
            }
            None => {
                self.exact().follow_flow(&test.before).await?;
                share_flow(&learned, test, &self.walk.log.trail);
            }
        }
        // Recorded checks pass with no referee, so one must agree to what a model did before them.
        if earlier.instructions.is_some() {
            let words: Vec<String> = test.before.iter().map(Passage::to_text).collect();
            let steps: Vec<String> = self.walk.log.trail.iter().map(Step::to_string).collect();
            let (words, steps) = (words.join(" "), steps.join("; "));
            let sentence = format!(
                "The set-up was edited, and now says: {words} The steps done for it: {steps}."
            );
            self.repairs.add_edit(sentence.clone(), sentence);
        }
        Ok(())
    }
}

/// Resolves an edited validation where its old words were resolved: by the old checks, if a referee finds that they still do.
pub async fn prove_again(
    walk: &mut Walk,
    models: &mut TestModels,
    number: usize,
    old: &[Check],
    is_part: bool,
) -> Result<(), Stop> {
    let validation = walk.test().validations[number - 1].clone();
    let TestModels { agent, referee } = models;
    if let Some(own) = validation.check {
        if is_part {
            return Ok(());
        }
        return match walk
            .gather(number, &[own], Matching::Best, Waiting::UntilTrue)
            .await?
            .into_proof()
        {
            Ok(proof) => referee.pass_if_agreed(walk, proof).await,
            Err(evidence) => walk.withhold(&evidence, Objection::ChecksDidNotHold),
        };
    }
    let all = [&walk.verdicts.part_checks(number), old].concat();
    let may_fit = walk.unfitness(number, old).is_none()
        && wording::unheld_values(&validation, &all, &walk.log.trail, &walk.values).is_empty();
    if (is_part || may_fit && referee.has_a_model())
        && let Ok(proof) = walk
            .gather(number, old, Matching::Whole, Waiting::UntilTrue)
            .await?
            .into_proof()
    {
        if is_part {
            walk.keep_part(proof);
            return Ok(());
        }
        let ruling = referee
            .rule(walk, proof.evidence(), Vec::new(), Judgement::True)
            .await?;
        if referee.objection_to_pass(&ruling, &proof).is_none() {
            return walk.pass(proof.agreed(ruling.why));
        }
    }
    if is_part {
        return Ok(());
    }
    let task = Task::Resolve {
        validations: vec![number],
    };
    agent.run(task, walk, referee).await.map(drop)
}

/// For a recording that does not say where its `Before` flows end: that can be told if they are all exact.
pub fn written_lead(test: &Test, steps: &[Step]) -> Option<usize> {
    let is_recorded = |(at, passage): (usize, &Passage)| matches!(&passage.content, Content::Exact(step) if steps.get(at) == Some(step));
    (!test.before.is_empty() && test.before.iter().enumerate().all(is_recorded))
        .then_some(test.before.len())
}

/// The good part of a walk that ended unresolved. A model can go on from any point of prose, but exact steps would be done twice.
pub fn unfinished(test: &Test, mut recording: Recording, result: &TestResult) -> Option<Recording> {
    let good = good_part(&recording.steps, result);
    let is_open = |it: &ValidationResult| it.verdict != Verdict::Pass;
    if good == 0
        || !test.instructions.iter().all(is_prose)
        || !result.validations.iter().any(is_open)
    {
        return None;
    }
    recording.steps.truncate(good);
    recording.after.clear();
    recording.forget_unused();
    Some(recording)
}

/// How many of an unresolved walk's steps need not be found again: those up to its last pass, before any trouble.
fn good_part(steps: &[Step], result: &TestResult) -> usize {
    let troubled = result
        .validations
        .iter()
        .filter(|it| it.verdict != Verdict::Pass && it.reason != Reason::NotReached);
    // The first step of a result opens the entry URL, which a recording leaves unsaid.
    let done_before = |at: usize| {
        result
            .steps
            .iter()
            .take(at)
            .skip(1)
            .filter(|step| step.problem.is_none())
            .count()
    };
    let mut actions_left = troubled
        .map(|it| done_before(it.after_step))
        .min()
        .unwrap_or(usize::MAX);
    let is_good = |step: &&Step| match step.validation() {
        Some(number) => result
            .validations
            .get(number - 1)
            .is_some_and(|it| it.verdict == Verdict::Pass),
        None => actions_left
            .checked_sub(1)
            .map(|left| actions_left = left)
            .is_some(),
    };
    let good = steps.iter().take_while(is_good).count();
    let ends_a_validation_whole = |end: &usize| {
        let (kept, left) = steps.split_at(*end);
        let is_begun = |number| kept.iter().any(|step| step.validation() == Some(number));
        kept[end - 1].validation().is_some()
            && !left.iter().filter_map(Step::validation).any(is_begun)
    };
    (1..=good).rev().find(ends_a_validation_whole).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::StepResult;
    use crate::outcome::samples::passing;
    use crate::steps::parse_step;

    /// With each validation's reason, and how many actions came before it.
    fn kept(lines: &[&str], ends: &[(Reason, usize)]) -> usize {
        let steps: Vec<Step> = lines.iter().map(|line| parse_step(line).unwrap()).collect();
        let sample = passing("a");
        let validation = |&(reason, actions): &(Reason, usize)| ValidationResult {
            reason,
            verdict: if reason == Reason::Held {
                Verdict::Pass
            } else {
                Verdict::Unresolved
            },
            after_step: actions + 1,
            ..sample.validations[0].clone()
        };
        let result = TestResult {
            validations: ends.iter().map(validation).collect(),
            steps: vec![StepResult::default(); 9],
            ..TestResult::default()
        };
        good_part(&steps, &result)
    }

    #[test]
    fn the_good_part_ends_with_a_whole_pass_before_the_first_trouble() {
        use Reason::{Disputed, Held, NotReached};
        let lines = [
            "reload", "verify 1", "go back", "reload", "verify 3", "go back",
        ];
        assert_eq!(kept(&lines, &[(Held, 1), (NotReached, 4), (Held, 3)]), 5);
        assert_eq!(kept(&lines, &[(Held, 1), (Disputed, 2), (Held, 3)]), 2);
        let in_two_moments = ["reload", "verify 1", "go back", "reload", "verify 1"];
        assert_eq!(kept(&in_two_moments, &[(Held, 3), (Disputed, 2)]), 0);
    }
}
