//! The gate that every true check goes through. Absence has to be earned, and so does a count.

use super::{Cause, Observation, Reader};
use crate::browser::{Doubt, Sought, Tab};
use crate::steps::{Action, Check, Claim, Kind, Medium, Reading, Resource};
use crate::walk::{Page, Stop};

/// Why a check whose reading came out true cannot be called so.
pub async fn about(
    check: &Check,
    observation: &Observation,
    reader: &Reader<'_>,
) -> Result<Option<Observation>, Stop> {
    let (nature, page) = (check.nature(), &*reader.page);
    // What a mail or a response says does not depend on the page. How many there are does.
    let depends_on_the_app = match nature.medium {
        Medium::Page | Medium::Browser => true,
        Medium::Mail => nature.count.is_some(),
        Medium::Probe => matches!(check.resource(), Some(Resource::Query(_))),
        Medium::Values => false,
    };
    if !depends_on_the_app {
        return Ok(None);
    }
    let tab = page.tab().ok();
    if matches!(nature.claim, Claim::Presence | Claim::State) {
        // A dialog that waits for its answer holds up the page's requests too.
        let tab = tab.filter(|tab| tab.dialog().is_none());
        return Ok(tab.and_then(|tab| tab.unanswered_write()).map(unknown));
    }
    if let Some(account) = reader.probes.failure().filter(|_| !check.needs_a_page()) {
        return Ok(Some(unknown(Doubt::Failed(account))));
    }
    let Some(tab) = tab else { return Ok(None) };
    if check.needs_a_page()
        && let Some(breakage) = tab.breakage().await?
    {
        let seen = format!("{breakage}, so nothing can be called absent");
        return Ok(Some(Observation::unknown(Cause::Broken, seen)));
    }
    if let Some(status) = unvouched_refusal(page, &tab) {
        let seen = format!(
            "the entry page was answered with {status}; if that is right, also check what it shows"
        );
        return Ok(Some(
            Observation::unknown(Cause::Incomplete, seen).for_good(),
        ));
    }
    if nature.medium != Medium::Page {
        return Ok(tab.doubt_about_requests().map(unknown));
    }
    let (kind, is_counted) = match check {
        Check::Is { target, .. } => (target.kind, false),
        Check::Count { kind, .. }
        | Check::Compare {
            reading: Reading::Count { kind, .. },
            ..
        } => (Some(*kind), true),
        _ => (None, false),
    };
    let words = nature
        .expects
        .first()
        .filter(|_| nature.negated && kind.is_none());
    let phrase = words.map(|text| reader.values.expand(text)).transpose()?;
    let sought = Sought {
        phrase: phrase.as_deref(),
        may_be_in_a_row: kind.is_none_or(may_be_in_a_row),
        is_counted_by_row: is_counted && kind == Some(Kind::Row),
    };
    let doubt = tab.doubt_about(observation.place.as_ref(), sought).await?;
    Ok(doubt.map(|doubt| unknown(doubt).at(observation.place.clone())))
}

fn unknown(doubt: Doubt) -> Observation {
    let cause = match doubt.is_about_wholeness() {
        true => Cause::Incomplete,
        false => Cause::Unfinished,
    };
    Observation::unknown(cause, format!("that cannot be told, as {doubt}"))
}

fn may_be_in_a_row(kind: Kind) -> bool {
    use Kind::{Dialog, Form, Frame, List, Menu, Message, Section, Tab, Table};
    ![
        Dialog, Form, Frame, List, Menu, Message, Section, Tab, Table,
    ]
    .contains(&kind)
}

/// The 4xx of the entry page, if the test is still there and has nothing to show that it means to be.
fn unvouched_refusal(page: &Page, tab: &Tab) -> Option<u64> {
    let status = tab.status().filter(|status| (400..500).contains(status))?;
    let is_positive = |check: &Check| check.needs_a_page() && !check.is_absence();
    let test = &page.setup.test;
    // The evidence for prose must have a positive check.
    let is_vouched = (test.validations.iter())
        .any(|each| each.check.as_ref().is_none_or(is_positive))
        || (test.exact_actions().iter())
            .any(|action| matches!(action, Action::WaitUntil(check) if is_positive(check)));
    let is_entry = page.history.addresses.first() == Some(&tab.address());
    (is_entry && !is_vouched).then_some(status)
}
