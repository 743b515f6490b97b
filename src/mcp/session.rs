//! Answers the user's agent: about the project, and turn by turn about the one test that it is walking.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use base64::Engine;
use rmcp::model::ContentBlock;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::basics::environment_variable;
use crate::config::Settings;
use crate::driver::{Crew, Guest, Turn};
use crate::model::{self, Message, Model, ToolCall};
use crate::outcome::RunResult;
use crate::run::{Options, Route, Run, plan};
use crate::spec::{self, Test};
use crate::store::{self, Stored};

pub type Answer = anyhow::Result<Vec<ContentBlock>>;

const RUNS_LISTED: usize = 20;

pub struct Session {
    settings: Settings,
    cancel: CancellationToken,
    under_way: Option<TestUnderWay>,
}

/// A test that waits for the agent's next request.
struct TestUnderWay {
    folder: PathBuf,
    turns: mpsc::Receiver<Turn>,
    answer: Option<oneshot::Sender<ToolCall>>,
    run: JoinHandle<anyhow::Result<RunResult>>,
}

impl Session {
    pub fn new(settings: Settings, cancel: CancellationToken) -> Self {
        Self {
            settings,
            cancel,
            under_way: None,
        }
    }

    pub async fn start(&mut self, file: &str, fresh: bool, client: &str) -> Answer {
        if self.under_way.is_some() {
            bail!("a test is under way; finish it, or call give_up");
        }
        let options = Options {
            fresh,
            ..Options::default()
        };
        let tests = plan(vec![find_test(file)?], options)?;
        let (sender, turns) = mpsc::channel(1);
        let crew = Crew::with_guest(
            Guest {
                name: format!("{client} over MCP"),
                turns: sender,
            },
            self.referee()?,
        );
        let folder = store::new_run_folder(None)?;
        let run = Run {
            tests,
            warnings: Vec::new(),
            settings: self.settings.clone(),
            options,
            folder: folder.clone(),
            post: None,
            cancel: self.cancel.child_token(),
        };
        self.under_way = Some(TestUnderWay {
            folder,
            turns,
            answer: None,
            run: tokio::spawn(run.report_with(Some(crew), false, |_| {})),
        });
        self.next_turn().await
    }

    /// The referee that the settings name, else their model.
    fn referee(&self) -> anyhow::Result<Option<Model>> {
        let mut settings = self.settings.model.clone();
        if settings.name.is_none() && settings.url.is_none() {
            (settings.name, settings.url) =
                (settings.referee_name.clone(), settings.referee_url.clone());
        }
        Ok(model::choose(&settings, &environment_variable)?.map(|models| models.referee))
    }

    pub async fn pass_on(&mut self, tool: &str, arguments: Value) -> Answer {
        let answer = self
            .under_way
            .as_mut()
            .and_then(|under_way| under_way.answer.take())
            .context("no test is under way; call start_test")?;
        // If the run has ended meanwhile, the next turn says how.
        let _ = answer.send(ToolCall {
            id: String::new(),
            name: tool.to_owned(),
            arguments: Ok(arguments),
        });
        self.next_turn().await
    }

    async fn next_turn(&mut self) -> Answer {
        let mut under_way = self.under_way.take().context("no test is under way")?;
        let Some(Turn { messages, answer }) = under_way.turns.recv().await else {
            return Ok(text(verdicts(&under_way.folder, &under_way.run.await??)));
        };
        self.under_way = Some(TestUnderWay {
            answer: Some(answer),
            ..under_way
        });
        let mut blocks = Vec::new();
        for message in messages {
            match message {
                Message::System(text) | Message::ToolResult { text, .. } => {
                    blocks.push(ContentBlock::text(text))
                }
                Message::User { text, pictures } => {
                    blocks.push(ContentBlock::text(text));
                    let encoded = pictures.iter().map(|picture| {
                        base64::engine::general_purpose::STANDARD.encode(&picture.0)
                    });
                    blocks.extend(encoded.map(|data| ContentBlock::image(data, "image/jpeg")));
                }
                Message::Assistant(_) => {}
            }
        }
        Ok(blocks)
    }

    pub async fn leave(&mut self) {
        if let Some(TestUnderWay {
            run, turns, answer, ..
        }) = self.under_way.take()
        {
            drop((turns, answer));
            let _ = run.await;
        }
    }
}

fn text(text: String) -> Vec<ContentBlock> {
    vec![ContentBlock::text(text)]
}

/// Only the project's own tests, so that no path leads elsewhere.
fn find_test(file: &str) -> anyhow::Result<Test> {
    let found = store::load_tests(&[])?
        .into_iter()
        .find(|test| test.name() == file);
    found.with_context(|| format!("there is no test \"{file}\"; list_tests gives their paths"))
}

pub fn list_tests() -> Answer {
    let mut listed = store::product_description()
        .map(|product| format!("# About the app\n{product}\n\n"))
        .unwrap_or_default();
    listed.push_str("# Tests\n");
    for planned in plan(store::load_tests(&[])?, Options::default())? {
        let state = match planned.route {
            Route::Exact => "exact steps",
            Route::Replay(_) => "recorded",
            Route::Agent(_) => "needs walking",
        };
        let _ = writeln!(
            listed,
            "- {} ({state}): {}",
            planned.test.name(),
            planned.test.title
        );
    }
    Ok(text(listed))
}

pub fn read_test(file: &str) -> Answer {
    let test = find_test(file)?;
    let mut blocks = text(spec::decode(&std::fs::read(&test.file)?));
    if let Stored::Usable(usable) = store::read_recording(&test)? {
        blocks.push(ContentBlock::text(usable.recording.to_string()));
    }
    Ok(blocks)
}

pub fn read_results(run: &str) -> Answer {
    let folders = store::run_folders();
    if run.is_empty() {
        let line = |folder: &PathBuf| {
            Some(format!(
                "{} (exit status {})",
                folder.display(),
                store::read_run(folder).ok()?.exit_status()
            ))
        };
        let lines: Vec<String> = folders.iter().take(RUNS_LISTED).filter_map(line).collect();
        return Ok(text(if lines.is_empty() {
            "There are no runs yet.".to_owned()
        } else {
            lines.join("\n")
        }));
    }
    let folder = folders
        .iter()
        .find(|folder| run == "latest" || *folder == Path::new(run))
        .context("there is no such run")?;
    Ok(text(verdicts(folder, &store::read_run(folder)?)))
}

/// A run's result without its steps.
fn verdicts(folder: &Path, result: &RunResult) -> String {
    let tests = result.tests.iter().map(|test| {
        json!({ "file": test.file, "verdict": test.verdict, "healed": test.healed, "obstacle": test.obstacle, "notes": test.notes, "validations": test.validations })
    });
    json!({ "folder": folder, "report": folder.join("report.html"), "tests": tests.collect::<Vec<_>>() }).to_string()
}
