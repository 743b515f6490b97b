//! The agent's tools. Their steps and checks are the exact-step language, which the system prompt lists.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::model::{Tool, ToolCall, field, tool};

#[derive(Deserialize)]
#[serde(tag = "tool", content = "arguments", rename_all = "snake_case")]
pub enum Request {
    Act {
        steps: Vec<String>,
        #[serde(default)]
        intent: Option<String>,
    },
    Pass {
        #[serde(flatten)]
        claim: Claim,
        #[serde(default)]
        more_to_come: Option<bool>,
    },
    Fail {
        #[serde(flatten)]
        claim: Claim,
        saw: String,
    },
    CannotCheck {
        validation: usize,
        because: String,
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

/// The evidence that is offered for a pass or a fail.
#[derive(Deserialize)]
pub struct Claim {
    pub validation: usize,
    #[serde(default)]
    pub checks: Option<Vec<String>>,
    #[serde(default)]
    pub looks: Option<Vec<String>>,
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
    let number = || json!({ "type": "integer" });
    let looks = || lines("Only for appearance: the elements to judge.");
    vec![
        tool(
            "act",
            "Do steps in order.",
            json!({ "intent": field("string", "What for, in a few words."), "steps": lines("One step each.") }),
            &["steps"],
        ),
        tool(
            "pass",
            "Claim that a validation is true. The program evaluates the checks, then a referee rules.",
            json!({
                "validation": number(),
                "checks": lines("Empty to settle on those already kept."),
                "looks": looks(),
                "more_to_come": field("boolean", "Keep this evidence, and leave the validation open."),
            }),
            &["validation", "checks"],
        ),
        tool(
            "fail",
            "Claim that the app contradicts a validation. A referee rules.",
            json!({
                "validation": number(),
                "saw": field("string", "What the app did instead, for a non-coder."),
                "checks": lines("Checks that would hold if the app were right."),
                "looks": looks(),
            }),
            &["validation", "saw", "checks"],
        ),
        tool(
            "cannot_check",
            "Leave one validation unresolved, and go on.",
            json!({ "validation": number(), "because": { "type": "string" } }),
            &["validation", "because"],
        ),
        tool(
            "search",
            "Find words on a page too big to show whole.",
            json!({ "words": { "type": "string" } }),
            &["words"],
        ),
        tool(
            "done",
            "Your task is complete.",
            json!({ "resume_at": field("integer", "Only in a repair: the recorded step to go on with.") }),
            &[],
        ),
        tool(
            "give_up",
            "The instructions cannot be followed.",
            json!({ "why": field("string", "For a non-coder.") }),
            &["why"],
        ),
    ]
}
