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
    /// Gives the obstacle, if any.
    SetValue<'a> { id: u32, value: &'a str } = "setValue" -> Option<String>;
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

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Point(Point),
    Obstacle(String),
}

/// What has the keys once a field was clicked.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Keyboard {
    Blocked { obstacle: String },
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
    Obstacle(String),
}

#[derive(Deserialize)]
pub struct ScrollingArea {
    pub point: Point,
    pub width: f64,
    pub height: f64,
}
