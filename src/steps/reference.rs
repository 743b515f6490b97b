//! The forms, listed for a model's tool descriptions.

use super::forms::{ACTIONS, CHECKS};
use super::grammar::{Form, Offer};
use super::reading_forms::{PREDICATES, READINGS};
use super::words::KINDS;

const LEGEND: &str = include_str!("legend.txt");
const CHECKS_LEGEND: &str = include_str!("checks-legend.txt");
const LISTED_LEGEND: &str = include_str!("listed-legend.txt");

/// The actions, then what their words in capitals stand for.
pub fn actions_reference() -> String {
    let kinds = KINDS.map(|kind| kind.word()).join(", ");
    format!(
        "{}READING is one of:\n{}{LEGEND}Kinds: {kinds}.\n",
        lines(&ACTIONS, Offer::Always),
        lines(&READINGS, Offer::Always)
    )
}

/// The checks. It is read together with [`actions_reference`].
pub fn checks_reference() -> String {
    format!(
        "{}COMPARISON is one of:\n{}{CHECKS_LEGEND}",
        lines(&CHECKS, Offer::Always),
        lines(&PREDICATES, Offer::Always)
    )
}

/// The further actions and checks of a project that lists queries, programs or addresses.
pub fn listed_probes_reference() -> String {
    format!(
        "Steps:\n{}Checks:\n{}{LISTED_LEGEND}",
        lines(&ACTIONS, Offer::IfListed),
        lines(&CHECKS, Offer::IfListed)
    )
}

/// A line for each form that needs explaining. Neighbours that need none share one.
fn lines<T>(forms: &[Form<T>], offer: Offer) -> String {
    let offered: Vec<&Form<T>> = forms
        .iter()
        .filter(|form| form.offer == offer && !form.meaning.is_empty())
        .collect();
    offered
        .chunk_by(|one, next| one.is_self_evident && next.is_self_evident)
        .map(|run| match run {
            [form] if !form.is_self_evident => format!("{} -- {}\n", form.wording(), form.meaning),
            _ => {
                let wordings: Vec<String> = run.iter().map(|form| form.wording()).collect();
                wordings.join(" | ") + "\n"
            }
        })
        .collect()
}
