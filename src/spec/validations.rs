//! Splits the text under `Validations:` into validations. Every word of it ends up in one.

use super::dialect::Dialect;
use super::error::Fault;
use super::labels::Labelled;
use super::lines::{Line, Marker};
use super::passages::{WRAP_WIDTH, exact_heading};
use super::sections::Section;
use super::test::Validation;
use super::typography::{has_open_quote, is_unfinished, split_at_number, tidy, unwrapped};

/// Words that carry a sentence on, and words that start one.
const CONNECTIVES: &[&str] = &[
    "and", "are", "as", "because", "but", "by", "for", "from", "in", "into", "is", "of", "or",
    "than", "that", "to", "which", "with", "without",
];
const OPENERS: &[&str] = &[
    "a", "all", "an", "each", "every", "exactly", "i", "it", "my", "no", "nothing", "the", "there",
    "user", "we", "you",
];
/// A lead-in made of only these says nothing that a validation needs.
const FILLERS: &[&str] = &[
    "all",
    "are",
    "be",
    "check",
    "confirm",
    "ensure",
    "expect",
    "expected",
    "following",
    "hold",
    "is",
    "make",
    "must",
    "of",
    "please",
    "result",
    "results",
    "should",
    "sure",
    "that",
    "the",
    "these",
    "true",
    "validate",
    "verify",
];
const NOTE_HEADINGS: &[&str] = &[
    "note",
    "notes",
    "comments",
    "background",
    "description",
    "history",
];

/// A validation, and the number that its writer gave it.
pub struct Numbered {
    pub typed_number: Option<usize>,
    /// With all that it stands under, so that they are the same whether or not it is exact.
    pub words: String,
    pub validation: Validation,
}

/// A list item, a heading, or a sentence without a bullet.
struct Item<'a> {
    first: &'a Line,
    last: &'a Line,
    marker: Marker,
    text: String,
}

pub fn read(section: &Section, dialect: Dialect) -> Result<Vec<Numbered>, Fault> {
    let items = items(section, dialect);
    let mut validations = Vec::new();
    let mut heading: Option<String> = None;
    let mut lead_in: Option<String> = None;
    let mut parents: Vec<&Item> = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let next = items.get(index + 1).filter(|next| !next.first.is_heading());
        let mut text = tidy(unwrapped(&item.text));
        if item.first.is_heading() {
            refuse_odd_heading(item.first, dialect)?;
            (heading, lead_in) = (None, None);
            if next.is_some() {
                heading = Some(text);
                continue;
            }
        } else if !item.first.is_bullet() {
            if text.ends_with(':') && next.is_some() {
                let outer = lead_in
                    .take()
                    .filter(|_| items[index - 1].text.ends_with(':'));
                lead_in = match outer {
                    Some(outer) => Some(format!("{outer} {text}")),
                    None => (!is_filler(&text)).then_some(text),
                };
                continue;
            }
            if item.first.after_gap && index > 0 && !items[index - 1].text.ends_with(':') {
                lead_in = None;
            }
        }
        parents.retain(|parent| parent.first.is_bullet() && is_under(item.first, parent.first));
        let mut words = text.clone();
        let contexts = parents.iter().rev().map(|parent| tidy(&parent.text));
        for context in contexts.chain(heading.clone()) {
            words = format!("{}: {words}", context.trim_end_matches(['.', ':']));
        }
        // An exact check says all by itself; prose may lean on what it stands under.
        if dialect.check(&text).is_none() {
            text.clone_from(&words);
        }
        if let Some(lead_in) = &lead_in {
            (text, words) = (format!("{lead_in} {text}"), format!("{lead_in} {words}"));
        }
        parents.push(item);
        validations.push(Numbered {
            typed_number: match item.marker {
                Marker::Bullet(number) if parents.len() == 1 => number,
                _ => None,
            },
            words: words.trim_end_matches('.').to_owned(),
            validation: Validation {
                line: item.first.number,
                check: dialect.check(&text),
                text,
            },
        });
    }
    Ok(validations)
}

