//! `proofwalk` alone, in a folder without tests: leads a newcomer to a first result.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use crate::basics::environment_variable;
use crate::browser::{DOWNLOAD_INDEX, has_a_browser};
use crate::config::SETTINGS_FILE;
use crate::spec::TESTS_FOLDER;

const GREETING: &str = "proofwalk tests a web app from tests that are written in plain language. This folder has none yet.";
const WAYS_IN: &str = "To see a first result, with no app and no key of your own:
  proofwalk init --demo
  proofwalk run

To test your own app:
  proofwalk init --base-url http://localhost:3000

`proofwalk install-browser` fetches a browser, and `proofwalk --help` lists every command.";

pub fn is_new_here() -> bool {
    !Path::new(TESTS_FOLDER).exists() && !Path::new(SETTINGS_FILE).exists()
}

/// Whether there is now a test that the user wants run.
pub async fn run() -> anyhow::Result<bool> {
    println!("{GREETING}\n");
    let is_empty = std::fs::read_dir(".")?.flatten().all(|entry| {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        // These are what installing leaves.
        name.starts_with('.')
            || ["node_modules", "package.json", "package-lock.json"].contains(&&*name)
    });
    if !is_empty || !agrees("Write a sample test here, and run it on a small demo app?")? {
        println!("{WAYS_IN}");
        return Ok(false);
    }
    print!("{}", super::init::set_up_demo(Path::new("."))?);
    if environment_variable("PROOFWALK_BROWSER").is_none() && !has_a_browser() {
        if !agrees("No Chrome, Chromium or Edge was found. Download a headless Chrome?")? {
            println!("Install one of them, and then: proofwalk run");
            return Ok(false);
        }
        super::install_browser::install_from(&DOWNLOAD_INDEX.parse()?).await?;
    }
    println!();
    Ok(true)
}

/// With nobody at a terminal, the answer is no.
fn agrees(question: &str) -> io::Result<bool> {
    if !io::stdin().is_terminal() {
        return Ok(false);
    }
    print!("{question} [Y/n] ");
    io::stdout().flush()?;
    let mut answer = String::new();
    let is_answered = io::stdin().read_line(&mut answer)? > 0;
    Ok(is_answered && ["", "y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
