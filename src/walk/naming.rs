//! Writes down the shortest target that names one element alone, and will still name it in another run.

use std::sync::LazyLock;

use regex::Regex;

use super::{Matching, Stop, Walk, words};
use crate::browser::{Element, Level};
use crate::steps::{Kind, Naming, Position, Target, Text};

const LONGEST_NAME: usize = 70;

/// What the target is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// To act on the element, or check its state: its own words may name it.
    Use,
    /// To read what it says, which therefore cannot be its name.
    Read,
    /// To look for text in it; an element that holds it will do.
    Search,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Staying {
    /// The test itself says it.
    Given,
    Likely,
    /// It has a small number, which may be a count.
    Doubtful,
    /// A reference number, token or date.
    Generated,
}

/// Long numbers, mixes of letters and digits, and dates.
static GENERATED: LazyLock<Regex> = LazyLock::new(|| {
    let month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
    Regex::new(&format!(r"(?i)\S*[0-9]{{3}}\S*|\b(?:[a-z]+[0-9]+[a-z]+[0-9a-z]{{2}}|[0-9]+[a-z]+[0-9])\w*|\b[0-9]{{1,2}}\S*\s{month}\b|\b{month}\.? [0-9]{{1,2}}\b|[0-9]+/[0-9]+/[0-9]+|\S+ \S+ ago\b"))
        .expect("the pattern is valid")
});

impl Walk {
    /// `None` if nothing lasting singles it out.
    pub(super) async fn name(
        &self,
        element: &Element,
        purpose: Purpose,
    ) -> Result<Option<Target>, Stop> {
        let levels = element.levels().await?;
        let bare_text = levels.first().is_some_and(|level| level.kind.is_none());
        match purpose {
            Purpose::Search if bare_text => {
                for outer in 1..levels.len() {
                    let is_cell = levels[outer].kind.as_deref() == Some("cell");
                    if let Some(target) = self
                        .name_level(&levels[outer..], Purpose::Read, is_cell)
                        .await?
                    {
                        return Ok(Some(target));
                    }
                }
                self.name_level(&levels, Purpose::Read, false).await
            }
            Purpose::Read
                if bare_text
                    && levels
                        .get(1)
                        .is_some_and(|outer| outer.texts == levels[0].texts) =>
            {
                self.name_level(&levels[1..], purpose, true).await
            }
            _ => self.name_level(&levels, purpose, true).await,
        }
    }

    async fn name_level(
        &self,
        levels: &[Level],
        purpose: Purpose,
        by_position: bool,
    ) -> Result<Option<Target>, Stop> {
        let Some((level, outer)) = levels.split_first() else {
            return Ok(None);
        };
        let forms = self.forms(level, purpose);
        // "The cell with 3" means nothing without its row.
        let needs_scope = level.kind.as_deref() == Some("cell") && purpose != Purpose::Use;
        let mut scopes: Vec<Option<(Target, &Element)>> =
            if needs_scope { Vec::new() } else { vec![None] };
        for (_, form) in forms
            .iter()
            .filter(|(staying, _)| !needs_scope && *staying <= Staying::Likely)
            .take(1)
        {
            if self.matches(form, None, Matching::Whole).await? == [level.element.clone()] {
                return Ok(Some(form.clone()));
            }
        }
        for holder in outer
            .iter()
            .filter(|holder| holder.kind.as_deref() != Some("cell"))
        {
            for (_, form) in self
                .forms(holder, Purpose::Read)
                .into_iter()
                .filter(|(staying, _)| *staying <= Staying::Likely)
            {
                if self.matches(&form, None, Matching::Whole).await? == [holder.element.clone()] {
                    scopes.push(Some((form, &holder.element)));
                    break;
                }
            }
        }
        let mut placed: Option<(usize, Target)> = None;
        for (_, form) in &forms {
            for scope in &scopes {
                let found = self
                    .matches(
                        form,
                        scope.as_ref().map(|(_, element)| *element),
                        Matching::Whole,
                    )
                    .await?;
                let Some(place) = found.iter().position(|each| *each == level.element) else {
                    continue;
                };
                let target = Target {
                    within: scope.as_ref().map(|(target, _)| Box::new(target.clone())),
                    ..form.clone()
                };
                if found.len() == 1 {
                    return Ok(Some(target));
                }
                if placed
                    .as_ref()
                    .is_none_or(|(rivals, _)| found.len() < *rivals)
                {
                    placed = Some((
                        found.len(),
                        Target {
                            position: Some(Position::Nth(place + 1)),
                            ..target
                        },
                    ));
                }
            }
        }
        Ok(placed.filter(|_| by_position).map(|(_, target)| target))
    }

