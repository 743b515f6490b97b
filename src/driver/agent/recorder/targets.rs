//! Turns a model's target into one that a replay will take for the same element.

use futures::FutureExt;
use futures::future::BoxFuture;

use super::forms::Purpose;
use super::naming::Namer;
use super::texts::{Staying, Texts};
use crate::browser::Element;
use crate::steps::{Kind, Naming, Target};
use crate::walk::{Located, Locator, Matching, Stop};

pub fn has_reference(target: &Target) -> bool {
    matches!(target.naming, Naming::Reference(_))
        || target.within.as_deref().is_some_and(has_reference)
}

/// Its locator matches whole names, as a replay will.
#[derive(Clone, Copy)]
pub struct Targets<'a> {
    pub locator: Locator<'a>,
    /// The model's words say what it expects, so a count in them is meant.
    pub are_evidence: bool,
}

impl<'a> Targets<'a> {
    /// The model's own words if they name the element alone and will last, or if they name nothing yet.
    pub fn lasting(
        self,
        target: &'a Target,
        purpose: Purpose<'a>,
    ) -> BoxFuture<'a, Result<Target, Stop>> {
        async move {
            let locator = self.locator;
            if locator.page.tab()?.dialog().is_some() && !has_reference(target) {
                return Ok(target.clone());
            }
            let is_a_reference = matches!(target.naming, Naming::Reference(_));
            let target = match is_a_reference {
                true => target.clone(),
                false => self.with_lasting_scope(target).await?,
            };
            if target.is_a_region() {
                return self.lasting_region(target).await;
            }
            let Located::One(element) = locator.with(Matching::Best).locate(&target).await? else {
                return match is_a_reference {
                    true => Err(Stop::Lost(format!("{target} is not on the page"))),
                    false => Ok(target),
                };
            };
            if !is_a_reference && let Some(own) = self.in_own_words(target, &element).await? {
                return Ok(own);
            }
            Namer(locator).name(&element, purpose).await
        }
        .boxed()
    }

    /// Its own words stay as they are.
    pub async fn with_lasting_scope(self, target: &Target) -> Result<Target, Stop> {
        let Some(within) = &target.within else {
            return Ok(target.clone());
        };
        let purpose = match target.naming {
            Naming::Error => Purpose::Use,
            _ => Purpose::Read,
        };
        let within = Some(Box::new(self.lasting(within, purpose).await?));
        Ok(Target {
            within,
            ..target.clone()
        })
    }

    async fn lasting_region(self, target: Target) -> Result<Target, Stop> {
        let is_found = async |matching| {
            let located = self.locator.with(matching).locate_region(&target).await;
            located.map(|region| region.is_ok())
        };
        if !is_found(Matching::Whole).await? && is_found(Matching::Best).await? {
            return Err(Stop::Lost(format!("{target} needs its whole header")));
        }
        Ok(target)
    }

    /// As it was written or, where the words of evidence are only part of the name, as the one `with` them.
    async fn in_own_words(self, target: Target, element: &Element) -> Result<Option<Target>, Stop> {
        let means_it = async |target: &Target| {
            let located = self.locator.locate(target).await;
            located.map(|located| matches!(located, Located::One(same) if same == *element))
        };
        let Some(words) = target.words().cloned() else {
            return Ok(means_it(&target).await?.then_some(target));
        };
        let worst = match (self.are_evidence, &target.naming) {
            (true, _) => Staying::Passing,
            (false, Naming::Holding(_)) => Staying::Numbered,
            (false, _) => Staying::Likely,
        };
        let is_numbered_twin =
            target.position.is_some() && Texts(self.locator).staying(&words) == Staying::Numbered;
        if !is_numbered_twin && !Namer(self.locator).lasts(&words, element, worst).await? {
            return Ok(None);
        }
        if means_it(&target).await? {
            return Ok(Some(target));
        }
        // A step is safer by the whole name, which fewer other controls could come to have.
        if !self.are_evidence {
            return Ok(None);
        }
        let holding = Target {
            naming: Naming::Holding(words),
            ..target
        };
        // Those are named by a heading or label, and would be `with` any text in them.
        let has_other_text = matches!(
            holding.kind,
            None | Some(Kind::Section | Kind::Form | Kind::Table | Kind::List | Kind::Dialog)
        );
        Ok((!has_other_text && means_it(&holding).await?).then_some(holding))
    }
}
