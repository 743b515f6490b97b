//! Finds fields in JSON, keeping numbers as they were sent.

use std::collections::HashMap;

use serde_json::Value;
use serde_json::value::RawValue;

/// Why it cannot be said whether a field is there.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FieldError {
    #[error("is not JSON")]
    NotJson,
    #[error("cannot be searched for `{0}`")]
    NotUnderstood(String),
    #[error("has no `{0}` that the path could go on from")]
    NoParent(String),
    #[error("has nothing there that could hold `{0}`")]
    WrongShape(String),
}

/// The field at a path such as `items[0].id`: a string's content, or any other value as it is written.
/// `length` counts a list, and a negative index counts from its end. `None` if only the last step finds nothing.
pub fn json_field(json: &str, path: &str) -> Result<Option<String>, FieldError> {
    let root: &RawValue = serde_json::from_str(json.trim_start_matches('\u{feff}'))
        .map_err(|_| FieldError::NotJson)?;
    let path = path.trim();
    let mut rest = path
        .strip_prefix('$')
        .filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        .unwrap_or(path);
    let mut value = root;
    while !matches!(rest, "" | ".") {
        let fields = serde_json::from_str::<HashMap<String, &RawValue>>(value.get());
        // A key may itself hold dots.
        let whole = rest.strip_prefix('.').unwrap_or(rest);
        if let Some(field) = fields.as_ref().ok().and_then(|fields| fields.get(whole)) {
            value = field;
            break;
        }
        let not_understood = || FieldError::NotUnderstood(path.to_owned());
        let (key, after) = first_key(whole).ok_or_else(not_understood)?;
        let wrong_shape = || FieldError::WrongShape(key.name.to_owned());
        let next = match fields {
            Ok(fields) => fields.get(key.name).copied(),
            Err(_) => {
                let items: Vec<&RawValue> =
                    serde_json::from_str(value.get()).map_err(|_| wrong_shape())?;
                if whole == "length" {
                    return Ok(Some(items.len().to_string()));
                }
                let index: isize = key.name.parse().map_err(|_| wrong_shape())?;
                let start = if index < 0 { items.len() } else { 0 };
                let index = start.checked_add_signed(index);
                index.and_then(|index| items.get(index)).copied()
            }
        };
        (value, rest) = match next {
            Some(next) => (next, after),
            None if !key.is_literal => return Err(not_understood()),
            None if after.is_empty() => return Ok(None),
            None => return Err(FieldError::NoParent(key.name.to_owned())),
        };
    }
    let written = value.get();
    Ok(Some(
        serde_json::from_str(written).unwrap_or_else(|_| written.to_owned()),
    ))
}

struct Key<'a> {
    name: &'a str,
    /// False where another path language would read it as a wildcard, filter or path of its own.
    is_literal: bool,
}

/// The `id`, `[0]` or `['id']` that starts the path, and the rest.
fn first_key(path: &str) -> Option<(Key<'_>, &str)> {
    for (open, close) in [("['", "']"), ("[\"", "\"]")] {
        if let Some(inner) = path.strip_prefix(open) {
            let (name, rest) = inner.split_once(close)?;
            let is_literal = !name.contains(['\'', '"']);
            return Some((Key { name, is_literal }, rest));
        }
    }
    let (name, rest) = match path.strip_prefix('[') {
        Some(inner) => inner.split_once(']')?,
        None => path.split_at(path.find(['.', '[']).unwrap_or(path.len())),
    };
    let is_literal = is_plain(name);
    (!name.is_empty()).then_some((Key { name, is_literal }, rest))
}

fn is_plain(key: &str) -> bool {
    let key = key.trim_start_matches(['$', '@']);
    key == key.trim()
        && key
            .chars()
            .all(|char| char.is_alphanumeric() || "_- ".contains(char))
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
            ("a[0].token", None),
            ("a[0]['p']", Some("1.50")),
            ("$[\"x.y\"]", Some("null")),
        ] {
            assert_eq!(
                json_field(json, path).unwrap().as_deref(),
                expected,
                "{path}"
            );
        }
        assert_eq!(json_field("<html>", "a"), Err(FieldError::NotJson));
    }

    #[test]
    fn a_path_that_cannot_be_followed_is_not_missing() {
        let json = r#"{"items": [{"password": "x"}], "user": null, "text": "{}"}"#;
        for path in [
            "$..password",
            "items[*].password",
            "items.*.password",
            "items.password",
            "items[].password",
            "items[?(@.password)]",
            "items[0].*",
            "items[0",
            "items[1].password",
            "itmes[0].password",
            "/items/0/password",
            "items | password",
            "user.password",
            "text.password",
        ] {
            assert!(json_field(json, path).is_err(), "{path}");
        }
    }
}
