//! The browser's own dialogs: alerts, questions, and warnings before a page is left.

use chromiumoxide::cdp::browser_protocol::page;
use serde_json::Value;
use tokio::time::Instant;

use super::events::{Navigation, text};
use super::journal::note;
use super::{Result, Tab};
use crate::basics::lock;

/// Browsers put their own words in place of the page's.
const LEAVE_WARNING: &str = "Leave site? Changes you made may not be saved.";

#[derive(Clone)]
pub struct Dialog {
    pub message: String,
    /// Present for `prompt()`.
    pub default_answer: Option<String>,
    is_leave_warning: bool,
}

impl Tab {
    pub(super) fn dialog_opened(&self, event: &Value) {
        let message = text(&event["message"]).to_owned();
        let holds_leave_warning = lock(&self.state).holds_leave_warning;
        match text(&event["type"]) {
            "beforeunload" if holds_leave_warning => {
                lock(&self.state).dialog = Some(Dialog {
                    message: LEAVE_WARNING.to_owned(),
                    default_answer: None,
                    is_leave_warning: true,
                });
            }
            kind @ ("confirm" | "prompt") => {
                let default_answer =
                    (kind == "prompt").then(|| text(&event["defaultPrompt"]).to_owned());
                lock(&self.state).dialog = Some(Dialog {
                    message,
                    default_answer,
                    is_leave_warning: false,
                });
            }
            kind => {
                if kind == "alert" {
                    self.journal(|journal| note(&mut journal.alerts, &message));
                } else {
                    self.journal(|journal| journal.has_left_despite_warning = true);
                }
                self.tell(page::HandleJavaScriptDialogParams::new(true));
            }
        }
    }

    /// Whether a warning before the page is left waits for an answer. Otherwise it is accepted at once.
    pub fn hold_leave_warning(&self, holds: bool) {
        lock(&self.state).holds_leave_warning = holds;
    }

    pub fn dialog(&self) -> Option<Dialog> {
        lock(&self.state).dialog.clone()
    }

    pub async fn answer_dialog(&self, accept: bool, prompt_text: Option<String>) -> Result<()> {
        let dialog = lock(&self.state).dialog.take();
        if dialog
            .as_ref()
            .is_some_and(|dialog| dialog.is_leave_warning)
        {
            let mut state = lock(&self.state);
            let going = state
                .navigation
                .unwrap_or(Navigation::Asked(Instant::now()));
            state.navigation = accept.then_some(going);
        }
        let default = dialog.and_then(|dialog| dialog.default_answer);
        let answer = page::HandleJavaScriptDialogParams {
            accept,
            prompt_text: prompt_text.or(default),
        };
        lock(&self.state).traffic.input_sent();
        self.input(answer).await
    }
}
