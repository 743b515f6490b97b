//! Notices what other programs do to the project, such as a run in a terminal, and tells the open pages.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::App;
use crate::mail::MAILBOXES_FOLDER;
use crate::store;

const LOOK_EVERY: Duration = Duration::from_secs(1);

#[derive(Default, PartialEq)]
struct Sighting {
    runs: usize,
    /// The newest few, and whether each is under way.
    newest_runs: Vec<(PathBuf, bool)>,
    /// When a mailbox last gained or lost a mail, and how many there are.
    mail: (Option<SystemTime>, usize),
}

fn look() -> Sighting {
    let runs = store::run_folders();
    let mailboxes = fs::read_dir(MAILBOXES_FOLDER)
        .into_iter()
        .flatten()
        .flatten();
    let changes: Vec<SystemTime> = mailboxes
        .filter_map(|entry| entry.metadata().ok()?.modified().ok())
        .collect();
    let with_state = |folder: &PathBuf| (folder.clone(), store::is_running(folder));
    Sighting {
        runs: runs.len(),
        newest_runs: runs.iter().take(5).map(with_state).collect(),
        mail: (changes.iter().max().copied(), changes.len()),
    }
}

pub async fn keep_looking(app: &App) {
    let mut known = Sighting::default();
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        if app.changes.receiver_count() > 0
            && let Ok(seen) = tokio::task::spawn_blocking(look).await
            && seen != known
        {
            known = seen;
            app.announce("all");
        }
    }
}
