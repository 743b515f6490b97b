//! Tells GitHub Actions of the result: annotations on the tests' lines, and the step summary.

use std::env;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::words::{self, log_line};
use super::{account, markdown, progress};
use crate::outcome::{RunResult, Standing};
use crate::store::cannot;

/// GitHub shows no more of each level for one step.
const MOST_ANNOTATIONS: usize = 10;

/// Does nothing outside GitHub Actions.
pub fn tell(run: &RunResult) -> io::Result<()> {
    if env::var_os("GITHUB_ACTIONS").is_none_or(|value| value != "true") {
        return Ok(());
    }
    progress::print_lines(&annotations(
        run,
        &project_in_repository().unwrap_or_default(),
    ));
    let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let file = OpenOptions::new().append(true).create(true).open(&path);
    file.and_then(|mut file| writeln!(file, "\n{}", markdown::render(run)))
        .map_err(cannot("write", Path::new(&path)))
}

/// Annotations name files from the top of the repository, which may be above the working folder.
fn project_in_repository() -> Option<PathBuf> {
    Some(
        env::current_dir()
            .ok()?
            .strip_prefix(env::var_os("GITHUB_WORKSPACE")?)
            .ok()?
            .to_owned(),
    )
}

pub(super) fn annotations(run: &RunResult, project: &Path) -> Vec<String> {
    let (mut errors, mut warnings) = (Vec::new(), Vec::new());
    for test in words::troubled(run) {
        let (level, commands) = match test.standing() {
            Standing::Failed if test.known_failure.is_some() => ("warning", &mut warnings),
            Standing::Failed | Standing::Unresolved => ("error", &mut errors),
            Standing::Flaky => ("warning", &mut warnings),
            Standing::NeverRan | Standing::Passed => continue,
        };
        let title = property(&format!("{} ({})", test.name(), test.standing().word()));
        for problem in account::problems(test) {
            let file = property(&project.join(&problem.file).to_string_lossy());
            let line = problem.line.unwrap_or(1);
            let facts = problem
                .facts
                .iter()
                .map(|(label, text)| format!("%0A{label}: {}", data(text)));
            let message = data(&problem.headline) + &facts.collect::<String>();
            commands.push(format!(
                "::{level} file={file},line={line},title={title}::{message}"
            ));
        }
    }
    errors.truncate(MOST_ANNOTATIONS);
    warnings.truncate(MOST_ANNOTATIONS);
    [errors, warnings].concat()
}

fn data(text: &str) -> String {
    log_line(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
