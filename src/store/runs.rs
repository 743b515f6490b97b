//! The folders of runs: making, listing, reading and pruning them, and the event log inside each.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use jiff::fmt::strtime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use crate::outcome::{Event, Gatherer, RESULT_FORMAT, RunResult};

/// The names that a run takes at the top of its folder.
pub mod run_file {
    pub const RESULT: &str = "result.json";
    pub const REPORT: &str = "report.html";
    pub const JUNIT: &str = "junit.xml";
    pub const CTRF: &str = "ctrf.json";
    pub const SUMMARY: &str = "summary.md";
    pub const EVENTS: &str = "events.jsonl";
    pub const INDEX: &str = "SHA256SUMS";
    pub const SHARD: &str = "shard.json";
    pub const SCORE: &str = "score.json";
    pub const ALL: [&str; 9] = [
        SCORE, RESULT, REPORT, JUNIT, CTRF, SUMMARY, EVENTS, INDEX, SHARD,
    ];
}

const RESULTS: &str = "results";
/// In UTC, so that names sort by age whatever the clocks do.
const FOLDER_NAME: &str = "%Y-%m-%d/%H%M%S-%3f";
/// Locked while the run lives. The system lets go of it however the run ends.
const LOCK: &str = ".running";
const KEPT_RUNS: usize = 50;
const KEPT_TIME: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Debug, thiserror::Error)]
pub enum ReadRunError {
    #[error("{} holds no run: name a folder that `proofwalk run` wrote, with result.json or events.jsonl", .0.display())]
    NoRun(PathBuf),
    #[error("{} has format {format}, and this proofwalk reads up to {RESULT_FORMAT}: update proofwalk", .path.display())]
    Newer { path: PathBuf, format: u32 },
    #[error("{} is damaged ({problem}): run the tests again", .path.display())]
    Damaged { path: PathBuf, problem: String },
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Says what could not be done to which file, since the system's errors do not.
pub fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| {
        io::Error::new(
            error.kind(),
            format!("cannot {verb} {}: {error}", path.display()),
        )
    }
}

/// Where a picture or mail of a result lies; `None` if it is missing or outside the run's folder.
pub fn attachment_path(folder: &Path, relative: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    let mut is_file = false;
    for part in Path::new(relative).components() {
        let Component::Normal(name) = part else {
            return None;
        };
        path.push(name);
        let kind = path
            .symlink_metadata()
            .ok()
            .filter(|kind| !kind.is_symlink())?;
        is_file = kind.is_file();
    }
    is_file.then_some(path)
}

/// `out`, cleared of an earlier run's files and no others, or else a folder of its own under `results/`.
pub fn new_run_folder(out: Option<&Path>) -> io::Result<PathBuf> {
    let Some(folder) = out else {
        return fresh_folder(Path::new(RESULTS), Timestamp::now());
    };
    fs::create_dir_all(folder).map_err(cannot("create", folder))?;
    if is_running(folder) {
        return Err(in_use(folder));
    }
    clear_earlier_run(folder)?;
    Ok(folder.to_owned())
}

fn fresh_folder(results: &Path, mut time: Timestamp) -> io::Result<PathBuf> {
    loop {
        let folder: PathBuf = results
            .join(time.strftime(FOLDER_NAME).to_string())
            .components()
            .collect();
        let day = folder.parent().unwrap_or(results);
        fs::create_dir_all(day).map_err(cannot("create", day))?;
        match fs::create_dir(&folder) {
            Ok(()) => return Ok(folder),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                time += SignedDuration::from_millis(1)
            }
            Err(error) => return Err(cannot("create", &folder)(error)),
        }
    }
}

pub(super) fn has_our_log(folder: &Path) -> bool {
    const START: &[u8] = br#"{"format":"#;
    let mut start = [0; START.len()];
    let log = fs::File::open(folder.join(run_file::EVENTS));
    log.is_ok_and(|mut log| io::Read::read_exact(&mut log, &mut start).is_ok() && start == START)
}

