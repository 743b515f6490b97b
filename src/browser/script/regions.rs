//! Requests about what is not one element: a column, a labelled value, a field's error, the rows of a table.

use serde::{Deserialize, Serialize};

use super::elements::Hindrance;
use super::reading::WithFrames;

requests! {
    LabelledValues<'a> { scope: Option<u32>, label: &'a str } = "labelledValues" -> WithFrames<Regions>;
    /// In a row, each column has only its cell of that row.
    Columns<'a> { scope: Option<u32>, header: &'a str, whole: bool } = "columns" -> WithFrames<Regions>;
    FieldError { id: u32 } = "fieldError" -> ErrorSearch;
    /// With no kind, whatever the scope is a run of.
    Members<'a> { scope: Option<u32>, kind: Option<&'a str> } = "members" -> WithFrames<Passages>;
    PassageOf { id: u32 } = "passage" -> PassageNote;
    TextHindrance { id: u32 } = "textHindrance" -> Option<Hindrance>;
    HeldBy<'a> { ids: &'a [u32], holders: &'a [u32] } = "heldBy" -> Vec<u32>;
    StatesOf { id: u32 } = "elementStates" -> States;
    IsInView { id: u32 } = "isOnScreen" -> bool;
    /// How far the page, and each box around the element, is scrolled.
    ScrollAround { id: u32 } = "scrollAround" -> Vec<ScrollOffset>;
    ScrollBack<'a> { offsets: &'a [ScrollOffset] } = "scrollBack";
    /// False if no prompt is open.
    PasskeyPrompt { answer: PasskeyAnswer } = "passkeyPrompt" -> bool;
}

#[derive(Deserialize)]
pub struct Regions {
    pub regions: Vec<RegionNote>,
}

#[derive(Deserialize)]
pub struct RegionNote {
    pub anchor: u32,
    pub container: u32,
    pub passages: Vec<PassageNote>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub hindrance: Option<Hindrance>,
}

#[derive(Deserialize)]
pub struct Passages {
    pub passages: Vec<PassageNote>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PassageNote {
    pub ids: Vec<u32>,
    pub text: String,
    pub held: String,
    pub has_frames: bool,
    pub is_footer: bool,
    pub is_aside: bool,
}

#[derive(Deserialize)]
pub struct ErrorSearch {
    #[serde(deserialize_with = "Option::deserialize")]
    pub region: Option<RegionNote>,
    /// Why it cannot be said whether the field has one.
    #[serde(deserialize_with = "Option::deserialize")]
    pub doubt: Option<String>,
}

/// `None` where the element cannot have the state.
#[derive(Deserialize)]
pub struct States {
    pub focused: bool,
    #[serde(deserialize_with = "Option::deserialize")]
    pub selected: Option<bool>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub expanded: Option<bool>,
    /// Where a link leads, with its host.
    #[serde(deserialize_with = "Option::deserialize")]
    pub address: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct ScrollOffset {
    id: u32,
    left: f64,
    top: f64,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PasskeyAnswer {
    /// Only asks whether a prompt is open.
    None,
    Accept,
    Dismiss,
}
