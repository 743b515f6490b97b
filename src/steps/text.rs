//! Placeholders and brace escapes inside quoted text.

use std::cmp::Reverse;
use std::fmt::Write;

use super::Text;
use crate::text::relative_dates::RelativeDate;

/// Shorter values turn up inside other words by chance.
const DISTINCTIVE_LENGTH: usize = 8;

const LONGEST_DATE_NAME: usize = 64;

/// After any placeholder's name, for tests of letter case.
pub const IN_CAPITALS: &str = ".in-capitals";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{{{name}}} has no value here; check its spelling, or write {{{{{name}}}}} for the braces themselves"
)]
pub struct UnknownPlaceholder {
    pub name: String,
}

enum Piece<'a> {
    Literal(String),
    Placeholder(&'a str),
}

impl Text {
    /// Text that expands to exactly `value`.
    pub fn literal(value: &str) -> Self {
        encode(&[Piece::Literal(value.to_owned())])
    }

    /// The names that `expand` will look up, each once, in order.
    pub fn placeholders(&self) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        decode(&self.0)
            .into_iter()
            .filter_map(|piece| match piece {
                Piece::Placeholder(name) => Some(name.strip_suffix(IN_CAPITALS).unwrap_or(name)),
                Piece::Literal(_) => None,
            })
            .filter(|name| seen.insert(*name))
            .map(str::to_owned)
            .collect()
    }

    /// Fills in the placeholders. What `lookup` gives is never expanded again.
    pub fn expand(
        &self,
        lookup: &dyn Fn(&str) -> Option<String>,
    ) -> Result<String, UnknownPlaceholder> {
        decode(&self.0)
            .into_iter()
            .map(|piece| match piece {
                Piece::Literal(text) => Ok(text),
                Piece::Placeholder(name) => match name.strip_suffix(IN_CAPITALS) {
                    Some(plain) => lookup(plain).map(|value| value.to_uppercase()),
                    None => lookup(name),
                }
                .ok_or_else(|| UnknownPlaceholder {
                    name: name.to_owned(),
                }),
            })
            .collect()
    }

    /// Puts placeholders where their values stand, given `(name, value)` pairs.
    /// Longer values go first, and short ones count only as whole words.
    pub fn generalize(&self, known: &[(String, String)]) -> Self {
        let mut known: Vec<_> = known
            .iter()
            .filter(|(name, value)| is_name(name) && !value.is_empty())
            .collect();
        known.sort_by_key(|(_, value)| Reverse(value.chars().count()));

        let original = decode(&self.0);
        let mut pieces = Vec::new();
        let mut changed = false;
        for (index, piece) in original.iter().enumerate() {
            let text = match piece {
                Piece::Literal(text) => text,
                Piece::Placeholder(name) => {
                    pieces.push(Piece::Placeholder(name));
                    continue;
                }
            };
            let mut done = 0;
            for (start, end, name) in
                occurrences(text, &known, index > 0, index + 1 < original.len())
            {
                pieces.push(Piece::Literal(text[done..start].to_owned()));
                pieces.push(Piece::Placeholder(name));
                done = end;
                changed = true;
            }
            pieces.push(Piece::Literal(text[done..].to_owned()));
        }
        if changed {
            encode(&pieces)
        } else {
            self.clone()
        }
    }

    /// The same meaning, with line breaks and control characters spelled out.
    pub(super) fn on_one_line(&self) -> Self {
        if self.0.contains(is_unprintable) {
            encode(&decode(&self.0))
        } else {
            self.clone()
        }
    }
}

/// Where known values stand in `text`, in order and without overlaps.
fn occurrences<'a>(
    text: &str,
    known: &[&'a (String, String)],
    follows_placeholder: bool,
    precedes_placeholder: bool,
) -> Vec<(usize, usize, &'a str)> {
    let mut taken = vec![false; text.len()];
    let mut found = Vec::new();
    for (name, value) in known {
        let distinctive = value.chars().count() >= DISTINCTIVE_LENGTH;
        let mut from = 0;
        while let Some(offset) = text[from..].find(value.as_str()) {
            let (start, end) = (from + offset, from + offset + value.len());
            // A neighbouring placeholder may expand to more of the same word.
            let before = text[..start]
                .chars()
                .rev()
                .chain(follows_placeholder.then_some('0'));
            let after = text[end..]
                .chars()
                .chain(precedes_placeholder.then_some('0'));
            let whole = !runs_on(value.chars().next(), before)
                && !runs_on(value.chars().next_back(), after);
            if (distinctive || whole) && !taken[start..end].contains(&true) {
                taken[start..end].fill(true);
                found.push((start, end, name.as_str()));
                from = end;
            } else {
                from = text.ceil_char_boundary(start + 1);
            }
        }
    }
    found.sort_unstable();
    found
}