fn clear_earlier_run(folder: &Path) -> io::Result<()> {
    let earlier = read_run(folder).ok();
    // A run that was killed as it began, or is of a newer format, cannot be read.
    if earlier.is_none() && !has_our_log(folder) {
        let findings = [
            super::findings::JSON,
            super::findings::MARKDOWN,
            super::findings::CSV,
        ];
        let mut names = run_file::ALL.into_iter().chain(findings);
        return match names.find(|name| folder.join(name).exists()) {
            Some(name) => {
                let message = format!(
                    "{} holds no run, and a run would overwrite its {name}: move that file, or give another --out",
                    folder.display()
                );
                Err(io::Error::new(ErrorKind::AlreadyExists, message))
            }
            None => Ok(()),
        };
    }
    for name in run_file::ALL {
        remove_if_there(&folder.join(name))?;
    }
    let attachments = earlier.iter().flat_map(RunResult::attachments);
    for path in attachments.filter_map(|relative| attachment_path(folder, relative)) {
        remove_if_there(&path)?;
        for parent in path
            .ancestors()
            .skip(1)
            .take_while(|parent| *parent != folder)
        {
            // Only an empty folder goes.
            if fs::remove_dir(parent).is_err() {
                break;
            }
        }
    }
    Ok(())
}

pub fn remove_if_there(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(cannot("remove", path)(error)),
        _ => Ok(()),
    }
}

