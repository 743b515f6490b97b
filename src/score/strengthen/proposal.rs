//! What a model is told of a hole, and which of its answers may be tried. No I/O.

use std::fmt::Write;

use serde::Deserialize;
use serde_json::json;

use crate::model::{Reply, Tool, field, tool};
use crate::outcome::{FaultResult, TestResult};
use crate::spec::Test;
use crate::steps::{
    Action, Check, Kind, Naming, Source, Step, Text, actions_reference, checks_reference,
    parse_check, parse_step,
};
use crate::text::words;

const TOOL_NAME: &str = "propose";

pub struct Proposal {
    pub steps: Vec<Action>,
    pub check: Check,
    /// It is checked where the fault is, and not at the test's end.
    pub is_at_the_fault: bool,
}

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    steps: Option<Vec<String>>,
    check: String,
    #[serde(default)]
    right_after_the_step: Option<bool>,
}

pub fn instructions() -> String {
    format!(
        "{}\nSteps:\n{}\nChecks:\n{}",
        include_str!("prompt.md"),
        actions_reference(),
        checks_reference()
    )
}

pub fn proposing_tool() -> Tool {
    let properties = json!({
        "steps": { "type": "array", "items": { "type": "string" }, "description": "One step each. There may be none." },
        "check": field("string", "One check, which becomes a validation."),
        "right_after_the_step": field("boolean", "Check it right after the step that has the fault."),
    });
    tool(
        TOOL_NAME,
        "Propose an addition to the test.",
        properties,
        &["steps", "check"],
    )
}

pub fn question(text: &str, healthy: &TestResult, hole: &FaultResult) -> String {
    let mut question = format!("<test>\n{text}</test>\nOn the healthy app:\n");
    for (number, step) in (1_usize..)
        .zip(&healthy.steps)
        .filter(|(_, step)| !step.clean_up)
    {
        let _ = writeln!(
            question,
            "{number}. {} (then at {:?})",
            step.text, step.address
        );
        for message in &step.announcements {
            let _ = writeln!(question, "   message: {:?}", message.text);
        }
        for mail in &step.mails {
            let _ = writeln!(question, "   email: {:?}", mail.subject);
        }
        let checked = healthy
            .validations
            .iter()
            .filter(|it| it.after_step == number);
        for check in checked.flat_map(|validation| &validation.checks) {
            let _ = writeln!(question, "   checked: {}", check.check);
        }
    }
    let FaultResult {
        name,
        what,
        step,
        remedy,
        ..
    } = hole;
    question + &format!("The fault, at step {step}: {name}. {what}\nThe usual remedy: {remedy}")
}

impl Proposal {
    /// `None` if the model has none. The error is for the model to read.
    pub fn read(reply: &Reply, test: &Test, healthy: &TestResult) -> Result<Option<Self>, String> {
        let call = reply.calls.iter().find(|call| call.name == TOOL_NAME);
        let call = call.ok_or_else(|| format!("the answer has no call of `{TOOL_NAME}`"))?;
        let answer: Answer =
            serde_json::from_value(call.arguments.clone()?).map_err(|error| error.to_string())?;
        if answer.check.trim().is_empty() {
            return Ok(None);
        }
        let step =
            |line: &String| match parse_step(line).map_err(|error| format!("`{line}`: {error}"))? {
                Step::Do(action) if only_looks(&action, healthy) => Ok(action),
                _ => Err(format!("`{line}` does more than look")),
            };
        let proposal = Self {
            steps: answer
                .steps
                .iter()
                .flatten()
                .map(step)
                .collect::<Result<_, _>>()?,
            check: parse_check(&answer.check)
                .map_err(|error| format!("`{}`: {error}", answer.check))?,
            is_at_the_fault: answer.right_after_the_step == Some(true),
        };
        if proposal.is_at_the_fault && !proposal.steps.is_empty() {
            return Err("steps can only be added at the test's end".to_owned());
        }
        let waits = proposal.steps.iter().filter_map(|step| match step {
            Action::WaitUntil(check) => Some(check),
            _ => None,
        });
        let foreign =
            (waits.chain([&proposal.check])).find_map(|check| value_not_of_the_test(check, test));
        match foreign {
            Some(value) => Err(format!("the test does not give the value {value}")),
            None => Ok(Some(proposal)),
        }
    }
}

fn only_looks(action: &Action, healthy: &TestResult) -> bool {
    let was_visited = |Text(path): &Text| {
        let mut addresses = healthy
            .steps
            .iter()
            .filter_map(|step| url::Url::parse(&step.address).ok());
        addresses.any(|url| url.path() == path)
    };
    match action {
        Action::Reload | Action::GoBack | Action::FollowLink { .. } => true,
        Action::Open(address) => was_visited(address),
        Action::Click(target) => matches!(target.kind, Some(Kind::Link | Kind::Tab)),
        Action::Probe(_)
        | Action::Remember {
            source: Source::Probe(_),
            ..
        } => false,
        other => !other.nature().changes_things,
    }
}

fn value_not_of_the_test<'a>(check: &'a Check, test: &Test) -> Option<&'a Text> {
    // A subject says which mail is meant, and a name which control.
    let only_names = match check.untimed() {
        Check::EmailArrives { .. } => true,
        Check::Is { target, .. } => {
            matches!(target.naming, Naming::Named(_))
                && matches!(
                    target.kind,
                    Some(Kind::Button | Kind::Link | Kind::Field | Kind::Heading)
                )
        }
        _ => false,
    };
    let wording = test.wording();
    let is_given = |text: &&Text| {
        let without_placeholders = text.expand(&|_| Some(String::new())).unwrap_or_default();
        without_placeholders.trim().is_empty() || words::holds(&wording, &text.0)
    };
    check
        .nature()
        .expects
        .into_iter()
        .find(|text| !only_names && !is_given(text))
}
