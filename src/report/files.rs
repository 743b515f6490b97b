//! Writes a finished run's files, their SHA-256 index, and the project's newest screenshots.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use digest_io::IoWrapper;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::shelf::{Shelf, WholeTests};
use super::{ctrf, findings, html, junit, markdown};
use crate::outcome::{Holes, RunResult};
use crate::store::findings::{CSV, Findings, JSON, MARKDOWN};
use crate::store::{attachment_path, cannot, run_file, write_atomically, write_atomically_by};

/// Writes every format of the result into the folder that holds its pictures and mails.
/// Findings that the folder has are kept: the rules may have changed since, and triage was work.
pub fn write_all(folder: &Path, run: &RunResult) -> io::Result<()> {
    let saved = Findings::read(folder, run.info.started).map_err(io::Error::other)?;
    let findings = saved.or_else(|| findings::gather(run, Path::new("")));
    write_with(folder, run, findings.as_ref())
}

/// [`write_all`], with these findings.
pub fn write_with(folder: &Path, run: &RunResult, found: Option<&Findings>) -> io::Result<()> {
    let shelf = &Shelf::default();
    write_whole(folder, WholeTests { run, shelf }, found)
}

pub(super) fn write_whole(
    folder: &Path,
    tests: WholeTests,
    found: Option<&Findings>,
) -> io::Result<()> {
    let (run, mut names) = (tests.run, Vec::new());
    let mut put = |name: &'static str, write: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        names.push(name);
        write_atomically_by(&folder.join(name), write)
    };
    put(run_file::RESULT, &|file| {
        write_json(file, &tests.in_their_run())
    })?;
    put(run_file::REPORT, &|file| html::write(file, tests, found))?;
    put(run_file::JUNIT, &|file| junit::write(file, tests, folder))?;
    put(run_file::CTRF, &|file| {
        write_json(file, &ctrf::report(run, folder))
    })?;
    put(run_file::SUMMARY, &|file| {
        write!(file, "{}", markdown::render(run))
    })?;
    if let Some(holes) = Holes::of(run) {
        put(run_file::SCORE, &|file| write_json(file, &holes))?;
    }
    if let Some(found) = found {
        put(JSON, &|file| write_json(file, found))?;
        put(MARKDOWN, &|file| {
            write!(file, "{}", findings::markdown(found))
        })?;
        put(CSV, &|file| write!(file, "{}", findings::csv(found)?))?;
    }
    write_atomically_by(&folder.join(run_file::INDEX), |index| {
        for name in names.into_iter().chain([run_file::EVENTS]) {
            add_to_index(index, folder, name)?;
        }
        // Tests that a failed sign-in stopped all point at its pictures.
        let mut listed = HashSet::new();
        for test in tests.iter() {
            let (test, mut names) = (test?, BTreeSet::new());
            test.collect_attachments(&mut names);
            names.retain(|name| listed.insert(name.to_string()));
            for name in names {
                add_to_index(index, folder, name)?;
            }
        }
        Ok(())
    })
}

fn write_json(file: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *file, value)?;
    writeln!(file)
}

/// As `sha256sum` writes it: a leading backslash says that the name has escapes.
fn add_to_index(index: &mut dyn Write, folder: &Path, name: &str) -> io::Result<()> {
    let Some(path) = attachment_path(folder, name) else {
        return Ok(());
    };
    let digest = digest_of(&path).map_err(cannot("read", &path))?;
    let escaped = name
        .replace('\\', r"\\")
        .replace('\n', r"\n")
        .replace('\r', r"\r");
    let mark = if escaped == name { "" } else { "\\" };
    writeln!(index, "{mark}{digest}  {escaped}")
}

fn digest_of(path: &Path) -> io::Result<String> {
    let mut hasher = IoWrapper(Sha256::new());
    io::copy(&mut fs::File::open(path)?, &mut hasher)?;
    Ok(hex::encode(hasher.0.finalize()))
}

/// Copies each validation's picture to `screenshots/TEST/N.jpg`.
pub fn copy_screenshots(folder: &Path, run: &RunResult, project: &Path) -> io::Result<()> {
    for test in &run.tests {
        let target = project
            .join("screenshots")
            .join(screenshot_folder(&test.file));
        for (validation, number) in test.validations.iter().zip(1..) {
            let Some(source) = validation
                .screenshot
                .as_deref()
                .and_then(|path| attachment_path(folder, path))
            else {
                continue;
            };
            let picture = fs::read(&source).map_err(cannot("read", &source))?;
            write_atomically(target.join(format!("{number}.jpg")), &picture)?;
        }
    }
    Ok(())
}

/// The test's path below `tests-specs`, less its extension and any part that could lead upwards.
pub(super) fn screenshot_folder(test_file: &str) -> PathBuf {
    if let (file, Some(row)) = crate::spec::file_and_row(test_file) {
        return screenshot_folder(file).join(format!("example-{row}"));
    }
    let names: Vec<_> = Path::new(test_file)
        .components()
        .filter(|part| matches!(part, Component::Normal(_)))
        .collect();
    let folders = &names[..names.len().saturating_sub(1)];
    let start = folders
        .iter()
        .position(|name| name.as_os_str() == "tests-specs")
        .map_or(0, |at| at + 1);
    let path: PathBuf = names[start..].iter().collect();
    // The stem of "...md" is "..".
    match path.file_stem() {
        Some(stem) if stem != ".." && stem != "." => path.with_file_name(stem),
        _ => path,
    }
}