/// Whether a live run is writing to the folder.
pub fn is_running(folder: &Path) -> bool {
    File::open(folder.join(LOCK))
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn in_use(folder: &Path) -> io::Error {
    let message = format!(
        "another run is writing to {}: wait for it, or give another --out",
        folder.display()
    );
    io::Error::new(ErrorKind::ResourceBusy, message)
}

/// A run's `events.jsonl`, open for writing. While it lives, no other run can take the folder.
pub struct EventLog {
    path: PathBuf,
    file: File,
    _lock: File,
}

impl EventLog {
    pub fn create(folder: &Path) -> io::Result<Self> {
        let path = folder.join(run_file::EVENTS);
        let lock = File::create(folder.join(LOCK)).map_err(cannot("write in", folder))?;
        // Some network drives have no locks; runs there go on without one.
        if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(in_use(folder));
        }
        let file = File::create(&path).map_err(cannot("write", &path))?;
        let mut log = Self {
            path,
            file,
            _lock: lock,
        };
        log.write_line(format!(r#"{{"format":{RESULT_FORMAT}}}"#))?;
        Ok(log)
    }

    /// Unbuffered, so that what was appended outlives a kill.
    pub fn append(&mut self, event: &Event) -> io::Result<()> {
        self.write_line(serde_json::to_string(event)?)
    }

    fn write_line(&mut self, line: String) -> io::Result<()> {
        self.file
            .write_all((line + "\n").as_bytes())
            .map_err(cannot("write", &self.path))
    }
}

impl Drop for EventLog {
    fn drop(&mut self) {
        // A file left behind is harmless: it is no longer locked.
        let _ = fs::remove_file(self.path.with_file_name(LOCK));
    }
}

/// The runs under `results/`, newest first.
pub fn run_folders() -> Vec<PathBuf> {
    runs_in(Path::new(RESULTS))
        .into_iter()
        .map(|(_, folder)| folder)
        .collect()
}

/// How many milliseconds each test took in the newest run but this one. Empty if that cannot be read.
pub fn latest_durations(own: &Path) -> HashMap<String, u64> {
    #[derive(Deserialize)]
    struct Run {
        tests: Vec<Test>,
    }
    #[derive(Deserialize)]
    struct Test {
        file: String,
        duration_ms: u64,
    }
    let read = |folder: PathBuf| -> Option<Run> {
        let file = File::open(folder.join(run_file::RESULT)).ok()?;
        serde_json::from_reader(BufReader::new(file)).ok()
    };
    let latest = run_folders().into_iter().find(|folder| folder != own);
    let tests = latest.and_then(read).into_iter().flat_map(|run| run.tests);
    let ran = tests.filter(|test| test.duration_ms > 0);
    ran.map(|test| (test.file, test.duration_ms)).collect()
}

/// Only real folders that have a name of our making and hold a run's files.
fn runs_in(results: &Path) -> Vec<(Timestamp, PathBuf)> {
    let mut runs: Vec<_> = subfolders(results)
        .flat_map(|day| subfolders(&day))
        .filter(|folder| {
            folder.join(run_file::EVENTS).is_file() || folder.join(run_file::RESULT).is_file()
        })
        .filter_map(|folder| Some((time_in_name(&folder)?, folder)))
        .collect();
    runs.sort_by(|a, b| b.cmp(a));
    runs
}

fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(|entry| entry.path())
}

fn time_in_name(folder: &Path) -> Option<Timestamp> {
    let name = format!(
        "{}/{}",
        folder.parent()?.file_name()?.to_str()?,
        folder.file_name()?.to_str()?
    );
    let civil = strtime::parse(FOLDER_NAME, &name)
        .ok()?
        .to_datetime()
        .ok()?;
    let time = TimeZone::UTC.to_timestamp(civil).ok()?;
    (time.strftime(FOLDER_NAME).to_string() == name).then_some(time)
}

/// Deletes the runs under `results/` that are both older than 7 days and not among the newest 50.
/// One that cannot be deleted is left for next time: tidying up never fails a run.
pub fn prune_runs() {
    prune(Path::new(RESULTS), Timestamp::now());
}

fn prune(results: &Path, now: Timestamp) {
    for (time, folder) in runs_in(results).into_iter().skip(KEPT_RUNS) {
        if now.duration_since(time) <= KEPT_TIME || is_running(&folder) {
            continue;
        }
        if let Err(error) = fs::remove_dir_all(&folder) {
            tracing::debug!("cannot prune {}: {error}", folder.display());
        } else if let Some(day) = folder.parent() {
            // Fails, as it should, while the day has other runs.
            let _ = fs::remove_dir(day);
        }
    }
}

/// From `result.json`; if that is missing or damaged, from the event log.
pub fn read_run(folder: &Path) -> Result<RunResult, ReadRunError> {
    match read_result(folder) {
        Err(ReadRunError::NoRun(_)) => read_events(folder),
        Err(damaged @ ReadRunError::Damaged { .. }) => read_events(folder).map_err(|_| damaged),
        other => other,
    }
}

fn read_result(folder: &Path) -> Result<RunResult, ReadRunError> {
    let path = folder.join(run_file::RESULT);
    let bytes = read_run_file(folder, &path)?;
    check_format(&path, &bytes)?;
    serde_json::from_slice(&bytes).map_err(|error| damaged(&path, error))
}

fn read_events(folder: &Path) -> Result<RunResult, ReadRunError> {
    let path = folder.join(run_file::EVENTS);
    let bytes = read_run_file(folder, &path)?;
    let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
    check_format(&path, lines.next().unwrap_or_default())?;
    let mut gatherer = Gatherer::default();
    for (line, number) in lines.zip(2..) {
        match serde_json::from_slice(line) {
            Ok(event) => gatherer.add(event),
            // A kill cut the last line short.
            Err(_) if !line.ends_with(b"\n") => {}
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(_) => return Err(damaged(&path, format!("line {number} is not an event"))),
        }
    }
    gatherer
        .into_result()
        .ok_or_else(|| damaged(&path, "it ends before the run began"))
}

fn read_run_file(folder: &Path, path: &Path) -> Result<Vec<u8>, ReadRunError> {
    match fs::read(path) {
        Ok(bytes) => Ok(bytes
            .strip_prefix("\u{feff}".as_bytes())
            .map(<[u8]>::to_vec)
            .unwrap_or(bytes)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Err(ReadRunError::NoRun(folder.to_owned()))
        }
        Err(error) => Err(cannot("read", path)(error).into()),
    }
}

fn check_format(path: &Path, json: &[u8]) -> Result<(), ReadRunError> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let Header { format } = serde_json::from_slice(json).map_err(|error| damaged(path, error))?;
    if format > RESULT_FORMAT {
        return Err(ReadRunError::Newer {
            path: path.to_owned(),
            format,
        });
    }
    Ok(())
}

fn damaged(path: &Path, problem: impl ToString) -> ReadRunError {
    ReadRunError::Damaged {
        path: path.to_owned(),
        problem: problem.to_string(),
    }
}

#[cfg(test)]
mod tests;
