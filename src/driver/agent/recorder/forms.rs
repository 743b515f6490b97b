//! The ways to call one element, and how likely each is to last.

use super::texts::{Staying, Texts};
use crate::browser::Level;
use crate::steps::{Kind, Naming, Target, Text};
use crate::text::words;

const LONGEST_NAME: usize = 70;
/// Of the texts in an element, how many are tried as what it is `with`.
const TEXTS_TRIED: usize = 3;

/// What the target is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose<'a> {
    /// To act on the element, or check its state: its own words may name it.
    Use,
    /// To read what it says, which therefore cannot be its name.
    Read,
    /// To look for text in it. With the text, if it should be there.
    Search(Option<&'a str>),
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

/// Such as "Cart" of "Cart 2". They come before the whole, whose number is needed only where it tells twins apart.
fn parts_of(texts: Texts, text: &Text) -> impl Iterator<Item = (Staying, Naming)> {
    let has_numbers = texts.staying(text) != Staying::Likely;
    let runs = texts.without_numbers(text).into_iter();
    let runs = runs.filter(move |run| has_numbers && run.0.chars().count() <= LONGEST_NAME);
    runs.take(1)
        .map(|run| (Staying::Partial, Naming::Holding(run)))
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
            forms.extend(parts_of(texts, &text));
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

fn by_content(texts: Texts, level: &Level, kind: Kind, purpose: Purpose) -> Vec<(Staying, Naming)> {
    let is_a_record = matches!(kind, Kind::Row | Kind::Item);
    let is_one_of_many =
        level.is_control || is_a_record || matches!(kind, Kind::Section | Kind::Cell | Kind::List);
    let has_parts = level.texts.len() > 1;
    let sought = match purpose {
        Purpose::Search(sought) => sought,
        Purpose::Use | Purpose::Read => None,
    };
    let mut forms = vec![match is_one_of_many {
        true => (Staying::Obscure, Naming::Any),
        false => (Staying::Likely, Naming::Any),
    }];
    let shows_its_value = matches!(kind, Kind::Dropdown | Kind::Field);
    let least = if is_a_record {
        Some(Staying::Likely)
    } else if matches!(kind, Kind::List | Kind::Table) {
        Some(Staying::Numbered)
    } else {
        (purpose == Purpose::Use && has_parts && !shows_its_value).then_some(Staying::Likely)
    };
    if let Some(least) = least {
        let is_sought =
            |text: &str| sought.is_some_and(|it| words::holds(text, it) || words::holds(it, text));
        let others = level.texts.iter().filter(|text| !is_sought(text));
        let mut held: Vec<(Staying, Text)> = others.map(|text| rated(texts, text)).collect();
        // What the test made is surely its own; after that, a record's first words say what it is.
        held.sort_by_key(|(staying, text)| (*staying, text.placeholders().is_empty()));
        let held = held.into_iter().take(TEXTS_TRIED);
        forms.extend(held.map(|(staying, text)| (staying.max(least), Naming::Holding(text))));
    }
    let is_passing = |words: &str| {
        let mut names = level.names.iter();
        names.any(|name| name.is_passing && words::holds(&name.text, words))
    };
    let sought = sought.filter(|words| !is_passing(words));
    // Anything in a section or cell would make it the one `with` those words, wherever it stands.
    if let Some(sought) = sought.filter(|_| !matches!(kind, Kind::Section | Kind::Cell)) {
        let sought = texts.generalize(&Text::literal(sought));
        let is_the_tests_own = is_a_record
            && texts.staying(&sought) == Staying::Likely
            && !sought.placeholders().is_empty();
        let staying = if is_the_tests_own {
            Staying::Likely
        } else {
            Staying::Numbered
        };
        forms.insert(
            if is_the_tests_own { 0 } else { forms.len() },
            (staying, Naming::Holding(sought)),
        );
    }
    forms
}
