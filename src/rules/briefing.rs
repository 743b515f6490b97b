//! All that the designing model is told: the owner's documents, and its own earlier work.

use std::fs;
use std::path::{Path, PathBuf};

use super::RulesError;
use super::proposal::Flow;
use crate::spec::{TESTS_FOLDER, decode};
use crate::store::design::Design;
use crate::store::rules::CONTRACT_NAMES;
use crate::store::rules::{Rule, RuleBook};

const PROMPT: &str = include_str!("prompts/design.md");
const MOST_CONTRACT_BYTES: usize = 200_000;

pub struct Contract {
    pub file: PathBuf,
    text: String,
}

impl Contract {
    /// The named OpenAPI file, else one beside the rules or where `product.md` may be.
    pub fn find(named: Option<&Path>, rules_file: &Path) -> Result<Option<Self>, RulesError> {
        let beside = rules_file.parent().unwrap_or(Path::new(""));
        let folders = ["", TESTS_FOLDER, "fixtures"].map(Path::new);
        let mut usual = ([beside].into_iter().chain(folders))
            .flat_map(|folder| CONTRACT_NAMES.map(|name| folder.join(name)));
        let found = (named.map(Path::to_owned)).or_else(|| usual.find(|file| file.is_file()));
        found.map(Self::read).transpose()
    }

    fn read(file: PathBuf) -> Result<Self, RulesError> {
        let refuse = |problem: String| {
            RulesError::refused(
                format!("{}: {problem}", file.display()),
                "name an OpenAPI file of the part under test with --openapi",
            )
        };
        let bytes =
            fs::read(&file).map_err(|error| refuse(format!("it cannot be read: {error}")))?;
        let text = decode(&bytes);
        // Indentation is most of a JSON file's tokens.
        let text =
            serde_json::from_str::<serde_json::Value>(&text).map_or(text, |json| json.to_string());
        if !text.contains("openapi") && !text.contains("swagger") {
            return Err(refuse("this is not an OpenAPI contract".to_owned()));
        }
        if text.len() > MOST_CONTRACT_BYTES {
            let most = MOST_CONTRACT_BYTES / 1000;
            return Err(refuse(format!("the contract is over {most} KB")));
        }
        Ok(Self { file, text })
    }
}

/// The documents, the same in every call so that providers can cache them.
pub fn documents(book: &RuleBook, product: Option<&str>, contract: Option<&Contract>) -> String {
    let mut rules = book.background.join("\n");
    for section in book.rules.chunk_by(|a, b| a.section == b.section) {
        rules += &format!("\n\n{}", section[0].section);
        for rule in section {
            rules += &format!("\n- {}: {}", rule.id, rule.text);
        }
    }
    let parts = [
        ("rules", Some(rules.as_str())),
        ("product", product),
        ("api-contract", contract.map(|found| found.text.as_str())),
    ];
    (parts.into_iter())
        .filter_map(|(tag, text)| Some(format!("<{tag}>\n{}\n</{tag}>\n", text?.trim())))
        .collect()
}

pub fn system(documents: &str) -> String {
    format!("{PROMPT}\n{documents}")
}

pub fn request(asked: &[Rule], design: &Design, flows: &[Flow], written: &[String]) -> String {
    let mut text = String::new();
    let mut list = |heading: &str, items: Vec<String>| {
        if !items.is_empty() {
            text += &format!("{heading}\n- {}\n\n", items.join("\n- "));
        }
    };
    let flows = flows.iter();
    list(
        "Flows that exist:",
        (flows.map(|flow| format!("{}: {}", flow.name, flow.instructions))).collect(),
    );
    list(
        "Cases that exist, and will run beside yours:",
        written.to_vec(),
    );
    list(
        "Open questions. If the rules now settle one, list it under `answered` and write the cases \
         that waited. If one about a rule below is still open, ask it again with `repeats`:",
        (design.open_questions())
            .map(|open| {
                let waiting = open.blocks.join("; ");
                format!(
                    "{} on {}: {} Waiting: {waiting}",
                    open.id, open.rule, open.text
                )
            })
            .collect(),
    );
    let ids: Vec<&str> = asked.iter().map(|rule| rule.id.as_str()).collect();
    text + &format!("Design the cases for these rules only: {}.", ids.join(", "))
}
