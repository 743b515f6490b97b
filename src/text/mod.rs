//! Words, numbers, dates and quotations as a person reads them. No I/O.

pub mod dates;
pub mod looks;
pub mod moments;
pub mod numbers;
pub mod order;
pub mod quoting;
pub mod relative_dates;
mod signs;
pub mod values;
pub mod words;

use crate::basics::shorten;

/// At most `most` characters, on one line.
pub fn excerpt(text: &str, most: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    shorten(&line, most)
}
