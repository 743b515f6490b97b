//! The changes that lead from one recording to another, each of which can be made without the others.

use sha2::{Digest, Sha256};

use super::{Check, Recording, Rewording, Step};

const ID_BYTES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    /// A check in other words, on which only a person's own ruling decides.
    Wording,
    Check,
    Route,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub kind: ChangeKind,
    /// The same for the same change in any test.
    pub sentence: String,
    pub was: Vec<Step>,
    pub now: Vec<Step>,
    /// The recorded step at which it was met.
    pub at: Option<Step>,
}

/// A step, or the place where a part of the recording begins.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Line {
    Step(Box<Step>),
    Instructions,
    After,
}

/// A stretch of the old recording, and what the new one has in its place.
struct Stretch {
    was: Vec<Line>,
    now: Vec<Line>,
}

fn lines_of(recording: &Recording) -> Vec<Line> {
    let line = |step: &Step| Line::Step(step.clone().into());
    let mut lines: Vec<Line> = recording.steps.iter().map(line).collect();
    if let Some(lead) = recording.lead {
        lines.insert(lead, Line::Instructions);
    }
    lines.push(Line::After);
    lines.extend(recording.after.iter().map(line));
    lines
}

fn steps_of(lines: &[Line]) -> Vec<Step> {
    let step = |line: &Line| match line {
        Line::Step(step) => Some(Step::clone(step)),
        Line::Instructions | Line::After => None,
    };
    lines.iter().filter_map(step).collect()
}

fn is_its_counterpart(was: &Line, now: &Line) -> bool {
    let (Line::Step(was), Line::Step(now)) = (was, now) else {
        return false;
    };
    was.retargeted_in(now).is_some()
        || was.validation().is_some() && was.validation() == now.validation()
}

fn stretches(old: &Recording, new: &Recording) -> Vec<Stretch> {
    let (was, now) = (lines_of(old), lines_of(new));
    let [old_keys, new_keys] =
        [&was, &now].map(|lines| Vec::from_iter(lines.iter().map(|it| format!("{it:?}"))));
    let mut stretches = Vec::new();
    for edit in similar::capture_diff_slices(similar::Algorithm::Myers, &old_keys, &new_keys) {
        let (was, now) = (&was[edit.old_range()], &now[edit.new_range()]);
        // From the end, since what a repair adds comes before the step that needed it.
        let pairs = was.iter().rev().zip(now.iter().rev());
        let paired = pairs
            .take_while(|(was, now)| is_its_counterpart(was, now))
            .count();
        let checks_in =
            |lines: &[Line]| steps_of(lines).iter().filter_map(Step::validation).count();
        let paired = if checks_in(was) == checks_in(now) {
            paired
        } else {
            0
        };
        let ((was, old_tail), (now, new_tail)) = (
            was.split_at(was.len() - paired),
            now.split_at(now.len() - paired),
        );
        stretches.push(Stretch {
            was: was.to_vec(),
            now: now.to_vec(),
        });
        stretches.extend(old_tail.iter().zip(new_tail).map(|(was, now)| Stretch {
            was: vec![was.clone()],
            now: vec![now.clone()],
        }));
    }
    // A check that has moved, or is dropped, cannot be taken apart from the rest.
    let loses_a_check = |stretch: &Stretch| {
        let [was, now] = [&stretch.was, &stretch.now]
            .map(|lines| Vec::from_iter(steps_of(lines).iter().filter_map(Step::validation)));
        was.iter().any(|number| !now.contains(number))
    };
    match stretches.iter().any(loses_a_check) {
        true => vec![Stretch { was, now }],
        false => stretches,
    }
}

fn sentence(was: &[Step], now: &[Step]) -> String {
    let said = |step: &Step| {
        step.check()
            .map_or_else(|| step.to_string(), |check| format!("check that {check}"))
    };
    let list = |steps: &[Step]| Vec::from_iter(steps.iter().map(said)).join("; ");
    let retargeted = match (was, now) {
        ([was], [now]) => was.retargeted_in(now),
        _ => None,
    };
    let mut sentence = match (retargeted.as_deref(), was, now) {
        (Some([(old, new)]), ..) => format!("{old} is now {new}"),
        (
            _,
            [
                Step::Verify {
                    check: Some(Check::Looks { target, look }),
                    ..
                },
            ],
            [
                Step::Verify {
                    check: Some(Check::Looks { look: now, .. }),
                    ..
                },
            ],
        ) if look != now => {
            format!("{target} now looks like {now}")
        }
        (_, [], _) => format!("added: {}", list(now)),
        (_, _, []) => format!("left out: {}", list(was)),
        (
            _,
            [
                Step::Verify {
                    check: Some(was), ..
                },
            ],
            [
                Step::Verify {
                    check: Some(now), ..
                },
            ],
        ) => {
            format!("the check that {was} is now that {now}")
        }
        _ => format!("in place of: {}. Now: {}", list(was), list(now)),
    };
    sentence[..1].make_ascii_uppercase();
    sentence
}

impl Stretch {
    /// `next` is the recorded step that follows it.
    fn change(&self, next: Option<Step>) -> Option<Change> {
        let (was, now) = (steps_of(&self.was), steps_of(&self.now));
        let has_a_check = was
            .iter()
            .chain(&now)
            .any(|step| step.validation().is_some());
        (was != now).then(|| Change {
            kind: if has_a_check {
                ChangeKind::Check
            } else {
                ChangeKind::Route
            },
            sentence: sentence(&was, &now),
            at: was.first().cloned().or(next),
            was,
            now,
        })
    }
}

