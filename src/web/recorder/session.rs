//! One recording under way: its browser, its lines, and the replays that undoing and saving need.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use tempfile::TempDir;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::script::Script;
use super::view::{LineView, Phase, View};
use crate::browser::{OnDemand, Screen, Tab};
use crate::config::{Pictures, Settings};
use crate::driver::{ByHand, Gesture, Line, Start, drive};
use crate::outcome::{Event, TestResult, Verdict};
use crate::run::OwnApp;
use crate::spec::{Passage, Test};
use crate::store;
use crate::walk::{RunContext, Stop, Walk};
use crate::web::App;
use crate::web::problem::{Answer, Problem};

/// How often the page is looked at while the person does nothing.
const LOOK_EVERY: Duration = Duration::from_millis(300);
const FOLLOW_REPLAY_EVERY: Duration = Duration::from_millis(30);

/// Lines are counted from 0.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    /// Removes the last line that was done.
    Undo,
    Remove {
        line: usize,
    },
    /// Goes on after that many lines, and keeps the rest.
    GoOn {
        after: usize,
    },
    Save {
        title: String,
    },
    #[serde(untagged)]
    Use(Gesture),
}

type Orders = mpsc::Receiver<(Command, oneshot::Sender<Answer<()>>)>;

#[derive(Default)]
pub struct Channels {
    pub view: watch::Sender<View>,
    pub screen: Screen,
}

pub struct Session {
    app: Arc<App>,
    settings: Arc<Settings>,
    whenever: Arc<[Passage]>,
    browser: Arc<OnDemand>,
    /// For the pictures and mails that a walk keeps.
    folder: TempDir,
    script: Script,
    /// It holds the lines that are done.
    hand: Option<ByHand>,
    /// The lines after those.
    later: Vec<Line>,
    channels: Channels,
    shown_tab: Option<Arc<Tab>>,
}

impl Session {
    pub fn new(
        app: Arc<App>,
        mut settings: Settings,
        script: Script,
        lines: Vec<Line>,
        channels: Channels,
    ) -> Answer<Self> {
        settings.pictures = Pictures::OnFailure;
        let session = Self {
            whenever: store::load_whenever(&settings)?.into(),
            browser: Arc::new(OnDemand::new(&settings.browser)),
            folder: tempfile::tempdir()?,
            settings: Arc::new(settings),
            app,
            script,
            hand: None,
            later: lines,
            channels,
            shown_tab: None,
        };
        session.show(|view| {
            view.title = session.script.title().to_owned();
            view.file = session.script.file().map(str::to_owned);
        });
        session.show_lines();
        Ok(session)
    }

    /// Until it is saved or discarded.
    pub async fn serve(mut self, done: usize, mut orders: Orders, cancel: CancellationToken) {
        let post = Ok(Some(self.app.post.clone()));
        let (own_app, started) = OwnApp::ready(&self.settings, &post, &cancel).await;
        let serving = async {
            match started {
                Ok(()) => self.go_on_after(done).await,
                Err(why) => {
                    self.show(|view| (view.phase, view.problem) = (Phase::Stuck, Some(why)))
                }
            }
            while self.channels.view.borrow().phase != Phase::Saved {
                match tokio::time::timeout(LOOK_EVERY, orders.recv()).await {
                    Ok(Some((command, reply))) => {
                        let outcome = self.obey(command).await;
                        self.show_lines();
                        if orders.is_empty() {
                            self.look().await;
                        }
                        let _ = reply.send(outcome);
                    }
                    Ok(None) => break,
                    // One receiver is the handle's own.
                    Err(_) if self.channels.screen.receiver_count() > 1 => self.look().await,
                    Err(_) => {}
                }
            }
        };
        cancel.run_until_cancelled(serving).await;
        self.hand = None;
        self.browser.close().await;
        if let Some(own_app) = own_app {
            own_app.end().await;
        }
        drop(self);
        drop(orders);
    }

