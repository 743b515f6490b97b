//! The forms, listed for a model's tool descriptions.

use super::forms::{ACTIONS, CHECKS};
use super::grammar::{Form, Offer};
use super::words::KINDS;

const LEGEND: &str = include_str!("legend.txt");
const LISTED_LEGEND: &str = include_str!("listed-legend.txt");

/// One line for each action, then what `T` and `PLACE` stand for.
pub fn actions_reference() -> String {
    list(&ACTIONS)
}

/// One line for each check, then what `T` and `PLACE` stand for.
pub fn checks_reference() -> String {
    list(&CHECKS)
}

/// The further actions and checks of a project that lists queries, programs or addresses.
pub fn listed_probes_reference() -> String {
    format!(
        "Steps:\n{}Checks:\n{}{LISTED_LEGEND}",
        lines(&ACTIONS, Offer::IfListed),
        lines(&CHECKS, Offer::IfListed)
    )
}

fn lines<T>(forms: &[Form<T>], offer: Offer) -> String {
    forms
        .iter()
        .filter(|form| form.offer == offer && !form.meaning.is_empty())
        .map(|form| format!("{} -- {}\n", form.wording(), form.meaning))
        .collect()
}

fn list<T>(forms: &[Form<T>]) -> String {
    let lines = lines(forms, Offer::Always);
    let kinds = KINDS.map(|kind| kind.word()).join(", ");
    format!("{lines}{LEGEND}Kinds: {kinds}.\n")
}
