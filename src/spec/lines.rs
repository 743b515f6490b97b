//! Splits a file into lines, and takes the markup off each: bullets, headings, fences and comments.

use std::sync::LazyLock;

use regex::Regex;

use super::labels::Field;
use super::typography::{has_open_quote, is_invisible, is_unfinished};
use crate::basics::pattern;

static BULLET: LazyLock<Regex> = LazyLock::new(|| {
    let source = r"(?x) ^ (?:
        (?<spaced>
            [-*+–—] | (?i:step \s+)? \(? [0-9]{1,3} (?:\.[0-9]{1,2})* [.)] | (?i:step) \s+ [0-9]{1,3} :
            | [0-9]{1,2} : | \(? (?:[a-zA-Z]|[ivx]{2,4}) \) | (?:[a-z]|[ivx]{2,4}) \.
        ) (?:\s+|$)
        | (?<tabbed> [o§Øü] | [0-9]{1,3} (?:\.[0-9]{1,2})* ) (?:\t|\s{2})
        | (?<tight> - | [0-9]{1,2} (?: [.)] | \s [-–] \s ) ) [\p{L}\x22“]
        | (?<symbol> [•·◦▪▫■□●○‣⁃∙➢➤►✓✔☐☑☒✅\u{f0a7}\u{f0b7}\u{f0d8}\u{f0fc}\u{f076}] \u{fe0f}? )
    )";
    pattern(source)
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    None,
    /// With its number, if it has a plain one.
    Bullet(Option<usize>),
    Heading(usize),
}

/// A line that holds something.
#[derive(Clone, Debug)]
pub struct Line {
    pub number: usize,
    pub indent: usize,
    pub marker: Marker,
    /// What follows the marker.
    pub text: String,
    /// A blank line, a rule or a fence comes before it.
    pub after_gap: bool,
    /// Inside a code fence: the line as typed.
    pub fenced: Option<String>,
    /// The field whose label it has in another word, such as `Steps`.
    pub stands_for: Option<Field>,
}

impl Line {
    pub fn is_bullet(&self) -> bool {
        matches!(self.marker, Marker::Bullet(_))
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.marker, Marker::Heading(_))
    }
}

pub fn split(text: &str) -> Vec<Line> {
    let typed: Vec<&str> = text.lines().collect();
    let mut lines: Vec<Line> = Vec::new();
    let mut after_gap = true;
    let mut fence_end = None;
    let mut comment_end = None;
    for (index, &whole) in typed.iter().enumerate() {
        let mut raw = whole;
        if fence_end == Some(index) {
            (fence_end, after_gap) = (None, true);
            continue;
        }
        if fence_end.is_none() {
            let later = |wanted: &dyn Fn(&str) -> bool, from: usize| {
                (from..typed.len()).find(|&at| wanted(typed[at]))
            };
            if comment_end.is_none() && raw.trim_start().starts_with("<!--") {
                comment_end = later(&|line| line.contains("-->"), index);
            }
            if let Some(end) = comment_end {
                comment_end = comment_end.filter(|_| index < end);
                raw = raw.split_once("-->").map_or("", |(_, rest)| rest);
                if raw.trim().is_empty() {
                    continue;
                }
            }
            if let Some(fence) = opening_fence(raw) {
                (fence_end, after_gap) = (later(&|line| closes(line, fence), index + 1), true);
                continue;
            }
            raw = without_trailing_comment(raw);
        }
        // A break inside one line of the file: Word's soft return, or a page break.
        for part in raw.split(['\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}']) {
            let mut line = read(index + 1, part);
            if !after_gap && is_wrapped_value(&line, &lines) {
                (line.marker, line.text) = (Marker::None, part.trim().to_owned());
            }
            if line.text.is_empty() || (fence_end.is_none() && is_rule(part)) {
                let underlined = lines
                    .last_mut()
                    .filter(|above| !after_gap && above.after_gap && part.trim().starts_with("=="));
                if let Some(above) = underlined.filter(|above| above.marker == Marker::None) {
                    above.marker = Marker::Heading(1);
                }
                after_gap = true;
                continue;
            }
            line.after_gap = std::mem::take(&mut after_gap);
            line.fenced = fence_end.map(|_| part.trim_end().to_owned());
            lines.push(line);
        }
    }
    lines
}

