//! Finds fields in JSON, keeping numbers as they were sent.

use std::collections::HashMap;

use serde_json::Value;
use serde_json::value::RawValue;

/// The field at a path such as `items[0].id`: a string's content, or any other value as it is written.
/// `length` counts a list, and a negative index counts from its end.
pub fn json_field(json: &str, path: &str) -> serde_json::Result<Option<String>> {
    let root: &RawValue = serde_json::from_str(json.trim_start_matches('\u{feff}'))?;
    let path = path.trim();
    let path = path
        .strip_prefix('$')
        .filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        .unwrap_or(path);
    Ok(descend(root, path))
}

fn descend(value: &RawValue, path: &str) -> Option<String> {
    let path = path.trim_start_matches(['.', '[', ']']);
    if path.is_empty() {
        return Some(serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().to_owned()));
    }
    let (key, rest) = path.split_at(path.find(['.', '[', ']']).unwrap_or(path.len()));
    if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(value.get()) {
        if path == "length" {
            return Some(items.len().to_string());
        }
        let index = match key.strip_prefix('-') {
            Some(from_end) => items.len().checked_sub(from_end.parse().ok()?)?,
            None => key.parse().ok()?,
        };
        return descend(items.get(index)?, rest);
    }
    let fields: HashMap<String, &RawValue> = serde_json::from_str(value.get()).ok()?;
    // A key may itself hold dots.
    match fields.get(path) {
        Some(whole) => descend(whole, ""),
        None => descend(fields.get(key)?, rest),
    }
}

/// Every string in the JSON without its escapes, one a line; nothing if it is not JSON.
pub fn json_strings(json: &str) -> String {
    let mut strings = String::new();
    let mut waiting: Vec<Value> = serde_json::from_str(json).into_iter().collect();
    while let Some(value) = waiting.pop() {
        match value {
            Value::String(text) => strings.extend([&text, "\n|\n"]),
            Value::Array(items) => waiting.extend(items),
            Value::Object(fields) => waiting.extend(fields.into_iter().map(|(_, value)| value)),
            _ => {}
        }
    }
    strings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_reach_fields_as_they_were_sent() {
        let json = r#"{"a": [{"id": 12345678901234567890123, "p": 1.50}, "\u20ac"], "x.y": null}"#;
        for (path, expected) in [
            ("a[0].id", Some("12345678901234567890123")),
            ("$.a.0.p", Some("1.50")),
            ("a[-1]", Some("€")),
            ("a.length", Some("2")),
            ("x.y", Some("null")),
            ("a[2]", None),
            ("A", None),
        ] {
            assert_eq!(
                json_field(json, path).unwrap().as_deref(),
                expected,
                "{path}"
            );
        }
        assert!(json_field("<html>", "a").is_err());
    }
}