    /// The ways to call one element, best first.
    fn forms(&self, level: &Level, purpose: Purpose) -> Vec<(Staying, Target)> {
        let kind = level.kind.as_deref().and_then(Kind::from_word);
        let form = |naming| Target {
            position: None,
            kind,
            naming,
            within: None,
        };
        let is_record = matches!(kind, Some(Kind::Row | Kind::Item));
        let names = level.names.iter().filter(|name| {
            !name.is_content || (purpose == Purpose::Use && !(is_record && level.texts.len() > 1))
        });
        let mut forms: Vec<(Staying, Target)> = names
            .map(|name| self.staying(&name.text))
            .map(|(staying, text)| (staying.max(Staying::Likely), form(Naming::Named(text))))
            .collect();
        if kind.is_some() {
            let mut held: Vec<(Staying, Text)> =
                level.texts.iter().map(|text| self.staying(text)).collect();
            // Only a record is known by any of its words; anything else, by those that the test gave.
            held.retain(|(staying, _)| {
                is_record
                    || (purpose == Purpose::Use && level.texts.len() > 1)
                    || (*staying == Staying::Given
                        && level.texts.len() > 1
                        && kind == Some(Kind::Section))
            });
            held.sort_by_key(|(staying, text)| (*staying, text.placeholders().is_empty()));
            let holding = held
                .into_iter()
                .take(4)
                .map(|(staying, text)| (staying.max(Staying::Likely), form(Naming::Holding(text))));
            let any = (
                if level.is_control || is_record || kind == Some(Kind::Section) {
                    Staying::Doubtful
                } else {
                    Staying::Likely
                },
                form(Naming::Any),
            );
            if level.is_control || is_record {
                forms.extend(holding.chain([any]));
            } else {
                forms.extend([any].into_iter().chain(holding));
            }
        }
        forms.retain(|(staying, _)| *staying != Staying::Generated);
        forms.sort_by_key(|(staying, _)| *staying);
        forms
    }

    /// How likely the text is to be the same in another run, and the text with this run's values as placeholders.
    fn staying(&self, text: &str) -> (Staying, Text) {
        let general = self.variables.generalize(&Text::literal(text));
        let fixed = general
            .expand(&|_| Some(" ".to_owned()))
            .unwrap_or_default();
        let staying = if text.chars().count() > LONGEST_NAME
            || self.generated_part(&general).is_some()
        {
            Staying::Generated
        } else if !general.placeholders().is_empty() || words::holds(&self.variables.wording, text)
        {
            Staying::Given
        } else if fixed.contains(|char: char| char.is_ascii_digit()) {
            Staying::Doubtful
        } else {
            Staying::Likely
        };
        (staying, general)
    }

    /// A number, token or date in the text that the test did not give.
    pub(super) fn generated_part(&self, text: &Text) -> Option<String> {
        let fixed = text.expand(&|_| Some(" ".to_owned())).unwrap_or_default();
        let parts = GENERATED.find_iter(&fixed).map(|part| {
            part.as_str()
                .trim_matches(|char: char| !char.is_alphanumeric())
        });
        parts
            .into_iter()
            .find(|part| !words::fold(&self.variables.wording).contains(&words::fold(part)))
            .map(str::to_owned)
    }
}