impl Rewording {
    pub fn change(&self) -> Change {
        let [was, now] =
            [&self.was, &self.now].map(|check| vec![Step::verify(self.validation, check.clone())]);
        Change {
            kind: ChangeKind::Wording,
            sentence: sentence(&was, &now),
            at: was.first().cloned(),
            was,
            now,
        }
    }
}

impl Change {
    /// Short enough to type.
    pub fn id(&self) -> String {
        let digest = Sha256::digest(format!("{:?} {}", self.kind, self.sentence));
        hex::encode(&digest[..ID_BYTES])
    }
}

impl Recording {
    /// What the proposal would change in this recording, and the rewordings that it asks about.
    pub fn changes_in(&self, proposal: &Self) -> Vec<Change> {
        let stretches = stretches(self, proposal);
        let next_after = |at: usize| {
            stretches[at + 1..]
                .iter()
                .find_map(|it| steps_of(&it.was).into_iter().next())
        };
        let changes = stretches
            .iter()
            .enumerate()
            .filter_map(|(at, it)| it.change(next_after(at)));
        changes
            .chain(proposal.rewordings.iter().map(Rewording::change))
            .collect()
    }

    /// This recording with the changes that are accepted, and the proposal that is left, if any is.
    pub fn accepting(
        &self,
        proposal: &Self,
        is_accepted: &dyn Fn(&Change) -> bool,
    ) -> (Self, Option<Self>) {
        let chosen =
            stretches(self, proposal)
                .into_iter()
                .flat_map(|stretch| match stretch.change(None) {
                    Some(change) if !is_accepted(&change) => stretch.was,
                    _ => stretch.now,
                });
        let lines: Vec<Line> = chosen.collect();
        let after = lines
            .iter()
            .position(|line| *line == Line::After)
            .unwrap_or(lines.len());
        let mut accepted = Self {
            steps: steps_of(&lines[..after]),
            after: steps_of(&lines[after..]),
            lead: lines[..after]
                .iter()
                .position(|line| *line == Line::Instructions),
            memory: self
                .memory
                .clone()
                .into_iter()
                .chain(proposal.memory.clone())
                .collect(),
            rewordings: Vec::new(),
            ..proposal.clone()
        };
        let mut left = proposal.clone();
        for rewording in proposal
            .rewordings
            .iter()
            .filter(|it| is_accepted(&it.change()))
        {
            accepted.reword(rewording);
            left.reword(rewording);
        }
        let changes_left = accepted.changes_in(&left);
        // Or the next run would take a new menu for a known one, though no step looks into it yet.
        if changes_left
            .iter()
            .any(|change| change.kind != ChangeKind::Wording)
        {
            accepted.memory.extend(self.memory.clone());
        }
        accepted.forget_unused();
        (accepted, (!changes_left.is_empty()).then_some(left))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::steps::{parse_check, parse_step};

    const PAID: &str = "verify 1: the page shows \"Paid\"";

    fn recording(lines: &[&str]) -> Recording {
        Recording {
            steps: lines.iter().map(|line| parse_step(line).unwrap()).collect(),
            ..Recording::default()
        }
    }

    #[test]
    fn each_change_is_told_alike_in_any_test_and_can_be_accepted_alone() {
        let old = recording(&["type \"a\" into \"Name\"", PAID]);
        let new = recording(&["click \"Menu\"", "type \"a\" into \"Who\"", PAID]);
        let sentences = Vec::from_iter(old.changes_in(&new).into_iter().map(|it| it.sentence));
        assert_eq!(
            sentences,
            ["Added: click \"Menu\"", "\"Name\" is now \"Who\""]
        );
        let (accepted, left) = old.accepting(&new, &|change| change.was.is_empty());
        assert_eq!(
            accepted,
            recording(&["click \"Menu\"", "type \"a\" into \"Name\"", PAID])
        );
        assert_eq!(accepted.accepting(&left.unwrap(), &|_| true), (new, None));
    }

    #[test]
    fn a_check_that_has_moved_cannot_be_lost_by_accepting_half() {
        let old = recording(&[PAID, "reload", "go back"]);
        assert_eq!(
            old.changes_in(&recording(&["reload", "go back", PAID]))
                .len(),
            1
        );
    }

    #[test]
    fn a_rewording_stays_in_question_until_it_is_itself_accepted() {
        let [was, now] =
            ["Paid", "Thanks"].map(|it| parse_check(&format!("the page shows \"{it}\"")).unwrap());
        let old = recording(&["click \"Pay\"", PAID]);
        let new = Recording {
            rewordings: vec![Rewording {
                validation: 1,
                was,
                now,
            }],
            ..recording(&["click \"Buy\"", PAID])
        };
        let (accepted, left) = old.accepting(&new, &|change| change.kind != ChangeKind::Wording);
        assert_eq!(accepted, recording(&["click \"Buy\"", PAID]));
        let reworded = recording(&["click \"Buy\"", &PAID.replace("Paid", "Thanks")]);
        assert_eq!(
            accepted.accepting(&left.unwrap(), &|_| true),
            (reworded, None)
        );
    }
}
