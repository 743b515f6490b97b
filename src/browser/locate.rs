//! Finds a Chromium to run.

use std::path::{Path, PathBuf};

use super::install::installed;
use super::{BrowserError, Result};

/// The headless shell comes first: it takes a third of the processor time.
const SHELLS: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];
const FULL_BROWSERS: [&str; 7] = [
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "chrome",
    "microsoft-edge",
    "msedge",
];

pub fn locate(chosen: Option<&Path>, headed: bool) -> Result<PathBuf> {
    if let Some(chosen) = chosen {
        return which::which(chosen).map_err(|_| {
            BrowserError::CannotStart(format!(
                "there is no program at {}; give --browser the path of Chrome or Chromium",
                chosen.display()
            ))
        });
    }
    let shells = SHELLS.iter().filter(|_| !headed);
    let mut names = shells.chain(&FULL_BROWSERS);
    installed()
        .filter(|_| !headed)
        .or_else(|| names.find_map(|name| which::which(name).ok()))
        .or_else(|| usual_places().into_iter().find(|place| place.is_file()))
        .ok_or_else(|| {
            let fix = if headed {
                "--headed needs one with a window: install it"
            } else {
                "run `proofwalk install-browser`"
            };
            BrowserError::CannotStart(format!(
                "no Chrome, Chromium or Edge was found; {fix}, or give its path with --browser"
            ))
        })
}

fn usual_places() -> Vec<PathBuf> {
    let (roots, programs): (Vec<PathBuf>, &[&str]) = if cfg!(windows) {
        let roots = ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"];
        (
            roots
                .iter()
                .filter_map(std::env::var_os)
                .map(PathBuf::from)
                .collect(),
            &[
                r"Google\Chrome\Application\chrome.exe",
                r"Chromium\Application\chrome.exe",
                r"Microsoft\Edge\Application\msedge.exe",
            ],
        )
    } else if cfg!(target_os = "macos") {
        (
            [Some(PathBuf::from("/")), std::env::home_dir()]
                .into_iter()
                .flatten()
                .collect(),
            &[
                "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
                "Applications/Chromium.app/Contents/MacOS/Chromium",
                "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
            ],
        )
    } else {
        (
            vec![PathBuf::from("/")],
            &[
                "usr/bin/chromium",
                "usr/lib/chromium/chromium",
                "opt/google/chrome/chrome",
                "opt/microsoft/msedge/msedge",
                "snap/bin/chromium",
            ],
        )
    };
    programs
        .iter()
        .flat_map(|program| roots.iter().map(move |root| root.join(program)))
        .collect()
}