    async fn obey(&mut self, command: Command) -> Answer<()> {
        if let Some(hand) = &mut self.hand {
            match command {
                Command::Use(gesture) => {
                    return hand.take(gesture).await.map_err(Problem::unusable);
                }
                _ => hand.end_typing().await.map_err(Problem::unusable)?,
            }
        }
        let done = self.done().len();
        match command {
            Command::Use(_) => return Err(Problem::conflict("The app is not open.")),
            Command::Undo => self.remove(done.wrapping_sub(1)).await?,
            Command::Remove { line } => self.remove(line).await?,
            Command::GoOn { after } => self.go_on_after(after).await,
            Command::Save { title } => self.save(&title).await?,
        }
        Ok(())
    }

    fn done(&self) -> &[Line] {
        self.hand.as_ref().map_or(&[], |hand| &hand.lines)
    }

    fn lines(&self) -> Vec<Line> {
        [self.done(), &self.later].concat()
    }

    /// What a step did to the page is undone by starting afresh without it.
    async fn remove(&mut self, line: usize) -> Answer<()> {
        let done = self.done().len();
        match &mut self.hand {
            _ if line >= done + self.later.len() => {
                return Err(Problem::unusable("There is no such step."));
            }
            Some(hand) if line < done => {
                if let Line::Do(_) = hand.lines.remove(line) {
                    self.go_on_after(done - 1).await;
                }
            }
            _ => drop(self.later.remove(line - done)),
        }
        Ok(())
    }

    /// Takes a fresh browser through the first lines, or up to one that no longer works.
    async fn go_on_after(&mut self, count: usize) {
        self.put_down(Phase::Starting);
        let problem = self.play_first(count).await.err();
        let phase = if self.hand.is_some() {
            Phase::Live
        } else {
            Phase::Stuck
        };
        self.look().await;
        self.show(|view| (view.phase, view.problem) = (phase, problem));
    }

    fn put_down(&mut self, phase: Phase) {
        (self.later, self.hand) = (self.lines(), None);
        self.show_lines();
        self.show(|view| {
            (view.phase, view.problem, view.prompt) = (phase, None, None);
            (view.hotspots, view.mails) = (Vec::new(), Vec::new());
        });
    }

    async fn play_first(&mut self, count: usize) -> Result<(), String> {
        let test = self
            .script
            .under_way(&self.later)
            .map_err(|problem| problem.message)?;
        let (walk, _) = self.walk_of(test);
        self.hand = Some(ByHand::begin(walk).await.map_err(|stop| stop.to_string())?);
        for number in 1..=count.min(self.later.len()) {
            self.look().await;
            let Some(hand) = &mut self.hand else { break };
            let next = self.later.get(1).filter(|_| number < count);
            hand.walk.page.foresee(next.and_then(|line| match line {
                Line::Do(action) => Some(action),
                Line::Check(_) => None,
            }));
            let played = hand.play(self.later[0].clone()).await;
            played.map_err(|stop| format!("Step {number} no longer works: {stop}"))?;
            self.later.remove(0);
            self.show_lines();
        }
        Ok(())
    }

    fn walk_of(&self, test: Test) -> (Walk, mpsc::UnboundedReceiver<Event>) {
        let (events, heard) = mpsc::unbounded_channel();
        let context = RunContext {
            browser: self.browser.clone(),
            has_a_queue: false,
            post: Some(self.app.post.clone()),
            settings: self.settings.clone(),
            product: None,
            folder: self.folder.path().to_owned(),
            events,
            whenever: self.whenever.clone(),
            sign_in: None,
            planter: None,
            endings: Arc::default(),
        };
        (Walk::new(context, Arc::new(test), "recording"), heard)
    }

