//! A separate model call that sees the test and the evidence, and none of the acting model's words.

use std::fmt::Write;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::Driver;
use super::agent::{describe_test, description};
use super::cautions::cautions;
use super::seat::Seat;
use super::tools::{field, tool};
use crate::browser::Jpeg;
use crate::model::{Message, Model, ModelError, Picture, Reply, Tool};
use crate::outcome::{CheckResult, StepResult};
use crate::walk::{Evidence, Stop};

const MOST_PICTURES: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Judgement {
    True,
    False,
    #[default]
    Unknown,
}

#[derive(Default, Deserialize)]
pub struct Ruling {
    pub why: String,
    pub validation_is: Judgement,
    checks_prove_it: bool,
    #[serde(default)]
    pub instructions_left: Option<String>,
}

impl Ruling {
    pub fn allows_a_pass(&self) -> bool {
        self.validation_is == Judgement::True && self.checks_prove_it
    }
}

/// What a referee is shown of one validation.
pub struct Case {
    pub test: String,
    pub steps: String,
    pub validation: String,
    pub checks: Vec<CheckResult>,
    pub earlier: Vec<CheckResult>,
    pub cautions: Vec<String>,
    pub page: String,
    pub pictures: Vec<Jpeg>,
}

/// How a model got past a recorded step that was lost.
pub struct Repair<'a> {
    pub lost: String,
    pub why: &'a str,
    pub skipped: &'a [String],
    pub instead: &'a [String],
    pub before: Jpeg,
}

#[derive(Default, Deserialize)]
struct RepairRuling {
    why: String,
    same_route: bool,
}

pub fn list_checks(checks: &[CheckResult]) -> String {
    let line = |(place, check): (usize, &CheckResult)| {
        format!(
            "{place}. [{}] {} — observed: {}",
            if check.held { "holds" } else { "does not hold" },
            check.check,
            check.observed
        )
    };
    if checks.is_empty() {
        "(none)".to_owned()
    } else {
        (1..).zip(checks).map(line).collect::<Vec<_>>().join("\n")
    }
}

pub fn list_steps(steps: &[StepResult]) -> String {
    let mut listed = String::new();
    for step in steps {
        let _ = writeln!(listed, "- {}", step.text);
        if let Some(problem) = &step.problem {
            let _ = writeln!(listed, "    NOT DONE: {problem}");
        }
        for announcement in &step.announcements {
            let _ = writeln!(listed, "    announced: {:?}", announcement.text);
        }
        for mail in &step.mails {
            let _ = writeln!(listed, "    email came to {}: {:?}", mail.to, mail.subject);
        }
        for failure in &step.failed_requests {
            let _ = writeln!(listed, "    request failed: {failure}");
        }
    }
    listed
}

impl Case {
    /// Gives the replies too, for counting. A referee that makes no ruling has not agreed.
    pub async fn put_to(self, model: &Model) -> Result<(Ruling, Vec<Reply>), ModelError> {
        let Self {
            test,
            steps,
            validation,
            checks,
            earlier,
            cautions,
            page,
            pictures,
        } = self;
        let mut text = format!(
            "{test}\n# Steps done\n{steps}\n# The validation to rule on\n{validation}\n\n# Checks, as the program evaluated them\n{}\n",
            list_checks(&checks)
        );
        if !earlier.is_empty() {
            let _ = writeln!(
                text,
                "\n# Checks tried earlier for it\n{}",
                list_checks(&earlier)
            );
        }
        if !cautions.is_empty() {
            let _ = writeln!(text, "\n# Cautions\n{}", cautions.join("\n"));
        }
        let _ = write!(text, "\n# The page now, and the newest emails\n{page}");
        let properties = json!({
            "why": field("string", "One or two sentences for a non-coder. If you object, say what is missing."),
            "validation_is": { "type": "string", "enum": ["true", "false", "unknown"] },
            "checks_prove_it": field("boolean", "Whether the checks would stop holding if the validation stopped being true."),
            "instructions_left": field("string", "Any of the test's instructions that are still to do. Leave out if there are none."),
        });
        let rule = tool(
            "rule",
            "Give your ruling.",
            properties,
            &["why", "validation_is", "checks_prove_it"],
        );
        let (ruling, replies) = ask::<Ruling>(
            model,
            include_str!("prompts/referee.md"),
            text,
            &pictures,
            rule,
        )
        .await?;
        let mut ruling = ruling.unwrap_or_else(|| Ruling {
            why: NO_RULING.to_owned(),
            ..Ruling::default()
        });
        ruling.instructions_left.take_if(|left| {
            ["", "none", "nothing", "n/a"]
                .contains(&left.trim().trim_end_matches('.').to_lowercase().as_str())
        });
        Ok((ruling, replies))
    }
}

pub(super) const NO_REFEREE: &str =
    "No referee was set, so nothing but the agent vouches that its checks bear on the validations.";
const NO_RULING: &str = "The referee gave no ruling that could be read.";

