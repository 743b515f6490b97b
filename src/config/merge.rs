//! Merges what flags, variables and the settings file give.

use std::fmt;

use super::file::SETTINGS_FILE;
use super::settings::Settings;
use super::table::{SETTINGS, Setting, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Flag,
    Variable,
    File { line: usize },
}

/// A setting as the user typed it.
#[derive(Clone)]
pub struct Given {
    pub setting: &'static Setting,
    pub origin: Origin,
    pub values: Vec<String>,
}

/// Leaves out the values, which may be secrets.
impl fmt::Debug for Given {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.place())
    }
}

/// No message holds a secret, nor a line of the settings file, which may have one.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("{place}: {value} cannot be used\n  fix: write {expected}")]
    BadValue {
        place: String,
        value: String,
        expected: &'static str,
    },
    #[error("{SETTINGS_FILE}:{line}: {problem}\n  fix: {fix}")]
    BadFile {
        line: usize,
        problem: String,
        fix: String,
    },
    #[error("{SETTINGS_FILE} has no environment {name:?}\n  fix: {}", other_environments(.known))]
    NoEnvironment { name: String, known: Vec<String> },
    #[error("{SETTINGS_FILE} cannot be read: {0}")]
    Unreadable(std::io::Error),
}

fn other_environments(known: &[String]) -> String {
    match known {
        [] => "add a section such as [env.staging], with its settings below it".to_owned(),
        known => format!("choose one of {}", known.join(", ")),
    }
}

pub fn read_environment(variable: impl Fn(&str) -> Option<String>) -> Vec<Given> {
    let read = |setting: &'static Setting| {
        let text = variable(&setting.variable()).filter(|text| !text.trim().is_empty())?;
        let values = match setting.shape {
            Shape::Many(_) => text
                .lines()
                .filter(|line| !line.trim().is_empty())
                .map(str::to_owned)
                .collect(),
            _ => vec![text],
        };
        Some(Given {
            setting,
            origin: Origin::Variable,
            values,
        })
    };
    SETTINGS.iter().filter_map(read).collect()
}

/// The first mention of a setting wins, and the others are not read.
pub fn merge(given: &[Given]) -> Result<Settings, SettingsError> {
    let mut settings = Settings::default();
    for setting in SETTINGS {
        let Some(winner) = given
            .iter()
            .find(|given| given.setting.name == setting.name)
        else {
            continue;
        };
        if winner.origin == Origin::Flag && !["base-url", "env"].contains(&setting.name) {
            settings
                .flags
                .extend(winner.values.iter().map(|value| winner.as_a_flag(value)));
        }
        for value in &winner.values {
            let value = value.trim();
            let applied = if value.is_empty() {
                Err("a value, or leave the setting out")
            } else if value.contains(char::is_control) {
                Err("it on one line, and a path with backslashes in 'single quotes'")
            } else {
                (setting.apply)(&mut settings, value)
            };
            applied.map_err(|expected| winner.refusal(value, expected))?;
        }
    }
    Ok(settings)
}

impl Given {
    fn place(&self) -> String {
        match self.origin {
            Origin::Flag => format!("--{}", self.setting.name),
            Origin::Variable => self.setting.variable(),
            Origin::File { line } => format!("{SETTINGS_FILE}:{line}: {}", self.setting.name),
        }
    }

    fn as_a_flag(&self, value: &str) -> String {
        let name = self.setting.name;
        let is_plain = match name {
            "start-app" => !["=", "key", "pass", "secret", "token"]
                .iter()
                .any(|sign| value.to_lowercase().contains(sign)),
            _ => url::Url::parse(value).is_ok_and(|url| url.has_host()),
        };
        let is_secret = value.contains(['@', '?']) || (self.setting.is_secret && !is_plain);
        match self.setting.shape {
            Shape::Switch => format!("--{name}"),
            _ if is_secret => format!("--{name} \"${}\"", self.setting.variable()),
            _ => format!("--{name} {}", crate::basics::shell_word(value)),
        }
    }

    fn refusal(&self, value: &str, expected: &'static str) -> SettingsError {
        // Any address can carry a password or a token.
        let is_secret = self.setting.is_secret || value.contains(['@', '?']);
        SettingsError::BadValue {
            place: self.place(),
            value: if is_secret {
                "its value".to_owned()
            } else {
                format!("{value:?}")
            },
            expected,
        }
    }
}
