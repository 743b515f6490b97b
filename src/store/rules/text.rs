//! Finds the rules in Markdown or plain text: lines that start with an ID, or else the bullets.

use std::sync::LazyLock;

use regex::Regex;

use super::table::{self, Row};
use super::wording::{ID, plain, spelled, whole_id};
use super::{Flaw, RuleBook};
use crate::basics::pattern;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->"));
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^ (?:>\x20?)* (?: (?<heading> \#{1,6} ) \x20?
        | (?<bullet>
            (?: [-*+–—] | \(? [0-9]{1,3} (?:\.[0-9]{1,2})* [.)] | \(? [a-z] \) ) \x20
            | [•·◦▪■●○‣⁃➢➤✓\u{f0a7}\u{f0b7}] \x20?
        ) (?: \[[\x20xX]\] \x20 )? )?",
    )
});
static LEADING_ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"^(?<tight>-)?(?<open>[*_`\[(]*)(?<id>{ID})[*_`\])]*(?:(?<colon> ?[:：])[*_`]*|(?<mark>[.)][*_`]*(?: |$)| [-=|] | ?[–—]| --)| |$)(?<text>.*)$"
    ))
});

#[derive(Clone, Copy, PartialEq, Eq)]
enum Marker {
    None,
    Bullet,
    Heading(usize),
}

struct Line {
    number: usize,
    indent: usize,
    marker: Marker,
    text: String,
    after_gap: bool,
}

/// An ID at the start of a line.
struct Label {
    id: String,
    text: String,
    has_colon: bool,
    /// Punctuation or emphasis sets it apart. `UTF-8 names are kept` has no ID.
    is_marked: bool,
}

impl Label {
    fn of(line: &Line) -> Option<Self> {
        let parts = LEADING_ID.captures(&line.text)?;
        let has = |name| parts.name(name).is_some_and(|part| !part.is_empty());
        let mut text = parts["text"].trim().to_owned();
        if text.matches("**").count() % 2 == 1 {
            text = text.replacen("**", "", 1);
        }
        Some(Self {
            id: spelled(&parts["id"]),
            text,
            has_colon: has("colon"),
            is_marked: has("colon") || has("mark") || has("open"),
        })
    }

    fn family(&self) -> String {
        let letters = self.id.chars().take_while(|c| c.is_alphabetic());
        letters.collect::<String>().to_lowercase()
    }
}

pub fn read(text: &str) -> Result<RuleBook, Flaw> {
    let lines = split(text);
    let mut labels = labels(&lines);
    let has_ids = labels.iter().any(Option::is_some) || lines.iter().any(is_rule_row);
    let starts_rule: Vec<bool> = (lines.iter().zip(&labels))
        .map(|(line, label)| label.is_some() || is_rule_row(line))
        .collect();
    let mut book = RuleBook::default();
    let (mut at, mut section) = (0, "");
    while let Some(line) = lines.get(at) {
        let table = lines[at..].chunk_by(|a, b| is_row(a) && is_row(b) && !b.after_gap);
        if let Some(rows) = table.take(1).find(|rows| rows.iter().any(is_rule_row)) {
            let rows_read: Vec<Row> = rows.iter().map(row).collect();
            book.extend(table::read(&rows_read, section)?);
            at += rows.len();
            continue;
        }
        let label = labels[at].take();
        at += 1;
        if label.is_some() || (!has_ids && line.marker == Marker::Bullet) {
            let (id, mut text) = label.map_or((None, line.text.clone()), |label| {
                (Some(label.id), label.text)
            });
            while at < lines.len() && !starts_rule[at] && belongs(line, &text, &lines[at]) {
                let is_item = lines[at].marker == Marker::Bullet && !text.is_empty();
                text += if is_item { " - " } else { " " };
                text += &lines[at].text;
                at += 1;
            }
            book.add(id, &text, section, format!("line {}", line.number));
        } else if let Marker::Heading(_) = line.marker {
            section = &line.text;
        } else {
            if line.marker == Marker::Bullet {
                book.doubts.push(format!(
                    "line {} has no ID, so it is background and gets no cases",
                    line.number
                ));
            }
            book.background.push(line.text.clone());
        }
    }
    Ok(book)
}

