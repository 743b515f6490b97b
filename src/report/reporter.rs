//! The one reader of a live run's events: logs them, prints them, and writes the files at the end.

use std::io;
use std::path::{Path, PathBuf};

use super::shelf::{Shelf, WholeTests};
use super::terminal::Terminal;
use super::{files, findings, github};
use crate::outcome::{Event, Gatherer, RunResult};
use crate::store::findings::MARKDOWN;
use crate::store::{EventLog, run_file};

pub struct Reporter {
    folder: PathBuf,
    log: EventLog,
    gatherer: Gatherer,
    shelf: Shelf,
    terminal: Option<Terminal>,
}

impl Reporter {
    /// Without `terminal` nothing is printed, and nothing is told to GitHub.
    pub fn new(folder: &Path, terminal: bool) -> io::Result<Self> {
        let log = EventLog::create(folder)?;
        findings::clear(folder)?;
        Ok(Self {
            folder: folder.to_owned(),
            log,
            gatherer: Gatherer::default(),
            shelf: Shelf::default(),
            terminal: terminal.then(Terminal::new),
        })
    }

    /// From now on the result that `finish` gives lacks the steps and checks of passes. The files have them.
    pub fn keep_details_on_disk(&mut self) -> io::Result<()> {
        self.shelf = Shelf::in_folder(&self.folder)?;
        Ok(())
    }

    /// An event that could not be logged still counts towards the result.
    pub fn handle(&mut self, mut event: Event) -> io::Result<()> {
        let logged = match event {
            Event::StepFinished { .. } => Ok(()),
            _ => self.log.append(&event),
        };
        if let Some(terminal) = &mut self.terminal {
            terminal.show(&event, &self.folder);
        }
        let shelved = match &mut event {
            Event::TestFinished(test) => self.shelf.take_details(test),
            _ => Ok(()),
        };
        self.gatherer.add(event);
        logged.and(shelved)
    }

    /// The totals are printed even if a file cannot be written.
    pub fn finish(self) -> io::Result<RunResult> {
        self.finish_in(Path::new(""))
    }

    pub(super) fn finish_in(self, project: &Path) -> io::Result<RunResult> {
        let mut run = self
            .gatherer
            .into_result()
            .ok_or_else(|| io::Error::other("the run ended before it began"))?;
        // They are only copies of what the run's folder holds.
        if let Err(error) = files::copy_screenshots(&self.folder, &run, project) {
            run.info
                .warnings
                .push(format!("screenshots/ was not brought up to date: {error}."));
        }
        let found = findings::gather(&run, project);
        let tests = WholeTests {
            run: &run,
            shelf: &self.shelf,
        };
        let written = files::write_whole(&self.folder, tests, found.as_ref());
        let mut told = Ok(());
        if let Some(terminal) = self.terminal {
            let report = self.folder.join(run_file::REPORT);
            let by_rule = found.filter(|_| written.is_ok()).map(|found| {
                let file = self.folder.join(MARKDOWN);
                format!(
                    "Findings: {} ({})",
                    file.display(),
                    findings::totals(&found)
                )
            });
            terminal.close(&run, written.is_ok().then_some(&report), by_rule);
            told = github::tell(&run);
        }
        written.and(told).map(|()| run)
    }
}
