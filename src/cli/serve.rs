//! `proofwalk serve`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use super::settings::SettingsArgs;
use crate::web::{Options, Server};

#[derive(clap::Args)]
pub struct Args {
    /// The dashboard's port; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8025)]
    port: u16,
    /// The IP address to listen on; any but loopback needs a token
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// The password that every request must carry
    #[arg(
        long,
        value_name = "TOKEN",
        env = "PROOFWALK_TOKEN",
        hide_env_values = true
    )]
    token: Option<String>,
    /// Another host name by which the dashboard is reached
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let stop = super::signals::cancel_on_signal()?;
    let server = Server::start(Options {
        address: SocketAddr::new(args.bind, args.port),
        token: args.token.filter(|token| !token.trim().is_empty()),
        hosts: args.allow_host,
        settings: Box::new(move || args.settings.resolve()),
    })
    .await?;
    println!(
        "The dashboard is at {}\n{}\nCtrl-C stops it.",
        server.url(),
        server.mail_advice()
    );
    Ok(server.serve(stop).await?)
}