/// Whether what looks like a number of a list ends the sentence above, as in `the total is` and `42.`
fn is_wrapped_value(line: &Line, earlier: &[Line]) -> bool {
    let (Marker::Bullet(Some(number)), Some(above)) = (line.marker, earlier.last()) else {
        return false;
    };
    let previous = earlier.iter().rev().find_map(|line| match line.marker {
        Marker::Bullet(Some(number)) => Some(number),
        _ => None,
    });
    let is_next = number == 1 || previous.is_some_and(|previous| number == previous + 1);
    let is_cut = is_unfinished(above.text.trim_end_matches(','));
    if line.text.is_empty() {
        is_cut || !is_next
    } else {
        is_cut
            && !is_next
            && !above.is_heading()
            && (line.indent > above.indent || !above.is_bullet() && previous.is_none())
    }
}

fn opening_fence(line: &str) -> Option<&str> {
    let line = line.trim();
    let language = line.trim_start_matches(['`', '~']);
    let fence = &line[..line.len() - language.len()];
    let is_name = |text: &str| {
        text.chars()
            .all(|c| c.is_alphanumeric() || "-+".contains(c))
    };
    (fence.len() >= 3 && is_name(language.trim())).then_some(fence)
}

fn closes(line: &str, fence: &str) -> bool {
    line.trim().starts_with(fence) && line.trim().trim_matches(['`', '~']).is_empty()
}

/// For each line, whether it is part of a fenced sample.
pub fn fenced(lines: &[String]) -> Vec<bool> {
    let mut is_fenced = vec![false; lines.len()];
    for start in 0..lines.len() {
        if let Some(fence) = opening_fence(&lines[start]).filter(|_| !is_fenced[start])
            && let Some(end) = (start + 1..lines.len()).find(|at| closes(&lines[*at], fence))
        {
            is_fenced[start..=end].fill(true);
        }
    }
    is_fenced
}

fn without_trailing_comment(line: &str) -> &str {
    match line.rsplit_once("<!--") {
        Some((text, comment)) if comment.trim_end().ends_with("-->") && !has_open_quote(text) => {
            text
        }
        _ => line,
    }
}

fn is_rule(line: &str) -> bool {
    let marks: Vec<char> = line.chars().filter(|c| !c.is_whitespace()).collect();
    marks.len() >= 3 && marks.iter().all(|mark| "-=_*—–".contains(*mark))
}

/// Reads one line, or what follows a label on its line.
pub fn read(number: usize, raw: &str) -> Line {
    let is_margin = |c: char| c.is_whitespace() || is_invisible(c);
    let mut text = raw.trim_start_matches(is_margin);
    while let Some(rest) = text.strip_prefix('>') {
        // `> 5 rows` compares; any other `>` quotes a mail or a chat.
        if rest.trim_start().starts_with(|c: char| c.is_ascii_digit())
            && bullet(rest.trim_start()).is_none()
        {
            break;
        }
        text = rest.trim_start_matches(is_margin);
    }
    let indent = raw[..raw.len() - text.len()]
        .chars()
        .filter(|c| !is_invisible(*c))
        .map(|c| if c == '\t' { 4 } else { 1 })
        .sum();
    let text = text.trim_end_matches(is_margin);
    let (marker, text) = heading(text)
        .or_else(|| bullet(text))
        .unwrap_or((Marker::None, text));
    let (marker, text) = ["[ ]", "[x]", "[X]", "[]"]
        .iter()
        .find_map(|checkbox| text.strip_prefix(checkbox))
        .filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))
        .map_or((marker, text), |rest| match marker {
            Marker::None => (Marker::Bullet(None), rest),
            _ => (marker, rest),
        });
    Line {
        number,
        indent,
        marker,
        text: text.trim().to_owned(),
        after_gap: false,
        fenced: None,
        stands_for: None,
    }
}

fn heading(text: &str) -> Option<(Marker, &str)> {
    let title = text.trim_start_matches('#');
    let level = text.len() - title.len();
    // `#42` and `#sale` are words.
    let is_heading =
        title.starts_with(|c: char| c.is_whitespace() || c.is_uppercase()) || level > 1;
    let unclosed = title.trim_end_matches('#');
    let title = if unclosed.ends_with(' ') {
        unclosed
    } else {
        title
    };
    (level > 0 && is_heading).then_some((Marker::Heading(level), title.trim()))
}

fn bullet(text: &str) -> Option<(Marker, &str)> {
    let found = BULLET.captures(text)?;
    let mark = found.iter().skip(1).flatten().next()?;
    let number = mark.as_str().trim_matches(|c: char| !c.is_ascii_digit());
    Some((
        Marker::Bullet(number.parse().ok()),
        text[mark.end()..].trim_start(),
    ))
}
