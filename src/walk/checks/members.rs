//! Readings of all the rows, cells or items in a place: how many, what each shows, and their order.

use futures::{StreamExt, TryStreamExt};
use rust_decimal::Decimal;

use super::page::PageReader;
use super::place::Place;
use super::value::Value;
use super::{Cause, Early, Observation};
use crate::browser::Passage;
use crate::steps::{Expected, Kind, Naming, Target};
use crate::text::order::{Order, order_of};
use crate::text::quoting::around;
use crate::text::{excerpt, words};

/// How many rows are looked at together.
const AT_ONCE: usize = 32;

/// An empty table often says so in a row of its own.
fn ensure_is_no_notice(place: &Place, members: &[Passage]) -> Result<(), Early> {
    match members {
        [only] if only.is_aside => {
            let seen = format!(
                "the only row spans the table and says \"{}\", so it may be no entry; check what it shows",
                excerpt(&only.text, 80)
            );
            Err(place
                .showing(Observation::unknown(Cause::Ambiguous, seen))
                .into())
        }
        _ => Ok(()),
    }
}

impl PageReader<'_> {
    /// Each thing of the kind in the place, which is given back with them.
    async fn members(
        &self,
        kind: Option<Kind>,
        within: Option<&Target>,
    ) -> Result<(Place, Vec<Passage>), Early> {
        let (tab, mut place) = (self.tab()?, self.place(within).await?);
        let word = kind.map(Kind::word);
        let is_a_column = within.is_some_and(|target| matches!(target.naming, Naming::Column(_)));
        let members = match &mut place {
            Place::Region(column)
                if is_a_column
                    && matches!(kind, None | Some(Kind::Cell | Kind::Row | Kind::Item)) =>
            {
                let mut cells = std::mem::take(&mut column.passages);
                cells.retain(|cell| !cell.is_aside && !cell.is_footer);
                cells
            }
            Place::Region(region) => {
                let mut members = tab.members(Some(&region.container), word).await?;
                let firsts = members
                    .iter()
                    .filter_map(|each| each.elements.first().cloned());
                let kept = region.keep(firsts.collect()).await?;
                members.retain(|each| {
                    each.elements
                        .first()
                        .is_some_and(|first| kept.contains(first))
                });
                members
            }
            place => tab.members(place.container().as_ref(), word).await?,
        };
        Ok((place, members))
    }

    pub async fn count(&self, kind: Kind, within: Option<&Target>) -> Result<Value, Early> {
        let (place, count) = if within.is_some_and(Target::is_a_region) {
            let (place, members) = self.members(Some(kind), within).await?;
            (place, members.len())
        } else {
            let place = self.place(within).await?;
            let scope = place.container();
            (place, self.tab()?.count(scope.as_ref(), kind.word()).await?)
        };
        if count == 1 && kind == Kind::Row {
            let (place, rows) = self.members(Some(kind), within).await?;
            ensure_is_no_notice(&place, &rows)?;
        }
        Ok(Value::number(Decimal::from(count)).of_place(place.container()))
    }

    /// Found if there are some, and each shows it.
    pub async fn every(
        &self,
        kind: Kind,
        within: Option<&Target>,
        expected: &Expected,
    ) -> Result<Observation, Early> {
        let (place, mut members) = self.members(Some(kind), within).await?;
        members.retain(|member| !member.is_footer);
        ensure_is_no_notice(&place, &members)?;
        if members.is_empty() {
            return Ok(place.showing(Observation::absent(format!("there is no {kind}"))));
        }
        for (number, member) in (1..).zip(&members) {
            if !words::holds(&member.text, &self.phrase_in(expected, &member.text)?) {
                let (count, text) = (members.len(), excerpt(&member.text, 120));
                let seen = format!("{kind} {number} of {count} says \"{text}\"");
                return Ok(Observation::absent(seen).at(member.elements.clone()));
            }
        }
        let searches: Vec<_> = members
            .iter()
            .map(|each| self.sighting_in(each, expected))
            .collect();
        let sightings: Vec<_> = futures::stream::iter(searches)
            .buffered(AT_ONCE)
            .try_collect()
            .await?;
        let mut holders = Vec::new();
        for sighting in sightings.into_iter().flatten() {
            if let Some(hindrance) = sighting.hindrance {
                return Ok(Observation::hindered(hindrance, sighting.holders));
            }
            holders.extend(sighting.holders);
        }
        let seen = match members.len() {
            1 => "the only one does".to_owned(),
            count => format!("all {count} do"),
        };
        Ok(place.showing(Observation::found(seen)).at(holders))
    }

    /// Found if any shows it.
    pub async fn any(
        &self,
        kind: Kind,
        within: Option<&Target>,
        expected: &Expected,
    ) -> Result<Observation, Early> {
        let (place, members) = self.members(Some(kind), within).await?;
        for (number, member) in (1..).zip(&members) {
            if let Some(sighting) = self.sighting_in(member, expected).await? {
                let seen = format!(
                    "{kind} {number} of {} says \"{}\"",
                    members.len(),
                    sighting.line
                );
                return Ok(Observation::found(seen).at(member.elements.clone()));
            }
        }
        if members.is_empty() && !matches!(place, Place::Region(_)) {
            let text = self.tab()?.text(place.container().as_ref()).await?;
            let phrase = self.phrase_in(expected, &text)?;
            if words::holds(&text, &phrase) {
                let seen = format!(
                    "there is no {kind}, and yet it says \"{}\"",
                    around(&text, &phrase)
                );
                return Ok(place.showing(Observation::unknown(Cause::Ambiguous, seen)));
            }
        }
        Ok(place.showing(Observation::absent(format!(
            "none of {} does",
            members.len()
        ))))
    }

    pub async fn sorted(
        &self,
        kind: Option<Kind>,
        within: Option<&Target>,
        reversed: bool,
    ) -> Result<Observation, Early> {
        let (place, mut members) = self.members(kind, within).await?;
        members.retain(|member| !member.is_footer && !member.is_aside);
        let texts: Vec<&str> = members.iter().map(Passage::content).collect();
        let listed = excerpt(
            &texts
                .iter()
                .take(12)
                .copied()
                .collect::<Vec<_>>()
                .join("; "),
            300,
        );
        let observation = match order_of(&texts, reversed, self.locator.page.setup.locale()) {
            Order::Kept(read_as) => Observation::found(format!(
                "all {} are in order as {read_as}: {listed}",
                texts.len()
            )),
            Order::Broken(read_as, one, next) => {
                let [first, second] = [one, next].map(|at| excerpt(texts[at], 80));
                let seen = format!("\"{first}\" stands before \"{second}\", read as {read_as}");
                let pair = [one, next]
                    .into_iter()
                    .flat_map(|at| members[at].elements.clone());
                return Ok(Observation::absent(seen).at(pair));
            }
            Order::TooFew => {
                Observation::unknown(Cause::PlaceMissing, "it takes two to be in order")
            }
            Order::Unclear(why) => {
                Observation::unknown(Cause::Ambiguous, format!("{why}: {listed}"))
            }
        };
        Ok(place.showing(observation))
    }
}
