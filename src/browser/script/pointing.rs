//! Requests about what a person points at in the live picture of a page.

use serde::{Deserialize, Serialize};

use super::acting::Point;
use super::document::FrameNote;
use super::reading::Entry;

requests! {
    ThingAt { point: Point } = "thingAt" -> Option<Hit>;
    FieldInFocus {} = "fieldInFocus" -> Option<Entry>;
    /// Where the pointer goes next; `None` after a step.
    NotePointer { point: Option<Point> } = "notePointer";
    Hotspots {} = "hotspots" -> Vec<Hotspot>;
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hit {
    /// With the point as the frame's own document counts it.
    Frame { note: FrameNote, point: Point },
    Thing {
        id: u32,
        usage: Handling,
        quote: String,
        offset: Point,
        hovers: Vec<u32>,
    },
}

/// What a click on an element is meant to do.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Handling {
    Clicking,
    Typing,
    Ticking,
    Canvas,
    /// Those of a `<select>`, whose list is not in the picture.
    Options(Vec<String>),
    /// The type of a field whose picker is not in the picture.
    Picker(String),
}

/// A control, heading or message on the screen.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Hotspot {
    name: String,
    /// Left, top, width and height.
    place: [i32; 4],
    #[serde(rename(deserialize = "takesText"))]
    takes_text: bool,
}
