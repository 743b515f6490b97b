//! `proofwalk score`.

use std::path::PathBuf;

use super::settings::SettingsArgs;
use crate::score::{self, Request, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A TOML file with the bars and the versions of the app
    #[arg(required_unless_present = "recount")]
    manifest: Option<PathBuf>,
    /// Test files or folders [default: tests-specs]
    paths: Vec<PathBuf>,
    /// Run only these versions, and the healthy one
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    only: Vec<String>,
    /// Label the round as run after the answers were seen
    #[arg(long)]
    informed: bool,
    /// The evidence folder, new or empty [default: results/score/TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run nothing: check an evidence folder's sums, and count its score again
    #[arg(long, value_name = "DIR", conflicts_with_all = ["manifest", "only", "informed", "out"])]
    recount: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub async fn run(args: Args) -> anyhow::Result<u8> {
    let sealed = match args.recount {
        Some(folder) => score::recount(&folder).inspect(terminal::rows)?,
        None => {
            let request = Request {
                manifest: args.manifest.unwrap_or_default(),
                paths: args.paths,
                only: args.only,
                informed: args.informed,
                out: args.out,
                settings: args.settings.resolve()?,
                cancel: super::signals::cancel_on_signal()?,
            };
            score::run(&request).await?
        }
    };
    terminal::closing(&sealed);
    Ok(sealed.score.exit_status())
}
