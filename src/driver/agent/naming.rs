//! Writes down the shortest target that names one element alone, and will still name it in another run.

use std::sync::LazyLock;

use regex::Regex;

use crate::basics::pattern;
use crate::browser::{Element, Level};
use crate::steps::{Kind, Naming, Position, Target, Text};
use crate::text::words;
use crate::walk::{Locator, Stop, Values};

const LONGEST_NAME: usize = 70;

/// What the target is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose<'a> {
    /// To act on the element, or check its state: its own words may name it.
    Use,
    /// To read what it says, which therefore cannot be its name.
    Read,
    /// To look for text in it, so an element that holds it will do. With the text, if it should be there.
    Search(Option<&'a Text>),
}

/// How likely a way of naming is to last, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Staying {
    Likely,
    /// It has a small number, which may be a count; or it only says what is being checked.
    Doubtful,
    /// It comes from the markup, and means little to a reader.
    Obscure,
    /// A reference number, token or date.
    Generated,
}

/// Long numbers, mixes of letters and digits, and dates.
static GENERATED: LazyLock<Regex> = LazyLock::new(|| {
    let month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
    let token = r"\S*[0-9]{3}\S*|\b(?:[a-z]+[0-9]+[a-z]+[0-9a-z]{2}|[0-9]+[a-z]+[0-9])\w*";
    let date = format!(
        r"\b[0-9]{{1,2}}\S*\s{month}\b|\b{month}\.? [0-9]{{1,2}}\b|[0-9]+/[0-9]+/[0-9]+|\S+ \S+ ago\b"
    );
    pattern(&format!("(?i){token}|{date}"))
});

/// Its locator matches whole names, as a replay will.
pub struct Namer<'a>(pub Locator<'a>);

