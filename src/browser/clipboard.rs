//! A clipboard for each session. The browser has only one, which all tests would share, so pages never read it.

use std::sync::Arc;

use super::script::document::{ClipboardUse, HandOverClipboard};
use super::{Session, Tab};
use crate::basics::lock;

impl Session {
    /// The plain text that was last copied, by a page or by keys; empty if there is none.
    #[allow(dead_code, reason = "no step reads the clipboard yet")]
    pub fn clipboard(&self) -> String {
        let state = lock(&self.context.state);
        let text = state.clipboard.get("text/plain");
        text.cloned().unwrap_or_default()
    }
}

impl Tab {
    pub(super) fn clipboard_used(self: &Arc<Self>, message: &str) {
        match serde_json::from_str(message) {
            Ok(ClipboardUse::Write(contents)) => lock(&self.context.state).clipboard = contents,
            Ok(ClipboardUse::Read) => {
                let tab = self.clone();
                tokio::spawn(async move { tab.hand_over_clipboard().await });
            }
            Err(error) => tracing::warn!(%error, "unreadable use of the clipboard"),
        }
    }

    pub(super) async fn hand_over_clipboard(self: &Arc<Self>) {
        let contents = &lock(&self.context.state).clipboard.clone();
        for frame in self.all_frames() {
            // A frame that has gone pastes nothing.
            let _ = frame.ask(HandOverClipboard { contents }).await;
        }
    }
}
