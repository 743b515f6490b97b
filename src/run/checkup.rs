//! Whether a model answers, and whether it is fit to referee.

use crate::browser::Browser;
use crate::driver::{calls_tools, sit_exam};
use crate::model::Model;

pub async fn check_model(model: &Model, note: Option<String>) -> anyhow::Result<String> {
    anyhow::ensure!(
        calls_tools(model).await?,
        "{} answers in words and calls no tool, so it cannot act on a page. Choose another model, or start its server with tools on",
        model.name()
    );
    Ok(format!(
        "{} answers, and calls tools{}",
        model.name(),
        note.map(|note| format!(". {note}")).unwrap_or_default()
    ))
}

pub async fn examine(referee: &Model, browser: &Browser) -> anyhow::Result<String> {
    let answers = sit_exam(referee, browser).await?;
    let wrong: Vec<String> = (answers
        .iter()
        .filter(|answer| answer.passed != answer.may_pass))
    .map(|answer| {
        format!(
            "{} {}",
            if answer.passed { "passed" } else { "refused" },
            answer.about
        )
    })
    .collect();
    let score = format!(
        "{} of {} claims right",
        answers.len() - wrong.len(),
        answers.len()
    );
    if !wrong.is_empty() {
        anyhow::bail!(
            "{} is unfit to referee: {score}. It {}. Choose another with --referee",
            referee.name(),
            wrong.join("; ")
        );
    }
    let blind = if referee.sees_pictures() {
        ""
    } else {
        ", but it sees no pictures and so cannot judge looks"
    };
    Ok(format!(
        "{} is fit to referee: {score}{blind}",
        referee.name()
    ))
}
