//! `proofwalk demo`.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::demo::{self, Change, Fault, Lab};

#[derive(clap::Args)]
pub struct Args {
    /// The port to serve on; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// The port to send mail to
    #[arg(long, value_name = "N", env = "SMTP_PORT", default_value_t = 1025)]
    smtp_port: u16,
    /// Keep the data in this SQLite file [default: in memory]
    #[arg(long, value_name = "FILE")]
    database: Option<PathBuf>,
    /// Plant a fault that breaks one business rule
    #[arg(
        long,
        value_name = "NAME",
        ignore_case = true,
        hide_possible_values = true
    )]
    fault: Option<Fault>,
    /// Make a harmless change to the pages or emails
    #[arg(
        long,
        value_name = "NAME",
        ignore_case = true,
        hide_possible_values = true
    )]
    change: Option<Change>,
    /// List the faults and changes, and serve nothing
    #[arg(long)]
    list: bool,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let Args {
        port,
        smtp_port,
        database,
        fault,
        change,
        list,
    } = args;
    if list {
        print!(
            "Faults, for --fault:\n{}\nHarmless changes, for --change:\n{}",
            described(Fault::value_variants()),
            described(Change::value_variants())
        );
        return Ok(());
    }
    let running = demo::start(demo::Options {
        port,
        smtp_port,
        database,
        lab: Lab { fault, change },
    })
    .await?;
    println!(
        "The demo app is at {} and sends mail to port {smtp_port}. Ctrl-C stops it.",
        running.url
    );
    print!(
        "{}{}",
        described(fault.as_slice()),
        described(change.as_slice())
    );
    running.serve().await
}

fn described(versions: &[impl ValueEnum]) -> String {
    let values = versions.iter().filter_map(ValueEnum::to_possible_value);
    values
        .map(|value| {
            let help = value.get_help().cloned().unwrap_or_default();
            format!("  {:18} {help}\n", value.get_name())
        })
        .collect()
}
