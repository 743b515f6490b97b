//! Follows a test as it is written: exact steps by themselves, prose through the agent.

use super::agent::Task;
use super::participants::TestModels;
use crate::spec::{Content, Passage};
use crate::steps::{Action, Step};
use crate::walk::{Matching, Objection, Origin, Stop, Waiting, Walk};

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

pub struct Exact<'a> {
    pub walk: &'a mut Walk,
    pub models: Option<&'a mut TestModels>,
    /// The steps belong to an `After` flow.
    pub clean_up: bool,
}

impl Exact<'_> {
    /// Goes back to where the test starts, if its `Before` flows have led elsewhere.
    pub async fn return_to_the_entry(&mut self) -> Result<(), Stop> {
        if !has_strayed_from_entry(self.walk) {
            return Ok(());
        }
        let opening = Action::Open(self.walk.test().entry_url.clone());
        self.walk
            .perform(&opening, Matching::Best, Origin::default())
            .await
    }

    pub async fn follow_the_instructions(&mut self) -> Result<(), Stop> {
        let test = self.walk.test().clone();
        let is_placed = |number: usize| {
            test.instructions.iter().any(|passage| matches!(passage.content, Content::Exact(Step::Verify { validation, .. }) if validation == number))
        };
        let mut parts = parts(&test.instructions).peekable();
        while let Some(part) = parts.next() {
            match &part[0].content {
                Content::Exact(Step::Do(action)) => {
                    self.do_written(action, &part[0], parts.peek().copied())
                        .await?
                }
                Content::Exact(Step::Verify { validation, .. }) => {
                    self.verify(&[*validation]).await?
                }
                Content::Prose(_) => {
                    let is_last = parts.peek().is_none();
                    let mut validations = self.walk.verdicts.open();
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
        self.verify(&self.walk.verdicts.open()).await
    }

    pub async fn follow_flow(&mut self, passages: &[Passage]) -> Result<(), Stop> {
        let mut parts = parts(passages).peekable();
        while let Some(part) = parts.next() {
            match &part[0].content {
                Content::Exact(Step::Do(action)) => {
                    self.do_written(action, &part[0], parts.peek().copied())
                        .await?
                }
                Content::Exact(Step::Verify { .. }) => {}
                Content::Prose(_) => {
                    self.run_agent(Task::Follow {
                        prose: joined(part),
                        validations: Vec::new(),
                        is_last: false,
                        clean_up: self.clean_up,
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
        next: Option<&[Passage]>,
    ) -> Result<(), Stop> {
        self.walk
            .page
            .foresee(match next.map(|part| &part[0].content) {
                Some(Content::Exact(Step::Do(action))) => Some(action),
                _ => None,
            });
        let origin = Origin {
            source: Some(source_of(passage)),
            clean_up: self.clean_up,
            ..Origin::default()
        };
        self.walk.perform(action, Matching::Best, origin).await
    }

    /// Resolves these validations here: exact ones by their own check, the rest through the agent.
    async fn verify(&mut self, numbers: &[usize]) -> Result<(), Stop> {
        let test = self.walk.test().clone();
        let mut in_prose = Vec::new();
        for &number in numbers {
            let Some(check) = &test.validations[number - 1].check else {
                in_prose.push(number);
                continue;
            };
            match self
                .walk
                .gather(
                    number,
                    std::slice::from_ref(check),
                    Matching::Best,
                    Waiting::UntilTrue,
                )
                .await?
                .into_proof()
            {
                Ok(proof) => match self.models.as_mut().filter(|each| each.agent.has_acted) {
                    Some(models) => models.referee.pass_if_agreed(self.walk, proof).await?,
                    None => self.walk.pass(proof)?,
                },
                Err(evidence) => self.walk.withhold(&evidence, Objection::ChecksDidNotHold)?,
            }
        }
        if in_prose.is_empty() {
            return Ok(());
        }
        self.run_agent(Task::Resolve {
            validations: in_prose,
        })
        .await
    }

    async fn run_agent(&mut self, task: Task) -> Result<(), Stop> {
        let no_model = || Stop::CouldNotRun("this needs a model, and none is set".into());
        let TestModels { agent, referee, .. } = self.models.as_deref_mut().ok_or_else(no_model)?;
        agent.run(task, self.walk, referee).await.map(drop)
    }
}

/// Whether a `Before` flow did its work somewhere else, so that the test must go back to its own start.
/// One that began on the entry page leads on from there.
fn has_strayed_from_entry(walk: &Walk) -> bool {
    let (entry, addresses) = (&walk.page.entry, &walk.page.history.addresses);
    let is_entry = |address: Option<&String>| {
        address.map(String::as_str) == entry.as_ref().map(url::Url::as_str)
    };
    let began_elsewhere = match walk.log.trail.first() {
        Some(Step::Do(Action::Open(address))) => {
            let written = walk.values.expand(address);
            let url = written.and_then(|written| walk.setup.address_of(&walk.values, &written));
            url.ok() != *entry
        }
        _ => !is_entry(addresses.first()),
    };
    !walk.page.is_unused && began_elsewhere && !is_entry(addresses.last())
}
