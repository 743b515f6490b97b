//! Writes down the shortest target that names one element alone, and will still name it in another run.

use super::forms::{Purpose, forms, kind_of};
use super::texts::{Staying, Texts};
use crate::browser::{Element, Level};
use crate::steps::{Kind, Naming, Position, Target, Text};
use crate::text::words;
use crate::walk::{Located, Locator, Stop};

/// Its locator matches whole names, as a replay will.
pub struct Namer<'a>(pub Locator<'a>);

/// What naming one element came to.
#[derive(Default)]
struct Found {
    alone: Option<Target>,
    /// By its place among the fewest others.
    by_place: Option<(usize, Target)>,
}

impl Namer<'_> {
    /// The target means this element, or one around it that says nothing more. The error tells the model what else to try.
    pub async fn name(&self, element: &Element, purpose: Purpose<'_>) -> Result<Target, Stop> {
        let levels = element.levels().await?;
        let is_bare_text = levels.first().is_some_and(|level| level.kind.is_none());
        let wrappers = levels
            .iter()
            .skip(1)
            .take_while(|level| level.says_the_same);
        let alike = match purpose {
            Purpose::Use => {
                let messages = wrappers.take_while(|it| kind_of(it) == Some(Kind::Message));
                messages.count().min(usize::from(is_bare_text))
            }
            Purpose::Read | Purpose::Search(_) | Purpose::ReadPart(_) => wrappers.count(),
        };
        // A message or cell that holds nothing else is the better name for bare text.
        let mut order: Vec<usize> = (0..=alike).collect();
        order.rotate_left(usize::from(is_bare_text && alike > 0));

        let mut by_place = None;
        for worst in [Staying::Likely, Staying::Icon] {
            for &at in &order {
                let found = self.name_level(&levels[at..], purpose, worst).await?;
                if let Some(target) = found.alone {
                    return Ok(target);
                }
                by_place = by_place.or(found.by_place.map(|(_, target)| target));
            }
            let is_a_value = purpose != Purpose::Use || !levels[0].is_control;
            if worst == Staying::Likely
                && is_a_value
                && let Some(target) = self.as_a_value(&levels, alike, purpose).await?
            {
                return Ok(target);
            }
        }
        // A field with no label has only its value and its place, so there is nothing else to pick.
        let is_unlabelled = levels
            .first()
            .is_some_and(|it| matches!(kind_of(it), Some(Kind::Field | Kind::Dropdown)));
        match by_place {
            Some(field) if is_unlabelled => Ok(field),
            Some(twin) if twin.naming != Naming::Any && purpose == Purpose::Use => Ok(twin),
            by_place => Err(self.advice(&levels, by_place, purpose).await?),
        }
    }

    /// Whether the words that a model chose for the element will last.
    pub async fn lasts(
        &self,
        words: &Text,
        element: &Element,
        worst: Staying,
    ) -> Result<bool, Stop> {
        let (levels, filled) = (element.levels().await?, self.0.values.filled(&words.0));
        let names = levels.iter().take(1).flat_map(|level| &level.names);
        let mut same = names.filter(|name| words::same(&name.text, &filled));
        Ok(!same.next().is_some_and(|name| name.is_passing)
            && Texts(self.0).staying(words) <= worst)
    }

    async fn advice(
        &self,
        levels: &[Level],
        by_place: Option<Target>,
        purpose: Purpose<'_>,
    ) -> Result<Stop, Stop> {
        let mut ways = Vec::new();
        if purpose != Purpose::Use {
            for outer in 1..levels.len() {
                let found = self.name_level(&levels[outer..], purpose, Staying::Numbered);
                if let Some(holder) = found.await?.alone {
                    ways.push(format!(
                        "{holder}, which holds more; the first, second or last number in it"
                    ));
                    break;
                }
            }
            ways.push("the value after \"LABEL\"; the word after \"TEXT\"; the page, if it does not matter where".to_owned());
        }
        ways.extend(by_place.map(|it| format!("{it}, if its place is what tells it apart")));
        ways.push("words of your own, such as its tooltip or the text beside it".to_owned());
        Ok(Stop::Lost(format!(
            "that element has no name that would last. Pick again: {}",
            ways.join("; ")
        )))
    }

    /// By its column and row, or by its label. The first `alike` holders say nothing more than it does.
    async fn as_a_value(
        &self,
        levels: &[Level],
        alike: usize,
        purpose: Purpose<'_>,
    ) -> Result<Option<Target>, Stop> {
        if let Some(at) = (0..=alike).find(|at| levels[*at].header.is_some()) {
            return self.by_header(&levels[at..], purpose).await;
        }
        // What stands before a button is not its label.
        if kind_of(&levels[0]) == Some(Kind::Button) {
            return Ok(None);
        }
        let (level, texts) = (&levels[0], Texts(self.0));
        let labels = level
            .labels
            .iter()
            .map(|it| texts.generalize(&Text::literal(it)));
        let labels: Vec<Text> = labels
            .filter(|it| texts.staying(it) == Staying::Likely)
            .collect();
        if labels.is_empty() {
            return Ok(None);
        }
        let scopes = self.scopes(&levels[1..], purpose).await?;
        for label in labels {
            // A label and its value may pass for an item, which tells nothing more.
            let is_by_the_label = |scope: &Target| {
                scope
                    .words()
                    .is_some_and(|it| words::holds(&it.0, &label.0))
            };
            let mut scopes = scopes.clone();
            scopes.retain(|(scope, _)| !is_by_the_label(scope));
            for within in in_order_of_scope(&scopes, is_in_a_record(levels)) {
                let target = Target {
                    within: within.map(|(scope, _)| Box::new(scope.clone())),
                    ..Target::of(Naming::ValueAfter(label.clone()))
                };
                if self.is_value_of(&target, &level.element, purpose).await? {
                    return Ok(Some(target));
                }
            }
        }
        Ok(None)
    }

    /// Whether the labelled value is the element, or is the part of its line that is searched for.
    async fn is_value_of(
        &self,
        target: &Target,
        element: &Element,
        purpose: Purpose<'_>,
    ) -> Result<bool, Stop> {
        let Ok(region) = self.0.locate_region(target).await? else {
            return Ok(false);
        };
        let value: String = region.passages.iter().map(|it| it.content()).collect();
        if !region.keep(vec![element.clone()]).await?.is_empty() {
            return Ok(words::same(&value, element.passage().await?.content()));
        }
        let in_its_line = region.anchor == *element || region.container == *element;
        Ok(in_its_line
            && matches!(purpose, Purpose::Search(Some(sought)) if words::holds(&value, sought)))
    }

    async fn by_header(
        &self,
        levels: &[Level],
        purpose: Purpose<'_>,
    ) -> Result<Option<Target>, Stop> {
        let [cell, outer @ ..] = levels else {
            return Ok(None);
        };
        let header = Text::literal(cell.header.as_deref().unwrap_or_default());
        let header = Texts(self.0).generalize(&header);
        if Texts(self.0).staying(&header) > Staying::Numbered {
            return Ok(None);
        }
        let own = cell.element.passage().await?.text;
        let purpose = match purpose {
            Purpose::Search(Some(_)) => Purpose::Search(Some(&own)),
            _ => Purpose::ReadPart(&own),
        };
        let Some(row) = self
            .name_level(outer, purpose, Staying::Numbered)
            .await?
            .alone
        else {
            return Ok(None);
        };
        let target = Target {
            kind: Some(Kind::Cell),
            within: Some(Box::new(row)),
            ..Target::of(Naming::Named(header))
        };
        let located = self.0.locate(&target).await?;
        Ok(matches!(located, Located::One(found) if found == cell.element).then_some(target))
    }

    /// Names the first of the levels, in no way that is less likely to last than `worst`.
    async fn name_level(
        &self,
        levels: &[Level],
        purpose: Purpose<'_>,
        worst: Staying,
    ) -> Result<Found, Stop> {
        let mut found = Found::default();
        let Some((level, outer)) = levels.split_first() else {
            return Ok(found);
        };
        let mut forms = forms(Texts(self.0), level, purpose);
        forms.retain(|(staying, _)| *staying <= worst);
        if forms.is_empty() {
            return Ok(found);
        }
        let scopes = self.scopes(outer, purpose).await?;
        // What is read in one record must not be found in another.
        let needs_a_scope = purpose != Purpose::Use && is_in_a_record(levels);
        for (_, form) in &forms {
            for scope in in_order_of_scope(&scopes, needs_a_scope) {
                let matches = self.0.matches(form, scope.map(|(_, it)| it)).await?;
                let Some(place) = matches.iter().position(|each| *each == level.element) else {
                    continue;
                };
                let mut target = Target {
                    within: scope.map(|(scope, _)| Box::new(scope.clone())),
                    ..form.clone()
                };
                if matches.len() == 1 {
                    found.alone = Some(target);
                    return Ok(found);
                }
                target.position = Some(Position::Nth(place + 1));
                let rank = |rivals: usize, target: &Target| (target.naming == Naming::Any, rivals);
                let is_better = |(rivals, other): &(usize, Target)| {
                    rank(matches.len(), &target) < rank(*rivals, other)
                };
                if found.by_place.as_ref().is_none_or(is_better) {
                    found.by_place = Some((matches.len(), target));
                }
            }
        }
        Ok(found)
    }

    /// Those of the holders that lasting words single out, innermost first.
    async fn scopes(
        &self,
        holders: &[Level],
        purpose: Purpose<'_>,
    ) -> Result<Vec<(Target, Element)>, Stop> {
        let purpose = match purpose {
            Purpose::Use => Purpose::Read,
            other => other,
        };
        let mut scopes = Vec::new();
        for holder in holders.iter().filter(|it| kind_of(it) != Some(Kind::Cell)) {
            for (staying, form) in forms(Texts(self.0), holder, purpose) {
                let is_circular = matches!((&form.naming, purpose), (Naming::Named(name), Purpose::Search(Some(sought))) if words::same(&name.0, sought));
                if staying == Staying::Likely
                    && !is_circular
                    && self.0.matches(&form, None).await? == [holder.element.clone()]
                {
                    scopes.push((form, holder.element.clone()));
                    break;
                }
            }
        }
        Ok(scopes)
    }
}

fn is_in_a_record(levels: &[Level]) -> bool {
    let is_a_record = |it: &Level| matches!(kind_of(it), Some(Kind::Row | Kind::Item));
    (levels.iter().skip(1)).any(|level| is_a_record(level) && !level.says_the_same)
}

/// The scopes to try, where `None` is the whole page.
fn in_order_of_scope(
    scopes: &[(Target, Element)],
    record_first: bool,
) -> Vec<Option<&(Target, Element)>> {
    let is_first = |(scope, _): &&(Target, Element)| {
        record_first && matches!(scope.kind, Some(Kind::Row | Kind::Item))
    };
    let (first, later): (Vec<_>, Vec<_>) = scopes.iter().partition(is_first);
    let first = first.into_iter().map(Some).chain([None]);
    first.chain(later.into_iter().map(Some)).collect()
}
