//! Whether something on the page is a lost target under another name, and how a new dialog is closed.
//! None of it needs a page or a model.

use std::sync::LazyLock;

use regex::Regex;

use crate::basics::pattern;
use crate::browser::{Candidate, DialogButton};
use crate::steps::Traits;
use crate::text::words;

/// A control that says the other of a pair is in another state, and has not been renamed.
const OPPOSITES: [(&str, &str); 10] = [
    ("add", "remove"),
    ("enable", "disable"),
    ("activate", "deactivate"),
    ("show", "hide"),
    ("open", "close"),
    ("start", "stop"),
    ("in", "out"),
    ("on", "off"),
    ("approve", "reject"),
    ("save", "delete"),
];

/// The ways to close a dialog, those that agree to least first.
static WAYS_TO_CLOSE: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"^(?:[×✕✖✗x]|(?:close|dismiss)(?: (?:this |the )?(?:dialog|banner|popup|modal|notice|message|offer|window))?|schließen|fermer|cerrar|chiudi|sluiten|fechar)$",
        r"^(?:no,? thanks?(?: you)?|not now|(?:maybe |remind me )?later|not interested|skip(?: for now| tour)?|continue to (?:the )?site)$",
        r"^(?:got it|ok(?:ay)?,? got it|i understand|understood)$",
    ]
    .map(pattern)
});
static WAYS_PAST_COOKIES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        r"^(?:reject|decline|refuse|deny)\b|\b(?:necessary|essential)\b",
        r"^(?:ok(?:ay)?|(?:i )?(?:accept|agree|allow)(?: all)?(?: cookies)?)$",
    ]
    .map(pattern)
});
static TROUBLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:error|failed|failure|went wrong|could not|couldn't|unable to|invalid|expired|denied|are you sure)\b",
    )
});

fn are_opposites(one: &str, other: &str) -> bool {
    let turns = |from: &str, to: &str| {
        let is_only_in =
            |word: &str, own: &str, not: &str| words::holds(own, word) && !words::holds(not, word);
        OPPOSITES
            .iter()
            .any(|(a, b)| is_only_in(a, from, to) && is_only_in(b, to, from))
            || from
                .split(' ')
                .any(|word| is_only_in(&format!("un{word}"), to, from))
    };
    turns(one, other) || turns(other, one)
}

/// How many marks they share; `None` if one of them tells the two apart.
fn marks_in_common(was: &Traits, now: &Traits) -> Option<usize> {
    let mut shared = 0;
    for (key, value) in was.marks.iter().filter_map(|mark| mark.split_once('=')) {
        let mut others = now.marks.iter().filter_map(|mark| mark.split_once('='));
        match (key, others.find(|(other, _)| *other == key)) {
            ("type", None) => return None,
            ("type", Some((_, other))) if other == value => {}
            (_, Some((_, other))) if other == value => shared += 1,
            // Markup is often given new ids, and is then still the same.
            ("id", _) | (_, None) => {}
            (_, Some(_)) => return None,
        }
    }
    Some(shared)
}

/// Which of the candidates is the thing that had this name and these traits.
///
/// `is_data`: the test speaks of the name, so something else in its place may be another item.
pub fn the_same(
    name: &str,
    was: &Traits,
    is_data: bool,
    candidates: &[Candidate],
) -> Option<usize> {
    let is_a_value = name.contains(|c: char| c.is_ascii_digit() || c == '{');
    let may_be_it = |now: &Candidate| {
        !was.beside.iter().any(|other| words::same(other, &now.name))
            && (words::same(name, &now.name) || !is_a_value && !are_opposites(name, &now.name))
    };
    let scored = candidates
        .iter()
        .enumerate()
        .filter(|(_, now)| may_be_it(now));
    let mut scored: Vec<(usize, usize)> = scored
        .filter_map(|(at, now)| Some((at, marks_in_common(was, &now.traits)?)))
        .collect();
    let most = scored.iter().map(|(_, shared)| *shared).max()?;
    scored.retain(|(_, shared)| *shared == most);

    let name_at = |at: usize| candidates[at].name.as_str();
    let has_twins = |at: usize| {
        scored
            .iter()
            .filter(|it| name_at(it.0) == name_at(at))
            .count()
            > 1
    };
    let goes_by_place = !is_data && matches!(&*was.kind, "button" | "field" | "dropdown" | "tab");
    let is_in_its_place = |at: &usize| {
        let now = &candidates[*at].traits;
        (&now.kind, &now.group, now.place, now.of) == (&was.kind, &was.group, was.place, was.of)
    };
    let mut found: Vec<usize> = scored.iter().map(|(at, _)| *at).collect();
    if most == 0 || found.len() > 1 {
        found.retain(|at| goes_by_place && is_in_its_place(at) && !has_twins(*at));
    }
    match found[..] {
        [only] if !candidates[only].disabled => Some(only),
        _ => None,
    }
}

