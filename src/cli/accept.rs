//! `proofwalk accept`: shows each change that repairs would make to the recordings, and makes those that are agreed to.

use std::io::IsTerminal;
use std::path::PathBuf;

use console::style;

use crate::report::{counted, log_line};
use crate::steps::ChangeKind;
use crate::store::{self, SuiteChange};

/// Of the tests that have a change, how many are named.
const MOST_TESTS_NAMED: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// Test files or folders [default: tests-specs]
    paths: Vec<PathBuf>,
    /// Apply every repair without asking, as when there is no terminal
    #[arg(long, short)]
    yes: bool,
    /// Show the changes, and make none
    #[arg(long, conflicts_with_all = ["yes", "wording"])]
    dry_run: bool,
    /// Rule that the new wording of one check is right, and change nothing else; `accept` shows its ID
    #[arg(long, value_name = "ID")]
    wording: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<u8> {
    let tests = store::load_tests(&args.paths)?;
    let mut stronger = 0;
    if args.wording.is_empty() {
        let is_agreed = || Ok(!args.dry_run && (args.yes || agrees()?));
        stronger = super::holes::review_stronger(&tests, is_agreed)?;
    }
    // Accepting one of those has changed its file.
    let tests = store::load_tests(&args.paths)?;
    let mut changes = store::read_changes(&tests)?;
    if !args.wording.is_empty() {
        changes.retain(|it| {
            it.change.kind == ChangeKind::Wording && args.wording.contains(&it.change.id())
        });
        if let Some(id) = args
            .wording
            .iter()
            .find(|id| !changes.iter().any(|it| it.change.id() == **id))
        {
            anyhow::bail!(
                "no reworded check has the ID {id:?}; `proofwalk accept --dry-run` lists those that wait"
            );
        }
    }
    let mut chosen = args.wording.clone();
    for each in &changes {
        show(each);
        let id = each.change.id();
        match each.change.kind {
            ChangeKind::Wording if chosen.contains(&id) => {}
            ChangeKind::Wording => println!(
                "  Only you can tell whether this is right. If it is: proofwalk accept --wording {id}"
            ),
            _ if !args.dry_run && (args.yes || agrees()?) => chosen.push(id),
            _ => {}
        }
        println!();
    }
    if changes.is_empty() && stronger == 0 {
        println!("There is nothing to accept.");
    }
    if !args.dry_run {
        for path in store::accept_changes(&tests, &|change| chosen.contains(&change.id()))? {
            println!("Updated {}.", path.display());
        }
    }
    Ok(0)
}

fn show(
    SuiteChange {
        change,
        tests,
        before,
        after,
    }: &SuiteChange,
) {
    let mark = match change.kind {
        ChangeKind::Wording => format!("{} ", style("NEW WORDING").red().bold()),
        ChangeKind::Check => format!("{} ", style("CHANGED CHECK").yellow().bold()),
        ChangeKind::Route => String::new(),
    };
    let sentence = match change.was.len() + change.now.len() {
        ..=4 => log_line(&change.sentence),
        _ => "These steps have changed".to_owned(),
    };
    println!(
        "{mark}{}, in {}",
        style(sentence).bold(),
        counted(tests.len(), "test")
    );
    for step in &change.was {
        println!("  was:     {}", style(log_line(&step.to_string())).red());
    }
    for step in &change.now {
        println!("  now:     {}", style(log_line(&step.to_string())).green());
    }
    for (label, picture) in [("before:", before), ("after:", after)] {
        if let Some(picture) = picture {
            println!("  {label:8} {}", picture.run.join(&picture.path).display());
        }
    }
    let more = if tests.len() > MOST_TESTS_NAMED {
        ", …"
    } else {
        ""
    };
    let named = tests[..tests.len().min(MOST_TESTS_NAMED)].join(", ");
    println!("  in:      {}{more}", log_line(&named));
}

fn agrees() -> std::io::Result<bool> {
    if !std::io::stdin().is_terminal() {
        return Ok(true);
    }
    eprint!("Apply this? [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