impl Namer<'_> {
    /// `None` if nothing lasting singles it out.
    pub(super) async fn name(
        &self,
        element: &Element,
        purpose: Purpose<'_>,
    ) -> Result<Option<Target>, Stop> {
        let levels = element.levels().await?;
        let is_bare_text = levels.first().is_some_and(|level| level.kind.is_none());
        match purpose {
            Purpose::Search(_) => {
                for outer in usize::from(is_bare_text)..levels.len() {
                    if let Some(target) = self.name_level(&levels[outer..], purpose).await? {
                        return Ok(Some(target));
                    }
                }
                Ok(None)
            }
            // A cell or message that holds nothing else is the better name for its text.
            _ if is_bare_text
                && levels.get(1).is_some_and(|outer| {
                    outer.texts == levels[0].texts
                        && (purpose == Purpose::Read || outer.kind.as_deref() == Some("message"))
                }) =>
            {
                self.name_level(&levels[1..], purpose).await
            }
            _ => self.name_level(&levels, purpose).await,
        }
    }

    async fn name_level(
        &self,
        levels: &[Level],
        purpose: Purpose<'_>,
    ) -> Result<Option<Target>, Stop> {
        let Some((level, outer)) = levels.split_first() else {
            return Ok(None);
        };
        let is_search = matches!(purpose, Purpose::Search(_));
        let is_cell = |level: &Level| level.kind.as_deref() == Some("cell");
        // Columns move more often than rows lose their words, so a search takes in the row.
        if is_search && is_cell(level) {
            return Ok(None);
        }
        let mut forms = self.forms(level, purpose);
        forms.retain(|(staying, _)| !is_search || *staying < Staying::Obscure);
        let mut scopes = None;
        let mut placed: Option<(usize, Target)> = None;
        for (_, form) in &forms {
            let everywhere = self.0.matches(form, None).await?;
            if everywhere == [level.element.clone()] {
                return Ok(Some(form.clone()));
            }
            if scopes.is_none() {
                scopes = Some(
                    self.scopes(
                        outer.iter().filter(|holder| !is_cell(holder)).collect(),
                        purpose,
                    )
                    .await?,
                );
            }
            let mut tries = vec![(None, everywhere)];
            for (scope, element) in scopes.iter().flatten() {
                tries.push((
                    Some(Box::new(scope.clone())),
                    self.0.matches(form, Some(element)).await?,
                ));
            }
            for (within, found) in tries {
                let Some(place) = found.iter().position(|each| *each == level.element) else {
                    continue;
                };
                let target = Target {
                    within,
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
        Ok(placed.filter(|_| !is_search).map(|(_, target)| target))
    }

    /// Those of the holders that lasting words single out, innermost first.
    async fn scopes(
        &self,
        holders: Vec<&Level>,
        purpose: Purpose<'_>,
    ) -> Result<Vec<(Target, Element)>, Stop> {
        let purpose = if purpose == Purpose::Use {
            Purpose::Read
        } else {
            purpose
        };
        let mut scopes = Vec::new();
        for holder in holders {
            for (_, form) in self
                .forms(holder, purpose)
                .into_iter()
                .filter(|(staying, _)| *staying == Staying::Likely)
            {
                if self.0.matches(&form, None).await? == [holder.element.clone()] {
                    scopes.push((form, holder.element.clone()));
                    break;
                }
            }
        }
        Ok(scopes)
    }

    /// The ways to call one element, best first.
    fn forms(&self, level: &Level, purpose: Purpose<'_>) -> Vec<(Staying, Target)> {
        let kind = level.kind.as_deref().and_then(Kind::from_word);
        let is_record = matches!(kind, Some(Kind::Row | Kind::Item));
        let has_parts = level.texts.len() > 1;
        let sought = match purpose {
            Purpose::Search(Some(text)) => {
                self.0.values.expand(text).ok().map(|value| (text, value))
            }
            _ => None,
        };
        let mut forms: Vec<(Staying, Naming)> = Vec::new();
        for name in &level.names {
            if !name.is_content || (purpose == Purpose::Use && !(is_record && has_parts)) {
                let (staying, text) = self.staying(name.text.trim_end_matches([' ', '*', ':']));
                forms.push((
                    if name.is_markup {
                        staying.max(Staying::Obscure)
                    } else {
                        staying
                    },
                    Naming::Named(text),
                ));
            }
        }
        if let Some(kind) = kind {
            let is_one_of_many = level.is_control
                || is_record
                || matches!(kind, Kind::Section | Kind::Cell | Kind::List);
            if !is_one_of_many {
                forms.push((Staying::Likely, Naming::Any));
            }
            if (is_record && (has_parts || sought.is_none()))
                || (purpose == Purpose::Use && has_parts)
            {
                let others = level.texts.iter().filter(|text| {
                    sought
                        .as_ref()
                        .is_none_or(|(_, value)| !words::holds(text, value))
                });
                let mut held: Vec<(Staying, Text)> =
                    others.map(|text| self.staying(text)).collect();
                // What the test made is surely its own; after that, a record's first words say what it is.
                held.sort_by_key(|(staying, text)| (*staying, text.placeholders().is_empty()));
                forms.extend(
                    held.into_iter()
                        .take(3)
                        .map(|(staying, text)| (staying, Naming::Holding(text))),
                );
            }
            forms.extend(
                sought
                    .filter(|_| kind != Kind::Section)
                    .map(|(text, _)| (Staying::Doubtful, Naming::Holding(text.clone()))),
            );
            if is_one_of_many {
                forms.push((Staying::Obscure, Naming::Any));
            }
        }
        forms.retain(|(staying, naming)| {
            *staying != Staying::Generated && *naming != Naming::Named(Text::literal(""))
        });
        forms.sort_by_key(|(staying, _)| *staying);
        forms
            .into_iter()
            .map(|(staying, naming)| {
                (
                    staying,
                    Target {
                        position: None,
                        kind,
                        naming,
                        within: None,
                    },
                )
            })
            .collect()
    }

    /// How likely the text is to be the same in another run, and the text with this run's values as placeholders.
    fn staying(&self, text: &str) -> (Staying, Text) {
        let general = self.0.values.generalize(&Text::literal(text));
        let staying = if general.0.chars().count() > LONGEST_NAME
            || generated_part(&general, self.0.values).is_some()
        {
            Staying::Generated
        } else if fixed_part(&general).contains(|char: char| char.is_ascii_digit())
            && !words::holds(&self.0.values.wording, text)
        {
            Staying::Doubtful
        } else {
            Staying::Likely
        };
        (staying, general)
    }
}

/// A number, token or date in the text that the test did not give.
pub(super) fn generated_part(text: &Text, values: &Values) -> Option<String> {
    let (fixed, given) = (fixed_part(text), words::fold(&values.wording));
    let mut parts = GENERATED.find_iter(&fixed).map(|part| {
        part.as_str()
            .trim_matches(|char: char| !char.is_alphanumeric())
    });
    parts
        .find(|part| !given.contains(&words::fold(part)))
        .map(str::to_owned)
}

fn fixed_part(text: &Text) -> String {
    text.expand(&|_| Some(" ".to_owned())).unwrap_or_default()
}
