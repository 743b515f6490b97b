//! `proofwalk install-browser`.

use url::Url;

use crate::browser::{DOWNLOAD_INDEX, install};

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
    let program = install(&args.from, || eprintln!("Downloading the headless shell…"))
        .await
        // No failure here is the fault of the command line, and the exit status says so.
        .map_err(|error| std::io::Error::other(error.to_string()))?;
    println!("The browser is at {}", program.display());
    Ok(())
}
