//! Follows a test as it is written: exact steps by themselves, prose through the agent.

use super::Driver;
use super::seat::Task;
use crate::outcome::Reason;
use crate::spec::{Content, Passage};
use crate::steps::{Action, Step};
use crate::walk::{Evidence, Finding, Matching, Origin, Stop};

fn prose_of(passage: &Passage) -> Option<&str> {
    match &passage.content {
        Content::Prose(text) => Some(text),
        Content::Exact(_) => None,
    }
}

/// Each exact step alone, and neighbouring paragraphs of prose together.
fn parts(passages: &[Passage]) -> impl Iterator<Item = &[Passage]> {
    passages.chunk_by(|a, b| prose_of(a).is_some() && prose_of(b).is_some())
}

fn joined(part: &[Passage]) -> String {
    part.iter()
        .filter_map(prose_of)
        .collect::<Vec<_>>()
        .join("\n")
}

pub(super) fn source_of(passage: &Passage) -> String {
    format!("{}:{}", passage.file.display(), passage.line)
}

impl Driver {
    pub(super) async fn follow_the_test(&mut self) -> Result<(), Stop> {
        let test = self.walk.test().clone();
        if !test.before.is_empty() {
            self.follow_flow(&test.before, false).await?;
            if self.walk.has_strayed_from_entry() {
                self.walk
                    .perform(
                        &Action::Open(test.entry_url.clone()),
                        Matching::Best,
                        Origin::default(),
                    )
                    .await?;
            }
        }
        let is_placed = |number: usize| {
            test.instructions.iter().any(|passage| matches!(passage.content, Content::Exact(Step::Verify { validation, .. }) if validation == number))
        };
        let mut parts = parts(&test.instructions).peekable();
        while let Some(part) = parts.next() {
            match &part[0].content {
                Content::Exact(Step::Do(action)) => {
                    self.do_written(action, &part[0], false).await?
                }
                Content::Exact(Step::Verify { validation, .. }) => {
                    self.verify(&[*validation]).await?
                }
                Content::Prose(_) => {
                    let is_last = parts.peek().is_none();
                    let mut validations = self.walk.open_validations();
                    // An exact validation with no place of its own belongs after the last step.
                    validations.retain(|number| {
                        !is_placed(*number)
                            && (is_last || test.validations[number - 1].check.is_none())
                    });
                    self.run_agent(Task::Follow {
                        prose: joined(part),
                        validations,
                        is_last,
                        clean_up: false,
                    })
                    .await?;
                }
            }
        }
        self.verify(&self.walk.open_validations()).await
    }

    pub(super) async fn follow_flow(
        &mut self,
        passages: &[Passage],
        clean_up: bool,
    ) -> Result<(), Stop> {
        for part in parts(passages) {
            match &part[0].content {
                Content::Exact(Step::Do(action)) => {
                    self.do_written(action, &part[0], clean_up).await?
                }
                Content::Exact(Step::Verify { .. }) => {}
                Content::Prose(_) => {
                    self.run_agent(Task::Follow {
                        prose: joined(part),
                        validations: Vec::new(),
                        is_last: false,
                        clean_up,
                    })
                    .await?
                }
            }
        }
        Ok(())
    }

    async fn do_written(
        &mut self,
        action: &Action,
        passage: &Passage,
        clean_up: bool,
    ) -> Result<(), Stop> {
        let origin = Origin {
            source: Some(source_of(passage)),
            clean_up,
            ..Origin::default()
        };
        self.walk.perform(action, Matching::Best, origin).await
    }

    /// Resolves these validations here: exact ones by their own check, the rest through the agent.
    pub(super) async fn verify(&mut self, numbers: &[usize]) -> Result<(), Stop> {
        let test = self.walk.test().clone();
        let mut in_prose = Vec::new();
        for &number in numbers {
            let Some(check) = &test.validations[number - 1].check else {
                in_prose.push(number);
                continue;
            };
            match self
                .walk
                .gather(number, std::slice::from_ref(check), Matching::Best)
                .await?
                .into_proof()
            {
                Ok(proof) if self.model_has_acted => self.pass_if_refereed(number, &proof).await?,
                Ok(proof) => self.walk.pass(number, &proof, None)?,
                Err(evidence) => self.walk.withhold(
                    number,
                    &evidence,
                    finding_of(&evidence, Reason::Contradicted),
                )?,
            }
        }
        if in_prose.is_empty() {
            return Ok(());
        }
        self.run_agent(Task::Resolve {
            validations: in_prose,
            lost_checks: None,
        })
        .await
    }
}

/// The finding for evidence that did not hold: `if_false`, unless no check could be decided.
pub(super) fn finding_of(evidence: &Evidence, if_false: Reason) -> Finding {
    let reason = if evidence.false_checks().next().is_some() {
        if_false
    } else {
        Reason::Ambiguous
    };
    Finding {
        reason,
        why: evidence.shortfall(),
        referee: None,
    }
}
