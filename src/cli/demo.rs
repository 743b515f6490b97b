//! `proofwalk demo`.

use std::path::PathBuf;

use crate::demo;

#[derive(clap::Args)]
pub struct Args {
    /// The port to serve on; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    /// The port to send mail to
    #[arg(long, value_name = "N", default_value_t = 1025)]
    smtp_port: u16,
    /// Keep the data in this SQLite file [default: in memory]
    #[arg(long, value_name = "FILE")]
    database: Option<PathBuf>,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let Args {
        port,
        smtp_port,
        database,
    } = args;
    let running = demo::start(demo::Options {
        port,
        smtp_port,
        database,
    })
    .await?;
    println!(
        "The demo app is at {} and sends mail to port {smtp_port}. Ctrl-C stops it.",
        running.url
    );
    running.serve().await
}
