//! The agent's tools. Their steps and checks are the exact-step language, so its one definition describes them.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::model::{Tool, ToolCall, field, tool};
use crate::steps::{actions_reference, checks_reference};

#[derive(Deserialize)]
#[serde(tag = "tool", content = "arguments", rename_all = "snake_case")]
pub enum Request {
    Act {
        steps: Vec<String>,
        #[serde(default)]
        intent: Option<String>,
    },
    Pass {
        validation: usize,
        checks: Vec<String>,
        #[serde(default)]
        looks: Option<Vec<String>>,
        #[serde(default)]
        more_to_come: Option<bool>,
    },
    Fail {
        validation: usize,
        saw: String,
        #[serde(default)]
        checks: Option<Vec<String>>,
    },
    Search {
        words: String,
    },
    Done {
        #[serde(default)]
        resume_at: Option<usize>,
    },
    GiveUp {
        why: String,
    },
}

impl Request {
    pub fn read(call: &ToolCall) -> Result<Self, String> {
        let arguments = call
            .arguments
            .as_ref()
            .map_err(|error| format!("the arguments are not valid JSON: {error}"))?;
        Self::deserialize(json!({ "tool": call.name, "arguments": arguments }))
            .map_err(|error| error.to_string())
    }
}

fn lines(description: &str) -> Value {
    json!({ "type": "array", "items": { "type": "string" }, "description": description })
}

/// The same in every call of every test, so that providers can cache it.
pub fn agent_tools() -> Vec<Tool> {
    let number = || field("integer", "The validation's number.");
    vec![
        tool(
            "act",
            format!(
                "Do steps in order, stopping at the first that cannot be done. The steps:\n{}",
                actions_reference()
            ),
            json!({ "intent": field("string", "What these steps are for, in a few words."), "steps": lines("One step each.") }),
            &["steps"],
        ),
        tool(
            "pass",
            format!(
                "Claim that a validation is true now. The program evaluates your checks, then a referee rules. The checks:\n{}",
                checks_reference()
            ),
            json!({
                "validation": number(),
                "checks": lines("Checks that together prove the whole validation."),
                "looks": lines("Only if the validation is about appearance: the elements whose look is to be judged."),
                "more_to_come": field("boolean", "True if this is evidence for one moment of several. The validation stays open, and the last claim settles it."),
            }),
            &["validation", "checks"],
        ),
        tool(
            "fail",
            "Report that the app contradicts a validation. A referee rules.",
            json!({
                "validation": number(),
                "saw": field("string", "One sentence for a non-coder: what the app did instead."),
                "checks": lines("Checks that would hold if the app were right."),
            }),
            &["validation", "saw", "checks"],
        ),
        tool(
            "search",
            "Find words on a page that was too big to show whole.",
            json!({ "words": field("string", "Words that one line holds.") }),
            &["words"],
        ),
        tool(
            "done",
            "Say that your task is complete.",
            json!({ "resume_at": field("integer", "Only when repairing a recording: the number of the recorded step to go on with.") }),
            &[],
        ),
        tool(
            "give_up",
            "Stop, because the instructions cannot be followed. Open validations stay unresolved.",
            json!({ "why": field("string", "The obstacle, for a non-coder.") }),
            &["why"],
        ),
    ]
}
