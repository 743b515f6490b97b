//! Passes keys on as they come, and makes one step of all that goes into a field.

use super::{ByHand, Line};
use crate::browser::{Element, Patience};
use crate::driver::agent::Recorder;
use crate::steps::{Action, Step, Target, Text};
use crate::walk::Stop;

/// Keys that change a field's text or move about in it.
const EDITING_KEYS: [&str; 8] = [
    "Backspace",
    "Delete",
    "ArrowLeft",
    "ArrowRight",
    "Home",
    "End",
    "Ctrl+a",
    "Ctrl+z",
];

/// Its step is the last of the lines.
pub(super) struct Typing {
    field: Element,
    target: Target,
    text: String,
    /// The field was empty and has only been added to, so the keys say what it holds before any mask.
    is_plain: bool,
}

impl Typing {
    fn step(&self, text: Text) -> Action {
        let into = self.target.clone();
        match self.text.is_empty() {
            true => Action::Clear(into),
            false => Action::Type { text, into },
        }
    }
}

impl ByHand {
    pub(super) async fn write(&mut self, text: &str) -> Result<(), Stop> {
        let tab = self.walk.page.tab()?;
        // A key at a time, since a row of boxes passes the focus on between them.
        for key in text.chars().map(String::from) {
            match tab.field_in_focus().await? {
                Some(field) => self.type_in(field).await?,
                None if key == text => return self.press_as_a_step(&key).await,
                None => {
                    return Err(Stop::Refused(
                        "click the field that this should go into first".into(),
                    ));
                }
            }
            tab.write(&key).await?;
            self.note_keys(Some(&key)).await;
        }
        Ok(())
    }

    pub(super) async fn press(&mut self, key: &str) -> Result<(), Stop> {
        let tab = self.walk.page.tab()?;
        let Some(field) = tab.field_in_focus().await? else {
            return self.press_as_a_step(key).await;
        };
        let breaks_the_line = key == "Enter" && field.facts().await?.tag == "textarea";
        let is_selecting = key
            .strip_prefix("Shift+")
            .is_some_and(|key| EDITING_KEYS.contains(&key));
        if !(EDITING_KEYS.contains(&key) || is_selecting || breaks_the_line) {
            return self.press_as_a_step(key).await;
        }
        self.type_in(field).await?;
        tab.press_key(key).await?;
        self.note_keys(None).await;
        Ok(())
    }

    async fn press_as_a_step(&mut self, key: &str) -> Result<(), Stop> {
        self.end_typing().await?;
        let key = if key == " " { "Space" } else { key };
        self.act(Action::Press(Text::literal(key))).await
    }

    /// Begins a step for this field, unless one is under way. Where the page has moved the focus on, that one goes on.
    async fn type_in(&mut self, field: Element) -> Result<(), Stop> {
        if self
            .typing
            .as_ref()
            .is_some_and(|typing| typing.field == field || typing.is_plain)
        {
            return Ok(());
        }
        self.end_typing().await?;
        let target = self.name(&field).await?;
        let text = field.facts().await?.value.unwrap_or_default();
        // The step finds its own way to the field.
        let approaches = [
            Action::Click(target.clone()),
            Action::Press(Text::literal("Tab")),
        ]
        .map(Line::Do);
        while self
            .lines
            .pop_if(|last| approaches.contains(last))
            .is_some()
        {}
        self.walk.page.begin_action(&mut self.walk.log).await?;
        let typing = Typing {
            field,
            target,
            is_plain: text.is_empty(),
            text,
        };
        self.lines
            .push(Line::Do(typing.step(Text::literal(&typing.text))));
        (self.typing, self.asked) = (Some(typing), None);
        Ok(())
    }

    /// `added` is `None` for a key that edits.
    async fn note_keys(&mut self, added: Option<&str>) {
        let Some(typing) = &mut self.typing else {
            return;
        };
        typing.is_plain &= added.is_some();
        let held = match typing.is_plain {
            true => None,
            false => typing
                .field
                .facts()
                .await
                .ok()
                .and_then(|facts| facts.value),
        };
        match held {
            Some(held) => typing.text = held,
            None => typing.text.push_str(added.unwrap_or_default()),
        }
        let text = Recorder::of(&mut self.walk).in_general(&typing.text);
        self.lines.pop();
        self.lines.push(Line::Do(typing.step(text)));
    }

    /// Makes the step final. A code from a mail is remembered before it.
    pub async fn end_typing(&mut self) -> Result<(), Stop> {
        let Some(typing) = self.typing.take() else {
            return Ok(());
        };
        self.lines.pop();
        let remembered = self.remember_code_in(&typing.text).await;
        let step = typing.step(Recorder::of(&mut self.walk).in_general(&typing.text));
        self.walk.log.trail.push(Step::Do(step.clone()));
        self.lines.push(Line::Do(step));
        self.walk.page.session()?.note_typed(&typing.text);
        self.walk.page.settle(Patience::Brief).await?;
        let address = self.walk.page.tab()?.address();
        self.walk.page.history.note_address(&address);
        remembered
    }
}
