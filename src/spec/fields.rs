//! Reads the values of the one-line fields.

use std::sync::LazyLock;

use regex::Regex;

use super::error::Fault;
use super::labels::Field;
use super::sections::Section;
use super::typography::{tidy, unwrapped};
use crate::basics::pattern;
use crate::config::{names_host, web_address};
use crate::steps::Text;

static LINK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\[[^\]]*\]\(\s*<?(.+?)>?(?:\s+"[^"]*")?\s*\)$"#));

/// A field's value, or one entry of it.
pub struct Value {
    pub line: usize,
    pub text: String,
}

impl Value {
    pub fn fault(&self, problem: impl Into<String>, fix: impl Into<String>) -> Fault {
        Fault::new(self.line, &self.text, problem, fix)
    }
}

/// A value without the quotes, brackets, link or full stop around it.
pub fn bare(text: &str) -> String {
    let text = tidy(text);
    let mut text = text.as_str();
    loop {
        let stopped = text
            .strip_suffix(['.', ',', ';'])
            .filter(|rest| !rest.ends_with('.'));
        let mut inner = unwrapped(stopped.unwrap_or(text));
        if let Some(address) = LINK.captures(inner).and_then(|link| link.get(1)) {
            inner = address.as_str();
        }
        for (open, close) in [('"', '"'), ('\'', '\''), ('<', '>')] {
            let enclosed = inner
                .strip_prefix(open)
                .and_then(|rest| rest.strip_suffix(close));
            inner = enclosed
                .filter(|rest| !rest.contains(close))
                .unwrap_or(inner)
                .trim();
        }
        if inner == text {
            return text.to_owned();
        }
        text = inner;
    }
}

/// The entries of `a, b; c` or `[a, b]`.
pub fn pieces(text: &str) -> Vec<String> {
    let listed = text
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'));
    let entries = listed.unwrap_or(text).split([',', ';']).map(bare);
    entries.filter(|entry| !entry.is_empty()).collect()
}

pub fn is_file_name(name: &str) -> bool {
    let has_extension = [".md", ".markdown", ".txt"]
        .iter()
        .any(|end| name.to_lowercase().ends_with(end));
    has_extension || (!name.contains(' ') && name.contains(char::is_alphabetic))
}

/// All entries of a field that may be repeated. `none` is no entry.
pub fn list(sections: &[Section], field: Field) -> Vec<Value> {
    let sections = sections.iter().filter(|section| section.field == field);
    let mut values: Vec<Value> = Vec::new();
    for section in sections {
        for entry in section.lines.chunk_by(|_, line| !line.is_bullet()) {
            let texts: Vec<&str> = entry.iter().map(|line| line.text.as_str()).collect();
            let text = texts.join(" ");
            let mut names = pieces(&text);
            // A rule may be written out, commas and all.
            if field == Field::Rules && names.iter().any(|name| name.split(' ').count() > 2) {
                names = vec![tidy(&text)];
            }
            names.retain(|name| !["none", "n/a", "-"].contains(&name.to_lowercase().as_str()));
            values.extend(names.into_iter().map(|text| Value {
                line: entry[0].number,
                text,
            }));
        }
    }
    values
}

/// The distinct entries of `Tags` or `Rules`.
pub fn names(sections: &[Section], field: Field) -> Vec<String> {
    let mut names = Vec::new();
    for value in list(sections, field) {
        if !names.contains(&value.text) {
            names.push(value.text);
        }
    }
    names
}

/// The value of a field that a test has at most once.
pub fn single(sections: &[Section], field: Field) -> Result<Option<Value>, Fault> {
    let mut found: Option<Value> = None;
    let mut is_past_validations = false;
    for section in sections {
        is_past_validations |= found.is_some() && section.field == Field::Validations;
        let Some(first) = section.lines.first().filter(|_| section.field == field) else {
            continue;
        };
        let texts: Vec<&str> = section
            .lines
            .iter()
            .map(|line| line.text.as_str())
            .collect();
        let value = Value {
            line: first.number,
            text: bare(&texts.join(" ")),
        };
        let starts_another_test = field == Field::EntryUrl && is_past_validations;
        match &found {
            Some(earlier) if earlier.text != value.text || starts_another_test => {
                return Err(value.fault(
                    format!(
                        "`{}` was already given on line {}",
                        field.label(),
                        earlier.line
                    ),
                    "keep one of them; a second test needs a file of its own",
                ));
            }
            Some(_) => {}
            None => found = Some(value),
        }
    }
    Ok(found)
}

/// A field that is also a setting, read as the setting is.
pub fn setting<T>(
    sections: &[Section],
    field: Field,
    parse: fn(&str) -> Result<T, &'static str>,
) -> Result<Option<T>, Fault> {
    let read = |value: Value| {
        let problem = format!("`{}` is not a {}", value.text, field.label().to_lowercase());
        parse(&value.text).map_err(|expected| value.fault(problem, format!("write {expected}")))
    };
    single(sections, field)?.map(read).transpose()
}

pub fn entry_url(value: &Value) -> Result<Text, Fault> {
    let text = value.text.as_str();
    let refusal = || {
        value.fault(
            format!("`{text}` is not a web address"),
            "write only a path such as `/signup`, or a whole address such as `https://app.example.test/signup`; a space in it is `%20`",
        )
    };
    let is_blank = |c: char| c.is_whitespace() || c.is_control();
    if text.is_empty() || text.contains(is_blank) || text.contains('\\') {
        return Err(refusal());
    }
    let start = text.split(['/', '?', '#']).next().unwrap_or_default();
    let has_scheme = start.ends_with(':');
    if text.starts_with('{') || !(start.contains(':') || names_host(start)) {
        return Ok(Text(text.to_owned()));
    }
    // The address is kept as typed, since parsing would escape the braces of its placeholders.
    if has_scheme && text.contains('{') && text.to_lowercase().starts_with("http") {
        return Ok(Text(text.to_owned()));
    }
    let address = web_address(text).map_err(|_| refusal())?;
    Ok(Text(match has_scheme {
        true => text.to_owned(),
        false => format!("{}://{text}", address.scheme()),
    }))
}
