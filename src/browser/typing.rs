//! Types into a field at the page's pace, and reads it back.

use chromiumoxide::cdp::browser_protocol::input::InsertTextParams;

use super::input::{CONTROL, META, SHIFT, stroke};
use super::script::acting::{AfterKey, Keyboard, KeyboardAt, TypedOutcome};
use super::script::watching::NextFrame;
use super::{Element, Obstruction, Result, Typed};

/// Longer text is pasted, as a person would.
const LONGEST_TYPED: usize = 300;

impl Element {
    /// Replaces the text of a field that was just clicked.
    pub async fn type_over(&self, text: &str) -> Result<std::result::Result<Typed, Obstruction>> {
        let tab = &self.frame.tab;
        let field = match self.frame.ask(KeyboardAt { id: self.id }).await? {
            Keyboard::Blocked { obstacle } => return Ok(Err(obstacle)),
            Keyboard::Ready(field) => field,
        };
        if !field.is_empty {
            let command = if cfg!(target_os = "macos") {
                META
            } else {
                CONTROL
            };
            tab.send_all(stroke("a", command)).await?;
            if !field.is_unheard {
                // Editors follow the selection a moment late.
                self.frame.ask(NextFrame {}).await?;
            }
            if text.is_empty() {
                tab.send_all(stroke("Backspace", 0)).await?;
            }
        }
        let at_once = field.is_unheard && !field.is_box && !text.is_empty();
        if at_once || text.contains(char::is_control) || text.chars().count() > LONGEST_TYPED {
            tab.send_all([InsertTextParams::new(text)]).await?;
        } else {
            self.press_keys(text).await?;
        }
        let outcome = self.ask_unless_left(TypedOutcome { text }).await?;
        Ok(Ok(outcome.unwrap_or(Typed::Held)))
    }

    async fn press_keys(&self, text: &str) -> Result<()> {
        let tab = &self.frame.tab;
        for (start, key) in text.char_indices() {
            let sent = &text[..start + key.len_utf8()];
            let modifiers = if key.is_uppercase() { SHIFT } else { 0 };
            tab.send_all(stroke(&sent[start..], modifiers)).await?;
            let is_last = sent.len() == text.len();
            let goes_on = self.ask_unless_left(AfterKey { sent, is_last }).await?;
            if goes_on == Some(false) || tab.dialog().is_some() {
                break;
            }
        }
        Ok(())
    }
}
