//! What a repair may replace, and how it is told. None of it needs a page or a model.

use crate::steps::Step;

/// How many recorded checks the model is shown beyond the steps that it may replace.
const CHECKS_SHOWN: usize = 3;

/// How many of the steps, from the lost one on, a repair may replace. Checks are the expectation, so it ends at the first.
pub fn replaceable(rest: &[Step]) -> usize {
    let is_action = |step: &&Step| matches!(step, Step::Do(_));
    rest.iter().take_while(is_action).count()
}

/// How many steps the model has replaced if it resumes at this one, counted from 1. The error is for the model.
pub fn steps_replaced(resume_at: Option<usize>, replaceable: usize) -> Result<usize, String> {
    let last = replaceable + 1;
    match resume_at {
        Some(step) if (1..=last).contains(&step) => Ok(step - 1),
        _ => Err(format!(
            "give resume_at, from 1 to {last}; recorded checks cannot be stepped over"
        )),
    }
}

/// The model's task, when the first of these steps is lost.
pub fn step_briefing(rest: &[Step], why: &str) -> String {
    let shown = rest.iter().take(replaceable(rest) + CHECKS_SHOWN);
    let listed: Vec<String> = (1..)
        .zip(shown)
        .map(|(number, step)| format!("{number}. {step}"))
        .collect();
    format!(
        "{}\nThe recorded steps from here:\n{}\nStep 1 was not done: {why}",
        include_str!("../prompts/repair-step.md"),
        listed.join("\n")
    )
}

/// A sentence for the user.
pub fn account(skipped: &[String], instead: &[String]) -> String {
    match (skipped.join("; "), instead.join("; ")) {
        (skipped, instead) if skipped.is_empty() => format!("Added: {instead}."),
        (skipped, instead) if instead.is_empty() => format!("Left out: {skipped}."),
        (skipped, instead) => format!("In place of: {skipped}. Now: {instead}."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver::repair::Renames;
    use crate::steps::{Action, parse_step};

    fn steps(lines: &[&str]) -> Vec<Step> {
        lines.iter().map(|line| parse_step(line).unwrap()).collect()
    }

    fn action(line: &str) -> Action {
        match parse_step(line).unwrap() {
            Step::Do(action) => action,
            other => panic!("{other} is no action"),
        }
    }

    #[test]
    fn a_repair_ends_at_the_next_recorded_check() {
        let check = "verify 1: the page shows \"Paid\"";
        let rest = steps(&["click \"Pay\"", "reload", check, "go back"]);
        let most = replaceable(&rest);
        assert_eq!(steps_replaced(Some(1), most), Ok(0));
        assert_eq!(steps_replaced(Some(3), most), Ok(2));
        for beyond in [None, Some(0), Some(4)] {
            assert!(steps_replaced(beyond, most).is_err());
        }
    }

    #[test]
    fn a_new_name_is_learned_for_its_page_and_only_when_nothing_else_changed() {
        let renames = Renames::default();
        let (old, new) = ("type \"a\" into \"Name\"", "type \"a\" into \"Who\"");
        let other_value = steps(&["type \"b\" into \"Who\""]);
        renames.learn("/", &steps(&[old]), &other_value);
        assert_eq!(renames.apply("/", &action(old)), None);
        renames.learn("/", &steps(&[old]), &steps(&[new]));
        assert_eq!(renames.apply("/", &action(old)), Some(action(new)));
        assert_eq!(renames.apply("/other", &action(old)), None);
    }
}
