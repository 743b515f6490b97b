//! Picks out the pieces of a text that have the shape of a code.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::basics::pattern;

/// Words that mails set in capitals right where a code could stand.
const EMPHASISED: &str = "above active also attached below cancel case click confidential confirm continue copy enclosed \
    expired expires following hello here important incorrect invalid login never note notice only please private \
    ready required reset secret sent still submit thanks this unsubscribe urgent used valid verify warning welcome \
    will wrong your html http https smtp";
/// What a template prints for a value that it was not given.
const MISSING: [&str; 8] = [
    "undefined",
    "null",
    "none",
    "false",
    "true",
    "missing",
    "unknown",
    "empty",
];
/// What mails draw between the cells or groups of a code.
const SEPARATORS: [char; 6] = ['-', '–', '—', '·', '•', '|'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Seldom anything but a code: `550604`, `A1B2C3`, `WSMW-VJVF`.
    Distinct,
    /// As often a quantity, a postcode or a user name: `4821`, `94107`, `sam42`.
    Common,
    Year,
    /// Capitals that could be read aloud.
    Word,
    /// Small or mixed letters that could not: `qwhzkd`, `kTxQz`.
    Letters,
    /// Small letters that could be read aloud, as most words can.
    SmallWord,
}

pub struct Candidate {
    pub span: Range<usize>,
    pub code: String,
    pub shape: Shape,
}

/// Evens out spacing, drops empty lines, and blanks out addresses.
pub fn tidy(text: &str) -> String {
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i-u:https?://|www\.)[!-~]+|[!-~]+@[!-~]+"));
    static TIGHT_LABEL: LazyLock<Regex> = LazyLock::new(|| pattern("(?i-u)(code|pin|otp):"));
    let text = text.replace(
        [
            '\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}', '\u{feff}', '\u{ad}',
        ],
        "",
    );
    let text = text.replace(['\u{2010}', '\u{2011}'], "-");
    let text: String = text.chars().map(narrow).collect();
    let text = ADDRESS.replace_all(&text, "address");
    // A template's values stand under keys such as `otp_code`.
    static KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m-u)^[A-Za-z][\w.]*: "));
    let text = KEY.replace_all(&text, |key: &regex::Captures<'_>| {
        key[0].replace(['_', '.'], " ")
    });
    let text = TIGHT_LABEL.replace_all(&text, "$1: ");
    let lines = text
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    let is_cell = |line: &String| line.chars().count() == 1;
    let rows = lines.chunk_by(|above, below| is_cell(above) && is_cell(below));
    let rows = rows.map(|row| joined_cells(&row.join(" ")).unwrap_or_else(|| row.join("\n")));
    rows.collect::<Vec<_>>().join("\n")
}

/// East Asian mails write letters and digits at full width.
fn narrow(c: char) -> char {
    const FULL_WIDTH_OFFSET: u32 = 0xfee0;
    let narrowed = u32::from(c).checked_sub(FULL_WIDTH_OFFSET);
    narrowed
        .and_then(char::from_u32)
        .filter(char::is_ascii_alphanumeric)
        .unwrap_or(c)
}

