//! The repairs that the program makes by itself, and what each does to a step. None of it needs a page.

use crate::steps::{
    Action, Check, Comparison, Expected, Kind, Naming, Position, Scope, State, Step, Target, Text,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fix {
    Retarget { old: Target, new: Target },
    Cards(Cards),
    CloseDialog { button: Target },
    OpenMenu { opening: Action, hidden: Target },
}

/// A table that has become a run of cards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cards {
    pub table: Target,
    /// What the cards are counted as.
    pub kind: Kind,
    /// The nearest thing around them that has a name; `None` is the page.
    pub place: Option<Target>,
    /// That place holds nothing but the cards.
    pub is_theirs_alone: bool,
}

/// Puts `new` in the place of `old`, be that the target or one of its containers.
fn replace(target: &mut Target, old: &Target, new: Option<&Target>) {
    if let Some(new) = new.filter(|_| target == old) {
        *target = new.clone();
    } else if target.within.as_deref() == Some(old) {
        target.within = new.cloned().map(Box::new);
    } else if let Some(within) = &mut target.within {
        replace(within, old, new);
    }
}

impl Fix {
    /// For the user and the referee.
    pub fn sentence(&self) -> String {
        match self {
            Self::Retarget { old, new } => format!("{old} is now {new}"),
            Self::Cards(cards) => format!("{} is now a run of cards", cards.table),
            Self::CloseDialog { button } => {
                format!("something new is in the way, and {button} closes it")
            }
            Self::OpenMenu { opening, hidden } => {
                format!("{hidden} is now behind a menu, so first {opening}")
            }
        }
    }

    /// Fixes with the same key are one change to the app, and take one ruling.
    pub fn key(&self, page: &str) -> String {
        match self {
            Self::Retarget { old, new }
                if old.kind == Some(Kind::Row) && old.words() == new.words() =>
            {
                format!("the rows of {page} are now {:?}", new.kind)
            }
            _ => self.sentence(),
        }
    }

    /// The name that it takes out of the recording, if any.
    pub fn name_replaced(&self) -> Option<&str> {
        let (old, new) = match self {
            Self::Retarget { old, new } => (old, Some(new)),
            Self::Cards(cards) => (&cards.table, cards.place.as_ref()),
            Self::CloseDialog { .. } | Self::OpenMenu { .. } => return None,
        };
        let words = old
            .words()
            .filter(|words| new.and_then(Target::words) != Some(words));
        words.map(|words| words.0.as_str())
    }

    /// The step as it must now be written; `None` if it would then expect something else.
    pub fn applied_to(&self, step: &Step) -> Option<Step> {
        let mut step = step.clone();
        let check = match &mut step {
            Step::Verify { check, .. } => check.as_mut(),
            Step::Do(Action::WaitUntil(check)) => Some(check),
            Step::Do(_) => None,
        };
        let (old, new) = match (self, check.map(Check::untimed_mut)) {
            // There the name is what is expected, and no mere way to it.
            (
                Self::Retarget { old, new },
                Some(Check::Is {
                    target,
                    state: State::Visible,
                }),
            ) if target == old && (old.words() != new.words() || new.is_a_region()) => {
                return None;
            }
            (Self::Retarget { old, new }, _) => (old, Some(new)),
            (Self::Cards(cards), check) => {
                check.into_iter().for_each(|check| cards.restate(check));
                let is_about_the_table = step.targets().contains(&cards.table);
                if is_about_the_table && !cards.is_theirs_alone {
                    return None;
                }
                (&cards.table, cards.place.as_ref())
            }
            (Self::CloseDialog { .. } | Self::OpenMenu { .. }, _) => return Some(step),
        };
        for target in step.targets_mut() {
            replace(target, old, new);
        }
        Some(step)
    }
}

impl Cards {
    /// Says of the cards what the check says of the table, and no less.
    fn restate(&self, check: &mut Check) {
        let is_table = |within: &Option<Target>| within.as_ref() == Some(&self.table);
        match check {
            Check::Count { kind, within, .. }
            | Check::Every { kind, within, .. }
            | Check::Sorted {
                kind: Some(kind),
                within,
                ..
            } if *kind == Kind::Row && is_table(within) => {
                (*kind, *within) = (self.kind, self.place.clone());
            }
            _ if self.is_theirs_alone => {}
            Check::Shows {
                scope,
                negated: true,
                ..
            } if *scope == Scope::Element(self.table.clone()) => {
                *scope = self.place.clone().map_or(Scope::Page, Scope::Element);
            }
            // The words must be in a card, since the place around the cards may say them too.
            Check::Shows {
                scope: Scope::Element(target),
                expected: Expected::Text(text),
                ..
            } if *target == self.table => {
                let target = Target {
                    kind: Some(self.kind),
                    within: self.place.clone().map(Box::new),
                    position: Some(Position::Nth(1)),
                    naming: Naming::Holding(text.clone()),
                };
                *check = Check::Is {
                    target,
                    state: State::Visible,
                };
            }
            Check::Is {
                target,
                state: State::Visible,
            } if *target == self.table => {
                *check = Check::Count {
                    comparison: Comparison::AtLeast,
                    count: 1,
                    kind: self.kind,
                    within: self.place.clone(),
                };
            }
            _ => {}
        }
    }
}

