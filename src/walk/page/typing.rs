//! Typing. What was typed is read back, and typed again if it did not land.

use super::pointer::{CLICKABLE, USABLE};
use super::{Actions, Located};
use crate::browser::{BrowserError, Element, Obstacle, Patience, Press, Typed};
use crate::steps::Target;
use crate::text::excerpt;
use crate::walk::Stop;

/// Fields whose picker the browser draws outside the page.
const PICKED: [&str; 7] = [
    "date",
    "time",
    "datetime-local",
    "month",
    "week",
    "range",
    "color",
];
/// A field that works takes one of these, whatever it filters out.
const TRIAL_KEYS: &str = "1a";

impl Actions<'_> {
    pub async fn press_key(&self, key: &str) -> Result<(), Stop> {
        if self.page.tab()?.press_key(key).await? {
            return Ok(());
        }
        Err(Stop::Refused(format!(
            "\"{key}\" is not a key; to press a button, write: click the \"{key}\" button"
        )))
    }

    pub async fn type_into(&mut self, target: &Target, text: &str) -> Result<(), Stop> {
        let retry = &mut self.page.setup.retry();
        let found = self.locator().await_element(target, retry).await?;
        let facts = found.facts().await?;
        if facts.tag == "select" {
            return self.choose(target, text).await;
        }
        self.note_filled(&found);
        // Clicking a button to find that it takes no text would press it.
        if facts.is_control && !facts.takes_text && facts.value.is_none() {
            return Err(self.unsuitable(target, "it does not take typing"));
        }
        for (_, session) in &self.page.users {
            session.note_typed(text);
        }
        match facts.tag.strip_prefix("input:") {
            Some(kind) if PICKED.contains(&kind) => self.set_picked(target, text).await,
            _ => self.fill(found, target, text).await,
        }
    }

    async fn set_picked(&self, target: &Target, text: &str) -> Result<(), Stop> {
        let retry = &mut self.page.setup.retry();
        loop {
            let (field, _) = self.locator().await_reach(target, USABLE, retry).await?;
            let Some(found) = field.set_value(text).await? else {
                return Ok(());
            };
            if found.obstacle != Obstacle::ReadOnly || !retry.again().await {
                return Err(self.obstructed(target, found));
            }
        }
    }

    pub(super) async fn fill(
        &mut self,
        found: Element,
        target: &Target,
        text: &str,
    ) -> Result<(), Stop> {
        let mut typed = self.type_once(Some(found), target, text).await?;
        if !matches!(typed, Typed::Held | Typed::Altered) {
            self.page.settle(Patience::Brief).await?;
            let is_a_filter = typed == Typed::Ignored
                && self.type_once(None, target, TRIAL_KEYS).await? != Typed::Ignored;
            if is_a_filter {
                self.type_once(None, target, "").await?;
            }
            typed = match self.type_once(None, target, text).await? {
                Typed::Ignored if is_a_filter => Typed::Altered,
                again => again,
            };
        }
        let why = match typed {
            Typed::Held => return Ok(()),
            Typed::Altered | Typed::Garbled => {
                let remark = match self.held_by(target, text).await {
                    Some(held) => format!("the field holds \"{}\" instead", excerpt(&held, 100)),
                    None => "the field did not keep it as typed".to_owned(),
                };
                self.log.remark(&remark);
                return Ok(());
            }
            Typed::Ignored => "it was typed into twice, but is still empty",
            Typed::KeptItsValue => "it was typed into twice, but kept its old value",
            Typed::Interrupted => {
                "it was typed into twice, and lost the keys part of the way through"
            }
        };
        Err(self.without_effect(target, why))
    }

    /// `None` for a secret, since a part of one could not be masked.
    async fn held_by(&self, target: &Target, typed: &str) -> Option<String> {
        let Ok(Located::One(field)) = self.locator().locate(target).await else {
            return None;
        };
        let facts = field.facts().await.ok()?;
        let is_secret = facts.tag == "input:password" || self.log.secrets.masked(typed) != typed;
        facts.value.filter(|_| !is_secret)
    }

    /// Clicks the field, waits until it takes keys, and types.
    async fn type_once(
        &mut self,
        found: Option<Element>,
        target: &Target,
        text: &str,
    ) -> Result<Typed, Stop> {
        let retry = &mut self.page.setup.retry();
        let mut field = self
            .press_from(found, target, CLICKABLE, Press::Click)
            .await?;
        loop {
            match field.type_over(text).await {
                Ok(Ok(typed)) => return Ok(typed),
                Ok(Err(found)) => {
                    let may_pass =
                        matches!(found.obstacle, Obstacle::ReadOnly | Obstacle::Disabled);
                    if !may_pass || !retry.again().await {
                        return Err(self.obstructed(target, found));
                    }
                }
                // The click put a fresh field in its place.
                Err(BrowserError::Gone)
                    if !retry.is_over()
                        && self.page.tab()?.address() == self.page.history.last_address() =>
                {
                    field = self.locator().await_element(target, retry).await?;
                }
                Err(error) => return Err(error.into()),
            }
        }
    }
}
