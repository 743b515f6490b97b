//! Finds the validations that are about the very thing which stopped a test. They fail, where the others are only not reached.

use crate::spec::{Content, Test};
use crate::steps::{Action, Check, Kind, MailFilter, Medium, Recording, Step};
use crate::text::{values, words};
use crate::walk::{Matching, Objection, Stop, Waiting, Walk};

/// What the app withheld from a step.
#[derive(Clone, Copy)]
enum Withheld<'a> {
    Mail(&'a MailFilter),
    /// It is a server error.
    Page,
    /// It is under something invisible.
    Control,
}

pub async fn fail_validations(
    walk: &mut Walk,
    recording: Option<&Recording>,
    stop: &Stop,
) -> Result<(), Stop> {
    let planned = planned_steps(walk.test(), recording);
    let Some((stopped, later)) = from_the_stop(walk, &planned) else {
        return Ok(());
    };
    let Some((withheld, why)) = what_was_withheld(walk, stopped, stop) else {
        return Ok(());
    };
    for number in validations_about(withheld, stopped, later) {
        if may_only_be_reworded(walk, withheld, number) {
            continue;
        }
        let evidence = (walk.gather(number, &[], Matching::Whole, Waiting::None)).await?;
        walk.withhold(&evidence, Objection::Withheld { why: why.clone() })?;
    }
    Ok(())
}

/// In their order, and each `verify` with its check. They end where a model would have to go on.
fn planned_steps(test: &Test, recording: Option<&Recording>) -> Vec<Step> {
    let mut steps = recording.map_or_else(|| exact_steps(test), |it| it.steps.clone());
    for step in &mut steps {
        if let Step::Verify { validation, check } = step
            && let Some(own) = test.validations.get(validation.wrapping_sub(1))
        {
            *check = own.check.clone().or(check.take());
        }
    }
    steps
}

fn exact_steps(test: &Test) -> Vec<Step> {
    let mut steps = Vec::new();
    for passage in test.before.iter().chain(&test.instructions) {
        match &passage.content {
            Content::Exact(step) => steps.push(step.clone()),
            Content::Prose(_) => return steps,
        }
    }
    for validation in 1..=test.validations.len() {
        let verify = Step::Verify {
            validation,
            check: None,
        };
        if !steps.contains(&verify) {
            steps.push(verify);
        }
    }
    steps
}

/// The planned action that could not be done, and the steps after it.
fn from_the_stop<'a>(walk: &Walk, planned: &'a [Step]) -> Option<(&'a Action, &'a [Step])> {
    let last = walk.steps().last()?;
    last.problem.as_ref().filter(|_| !last.by_model)?;
    let alike = planned
        .iter()
        .enumerate()
        .filter_map(|(at, step)| match step {
            Step::Do(action) if walk.values.shown_action(action) == last.text => Some((at, action)),
            _ => None,
        });
    let alike: Vec<(usize, &Action)> = alike.collect();
    let first = &planned[alike.first()?.0];
    let done = walk.log.trail.iter().filter(|step| *step == first).count();
    let (at, action) = alike.get(done)?;
    Some((action, &planned[at + 1..]))
}

fn what_was_withheld<'a>(
    walk: &Walk,
    stopped: &'a Action,
    stop: &Stop,
) -> Option<(Withheld<'a>, String)> {
    let step = walk.values.shown_action(stopped);
    let mailboxes = &walk.mailboxes;
    if let Some(&filter) = stopped.mail_filters().first() {
        let matching = mailboxes.matching(&mailboxes.select(filter, &walk.values).ok()?);
        let is_lacking = matches!(stopped, Action::OpenEmail(_)) || matching.is_empty();
        let message = if filter.is_text_message {
            "text message"
        } else {
            "email"
        };
        let why = format!("Its {message} never came, so the test could not {step}.");
        return is_lacking.then_some((Withheld::Mail(filter), why));
    }
    if let Some(status) = walk
        .page
        .tab()
        .ok()?
        .status()
        .filter(|status| *status >= 500)
    {
        let why = format!("Its page is a server error ({status}), so the test could not {step}.");
        return stopped.needs_a_page().then_some((Withheld::Page, why));
    }
    let why = format!("The test could not {step}: {stop}.");
    (stop.is_under_something_invisible()).then_some((Withheld::Control, why))
}