/// Which button only closes the dialog. One that reports trouble or asks about the test's own action has none.
pub fn way_to_close(text: &str, is_alert: bool, buttons: &[&DialogButton]) -> Option<usize> {
    let text = words::plain(text);
    let names: Vec<String> = buttons.iter().map(|it| words::plain(&it.name)).collect();
    let names: Vec<&str> = names
        .iter()
        .map(|it| it.trim_end_matches(['.', '!']))
        .collect();
    let is_on_cookies = text.contains("cookie");
    let asks = names
        .iter()
        .any(|name| matches!(*name, "cancel" | "confirm" | "yes"));
    if !is_on_cookies && (is_alert || asks || TROUBLE.is_match(&text)) {
        return None;
    }
    let past_cookies = WAYS_PAST_COOKIES.iter().filter(|_| is_on_cookies);
    (WAYS_TO_CLOSE.iter().chain(past_cookies))
        .find_map(|way| names.iter().position(|name| way.is_match(name)))
        .or_else(|| buttons.iter().position(|it| it.is_marked_as_closing))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn button(marks: &[&str], place: usize, of: usize) -> Traits {
        Traits {
            kind: "button".into(),
            marks: marks.iter().map(|&mark| mark.into()).collect(),
            group: "form".into(),
            place,
            of,
            ..Traits::default()
        }
    }

    fn now(name: &str, traits: Traits) -> Candidate {
        let (name, disabled) = (name.into(), false);
        Candidate {
            name,
            disabled,
            traits,
        }
    }

    #[test]
    fn a_control_is_known_by_what_it_does_wherever_it_stands() {
        let was = button(&["posts=/cart", "id=add"], 1, 1);
        let page = [
            now("Save for later", button(&["posts=/wishes"], 1, 1)),
            now("I need this", button(&["posts=/cart", "id=other"], 2, 2)),
        ];
        assert_eq!(the_same("Add to cart", &was, false, &page), Some(1));
        assert_eq!(the_same("Add to cart", &was, false, &page[..1]), None);
    }

    #[test]
    fn with_no_marks_only_its_very_place_will_do() {
        let was = button(&[], 1, 2);
        let same = |is_data, traits| the_same("Order", &was, is_data, &[now("Buy", traits)]);
        assert_eq!(same(false, button(&[], 1, 2)), Some(0));
        assert_eq!(same(false, button(&[], 1, 1)), None);
        assert_eq!(same(true, button(&[], 1, 2)), None);
    }

    #[test]
    fn a_missing_control_is_not_taken_to_be_its_neighbour() {
        let was = Traits {
            beside: vec!["Archive".into()],
            ..button(&["posts=/item"], 1, 2)
        };
        let page = [now("Archive", button(&["posts=/item"], 1, 1))];
        assert_eq!(the_same("Save", &was, false, &page), None);
    }

    #[test]
    fn a_disabled_control_a_twin_another_state_and_another_record_are_no_rename() {
        let was = button(&["id=go"], 1, 1);
        let same = |old, page: &[Candidate]| the_same(old, &was, false, page);
        let named = |name| now(name, was.clone());
        assert_eq!(same("Follow", &[named("Watch")]), Some(0));
        let disabled = Candidate {
            disabled: true,
            ..named("Watch")
        };
        assert_eq!(same("Follow", &[disabled]), None);
        let twin = now("Watch", button(&["id=go"], 2, 2));
        assert_eq!(same("Follow", &[named("Watch"), twin]), None);
        assert_eq!(same("Follow", &[named("Unfollow")]), None);
        assert_eq!(same("Add to cart", &[named("Remove from cart")]), None);
        assert_eq!(same("Pay 20.00", &[named("Pay 25.00")]), None);
    }

    #[test]
    fn a_dialog_is_closed_by_what_agrees_to_least_and_never_if_it_reports_or_asks() {
        let way = |text, names: &[&str]| {
            let button = |name: &&str| DialogButton {
                name: (*name).into(),
                is_marked_as_closing: false,
            };
            let buttons: Vec<DialogButton> = names.iter().map(button).collect();
            way_to_close(text, false, &Vec::from_iter(&buttons))
        };
        assert_eq!(way("10% off", &["Subscribe", "No, thanks!"]), Some(1));
        assert_eq!(
            way("We use cookies", &["Accept all", "Reject all"]),
            Some(1)
        );
        assert_eq!(way("10% off", &["Subscribe"]), None);
        assert_eq!(way("New terms", &["Accept"]), None);
        assert_eq!(way("Something went wrong", &["Close"]), None);
        assert_eq!(way("Delete it?", &["×", "Cancel", "Delete"]), None);
    }
}
