//! What elements are known by apart from their names, and the dialogs and menus that may keep one from view.

use std::sync::Arc;

use super::frame::Frame;
use super::script::traits::{
    Candidate, Candidates, Cards, CardsShowing, ClosedMenus, DialogButton, Menu, NewDialog,
    Numbered, TraitsOf,
};
use super::{Element, Result, Tab};
use crate::steps::Traits;

/// A dialog or banner of the page's own, which the test has never used.
pub struct Interruption {
    pub text: String,
    pub is_alert: bool,
    pub buttons: Vec<(Element, DialogButton)>,
}

fn with_elements<T>(
    frame: &Frame,
    all: impl IntoIterator<Item = Numbered<T>>,
) -> Vec<(Element, T)> {
    let with_element = |each: Numbered<T>| (frame.element(each.id), each.about);
    all.into_iter().map(with_element).collect()
}

impl Element {
    pub async fn traits(&self) -> Result<Option<Traits>> {
        self.frame.ask(TraitsOf { id: self.id }).await
    }

    /// What lies over it, or over the frame that holds it.
    pub async fn interruption(&self) -> Result<Option<Interruption>> {
        let Self { frame, id } = self.holders().last().unwrap_or(self);
        let found = frame.ask(NewDialog { over: *id }).await?;
        Ok(found.map(|dialog| Interruption {
            text: dialog.text,
            is_alert: dialog.is_alert,
            buttons: with_elements(frame, dialog.buttons),
        }))
    }
}

impl Tab {
    /// All that something of this kind may have become.
    pub async fn candidates(
        self: &Arc<Self>,
        scope: Option<&Element>,
        kind: &str,
    ) -> Result<Vec<(Element, Candidate)>> {
        let (frame, scope) = self.start(scope).await?;
        let found = frame.ask(Candidates { scope, kind }).await?;
        Ok(with_elements(&frame, found))
    }

    /// What holds the run of cards that shows most of the words.
    pub async fn cards_showing(
        self: &Arc<Self>,
        scope: Option<&Element>,
        words: &[String],
    ) -> Result<Option<(Element, Cards)>> {
        let (frame, scope) = self.start(scope).await?;
        let found = frame.ask(CardsShowing { scope, words }).await?;
        Ok(with_elements(&frame, found).pop())
    }

    /// What opens each closed menu. `words` are those of something that is sought, if anything is.
    pub async fn closed_menus(
        self: &Arc<Self>,
        scope: Option<&Element>,
        words: &str,
    ) -> Result<Vec<(Element, Menu)>> {
        let (frame, scope) = self.start(scope).await?;
        let found = frame.ask(ClosedMenus { scope, words }).await?;
        Ok(with_elements(&frame, found))
    }
}
