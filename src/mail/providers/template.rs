//! Templates: one that the provider keeps arrives as its name and values, and one in the request is filled in.

use regex::{Captures, Regex};
use serde_json::{Map, Value};

use super::compose::Content;
use super::{Answer, Refusal};
use crate::mail::links_in_text;
use crate::mail::message::MAX_MAIL_BYTES;
use crate::mail::page::escaped;

/// A value without JSON's quotes.
pub fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// A line for the name, and one for each value.
pub fn described(name: &str, values: &Map<String, Value>) -> Answer<String> {
    let mut text = format!("Template: {name}\n\n");
    for (key, value) in values {
        add_lines(&mut text, key, value)?;
    }
    Ok(text)
}

fn add_lines(text: &mut String, key: &str, value: &Value) -> Answer<()> {
    match value {
        Value::Object(fields) => fields
            .iter()
            .try_for_each(|(inner, value)| add_lines(text, &format!("{key}.{inner}"), value)),
        Value::Array(items) => (1..)
            .zip(items)
            .try_for_each(|(number, item)| add_lines(text, &format!("{key}.{number}"), item)),
        // A key is repeated for all that stands under it.
        _ if text.len() > MAX_MAIL_BYTES => Err(Refusal::too_large("a mail", MAX_MAIL_BYTES)),
        _ => {
            // A number does not say what its value is, so a code must stand out by itself.
            let is_numbered = key.bytes().all(|byte| byte.is_ascii_digit());
            let gap = if is_numbered { ":\n" } else { ": " };
            text.extend([key, gap, &plain(value), "\n"]);
            Ok(())
        }
    }
}

impl Content {
    /// Takes the place of both bodies. A link's text starts with its key, so that a step can pick it by that.
    pub fn with_template(self, name: &str, values: &Map<String, Value>) -> Answer<Self> {
        let text = described(name, values)?;
        let lines: String = text.lines().map(html_line).collect();
        Ok(Self {
            subject: match self.subject.as_str() {
                "" => format!("Template {name}"),
                _ => self.subject,
            },
            html: Some(format!("<div style=\"white-space:pre-wrap\">{lines}</div>")),
            text: Some(text),
            ..self
        })
    }

    /// Replaces each match in the subject and the bodies for which there is a value.
    pub fn filled(
        self,
        placeholder: &Regex,
        value_of: impl Fn(&Captures<'_>) -> Option<String>,
    ) -> Answer<Self> {
        let fill = |text: String| {
            let mut added = 0;
            let filled = placeholder.replace_all(&text, |found: &Captures<'_>| {
                if added > MAX_MAIL_BYTES {
                    return String::new();
                }
                let value = value_of(found).unwrap_or_else(|| found[0].to_owned());
                added += value.len();
                value
            });
            if added > MAX_MAIL_BYTES {
                return Err(Refusal::too_large("a mail", MAX_MAIL_BYTES));
            }
            Ok(filled.into_owned())
        };
        Ok(Self {
            subject: fill(self.subject)?,
            text: self.text.map(fill).transpose()?,
            html: self.html.map(fill).transpose()?,
            ..self
        })
    }
}

fn html_line(line: &str) -> String {
    match &links_in_text(line)[..] {
        [link] if line.ends_with(&link.url) => {
            format!("<a href=\"{}\">{}</a>\n", escaped(&link.url), escaped(line))
        }
        _ => escaped(line) + "\n",
    }
}
