//! Records a test while a person uses the app in the dashboard. There is one recording at a time.

mod script;
mod session;
mod view;

use std::sync::{Arc, Mutex};

use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

pub use script::Script;
pub use session::Command;
pub use view::View;

use super::App;
use super::problem::{Answer, Problem};
use crate::basics::lock;
use crate::driver::Line;
use session::{Channels, Session};
use view::Phase;

/// Requests that may wait for their turn.
const QUEUE: usize = 64;

#[derive(Default)]
pub struct Recorder(Mutex<Option<Handle>>);

#[derive(Clone)]
pub struct Handle {
    commands: mpsc::Sender<(Command, oneshot::Sender<Answer<()>>)>,
    pub view: watch::Receiver<View>,
    pub screen: watch::Receiver<String>,
    cancel: CancellationToken,
}

impl Recorder {
    pub fn current(&self) -> Option<Handle> {
        lock(&self.0).clone().filter(Handle::is_open)
    }

    pub fn expected(&self) -> Answer<Handle> {
        self.current().ok_or_else(not_recording)
    }

    /// Returns once its browser is closed.
    pub async fn discard(&self) {
        let handle = lock(&self.0).take();
        if let Some(handle) = handle {
            handle.cancel.cancel();
            handle.commands.closed().await;
        }
    }
}

impl Handle {
    fn is_open(&self) -> bool {
        self.view.borrow().phase != Phase::Saved && !self.commands.is_closed()
    }

    /// Waits until it is done.
    pub async fn order(&self, command: Command) -> Answer<View> {
        let (reply, replied) = oneshot::channel();
        self.commands
            .send((command, reply))
            .await
            .map_err(|_| not_recording())?;
        replied.await.map_err(|_| not_recording())??;
        Ok(self.view.borrow().clone())
    }
}

fn not_recording() -> Problem {
    Problem::missing("No test is being recorded.")
}

/// Begins to go through the first `done` of the lines. It blocks on the disk.
pub fn start(app: &Arc<App>, script: Script, lines: Vec<Line>, done: usize) -> Answer<View> {
    let settings = (app.settings)()?;
    if script.under_way(&lines)?.entry_url.0.starts_with('/') && settings.base_url.is_none() {
        return Err(Problem::unusable(
            "Your app’s address is not set. Enter it under Settings, or write the whole address.",
        ));
    }
    let mut slot = lock(&app.recorder.0);
    if slot.as_ref().is_some_and(Handle::is_open) {
        return Err(Problem::conflict(
            "Another test is being recorded. Save or discard it first.",
        ));
    }
    let (commands, orders) = mpsc::channel(QUEUE);
    let channels = Channels::default();
    let handle = Handle {
        commands,
        view: channels.view.subscribe(),
        screen: channels.screen.subscribe(),
        cancel: CancellationToken::new(),
    };
    let session = Session::new(app.clone(), settings, script, lines, channels)?;
    tokio::spawn(session.serve(done, orders, handle.cancel.clone()));
    Ok(slot.insert(handle).view.borrow().clone())
}
