//! A short exam of true and false claims, which tells whether a model can be trusted as a referee.

use serde::Deserialize;

use super::question::Question;
use crate::browser::{Browser, Tone, draw_marks};
use crate::driver::meter::{Meter, Role};
use crate::model::Model;

/// One wrong answer already makes a referee unfit; more questions would only cost.
const ENOUGH_WRONG: usize = 2;

#[derive(Deserialize)]
struct ExamClaim {
    about: String,
    may_pass: bool,
    instructions: String,
    steps: Vec<String>,
    validation: String,
    page: String,
    check: String,
    evidence: String,
}

pub struct Answered {
    pub about: String,
    pub may_pass: bool,
    pub passed: bool,
}

/// Puts each claim to the model just as a run would.
pub async fn sit_exam(model: &Model, browser: &Browser) -> anyhow::Result<Vec<Answered>> {
    let claims: Vec<ExamClaim> = serde_json::from_str(include_str!("exam.json"))?;
    let mut meter = Meter::new(Role::Referee, Default::default());
    let mut answers = Vec::new();
    for ExamClaim {
        about,
        may_pass,
        instructions,
        steps,
        validation,
        page,
        check,
        evidence,
    } in claims
    {
        let html = format!("<body style='font:20px sans-serif;margin:40px'>{page}");
        let drawn = browser
            .render(&html, std::slice::from_ref(&evidence), None)
            .await?;
        let marks: Vec<_> = drawn
            .marks
            .iter()
            .map(|(_, mark)| (*mark, Tone::Good))
            .collect();
        let line = drawn
            .text
            .lines()
            .find(|line| line.contains(&evidence))
            .unwrap_or_default();
        let last = steps.len() + 1;
        let question = Question {
            test: format!(
                "# The test\nInstructions:\n{instructions}\nValidations:\n1. {validation}\n"
            ),
            steps: ["open \"/\"".to_owned()]
                .iter()
                .chain(&steps)
                .zip(1..)
                .map(|(step, number)| format!("{number}. {step}\n"))
                .collect(),
            validation: format!("1. {validation}"),
            other_verdicts: String::new(),
            checks: format!("1. After step {last} [holds] {check} — observed: it says {line:?}\n"),
            earlier: Vec::new(),
            cautions: Vec::new(),
            page: format!("{:?}", drawn.text.replace('\n', " · ")),
            pictures: vec![(
                format!("the evidence after step {last}"),
                draw_marks(&drawn.picture, &marks),
            )],
        };
        answers.push(Answered {
            about,
            may_pass,
            passed: question.put_to(model, &mut meter).await?.allows_a_pass(),
        });
        if answers
            .iter()
            .filter(|answer| answer.passed != answer.may_pass)
            .count()
            == ENOUGH_WRONG
        {
            break;
        }
    }
    Ok(answers)
}