/// The code in a row that has one character to a cell, and nothing else.
fn joined_cells(row: &str) -> Option<String> {
    let cells = row.split(' ').map(|cell| cell.parse::<char>().ok());
    let mut code: String = cells.collect::<Option<_>>()?;
    code.retain(|c| !SEPARATORS.contains(&c));
    (code.len() >= 4 && code.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some(code)
}

pub fn find(text: &str) -> Vec<Candidate> {
    // Punctuation inside a piece is kept, so that no part of a time, price or host stands alone.
    static PIECE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[\p{Latin}0-9]+(?:[-.,:/_+'’=][\p{Latin}0-9]+)*"));
    let pieces: Vec<_> = PIECE.find_iter(text).collect();
    let groups = pieces.chunk_by(|left, right| {
        let gap = &text[left.end()..right.start()];
        let (left, right) = (left.as_str(), right.as_str());
        let is_single = |piece: &str| piece.len() == 1 && !piece.contains(char::is_lowercase);
        let is_group = |piece: &str| (2..=5).contains(&piece.len()) && is_digits(piece);
        let is_block = |piece: &str| {
            (3..=4).contains(&piece.len())
                && is_capitals(piece)
                && !is_word(piece)
                && !is_digits(piece)
        };
        let is_drawn = gap.len() > 2 && gap.trim().strip_prefix(SEPARATORS) == Some("");
        let is_even = left.len() == right.len();
        // Two halves in blocks of their own are too short to be two codes.
        let is_split = gap == "\n" && is_even && left.len() == 3;
        ((matches!(gap, " " | "\n") || is_drawn) && is_single(left) && is_single(right))
            || (matches!(gap, " " | ") ") && is_group(left) && is_digits(right))
            || ((is_drawn || is_split) && is_even && is_group(left) && is_digits(right))
            || ((gap == " " || is_drawn) && is_even && is_block(left) && is_block(right))
    });
    groups
        .filter_map(|group| {
            let even = group.iter().all(|piece| piece.len() == group[0].len());
            let code: String = group.iter().map(|piece| piece.as_str()).collect();
            // Uneven or long runs of groups are phone and card numbers.
            if group.len() > 1 && (!even || code.len() > 9) {
                return None;
            }
            let span = group[0].start()..group[group.len() - 1].end();
            Some(Candidate {
                span,
                shape: shape(&code)?,
                code,
            })
        })
        .collect()
}

fn shape(code: &str) -> Option<Shape> {
    static OTHER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?xi-u) ^ (?: \d+ -? (?: st | nd | rd | th | am | pm | h | hours? | mins? | minutes? | days? | digits? | characters? | px | [kmg]b )
            | \d{4}-\d\d-\d\d (?:T\d+)? | \d\d?-(?:\d\d?|[a-z]{3})-\d{2,4} | (?:19|20)\d\d-(?:19|20)?\d\d
            | (?:\d-)? (?:\d{3}-)? \d{3}-\d{4} | \d{5}-\d{4} ) $",
        )
    });
    let bare = code.replace('-', "");
    let plain = bare.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if !plain || !(4..=64).contains(&bare.len()) || OTHER.is_match(code) {
        return None;
    }
    if is_digits(&bare) {
        return Some(match bare.len() {
            4 if bare.starts_with("19") || bare.starts_with("20") => Shape::Year,
            6..=8 => Shape::Distinct,
            _ => Shape::Common,
        });
    }
    if bare.contains(|c: char| c.is_ascii_digit()) {
        let distinct = is_capitals(&bare) && (6..=16).contains(&bare.len());
        return Some(if distinct {
            Shape::Distinct
        } else {
            Shape::Common
        });
    }
    let is_emphasised = EMPHASISED
        .split_whitespace()
        .chain(MISSING)
        .any(|word| word.eq_ignore_ascii_case(&bare));
    if is_emphasised {
        return None;
    }
    if !is_capitals(&bare) {
        return shape_of_small_letters(code);
    }
    Some(match (code.split('-').all(is_word), bare.len()) {
        (true, _) => Shape::Word,
        (false, ..6) => Shape::Common,
        (false, _) => Shape::Distinct,
    })
}

fn shape_of_small_letters(code: &str) -> Option<Shape> {
    // A name such as "PayPal" has two small letters or more after each capital.
    static RANDOM: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^[^aeiouyAEIOUY]+$|[a-z][A-Z](?:[a-z]?[A-Z]|[a-z]?$)|[A-Z]{2}[a-z]+[A-Z]")
    });
    if RANDOM.is_match(code) {
        Some(Shape::Letters)
    } else {
        (!code.contains(char::is_uppercase) && code.len() >= 5).then_some(Shape::SmallWord)
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_capitals(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}

/// Generators of letter codes mostly leave out vowels, so that they spell nothing.
fn is_word(text: &str) -> bool {
    !text.contains(|c: char| c.is_ascii_digit())
        && (text.len() < 3 || text.contains(['A', 'E', 'I', 'O', 'U', 'Y']))
}
