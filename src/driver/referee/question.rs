//! What a referee is asked about one validation, and its answer.

use std::fmt::Write;

use serde::Deserialize;
use serde_json::json;

use super::ask::{MOST_PICTURES, NO_RULING, ask};
use crate::browser::Jpeg;
use crate::driver::listing::{list_checks, with_the_language};
use crate::driver::meter::Meter;
use crate::model::{Model, ModelError, field, tool};
use crate::outcome::CheckResult;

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
    pub checks_prove_it: bool,
    #[serde(default)]
    pub instructions_remain: Option<bool>,
    #[serde(default)]
    pub instructions_left: Option<String>,
}

impl Ruling {
    /// What the referee says is still to do.
    pub fn still_to_do(&self) -> Option<String> {
        let left = self.instructions_left.clone();
        left.filter(|_| self.instructions_remain == Some(true))
    }

    pub fn allows_a_pass(&self) -> bool {
        self.validation_is == Judgement::True && self.checks_prove_it
    }
}

/// What a referee is shown of one validation.
pub struct Question {
    pub test: String,
    pub steps: String,
    pub validation: String,
    pub other_verdicts: String,
    pub checks: String,
    pub earlier: Vec<CheckResult>,
    pub cautions: Vec<String>,
    pub page: String,
    /// Each with its caption.
    pub pictures: Vec<(String, Jpeg)>,
}

impl Question {
    /// A referee that makes no ruling has not agreed.
    pub async fn put_to(self, model: &Model, meter: &mut Meter) -> Result<Ruling, ModelError> {
        let Self {
            test,
            steps,
            validation,
            other_verdicts,
            checks,
            earlier,
            cautions,
            page,
            pictures,
        } = self;
        let mut text = format!(
            "{test}\n# Steps done\n{steps}\n# The validation to rule on\n{validation}\n\n# Checks, as the program evaluated them\n{checks}"
        );
        if !other_verdicts.is_empty() {
            let _ = write!(text, "\n# The other validations\n{other_verdicts}");
        }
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
        let _ = write!(
            text,
            "\n# The page now, and the newest emails and downloads\n{page}\n"
        );
        let (captions, pictures): (Vec<String>, Vec<Jpeg>) =
            pictures.into_iter().take(MOST_PICTURES).unzip();
        for (place, caption) in (1..).zip(captions) {
            let _ = writeln!(text, "Picture {place}: {caption}.");
        }
        let properties = json!({
            "why": field("string", "One or two sentences for a non-coder. If you object, say what is missing."),
            "validation_is": { "type": "string", "enum": ["true", "false", "unknown"] },
            "checks_prove_it": field("boolean", "Whether the checks would stop holding if the validation stopped being true."),
            "instructions_remain": field("boolean", "Whether any of the test's instructions are still to do."),
            "instructions_left": field("string", "If so, which."),
        });
        let rule = tool(
            "rule",
            "Give your ruling.",
            properties,
            &["why", "validation_is", "checks_prove_it"],
        );
        let prompt = &with_the_language(include_str!("../prompts/referee.md"));
        let ruling = ask(model, meter, prompt, text, &pictures, rule).await?;
        Ok(ruling.unwrap_or_else(|| Ruling {
            why: NO_RULING.to_owned(),
            ..Ruling::default()
        }))
    }
}
