//! A test, as plain data.

use std::path::PathBuf;

use super::IgnoredFault;
use crate::config::Viewport;
use crate::steps::{Check, Step, Text};

/// A test with its shared flows loaded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Test {
    /// Relative to the working folder; the test's identity.
    pub file: PathBuf,
    /// The file's heading, else its name.
    pub title: String,
    /// Empty for a test of probes that gives none.
    pub entry_url: Text,
    pub mailboxes: Vec<Mailbox>,
    pub tags: Vec<String>,
    pub rules: Vec<String>,
    pub viewport: Option<Viewport>,
    pub locale: Option<String>,
    pub time_zone: Option<String>,
    pub before: Vec<Passage>,
    pub instructions: Vec<Passage>,
    pub after: Vec<Passage>,
    pub validations: Vec<Validation>,
    /// The rows of its `Examples:`, until it is made into one test for each.
    pub examples: Vec<Example>,
    /// The example that this test is.
    pub row: Option<Example>,
    pub known_failure: Option<KnownFailure>,
    pub ignored_faults: Vec<IgnoredFault>,
    /// Its `Signed in by` flow.
    pub signed_in_by: Option<Box<Test>>,
    /// It is such a flow, and has no validations.
    pub signs_in: bool,
    /// Each shared flow by the name that the test gives it, with its file.
    pub flows: Vec<(String, PathBuf)>,
    /// What the writer said in each part, whether or not the step language can parse it.
    pub words: Vec<(&'static str, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mailbox {
    /// What `{mailbox.NAME}` and `in the mailbox "NAME"` call it.
    pub name: String,
    /// Without one, each run gets a fresh address.
    pub fixed_address: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// Counted from 1.
    pub number: usize,
    pub line: usize,
    /// Each column's name, and its cell, which may hold placeholders.
    pub values: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KnownFailure {
    pub line: usize,
    pub reason: String,
    /// Those that the reason names. With none, any may fail.
    pub validations: Vec<usize>,
}

/// One exact step, or one paragraph of prose.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    /// The test, or the shared flow that holds the passage.
    pub file: PathBuf,
    pub line: usize,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Exact(Step),
    Prose(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Validation {
    pub line: usize,
    pub text: String,
    /// Present when the text is an exact check.
    pub check: Option<Check>,
}

impl Passage {
    pub fn to_text(&self) -> String {
        match &self.content {
            Content::Exact(step) => step.to_string(),
            Content::Prose(text) => text.clone(),
        }
    }
}

impl Test {
    /// With these validations, counted from 1, taken as prose even if they parse.
    pub fn with_prose(mut self, numbers: &[usize]) -> Self {
        for (number, validation) in (1..).zip(&mut self.validations) {
            validation.check.take_if(|_| numbers.contains(&number));
        }
        self
    }
}
