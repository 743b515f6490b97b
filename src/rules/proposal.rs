//! What the designing model answers with, before any of it is trusted.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::model::Tool;

pub const TOOL_NAME: &str = "submit_design";

pub fn tool() -> Tool {
    Tool {
        name: TOOL_NAME,
        description: "Hand in the flows, cases and questions for the rules asked for.".to_owned(),
        parameters: serde_json::from_str(include_str!("prompts/design-tool.json"))
            .expect("the schema is JSON"),
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Flow {
    pub name: String,
    pub instructions: String,
}

#[derive(Debug, Deserialize)]
pub struct Case {
    pub title: String,
    pub cites: Vec<Cite>,
    pub technique: Technique,
    pub preconditions: String,
    #[serde(default)]
    pub mailboxes: Vec<String>,
    #[serde(default)]
    pub before: Vec<String>,
    pub entry_url: String,
    pub instructions: String,
    pub validations: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Cite {
    pub rule: String,
    pub words: String,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Technique {
    EquivalenceClasses,
    BoundaryValues,
    DecisionTable,
    StateTransition,
}

impl Technique {
    pub fn words(self) -> &'static str {
        match self {
            Self::EquivalenceClasses => "equivalence classes",
            Self::BoundaryValues => "boundary values",
            Self::DecisionTable => "decision table",
            Self::StateTransition => "state transition",
        }
    }
}

#[derive(Debug, Deserialize)]
pub struct Question {
    pub rule: String,
    pub question: String,
    pub blocks: Vec<String>,
    #[serde(default)]
    pub repeats: String,
}

#[derive(Debug, Deserialize)]
pub struct Untestable {
    pub rule: String,
    pub why: String,
}

/// Each entry of a list by itself, so that a malformed one does not spoil the others.
pub fn entries<T: DeserializeOwned>(arguments: &Value, list: &str) -> Vec<Result<T, String>> {
    // Some models send a nested list as JSON text.
    let unpacked = (arguments[list].as_str()).and_then(|text| serde_json::from_str(text).ok());
    let items = match unpacked.unwrap_or_else(|| arguments[list].clone()) {
        Value::Null => Vec::new(),
        Value::Array(items) => items,
        _ => return vec![Err(format!("`{list}` is not a list"))],
    };
    let read = |(mut item, number): (Value, usize)| {
        if let Some(fields) = item.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        serde_json::from_value(item).map_err(|error| format!("entry {number} of `{list}`: {error}"))
    };
    items.into_iter().zip(1..).map(read).collect()
}
