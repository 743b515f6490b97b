//! Readings of the page as it is.

use std::sync::Arc;

use super::{Cause, Early, Exhibit, Observation, phrase_for};
use crate::basics::percent_decoded;
use crate::browser::{Element, Restraint, Sighting, Tab};
use crate::steps::{Expected, Kind, Scope, State, Target};
use crate::text::quoting::{around, instead};
use crate::text::{excerpt, numbers, words};
use crate::walk::{Located, Locator, Stop};

pub struct PageReader<'a> {
    pub locator: Locator<'a>,
    pub explain: bool,
}

impl PageReader<'_> {
    pub fn tab(&self) -> Result<Arc<Tab>, Stop> {
        self.locator.page.tab()
    }

    /// The target's element. The reading ends if there is none, or several.
    pub async fn one(&self, target: &Target) -> Result<Element, Early> {
        let located = self.locator.locate(target).await?;
        let seen = if self.explain {
            self.locator.explain(&located).await
        } else {
            String::new()
        };
        match located {
            Located::One(element) => Ok(element),
            Located::Missing { .. } => Err(Observation::unknown(Cause::PlaceMissing, seen).into()),
            Located::Several(_, elements) => Err(Observation::unknown(Cause::Ambiguous, seen)
                .at(elements)
                .into()),
        }
    }

    /// `None` is the whole page.
    pub async fn place(&self, scope: &Scope) -> Result<Option<Element>, Early> {
        match scope {
            Scope::Element(target) => self.one(target).await.map(Some),
            Scope::Page | Scope::Email(_) => Ok(None),
        }
    }

    /// A field's value, or any other element's text.
    pub async fn content_of(&self, element: &Element) -> Result<String, Stop> {
        let facts = element.facts().await?;
        match facts.value.filter(|_| facts.is_control) {
            Some(value) => Ok(value),
            None => Ok(self.tab()?.text(Some(element)).await?),
        }
    }

    pub async fn shows(&self, scope: &Scope, expected: &Expected) -> Result<Observation, Early> {
        let (tab, place) = (self.tab()?, self.place(scope).await?);
        let text = if *expected == Expected::TodaysDate {
            tab.text(place.as_ref()).await?
        } else {
            String::new()
        };
        let Locator { page, values, .. } = self.locator;
        let phrase = phrase_for(expected, &text, values, page.setup.locale())?;
        Ok(match tab.find_text(place.as_ref(), &phrase).await? {
            Some(Sighting {
                hindrance: Some(hindrance),
                holders,
                ..
            }) => Observation::hindered(hindrance, holders),
            Some(sighting) => {
                let seen = format!("it says \"{}\"", around(&sighting.line, &phrase));
                Observation::found(seen).at(sighting.holders)
            }
            None if self.explain => {
                let text = tab.brief_text(place.as_ref()).await?;
                Observation::absent(instead(&text, &phrase)).of_place(place)
            }
            None => Observation::absent("it does not").of_place(place),
        })
    }

    pub async fn is(&self, target: &Target, state: State) -> Result<Observation, Early> {
        let element = self.one(target).await?;
        let facts = element.facts().await?;
        if state == State::Visible
            && let Some(hindrance) = element.hindrance().await?
        {
            return Ok(Observation::hindered(hindrance, vec![element]));
        }
        if matches!(state, State::Enabled | State::Disabled)
            && !facts.disabled
            && let Some(restraint) = element.restraint().await?
        {
            let seen = match restraint {
                Restraint::Inert => "the page has switched it off",
                Restraint::BehindDialog => "it is behind a dialog",
                Restraint::TakesNoClicks => {
                    "it does not take clicks, but is not marked as disabled"
                }
            };
            // The others may still work by keyboard, or once the dialog is closed.
            let holds = state == State::Disabled && restraint == Restraint::Inert;
            return Ok(Observation::found_if(holds, seen).at([element]));
        }
        let observation = match (state, facts.ticked, facts.complaint) {
            (State::Visible, ..) if facts.is_broken => {
                Observation::absent("its picture did not load")
            }
            (State::Ticked | State::Unticked, ..) if facts.is_mixed => {
                Observation::absent("it is partly ticked")
            }
            (State::Enabled | State::Disabled, ..) => Observation::found_if(
                facts.disabled == (state == State::Disabled),
                if facts.disabled {
                    "it is disabled"
                } else {
                    "it is enabled"
                },
            ),
            (State::Ticked | State::Unticked, None, _) => {
                Observation::absent("it is not something that can be ticked")
            }
            (State::Ticked | State::Unticked, Some(ticked), _) => Observation::found_if(
                ticked == (state == State::Ticked),
                if ticked {
                    "it is ticked"
                } else {
                    "it is unticked"
                },
            ),
            (State::Invalid, _, None) => Observation::absent("it is not marked invalid"),
            (State::Invalid, _, Some(message)) if message.is_empty() => {
                Observation::found("the page marks it invalid")
            }
            (State::Invalid, _, Some(message)) => {
                Observation::found(format!("the browser says \"{message}\""))
            }
            (State::Visible | State::Gone, ..) => {
                Observation::found(format!("{} is visible", facts.label))
            }
        };
        Ok(observation.at([element]))
    }

    pub async fn has_value(&self, target: &Target, wanted: &str) -> Result<Observation, Early> {
        let element = self.one(target).await?;
        // Case matters here: an app that changes what was typed has changed the value.
        let spaced = |text: &str| excerpt(text, usize::MAX);
        let observation = match element.facts().await?.value {
            Some(value) => Observation::found_if(
                spaced(&value) == spaced(wanted),
                format!("its value is \"{}\"", excerpt(&value, 200)),
            ),
            None => Observation::absent("it is not something that has a value"),
        };
        Ok(observation.at([element]))
    }

    pub async fn count(
        &self,
        wanted: usize,
        kind: Kind,
        within: Option<&Target>,
    ) -> Result<Observation, Early> {
        let scope = match within {
            Some(target) => Some(self.one(target).await?),
            None => None,
        };
        let count = self.tab()?.count(scope.as_ref(), kind.word()).await?;
        Ok(Observation::found_if(
            count == wanted,
            format!("there {} {count}", if count == 1 { "is" } else { "are" }),
        )
        .of_place(scope))
    }

    /// The place's text. The reading ends if its number is blurred, cut off or covered.
    pub async fn text_with_a_number(&self, scope: &Scope) -> Result<(String, Exhibit), Early> {
        let (tab, place) = (self.tab()?, self.place(scope).await?);
        let text = match &place {
            Some(element) => self.content_of(element).await?,
            None => tab.text(None).await?,
        };
        let decimal_comma = self.locator.page.setup.decimal_comma();
        // With its sign and all around it, since a number is found only whole.
        let word = text
            .split([' ', '\n'])
            .find(|word| !numbers::numbers_in(word, decimal_comma).is_empty());
        if let Some(word) = word
            && let Some(sighting) = tab.find_text(place.as_ref(), word).await?
            && let Some(hindrance) = sighting.hindrance
        {
            return Err(Observation::hindered(hindrance, sighting.holders).into());
        }
        Ok((text, Exhibit::Elements(place.into_iter().collect())))
    }

    pub async fn looks(&self, target: &Target, recorded: &str) -> Result<Observation, Early> {
        let element = self.one(target).await?;
        let now = element.looks().await?;
        let seen = format!("it looks like \"{now}\"");
        Ok(Observation::found_if(now == recorded, seen).at([element]))
    }

    pub async fn title_is(&self, wanted: &str) -> Result<Observation, Early> {
        let title = self.tab()?.title().await?;
        let seen = format!("the title is \"{}\"", excerpt(&title, 200));
        Ok(Observation::found_if(words::same(&title, wanted), seen))
    }

    pub fn address_contains(&self, wanted: &str) -> Result<Observation, Early> {
        let address = self.tab()?.address();
        let found =
            address_holds(&address, wanted) || address_holds(&percent_decoded(&address), wanted);
        let seen = format!("the address is {}", excerpt(&address, 200));
        Ok(Observation::found_if(found, seen))
    }
}

/// Any part of the address, but never part of a number: `/orders/1` is not in `/orders/12`.
fn address_holds(address: &str, wanted: &str) -> bool {
    let (address, wanted) = (address.to_lowercase(), wanted.to_lowercase());
    let digit = |char: char| char.is_ascii_digit();
    !wanted.is_empty()
        && address.match_indices(&wanted).any(|(start, _)| {
            let cut_before = wanted.starts_with(digit) && address[..start].ends_with(digit);
            let cut_after =
                wanted.ends_with(digit) && address[start + wanted.len()..].starts_with(digit);
            !cut_before && !cut_after
        })
}
