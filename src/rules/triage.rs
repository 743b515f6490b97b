//! Asks a model that had no part in the run why a rule was found broken.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::json;

use super::RulesError;
use crate::model::{Message, Model, Picture, Reply, Tool};
use crate::outcome::{RunResult, TestResult};
use crate::store::findings::{Cause, Finding, Findings, Proposed};
use crate::store::rules::plain;
use crate::store::{self, attachment_path};

const TOOL_NAME: &str = "propose_cause";
const MOST_PICTURES: usize = 3;
const MOST_REPLIES: usize = 2;

#[derive(Deserialize)]
struct Answer {
    why: String,
    cause: Cause,
}

/// One fresh conversation about the finding at this place in the list.
pub async fn propose(
    model: &Model,
    folder: &Path,
    run: &RunResult,
    findings: &Findings,
    at: usize,
) -> Result<Proposed, RulesError> {
    let finding = &findings.rules[at];
    let messages = [
        Message::System(background(findings)),
        Message::User {
            text: account(finding, run),
            pictures: pictures(finding, folder),
        },
    ];
    let mut why = String::new();
    for _ in 0..MOST_REPLIES {
        match answer_in(&model.ask(&messages, &[tool()]).await?) {
            Ok(answer) => {
                return Ok(Proposed {
                    cause: answer.cause,
                    why: plain(&answer.why),
                    model: model.name().to_owned(),
                });
            }
            Err(problem) => why = plain(&problem),
        }
    }
    Err(RulesError::Unusable {
        subjects: plain(&finding.rule),
        why,
    })
}

fn tool() -> Tool {
    Tool {
        name: TOOL_NAME,
        description: "Say why the test failed.".to_owned(),
        parameters: json!({
            "type": "object",
            "properties": {
                "why": { "type": "string" },
                "cause": { "type": "string", "enum": ["bug", "rule_gap", "bad_test"] },
            },
            "required": ["why", "cause"],
        }),
    }
}

fn answer_in(reply: &Reply) -> Result<Answer, String> {
    let call = reply.calls.iter().find(|call| call.name == TOOL_NAME);
    let call = call.ok_or_else(|| format!("the answer has no call of `{TOOL_NAME}`"))?;
    serde_json::from_value(call.arguments.clone()?).map_err(|error| error.to_string())
}

fn background(findings: &Findings) -> String {
    let rules = findings.rules.iter();
    let rules: String = (rules.map(|one| format!("- {}: {}\n", one.rule, one.text))).collect();
    let product = store::product_description().map(|text| format!("<product>\n{text}\n</product>"));
    format!(
        "{}\n<rules>\n{rules}</rules>\n{}",
        include_str!("prompts/triage.md"),
        product.unwrap_or_default()
    )
}

fn account(finding: &Finding, run: &RunResult) -> String {
    let has_failed = |test: &&TestResult| finding.hits.iter().any(|hit| hit.file == test.file);
    let tests: String = run.tests.iter().filter(has_failed).map(story).collect();
    format!("The rule: {} {}\n{tests}", finding.rule, finding.text)
}

fn story(test: &TestResult) -> String {
    let mut text = format!("\n<test>\n{}\nSteps done:\n", test.name());
    for (step, number) in test.steps.iter().zip(1_usize..) {
        let said = step
            .announcements
            .iter()
            .map(|toast| format!(" (announced: {})", toast.text));
        let problem = step.problem.iter().map(|why| format!(" (not done: {why})"));
        text += &format!(
            "{number}. {}{}\n",
            step.text,
            said.chain(problem).collect::<String>()
        );
    }
    for validation in &test.validations {
        text += &format!(
            "Validation after step {}: {}\n  {:?}: {}\n",
            validation.after_step, validation.text, validation.verdict, validation.why
        );
        for check in &validation.checks {
            text += &format!(
                "  {} is {}; observed: {}\n",
                check.check, check.held, check.observed
            );
        }
    }
    text + "</test>\n"
}

fn pictures(finding: &Finding, folder: &Path) -> Vec<Picture> {
    let read = |name: &String| fs::read(attachment_path(folder, name)?).ok();
    let files = finding
        .hits
        .iter()
        .filter_map(|hit| read(hit.evidence.as_ref()?));
    files
        .take(MOST_PICTURES)
        .map(|bytes| Picture(bytes.into()))
        .collect()
}
