//! Writes a designed case as an ordinary test file, and a flow as an ordinary flow.

use super::proposal::{Case, Flow};
use crate::store::design::slug;
use crate::store::rules::plain;

pub const FLOWS: &str = "flows";

/// The flow's file, relative to the cases that name it.
pub fn flow_file(name: &str) -> String {
    format!("{FLOWS}/{}.md", slug(name))
}

pub fn flow_text(flow: &Flow) -> String {
    format!("{}\n", plain(&flow.instructions))
}

/// What is not to be run goes in a comment, where the test reader leaves it alone.
pub fn case_text(id: &str, case: &Case) -> String {
    let mut notes = format!(
        "Case: {id}\nTechnique: {}\nPreconditions: {}\n",
        case.technique.words(),
        plain(&case.preconditions)
    );
    let mut rules: Vec<String> = Vec::new();
    for cite in &case.cites {
        notes += &format!("{} says: {}\n", cite.rule, plain(&cite.words));
        if !rules.contains(&cite.rule) {
            rules.push(cite.rule.clone());
        }
    }
    let tags = ["designed", id, &slug(case.technique.words())].map(str::to_owned);
    let flows = case.before.iter().map(|name| flow_file(name));
    let fields = [
        ("Rules", rules),
        ("Tags", tags.to_vec()),
        ("Entry URL", vec![case.entry_url.clone()]),
        ("Mailbox", case.mailboxes.clone()),
        ("Before", flows.collect()),
    ];
    let fields: String = (fields.iter())
        .filter(|(_, values)| !values.is_empty())
        .map(|(label, values)| format!("{label}: {}\n", plain(&values.join(", "))))
        .collect();
    let validations: String = (case.validations.iter().zip(1..))
        .map(|(text, number): (_, usize)| format!("{number}. {}\n", plain(text)))
        .collect();
    format!(
        "# {}\n\n<!--\n{}-->\n\n{fields}\nInstructions: {}\n\nValidations:\n{validations}",
        plain(&case.title),
        notes.replace("-->", "-- >"),
        plain(&case.instructions),
    )
}
