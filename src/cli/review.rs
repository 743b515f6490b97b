//! `proofwalk review`: lists, shows, approves and rejects designed cases.

use std::path::Path;

use anyhow::{bail, ensure};
use similar::{ChangeTag, TextDiff};

use super::design::{print_line, say};
use crate::report::{counted, one_line};
use crate::rules::{self, CaseView};
use crate::store::design::Shelf;

#[derive(clap::Args)]
pub struct Args {
    /// Cases to show or decide on, by their own ID or their rule's [default: list them all]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Choose every draft that is not stale
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// Move the chosen cases to tests-specs/designed, with your edits
    #[arg(long)]
    approve: bool,
    /// Move the chosen cases to design/rejected
    #[arg(long, conflicts_with = "approve")]
    reject: bool,
}

pub fn run(args: Args) -> anyhow::Result<u8> {
    let root = Path::new("");
    let cases = rules::list_cases(root)?;
    ensure!(
        !cases.is_empty(),
        "there are no designed cases here\n  fix: run `proofwalk design RULES` first"
    );
    let is_deciding = args.approve || args.reject;
    if args.ids.is_empty() && !args.all {
        ensure!(
            !is_deciding,
            "no case is chosen\n  fix: give their IDs, or --all"
        );
        list(&cases);
        return Ok(0);
    }
    let chosen = choose(&cases, &args)?;
    if !is_deciding {
        chosen.into_iter().for_each(show);
        return Ok(0);
    }
    let ids: Vec<String> = chosen.iter().map(|case| case.id.clone()).collect();
    let shelf = if args.approve {
        rules::approve(root, &ids)?;
        Shelf::Approved
    } else {
        rules::reject(root, &ids)?;
        Shelf::Rejected
    };
    say(format!(
        "{} {}, now in {}",
        counted(ids.len(), "case"),
        shelf.word(),
        shelf.folder()
    ));
    Ok(0)
}

/// Only its own ID decides on a case that is stale, or that was decided on before.
fn choose<'a>(cases: &'a [CaseView], args: &Args) -> anyhow::Result<Vec<&'a CaseView>> {
    let is_named = |case: &CaseView, id: &String| case.id.eq_ignore_ascii_case(id);
    let cites =
        |case: &CaseView, id: &String| case.rules.keys().any(|rule| rule.eq_ignore_ascii_case(id));
    for id in &args.ids {
        if !cases
            .iter()
            .any(|case| is_named(case, id) || cites(case, id))
        {
            bail!(
                "there is no case for {}\n  fix: `proofwalk review` lists the cases",
                one_line(id)
            );
        }
    }
    let is_shown = !args.approve && !args.reject;
    let chosen = cases.iter().filter(|case| {
        let is_fresh = case.status == Shelf::Draft && case.stale_rules.is_empty();
        (args.all && is_fresh)
            || (args.ids.iter())
                .any(|id| is_named(case, id) || (cites(case, id) && (is_fresh || is_shown)))
    });
    Ok(chosen.collect())
}

fn status(case: &CaseView) -> String {
    let edited = if case.original.is_some() {
        ", edited"
    } else {
        ""
    };
    let stale = if case.stale_rules.is_empty() {
        ""
    } else {
        ", stale"
    };
    format!("{}{edited}{stale}", case.status.word())
}

fn list(cases: &[CaseView]) {
    let width = cases
        .iter()
        .map(|case| status(case).len())
        .max()
        .unwrap_or(0);
    for case in cases {
        let rules: Vec<&str> = case.rules.keys().map(String::as_str).collect();
        let line = format!(
            "{}  {:width$}  {}  {}",
            case.id,
            status(case),
            rules.join(","),
            case.title
        );
        say(line);
    }
    say("");
    say(
        "Read one with `proofwalk review ID`, edit its file if need be, then add --approve or --reject.",
    );
}

fn show(case: &CaseView) {
    say(format!("{} ({})", case.file, status(case)));
    for (id, words) in &case.rules {
        let words = if words.is_empty() {
            "no longer in the rules"
        } else {
            words
        };
        say(format!("{}: {words}", one_line(id)));
    }
    say("");
    let original = case.original.as_ref().unwrap_or(&case.text);
    for change in TextDiff::from_lines(original, &case.text).iter_all_changes() {
        let line = one_line(change.value().trim_end());
        match change.tag() {
            ChangeTag::Equal => say(format!("  {line}")),
            ChangeTag::Delete => print_line(format!("- {}", console::style(line).red())),
            ChangeTag::Insert => print_line(format!("+ {}", console::style(line).green())),
        }
    }
    say("");
}
