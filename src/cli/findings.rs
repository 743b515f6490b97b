//! `proofwalk findings`: shows a run's broken rules, and records what caused each.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::design::{required_model, say};
use super::settings::SettingsArgs;
use crate::outcome::RunResult;
use crate::report::{self, findings as words, one_line};
use crate::rules;
use crate::store;
use crate::store::findings::{Cause, Finding, Findings, MARKDOWN, State};

#[derive(clap::Args)]
pub struct Args {
    /// A run's folder [default: the latest run under results/ whose tests name rules]
    folder: Option<PathBuf>,
    /// Have a model propose bug, rule gap or bad test for each broken rule
    #[arg(long)]
    triage: bool,
    /// Agree with what the model proposed for these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    confirm: Vec<String>,
    /// Decide that the app is wrong
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    bug: Vec<String>,
    /// Decide that the rule does not settle it
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    rule_gap: Vec<String>,
    /// Decide that the test is wrong
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    bad_test: Vec<String>,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub async fn run(args: Args) -> anyhow::Result<u8> {
    let folder = args.folder.clone().map_or_else(latest_with_rules, Ok)?;
    ensure!(
        !store::is_running(&folder),
        "the run in {} is still going: wait for it to end",
        folder.display()
    );
    let run = store::read_run(&folder)?;
    let saved = Findings::read(&folder, run.info.started)?;
    let is_new = saved.is_none();
    let mut findings = saved.or_else(|| words::gather(&run, Path::new(""))).context(
        "no test of this run names a rule\n  fix: add a line such as `Rules: BR-01` to a test, or run `proofwalk design`",
    )?;
    if decide(&mut findings, &args)? || is_new {
        report::write_with(&folder, &run, Some(&findings))?;
    }
    let mut triaged = Ok(());
    if args.triage {
        triaged = triage(&folder, &run, &mut findings, &args.settings).await;
    }
    show(&findings, &folder);
    triaged.map(|()| 0)
}

fn latest_with_rules() -> anyhow::Result<PathBuf> {
    let names_rules = |folder: &PathBuf| {
        !store::is_running(folder)
            && store::read_run(folder)
                .is_ok_and(|run| run.tests.iter().any(|test| !test.rules.is_empty()))
    };
    store::run_folders().into_iter().find(names_rules).context(
        "no run under results/ has tests that name rules\n  fix: run some, or name the folder that you gave to --out",
    )
}

/// Applies a person's flags, and says whether there were any.
fn decide(findings: &mut Findings, args: &Args) -> anyhow::Result<bool> {
    let flags = [
        (&args.confirm, None),
        (&args.bug, Some(Cause::Bug)),
        (&args.rule_gap, Some(Cause::RuleGap)),
        (&args.bad_test, Some(Cause::BadTest)),
    ];
    let mut decided = Vec::new();
    for (ids, cause) in flags {
        for id in ids.iter().map(|id| one_line(id.trim())) {
            let is_it =
                |one: &Finding| one.state == State::Broken && one.rule.eq_ignore_ascii_case(&id);
            let at = findings.rules.iter().position(is_it).with_context(|| {
                format!("{id} is not broken in this run\n  fix: `proofwalk findings` lists the rules that are")
            })?;
            ensure!(
                !decided.contains(&at),
                "{id} is named twice\n  fix: give each rule one cause"
            );
            let finding = &mut findings.rules[at];
            let cause = cause.or(finding.proposed.as_ref().map(|by| by.cause));
            finding.decided = Some(cause.with_context(|| {
                format!("nothing is proposed for {id}\n  fix: run --triage first, or use --bug, --rule-gap or --bad-test")
            })?);
            decided.push(at);
        }
    }
    Ok(!decided.is_empty())
}

/// Each proposal is saved as it comes. A rule that has one, or a decision, is left alone.
async fn triage(
    folder: &Path,
    run: &RunResult,
    findings: &mut Findings,
    settings: &SettingsArgs,
) -> anyhow::Result<()> {
    let model = required_model(&settings.resolve()?.model)?;
    let mut outcome = Ok(());
    for at in 0..findings.rules.len() {
        let finding = &findings.rules[at];
        if finding.state != State::Broken || finding.proposed.is_some() || finding.decided.is_some()
        {
            continue;
        }
        match rules::propose(&model, folder, run, findings, at).await {
            Ok(proposed) => {
                findings.rules[at].proposed = Some(proposed);
                report::write_with(folder, run, Some(findings))?;
            }
            Err(error @ rules::RulesError::Unusable { .. }) => outcome = Err(error.into()),
            Err(error) => return Err(error.into()),
        }
    }
    outcome
}

fn show(findings: &Findings, folder: &Path) {
    for finding in findings
        .rules
        .iter()
        .filter(|one| one.state != State::Held || !one.questions.is_empty())
    {
        say(format!(
            "{} ({}) {}",
            finding.rule,
            finding.state.word(),
            finding.text
        ));
        for hit in &finding.hits {
            say(format!("  {}", hit.case));
            let evidence = hit
                .evidence
                .as_ref()
                .map(|name| folder.join(name).display().to_string());
            let facts = [
                ("expected", &hit.expected),
                ("actual", &hit.actual),
                ("evidence", &evidence.unwrap_or_default()),
            ];
            for (label, fact) in facts.into_iter().filter(|(_, fact)| !fact.is_empty()) {
                say(format!("    {label}: {fact}"));
            }
        }
        let triage = Some(words::triage(finding)).filter(|text| !text.is_empty());
        (triage
            .into_iter()
            .chain(finding.questions.iter().map(words::question)))
        .chain(finding.remarks.iter().cloned())
        .for_each(|line| say(format!("  {line}")));
    }
    findings.notes.iter().cloned().for_each(say);
    say(words::totals(findings));
    say(format!("Findings: {}", folder.join(MARKDOWN).display()));
}