/// Asks twice at most.
async fn ask<R: DeserializeOwned>(
    model: &Model,
    prompt: &str,
    text: String,
    pictures: &[Jpeg],
    tool: Tool,
) -> Result<(Option<R>, Vec<Reply>), ModelError> {
    let pictures = pictures
        .iter()
        .take(MOST_PICTURES)
        .cloned()
        .map(Picture)
        .collect();
    let mut messages = vec![
        Message::System(prompt.to_owned()),
        Message::User { text, pictures },
    ];
    let mut replies = Vec::new();
    while replies.len() < 2 {
        let reply = model.ask(&messages, std::slice::from_ref(&tool)).await?;
        let ruling = match &reply.calls[..] {
            [call] if call.name == tool.name => {
                call.arguments.clone().ok().and_then(|mut arguments| {
                    // Models often send the words "true" and "false" as the values that they spell.
                    if let Some(value) = arguments
                        .get_mut("validation_is")
                        .filter(|value| value.is_boolean())
                    {
                        *value = value.to_string().into();
                    }
                    R::deserialize(arguments).ok()
                })
            }
            _ => None,
        };
        replies.push(reply);
        if ruling.is_some() {
            return Ok((ruling, replies));
        }
        if let Some(Message::User { text, .. }) = messages.last_mut() {
            let _ = write!(
                text,
                "\n\nAnswer with exactly one call of `{}`, with every required field.",
                tool.name
            );
        }
    }
    Ok((None, replies))
}

pub(super) fn out_of_reach(error: ModelError) -> Stop {
    Stop::CouldNotRun(error.to_string())
}

impl Driver {
    /// `claimed` is kept from the referee; it stands only where there is none.
    pub(super) async fn referee(
        &mut self,
        seat: Option<&Seat>,
        evidence: &Evidence,
        claimed: Judgement,
    ) -> Result<Ruling, Stop> {
        let (crew, number) = (self.crew()?, evidence.validation());
        let Some(referee) = &crew.referee else {
            self.went_unrefereed = true;
            // A recorded check that no longer holds is overturned only by two.
            let validation_is =
                if claimed == Judgement::True && self.lost_checks.contains_key(&number) {
                    Judgement::Unknown
                } else {
                    claimed
                };
            return Ok(Ruling {
                why: NO_REFEREE.to_owned(),
                validation_is,
                checks_prove_it: true,
                instructions_left: None,
            });
        };
        crew.purse.allow_call(self.walk.settings().budget)?;
        let mut cautions = cautions(&self.walk, evidence, self.first_sight.as_ref());
        let mut earlier: Vec<CheckResult> = seat
            .and_then(|seat| seat.refused.get(&number))
            .into_iter()
            .flatten()
            .flatten()
            .cloned()
            .collect();
        if let Some(recorded) = self.lost_checks.get(&number) {
            earlier.splice(0..0, recorded.iter().cloned());
            cautions.push(include_str!("prompts/changed.md").trim().to_owned());
        }
        let case = Case {
            test: describe_test(&self.walk),
            steps: list_steps(self.walk.steps()),
            validation: format!(
                "{number}. {}",
                self.walk.test().validations[number - 1].text
            ),
            checks: evidence.results(),
            earlier,
            cautions,
            page: description::page_text(&mut self.walk).await
                + &description::mail_text(&self.walk),
            pictures: evidence.pictures().to_vec(),
        };
        let (ruling, replies) = case.put_to(referee).await.map_err(out_of_reach)?;
        replies
            .iter()
            .for_each(|reply| self.meter.count(reply, true, &crew.purse));
        Ok(ruling)
    }

    /// The inner error is the referee's objection.
    pub(super) async fn referee_repair(
        &mut self,
        repair: Repair<'_>,
    ) -> Result<Result<(), String>, Stop> {
        let crew = self.crew()?;
        let Some(referee) = &crew.referee else {
            return Ok(Err("healing needs a referee, and none is set".to_owned()));
        };
        crew.purse.allow_call(self.walk.settings().budget)?;
        let Repair {
            lost,
            why,
            skipped,
            instead,
            before,
        } = repair;
        let (_, after) = description::observe(&mut self.walk).await?;
        let list = |steps: &[String]| {
            if steps.is_empty() {
                "(none)".to_owned()
            } else {
                steps.join("\n")
            }
        };
        let text = format!(
            "{}\n# Steps done\n{}\n# The recorded step that was lost\n{lost}\nWhy: {why}\n\n# Recorded steps to be left out\n{}\n\n# Steps done instead\n{}",
            describe_test(&self.walk),
            list_steps(self.walk.steps()),
            list(skipped),
            list(instead),
        );
        let properties = json!({
            "why": field("string", "One sentence for a non-coder."),
            "same_route": field("boolean", "Whether this is the same route through a harmlessly changed app."),
        });
        let rule = tool(
            "rule",
            "Give your ruling.",
            properties,
            &["why", "same_route"],
        );
        let asked = ask::<RepairRuling>(
            referee,
            include_str!("prompts/referee-mend.md"),
            text,
            &[before, after],
            rule,
        )
        .await;
        let (ruling, replies) = asked.map_err(out_of_reach)?;
        replies
            .iter()
            .for_each(|reply| self.meter.count(reply, true, &crew.purse));
        Ok(match ruling {
            Some(RepairRuling {
                same_route: true, ..
            }) => Ok(()),
            Some(RepairRuling { why, .. }) => Err(why),
            None => Err(NO_RULING.to_owned()),
        })
    }
}
