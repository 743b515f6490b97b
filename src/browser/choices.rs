//! Dropdowns, and the few controls whose pickers only the browser draws.

use super::script::acting::{
    BeginChoice, ChoiceOutcome, MarkOption, PickOption, Picked, PopupOf, SetValue,
};
use super::{Choice, Dropdown, Element, Obstruction, Result, Sent, Session};
use crate::basics::lock;

impl Element {
    /// Sets a date, time, range or colour field. Gives the obstacle, if any.
    pub async fn set_value(&self, value: &str) -> Result<Option<Obstruction>> {
        lock(&self.frame.tab.state).traffic.input_sent();
        self.frame.ask(SetValue { id: self.id, value }).await
    }

    pub async fn begin_choice(&self, option: &str) -> Result<Dropdown> {
        let id = self.id;
        self.frame.ask(BeginChoice { id, option }).await
    }

    /// Picks from a `<select>`. Gives the option's whole name, or the obstacle.
    pub async fn pick_option(
        &self,
        option: &str,
        whole: bool,
    ) -> Result<std::result::Result<String, Obstruction>> {
        lock(&self.frame.tab.state).traffic.input_sent();
        let id = self.id;
        Ok(
            match self.frame.ask(PickOption { id, option, whole }).await? {
                Picked::Chosen(name) => Ok(name),
                Picked::Obstacle(obstacle) => Err(obstacle),
            },
        )
    }

    /// Adds or drops this option, and keeps the others. False if its `<select>` takes only one.
    pub async fn mark_option(&self, wanted: bool) -> Result<bool> {
        lock(&self.frame.tab.state).traffic.input_sent();
        let marked = self.ask_unless_left(MarkOption {
            id: self.id,
            wanted,
        });
        Ok(marked.await?.unwrap_or(true))
    }

    /// The list that a dropdown has opened, where its markup says which.
    pub async fn popup(&self) -> Result<Option<Element>> {
        let popup = self.frame.ask(PopupOf { id: self.id }).await?;
        Ok(popup.map(|id| self.frame.element(id)))
    }

    pub async fn choice_outcome(&self, option: &str) -> Result<Choice> {
        let id = self.id;
        self.frame.ask(ChoiceOutcome { id, option }).await
    }
}

impl Session {
    /// Whether a page has sent a request or shown an alert since the journal was last taken.
    pub fn has_reached_out(&self) -> bool {
        let state = lock(&self.context.state);
        state.journal.sent != Sent::Nothing || !state.journal.alerts.is_empty()
    }
}
