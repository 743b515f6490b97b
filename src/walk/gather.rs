//! Waits for checks to hold together on one state of the page, and has that very state pictured.

use tokio::time::Instant;

use super::checks::{Evaluation, Exhibit, Reader, Truth};
use super::evidence::{Checked, Moment};
use super::page::Version;
use super::{Evidence, Page, Retry, Stop, exhibits};
use crate::browser::{BrowserError, Patience};
use crate::outcome::CheckResult;
use crate::steps::{Check, Claim, Medium};

/// On a page that never stops changing, checks must hold this often in a row.
const RESTLESS_ROUNDS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waiting {
    /// Up to the step time-out.
    UntilTrue,
    /// For checks that are expected to be false, and have been waited for.
    None,
}

pub async fn gather(
    reader: &mut Reader<'_>,
    validation: usize,
    checks: &[Check],
    waiting: Waiting,
) -> Result<Evidence, Stop> {
    let began = Instant::now();
    let (mut retry, deadlines) = settled_retry(reader.page, checks).await?;
    let retry = &mut retry;
    match waiting {
        Waiting::UntilTrue => sit_out(checks, &deadlines).await,
        Waiting::None => retry.end(),
    }
    reader.puts_off_quiet = true;
    let is_of_the_page =
        |check: &Check| check.nature().medium == Medium::Page && check.time_given().is_none();
    let mut still = (None, Instant::now());
    let (evaluations, page) = loop {
        let version = page_version(reader.page).await;
        if version != still.0 {
            still = (version.clone(), Instant::now());
        }
        if version.is_some()
            && version == reader.page.waited_out
            && checks.iter().all(is_of_the_page)
        {
            retry.end();
        }
        reader.explain = retry.is_over();
        let evaluations = evaluate_all(reader, checks).await?;
        if !all_hold(&evaluations) && !reader.explain {
            let is_over = |(each, deadline): (&Evaluation, &Instant)| {
                each.observation.is_final || (!each.holds() && Instant::now() >= *deadline)
            };
            if evaluations.iter().zip(&deadlines).any(is_over) {
                retry.end();
            }
            await_change(reader, checks, retry).await?;
            continue;
        }
        let page = exhibits::picture_page(reader, &evaluations).await?;
        if !all_hold(&evaluations) || is_unchanged(reader.page, version).await {
            break (evaluations, page);
        }
        // The page changed around the picture, so the checks must hold after it too.
        let after = confirm(reader, checks).await?;
        if all_hold(&after) || reader.explain {
            break (after, page);
        }
    };
    let (version, since) = still;
    let time_out = reader.page.setup.settings().step_timeout;
    if !all_hold(&evaluations) && began.elapsed() >= time_out && since.elapsed() >= time_out / 2 {
        reader.page.waited_out = version;
    }
    reader.page.catch_up(reader.log).await?;
    reader.mailboxes.catch_up(reader.log)?;
    if let Some(planter) = reader.page.setup.run.planter.clone() {
        planter
            .note_values(validation, checks, &evaluations, reader)
            .await?;
    }
    let pictures = exhibits::picture_all(reader, &evaluations, page).await?;
    let checked = |(check, evaluation): (&Check, Evaluation)| {
        let Evaluation { truth, observation } = evaluation;
        let result = CheckResult {
            check: reader.values.shown_check(check),
            held: truth == Truth::True,
            observed: reader.log.secrets.masked(&observation.seen),
        };
        tracing::debug!(check = %check, ?truth, seen = result.observed, "a check was evaluated");
        Checked {
            check: check.clone(),
            truth,
            result,
            probe_result: match observation.exhibit {
                Exhibit::Probe(result) => Some(result),
                _ => None,
            },
            count: observation.count,
        }
    };
    let moment = Moment {
        after_step: reader.log.steps().len(),
        checks: checks.len(),
        pictures: pictures.len(),
    };
    Ok(Evidence {
        validation,
        moments: vec![moment],
        checks: checks.iter().zip(evaluations).map(checked).collect(),
        pictures,
        earlier: 0,
    })
}

pub async fn wait_until(reader: &mut Reader<'_>, check: &Check) -> Result<(), Stop> {
    let evaluation = await_check(reader, check).await?;
    if evaluation.holds() {
        return Ok(());
    }
    let seen = evaluation.observation.seen;
    Err(Stop::Lost(format!("it did not come true: {seen}")))
}

/// Gives the first evaluation that holds, or else the last.
async fn await_check(reader: &mut Reader<'_>, check: &Check) -> Result<Evaluation, Stop> {
    let checks = std::slice::from_ref(check);
    let (mut retry, deadlines) = settled_retry(reader.page, checks).await?;
    sit_out(checks, &deadlines).await;
    loop {
        reader.explain = retry.is_over();
        let evaluation = reader.evaluate(check).await?;
        if evaluation.holds() || reader.explain {
            return Ok(evaluation);
        }
        await_change(reader, checks, &mut retry).await?;
    }
}