/// For each line, the ID of the rule that it starts.
fn labels(lines: &[Line]) -> Vec<Option<Label>> {
    let families: Vec<String> = (lines.iter().filter_map(Label::of))
        .map(|label| label.family())
        .collect();
    let has_kin = |label: &Label| {
        let family = label.family();
        (families.iter().filter(|other| **other == family).nth(1)).is_some()
    };
    let mut open: Option<&Line> = None;
    let mut labels = Vec::new();
    for line in lines {
        let label = Label::of(line).filter(|label| {
            // A rule may mention another, and wrap just before its ID.
            let is_inside = open.is_some_and(|first| {
                line.indent > first.indent + 1
                    || (line.marker == Marker::None
                        && !line.after_gap
                        && (first.marker == Marker::Bullet
                            || label.text.starts_with(char::is_lowercase) && !label.is_marked))
            });
            label.has_colon || (!is_inside && (label.is_marked || has_kin(label)))
        });
        if label.is_some() {
            open = Some(line);
        } else if matches!(line.marker, Marker::Heading(_)) {
            open = None;
        }
        labels.push(label);
    }
    labels
}

/// Whether the line carries on the rule that began on `first`.
fn belongs(first: &Line, so_far: &str, line: &Line) -> bool {
    let is_deeper = line.indent > first.indent + 1;
    let is_announced = so_far.is_empty() || so_far.ends_with(':');
    match (first.marker, line.marker) {
        (Marker::Heading(outer), Marker::Heading(level)) => level > outer,
        (Marker::Heading(_), _) => true,
        (_, Marker::Heading(_)) => false,
        (Marker::Bullet, Marker::Bullet) => is_deeper,
        (Marker::None, Marker::Bullet) => true,
        _ => is_deeper || is_announced || !line.after_gap,
    }
}

fn split(text: &str) -> Vec<Line> {
    let text = COMMENT.replace_all(text, |comment: &regex::Captures| {
        "\n".repeat(comment[0].matches('\n').count())
    });
    let mut lines: Vec<Line> = Vec::new();
    let mut after_gap = true;
    for (whole, number) in text.lines().zip(1..) {
        for typed in whole.split(['\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}']) {
            let words = plain(typed);
            let is_fence = words.starts_with("```") || words.starts_with("~~~");
            if is_fence || words.chars().all(|c| "-=*_> ".contains(c)) {
                let is_underline = words.starts_with("===") || words.starts_with("---");
                if let Some(above) = lines.last_mut().filter(|above| {
                    is_underline && !after_gap && above.after_gap && above.marker == Marker::None
                }) {
                    above.marker = Marker::Heading(if words.starts_with('=') { 1 } else { 2 });
                }
                after_gap = true;
                continue;
            }
            let marks = MARKER.captures(&words).expect("every part is optional");
            let marker = match (marks.name("heading"), marks.name("bullet")) {
                (Some(heading), _) => Marker::Heading(heading.len()),
                (_, Some(_)) => Marker::Bullet,
                _ => Marker::None,
            };
            let blanks = typed.chars().take_while(|c| c.is_whitespace());
            lines.push(Line {
                number,
                indent: blanks.map(|c| if c == '\t' { 4 } else { 1 }).sum(),
                marker,
                text: words[marks[0].len()..].to_owned(),
                after_gap: std::mem::take(&mut after_gap),
            });
        }
    }
    lines
}

fn is_row(line: &Line) -> bool {
    line.text.starts_with('|')
}

/// A table inside a rule, such as one of prices, has no IDs of its own.
fn is_rule_row(line: &Line) -> bool {
    let is_sentence = |cell: &String| cell.split(' ').count() > 2;
    is_row(line) && line.indent < 2 && {
        let cells = row(line).cells;
        cells.iter().any(|cell| whole_id(cell).is_some()) && cells.iter().any(is_sentence)
    }
}

fn row(line: &Line) -> Row {
    let inner = line.text.replace("\\|", "\0").replace("<br>", " ");
    let cells = inner.split('|').map(|cell| plain(&cell.replace('\0', "|")));
    Row {
        place: format!("line {}", line.number),
        cells: cells.collect(),
    }
}