/// Whether the word or number that has `edge` at one end goes on `beyond` it.
fn runs_on(edge: Option<char>, mut beyond: impl Iterator<Item = char>) -> bool {
    match (edge, beyond.next()) {
        (Some(edge), Some('.' | ',')) => {
            edge.is_ascii_digit() && beyond.next().is_some_and(|c| c.is_ascii_digit())
        }
        (Some(edge), Some(next)) => is_in_word(edge) && is_in_word(next),
        _ => false,
    }
}

fn is_in_word(c: char) -> bool {
    let unspaced_script = matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{2E80}'..='\u{9FFF}');
    c == '_' || (c.is_alphanumeric() && !unspaced_script)
}

/// Characters that would break a line, steer a terminal or hide text from a reviewer.
fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\t')
        || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}')
}

/// The character that `{newline}` or `{U+001B}` stands for.
fn named_character(name: &str) -> Option<char> {
    if name == "newline" {
        return Some('\n');
    }
    let digits = name.strip_prefix("U+")?;
    if digits.len() != 4 || !digits.bytes().all(|b| b.is_ascii_hexdigit()) {
        return None;
    }
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}

/// The name in the braces that `text` starts with.
pub(super) fn leading_name(text: &str) -> Option<&str> {
    let inner = text.strip_prefix('{')?;
    if let Some(date) = leading_date(inner) {
        return Some(date);
    }
    let end = inner.find(|c: char| !c.is_alphanumeric() && !"_.+-".contains(c))?;
    (inner.starts_with(|c: char| c.is_alphabetic() || c == '_') && inner[end..].starts_with('}'))
        .then(|| &inner[..end])
}

/// `next friday` and `today+3:D MMMM YYYY` hold what no other name may.
fn leading_date(inner: &str) -> Option<&str> {
    let end = inner
        .bytes()
        .take(LONGEST_DATE_NAME)
        .position(|byte| byte == b'}')?;
    RelativeDate::parse(&inner[..end]).map(|_| &inner[..end])
}

/// Whether `{name}` is a placeholder that is looked up.
pub(super) fn is_name(name: &str) -> bool {
    leading_name(&format!("{{{name}}}")) == Some(name) && named_character(name).is_none()
}

fn decode(mut rest: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut literal = String::new();
    // For each brace still open, whether it was doubled: only then may its closing brace be.
    let mut doubled = Vec::new();
    while let Some(c) = rest.chars().next() {
        if let Some(name) = leading_name(rest) {
            rest = &rest[name.len() + 2..];
            if let Some(character) = named_character(name) {
                literal.push(character);
                continue;
            }
            if !literal.is_empty() {
                pieces.push(Piece::Literal(std::mem::take(&mut literal)));
            }
            pieces.push(Piece::Placeholder(name));
            continue;
        }
        literal.push(c);
        rest = &rest[c.len_utf8()..];
        let repeated = rest.starts_with(c);
        let is_escape = match c {
            '{' => {
                doubled.push(repeated);
                repeated
            }
            '}' => doubled.pop() == Some(true) && repeated,
            _ => false,
        };
        if is_escape {
            rest = &rest[1..];
        }
    }
    if !literal.is_empty() {
        pieces.push(Piece::Literal(literal));
    }
    pieces
}

fn encode(pieces: &[Piece]) -> Text {
    let mut out = String::new();
    let mut open = 0_usize;
    for piece in pieces {
        match piece {
            Piece::Placeholder(name) => out.extend(["{", name, "}"]),
            Piece::Literal(text) => {
                for c in text.chars() {
                    match c {
                        '{' => {
                            open += 1;
                            out.push_str("{{");
                        }
                        '}' if open > 0 => {
                            open -= 1;
                            out.push_str("}}");
                        }
                        '\n' => out.push_str("{newline}"),
                        c if is_unprintable(c) => {
                            let _ = write!(out, "{{U+{:04X}}}", u32::from(c));
                        }
                        c => out.push(c),
                    }
                }
            }
        }
    }
    Text(out)
}
