//! Requests that plant a fault in the page.

use serde::{Deserialize, Serialize};

requests! {
    PlacesOfValue<'a> { phrase: &'a str, holders: &'a [u32] } = "placesOfValue" -> ValuePlaces;
    ChangeValue<'a> { phrase: &'a str, index: usize, to: char, places: ValuePlaces } = "changeValue" -> Tampered;
    HideMessage<'a> { lines: &'a [String] } = "hideMessage" -> Tampered;
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ValuePlaces {
    pub count: usize,
    /// Counted from 0.
    #[serde(deserialize_with = "Option::deserialize")]
    pub held: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tampered {
    Now,
    /// It was done before, or there is nothing to do it to.
    Not,
}
