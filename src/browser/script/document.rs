//! Requests about a document as a whole.

use serde::{Deserialize, Serialize};

requests! {
    Title {} = "title" -> String;
    /// Whether there is nothing at all to see.
    IsBlank {} = "isBlank" -> bool;
    /// Whether all of the markup has come.
    IsParsed {} = "isParsed" -> bool;
    Links {} = "links" -> Vec<VisibleLink>;
}

/// What goes with every request.
#[derive(Serialize)]
pub struct Setting<'a> {
    /// What the test has typed so far.
    pub typed: &'a [String],
    pub backdrop: Backdrop,
}

/// The colour that shows through a frame, as red, green, blue and alpha; `None` for a picture.
pub type Backdrop = Option<[f64; 4]>;

/// A frame as the page script names it.
#[derive(Clone, Copy, Deserialize)]
pub struct FrameNote {
    pub id: u32,
    #[serde(deserialize_with = "Option::deserialize")]
    pub backdrop: Backdrop,
}

#[derive(Deserialize)]
pub struct VisibleLink {
    pub text: String,
    pub url: String,
}
