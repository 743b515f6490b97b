//! `proofwalk score`.

use std::path::{Path, PathBuf};

use super::holes::{self, HolesArgs};
use super::settings::SettingsArgs;
use crate::score::{self, Request, terminal};
use crate::store;

#[derive(clap::Args)]
pub struct Args {
    /// Test files or folders [default: tests-specs]. To score on versions of the app that you build yourself, first name
    /// a TOML manifest of those
    paths: Vec<PathBuf>,
    /// With a manifest, run only these versions, and the healthy one
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    only: Vec<String>,
    /// With a manifest, label the round as run after the answers were seen
    #[arg(long)]
    informed: bool,
    /// The run's folder [default: results/DATE/RUN]; with a manifest, a new or empty one [default: results/score/TIME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run nothing: check an evidence folder's sums, and count its score again
    #[arg(long, value_name = "DIR", conflicts_with_all = ["paths", "only", "informed", "out"])]
    recount: Option<PathBuf>,
    #[command(flatten)]
    holes: HolesArgs,
    #[command(flatten, next_help_heading = "Settings")]
    settings: SettingsArgs,
}

fn is_a_manifest(path: &Path) -> bool {
    !path.is_dir() && !store::is_named_like_a_test(path)
}

pub async fn run(mut args: Args) -> anyhow::Result<u8> {
    let has_a_manifest = args.paths.first().is_some_and(|path| is_a_manifest(path));
    if !has_a_manifest && args.recount.is_none() {
        anyhow::ensure!(
            args.only.is_empty() && !args.informed,
            "--only and --informed need a manifest; name it first"
        );
        return holes::run(
            &args.holes,
            &args.paths,
            args.out.as_ref(),
            args.settings.resolve()?,
        )
        .await;
    }
    anyhow::ensure!(
        !args.holes.is_used(),
        "with a manifest, `score` takes none of --max-holes, --strengthen, --dry-run and the flags that select tests"
    );
    let sealed = match args.recount {
        Some(folder) => score::recount(&folder).inspect(terminal::rows)?,
        None => {
            let request = Request {
                manifest: args.paths.remove(0),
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
