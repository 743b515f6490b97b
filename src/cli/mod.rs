//! The command line: a file per command.

mod accept;
mod adversarial;
mod approve;
mod completions;
mod demo;
mod design;
mod doctor;
mod findings;
mod holes;
mod init;
mod install_browser;
mod mail;
mod mcp;
mod merge;
mod report;
mod review;
mod run;
mod score;
mod selection;
mod sendmail;
mod serve;
mod settings;
mod signals;
mod watch;
mod welcome;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tracing_subscriber::EnvFilter;

const BAD_USAGE: u8 = 2;
const COULD_NOT_RUN: u8 = 4;

/// Tests a web app from plain-language tests. A model proposes, the program proves.
#[derive(Parser)]
#[command(name = "proofwalk", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run tests
    Run(run::Args),
    /// Open the dashboard: write and run tests, and read mail
    Serve(serve::Args),
    /// List, search, read and delete received mail
    Mail(mail::Args),
    /// Take a mail as sendmail does, for PHP and WordPress
    Sendmail(sendmail::Args),
    /// Start a project in this folder
    Init(init::Args),
    /// Check the browser, the mail port, the app and the model, and say how to connect an app
    Doctor(doctor::Args),
    /// Review and apply repairs to recordings
    Accept(accept::Args),
    /// Allow a plan to run against a protected site, for a time
    Approve(approve::Args),
    /// Run tests again and again, and tell when a verdict changes
    Watch(watch::Args),
    /// Open the latest report, or rebuild one
    Report(report::Args),
    /// Count the faults that a suite catches, and its false alarms
    Score(score::Args),
    /// Design draft tests from business rules
    Design(design::Args),
    /// List, approve or reject designed tests
    Review(review::Args),
    /// Join the folders of a run's shards into one result and report
    Merge(merge::Args),
    /// Let your own coding agent walk tests, over the Model Context Protocol
    Mcp(mcp::Args),
    /// Show a run's broken rules, and triage them
    Findings(findings::Args),
    /// Serve the demo app, a studio booking site
    Demo(demo::Args),
    /// Download a headless Chrome for proofwalk to use
    InstallBrowser(install_browser::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let is_a_newcomer = std::env::args_os().len() == 1 && welcome::is_new_here();
    let command = match is_a_newcomer {
        true => Cli::parse_from(["proofwalk", "run"]).command,
        false => Cli::parse().command,
    };
    end_quietly_on_a_closed_pipe();
    let filter = EnvFilter::try_from_env("PROOFWALK_LOG")
        .unwrap_or_else(|_| EnvFilter::new("proofwalk=warn"));
    let _ = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .try_init();
    let outcome = tokio::runtime::Runtime::new()
        .map_err(anyhow::Error::from)
        .and_then(|runtime| {
            let outcome = runtime.block_on(async {
                if is_a_newcomer && !welcome::run().await? {
                    return Ok(0);
                }
                dispatch(command).await
            });
            runtime.shutdown_background();
            outcome
        });
    ExitCode::from(outcome.unwrap_or_else(|error| {
        let message = format!("{error:#}");
        eprintln!(
            "{}{message}",
            if message.starts_with("error") {
                ""
            } else {
                "error: "
            }
        );
        status_of(&error)
    }))
}

async fn dispatch(command: Command) -> anyhow::Result<u8> {
    match command {
        Command::Run(args) => run::run(args).await,
        Command::Serve(args) => serve::run(args).await.map(|()| 0),
        Command::Mail(args) => mail::run(args).map(|()| 0),
        Command::Sendmail(args) => sendmail::run(args).await.map(|()| 0),
        Command::Init(args) => init::run(args).map(|()| 0),
        Command::Doctor(args) => doctor::run(args).await,
        Command::Accept(args) => accept::run(args),
        Command::Approve(args) => approve::run(&args).map(|()| 0),
        Command::Watch(args) => watch::run(args).await,
        Command::Report(args) => report::run(args).map(|()| 0),
        Command::Score(args) => score::run(args).await,
        Command::Design(args) => design::run(args).await,
        Command::Review(args) => review::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Mcp(args) => mcp::run(args).await.map(|()| 0),
        Command::Findings(args) => findings::run(args).await,
        Command::Demo(args) => demo::run(args).await.map(|()| 0),
        Command::InstallBrowser(args) => install_browser::run(args).await.map(|()| 0),
        Command::Completions(args) => completions::run(args).map(|()| 0),
    }
}

/// `println!` panics when its reader has left, as `head` does.
fn end_quietly_on_a_closed_pipe() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match panic.payload_as_str() {
        Some(message) if message.starts_with("failed printing to stdout") => {
            std::process::exit(COULD_NOT_RUN.into())
        }
        _ => usual(panic),
    }));
}

/// What the machine refused could not run; anything else is the user's input.
fn status_of(error: &anyhow::Error) -> u8 {
    let in_rules = error.downcast_ref::<crate::rules::RulesError>();
    if error.is::<std::io::Error>() || in_rules.is_some_and(|error| error.could_not_run()) {
        COULD_NOT_RUN
    } else {
        BAD_USAGE
    }
}
