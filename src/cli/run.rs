//! `proofwalk run`.

use std::path::PathBuf;

use super::adversarial::{AdversarialArgs, save_cracks};
use super::selection::SelectionArgs;
use super::settings::SettingsArgs;
use crate::config::Settings;
use crate::report::log_line;
use crate::run::{Options, Outline, Planned, Run, admit, all_warnings, needs, outline, plan};
use crate::store;

#[derive(clap::Args)]
pub struct Args {
    /// Test files or folders [default: tests-specs]
    paths: Vec<PathBuf>,
    /// Ignore recordings, and let the model walk the tests anew
    #[arg(long)]
    fresh: bool,
    /// Overwrite recordings with repaired or fresh ones, in place of proposing them, and refresh what they remember
    #[arg(long)]
    update: bool,
    /// Show the plan and what it lacks, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// The run's folder [default: results/DATE/RUN]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run each test this many times, to find flaky ones
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Try a test that did not pass again; a pass on retry is reported as flaky
    #[arg(long, value_name = "N", default_value_t = 0)]
    retries: u32,
    /// Start no more tests once one has not passed
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    contrary: AdversarialArgs,
    #[command(flatten, next_help_heading = "Settings")]
    settings: SettingsArgs,
}

pub async fn run(args: Args) -> anyhow::Result<u8> {
    let settings = args.settings.resolve()?;
    let options = Options {
        fresh: args.fresh,
        update: args.update,
        read_only: args.contrary.adversarial,
        repeat: args.repeat as usize,
        retries: args.retries as usize,
        fail_fast: args.fail_fast,
        plants_faults: false,
        wants_only_verdicts: !args.contrary.adversarial,
    };
    let (tests, warnings) = match args.contrary.tests_of_rules()? {
        Some(tests) => (tests, Vec::new()),
        None => store::load_with_warnings(&args.paths)?,
    };
    let (tests, shard) = args.selection.select(tests, args.out.as_ref())?;
    let tries = args
        .contrary
        .adversarial
        .then(|| args.contrary.tries(&tests));
    let tests = tries.clone().unwrap_or(tests);
    let tests = plan(tests, options)?;
    let whenever = store::load_whenever(&settings)?;
    if args.dry_run {
        show_plan(&outline(&tests, &settings, options)?);
        let needs = needs(&tests);
        for warning in all_warnings(warnings, &tests, &whenever)
            .iter()
            .chain(&needs.warnings)
        {
            eprintln!("warning: {}", log_line(warning));
        }
        let problems: Vec<String> = needs
            .problems
            .iter()
            .map(|problem| log_line(problem))
            .collect();
        anyhow::ensure!(problems.is_empty(), "{}", problems.join("\n"));
        return Ok(0);
    }
    require_base_url(&tests, &settings)?;
    admit(&tests, &settings, options)?;
    let folder = store::new_run_folder(args.out.as_deref())?;
    if let Some(shard) = &shard {
        shard.write(&folder)?;
    }
    let run = Run {
        tests,
        warnings,
        settings,
        options,
        folder,
        post: None,
        cancel: super::signals::cancel_on_signal()?,
    };
    let result = run.report(true, |_| {}).await?;
    save_cracks(&tries.unwrap_or_default(), &result)?;
    if args.out.is_none() {
        store::prune_runs();
    }
    // There may be more shards than tests.
    Ok(if shard.is_some() && result.tests.is_empty() {
        0
    } else {
        result.exit_status()
    })
}

pub fn require_base_url(tests: &[Planned], settings: &Settings) -> anyhow::Result<()> {
    if settings.start_app.is_some() && settings.base_url.is_none() {
        anyhow::bail!("start-app needs --base-url too, to tell when the app is ready");
    }
    for Planned { test, .. } in tests.iter().filter(|_| settings.base_url.is_none()) {
        if let Some(path) = test
            .first_address()
            .filter(|start| start.0.starts_with('/'))
        {
            anyhow::bail!(
                "{} starts at the path {path}; say where the app is with --base-url, or base_url in proofwalk.toml",
                test.name()
            );
        }
    }
    Ok(())
}

pub fn show_plan(
    Outline {
        text,
        hash,
        protected,
    }: &Outline,
) {
    println!("{text}Plan: {hash}");
    if !protected.is_empty() {
        println!(
            "Protected: {}. A run needs `proofwalk approve`.",
            protected.join(", ")
        );
    }
}