/// What a row, a cell or a container may be drawn as instead, with the same words. The narrowest come first.
///
/// `cells`: how many the row had, if that is known. One of two is a label and its value.
pub fn other_shapes(lost: &Target, cells: Option<usize>) -> Vec<Target> {
    let as_kind = |kind| Target {
        kind: Some(kind),
        ..lost.clone()
    };
    let as_value = |label: &Text| Target {
        kind: None,
        naming: Naming::ValueAfter(label.clone()),
        ..lost.clone()
    };
    match (lost.kind, &lost.naming) {
        (Some(Kind::Row), Naming::Holding(words)) => match cells {
            // A field elsewhere may have the same label.
            Some(2) => {
                let list = Target {
                    kind: Some(Kind::List),
                    ..Target::of(Naming::Any)
                };
                let in_a_list = Target {
                    within: Some(Box::new(list)),
                    ..as_value(words)
                };
                vec![as_value(words), in_a_list]
            }
            Some(_) => vec![as_kind(Kind::Item)],
            None => vec![as_value(words), as_kind(Kind::Item)],
        },
        (Some(Kind::Item), Naming::Holding(_)) => vec![as_kind(Kind::Row)],
        (Some(Kind::Cell), Naming::Named(header)) if lost.within.is_some() => {
            vec![as_value(header)]
        }
        (Some(Kind::List), Naming::Named(_)) => vec![as_kind(Kind::Table)],
        (Some(Kind::Form), Naming::Named(_)) => vec![as_kind(Kind::Section)],
        (Some(Kind::Section), Naming::Named(_)) => vec![as_kind(Kind::Form)],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::steps::{parse_model_target, parse_step};

    fn target(words: &str) -> Target {
        parse_model_target(words).unwrap()
    }

    #[track_caller]
    fn expect(fix: &Fix, was: &str, now: Option<&str>) {
        let [was, now] = [Some(was), now].map(|line| line.map(|line| parse_step(line).unwrap()));
        assert_eq!(fix.applied_to(&was.unwrap()), now);
    }

    #[test]
    fn a_new_name_serves_as_a_place_but_never_as_what_is_expected() {
        let (old, new) = (
            target("the \"Bill\" section"),
            target("the \"Total\" section"),
        );
        let fix = Fix::Retarget { old, new };
        let click = "click \"Pay\" in the \"Bill\" section";
        expect(&fix, click, Some(&click.replace("Bill", "Total")));
        let shows = "verify 1: the \"Bill\" section shows \"Bill 20\"";
        expect(&fix, shows, Some(&shows.replacen("Bill", "Total", 1)));
        expect(&fix, "verify 1: the \"Bill\" section is visible", None);
        expect(&fix, "wait until the \"Bill\" section is visible", None);
    }

    #[test]
    fn checks_of_a_table_are_not_widened_to_the_page_around_its_cards() {
        let fix = Fix::Cards(Cards {
            table: target("the table"),
            kind: Kind::Item,
            place: None,
            is_theirs_alone: false,
        });
        for (was, now) in [
            (
                "the table shows \"Drill\"",
                Some("the first item with \"Drill\" is visible"),
            ),
            (
                "the table does not show \"Saw\"",
                Some("the page does not show \"Saw\""),
            ),
            ("there are 3 rows in the table", Some("there are 3 items")),
            ("the number in the table is 3", None),
        ] {
            let now = now.map(|now| format!("verify 1: {now}"));
            expect(&fix, &format!("verify 1: {was}"), now.as_deref());
        }
    }

    #[test]
    fn a_label_and_its_value_are_not_taken_for_a_whole_card() {
        let shapes = other_shapes(&target("the row with \"Price\""), Some(2));
        assert_eq!(shapes[0], target("the value after \"Price\""));
        assert!(shapes.iter().all(Target::is_a_region));
    }
}
