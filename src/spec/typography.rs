//! Undoes what word processors do to text, and leaves quoted values as typed.

use unicode_normalization::UnicodeNormalization;

/// Words that a sentence does not end on.
const DANGLING: &[&str] = &[
    "a", "an", "and", "are", "as", "at", "be", "but", "by", "contains", "for", "from", "has",
    "into", "is", "its", "my", "not", "of", "or", "says", "should", "than", "that", "the", "their",
    "to", "which", "with", "your",
];

/// Words that a claim has, and a name does not.
const VERBS: &[&str] = &[
    "appear", "appears", "are", "contains", "has", "have", "is", "must", "should", "show", "shows",
];

/// Outside quoted values: straight quotes, single plain spaces, composed accents and nothing invisible.
pub fn tidy(text: &str) -> String {
    let mut tidied = String::new();
    let mut unquoted = String::new();
    let mut rest = text.trim();
    while let Some(character) = rest.chars().next() {
        let starts_word = !unquoted.ends_with(char::is_alphanumeric);
        if let Some((mark, value, length)) = quoted(rest, starts_word) {
            tidied.extend(std::mem::take(&mut unquoted).nfc());
            // Straight quotes would give these another meaning.
            if value.contains('"') || value.ends_with('\\') {
                tidied.push_str(&rest[..length]);
            } else {
                tidied.extend([mark].into_iter().chain(value.chars()).chain([mark]));
            }
            rest = &rest[length..];
            continue;
        }
        match character {
            '‘' | '’' => unquoted.push('\''),
            '“' | '”' => unquoted.push('"'),
            _ if is_invisible(character) => {}
            _ if !character.is_whitespace() => unquoted.push(character),
            _ if !unquoted.ends_with(' ') => unquoted.push(' '),
            _ => {}
        }
        rest = &rest[character.len_utf8()..];
    }
    tidied.extend(unquoted.nfc());
    tidied.trim().to_owned()
}

/// The quoted value that the text starts with: its plain mark, its content and its whole length.
fn quoted(text: &str, starts_word: bool) -> Option<(char, &str, usize)> {
    let opener = text.chars().next()?;
    let (mark, closers): (char, &[&[char]]) = match opener {
        '"' => ('"', &[&['"'], &['”']]),
        '“' | '”' => ('"', &[&['”'], &['"']]),
        '„' => ('"', &[&['“', '”']]),
        '\'' | '‘' if starts_word => ('\'', &[&['\'', '’']]),
        _ => return None,
    };
    let body = &text[opener.len_utf8()..];
    let (end, closer) = closers.iter().find_map(|closers| {
        let (mut escaped, mut depth) = (false, 0);
        body.char_indices().find(|&(at, character)| {
            let after = &body[at + character.len_utf8()..];
            let is_apostrophe = mark == '\'' && after.starts_with(char::is_alphanumeric);
            let closes = closers.contains(&character) && !escaped && !is_apostrophe;
            escaped = opener == '"' && character == '\\' && !escaped;
            depth += i32::from(opener == '“' && character == '“') - i32::from(closes);
            depth < 0
        })
    })?;
    let length = opener.len_utf8() + end + closer.len_utf8();
    Some((mark, &body[..end], length))
}

pub fn is_invisible(character: char) -> bool {
    (character.is_control() && !character.is_whitespace())
        || matches!(
            character,
            '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}'
        )
}

pub fn has_open_quote(text: &str) -> bool {
    let marks = text.matches(['"', '“', '”', '„']).count() - text.matches("\\\"").count();
    marks % 2 == 1
}

/// Whether the text stops where no sentence can.
pub fn is_unfinished(text: &str) -> bool {
    let last_word = text.split_whitespace().next_back().unwrap_or_default();
    text.ends_with(',') || DANGLING.contains(&last_word) || has_open_quote(text)
}

pub fn is_sentence(text: &str) -> bool {
    text.contains(' ') && text.split(' ').any(|word| VERBS.contains(&word))
}

/// The text without emphasis or code marks that enclose all of it.
pub fn unwrapped(text: &str) -> &str {
    ["**", "__", "`", "*", "_"]
        .iter()
        .fold(text.trim(), |text, mark| {
            text.strip_prefix(mark)
                .and_then(|inner| inner.strip_suffix(mark))
                .filter(|inner| !inner.is_empty() && !inner.contains(mark))
                .map_or(text, str::trim)
        })
}

/// Parts `first 2. second` at the number, unless that ends a sentence such as `the total is 2.`
pub fn split_at_number(text: &str, number: usize) -> Option<(&str, &str)> {
    [".", ")"].iter().find_map(|mark| {
        let mark = format!(" {number}{mark} ");
        let mut places = text.match_indices(&mark).map(|(at, _)| at);
        let at = places.find(|&at| !is_unfinished(text[..at].trim_end_matches(',')))?;
        Some((&text[..at], &text[at + mark.len()..]))
    })
}
