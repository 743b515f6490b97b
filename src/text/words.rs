//! Whole-word matching for text outside the page. `browser/page/words.js` does the same inside it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::signs::{REACH, Sign, groups_thousands, sign_of};
use crate::basics::pattern;

fn is_in(class: &Regex, char: char) -> bool {
    class.is_match(char.encode_utf8(&mut [0; 4]))
}

/// Part of a word in a script that puts spaces between words.
pub(super) fn in_word(char: Option<char>) -> bool {
    static SPACED_LETTER: LazyLock<Regex> = LazyLock::new(|| {
        let unspaced =
            r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー";
        pattern(&format!(r"[[\p{{L}}\p{{N}}\p{{M}}]--[{unspaced}]]"))
    });
    char.is_some_and(|char| {
        if char.is_ascii() {
            char.is_ascii_alphanumeric() || char == '_'
        } else {
            is_in(&SPACED_LETTER, char)
        }
    })
}

fn is_digit(char: Option<char>) -> bool {
    char.is_some_and(char::is_numeric)
}

/// Removes the differences that a reader does not see.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for char in text.nfc() {
        match char {
            '\u{ad}'
            | '\u{200b}'
            | '\u{200e}'
            | '\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'
            | '\u{2066}'..='\u{2069}'
            | '\u{feff}' => {}
            '‘' | '’' => folded.push('\''),
            '“' | '”' => folded.push('"'),
            '\u{2010}'..='\u{2013}' | '\u{2212}' => folded.push('-'),
            '…' => folded.push_str("..."),
            'ς' => folded.push('σ'),
            other => folded.extend(other.to_lowercase()),
        }
    }
    folded
}

/// Folded, with single spaces.
pub fn plain(text: &str) -> String {
    fold(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn same(a: &str, b: &str) -> bool {
    plain(a) == plain(b)
}

/// Whether `text` holds `phrase` as whole words and numbers, in any case and spacing.
pub fn holds(text: &str, phrase: &str) -> bool {
    !places(&fold(text).chars().collect::<Vec<_>>(), phrase).is_empty()
}

/// Where `phrase` stands in text that is already folded.
pub fn places(text: &[char], phrase: &str) -> Vec<Range<usize>> {
    let phrase: Vec<char> = plain(phrase).chars().collect();
    let starts = (0..text.len()).filter(|start| Some(&text[*start]) == phrase.first());
    starts
        .filter_map(|start| Some(start..match_from(text, start, &phrase)?))
        .filter(|span| stands_alone(&phrase, text, span))
        .collect()
}

/// Spaces matter between words and inside numbers, and nowhere else.
fn match_from(text: &[char], mut at: usize, phrase: &[char]) -> Option<usize> {
    let (mut before, mut before_that) = (None, None);
    for (index, &char) in phrase.iter().enumerate().filter(|(_, char)| **char != ' ') {
        let spaces = text[at..]
            .iter()
            .take_while(|each| each.is_whitespace())
            .count();
        let after_mark = before == Some('-')
            || (matches!(before, Some('.' | ',' | ':')) && is_digit(before_that));
        let in_number = (is_digit(Some(char)) && after_mark)
            || (is_digit(before) && is_digit(phrase.get(index + 1).copied()));
        let spacing_matters = (in_word(before) && in_word(Some(char))) || in_number;
        if (spacing_matters && (spaces > 0) != (phrase[index - 1] == ' '))
            || text.get(at + spaces) != Some(&char)
        {
            return None;
        }
        at += spaces + 1;
        (before, before_that) = (Some(char), before);
    }
    Some(at)
}

fn stands_alone(phrase: &[char], text: &[char], span: &Range<usize>) -> bool {
    let before = |by: usize| span.start.checked_sub(by + 1).map(|at| text[at]);
    let after = |by: usize| text.get(span.end + by).copied();
    let (first, last) = (phrase.first().copied(), phrase.last().copied());
    let separator = |char: Option<char>| matches!(char, Some('.' | ',' | ':' | '\''));
    let thin_space = |char: Option<char>| matches!(char, Some('\u{a0}' | '\u{2009}' | '\u{202f}'));
    let three_digits =
        |chars: &[char]| chars.iter().take_while(|char| char.is_numeric()).count() == 3;
    let address_goes_on = |side: &dyn Fn(usize) -> Option<char>| {
        matches!(side(0), Some('.' | '+' | '-')) && in_word(side(1))
    };

    let in_a_word = (in_word(first) && in_word(before(0))) || (in_word(last) && in_word(after(0)));
    let number_began_earlier = is_digit(first)
        && ((separator(before(0)) && is_digit(before(1)))
            || (before(0) == Some('.') && !in_word(before(1)) && before(1) != Some('.'))
            || (thin_space(before(0)) && is_digit(before(1)) && three_digits(phrase)));
    let number_goes_on = is_digit(last)
        && ((separator(after(0)) && is_digit(after(1)))
            || (thin_space(after(0)) && three_digits(&text[span.end + 1..])));
    let contracted = in_word(last) && after(0) == Some('\'') && after(1) == Some('t');
    let in_an_address =
        phrase.contains(&'@') && (address_goes_on(&before) || address_goes_on(&after));
    !(in_a_word
        || number_began_earlier
        || number_goes_on
        || contracted
        || in_an_address
        || cuts_an_amount(text, span))
}

/// Whether the span leaves out the minus of a number in it, or thousands that a plain space sets apart.
fn cuts_an_amount(text: &[char], span: &Range<usize>) -> bool {
    static DIGITS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[0-9]+(?:[.,'\u{a0}\u{2009}\u{202f}][0-9]+)*"));
    if !text[span.clone()].iter().any(char::is_ascii_digit) {
        return false;
    }
    let lead = String::from_iter(&text[span.start.saturating_sub(REACH)..span.start]);
    let inner = String::from_iter(&text[span.clone()]);
    let rest = String::from_iter(text[span.end..].iter().take(REACH));
    let around = format!("{lead}{inner}{rest}");
    let (start, end) = (lead.len(), lead.len() + inner.len());
    let cuts_groups = |at: usize| groups_thousands(&around[..at], &around[at..]);
    let loses_its_minus = |digits: regex::Match| {
        let (from, to) = (start + digits.start(), start + digits.end());
        match sign_of(&around[..from], digits.as_str(), &around[to..]) {
            Sign::MinusBefore(dash) => dash < start,
            Sign::MinusAfter(dash) => to + dash >= end,
            Sign::Plus | Sign::Unclear => false,
        }
    };
    cuts_groups(start)
        || (rest.starts_with(' ') && cuts_groups(end + 1))
        || DIGITS.find_iter(&inner).any(loses_its_minus)
}

#[cfg(test)]
mod tests {
    #[test]
    fn matches_whole_words_and_numbers() {
        let cases: Vec<(String, String, bool)> =
            serde_json::from_str(include_str!("../../tests/data/whole-words.json")).unwrap();
        for (text, phrase, expected) in cases {
            assert_eq!(
                super::holds(&text, &phrase),
                expected,
                "{phrase:?} in {text:?}"
            );
        }
    }
}
