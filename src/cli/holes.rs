//! `proofwalk score` with no manifest, and the part of `proofwalk accept` that closes holes.

use std::path::PathBuf;

use anyhow::Context;
use console::style;

use super::run::{require_base_url, show_plan};
use super::selection::SelectionArgs;
use crate::basics::{environment_variable, slashed};
use crate::config::Settings;
use crate::outcome::Holes;
use crate::report::{counted, log_line};
use crate::run::{Options, Run, admit, outline, plan};
use crate::score::Strengthener;
use crate::spec::{Test, decode};
use crate::store::Stronger;
use crate::{model, store};

#[derive(clap::Args)]
pub struct HolesArgs {
    /// Exit 1 if more planted faults than this go unnoticed by every test
    #[arg(long, value_name = "N")]
    max_holes: Option<usize>,
    /// Have a model propose a check for each hole, for `proofwalk accept`
    #[arg(long)]
    strengthen: bool,
    /// Show the plan, and run nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    selection: SelectionArgs,
}

impl HolesArgs {
    pub fn is_used(&self) -> bool {
        self.max_holes.is_some() || self.strengthen || self.dry_run || self.selection.is_given()
    }
}

pub async fn run(
    args: &HolesArgs,
    paths: &[PathBuf],
    out: Option<&PathBuf>,
    settings: Settings,
) -> anyhow::Result<u8> {
    let options = Options::planting();
    let (tests, warnings) = store::load_with_warnings(paths)?;
    let (tests, shard) = args.selection.select(tests, out)?;
    let tests = plan(tests, options)?;
    let outline = outline(&tests, &settings, options)?;
    if args.dry_run {
        show_plan(&outline);
        return Ok(0);
    }
    require_base_url(&tests, &settings)?;
    admit(&tests, &settings, options)?;
    let mut proposer = None;
    if args.strengthen {
        anyhow::ensure!(
            outline.protected.is_empty(),
            "--strengthen tries steps that nobody has approved, and {} is protected; use it on another site",
            outline.protected.join(", ")
        );
        let models = model::choose(&settings.model, &environment_variable)?;
        let fix = "--strengthen needs a model; set a provider's key or pass --model";
        proposer = Some(models.context(fix)?.actor);
    }
    let folder = store::new_run_folder(out.map(PathBuf::as_path))?;
    if let Some(shard) = &shard {
        shard.write(&folder)?;
    }
    let cancel = super::signals::cancel_on_signal()?;
    let run = Run {
        tests: tests.clone(),
        warnings,
        settings: settings.clone(),
        options,
        folder: folder.clone(),
        post: None,
        cancel: cancel.clone(),
    };
    let result = run.report(true, |_| {}).await?;
    if out.is_none() {
        store::prune_runs();
    }
    if let Some(model) = &proposer {
        let strengthener = Strengthener {
            model,
            settings: &settings,
            folder: &folder,
            cancel: &cancel,
        };
        match strengthener.strengthen(tests, &result).await? {
            0 => println!("\nNothing is proposed."),
            some => println!(
                "\nProposed a stronger version of {}; review it with `proofwalk accept`.",
                counted(some, "test")
            ),
        }
    }
    Ok(match Holes::of(&result) {
        Some(holes) => holes.exit_status(args.max_holes),
        // There may be more shards than tests.
        None if result.tests.is_empty() => 0,
        None => result.exit_status(),
    })
}

/// Shows each stronger test that waits, and makes it the test if `agrees` says so. Gives how many there were.
pub fn review_stronger(
    tests: &[Test],
    agrees: impl Fn() -> std::io::Result<bool>,
) -> anyhow::Result<usize> {
    let mut count = 0;
    for test in tests.iter().filter(|test| test.row.is_none()) {
        let Some(stronger) = Stronger::read(test)? else {
            continue;
        };
        count += 1;
        let file = log_line(&slashed(&test.file));
        println!(
            "{}, proposed by {}",
            style(format!("A stronger {file}")).bold(),
            log_line(&stronger.model)
        );
        for fault in &stronger.closes {
            println!("  notices: {}", log_line(fault));
        }
        let old = decode(&std::fs::read(&test.file)?);
        let [old, new] = [&old, &stronger.text].map(|text| Vec::from_iter(text.lines()));
        let edits = similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new);
        for change in edits.iter().flat_map(|edit| edit.iter_changes(&old, &new)) {
            let line = log_line(change.value());
            match change.tag() {
                similar::ChangeTag::Insert if !line.is_empty() => {
                    println!("  now:     {}", style(line).green())
                }
                similar::ChangeTag::Delete => println!("  was:     {}", style(line).red()),
                _ => {}
            }
        }
        if agrees()? {
            stronger.accept(test)?;
            println!("Updated {file}.");
        }
        println!();
    }
    Ok(count)
}
