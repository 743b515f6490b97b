//! `proofwalk watch`: unattended runs, which go on whatever is down.

mod listeners;

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use tokio::time::MissedTickBehavior;
use tokio_util::sync::CancellationToken;

use self::listeners::{Listeners, Sighting};
use super::settings::SettingsArgs;
use crate::basics::slashed;
use crate::config;
use crate::outcome::{RunResult, Standing, TestResult, Verdict};
use crate::report::one_line;
use crate::run::{Options, Run, admit, plan};
use crate::store::{self, Round};

/// Stands among the tests' files for the watch itself, so that a round that cannot run is news too.
const THE_WATCH: &str = "proofwalk watch";

#[derive(clap::Args)]
pub struct Args {
    /// Test files or folders [default: tests-specs]
    paths: Vec<PathBuf>,
    /// The time from the start of one round to the next
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = time)]
    every: Duration,
    /// Stop after this many rounds, with the last one's exit status
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    rounds: Option<u64>,
    /// Try a test that did not pass again, before its verdict counts
    #[arg(long, value_name = "N", default_value_t = 0)]
    retries: u32,
    #[command(flatten)]
    listeners: listeners::Args,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn time(text: &str) -> Result<Duration, String> {
    config::timeout(text.trim()).map_err(|expected| format!("write {expected}"))
}

pub async fn run(args: Args) -> anyhow::Result<u8> {
    let mut listeners = Listeners::new(&args.listeners)?;
    let stop = super::signals::cancel_on_signal()?;
    let mut clock = tokio::time::interval(args.every);
    clock.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut status = 0;
    for number in 1..=args.rounds.unwrap_or(u64::MAX) {
        if stop.run_until_cancelled(clock.tick()).await.is_none() {
            return Ok(0);
        }
        let started = Timestamp::now();
        let outcome = match prepare(&args, &stop) {
            // Someone is still at the keyboard.
            Err(error) if number == 1 => return Err(error),
            Err(error) => Err(error),
            Ok(run) => {
                let folder = slashed(&run.folder);
                run.report(false, |_| {})
                    .await
                    .map(|result| (folder, result))
            }
        };
        // A round that was cut short says nothing about the app.
        if stop.is_cancelled() {
            return Ok(0);
        }
        status = outcome
            .as_ref()
            .map_or_else(super::status_of, |(_, result)| result.exit_status());
        conclude(started, outcome, &mut listeners).await;
    }
    Ok(status)
}

/// Settings and tests are read anew, so an edit needs no restart.
fn prepare(args: &Args, stop: &CancellationToken) -> anyhow::Result<Run> {
    let settings = args.settings.resolve()?;
    let options = Options {
        retries: args.retries as usize,
        ..Options::default()
    };
    let (tests, warnings) = store::load_with_warnings(&args.paths)?;
    let tests = plan(tests, options)?;
    super::run::require_base_url(&tests, &settings)?;
    admit(&tests, &settings, options)?;
    Ok(Run {
        tests,
        warnings,
        settings,
        options,
        folder: store::new_run_folder(None)?,
        post: None,
        // A run cancels itself when it cannot write, and that must not end the watch.
        cancel: stop.child_token(),
    })
}

async fn conclude(
    started: Timestamp,
    outcome: anyhow::Result<(String, RunResult)>,
    listeners: &mut Listeners,
) {
    let problem = outcome.as_ref().err().map(|error| format!("{error:#}"));
    let (run, result) = outcome.ok().unzip();
    let mut sightings: Vec<Sighting> = result
        .iter()
        .flat_map(|result| &result.tests)
        .map(sighting)
        .collect();
    let summary = match (&result, &run) {
        (Some(result), Some(run)) => format!("{}  {run}", totals(result)),
        _ => format!("could not run: {}", problem.as_deref().unwrap_or_default()),
    };
    say(started, &summary);
    let round = Round {
        started,
        run,
        verdicts: sightings
            .iter()
            .map(|each| (each.file.clone(), each.verdict))
            .collect(),
        problem,
    };
    if let Err(error) = store::add_to_history(&round) {
        say(started, &error.to_string());
    }
    sightings.push(Sighting {
        file: THE_WATCH.to_owned(),
        verdict: if round.problem.is_some() {
            Verdict::Unresolved
        } else {
            Verdict::Pass
        },
        why: round.problem.clone().unwrap_or_default(),
    });
    for line in listeners.tell(&round, &sightings).await {
        say(started, &line);
    }
    store::prune_runs();
}

fn sighting(test: &TestResult) -> Sighting {
    Sighting {
        file: test.file.clone(),
        verdict: test.verdict,
        why: test.trouble().unwrap_or_default().to_owned(),
    }
}

fn totals(result: &RunResult) -> String {
    let counts: Vec<String> = Standing::ALL
        .into_iter()
        .filter(|standing| result.count(*standing) > 0)
        .map(|standing| format!("{} {}", result.count(standing), standing.word()))
        .collect();
    counts.join(", ")
}

/// A closed terminal does not end the watch.
fn say(time: Timestamp, line: &str) {
    let _ = writeln!(std::io::stdout(), "{time:.0}  {}", one_line(line));
}
