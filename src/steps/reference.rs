//! The forms, listed for a model's tool descriptions.

use super::forms::{ACTIONS, CHECKS};
use super::grammar::Form;
use super::words::KINDS;

const LEGEND: &str = include_str!("legend.txt");

/// One line for each action, then what `T` and `PLACE` stand for.
pub fn actions_reference() -> String {
    list(&ACTIONS)
}

/// One line for each check, then what `T` and `PLACE` stand for.
pub fn checks_reference() -> String {
    list(&CHECKS)
}

fn list<T>(forms: &[Form<T>]) -> String {
    let lines: String = forms
        .iter()
        .filter(|form| form.offered_to_model && !form.meaning.is_empty())
        .map(|form| format!("{} -- {}\n", form.wording(), form.meaning))
        .collect();
    let kinds = KINDS.map(|kind| kind.word()).join(", ");
    format!("{lines}{LEGEND}Kinds: {kinds}.\n")
}
