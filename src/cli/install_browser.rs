//! `proofwalk install-browser`.

use url::Url;

use crate::browser::{Browser, DOWNLOAD_INDEX, install};
use crate::config::Settings;

#[derive(clap::Args)]
pub struct Args {
    /// A list of Chrome for Testing downloads, or the .zip of one build
    #[arg(long, value_name = "URL", default_value = DOWNLOAD_INDEX, value_parser = web_address)]
    from: Url,
}

fn web_address(text: &str) -> Result<Url, &'static str> {
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("write an address that starts with https:// or http://")
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    install_from(&args.from).await
}

pub async fn install_from(from: &Url) -> anyhow::Result<()> {
    let program = install(from, || eprintln!("Downloading the headless shell…"))
        .await
        // No failure here is the fault of the command line, and the exit status says so.
        .map_err(|error| std::io::Error::other(error.to_string()))?;
    println!("The browser is at {}", program.display());
    let mut settings = Settings::default().browser;
    settings.program = Some(program);
    match Browser::start(&settings).await {
        Ok(browser) => browser.close().await,
        Err(error) => {
            eprintln!("warning: {error}. Runs will try any other browser that is installed.")
        }
    }
    Ok(())
}
