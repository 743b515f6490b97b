//! The referee's ruling on how a lost step was got past, by a model or by the program.

use serde::Deserialize;
use serde_json::json;

use super::Referee;
use super::ask::{MOST_PICTURES, NO_RULING, ask};
use crate::browser::Jpeg;
use crate::driver::agent::description;
use crate::driver::listing::{describe_test, list_steps};
use crate::driver::meter::out_of_reach;
use crate::model::{field, tool};
use crate::walk::{Stop, Walk};

pub struct StepRepair<'a> {
    pub lost: String,
    pub why: &'a str,
    pub skipped: &'a [String],
    pub instead: &'a [String],
    /// The page where the step was lost.
    pub before: Jpeg,
}

#[derive(Deserialize)]
pub struct RepairRuling {
    pub why: String,
    pub same_route: bool,
}

impl RepairRuling {
    fn refusal(why: &str) -> Self {
        Self {
            why: why.to_owned(),
            same_route: false,
        }
    }
}

impl Referee {
    pub async fn rule_on_repair(
        &mut self,
        walk: &mut Walk,
        repair: StepRepair<'_>,
    ) -> Result<RepairRuling, Stop> {
        let (_, after) = description::observe(walk).await?;
        let list = |steps: &[String]| match steps {
            [] => "(none)".to_owned(),
            steps => steps.join("\n"),
        };
        let text = format!(
            "{}\n# Steps done\n{}\n# The recorded step that was lost\n{}\nWhy: {}\n\n# Recorded steps to be left out\n{}\n\n# Steps done instead\n{}",
            describe_test(walk),
            list_steps(walk.steps()),
            repair.lost,
            repair.why,
            list(repair.skipped),
            list(repair.instead),
        );
        let prompt = include_str!("../prompts/referee-repair.md");
        self.rule_on_route(walk, prompt, text, &[repair.before, after])
            .await
    }

    /// On all that the program changed by itself in one test: a sentence each, and the page where it did.
    pub async fn rule_on_changes(
        &mut self,
        walk: &Walk,
        changes: &[(&str, Option<Jpeg>)],
    ) -> Result<RepairRuling, Stop> {
        let mut pictures: Vec<Jpeg> = Vec::new();
        let mut text = format!(
            "{}\n# Steps done\n{}\n# Changes to rule on\n",
            describe_test(walk),
            list_steps(walk.steps())
        );
        for (sentence, picture) in changes {
            text += &format!("- {sentence}");
            if let Some(picture) = picture.as_ref().filter(|_| pictures.len() < MOST_PICTURES) {
                pictures.push(picture.clone());
                text += &format!(" (picture {})", pictures.len());
            }
            text.push('\n');
        }
        let prompt = include_str!("../prompts/referee-changes.md");
        self.rule_on_route(walk, prompt, text, &pictures).await
    }

    async fn rule_on_route(
        &mut self,
        walk: &Walk,
        prompt: &str,
        text: String,
        pictures: &[Jpeg],
    ) -> Result<RepairRuling, Stop> {
        let Some(model) = &self.model else {
            let why = "a repair needs a referee, and none is set";
            return Ok(RepairRuling::refusal(why));
        };
        self.meter.check_tokens(walk.settings().budget)?;
        let properties = json!({
            "why": field("string", "One sentence for a non-coder."),
            "same_route": field("boolean", "Whether this is the same route through a harmlessly changed app."),
        });
        let required = ["why", "same_route"];
        let rule = tool("rule", "Give your ruling.", properties, &required);
        let ruling = ask(model, &mut self.meter, prompt, text, pictures, rule).await;
        let ruling = ruling.map_err(out_of_reach)?;
        Ok(ruling.unwrap_or_else(|| RepairRuling::refusal(NO_RULING)))
    }
}
