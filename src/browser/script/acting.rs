//! Requests that get an element ready for input, or do what only the browser's own pickers could.

use serde::{Deserialize, Serialize};

requests! {
    ReachFor {
        id: u32,
        enabled: bool,
        guarded: bool,
        offset: Option<Point>,
        /// It is scrolled to even if it is in its own frame's view.
        centred: bool,
    } = "reach" -> Reach;
    /// Takes a point inside the frame `id` out to the document that holds it.
    ThroughFrame { id: u32, point: Point } = "throughFrame" -> Reach;
    /// Whether the guarded press missed.
    EndGuard {} = "endGuard" -> bool;
    KeyboardAt { id: u32 } = "keyboardAt" -> Keyboard;
    AwaitNextBox {} = "awaitNextBox";
    SetValue<'a> { id: u32, value: &'a str } = "setValue" -> Option<Obstruction>;
    PickOption<'a> { id: u32, option: &'a str, whole: bool } = "pickOption" -> Picked;
    PopupOf { id: u32 } = "popupOf" -> Option<u32>;
    ShowsChoice<'a> { id: u32, option: &'a str } = "showsChoice" -> bool;
    ScrollTo { id: u32 } = "scrollTo";
    /// Whether anything moved.
    ScrollOn { scope: Option<u32>, page: bool, restart: bool } = "scrollOn" -> bool;
    WheelPlace { scope: Option<u32> } = "wheelPlace" -> ScrollingArea;
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// What keeps a step from using its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Obstacle {
    Missing,
    /// Several things match.
    Ambiguous,
    /// The dropdown offers none of that name, or several.
    NoSuchOption,
    /// By something that a person sees, such as a banner.
    Covered,
    BehindDialog,
    UnderSomethingInvisible,
    /// It is not displayed, or cannot be scrolled to.
    Hidden,
    Disabled,
    ReadOnly,
    TakesNoClicks,
    /// It, or what lies around it, never came to rest.
    Moving,
    /// It is not the sort of thing that takes this step or this value.
    Unsuitable,
    /// The input was sent, but did not land.
    NoEffect,
}

/// An obstacle, with the words that tell a person of it.
#[derive(Clone, Debug, Deserialize)]
pub struct Obstruction {
    pub obstacle: Obstacle,
    pub why: String,
}

impl Obstacle {
    pub fn because(self, why: impl Into<String>) -> Obstruction {
        Obstruction {
            obstacle: self,
            why: why.into(),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Point(Point),
    Obstacle(Obstruction),
}

/// What has the keys once a field was clicked.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Keyboard {
    Blocked { obstacle: Obstruction },
    Ready(Field),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    /// One of a row of small boxes, which pass the focus on.
    pub is_box: bool,
    pub is_empty: bool,
    /// No script listens to typing, so text that is put in at once does what its keys would.
    pub is_unheard: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Picked {
    Chosen(String),
    Obstacle(Obstruction),
}

#[derive(Deserialize)]
pub struct ScrollingArea {
    pub point: Point,
    pub width: f64,
    pub height: f64,
}
