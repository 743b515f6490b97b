//! Finds a Chromium to run.

use std::collections::HashSet;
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

/// The programs to try, best first. There is at least one.
pub fn locate(chosen: Option<&Path>, headed: bool) -> Result<Vec<PathBuf>> {
    if let Some(chosen) = chosen {
        return which::which(chosen)
            .map(|program| vec![program])
            .map_err(|_| {
                BrowserError::CannotStart(format!(
                    "there is no program at {}; give --browser the path of Chrome or Chromium",
                    chosen.display()
                ))
            });
    }
    let names = SHELLS.iter().filter(|_| !headed).chain(&FULL_BROWSERS);
    let mut seen = HashSet::new();
    let programs: Vec<PathBuf> = (installed().filter(|_| !headed).into_iter())
        .chain(names.filter_map(|name| which::which(name).ok()))
        .chain(usual_places())
        .filter(|program| program.canonicalize().is_ok_and(|real| seen.insert(real)))
        .collect();
    if programs.is_empty() {
        let fix = if headed {
            "--headed needs one with a window: install it"
        } else {
            "run `proofwalk install-browser`"
        };
        return Err(BrowserError::CannotStart(format!(
            "no Chrome, Chromium or Edge was found; {fix}, or give its path with --browser"
        )));
    }
    Ok(programs)
}

pub fn has_a_browser() -> bool {
    locate(None, false).is_ok()
}

/// Where a profile for this program can lie. A snap has a `/tmp` of its own, in which its downloads would be lost.
pub fn folder_for_profiles(program: &Path) -> PathBuf {
    let is_snap = program.starts_with("/snap")
        // Ubuntu's `chromium-browser` is a script that starts the snap.
        || (program.ends_with("chromium-browser")
            && std::fs::read_to_string(program).is_ok_and(|script| script.contains("/snap/bin/chromium")));
    let shared = std::env::home_dir()
        .filter(|_| is_snap)
        .map(|home| home.join("snap/chromium/common"));
    shared
        .filter(|folder| std::fs::create_dir_all(folder).is_ok())
        .unwrap_or_else(std::env::temp_dir)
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
