//! The spelling of rule IDs, and the forms in which a rule's words are kept and compared.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::basics::pattern;

/// `BR-01`, `R7`, `REQ_AUTH_2.1a`, `BR 01` or `Rule 4`.
pub const ID: &str = r"(?:(?:[A-Z]{1,6}|(?i:rule))\x20[0-9]+|\p{L}+(?:[-_.‐‑–]\p{L}+)*[-_.‐‑–]?[0-9]+)(?:[-_.‐‑][0-9]+)*[a-z]?";

static WHOLE_ID: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("^{ID}$")));

/// The ID that is all of a cell.
pub fn whole_id(cell: &str) -> Option<String> {
    let bare = cell.trim_matches(|c: char| c.is_whitespace() || "*_`'[]():.".contains(c));
    WHOLE_ID.is_match(bare).then(|| spelled(bare))
}

pub fn spelled(id: &str) -> String {
    id.replace([' ', '‐', '‑', '–'], "-")
}

/// One line with single spaces, and nothing invisible or able to steer a terminal.
pub fn plain(text: &str) -> String {
    let is_invisible = |c: &char| {
        (c.is_control() && !c.is_whitespace())
            || matches!(
                c,
                '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}'
            )
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let visible: String = text.chars().filter(|c| !is_invisible(c)).nfc().collect();
    visible.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Without emphasis, and with the quotes and dashes of a keyboard.
pub fn unadorned(text: &str) -> String {
    let typed = text
        .replace("**", "")
        .replace('`', "")
        .replace(['“', '”', '„'], "\"")
        .replace(['‘', '’'], "'")
        .replace(['‐', '‑', '–', '—'], "-")
        .replace('…', "...");
    plain(&typed)
}

/// The form in which one text is looked for in another.
pub fn comparable(text: &str) -> String {
    unadorned(text).to_lowercase().replace('\'', "\"")
}
