//! Requests that search or read a scope: an element, or with `None` the whole document.

use serde::{Deserialize, Serialize};

use super::document::FrameNote;
use super::elements::Hindrance;

requests! {
    Find<'a> {
        scope: Option<u32>,
        kind: Option<&'a str>,
        name: Option<&'a str>,
        holding: Option<&'a str>,
        /// Only whole names match.
        whole: bool,
        wanted: Wanted,
    } = "find" -> Matches;
    /// The innermost element of a kind around a frame.
    Around<'a> { scope: Option<u32>, frame: u32, kind: Option<&'a str> } = "around" -> Option<u32>;
    FindText<'a> { scope: Option<u32>, phrase: &'a str } = "findText" -> WithFrames<TextSearch>;
    ReadText<'a> {
        scope: Option<u32>,
        /// Long lists are cut short.
        brief: bool,
        /// Long lists are read only where this phrase may be.
        near: Option<&'a str>,
    } = "readText" -> WithFrames<Text>;
    Count<'a> { scope: Option<u32>, kind: &'a str } = "count" -> WithFrames<Counted>;
    NamesOnOffer<'a> { scope: Option<u32>, kind: Option<&'a str> } = "namesOnOffer" -> Vec<String>;
    Snapshot<'a> { search: Option<&'a str> } = "snapshot" -> Vec<Item>;
}

/// Which matches will be used. On a big page, those beyond may be left out.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Wanted {
    All,
    First(usize),
    Last,
    /// All that a skim finds.
    Glance,
}

/// One document's answer, and the frames in the scope, which must be asked too.
#[derive(Deserialize)]
pub struct WithFrames<T> {
    #[serde(flatten)]
    pub own: T,
    pub frames: Vec<FrameNote>,
}

/// The best matches and the frames between them, in the page's order. A lower rank is a better match.
#[derive(Deserialize)]
pub struct Matches {
    pub rank: u32,
    pub entries: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Id(u32),
    Frame(FrameNote),
}

#[derive(Deserialize)]
pub struct TextSearch {
    #[serde(deserialize_with = "Option::deserialize")]
    pub found: Option<FoundText>,
}

#[derive(Deserialize)]
pub struct FoundText {
    pub holders: Vec<u32>,
    pub line: String,
    #[serde(deserialize_with = "Option::deserialize")]
    pub hindrance: Option<Hindrance>,
}

#[derive(Deserialize)]
pub struct Text {
    pub text: String,
}

#[derive(Deserialize)]
pub struct Counted {
    pub count: usize,
    /// Something unmarked that may be meant too, and makes the count unsure.
    #[serde(deserialize_with = "Option::deserialize")]
    pub lookalike: Option<String>,
}

/// A line of a snapshot. A text or a note has few of the fields.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub id: Option<u32>,
    pub kind: String,
    pub name: String,
    pub value: Option<String>,
    #[serde(default)]
    pub states: Vec<String>,
    #[serde(default)]
    pub children: Vec<Item>,
    #[serde(default)]
    pub in_view: bool,
    pub frame: Option<FrameNote>,
}
