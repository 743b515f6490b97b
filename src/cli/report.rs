//! `proofwalk report`: opens the latest report, or rebuilds one from what its run left.

use std::io::{self, IsTerminal, Write};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

use crate::report;
use crate::store::{self, run_file};

#[derive(clap::Args)]
pub struct Args {
    /// A run's folder, whose report is built anew [default: the latest run under results/]
    folder: Option<PathBuf>,
    /// Write the report as this one file, with its pictures and mails inside
    #[arg(long, value_name = "FILE.html")]
    single: Option<PathBuf>,
    /// Only print the report's path
    #[arg(long)]
    no_open: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = match &args.folder {
        Some(path) => folder_of(path),
        None => latest_run()?,
    };
    let page = (args.single.clone()).unwrap_or_else(|| folder.join(run_file::REPORT));
    if args.folder.is_some() || args.single.is_some() || !page.is_file() {
        ensure!(
            !store::is_running(&folder),
            "the run in {} is still going: wait for it to end",
            folder.display()
        );
        let run = store::read_run(&folder)?;
        if args.single.is_some() {
            let is_page = |extension: &std::ffi::OsStr| {
                ["html", "htm"]
                    .iter()
                    .any(|it| extension.eq_ignore_ascii_case(it))
            };
            ensure!(
                page.extension().is_some_and(is_page),
                "--single needs the name of the file to write, such as report.html"
            );
            store::write_atomically(&page, report::single_file(&folder, &run)?)?;
        } else {
            report::write_all(&folder, &run)?;
        }
    }
    // A closed pipe is no reason to fail.
    let _ = writeln!(io::stdout(), "{}", page.display());
    if !args.no_open && io::stdout().is_terminal() && open_in_browser(&page).is_err() {
        let _ = writeln!(
            io::stderr(),
            "No browser could be started. Open that file in yours."
        );
    }
    Ok(())
}

/// People also name one of the run's files.
fn folder_of(path: &Path) -> PathBuf {
    let names_run_file = path.is_file() && run_file::ALL.iter().any(|name| path.ends_with(name));
    match path.parent().filter(|_| names_run_file) {
        Some(parent) if parent.as_os_str().is_empty() => PathBuf::from("."),
        Some(parent) => parent.to_owned(),
        None => path.to_owned(),
    }
}

fn latest_run() -> anyhow::Result<PathBuf> {
    let has_report = |folder: &PathBuf| {
        !store::is_running(folder)
            && (folder.join(run_file::REPORT).is_file() || store::read_run(folder).is_ok())
    };
    store::run_folders().into_iter().find(has_report).context(
        "there is no finished run under results/: start one with `proofwalk run`, or name the folder that you gave to --out",
    )
}

fn open_in_browser(page: &Path) -> io::Result<()> {
    let opener = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let mut command = Command::new(opener);
    command
        .arg(path::absolute(page)?)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command.spawn().map(drop)
}
