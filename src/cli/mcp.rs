//! `proofwalk mcp`.

use std::path::PathBuf;

use anyhow::Context;

use super::settings::SettingsArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder, for clients that start the server somewhere else
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    if let Some(folder) = &args.project {
        std::env::set_current_dir(folder)
            .with_context(|| format!("--project {} cannot be entered", folder.display()))?;
    }
    crate::mcp::serve(
        args.settings.resolve()?,
        super::signals::cancel_on_signal()?,
    )
    .await
}
