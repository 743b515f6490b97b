//! Text of the settings file with `{name}` parameters in it: SQL, and a program's arguments.

use std::sync::LazyLock;

use regex::Regex;

use crate::basics::pattern;

const NAME: &str = r"\{([A-Za-z_][A-Za-z0-9_]*)\}";

static IN_A_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"\{{\{{|{NAME}")));
/// A parameter with or without quotes; else a comment or a quoted text, which can hold none.
static IN_SQL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r#"'{NAME}'|{NAME}|--[^\n]*|/\*(?s:.*?)\*/|'[^']*'|"[^"]*""#
    ))
});
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{env\.(\w+)\}"));

#[derive(Clone, Debug)]
enum Piece {
    Literal(String),
    /// An index into the parameters.
    Parameter(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Template {
    pieces: Vec<Piece>,
    /// In the order in which they first appear, which is the order of a step's values.
    pub parameters: Vec<String>,
}

impl Template {
    /// One argument of a program. `parameters` are those of the arguments before it.
    pub(super) fn word(text: &str, parameters: Vec<String>) -> Self {
        let mut template = Self {
            pieces: Vec::new(),
            parameters,
        };
        let mut done = 0;
        for found in IN_A_WORD.captures_iter(text) {
            template.push_literal(&text[done..found.get_match().start()]);
            done = found.get_match().end();
            match found.get(1) {
                Some(name) => template.push_parameter(name.as_str()),
                None => template.push_literal("{"),
            }
        }
        template.push_literal(&text[done..]);
        template
    }

    /// The error is a parameter inside a longer quoted text, where the database would not see it.
    pub(super) fn sql(text: &str) -> Result<Self, String> {
        let mut template = Self::default();
        let mut done = 0;
        for found in IN_SQL.captures_iter(text) {
            let whole = found.get_match();
            template.push_literal(&text[done..whole.start()]);
            done = whole.end();
            if let Some(name) = found.get(1).or(found.get(2)) {
                template.push_parameter(name.as_str());
            } else if whole.as_str().starts_with(['\'', '"']) {
                let mut quoted = Self::word(whole.as_str(), Vec::new());
                if let Some(name) = quoted.parameters.pop() {
                    return Err(name);
                }
                template.pieces.append(&mut quoted.pieces);
            } else {
                template.push_literal(whole.as_str());
            }
        }
        template.push_literal(&text[done..]);
        Ok(template)
    }

    fn push_literal(&mut self, text: &str) {
        if !text.is_empty() {
            self.pieces.push(Piece::Literal(text.to_owned()));
        }
    }

    fn push_parameter(&mut self, name: &str) {
        let known = self.parameters.iter().position(|known| known == name);
        self.pieces
            .push(Piece::Parameter(known.unwrap_or(self.parameters.len())));
        if known.is_none() {
            self.parameters.push(name.to_owned());
        }
    }

    /// The text, with `fill` giving what stands for the parameter of each index.
    pub fn spell(&self, mut fill: impl FnMut(usize) -> String) -> String {
        self.pieces
            .iter()
            .map(|piece| match piece {
                Piece::Literal(text) => text.clone(),
                Piece::Parameter(index) => fill(*index),
            })
            .collect()
    }

    /// The text with its parameters by name.
    pub fn written(&self) -> String {
        self.spell(|index| format!("{{{}}}", self.parameters[index]))
    }
}

/// Fills in each `{env.NAME}`. The error says which variable is not set.
pub fn with_environment(
    text: &str,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<String, String> {
    let mut missing = None;
    let filled = VARIABLE.replace_all(text, |found: &regex::Captures| {
        variable(&found[1]).unwrap_or_else(|| {
            missing = Some(format!("the environment variable {} is not set", &found[1]));
            String::new()
        })
    });
    missing.map_or_else(|| Ok(filled.into_owned()), Err)
}
