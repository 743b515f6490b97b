//! Reads the text of the settings file.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::{Spanned, Value};

use super::catalog::{self, Catalog};
use super::merge::{Given, Origin, SettingsError};
use super::table::{SETTINGS, Setting, Shape};

pub const SETTINGS_FILE: &str = "proofwalk.toml";

/// The setting that picks an environment, and the key of their sections.
const ENVIRONMENT: &str = "env";

type Entries = BTreeMap<Spanned<String>, Value>;

/// The settings at the top of the file.
pub fn read_settings_file(text: &str) -> Result<Vec<Given>, SettingsError> {
    let (text, mut entries) = parse(text)?;
    entries.retain(|key, value| {
        !catalog::takes(key.get_ref(), value) && !holds_environments(key.get_ref(), value)
    });
    read_entries(&text, entries)
}

/// The settings of each `[env.NAME]` section.
pub fn read_environments(text: &str) -> Result<BTreeMap<String, Vec<Given>>, SettingsError> {
    #[derive(Deserialize)]
    struct Sections {
        env: BTreeMap<String, Entries>,
    }
    let (text, entries) = parse(text)?;
    let Some((key, _)) = entries
        .iter()
        .find(|(key, value)| holds_environments(key.get_ref(), value))
    else {
        return Ok(BTreeMap::new());
    };
    let sections: Sections = toml::from_str(&text).map_err(|_| SettingsError::BadFile {
        line: line_at(&text, key.span().start),
        problem: "an environment needs a name".to_owned(),
        fix: "write [env.staging], and its settings below that".to_owned(),
    })?;
    let read = |(name, entries): (String, Entries)| {
        let is_shared = |key: &str, value| catalog::takes(key, value) || key == ENVIRONMENT;
        if let Some((key, _)) = entries
            .iter()
            .find(|(key, value)| is_shared(key.get_ref(), value))
        {
            return Err(SettingsError::BadFile {
                line: line_at(&text, key.span().start),
                problem: format!("{key} cannot stand in an environment"),
                fix: "move it out of this section; a probe's address can differ by holding {env.NAME}".to_owned(),
            });
        }
        Ok((name, read_entries(&text, entries)?))
    };
    sections.env.into_iter().map(read).collect()
}

fn holds_environments(key: &str, value: &Value) -> bool {
    key == ENVIRONMENT && value.is_table()
}

fn read_entries(text: &str, entries: Entries) -> Result<Vec<Given>, SettingsError> {
    let mut entries: Vec<_> = entries.into_iter().collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    let mut given: Vec<Given> = Vec::new();
    for (key, value) in entries {
        let line = line_at(text, key.span().start);
        let refusal = |problem, fix| SettingsError::BadFile { line, problem, fix };
        let key = key.get_ref();
        let is_section = |setting: &Setting| value.is_table() && setting.name != "header";
        let Some(setting) = SETTINGS
            .iter()
            .find(|setting| letters(setting.name) == letters(key) && !is_section(setting))
        else {
            return Err(refusal(
                format!("{key:?} is not a setting"),
                suggestion(key, &value),
            ));
        };
        if given.iter().any(|other| other.setting.name == setting.name) {
            return Err(refusal(
                format!("{} is set twice", setting.name),
                "keep one of them".to_owned(),
            ));
        }
        let values = match (&value, setting.shape) {
            (Value::Array(entries), Shape::Many(_)) => entries.iter().map(scalar).collect(),
            (Value::Table(headers), _) => {
                // Else a setting typed below `[header]` would be sent to the app.
                if let Some(stray) = headers.keys().find(|name| catalog::is_top_level(name)) {
                    return Err(refusal(
                        format!("{stray} stands among the headers"),
                        "move it above this line".to_owned(),
                    ));
                }
                headers
                    .iter()
                    .map(|(name, value)| Some(format!("{name}: {}", scalar(value)?)))
                    .collect()
            }
            _ => scalar(&value).map(|value| vec![value]),
        };
        let mut values: Vec<String> = values.ok_or_else(|| {
            refusal(
                format!("{} does not take this kind of value", setting.name),
                "write one value, in quotes if it is text".to_owned(),
            )
        })?;
        values.retain(|value| !value.trim().is_empty());
        given.push(Given {
            setting,
            origin: Origin::File { line },
            values,
        });
    }
    Ok(given)
}

/// What the file alone can give: the probes that tests may use, and the protected sites.
pub fn read_catalog(text: &str) -> Result<Catalog, SettingsError> {
    let (text, entries) = parse(text)?;
    let sections = entries
        .iter()
        .filter(|(key, value)| catalog::takes(key.get_ref(), value))
        .map(|(key, value)| {
            (
                key.get_ref().as_str(),
                value,
                line_at(&text, key.span().start),
            )
        });
    Catalog::read(sections.collect())
}

/// Parses the text; failing that, the text without a word processor's quotes and spaces or a chat's fence.
fn parse(text: &str) -> Result<(String, Entries), SettingsError> {
    let error = match toml::from_str(text) {
        Ok(entries) => return Ok((text.to_owned(), entries)),
        Err(error) => error,
    };
    let plain = text
        .replace(['“', '”'], "\"")
        .replace(['‘', '’'], "'")
        .replace('\u{a0}', " ");
    let unfenced = plain
        .lines()
        .map(|line| if line.starts_with("```") { "" } else { line });
    let plain = unfenced.collect::<Vec<_>>().join("\n");
    match toml::from_str(&plain) {
        Ok(entries) => Ok((plain, entries)),
        Err(_) => Err(SettingsError::BadFile {
            line: line_at(text, error.span().map_or(0, |span| span.start)),
            problem: error.message().to_owned(),
            fix: "write each setting once, as name = \"value\"; a path with backslashes goes in 'single quotes'".to_owned(),
        }),
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count()
        + 1
}

fn letters(name: &str) -> String {
    name.to_lowercase().replace(['-', '_', ' '], "")
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Integer(number) => Some(number.to_string()),
        Value::Float(number) => Some(number.to_string()),
        Value::Boolean(switch) => Some(switch.to_string()),
        _ => None,
    }
}

fn suggestion(key: &str, value: &Value) -> String {
    let key = letters(key);
    let likeness = |setting: &Setting| {
        let name = letters(setting.name);
        let is_part = setting.name.split('-').any(|word| word == key);
        strsim::normalized_damerau_levenshtein(&name, &key).max(if is_part { 0.65 } else { 0.0 })
    };
    let nearest = SETTINGS
        .iter()
        .rev()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest.filter(|setting| likeness(setting) > 0.6) {
        _ if value.is_table() && key != "headers" => {
            "remove this line; settings have no sections but [env.NAME], and their keys are the flags' names. Probes go under [databases], [queries], [programs] and [addresses]"
                .to_owned()
        }
        _ if key.ends_with("key") => {
            "put a model's key in its provider's environment variable, not in this file".to_owned()
        }
        Some(setting) => format!("write {}", setting.name),
        None => "use a name that `proofwalk run --help` lists as a setting, without its dashes"
            .to_owned(),
    }
}
