//! The ways to call one element, and how likely each is to last.

use super::texts::{Staying, Texts};
use crate::browser::Level;
use crate::steps::{Kind, Naming, Target, Text};
use crate::text::words;

const LONGEST_NAME: usize = 70;
/// Of the texts in an element, how many are tried as what it is `with`.
const TEXTS_TRIED: usize = 4;

/// What the target is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose<'a> {
    /// To act on the element, or check its state: its own words may name it.
    Use,
    /// To read what it says, which therefore cannot be its name.
    Read,
    /// To look for text in it. With the text, if it should be there.
    Search(Option<&'a str>),
    /// To read the part of it that says this now. Only its other words may name it.
    ReadPart(&'a str),
}

pub fn kind_of(level: &Level) -> Option<Kind> {
    level.kind.as_deref().and_then(Kind::from_word)
}

/// Best first.
pub fn forms(texts: Texts, level: &Level, purpose: Purpose) -> Vec<(Staying, Target)> {
    let mut forms = by_name(texts, level, purpose);
    let kind = kind_of(level);
    if let Some(kind) = kind {
        forms.extend(by_content(texts, level, kind, purpose));
    }
    forms.retain(|(staying, _)| *staying != Staying::Passing);
    forms.sort_by_key(|(staying, _)| *staying);
    let target = |naming| Target {
        kind,
        ..Target::of(naming)
    };
    (forms.into_iter().map(|(staying, it)| (staying, target(it)))).collect()
}

fn rated(texts: Texts, text: &str) -> (Staying, Text) {
    let general = texts.generalize(&Text::literal(text));
    match general.0.is_empty() || general.0.chars().count() > LONGEST_NAME {
        true => (Staying::Passing, general),
        false => (texts.staying(&general), general),
    }
}

/// Such as "Cart" of "Cart 2". It comes before the whole, whose number is needed only where it tells twins apart.
fn part_of(texts: Texts, text: &Text) -> Option<Text> {
    let has_numbers = texts.staying(text) != Staying::Likely;
    let mut runs = texts.without_numbers(text).into_iter();
    runs.find(|run| has_numbers && run.0.chars().count() <= LONGEST_NAME)
}

fn by_name(texts: Texts, level: &Level, purpose: Purpose) -> Vec<(Staying, Naming)> {
    let kind = kind_of(level);
    let is_a_record = matches!(kind, Some(Kind::Row | Kind::Item)) && level.texts.len() > 1;
    let mut forms = Vec::new();
    for name in level.names.iter().filter(|name| !name.is_passing) {
        let (staying, text) = rated(texts, name.text.trim_end_matches([' ', '*', ':']));
        let says_something =
            level.is_control || matches!(kind, Some(Kind::Heading | Kind::Message));
        if says_something && !name.is_markup {
            forms.extend(part_of(texts, &text).map(|it| (Staying::Partial, Naming::Holding(it))));
        }
        if !name.is_content || (purpose == Purpose::Use && !is_a_record) {
            let least = match (name.is_icon, name.is_markup) {
                (true, _) => Staying::Icon,
                (_, true) => Staying::Obscure,
                _ => Staying::Likely,
            };
            forms.push((staying.max(least), Naming::Named(text)));
        }
    }
    forms
}

/// Its number may be a count, so it is kept only for telling twins apart, as in "Room 12".
fn by_title(texts: Texts, title: &str) -> Vec<(Staying, Text)> {
    let (staying, whole) = rated(texts, title);
    let mut titles = Vec::from_iter(part_of(texts, &whole));
    if staying == Staying::Likely
        || (staying == Staying::Numbered && whole.placeholders().is_empty())
    {
        titles.push(whole);
    }
    titles.into_iter().map(|it| (Staying::Likely, it)).collect()
}

fn by_content(texts: Texts, level: &Level, kind: Kind, purpose: Purpose) -> Vec<(Staying, Naming)> {
    let is_a_record = matches!(kind, Kind::Row | Kind::Item);
    let is_one_of_many =
        level.is_control || is_a_record || matches!(kind, Kind::Section | Kind::Cell | Kind::List);
    let (sought, read) = match purpose {
        Purpose::Search(sought) => (sought, None),
        Purpose::ReadPart(read) => (None, Some(read)),
        Purpose::Use | Purpose::Read => (None, None),
    };
    let overlaps = |text: &str, other: Option<&str>| {
        other.is_some_and(|it| words::holds(text, it) || words::holds(it, text))
    };
    let mut forms = vec![match is_one_of_many {
        true => (Staying::Icon, Naming::Any),
        false => (Staying::Likely, Naming::Any),
    }];
    let shows_its_value = matches!(kind, Kind::Dropdown | Kind::Field);
    let least = if is_a_record {
        Some(Staying::Likely)
    } else if matches!(kind, Kind::List | Kind::Table) {
        Some(Staying::Numbered)
    } else {
        let has_parts = level.texts.len() > 1;
        (purpose == Purpose::Use && has_parts && !shows_its_value).then_some(Staying::Likely)
    };
    if let Some(least) = least {
        let title = level.title.iter().filter(|title| !overlaps(title, read));
        let title = title.flat_map(|title| by_title(texts, title));
        let others = level
            .texts
            .iter()
            .filter(|text| !overlaps(text, sought.or(read)));
        let mut held: Vec<(Staying, Text)> =
            title.chain(others.map(|text| rated(texts, text))).collect();
        // What the test made is surely its own; after that, a record's title or first words say what it is.
        held.sort_by_key(|(staying, text)| (*staying, text.placeholders().is_empty()));
        held.dedup();
        let held = held.into_iter().take(TEXTS_TRIED);
        forms.extend(held.map(|(staying, text)| (staying.max(least), Naming::Holding(text))));
    }
    let is_passing = |words: &str| {
        let mut names = level.names.iter();
        names.any(|name| name.is_passing && words::holds(&name.text, words))
    };
    // Anything in a section or cell would make it the one `with` those words, wherever it stands.
    let sought = sought.filter(|it| !is_passing(it) && !matches!(kind, Kind::Section | Kind::Cell));
    if let Some(sought) = sought.map(|it| texts.generalize(&Text::literal(it))) {
        let is_the_tests_own = is_a_record
            && texts.staying(&sought) == Staying::Likely
            && !sought.placeholders().is_empty();
        match is_the_tests_own {
            true => forms.insert(0, (Staying::Likely, Naming::Holding(sought))),
            false => forms.push((Staying::Numbered, Naming::Holding(sought))),
        }
    }
    forms
}