/// Looks once at the settled page, unless the check is given a time.
pub async fn holds_now(reader: &mut Reader<'_>, check: &Check) -> Result<bool, Stop> {
    reader.page.settle(Patience::Thorough).await?;
    let mut evaluation = match check.time_given() {
        Some(_) => await_check(reader, check).await?,
        None => reader.evaluate(check).await?,
    };
    if evaluation.truth == Truth::Undecided {
        reader.explain = true;
        evaluation = reader.evaluate(check).await?;
    }
    let has_a_dialog = reader.page.tab().is_ok_and(|tab| tab.dialog().is_some());
    match evaluation.truth {
        Truth::Undecided if !has_a_dialog => Err(Stop::Lost(evaluation.observation.seen)),
        truth => Ok(truth == Truth::True),
    }
}

fn all_hold(evaluations: &[Evaluation]) -> bool {
    evaluations.iter().all(Evaluation::holds)
}

async fn confirm(reader: &mut Reader<'_>, checks: &[Check]) -> Result<Vec<Evaluation>, Stop> {
    let mut evaluations = Vec::new();
    for _ in 0..RESTLESS_ROUNDS {
        let version = page_version(reader.page).await;
        evaluations = evaluate_all(reader, checks).await?;
        if !all_hold(&evaluations) || checks.len() == 1 || is_unchanged(reader.page, version).await
        {
            break;
        }
    }
    Ok(evaluations)
}

/// Mail first: counting it takes time, and the page's checks must follow each other closely.
async fn evaluate_all(reader: &mut Reader<'_>, checks: &[Check]) -> Result<Vec<Evaluation>, Stop> {
    let mut order: Vec<usize> = (0..checks.len()).collect();
    order.sort_by_key(|index| checks[*index].needs_a_page());
    let mut evaluations = Vec::new();
    for index in order {
        evaluations.push((index, reader.evaluate(&checks[index]).await?));
    }
    evaluations.sort_by_key(|(index, _)| *index);
    Ok(evaluations.into_iter().map(|(_, each)| each).collect())
}

/// Lets the page settle, and gives the time that the checks have from then on: together, and each.
async fn settled_retry(page: &Page, checks: &[Check]) -> Result<(Retry, Vec<Instant>), Stop> {
    settle_for(page, checks).await?;
    let deadline = |check: &Check| match (check.untimed(), check.time_given()) {
        // Waiting changes nothing in a response that has come, or in the output of a program that has ended.
        (Check::Probe(check), _) if !check.can_change() => Instant::now(),
        (_, Some(time)) => page.setup.deadline_after(time),
        (_, None) => page.setup.deadline(),
    };
    let deadlines: Vec<Instant> = checks.iter().map(deadline).collect();
    let last = deadlines.iter().max().copied().unwrap_or_else(Instant::now);
    Ok((Retry::until(last), deadlines))
}

/// What is said not to happen within some time is known only when that time is up.
async fn sit_out(checks: &[Check], deadlines: &[Instant]) {
    for (check, deadline) in checks.iter().zip(deadlines) {
        if check.time_given().is_some() && check.nature().counts_events {
            tokio::time::sleep_until(*deadline).await;
        }
    }
}

async fn settle_for(page: &Page, checks: &[Check]) -> Result<(), Stop> {
    // What is expected to appear is waited for; what is expected not to, or not to change, must be given time.
    let is_presence = |check: &Check| check.nature().claim == Claim::Presence;
    let patience = if checks.iter().all(is_presence) {
        Patience::Moderate
    } else {
        Patience::Thorough
    };
    match page.settle(patience).await {
        // The checks themselves will say that it crashed.
        Err(Stop::Browser(BrowserError::Crashed)) => Ok(()),
        settled => settled,
    }
}

async fn await_change(
    reader: &mut Reader<'_>,
    checks: &[Check],
    retry: &mut Retry,
) -> Result<(), Stop> {
    let is_earned =
        |check: &Check| matches!(check.nature().claim, Claim::Absence | Claim::Completeness);
    tokio::select! {
        () = retry.pause() => {}
        () = reader.mailboxes.arrival() => reader.mailboxes.collect(),
    }
    if checks.iter().any(is_earned) && !retry.is_over() {
        let settled = settle_for(reader.page, checks);
        tokio::time::timeout_at(retry.deadline(), settled)
            .await
            .unwrap_or(Ok(()))?;
    }
    Ok(())
}

async fn page_version(page: &Page) -> Version {
    if page.is_unused {
        return Some(Vec::new());
    }
    let tab = page.tab().ok().filter(|tab| !tab.is_navigating())?;
    if tab.dialog().is_some() {
        return Some(Vec::new());
    }
    tab.version().await.ok()
}

async fn is_unchanged(page: &Page, since: Version) -> bool {
    since.is_some() && since == page_version(page).await
}