fn refuse_odd_heading(line: &Line, dialect: Dialect) -> Result<(), Fault> {
    if dialect.check(&line.text).is_some() {
        return Err(exact_heading(line));
    }
    match Labelled::of(line) {
        Some(label) if label.is_one_of(NOTE_HEADINGS) => Err(Fault::new(
            line.number,
            label.name,
            "all that follows `Validations:` has to be proven, so notes cannot stand here",
            "move the notes under the title, or put them between `<!--` and `-->`",
        )),
        _ => Ok(()),
    }
}

fn is_filler(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut words = text.split(|c: char| !c.is_alphanumeric());
    words.all(|word| word.is_empty() || FILLERS.contains(&word))
}

/// One space is a slip, or lines up `9.` with `10.`.
fn is_under(line: &Line, parent: &Line) -> bool {
    line.indent > parent.indent + 1
}

fn items<'a>(section: &'a Section, dialect: Dialect) -> Vec<Item<'a>> {
    let mut items: Vec<Item> = Vec::new();
    // Whether the last item ends in a colon and is collecting the list under it.
    let mut is_collecting = false;
    for line in &section.lines {
        if let Some(item) = items.last_mut().filter(|item| !item.first.is_heading()) {
            let is_on_label = item.first.number == section.label.number;
            let is_nested = item.first.is_bullet()
                && is_under(line, item.first)
                && (!is_on_label || dialect.is_current());
            let is_sample = line.fenced.is_some() && item.first.fenced.is_none();
            let opens_list = item.text.ends_with(':') && !is_filler(&item.text);
            is_collecting = (is_collecting || opens_list) && (is_nested || is_sample);
            if is_collecting || continues(item, line, is_on_label, dialect) {
                let is_next_entry = line.is_bullet() && !item.text.ends_with([':', ',', ';']);
                item.text += if is_next_entry { "; " } else { " " };
                item.text += &line.text;
                item.last = line;
                continue;
            }
        }
        let mut item = Item {
            first: line,
            last: line,
            marker: line.marker,
            text: line.text.clone(),
        };
        while line.number == section.label.number
            && let Some(rest) = split_off_next(&mut item)
        {
            items.push(std::mem::replace(&mut item, rest));
        }
        items.push(item);
    }
    items
}

/// Splits `1. first 2. second`, as a chat window leaves it on the label's line.
fn split_off_next<'a>(item: &mut Item<'a>) -> Option<Item<'a>> {
    let Marker::Bullet(Some(number)) = item.marker else {
        return None;
    };
    let (head, tail) = split_at_number(&item.text, number + 1)?;
    let (head, tail) = (head.to_owned(), tail.to_owned());
    item.text = head;
    Some(Item {
        marker: Marker::Bullet(Some(number + 1)),
        text: tail,
        ..*item
    })
}

/// Whether the line is more of the item, wrapped, rather than a validation of its own.
fn continues(item: &Item, line: &Line, is_on_label: bool, dialect: Dialect) -> bool {
    if line.marker != Marker::None || line.after_gap {
        return false;
    }
    let above = item.last.text.as_str();
    let is_indented = line.indent > item.first.indent && (!is_on_label || item.first.is_bullet());
    if dialect
        .check(&format!("{} {}", item.text, line.text))
        .is_some()
    {
        return true;
    }
    if has_open_quote(above) && has_open_quote(&line.text) {
        return true;
    }
    let follows_check = dialect.check(&item.text).is_some();
    if dialect.check(&line.text).is_some() {
        return !follows_check && !has_open_quote(above) && is_unfinished(above);
    }
    if is_indented || (is_unfinished(above) && !has_open_quote(above)) {
        return true;
    }
    let word = line.text.split_whitespace().next().unwrap_or_default();
    if above.ends_with(['.', '!', '?', ';']) {
        return item.first.is_bullet() && above.chars().count() >= WRAP_WIDTH && !follows_check;
    }
    if CONNECTIVES.contains(&word) {
        return true;
    }
    if item.first.is_bullet() {
        return !follows_check && !line.text.ends_with(':');
    }
    let could_start = !word.starts_with(char::is_lowercase) || OPENERS.contains(&word);
    let starts_with_capital = item.text.starts_with(char::is_uppercase);
    !follows_check && !could_start && (starts_with_capital || above.chars().count() >= WRAP_WIDTH)
}
