//! What a repair may replace, and how it is told. None of it needs a page or a model.

use crate::spec::{Passage, Test};
use crate::steps::{Action, Check, Claim, Naming, Step, Target};
use crate::text::values::quoted_in;
use crate::text::words;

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

/// The words of the test's own file. Its shared flows only lead to where it starts.
pub struct OwnWords(String);

impl OwnWords {
    pub fn of(test: &Test) -> Self {
        let instructions = test.instructions.iter().map(Passage::to_text);
        let validations = test.validations.iter().map(|it| it.text.clone());
        Self(Vec::from_iter(instructions.chain(validations)).join("\n"))
    }

    pub fn quote(&self, name: &str) -> bool {
        let quotes = self.0.lines().flat_map(quoted_in);
        let mut quotes = quotes.map(|quoted| quoted.trim_end_matches(['.', ',']));
        quotes.any(|quoted| words::same(quoted, name))
    }

    /// Whether these words single out a record that the test means, as against being a label of the app's.
    pub fn pick_a_record_by(&self, words: &str) -> bool {
        words.contains(|c: char| c.is_ascii_digit() || c == '{')
            || self.quote(words)
            || self.speak_of(words)
    }

    /// Whether it stands with its capital inside a sentence, as the name of an item does.
    pub fn speak_of(&self, name: &str) -> bool {
        let is_inside = |(at, _): (usize, &str)| {
            let before = self.0[..at].strip_suffix(' ');
            before.is_some_and(|before| before.ends_with(char::is_alphanumeric))
        };
        name.starts_with(char::is_uppercase) && self.0.match_indices(name).any(is_inside)
    }
}

fn levels_of(steps: &[Step]) -> Vec<Target> {
    let targets = steps.iter().flat_map(Step::targets);
    targets
        .flat_map(|target| Vec::from_iter(target.levels().cloned()))
        .collect()
}

/// Why these steps or checks may not stand in for the recorded ones, whatever a referee would say.
pub fn refusal(own: &OwnWords, was: &[Step], now: &[Step]) -> Option<String> {
    let (old, new) = (levels_of(was), levels_of(now));
    let by_place = |targets: &[Target]| targets.iter().filter(|it| it.position.is_some()).count();
    if by_place(&new) > by_place(&old) {
        return Some("it picks one of several by its place, and so would hide a duplicate".into());
    }
    let is_kept = |name: &str| {
        now.iter()
            .flat_map(texts_of)
            .any(|text| words::holds(&text, name))
    };
    let links = was.iter().filter_map(|step| match step {
        Step::Do(Action::FollowLink { link, .. }) => Some(link),
        _ => None,
    });
    let mut names = old.iter().filter_map(Target::words).chain(links);
    if let Some(name) = names.find(|name| own.quote(&name.0) && !is_kept(&name.0)) {
        return Some(format!(
            "the test itself quotes {name}, so no other name will do"
        ));
    }
    let mut records = old
        .iter()
        .filter(|it| matches!(it.naming, Naming::Holding(_)))
        .filter_map(Target::words);
    if let Some(record) = records.find(|words| own.pick_a_record_by(&words.0) && !is_kept(&words.0))
    {
        return Some(format!("it must still be about the one with {record}"));
    }
    let waits = |steps: &[Step]| {
        let is_a_wait = |step: &&Step| matches!(step, Step::Do(Action::WaitUntil(_)));
        steps.iter().filter(is_a_wait).count()
    };
    (waits(now) < waits(was)).then(|| "a `wait until` may be reworded, but not left out".into())
}

fn texts_of(step: &Step) -> Vec<String> {
    let texts = match step {
        Step::Do(action) => action.texts(),
        Step::Verify { check, .. } => check.iter().flat_map(Check::texts).collect(),
    };
    texts.into_iter().map(|text| text.0.clone()).collect()
}

/// What a repair of checks must keep.
#[derive(Clone)]
pub struct LostChecks {
    pub all: Vec<Check>,
    /// Those that expect what the test gave. Their place may be found again, but nothing else of them may change.
    pub given: Vec<Check>,
}

impl LostChecks {
    /// Why the new checks may not take their place. It is for the model.
    pub fn refusal(&self, test: &Test, new: &[Check]) -> Option<String> {
        self.refusal_under(&OwnWords::of(test), new)
    }

