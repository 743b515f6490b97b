//! The browser's own dialogs: alerts, questions, and warnings before a page is left.

use chromiumoxide::cdp::browser_protocol::page;
use serde_json::Value;

use super::events::text;
use super::journal::note;
use super::{Result, Tab};
use crate::basics::lock;

#[derive(Clone)]
pub struct Dialog {
    pub message: String,
    /// Present for `prompt()`.
    pub default_answer: Option<String>,
}

impl Tab {
    pub(super) fn dialog_opened(&self, event: &Value) {
        let message = text(&event["message"]).to_owned();
        match text(&event["type"]) {
            kind @ ("confirm" | "prompt") => {
                let default_answer =
                    (kind == "prompt").then(|| text(&event["defaultPrompt"]).to_owned());
                lock(&self.state).dialog = Some(Dialog {
                    message,
                    default_answer,
                });
            }
            kind => {
                if kind == "alert" {
                    self.journal(|journal| note(&mut journal.alerts, &message));
                }
                self.tell(page::HandleJavaScriptDialogParams::new(true));
            }
        }
    }

    pub fn dialog(&self) -> Option<Dialog> {
        lock(&self.state).dialog.clone()
    }

    pub async fn answer_dialog(&self, accept: bool, prompt_text: Option<String>) -> Result<()> {
        let default = lock(&self.state)
            .dialog
            .take()
            .and_then(|dialog| dialog.default_answer);
        let answer = page::HandleJavaScriptDialogParams {
            accept,
            prompt_text: prompt_text.or(default),
        };
        lock(&self.state).traffic.input_sent();
        self.input(answer).await
    }
}
