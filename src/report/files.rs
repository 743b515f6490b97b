//! Writes a finished run's files, their SHA-256 index, and the project's newest screenshots.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{ctrf, findings, html, junit, markdown};
use crate::outcome::{Holes, RunResult};
use crate::store::findings::{CSV, Findings, JSON, MARKDOWN};
use crate::store::{attachment_path, cannot, run_file, write_atomically};

/// Writes every format of the result into the folder that holds its pictures and mails.
/// Findings that the folder has are kept: the rules may have changed since, and triage was work.
pub fn write_all(folder: &Path, run: &RunResult) -> io::Result<()> {
    let saved = Findings::read(folder, run.info.started).map_err(io::Error::other)?;
    let findings = saved.or_else(|| findings::gather(run, Path::new("")));
    write_with(folder, run, findings.as_ref())
}

/// [`write_all`], with these findings.
pub fn write_with(folder: &Path, run: &RunResult, found: Option<&Findings>) -> io::Result<()> {
    let mut index = String::new();
    let mut put = |name: &str, text: String| {
        index.push_str(&index_line(name, text.as_bytes()));
        write_atomically(folder.join(name), text.as_bytes())
    };
    put(run_file::RESULT, serde_json::to_string_pretty(run)? + "\n")?;
    put(run_file::REPORT, html::render(run, found)?)?;
    put(run_file::JUNIT, junit::render(run, folder)?)?;
    put(run_file::CTRF, ctrf::render(run, folder)?)?;
    put(run_file::SUMMARY, markdown::render(run))?;
    if let Some(holes) = Holes::of(run) {
        put(
            run_file::SCORE,
            serde_json::to_string_pretty(&holes)? + "\n",
        )?;
    }
    if let Some(found) = found {
        put(JSON, serde_json::to_string_pretty(found)? + "\n")?;
        put(MARKDOWN, findings::markdown(found))?;
        put(CSV, findings::csv(found)?)?;
    }
    for name in [run_file::EVENTS].into_iter().chain(run.attachments()) {
        if let Some(path) = attachment_path(folder, name) {
            index.push_str(&index_line(
                name,
                &fs::read(&path).map_err(cannot("read", &path))?,
            ));
        }
    }
    write_atomically(folder.join(run_file::INDEX), index.as_bytes())
}

/// As `sha256sum` writes it: a leading backslash says that the name has escapes.
fn index_line(name: &str, bytes: &[u8]) -> String {
    let escaped = name
        .replace('\\', r"\\")
        .replace('\n', r"\n")
        .replace('\r', r"\r");
    let mark = if escaped == name { "" } else { "\\" };
    format!("{mark}{}  {escaped}\n", hex::encode(Sha256::digest(bytes)))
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
