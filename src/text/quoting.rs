//! Picks the part of a text that a reader needs beside a check.

use super::{excerpt, words};

/// The part of a long text where the phrase is.
pub fn around(text: &str, phrase: &str) -> String {
    let line = text
        .lines()
        .find(|line| words::holds(line, phrase))
        .unwrap_or(text);
    let folded: Vec<char> = words::fold(line).chars().collect();
    let skipped = words::places(&folded, phrase)
        .first()
        .map_or(0, |place| place.start.saturating_sub(80));
    let rest = excerpt(
        &line.chars().skip(skipped).collect::<String>(),
        200 + phrase.len(),
    );
    if skipped > 0 {
        format!("…{rest}")
    } else {
        rest
    }
}

/// What stands there in place of the phrase: all of a short text, else its likeliest line.
pub fn instead(text: &str, phrase: &str) -> String {
    if text.trim().is_empty() {
        return "it shows no text".to_owned();
    }
    let phrase = words::plain(phrase);
    let likeness =
        |line: &&str| (strsim::sorensen_dice(&words::plain(line), &phrase) * 1000.0) as u32;
    match text
        .lines()
        .take(2000)
        .max_by_key(likeness)
        .filter(|line| text.len() > 300 && likeness(line) > 250)
    {
        Some(line) => format!("the nearest text is \"{}\"", excerpt(line, 200)),
        None => format!("it says \"{}\"", excerpt(&text.replace('\n', " · "), 300)),
    }
}
