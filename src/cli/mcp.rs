//! `proofwalk mcp`.

use super::settings::SettingsArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: SettingsArgs,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    crate::mcp::serve(
        args.settings.resolve()?,
        super::signals::cancel_on_signal()?,
    )
    .await
}
