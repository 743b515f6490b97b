//! `proofwalk approve`.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use super::selection::SelectionArgs;
use super::settings::SettingsArgs;
use crate::run::{Options, Outline, outline, plan};
use crate::store;

#[derive(clap::Args)]
pub struct Args {
    /// Test files or folders, as the run will have them [default: tests-specs]
    paths: Vec<PathBuf>,
    /// How long the approval lasts
    #[arg(long = "for", value_name = "TIME", default_value = "30m", value_parser = super::watch::time)]
    lasts: Duration,
    /// Approve only if the plan still has this hash, which `run --dry-run` printed
    #[arg(long, value_name = "HASH")]
    plan: Option<String>,
    /// The run will have --fresh
    #[arg(long)]
    fresh: bool,
    /// It will be `proofwalk score`, and not `proofwalk run`
    #[arg(long, conflicts_with_all = ["fresh", "repeat", "retries"])]
    score: bool,
    /// The run will have this --repeat
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeat: usize,
    /// The run will have these --retries
    #[arg(long, value_name = "N", default_value_t = 0)]
    retries: usize,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten, next_help_heading = "Settings")]
    settings: SettingsArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let settings = args.settings.resolve()?;
    let options = Options {
        fresh: args.fresh,
        repeat: args.repeat,
        retries: args.retries,
        plants_faults: args.score,
        ..Options::default()
    };
    let (tests, _) = args
        .selection
        .select(store::load_tests(&args.paths)?, None)?;
    let tests = plan(tests, options)?;
    let Outline {
        text,
        hash,
        protected,
    } = outline(&tests, &settings, options)?;
    if let Some(reviewed) = args
        .plan
        .as_ref()
        .filter(|reviewed| reviewed.trim() != hash)
    {
        anyhow::bail!(
            "the plan is now {hash}, not {reviewed:?}\n  fix: review it again with `proofwalk run --dry-run`"
        );
    }
    print!("{text}");
    if protected.is_empty() {
        println!("Nothing in plan {hash} is protected, so it needs no approval.");
        return Ok(());
    }
    let until = Timestamp::now().checked_add(args.lasts)?;
    store::save_approval(&hash, until)?;
    println!(
        "Approved plan {hash} for {} until {until:.0}.",
        protected.join(", ")
    );
    Ok(())
}
