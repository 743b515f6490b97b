//! `proofwalk run`.

use std::path::PathBuf;

use super::selection::SelectionArgs;
use super::settings::SettingsArgs;
use crate::run::{Options, Planned, Route, Run, plan};
use crate::spec::Content;
use crate::store;

#[derive(clap::Args)]
pub struct Args {
    /// Test files or folders [default: tests-specs]
    paths: Vec<PathBuf>,
    /// Ignore recordings, and let the model walk the tests anew
    #[arg(long)]
    fresh: bool,
    /// Overwrite recordings with healed or fresh ones, in place of proposing them
    #[arg(long)]
    update: bool,
    /// Show the plan, and run nothing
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
    #[command(flatten, next_help_heading = "Settings")]
    settings: SettingsArgs,
}

pub async fn run(args: Args) -> anyhow::Result<u8> {
    let settings = args.settings.resolve()?;
    let options = Options {
        fresh: args.fresh,
        update: args.update,
        read_only: false,
        repeat: args.repeat as usize,
        retries: args.retries as usize,
        fail_fast: args.fail_fast,
    };
    let (tests, shard) = args
        .selection
        .select(store::load_tests(&args.paths)?, args.out.as_ref())?;
    let tests = plan(tests, options)?;
    if args.dry_run {
        tests.iter().for_each(show_plan);
        return Ok(0);
    }
    if settings.base_url.is_none()
        && let Some(Planned { test, .. }) = tests
            .iter()
            .find(|planned| planned.test.entry_url.0.starts_with('/'))
    {
        anyhow::bail!(
            "{} starts at the path {}; say where the app is with --base-url, or base_url in proofwalk.toml",
            test.name(),
            test.entry_url
        );
    }
    let folder = store::new_run_folder(args.out.as_deref())?;
    if let Some(shard) = &shard {
        shard.write(&folder)?;
    }
    let run = Run {
        tests,
        settings,
        options,
        folder,
        post: None,
        cancel: super::signals::cancel_on_signal()?,
    };
    let result = run.report(true, |_| {}).await?;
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

fn show_plan(Planned { test, route }: &Planned) {
    let how = match (route, route.need_for_a_model()) {
        (_, Some(need)) => format!("needs a model, because {need}"),
        (Route::Replay(recording), _) => format!(
            "replays {} recorded steps",
            recording.steps.len() + recording.after.len()
        ),
        _ => "runs exact steps".to_owned(),
    };
    println!("{}: {how}\n  starts at {}", test.name(), test.entry_url);
    if route.need_for_a_model().is_none() {
        return;
    }
    let passages = test
        .before
        .iter()
        .chain(&test.instructions)
        .chain(&test.after);
    for passage in passages.filter(|passage| matches!(passage.content, Content::Prose(_))) {
        println!("  prose at {}:{}", passage.file.display(), passage.line);
    }
    for validation in test
        .validations
        .iter()
        .filter(|validation| validation.check.is_none())
    {
        println!("  prose at {}:{}", test.name(), validation.line);
    }
}
