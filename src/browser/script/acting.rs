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
    /// How far the element of a guarded press has moved since the button went down.
    FollowPress {} = "followPress" -> Point;
    EndPress {} = "endPress" -> Landing;
    AwaitFades {} = "awaitFades";
    KeyboardAt { id: u32 } = "keyboardAt" -> Keyboard;
    /// Whether another key may be sent.
    AfterKey<'a> { sent: &'a str, is_last: bool } = "afterKey" -> bool;
    TypedOutcome<'a> { text: &'a str } = "typedOutcome" -> Typed;
    BeginChoice<'a> { id: u32, option: &'a str } = "beginChoice" -> Dropdown;
    /// False if it is no option of a `<select>` that takes several.
    MarkOption { id: u32, wanted: bool } = "markOption" -> bool;
    WelcomesDrop {} = "welcomesDrop" -> bool;
    HasReadDrop {} = "hasReadDrop" -> bool;
    DropCopies<'a> { point: Point, files: &'a [serde_json::Value] } = "dropCopies";
    SetValue<'a> { id: u32, value: &'a str } = "setValue" -> Option<Obstruction>;
    PickOption<'a> { id: u32, option: &'a str, whole: bool } = "pickOption" -> Picked;
    PopupOf { id: u32 } = "popupOf" -> Option<u32>;
    ChoiceOutcome<'a> { id: u32, option: &'a str } = "choiceOutcome" -> Choice;
    ScrollTo { id: u32 } = "scrollTo";
    /// Whether anything moved.
    ScrollOn { scope: Option<u32>, page: bool, restart: bool } = "scrollOn" -> bool;
    WheelPlace { scope: Option<u32> } = "wheelPlace" -> ScrollingArea;
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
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

/// What became of a press.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Landing {
    Landed,
    /// Something else was under the pointer, so the click was stopped.
    Missed,
    /// Leaving a field replaced, hid, covered or disabled the element before the release, so there was no click.
    Undone,
}

/// What became of typed text.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Typed {
    /// The field holds it, apart from case and punctuation; or it passed the text on.
    Held,
    /// The field filtered, shortened or rewrote it.
    Altered,
    /// Its start is lost, or its letters stand in another order.
    Garbled,
    /// No key changed the empty field.
    Ignored,
    /// No key changed what the field held.
    KeptItsValue,
    /// The field lost the keys part of the way through.
    Interrupted,
}

/// How a dropdown is chosen from.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dropdown {
    Native,
    Drawn,
    /// A field with a list that the browser draws.
    Suggestions,
    /// It takes several choices, and has this one.
    ChosenAlready,
}

/// What became of a choice.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Shown,
    NotShown,
    /// A `<select>` is back at its first option.
    Reset,
    /// The same, and the page has changed.
    Acted,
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
