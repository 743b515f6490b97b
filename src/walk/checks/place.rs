//! Reads a place on the page, whether it is an element, a column or part of a line.

use super::page::PageReader;
use super::value::Value;
use super::{Early, Exhibit, Observation, phrase_for};
use crate::browser::{Element, Hindrance, Passage, Region, Sighting};
use crate::steps::{Expected, Kind, Target};
use crate::text::quoting::{around, instead};
use crate::text::{numbers, words};
use crate::walk::{Located, Locator};

pub enum Place {
    Page,
    Element(Element),
    Region(Region),
}

impl Place {
    /// What holds all of it; `None` for the page.
    pub fn container(&self) -> Option<Element> {
        match self {
            Self::Page => None,
            Self::Element(element) => Some(element.clone()),
            Self::Region(region) => Some(region.container.clone()),
        }
    }

    /// The observation is about this place as a whole, which is marked.
    pub fn showing(&self, observation: Observation) -> Observation {
        let observation = observation.of_place(self.container());
        match self {
            Self::Region(region) => observation.at(marks_of(region)),
            _ => observation,
        }
    }
}

fn marks_of(region: &Region) -> Vec<Element> {
    let others = region.elements().filter(|each| **each != region.anchor);
    std::iter::once(&region.anchor)
        .chain(others)
        .cloned()
        .collect()
}

impl PageReader<'_> {
    /// The reading ends if there is no such place, or several.
    pub async fn place(&self, target: Option<&Target>) -> Result<Place, Early> {
        let Some(target) = target else {
            return Ok(Place::Page);
        };
        if target.is_a_region() {
            return match self.locator.locate_region(target).await? {
                Ok(region) => Ok(Place::Region(region)),
                Err(located) => self.only(located).await.map(Place::Element),
            };
        }
        // To click, `the "Status" cell` is the header; to read, it is what stands below.
        if target.kind == Some(Kind::Cell) && target.position.is_none() {
            let scope = match target.within.as_deref() {
                Some(within) => Some(self.one(within).await?),
                None => None,
            };
            match self.locator.cells_by_header(target, scope.as_ref()).await? {
                Some(cells) if cells.len() > 1 => {
                    let several = Located::Several(target.clone(), cells);
                    return self.only(several).await.map(Place::Element);
                }
                Some(mut cells) => return Ok(Place::Element(cells.remove(0))),
                None => {}
            }
        }
        self.one(target).await.map(Place::Element)
    }

    pub async fn is_a_field(&self, target: &Target) -> Result<bool, Early> {
        Ok(match self.place(Some(target)).await? {
            Place::Element(element) => {
                self.value_held_by(&element).await?.is_some()
                    || !element.passage().await?.held.is_empty()
            }
            Place::Region(region) => region.passages.iter().any(|each| !each.held.is_empty()),
            Place::Page => false,
        })
    }

    async fn value_held_by(&self, element: &Element) -> Result<Option<String>, Early> {
        let facts = element.facts().await?;
        Ok(facts.value.filter(|_| facts.is_control))
    }

    /// A field's value, or any other place's text.
    pub async fn text_of(&self, target: &Target) -> Result<Value, Early> {
        let place = self.place(Some(target)).await?;
        let value = match &place {
            Place::Page => Value::words(self.tab()?.text(None).await?),
            Place::Element(element) => match self.value_held_by(element).await? {
                Some(held) => Value {
                    hindrance: element.hindrance().await?,
                    ..Value::words(held)
                },
                None => Value {
                    hindrance: element.text_hindrance().await?,
                    ..Value::words(element.passage().await?.content())
                },
            },
            Place::Region(region) => {
                let lines: Vec<&str> = region.passages.iter().map(Passage::content).collect();
                let value = Value {
                    hindrance: region.hindrance,
                    place: place.container(),
                    ..Value::words(lines.join("\n"))
                };
                return Ok(value.shown_by(Exhibit::Elements(marks_of(region))));
            }
        };
        Ok(value.of_place(place.container()))
    }

    /// What keeps a person from reading the one number in a text that was read on the page.
    pub async fn hindrance_to_number(&self, whole: &Value) -> Result<Option<Hindrance>, Early> {
        // With its sign and all around it, since a number is found only whole.
        let mut lines = whole.text.split(['\n', '\t']);
        let has_a_number = |text: &&str| !numbers::spans_in(text).is_empty();
        let line = lines.find(has_a_number).unwrap_or_default();
        let word = line.split(' ').find(has_a_number);
        for phrase in word.into_iter().chain([line]) {
            if let Some(sighting) = self.tab()?.find_text(whole.place.as_ref(), phrase).await? {
                return Ok(sighting.hindrance);
            }
        }
        Ok(None)
    }

    pub fn phrase_in(&self, expected: &Expected, text: &str) -> Result<String, Early> {
        let Locator { page, values, .. } = self.locator;
        phrase_for(expected, text, values, page.setup.locale())
    }

    /// Where the passage shows what is expected, if it does.
    pub async fn sighting_in(
        &self,
        passage: &Passage,
        expected: &Expected,
    ) -> Result<Option<Sighting>, Early> {
        let phrase = self.phrase_in(expected, &passage.text)?;
        if !words::holds(&passage.text, &phrase) {
            return Ok(None);
        }
        let line = around(&passage.text, &phrase);
        for element in &passage.elements {
            if let Some(sighting) = self.tab()?.find_text(Some(element), &phrase).await? {
                return Ok(Some(Sighting { line, ..sighting }));
            }
        }
        Ok(Some(Sighting {
            holders: Vec::new(),
            line,
            hindrance: None,
        }))
    }

    pub async fn region_shows(
        &self,
        region: Region,
        expected: &Expected,
    ) -> Result<Observation, Early> {
        let mut hindered = None;
        for passage in &region.passages {
            let Some(mut sighting) = self.sighting_in(passage, expected).await? else {
                continue;
            };
            if sighting.holders.is_empty() {
                (sighting.holders, sighting.hindrance) = (marks_of(&region), region.hindrance);
            }
            match sighting.hindrance {
                Some(hindrance) => {
                    hindered = Some(Observation::hindered(hindrance, sighting.holders))
                }
                None => {
                    let seen = format!("it says \"{}\"", sighting.line);
                    return Ok(Observation::found(seen).at(sighting.holders));
                }
            }
        }
        let lines: Vec<&str> = region
            .passages
            .iter()
            .map(|each| each.text.as_str())
            .collect();
        let text = lines.join("\n");
        let seen = instead(&text, &self.phrase_in(expected, &text)?);
        Ok(hindered.unwrap_or_else(|| Place::Region(region).showing(Observation::absent(seen))))
    }
}