/// An unread mail may be the awaited one under a new subject, unless the validation itself gives the subject.
fn may_only_be_reworded(walk: &Walk, withheld: Withheld, number: usize) -> bool {
    let Withheld::Mail(awaited) = withheld else {
        return false;
    };
    let validation = walk.test().validations.get(number.wrapping_sub(1));
    let gives_subject =
        validation
            .zip(awaited.subject.as_ref())
            .is_some_and(|(validation, subject)| {
                (values::quoted_in(&validation.text).iter())
                    .any(|quoted| words::same(quoted, &subject.0))
            });
    let mailboxes = &walk.mailboxes;
    !gives_subject && (0..mailboxes.received().len()).any(|mail| !mailboxes.is_opened(mail))
}

fn validations_about(withheld: Withheld, stopped: &Action, later: &[Step]) -> Vec<usize> {
    let (mut about, mut between) = (Vec::new(), Vec::new());
    for step in later {
        match step {
            Step::Do(action) => between.push(action),
            Step::Verify { validation, check } => {
                let is_about = |check| is_about(check, withheld, stopped, &between);
                if check.as_ref().is_some_and(is_about) && !about.contains(validation) {
                    about.push(*validation);
                }
            }
        }
    }
    // Of several outcomes of one click, only the first is surely the click's own.
    if matches!(withheld, Withheld::Control) {
        about.truncate(1);
    }
    about
}

/// `between` are the actions that would have come after the one that stopped, and before the check.
fn is_about(check: &Check, withheld: Withheld, stopped: &Action, between: &[&Action]) -> bool {
    if check.is_absence() {
        return false;
    }
    let mut changes = between.iter().filter(|it| it.nature().changes_things);
    match withheld {
        Withheld::Mail(awaited) => {
            let as_action = Action::WaitUntil(check.clone());
            let agree = |one: &Option<_>, other: &Option<_>| {
                one.is_none() || other.is_none() || one == other
            };
            let may_be_it = |filter: &&MailFilter| {
                agree(&filter.subject, &awaited.subject)
                    && agree(&filter.mailbox, &awaited.mailbox)
                    && filter.is_text_message == awaited.is_text_message
            };
            let filters = as_action.mail_filters();
            let opens_another = between.iter().any(|it| matches!(it, Action::OpenEmail(_)));
            let nothing_sends_another = changes.all(|it| matches!(it, Action::FollowLink { .. }));
            check.nature().medium == Medium::Mail
                && !opens_another
                && (filters.contains(&awaited)
                    || nothing_sends_another && filters.iter().any(may_be_it))
        }
        // The form on it may still be filled in and sent.
        Withheld::Page => {
            let mut leaving = [stopped]
                .into_iter()
                .chain(changes.copied())
                .filter(|it| !fills_in(it));
            let is_a_button = |action: &Action| matches!(action, Action::Click(target) if target.kind != Some(Kind::Link));
            check.needs_a_page()
                && leaving
                    .next()
                    .is_none_or(|it| is_a_button(it) || !it.nature().changes_things)
                && leaving.next().is_none()
        }
        Withheld::Control => changes.next().is_none(),
    }
}

fn fills_in(action: &Action) -> bool {
    use Action::{Choose, Clear, Tick, Type, Untick, Upload};
    matches!(
        action,
        Type { .. } | Clear(_) | Choose { .. } | Tick(_) | Untick(_) | Upload { .. }
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::steps::parse_step;

    fn about(withheld: Withheld, lines: &[&str]) -> Vec<usize> {
        let steps: Vec<Step> = lines.iter().map(|line| parse_step(line).unwrap()).collect();
        let Step::Do(stopped) = &steps[0] else {
            panic!("the first is the action that stopped");
        };
        validations_about(withheld, stopped, &steps[1..])
    }

    #[test]
    fn a_missing_mail_fails_its_own_validations_only() {
        let lines = [
            "open the email",
            "verify 1: the email shows \"Welcome\"",
            "follow the link \"Confirm\" in the email",
            "verify 2: the page shows \"Confirmed\"",
            "click \"Reset\"",
            "verify 3: an email arrives with the subject \"Reset\"",
        ];
        assert_eq!(about(Withheld::Mail(&MailFilter::default()), &lines), [1]);
    }

    #[test]
    fn a_broken_page_or_control_fails_nothing_that_lies_further_on() {
        let lines = [
            "click the \"Send\" button",
            "verify 1: the page shows \"Sent\"",
            "click the \"History\" link",
            "verify 2: the page shows \"1 message\"",
        ];
        let signing_in = [lines[0], lines[2], lines[3]];
        for withheld in [Withheld::Page, Withheld::Control] {
            assert_eq!(about(withheld, &lines), [1]);
            assert!(about(withheld, &signing_in).is_empty());
        }
    }
}
