//! Reads business rules from a document or a spreadsheet. Nothing here writes to one.

mod cells;
mod sheets;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod wording;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::load_error::LoadError;
use crate::spec::{TESTS_FOLDER, decode};
pub use wording::{comparable, plain};

pub const USUAL_NAMES: [&str; 4] = ["rules.md", "rules.txt", "rules.csv", "rules.xlsx"];
/// Of the OpenAPI file that may go with the rules.
pub const CONTRACT_NAMES: [&str; 3] = ["openapi.json", "openapi.yaml", "openapi.yml"];
const SIZE_LIMIT: u64 = 8 * 1024 * 1024;
const EXAMPLE: &str = "`- BR-01: A password has at least 8 characters.`";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub id: String,
    /// On one line.
    pub text: String,
    /// The heading that it stands under, if any.
    pub section: String,
    /// Such as "line 12".
    place: String,
}

impl Rule {
    /// Changes with the rule's words, and not with their layout or typography.
    pub fn fingerprint(&self) -> String {
        hex::encode(&Sha256::digest(wording::unadorned(&self.text))[..8])
    }
}

#[derive(Clone, Debug, Default)]
pub struct RuleBook {
    pub rules: Vec<Rule>,
    /// The text that belongs to no rule, such as an introduction.
    pub background: Vec<String>,
    /// What may have been meant as a rule, and was not read as one.
    pub doubts: Vec<String>,
}

impl RuleBook {
    /// People write `BR-01` as `br-01` too.
    pub fn get(&self, id: &str) -> Option<&Rule> {
        let mut rules = self.rules.iter();
        rules.find(|rule| rule.id.eq_ignore_ascii_case(id.trim()))
    }

    pub fn extend(&mut self, other: Self) {
        self.rules.extend(other.rules);
        self.background.extend(other.background);
        self.doubts.extend(other.doubts);
    }

    /// A rule without an ID is named after its words, so that adding another renames nothing.
    fn add(&mut self, id: Option<String>, text: &str, section: &str, place: String) {
        let mut rule = Rule {
            id: String::new(),
            text: plain(text),
            section: plain(section),
            place,
        };
        rule.id = id.unwrap_or_else(|| format!("F-{}", rule.fingerprint()[..6].to_uppercase()));
        self.rules.push(rule);
    }
}

/// A problem and its fix, before the file is known.
#[derive(Debug)]
struct Flaw(String, String);

impl Flaw {
    fn new(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self(problem.into(), fix.into())
    }
}

pub fn read_rules(file: &Path) -> Result<RuleBook, LoadError> {
    let unreadable = |error| LoadError::unreadable(file, &error);
    let metadata = fs::metadata(file).map_err(unreadable)?;
    if metadata.is_dir() || metadata.len() > SIZE_LIMIT {
        let fix = "name a Markdown, text, CSV or xlsx file of at most 8 MB";
        return Err(LoadError::bad_file(file, "this is not a rules file", fix));
    }
    let extension = file.extension().unwrap_or_default().to_string_lossy();
    parse(&fs::read(file).map_err(unreadable)?, &extension)
        .map_err(|Flaw(problem, fix)| LoadError::bad_file(file, plain(&problem), fix))
}

/// The rules file of a project that has not named one.
pub fn usual_rules_file(root: &Path) -> Option<PathBuf> {
    ["", TESTS_FOLDER, "fixtures"]
        .iter()
        .flat_map(|folder| USUAL_NAMES.map(|name| Path::new(folder).join(name)))
        .find(|file| root.join(file).is_file())
}

fn parse(bytes: &[u8], extension: &str) -> Result<RuleBook, Flaw> {
    let book = if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        sheets::read_workbook(bytes)?
    } else {
        let text = decode(bytes);
        let text = console::strip_ansi_codes(&text);
        if text.starts_with("{\\rtf") || text.starts_with("%PDF") || text.contains('\0') {
            return Err(not_readable("it is neither plain text nor a workbook"));
        }
        match extension.to_lowercase().as_str() {
            "csv" | "tsv" | "xls" | "xlsx" => sheets::read_delimited(&text)?,
            _ if sheets::is_delimited(&text) => sheets::read_delimited(&text)?,
            _ => text::read(&text)?,
        }
    };
    check(&book)?;
    Ok(book)
}

fn not_readable(why: &str) -> Flaw {
    Flaw::new(
        format!("the rules cannot be read: {why}"),
        "use Save As, and choose plain text, CSV or xlsx with no password",
    )
}

fn check(book: &RuleBook) -> Result<(), Flaw> {
    if book.rules.is_empty() {
        return Err(Flaw::new(
            "there are no rules in this file",
            format!("write each like {EXAMPLE}, or in a sheet with the columns ID and Rule"),
        ));
    }
    let mut places = HashMap::new();
    for rule in &book.rules {
        let Rule { id, place, .. } = rule;
        if !rule.text.contains(char::is_alphanumeric) {
            return Err(Flaw::new(
                format!("{id} on {place} has no text"),
                "write the rule after its ID, or remove the ID",
            ));
        }
        if let Some(first) = places.insert(id.to_lowercase(), place) {
            return Err(Flaw::new(
                format!("the ID {id} is used twice, on {first} and {place}"),
                "give one of them another ID, or remove it",
            ));
        }
    }
    Ok(())
}
