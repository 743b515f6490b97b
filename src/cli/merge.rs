//! `proofwalk merge`: one result and report from the folders of a run's shards.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};

use crate::outcome::{Holes, RunResult, Standing};
use crate::report;
use crate::store::{self, Shard, run_file};

#[derive(clap::Args)]
pub struct Args {
    /// The folder of each shard
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where the merged run goes
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// For shards of `proofwalk score`: exit 1 with more holes than this
    #[arg(long, value_name = "N")]
    max_holes: Option<usize>,
}

pub fn run(args: Args) -> anyhow::Result<u8> {
    let mut parts = Vec::new();
    for folder in &args.folders {
        let shard = Shard::read(folder).map_err(|error| {
            anyhow!(
                "{} is not the folder of a run with --shard: {error}",
                folder.display()
            )
        })?;
        if folder.canonicalize().ok() == args.out.canonicalize().ok() {
            bail!("--out must be a folder of its own, not one of the shards");
        }
        parts.push((shard, folder.as_path(), store::read_run(folder)?));
    }
    parts.sort_by_key(|(shard, ..)| shard.index);
    refuse_gaps(&parts)?;
    let out = store::new_run_folder(Some(&args.out))?;
    let (first, _, first_result) = parts.first().context("no folder was given")?;
    let mut merged = RunResult {
        tests: Vec::new(),
        ..first_result.clone()
    };
    merged.info.planned = first.suite.iter().map(|(file, _)| file.clone()).collect();
    for (_, folder, result) in &parts {
        for relative in result.attachments() {
            let source = store::attachment_path(folder, relative)
                .with_context(|| format!("{} has lost its file {relative}", folder.display()))?;
            let copy = out.join(relative);
            std::fs::create_dir_all(copy.parent().unwrap_or(&out))
                .and_then(|()| std::fs::copy(source, &copy))
                .map_err(store::cannot("write", &copy))?;
        }
        merged.tests.extend(result.tests.iter().cloned());
        merged.info.started = merged.info.started.min(result.info.started);
        merged.duration_ms = merged.duration_ms.max(result.duration_ms);
        merged.interrupted |= result.interrupted;
    }
    let outputs = parts.iter().filter_map(|(shard, _, result)| {
        Some(format!(
            "Shard {}:\n{}",
            shard.index,
            result.app_output.as_ref()?
        ))
    });
    merged.app_output = outputs.reduce(|all, next| format!("{all}\n{next}"));
    merged.info.warnings.clear();
    let mut seen = std::collections::HashSet::new();
    let warnings = parts.iter().flat_map(|(.., result)| &result.info.warnings);
    merged
        .info
        .warnings
        .extend(warnings.filter(|warning| seen.insert(*warning)).cloned());
    merged.tests.sort_by_cached_key(|test| {
        merged
            .info
            .planned
            .iter()
            .position(|file| *file == test.file)
    });
    report::write_all(&out, &merged)?;
    let passed = merged.count(Standing::Passed) + merged.count(Standing::Flaky);
    println!(
        "{passed} of {} tests passed, in {} shards. Report: {}",
        merged.tests.len(),
        parts.len(),
        out.join(run_file::REPORT).display()
    );
    let Some(holes) = Holes::of(&merged) else {
        anyhow::ensure!(
            args.max_holes.is_none(),
            "--max-holes is for shards of `proofwalk score`, and these have no planted faults"
        );
        return Ok(merged.exit_status());
    };
    println!("{}.", report::totals_of_holes(&holes.totals));
    Ok(holes.exit_status(args.max_holes))
}

/// `parts` are in order.
fn refuse_gaps(parts: &[(Shard, &Path, RunResult)]) -> anyhow::Result<()> {
    for pair in parts.windows(2) {
        let [(one, here, _), (other, there, _)] = pair else {
            continue;
        };
        let (here, there) = (here.display(), there.display());
        if one.total != other.total || one.suite != other.suite {
            bail!(
                "{here} and {there} are not shards of one run: their tests, --shard totals or --durations differ"
            );
        }
        if one.index == other.index {
            bail!(
                "shard {}/{} is there twice: {here} and {there}",
                one.index,
                one.total
            );
        }
    }
    for (shard, folder, result) in parts {
        if let Some(missing) =
            (1..=shard.total).find(|index| !parts.iter().any(|(other, ..)| other.index == *index))
        {
            bail!("shard {missing}/{} is missing", shard.total);
        }
        let own = shard
            .suite
            .iter()
            .filter(|(_, owner)| *owner == shard.index)
            .map(|(file, _)| file);
        if !own.eq(result.tests.iter().map(|test| &test.file)) {
            bail!(
                "the results in {} are not those of shard {}/{}",
                folder.display(),
                shard.index,
                shard.total
            );
        }
    }
    Ok(())
}
