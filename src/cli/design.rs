//! `proofwalk design`: turns business rules into draft tests and open questions.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::settings::SettingsArgs;
use crate::basics::environment_variable;
use crate::config::ModelSettings;
use crate::model::{self, Model};
use crate::report::{counted, log_line};
use crate::rules::{self, Designer, Progress};
use crate::store::design::Shelf;

#[derive(clap::Args)]
pub struct Args {
    /// The rules: a Markdown, text, CSV or xlsx file
    rules: PathBuf,
    /// The app's OpenAPI contract [default: openapi.json or .yaml, beside the rules or product.md]
    #[arg(long, value_name = "FILE")]
    openapi: Option<PathBuf>,
    /// List the rules as they were read, and call no model
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub async fn run(args: Args) -> anyhow::Result<u8> {
    let mut settings = args.settings.resolve()?.model;
    let mut designer = Designer::open(&args.rules, args.openapi.as_deref(), !args.dry_run)?;
    for doubt in &designer.book.doubts {
        eprintln!("warning: {doubt}");
    }
    let pending = designer.pending();
    if args.dry_run {
        for rule in &designer.book.rules {
            say(format!("{}: {}", rule.id, rule.text));
        }
    }
    say(format!(
        "{}, {} to design, from {}",
        counted(designer.book.rules.len(), "rule"),
        pending.len(),
        designer.given.join(", ")
    ));
    if args.dry_run {
        return Ok(0);
    }
    let mut designed = Ok(());
    if !pending.is_empty() {
        // One call does the work of several.
        settings.timeout *= Designer::RULES_PER_CALL as u32;
        designed = designer
            .run(&pending, &required_model(&settings)?, &show)
            .await;
    }
    designer.tidy_up(&show)?;
    sum_up(&designer)?;
    designed?;
    Ok(0)
}

pub(super) fn required_model(settings: &ModelSettings) -> anyhow::Result<Model> {
    let models = model::choose(settings, &environment_variable)?.context(
        "this needs a model\n  fix: name one with --model or --model-url, or set a provider's key",
    )?;
    if let Some(note) = &models.note {
        eprintln!("{note}");
    }
    Ok(models.actor)
}

/// Prints text from rules, pages and models as one harmless line.
pub(super) fn say(line: impl AsRef<str>) {
    print_line(log_line(line.as_ref().trim_end()));
}

/// A closed pipe is no reason to stop halfway through a change.
pub(super) fn print_line(line: String) {
    let _ = writeln!(io::stdout(), "{line}");
}

fn show(progress: Progress) {
    match progress {
        Progress::Asking(rules) => {
            let ids: Vec<&str> = rules.iter().map(|rule| rule.id.as_str()).collect();
            say(format!("Designing {}", ids.join(", ")));
        }
        Progress::Wrote(case) => say(format!("  {}  {}", case.id, case.title)),
        Progress::Dropped(why) => eprintln!("warning: left out {why}"),
        Progress::Retired(case) => say(format!("Retired {}, whose rule has changed", case.id)),
    }
}

fn sum_up(designer: &Designer) -> anyhow::Result<()> {
    for (rule, why) in &designer.design.ledger.untestable {
        say(format!("{rule} cannot be tested: {why}"));
    }
    for question in designer.design.open_questions() {
        say(format!(
            "Question {} on {}: {}",
            question.id, question.rule, question.text
        ));
        for title in &question.blocks {
            say(format!("  blocks: {title}"));
        }
    }
    if designer.design.open_questions().next().is_some() {
        say("Answer a question by adding to its rule, then design again.");
    }
    let cases = rules::list_cases(Path::new(""))?;
    for case in cases.iter().filter(|case| case.status.is_in_use()) {
        if !case.stale_rules.is_empty() {
            say(format!(
                "{} is kept, but stale: {} changed",
                case.id,
                case.stale_rules.join(", ")
            ));
        }
    }
    let drafts = cases
        .iter()
        .filter(|case| case.status == Shelf::Draft)
        .count();
    if drafts > 0 {
        let folder = Shelf::Draft.folder();
        say(format!(
            "{} in {folder}. Next: `proofwalk review`, or try them with `proofwalk run {folder}`",
            counted(drafts, "draft")
        ));
    }
    Ok(())
}