    fn refusal_under(&self, own: &OwnWords, new: &[Check]) -> Option<String> {
        if let Some(lost) = self
            .given
            .iter()
            .find(|old| !new.iter().any(|new| expects_the_same(old, new)))
        {
            return Some(format!(
                "the place of `{lost}` may change, but not what it expects there"
            ));
        }
        let absences = |checks: &[Check]| checks.iter().filter(|it| it.is_absence()).count();
        if absences(&self.all) > 0 && absences(new) == 0 {
            return Some("the recording checks that something is absent, and so must you".into());
        }
        let [was, now] = [&self.all[..], new].map(|checks| {
            Vec::from_iter(checks.iter().map(|check| Step::verify(1, check.clone())))
        });
        refusal(own, &was, &now)
    }
}

fn expects_the_same(old: &Check, new: &Check) -> bool {
    let (was, now) = (old.nature(), new.nature());
    let [one, other] = [old, new].map(|check| Step::verify(1, check.clone()));
    let only_moved = one.retargeted_in(&other).is_some();
    let is_restated = match (old.untimed(), new.untimed()) {
        (
            Check::Count { comparison, .. },
            Check::Count {
                comparison: now, ..
            },
        ) => comparison == now,
        _ => was.claim == Claim::Presence && now.claim == Claim::Presence,
    };
    let is_expected = |text: &&_| now.expects.contains(text);
    (only_moved || is_restated) && was.count == now.count && was.expects.iter().all(is_expected)
}

/// Pairs each lost check with the new one in its place, where that is plain.
pub fn replacements(lost: &[Check], held: &[Check], new: &[Check]) -> Vec<(Check, Check)> {
    let added: Vec<&Check> = new.iter().filter(|check| !held.contains(check)).collect();
    let is_alike = |(was, now): (&Check, &&Check)| {
        std::mem::discriminant(was) == std::mem::discriminant(*now)
            && was.is_absence() == now.is_absence()
    };
    if added.len() != lost.len() || !lost.iter().zip(&added).all(is_alike) {
        return Vec::new();
    }
    lost.iter()
        .cloned()
        .zip(added.into_iter().cloned())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::steps::{parse_check, parse_step};

    fn steps(lines: &[&str]) -> Vec<Step> {
        lines.iter().map(|line| parse_step(line).unwrap()).collect()
    }

    fn own() -> OwnWords {
        OwnWords("Order the Drill. Click \"Pay\".".into())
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
    fn an_item_is_told_from_the_first_word_of_a_sentence() {
        assert!(own().speak_of("Drill") && !own().speak_of("Order"));
    }

    #[test]
    fn no_repair_drops_a_wait_or_a_quoted_name_or_picks_among_duplicates() {
        let refused = |was: &[&str], now: &[&str]| {
            refusal(&own(), &steps(was), &steps(now)).unwrap_or_default()
        };
        let wait = "wait until the page shows \"Saved\"";
        assert!(refused(&[wait], &[]).contains("not left out"));
        assert_eq!(refused(&[wait], &[&wait.replace("Saved", "Stored")]), "");
        assert!(refused(&["click \"Pay\""], &["click \"Buy\""]).contains("quotes"));
        assert_eq!(refused(&["click \"Order\""], &["click \"Buy\""]), "");
        let in_row = "click \"Edit\" in the row with \"Drill\"";
        assert!(
            refused(&[in_row], &[&in_row.replace("the row", "the first row")])
                .contains("duplicate")
        );
    }

    #[test]
    fn a_check_may_find_its_place_again_but_not_change_what_it_expects() {
        let allows = |old: &str, new: &str| {
            let all = vec![parse_check(old).unwrap()];
            let lost = LostChecks {
                given: all.clone(),
                all,
            };
            lost.refusal_under(&own(), &[parse_check(new).unwrap()])
                .is_none()
        };
        let shows = "the table shows \"20.00\"";
        assert!(allows(shows, "the list shows \"20.00\""));
        assert!(!allows(shows, "the list shows \"25.00\""));
        assert!(!allows(shows, "the list does not show \"20.00\""));
        let count = "there are 3 rows in the table";
        assert!(allows(count, "there are 3 items in the list"));
        assert!(!allows(count, "there are 2 items in the list"));
        assert!(!allows(count, "there are at least 3 items in the list"));
    }
}