    /// Only a test that has passed once, read from its own text, is saved.
    async fn save(&mut self, title: &str) -> Answer<()> {
        let lines = self.lines();
        let (text, test) = self.script.finished(title, &lines)?;
        self.put_down(Phase::Replaying);
        let result = self.replay(test).await;
        let saved = match result.verdict {
            Verdict::Pass => self.script.save(title, &text),
            _ => Err(Problem::unusable(format!(
                "It is not saved, because it did not pass when replayed. {}",
                trouble_of(result)
            ))),
        };
        match saved {
            Ok(file) => {
                self.show(|view| (view.phase, view.file) = (Phase::Saved, Some(file)));
                self.app.announce("tests");
                Ok(())
            }
            Err(problem) => {
                self.go_on_after(lines.len()).await;
                self.show(|view| view.problem = Some(problem.message.clone()));
                Err(problem)
            }
        }
    }

    async fn replay(&mut self, test: Test) -> TestResult {
        let opening = 1 + test.before.len();
        let (walk, mut heard) = self.walk_of(test);
        let never = CancellationToken::new();
        let mut driving =
            std::pin::pin!(drive(walk, Start::default(), None, Arc::default(), &never));
        let mut steps: usize = 0;
        loop {
            tokio::select! {
                walked = &mut driving => return walked.result,
                Some(event) = heard.recv() => steps += usize::from(matches!(event, Event::StepFinished { .. })),
                () = tokio::time::sleep(FOLLOW_REPLAY_EVERY) => {}
            }
            self.cast(self.browser.newest_tab());
            let mut actions =
                (0..self.later.len()).filter(|line| matches!(self.later[*line], Line::Do(_)));
            let done = steps
                .checked_sub(opening + 1)
                .and_then(|last| actions.nth(last));
            self.show(|view| view.done = done.map_or(view.done, |line| line + 1));
        }
    }

    fn cast(&mut self, tab: Option<Arc<Tab>>) {
        let Some(tab) = tab else { return };
        if !self
            .shown_tab
            .as_ref()
            .is_some_and(|shown| Arc::ptr_eq(shown, &tab))
        {
            self.shown_tab.iter().for_each(|shown| shown.cast_to(None));
            tab.cast_to(Some(&self.channels.screen));
        }
        self.show(|view| (view.address, view.size) = (tab.address(), tab.size()));
        self.shown_tab = Some(tab);
    }

    /// Brings the view up to date. What cannot be read now is read next time.
    async fn look(&mut self) {
        let Some(tab) = self
            .hand
            .as_ref()
            .and_then(|hand| hand.walk.page.tab().ok())
        else {
            return;
        };
        self.cast(Some(tab.clone()));
        let Some(hand) = &mut self.hand else { return };
        let (prompt, mailbox) = (hand.prompt(), hand.walk.values.get("mailbox"));
        let mails = hand.mails().await;
        let on_the_page = match tab.is_navigating() {
            true => None,
            false => async {
                let is_secret = match tab.field_in_focus().await? {
                    Some(field) => field.facts().await?.tag == "input:password",
                    None => false,
                };
                Ok::<_, Stop>((tab.hotspots().await?, is_secret))
            }
            .await
            .ok(),
        };
        self.show(|view| {
            (view.prompt, view.mailbox) = (prompt, mailbox);
            (view.hotspots, view.is_secret) = on_the_page.unwrap_or_default();
            if let Ok(mails) = mails {
                view.mails = mails;
            }
        });
    }

    fn show_lines(&self) {
        let lines = self
            .done()
            .iter()
            .chain(&self.later)
            .map(LineView::from)
            .collect();
        self.show(|view| (view.lines, view.done) = (lines, self.done().len()));
    }

    fn show(&self, change: impl FnOnce(&mut View)) {
        self.channels.view.send_if_modified(|view| {
            let before = view.clone();
            change(view);
            *view != before
        });
    }
}

fn trouble_of(result: TestResult) -> String {
    let mut validations = result.validations.into_iter();
    let why = validations
        .find(|each| each.verdict != Verdict::Pass)
        .map(|each| each.why);
    let why = why
        .or(result.obstacle.map(|obstacle| obstacle.why))
        .unwrap_or_default();
    format!(
        "{why} If the app takes a name or an address only once, type the test’s address or a fresh word there."
    )
}
