//! Requests that help to find a target again once the app has changed.

use serde::Deserialize;

use crate::steps::Traits;

requests! {
    TraitsOf { id: u32 } = "traitsOf" -> Option<Traits>;
    Candidates<'a> { scope: Option<u32>, kind: &'a str } = "candidates" -> Vec<Numbered<Candidate>>;
    CardsShowing<'a> { scope: Option<u32>, words: &'a [String] } = "cardsShowing" -> Option<Numbered<Cards>>;
    NewDialog { over: u32 } = "newDialog" -> Option<Dialog>;
    ClosedMenus<'a> { scope: Option<u32>, words: &'a str } = "closedMenus" -> Vec<Numbered<Menu>>;
}

/// What is said of the element `id`.
#[derive(Deserialize)]
pub struct Numbered<T> {
    pub id: u32,
    #[serde(flatten)]
    pub about: T,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Candidate {
    pub name: String,
    pub disabled: bool,
    pub traits: Traits,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cards {
    pub cards: usize,
    /// How many of the words they show.
    pub shown: usize,
    /// What holds them says nothing else.
    pub fills_it: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Dialog {
    pub text: String,
    pub is_alert: bool,
    pub buttons: Vec<Numbered<DialogButton>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DialogButton {
    pub name: String,
    pub is_marked_as_closing: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Menu {
    pub name: String,
    /// The words that were asked about are in the page, out of sight behind it.
    pub hides_them: bool,
    /// As against a fold in the page's content.
    pub is_for_navigation: bool,
    pub opens_on_hover: bool,
}
