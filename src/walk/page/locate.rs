//! Finds the one element that a target means, or says why there is none.

use futures::FutureExt;
use futures::future::BoxFuture;

use super::Page;
use super::regions::pick;
use crate::browser::{
    self, BrowserError, Element, Need, Obstacle, Obstruction, Point, Query, Reach, Wanted,
};
use crate::steps::{Kind, Naming, Position, Target};
use crate::text::{excerpt, words};
use crate::walk::{Retry, Stop, Values};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// As a person writes: a whole name, else part of one.
    Best,
    /// As in a recording, where a partial match would be another element.
    Whole,
}

pub enum Located {
    One(Element),
    /// With the scope that was searched, unless that is missing too.
    Missing {
        target: Target,
        scope: Option<Element>,
    },
    Several(Target, Vec<Element>),
}

#[derive(Clone, Copy)]
pub struct Locator<'a> {
    pub page: &'a Page,
    pub values: &'a Values,
    pub matching: Matching,
    /// A miss proves nothing, so a big page need not be read in full.
    pub(super) is_a_glance: bool,
}

impl Locator<'_> {
    pub fn with(self, matching: Matching) -> Self {
        Self { matching, ..self }
    }

    /// The best matches in the scope: all, or enough for the target's position to pick one.
    pub async fn matches(
        &self,
        target: &Target,
        scope: Option<&Element>,
    ) -> Result<Vec<Element>, Stop> {
        let text = match &target.naming {
            Naming::Named(text) | Naming::Holding(text) => self.values.expand(text)?,
            Naming::Any => String::new(),
            Naming::Reference(number) => return Ok(vec![self.referenced(*number).await?]),
            Naming::ValueAfter(_) | Naming::Column(_) | Naming::Error => {
                let regions = self.regions(target, scope).await?.into_iter();
                return Ok(regions.map(|region| region.anchor).collect());
            }
        };
        // With nothing to pick a row, `the "Status" cell` is the header itself.
        let picks_a_row = target.position.is_some()
            || (target.within.as_ref()).is_some_and(|within| within.kind != Some(Kind::Table));
        if picks_a_row && let Some(cells) = self.cells_by_header(target, scope).await? {
            return Ok(cells);
        }
        let naming = match (&target.naming, self.matching) {
            (Naming::Named(_), Matching::Best) => browser::Naming::Best(&text),
            (Naming::Named(_), Matching::Whole) => browser::Naming::Whole(&text),
            (Naming::Holding(_), _) => browser::Naming::Holding(&text),
            _ => browser::Naming::Any,
        };
        Ok(self
            .page
            .tab()?
            .find(
                scope,
                Query {
                    kind: target.kind.map(|kind| kind.word()),
                    naming,
                    wanted: match target.position {
                        _ if self.is_a_glance => Wanted::Glance,
                        Some(Position::Nth(place)) => Wanted::First(place),
                        Some(Position::Last) => Wanted::Last,
                        None => Wanted::All,
                    },
                },
            )
            .await?)
    }

    /// Looks once.
    pub fn locate<'a>(&'a self, target: &'a Target) -> BoxFuture<'a, Result<Located, Stop>> {
        async move {
            let scope = match &target.within {
                None => None,
                Some(within) if within.is_a_region() && !target.is_a_region() => {
                    return self.locate_in_region(target, within).await;
                }
                Some(within) => match self.locate(within).await? {
                    Located::One(scope) => Some(scope),
                    none_or_several => return Ok(none_or_several),
                },
            };
            let found = self.matches(target, scope.as_ref()).await?;
            Ok(match pick(found, target, scope, |element| element) {
                Ok(element) => {
                    self.remember(target, &element).await;
                    Located::One(element)
                }
                Err(none_or_several) => *none_or_several,
            })
        }
        .boxed()
    }

    /// Looks once.
    pub async fn is_there(&self, target: &Target) -> bool {
        matches!(self.locate(target).await, Ok(Located::One(_)))
    }

    /// What a person needs to know to mend the target.
    pub async fn explain(&self, located: &Located) -> String {
        match located {
            Located::One(_) => String::new(),
            Located::Missing { target, scope, .. } => {
                let nearest = self
                    .nearest_names(target, scope.as_ref())
                    .await
                    .unwrap_or_default();
                let offer = if nearest.is_empty() {
                    String::new()
                } else {
                    format!("; the nearest are {}", nearest.join(", "))
                };
                format!(
                    "{} is not on the page{offer}",
                    self.values.shown_target(target)
                )
            }
            Located::Several(target, elements) => {
                let mut listed = Vec::new();
                for element in elements.iter().take(4) {
                    if let Ok(facts) = element.facts().await {
                        let beside = if words::same(&facts.beside, &facts.name) {
                            ""
                        } else {
                            &facts.beside
                        };
                        let place = if beside.is_empty() {
                            String::new()
                        } else {
                            format!(" in \"{beside}\"")
                        };
                        listed.push(format!("{}{place}", facts.label));
                    }
                }
                let (target, count) = (self.values.shown_target(target), elements.len());
                format!(
                    "{target} matches {count} things: {}. Say which, with \"the second\" or \"in the row with\"",
                    listed.join("; ")
                )
            }
        }
    }

    async fn nearest_names(
        &self,
        target: &Target,
        scope: Option<&Element>,
    ) -> Result<Vec<String>, Stop> {
        let Naming::Named(wanted) = &target.naming else {
            return Ok(Vec::new());
        };
        let wanted = words::plain(&self.values.expand(wanted)?);
        let tab = self.page.tab()?;
        let mut names = tab
            .names(scope, target.kind.map(|kind| kind.word()))
            .await?;
        names.sort_by_cached_key(|name| {
            (
                -(strsim::jaro_winkler(&words::plain(name), &wanted) * 1000.0) as i32,
                name.clone(),
            )
        });
        names.dedup();
        let mut nearest: Vec<String> = names
            .iter()
            .take(3)
            .map(|name| format!("\"{}\"", excerpt(name, 50)))
            .collect();
        if let [other] = &tab
            .find(
                scope,
                Query {
                    kind: None,
                    naming: browser::Naming::Whole(&wanted),
                    wanted: Wanted::All,
                },
            )
            .await?[..]
        {
            let label = other.facts().await?.label;
            nearest.insert(
                0,
                if label.starts_with('"') {
                    format!("the plain text {label}")
                } else {
                    label
                },
            );
        }
        Ok(nearest)
    }

    /// Waits until the target is there.
    pub async fn await_element(&self, target: &Target, retry: &mut Retry) -> Result<Element, Stop> {
        loop {
            match self.locate(target).await {
                Ok(Located::One(element)) => return Ok(element),
                Ok(located) if retry.is_over() => {
                    let obstacle = match located {
                        Located::Several(..) => Obstacle::Ambiguous,
                        _ => Obstacle::Missing,
                    };
                    let why = self.explain(&located).await;
                    return Err(Stop::Obstructed { obstacle, why });
                }
                Err(stop)
                    if retry.is_over() || !matches!(stop, Stop::Browser(BrowserError::Gone)) =>
                {
                    return Err(stop);
                }
                _ => retry.pause().await,
            }
        }
    }

    /// Waits until the target is there, still, uncovered and, if need be, enabled.
    pub async fn await_reach(
        &self,
        target: &Target,
        need: Need,
        retry: &mut Retry,
    ) -> Result<(Element, Point), Stop> {
        self.await_reach_from(None, target, need, retry).await
    }

    /// The same, trying first the element that the target has just been `found` to mean.
    pub async fn await_reach_from(
        &self,
        mut found: Option<Element>,
        target: &Target,
        need: Need,
        retry: &mut Retry,
    ) -> Result<(Element, Point), Stop> {
        loop {
            let element = match found.take() {
                Some(element) => element,
                None => self.await_element(target, retry).await?,
            };
            let obstruction = match element.reach(need).await {
                Ok(Reach::Point(point)) => return Ok((element, point)),
                Ok(Reach::Obstacle(obstruction)) => obstruction,
                Err(BrowserError::Gone) => Obstacle::Moving.because("it kept being replaced"),
                Err(error) => return Err(error.into()),
            };
            if !retry.again().await {
                return Err(self.obstructed(target, obstruction));
            }
        }
    }

    pub fn obstructed(&self, target: &Target, Obstruction { obstacle, why }: Obstruction) -> Stop {
        let why = format!("{} cannot be used: {why}", self.values.shown_target(target));
        Stop::Obstructed { obstacle, why }
    }
}
