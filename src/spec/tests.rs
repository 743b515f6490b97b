//! The reader, on tests as people type them.

mod earlier;
mod examples;
mod exports;
mod identity;
mod properties;
mod refusals;
mod typing;

use super::dialect::Dialect;
use super::reader::read_in;
use super::*;

const FLOWS: &[(&str, &str)] = &[
    (
        "log in",
        "# Log in\n\ntype \"{mailbox}\" into the \"Email\" field\nclick \"Log in\"",
    ),
    ("tidy", "Delete the account."),
    ("verifying", "reload\nverify 1"),
    ("fielded", "Instructions: reload"),
];

fn document(file: &str, text: &str) -> Document {
    Document {
        file: file.into(),
        text: text.to_owned(),
    }
}

fn flow(name: &str) -> Result<Document, String> {
    let flow = FLOWS.iter().find(|flow| flow.0 == name);
    let (_, text) = flow.ok_or(format!("there is no shared flow `{name}`"))?;
    Ok(document(&format!("tests-specs/{name}.md"), text))
}

fn read_file(file: &str, text: &str) -> Result<Option<Test>, SpecError> {
    read_test(&document(file, text), &flow)
}

#[track_caller]
fn read(text: &str) -> Test {
    match read_file("tests-specs/sample.md", text) {
        Ok(test) => test.expect("the file is a test"),
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn refusal(text: &str) -> String {
    read_file("tests-specs/sample.md", text)
        .expect_err(text)
        .to_string()
}

fn sample(fields: &str, instructions: &str, validations: &str) -> String {
    format!(
        "Entry URL: /\n{fields}\nInstructions:\n{instructions}\n\nValidations:\n{validations}\n"
    )
}

/// Exact steps get a `>` before them.
fn shown(passages: &[Passage]) -> Vec<String> {
    let show = |passage: &Passage| match &passage.content {
        Content::Exact(step) => format!("> {step}"),
        Content::Prose(text) => text.clone(),
    };
    passages.iter().map(show).collect()
}

fn texts(test: &Test) -> Vec<&str> {
    test.validations
        .iter()
        .map(|validation| validation.text.as_str())
        .collect()
}
