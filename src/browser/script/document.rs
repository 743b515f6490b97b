//! Requests about a document as a whole.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

requests! {
    Title {} = "title" -> String;
    /// Whether there is nothing at all to see.
    IsBlank {} = "isBlank" -> bool;
    /// Whether all of the markup has come.
    IsParsed {} = "isParsed" -> bool;
    Links {} = "links" -> Vec<VisibleLink>;
    /// Gives the page what the next paste or read will get.
    HandOverClipboard<'a> { contents: &'a Clipboard } = "handOverClipboard";
}

/// What was copied, by media type. What is not text is held in base64.
pub type Clipboard = BTreeMap<String, String>;

/// What a page sends through the clipboard's binding.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClipboardUse {
    Write(Clipboard),
    Read,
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
