//! Finds the targets that go by a label, a header or a field, and the targets inside those.

use super::{Located, Locator, Matching};
use crate::browser::{Element, Region};
use crate::steps::{Kind, Naming, Position, Target};
use crate::walk::Stop;

impl Locator<'_> {
    /// Each region in the scope that the target could mean. Only for a target that [`Target::is_a_region`].
    pub(super) async fn regions(
        &self,
        target: &Target,
        scope: Option<&Element>,
    ) -> Result<Vec<Region>, Stop> {
        let tab = self.page.tab()?;
        let whole = self.matching == Matching::Whole;
        Ok(match (&target.naming, scope) {
            (Naming::ValueAfter(label), _) => {
                let label = self.values.expand(label)?;
                tab.labelled_values(scope, &label).await?
            }
            (Naming::Column(header), _) => {
                let header = self.values.expand(header)?;
                tab.columns(scope, &header, whole).await?
            }
            (Naming::Error, Some(field)) => {
                Vec::from_iter(field.error().await?.map_err(Stop::Refused)?)
            }
            _ => Vec::new(),
        })
    }

    /// The region, or what stands in the way.
    pub async fn locate_region(&self, target: &Target) -> Result<Result<Region, Located>, Stop> {
        let scope = match &target.within {
            None => None,
            Some(within) => match self.locate(within).await? {
                Located::One(scope) => Some(scope),
                none_or_several => return Ok(Err(none_or_several)),
            },
        };
        let regions = self.regions(target, scope.as_ref()).await?;
        Ok(pick(regions, target, scope, |region| region.anchor).map_err(|obstacle| *obstacle))
    }

    /// Finds a target whose container is a region.
    pub(super) async fn locate_in_region(
        &self,
        target: &Target,
        within: &Target,
    ) -> Result<Located, Stop> {
        let region = match self.locate_region(within).await? {
            Ok(region) => region,
            Err(none_or_several) => return Ok(none_or_several),
        };
        let any = Target {
            position: None,
            ..target.clone()
        };
        let found = self.matches(&any, Some(&region.container)).await?;
        let found = region.keep(found).await?;
        Ok(
            pick(found, target, Some(region.container), |element| element)
                .map_or_else(|none_or_several| *none_or_several, Located::One),
        )
    }

    /// The cells under the header that names the target; `None` if it is no cell, or there is no such header.
    pub async fn cells_by_header(
        &self,
        target: &Target,
        scope: Option<&Element>,
    ) -> Result<Option<Vec<Element>>, Stop> {
        let (Some(Kind::Cell), Naming::Named(header)) = (target.kind, &target.naming) else {
            return Ok(None);
        };
        let header = self.values.expand(header)?;
        let columns = self.page.tab()?.columns(scope, &header, true).await?;
        let cells: Vec<Element> = (columns.into_iter().flat_map(|column| column.passages))
            .filter(|cell| !cell.is_aside)
            .flat_map(|cell| cell.elements)
            .collect();
        Ok(Some(cells).filter(|cells| !cells.is_empty()))
    }
}

/// The match that the target's position picks.
pub fn pick<T>(
    mut found: Vec<T>,
    target: &Target,
    scope: Option<Element>,
    element_of: impl Fn(T) -> Element,
) -> Result<T, Box<Located>> {
    let picked = match target.position {
        Some(Position::Nth(place)) => found.into_iter().nth(place.saturating_sub(1)),
        None if found.len() > 1 => {
            let elements = found.into_iter().map(element_of).collect();
            return Err(Located::Several(target.clone(), elements).into());
        }
        Some(Position::Last) | None => found.pop(),
    };
    let target = target.clone();
    picked.ok_or_else(|| Located::Missing { target, scope }.into())
}
