//! Reads `Signed in by:`, whose flow is walked as a test of its own that has no validations.

use std::collections::HashSet;

use url::Url;

use super::error::Fault;
use super::examples::mentions;
use super::fields::{Value, bare};
use super::labels::Labelled;
use super::lines::Line;
use super::reader::Document;
use super::test::{Content, Example, Passage, Test};
use super::{mailboxes, references};
use crate::steps::{Step, Text};

pub const LABEL: &str = "Signed in by";
const SPELLINGS: &[&str] = &["signedinby", "signinby", "loggedinby", "signedinwith"];

/// Takes the line out, and gives the flow's name.
pub fn take(lines: &mut Vec<Line>) -> Result<Option<Value>, Fault> {
    let name = |line: &Line| {
        let label =
            Labelled::of(line).filter(|label| label.has_colon && label.is_one_of(SPELLINGS))?;
        line.fenced.is_none().then(|| bare(label.value))
    };
    let mut given = lines.extract_if(.., |line| name(line).is_some());
    let Some(line) = given.next() else {
        return Ok(None);
    };
    if let Some(second) = given.next() {
        let problem = format!("`{LABEL}` was already given on line {}", line.number);
        return Err(Fault::new(
            second.number,
            "",
            problem,
            "keep one of them, and sign a second user in with steps",
        ));
    }
    let text = name(&line).unwrap_or_default();
    if text.is_empty() {
        let fix = format!("name the flow on this line, as in `{LABEL}: log in`");
        return Err(Fault::new(
            line.number,
            "",
            format!("`{LABEL}` names no flow"),
            fix,
        ));
    }
    let is_none = ["none", "n/a", "-", "nobody"].contains(&text.to_lowercase().as_str());
    Ok((!is_none).then_some(Value {
        line: line.number,
        text,
    }))
}

/// It begins at the entry URL of `test`, as a `Before` flow does.
pub fn as_a_test(
    test: &Test,
    flow: &Document,
    (passages, words): (Vec<Passage>, String),
) -> Result<Test, Fault> {
    if let Some(verify) = passages
        .iter()
        .find(|it| matches!(it.content, Content::Exact(Step::Verify { .. })))
    {
        let fix = "write `wait until` and the check";
        return Err(Fault::new(
            verify.line,
            "",
            "a shared flow has no validations to verify",
            fix,
        ));
    }
    let mut sign_in = Test {
        file: flow.file.clone(),
        title: format!("Sign in with {}", flow.file.display()),
        entry_url: test.entry_url.clone(),
        instructions: passages,
        examples: test.examples.iter().take(1).cloned().collect(),
        signs_in: true,
        words: vec![("sign-in", words)],
        ..Test::default()
    };
    let implied = mailboxes::implied(&sign_in, 1)?;
    let reads_mail = implied.is_some() || sign_in.wording().contains("{mailbox.");
    sign_in.mailboxes = match reads_mail && !test.mailboxes.is_empty() {
        true => test.mailboxes.clone(),
        false => Vec::from_iter(implied),
    };
    references::check_names(&sign_in, 1).map_err(|(_, fault)| fault)?;
    Ok(sign_in)
}

impl Test {
    /// This flow, with those of the row's cells that it uses.
    pub(super) fn for_row(&self, row: &Example) -> Self {
        let mut flow = self.clone();
        flow.entry_url = Text(row.written_into(&self.entry_url.0));
        let wording = flow.wording();
        let mut row = row.clone();
        row.values.retain(|(column, _)| mentions(&wording, column));
        flow.examples.clear();
        flow.row = Some(row).filter(|row| !row.values.is_empty());
        flow
    }

    /// The same for flows that sign the same user in to the same app.
    pub fn sign_in_key(&self) -> String {
        let app = Url::parse(&self.entry_url.0).map(|url| url.origin().ascii_serialization());
        let cells = self.row.as_ref().map(|row| &row.values);
        format!(
            "{:?} {cells:?} {:?} {:?}",
            self.file,
            app.ok(),
            self.mailboxes
        )
    }
}

/// One test for each recording: the examples of a test share one, and a sign-in flow has its own.
pub fn one_for_each_recording(tests: Vec<Test>) -> Vec<Test> {
    let flows: Vec<Test> = tests
        .iter()
        .filter_map(|test| test.signed_in_by.as_deref().cloned())
        .collect();
    let mut files = HashSet::new();
    let all = flows.into_iter().chain(tests);
    all.filter(|test| files.insert(test.file.clone())).collect()
}
