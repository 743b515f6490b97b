//! `proofwalk accept`: shows what healing would change in each recording, and applies it.

use std::io::IsTerminal;
use std::path::PathBuf;

use crate::store::{self, Change};

#[derive(clap::Args)]
pub struct Args {
    /// Test files or folders [default: tests-specs]
    paths: Vec<PathBuf>,
    /// Apply every proposal without asking, as when there is no terminal
    #[arg(long, short)]
    yes: bool,
    /// Show the proposals, and change nothing
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
}

pub fn run(args: Args) -> anyhow::Result<u8> {
    let mut found = false;
    for test in crate::spec::one_for_each_recording(store::load_tests(&args.paths)?) {
        let Some(proposal) = store::read_proposal(&test)? else {
            continue;
        };
        found = true;
        println!("{}", crate::basics::slashed(&test.file));
        for change in &proposal.changes {
            match change {
                Change::Kept(step) => println!("        {step}"),
                Change::Removed(step) => println!("  was:  {}", console::style(step).red()),
                Change::Added(step) => println!("  now:  {}", console::style(step).green()),
            }
        }
        if !args.dry_run && (args.yes || agrees()?) {
            println!("Updated {}.\n", proposal.accept(&test)?.display());
        }
    }
    if !found {
        println!("There is nothing to accept.");
    }
    Ok(0)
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
