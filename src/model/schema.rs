//! Describes a tool and its arguments.

use serde_json::{Value, json};

use super::Tool;

/// A flat schema: several providers refuse anything more.
pub fn tool(
    name: &'static str,
    description: impl Into<String>,
    properties: Value,
    required: &[&str],
) -> Tool {
    Tool {
        name,
        description: description.into(),
        parameters: json!({ "type": "object", "properties": properties, "required": required }),
    }
}

pub fn field(kind: &str, description: &str) -> Value {
    json!({ "type": kind, "description": description })
}
