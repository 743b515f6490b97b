//! The referee's ruling on how a model got past a recorded step that was lost.

use serde::Deserialize;
use serde_json::json;

use super::Referee;
use super::ask::{NO_RULING, ask};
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
        let Some(model) = &self.model else {
            let why = "a repair needs a referee, and none is set";
            return Ok(RepairRuling::refusal(why));
        };
        self.meter.check_tokens(walk.settings().budget)?;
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
        let properties = json!({
            "why": field("string", "One sentence for a non-coder."),
            "same_route": field("boolean", "Whether this is the same route through a harmlessly changed app."),
        });
        let required = ["why", "same_route"];
        let rule = tool("rule", "Give your ruling.", properties, &required);
        let prompt = include_str!("../prompts/referee-repair.md");
        let pictures = [repair.before, after];
        let ruling = ask(model, &mut self.meter, prompt, text, &pictures, rule).await;
        let ruling = ruling.map_err(out_of_reach)?;
        Ok(ruling.unwrap_or_else(|| RepairRuling::refusal(NO_RULING)))
    }
}
