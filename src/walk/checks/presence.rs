//! Reads whether a target is on the page at all, having looked under other names and kinds too.

use super::{Cause, Early, Observation};
use crate::browser::Element;
use crate::steps::{Kind, Naming, Target};
use crate::text::words;
use crate::walk::{Located, Locator, Matching, Stop};

pub async fn read(locator: Locator<'_>, target: &Target) -> Result<Observation, Early> {
    // Part of a name counts even in a recording, or a name that never matched would always be gone.
    let locator = locator.with(Matching::Best);
    let (missing, place) = match locator.locate(target).await? {
        Located::Missing { target, scope } => (target, scope),
        Located::One(element) => return Ok(Observation::found("it is still there").at([element])),
        Located::Several(several, elements) if several == *target => {
            let seen = format!("{} are still there", elements.len());
            return Ok(Observation::found(seen).at(elements));
        }
        several_places => {
            let seen = locator.explain(&several_places).await;
            return Ok(Observation::unknown(Cause::Ambiguous, seen));
        }
    };
    // A deleted row is gone with all that it held. Any other container may only have another name.
    let mut sought = missing.clone();
    if missing != *target && !is_a_record(&missing) {
        sought = without(target, &missing);
        let elsewhere = match locator.locate(&sought).await? {
            Located::One(element) => vec![element],
            Located::Several(_, elements) => elements,
            Located::Missing { .. } => Vec::new(),
        };
        if !elsewhere.is_empty() {
            let [missing, sought] =
                [&missing, &sought].map(|each| locator.values.shown_target(each));
            let seen = format!("{missing} is not on the page, and {sought} is");
            return Ok(Observation::unknown(Cause::Incomplete, seen).at(elsewhere));
        }
    }
    if let Some(other) = under_another_kind(locator, &sought, place.as_ref()).await? {
        let label = other.facts().await?.label;
        let seen =
            format!("those words are still there, in {label}; say where to look, with \"in\"");
        return Ok(Observation::unknown(Cause::Ambiguous, seen).at([other]));
    }
    Ok(Observation::absent("it is not on the page").of_place(place))
}

fn is_a_record(target: &Target) -> bool {
    match target.kind {
        Some(Kind::Row | Kind::Item | Kind::Cell) => true,
        Some(Kind::Section) => matches!(target.naming, Naming::Holding(_)),
        _ => false,
    }
}

/// The target with one of its containers left out.
fn without(target: &Target, container: &Target) -> Target {
    let within = match target.within.as_deref() {
        Some(outer) if outer == container => container.within.clone(),
        outer => outer.map(|outer| Box::new(without(outer, container))),
    };
    Target {
        within,
        ..target.clone()
    }
}

/// The kinds that a page may draw the same thing as.
fn related_kinds(kind: Kind) -> &'static [Kind] {
    use Kind::*;
    match kind {
        Button | Link | Tab => &[Button, Link, Tab, Checkbox],
        Checkbox | Radio => &[Checkbox, Radio, Button],
        Field | Dropdown => &[Field, Dropdown],
        Table | List => &[Table, List],
        Row | Item => &[Row, Item],
        Option | Heading | Image | Dialog | Form | Section | Cell | Frame | Menu | Message => &[],
    }
}

/// Something with the target's words that a person could take for it.
async fn under_another_kind(
    locator: Locator<'_>,
    target: &Target,
    place: Option<&Element>,
) -> Result<Option<Element>, Stop> {
    let (Some(kind), Some(text), None) = (target.kind, target.words(), target.position) else {
        return Ok(None);
    };
    let whole = locator.with(Matching::Whole);
    for other in related_kinds(kind).iter().filter(|other| **other != kind) {
        let other = Target {
            kind: Some(*other),
            ..target.clone()
        };
        if let Some(found) = whole.matches(&other, place).await?.pop() {
            return Ok(Some(found));
        }
    }
    // Pages often draw these as plain text, with no markup that says what they are.
    let must_fill_its_line = match (kind, &target.naming) {
        (Kind::Message, _) | (Kind::Dialog | Kind::Form, Naming::Holding(_)) => false,
        (Kind::Heading | Kind::Dialog | Kind::Row | Kind::Item | Kind::Cell, _) => true,
        _ => return Ok(None),
    };
    let phrase = locator.values.expand(text)?;
    let Some(sighting) = locator.page.tab()?.find_text(place, &phrase).await? else {
        return Ok(None);
    };
    if must_fill_its_line && !words::same(&sighting.line, &phrase) {
        return Ok(None);
    }
    let Some(holder) = sighting.holders.into_iter().next() else {
        return Ok(None);
    };
    // A control with those words leads to the thing, and a notice tells of it.
    let levels = holder.levels().await?;
    let is_notice = levels
        .iter()
        .any(|level| level.kind.as_deref() == Some("message"));
    let is_control = holder.facts().await?.is_control;
    Ok((!is_notice && !is_control).then_some(holder))
}
