//! Readings of the page as it is.

use std::sync::Arc;

use super::place::Place;
use super::{Cause, Early, Observation};
use crate::browser::{Element, Restraint, Sighting, Tab};
use crate::steps::{Expected, State, Target};
use crate::text::excerpt;
use crate::text::quoting::{around, instead};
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
        self.only(self.locator.locate(target).await?).await
    }

    pub async fn only(&self, located: Located) -> Result<Element, Early> {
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

    /// With no target, on the whole page.
    pub async fn shows(
        &self,
        target: Option<&Target>,
        expected: &Expected,
    ) -> Result<Observation, Early> {
        let (tab, place) = match self.place(target).await? {
            Place::Region(region) => return self.region_shows(region, expected).await,
            place => (self.tab()?, place.container()),
        };
        let text = match expected {
            Expected::Text(_) => String::new(),
            Expected::TodaysDate | Expected::Date(_) => tab.text(place.as_ref()).await?,
        };
        let phrase = self.phrase_in(expected, &text)?;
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
            (State::InView | State::OutOfView, ..) => {
                let is_in_view = element.is_in_view().await?;
                if is_in_view && let Some(hindrance) = element.hindrance().await? {
                    return Ok(Observation::hindered(hindrance, vec![element]));
                }
                either(is_in_view, state == State::InView, "in view")
            }
            (State::Focused | State::Unfocused, ..) => either(
                element.states().await?.focused,
                state == State::Focused,
                "focused",
            ),
            (State::Selected | State::Unselected, ..) => match element.states().await?.selected {
                Some(is_selected) => either(is_selected, state == State::Selected, "selected"),
                None => Observation::unknown(
                    Cause::Ambiguous,
                    "the page does not mark whether it is selected",
                ),
            },
            (State::Expanded | State::Collapsed, ..) => match element.states().await?.expanded {
                Some(is_expanded) => either(is_expanded, state == State::Expanded, "expanded"),
                None => Observation::absent("it opens nothing, as far as the page says"),
            },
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

    pub async fn looks(&self, target: &Target, recorded: &str) -> Result<Observation, Early> {
        let element = self.one(target).await?;
        let now = element.looks().await?;
        let seen = crate::text::looks::compared(recorded, &now);
        Ok(Observation::found_if(now == recorded, seen).at([element]))
    }
}

/// For a state and its opposite.
fn either(is_so: bool, wanted: bool, state: &str) -> Observation {
    let not = if is_so { "" } else { "not " };
    Observation::found_if(is_so == wanted, format!("it is {not}{state}"))
}
