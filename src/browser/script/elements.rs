//! Requests about one element: what it is, how it looks and where it lies.

use serde::Deserialize;

requests! {
    Inspect { id: u32 } = "inspect" -> Facts;
    HindranceOf { id: u32 } = "hindrance" -> Option<Hindrance>;
    RestraintOf { id: u32 } = "restraint" -> Option<Restraint>;
    Looks { id: u32 } = "looks" -> String;
    /// The element and those that hold it, innermost first.
    Describe { id: u32 } = "describe" -> Vec<Described>;
    Place { id: u32, reveal: bool } = "place" -> Mark;
    PlaceOfFrame { id: u32 } = "placeOfFrame" -> FrameContent;
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    /// Such as `the "Save" button`.
    pub label: String,
    pub name: String,
    /// The text around it, to tell it from its twins.
    pub beside: String,
    pub disabled: bool,
    /// `None` if it cannot be ticked.
    #[serde(deserialize_with = "Option::deserialize")]
    pub ticked: Option<bool>,
    /// Neither ticked nor unticked.
    pub is_mixed: bool,
    /// A picture that did not load.
    pub is_broken: bool,
    /// Present if it is invalid; the browser's own message, where it has one.
    #[serde(deserialize_with = "Option::deserialize")]
    pub complaint: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub value: Option<String>,
    pub takes_text: bool,
    /// Such as `select` or `input:date`.
    pub tag: String,
    pub is_control: bool,
    /// What a screen reader would miss.
    #[serde(deserialize_with = "Option::deserialize")]
    pub flaw: Option<String>,
}

/// Why something that is drawn cannot be read.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hindrance {
    Blurred,
    CutOff,
    Covered,
}

/// Why something that is not marked as disabled cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Restraint {
    Inert,
    BehindDialog,
    #[serde(alias = "looks_disabled")]
    TakesNoClicks,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Described {
    pub id: u32,
    #[serde(deserialize_with = "Option::deserialize")]
    pub kind: Option<String>,
    pub is_control: bool,
    pub names: Vec<Name>,
    pub texts: Vec<String>,
    pub says_the_same: bool,
    #[serde(deserialize_with = "Option::deserialize")]
    pub header: Option<String>,
    pub labels: Vec<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    pub title: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Name {
    pub text: String,
    /// The name is what the element says, so it changes when that does.
    pub is_content: bool,
    /// It is an id, a class or the like, and stands nowhere on the page.
    pub is_markup: bool,
    pub is_icon: bool,
    /// It is a style class, a generated id or the field's current value.
    pub is_passing: bool,
}

/// A box on the screen, in CSS pixels of a page that is `page_width` wide.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mark {
    pub(in crate::browser) x: f64,
    pub(in crate::browser) y: f64,
    pub(in crate::browser) width: f64,
    pub(in crate::browser) height: f64,
    pub(in crate::browser) page_width: f64,
}

/// Where a frame's content lies in the document that holds it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameContent {
    pub x: f64,
    pub y: f64,
    pub scale: f64,
    pub page_width: f64,
}
