//! The account of one walk: its steps and their attachments. It alone writes files, and masks secrets in them.

use std::path::{Path, PathBuf};

use tokio::sync::mpsc::UnboundedSender;
use tokio::time::Instant;

use super::{Secrets, Stop};
use crate::browser::{Element, Jpeg, Sent};
use crate::outcome::{Event, KeptFile, StepResult, TestResult};
use crate::steps::Step;

/// A picture also goes to earlier steps that have none, up to this many in all.
const MOST_STEPS_PICTURED: usize = 3;

/// Text that may be kept as a file.
#[derive(Clone, PartialEq)]
pub struct Attachment {
    pub label: String,
    pub file_name: &'static str,
    pub content: String,
}

pub struct Log {
    pub secrets: Secrets,
    /// The test's file, and where its finished steps are told.
    listener: (String, UnboundedSender<Event>),
    run_folder: PathBuf,
    /// Of this walk's files, from the run's folder.
    folder: String,
    files_kept: usize,
    pub began: Instant,
    steps: Vec<StepResult>,
    /// When the step that is under way began.
    step_began: Option<Instant>,
    /// When the test last did something to the app.
    pub last_action_ended: Option<Instant>,
    /// When the app last answered the page.
    pub last_answer: Option<Instant>,
    /// When each action began, and the most that it sent the app.
    actions: Vec<(Instant, Sent)>,
    /// How many of the last steps still lack their picture; a check that follows them can share one.
    pictures_owed: usize,
    /// The fields that those steps filled.
    pub filled: Vec<Element>,
    /// What was done and proven, as a recording would hold it.
    pub trail: Vec<Step>,
    attachments: Vec<KeptFile>,
    flaws: Vec<String>,
}

impl Log {
    /// `name` is that of the walk's own folder, inside the run's.
    pub fn new(
        run_folder: &Path,
        name: &str,
        secrets: Secrets,
        listener: (String, UnboundedSender<Event>),
    ) -> Self {
        Self {
            secrets,
            listener,
            run_folder: run_folder.to_owned(),
            folder: format!("tests/{name}"),
            files_kept: 0,
            began: Instant::now(),
            steps: Vec::new(),
            step_began: None,
            last_action_ended: None,
            last_answer: None,
            actions: Vec::new(),
            pictures_owed: 0,
            filled: Vec::new(),
            trail: Vec::new(),
            attachments: Vec::new(),
            flaws: Vec::new(),
        }
    }

    pub fn steps(&self) -> &[StepResult] {
        &self.steps
    }

    pub fn step_text(&self) -> &str {
        self.steps.last().map_or("", |step| &step.text)
    }

    pub fn begin_step(&mut self, step: StepResult, began: Instant) {
        self.steps.push(step);
        self.step_began = Some(began);
    }

    /// Changes the last step, if there is one.
    pub fn amend_step(&mut self, amend: impl FnOnce(&mut StepResult)) {
        self.steps.last_mut().map(amend);
    }

    /// Adds words in brackets to the last step.
    pub fn remark(&mut self, remark: &str) {
        self.amend_step(|step| step.text = format!("{} ({remark})", step.text));
    }

    /// Ends the step that is under way, if one is.
    pub fn end_step(&mut self, problem: Option<&Stop>) {
        let Some((began, step)) = self.step_began.take().zip(self.steps.last_mut()) else {
            return;
        };
        step.problem = problem.map(ToString::to_string);
        step.duration_ms = began.elapsed().as_millis() as u64;
        let mut step = Box::new(step.clone());
        self.secrets.mask_all(step.texts_mut());
        tracing::debug!(step.duration_ms, problem = step.problem, "the step ended");
        let (file, events) = &self.listener;
        let file = file.clone();
        let _ = events.send(Event::StepFinished { file, step });
    }

    /// What the app is sent from now on is the doing of a new action.
    pub fn note_action(&mut self) {
        self.actions.push((Instant::now(), Sent::Nothing));
    }

    pub fn note_sent(&mut self, sent: Sent) {
        if let Some((_, most)) = self.actions.last_mut() {
            *most = sent.max(*most);
        }
    }

    /// The most that any action which began in this time sent the app.
    pub fn sent_between(&self, from: Instant, to: Instant) -> Sent {
        let within = self
            .actions
            .iter()
            .filter(|(began, _)| (from..to).contains(began));
        within.map(|(_, sent)| *sent).max().unwrap_or_default()
    }

    /// What a screen reader would miss of a control that was used.
    pub fn note_flaw(&mut self, flaw: String) {
        if !self.flaws.contains(&flaw) {
            self.flaws.push(flaw);
        }
    }

    pub fn owe_a_picture(&mut self) {
        self.pictures_owed += 1;
    }

    pub fn is_picture_owed(&self) -> bool {
        self.pictures_owed > 0
    }

    /// Gives a picture of the page as it is to the steps that lack one.
    pub fn offer_picture(&mut self, picture: &Jpeg) -> Result<(), Stop> {
        self.filled.clear();
        let owed = std::mem::take(&mut self.pictures_owed);
        if owed > 0 {
            let path = self.keep("step.jpg", picture)?;
            let lacking = self.steps.iter_mut().filter(|step| step.picture.is_none());
            for step in lacking.rev().take(owed.max(MOST_STEPS_PICTURED)) {
                step.picture = Some(path.clone());
            }
        }
        Ok(())
    }

    /// Gives the new file's path from the run's folder. Evidence that cannot be kept stops the test.
    pub fn keep(&mut self, file_name: &str, bytes: &[u8]) -> Result<String, Stop> {
        let folder = self.run_folder.join(&self.folder);
        let made = match self.files_kept {
            0 => std::fs::create_dir_all(&folder),
            _ => Ok(()),
        };
        self.files_kept += 1;
        let file_name = format!("{:03}-{file_name}", self.files_kept);
        let path = folder.join(&file_name);
        made.and_then(|()| std::fs::write(&path, bytes))
            .map_err(|error| {
                Stop::CouldNotRun(format!("{} cannot be written: {error}", path.display()))
            })?;
        Ok(format!("{}/{file_name}", self.folder))
    }

    pub fn attach(&mut self, attachment: &Attachment) -> Result<KeptFile, Stop> {
        let content = self.secrets.masked(&attachment.content);
        let file = KeptFile {
            label: attachment.label.clone(),
            path: self.keep(attachment.file_name, content.as_bytes())?,
        };
        self.attachments.push(file.clone());
        Ok(file)
    }

    /// The result with this account in it.
    pub fn complete(self, result: TestResult) -> TestResult {
        TestResult {
            duration_ms: self.began.elapsed().as_millis() as u64,
            steps: self.steps,
            files: self.attachments,
            accessibility: self.flaws,
            ..result
        }
    }
}
