//! Looks on the page for a fix. It changes nothing there.

use super::fix::{Cards, Fix, other_shapes};
use super::identity::{the_same, way_to_close};
use super::rules::OwnWords;
use crate::browser::{Candidate, Element, Level, Need, Reach};
use crate::driver::agent::lasting_name;
use crate::steps::{Action, Kind, Memory, Naming, Step, Target, Traits};
use crate::walk::{Located, Locator, Stop};

/// How many menus are opened on the chance that they draw a lost control only then.
const MOST_MENUS_TRIED: usize = 3;

pub struct Search<'a> {
    pub locator: Locator<'a>,
    pub memory: &'a Memory,
    pub own_words: &'a OwnWords,
}

/// A target or container that is not on the page, or is there several times.
pub struct Lost {
    pub target: Target,
    pub scope: Option<Element>,
    pub is_ambiguous: bool,
}

impl Search<'_> {
    /// Whether it was a table's row of a label and its value, and no table is left. What now passes for
    /// that row may be anything with the label's word, such as a field.
    pub async fn has_lost_its_table(&self, target: &Target) -> Result<bool, Stop> {
        let was = self
            .memory
            .get(&(self.locator.page.lasting_path(), target.to_string()));
        Ok(was.is_some_and(|was| was.kind == "row" && was.of == 2)
            && self.locator.page.tab()?.count(None, "table").await? == 0)
    }

    pub async fn lost(&self, target: &Target) -> Result<Option<Lost>, Stop> {
        if target.within.is_none() && self.has_lost_its_table(target).await? {
            let (target, scope, is_ambiguous) = (target.clone(), None, false);
            return Ok(Some(Lost {
                target,
                scope,
                is_ambiguous,
            }));
        }
        Ok(match self.locator.locate(target).await? {
            Located::One(_) => None,
            Located::Missing { target, scope } => Some(Lost {
                target,
                scope,
                is_ambiguous: false,
            }),
            Located::Several(target, _) => Some(Lost {
                scope: self.element(target.within.as_deref()).await?,
                target,
                is_ambiguous: true,
            }),
        })
    }

    async fn element(&self, target: Option<&Target>) -> Result<Option<Element>, Stop> {
        let Some(target) = target else {
            return Ok(None);
        };
        Ok(match self.locator.locate(target).await? {
            Located::One(element) => Some(element),
            Located::Missing { .. } | Located::Several(..) => None,
        })
    }

    /// Whether it is there, and nothing is in its way.
    pub async fn is_in_reach(&self, target: &Target) -> Result<bool, Stop> {
        Ok(match self.element(Some(target)).await? {
            Some(element) => matches!(element.reach(Need::default()).await?, Reach::Point(_)),
            None => false,
        })
    }

    /// Whether `new` was on the page beside `old` when that was recorded, and so is something else.
    pub fn was_beside(&self, old: &Target, new: &Target) -> bool {
        let was = self
            .memory
            .get(&(self.locator.page.lasting_path(), old.to_string()));
        was.zip(new.words())
            .is_some_and(|(was, name)| was.beside.contains(&name.0))
    }

    pub async fn is_a_missing_record(&self, lost: &Lost) -> bool {
        let (Naming::Holding(words), Ok(tab)) = (&lost.target.naming, self.locator.page.tab())
        else {
            return false;
        };
        // Its words are nowhere, so it has not merely taken another shape.
        let filled = self.locator.values.filled(&words.0);
        self.own_words.pick_a_record_by(&words.0)
            && tab
                .find_text(None, &filled)
                .await
                .is_ok_and(|it| it.is_none())
    }

    /// A name by its place would stand for whatever comes there.
    pub async fn name(&self, element: &Element) -> Option<Target> {
        let name = lasting_name(self.locator, element).await.ok();
        name.filter(|name| name.levels().all(|level| level.position.is_none()))
    }

    /// The element that the target means, or else one that holds its words.
    async fn drawn(&self, target: &Target) -> Result<Option<Element>, Stop> {
        let element = self.element(Some(target)).await?;
        let (None, None, Some(words)) = (&element, target.kind, target.words()) else {
            return Ok(element);
        };
        let (tab, words) = (self.locator.page.tab()?, self.locator.values.expand(words)?);
        let sighting = tab.find_text(None, &words).await?;
        Ok(sighting.and_then(|sighting| sighting.holders.into_iter().next()))
    }

    pub async fn dialog_over(&self, target: &Target) -> Result<Option<Fix>, Stop> {
        let Some(element) = self.drawn(target).await? else {
            return Ok(None);
        };
        let Some(dialog) = element.interruption().await? else {
            return Ok(None);
        };
        let buttons: Vec<_> = dialog.buttons.iter().map(|(_, button)| button).collect();
        let Some(at) = way_to_close(&dialog.text, dialog.is_alert, &buttons) else {
            return Ok(None);
        };
        let element = &dialog.buttons[at].0;
        let Some(mut button) = self.name(element).await else {
            return Ok(None);
        };
        // So that the step closes this dialog in later runs, and no other.
        let levels = element.levels().await?;
        let holder = levels
            .iter()
            .find(|level| level.kind.as_deref() == Some("dialog"));
        if let Some(holder) = holder.filter(|_| button.within.is_none()) {
            button.within = self.name(&holder.element).await.map(Box::new);
        }
        Ok(Some(Fix::CloseDialog { button }))
    }

    /// `steps` are those that need the target.
    pub async fn stand_in(&self, lost: &Lost, steps: &[Step]) -> Result<Option<Fix>, Stop> {
        let key = (self.locator.page.lasting_path(), lost.target.to_string());
        let was = self.memory.get(&key);
        let old = lost.target.clone();
        if let Some(new) = self.renamed(lost, was).await? {
            return Ok(Some(Fix::Retarget { old, new }));
        }
        // While a table is there, a row that is missing from it is missing.
        let is_of_a_table = matches!(old.kind, Some(Kind::Table | Kind::Row | Kind::Cell));
        let tab = self.locator.page.tab()?;
        if lost.is_ambiguous || is_of_a_table && tab.count(lost.scope.as_ref(), "table").await? > 0
        {
            return Ok(None);
        }
        if old.kind == Some(Kind::Table) {
            return Ok(self.cards(lost, was, steps).await?.map(Fix::Cards));
        }
        for new in other_shapes(&old, was.map(|was| was.of)) {
            if self.locator.is_there(&new).await {
                return Ok(Some(Fix::Retarget { old, new }));
            }
        }
        Ok(None)
    }

    async fn renamed(&self, lost: &Lost, was: Option<&Traits>) -> Result<Option<Target>, Stop> {
        let (Some(was), Naming::Named(name)) = (was, &lost.target.naming) else {
            return Ok(None);
        };
        if Kind::from_word(&was.kind).is_none() {
            return Ok(None);
        }
        let tab = self.locator.page.tab()?;
        let found = tab.candidates(lost.scope.as_ref(), &was.kind).await?;
        let lasting = |(_, each): &(Element, Candidate)| Candidate {
            name: self.locator.lasting_words(&each.name).0,
            disabled: each.disabled,
            traits: self.locator.lasting_traits(each.traits.clone()),
        };
        let candidates: Vec<Candidate> = found.iter().map(lasting).collect();
        let is_data = self.own_words.speak_of(&name.0);
        let same = the_same(&name.0, was, is_data, &candidates);
        // Checks of a table's rows must be restated with it, which is for `cards`.
        let same = same.filter(|at| was.kind != "table" || candidates[*at].traits.kind == "table");
        let Some((element, _)) = same.map(|at| &found[at]) else {
            return Ok(None);
        };
        let levels = element.levels().await?;
        let is_a_record = |level: &Level| matches!(level.kind.as_deref(), Some("row" | "item"));
        // Twins in a list may be a duplicate, which is a finding.
        if lost.is_ambiguous && levels.iter().any(is_a_record) {
            return Ok(None);
        }
        let named = match self.name(element).await {
            None => self.name_in_its_form(&levels).await?,
            named => named,
        };
        let Some(named) = named else {
            return Ok(None);
        };
        // The old container says which record is meant, even while there is only one.
        let new = Target {
            within: lost.target.within.clone().or(named.within.clone()),
            ..named
        };
        Ok((self.element(Some(&new)).await?.as_ref() == Some(element)).then_some(new))
    }

    /// For a control with a twin outside its form, where the form has no name: by some other text of the form's.
    async fn name_in_its_form(&self, levels: &[Level]) -> Result<Option<Target>, Stop> {
        let form = levels
            .iter()
            .find(|level| level.kind.as_deref() == Some("form"));
        let (Some(control), Some(form)) = (levels.first(), form) else {
            return Ok(None);
        };
        let Some(name) = control.names.first() else {
            return Ok(None);
        };
        // One label alone may stand in another form too.
        let pairs = form.texts.windows(2).map(|pair| pair.join(" "));
        for text in &Vec::from_iter(form.texts.iter().cloned().chain(pairs)) {
            let by_text = Target {
                kind: Some(Kind::Form),
                ..Target::of(Naming::Holding(self.locator.lasting_words(text)))
            };
            if self.element(Some(&by_text)).await?.as_ref() == Some(&form.element) {
                return Ok(Some(Target {
                    kind: control.kind.as_deref().and_then(Kind::from_word),
                    within: Some(Box::new(by_text)),
                    ..Target::of(Naming::Named(self.locator.lasting_words(&name.text)))
                }));
            }
        }
        Ok(None)
    }

    /// The cards must show what the table did, or what the steps expect of it.
    async fn cards(
        &self,
        lost: &Lost,
        was: Option<&Traits>,
        steps: &[Step],
    ) -> Result<Option<Cards>, Stop> {
        let mut words = was.map(|was| was.says.clone()).unwrap_or_default();
        for step in steps {
            if let Step::Verify {
                check: Some(check), ..
            } = step
                && !check.is_absence()
            {
                words.extend(check.nature().expects.iter().map(|text| text.0.clone()));
            }
        }
        let words: Vec<String> = words
            .iter()
            .map(|it| self.locator.values.filled(it))
            .collect();
        let tab = self.locator.page.tab()?;
        let found = tab.cards_showing(lost.scope.as_ref(), &words).await?;
        let Some((holder, run)) =
            found.filter(|(_, run)| run.shown > 0 && run.shown * 3 >= words.len())
        else {
            return Ok(None);
        };
        let levels = holder.levels().await?;
        let mut places = Vec::new();
        for level in &levels {
            if level.kind.is_some()
                && let Some(name) = self.name(&level.element).await
            {
                places.push((Some(name), Some(level.element.clone())));
            }
        }
        places.push((None, None));
        let text_of_cards = tab.text(Some(&holder)).await?;
        for (place, element) in places {
            for kind in [Kind::Row, Kind::Item] {
                if tab
                    .count(element.as_ref(), kind.word())
                    .await
                    .is_ok_and(|count| count == run.cards)
                {
                    let says_no_more =
                        element.is_some() && tab.text(element.as_ref()).await? == text_of_cards;
                    return Ok(Some(Cards {
                        table: lost.target.clone(),
                        kind,
                        place,
                        is_theirs_alone: says_no_more && run.fills_it,
                    }));
                }
            }
        }
        Ok(None)
    }

    /// The ways to open a menu that may hide the target, the likeliest first.
    pub async fn menus_hiding(&self, lost: &Lost) -> Result<Vec<Action>, Stop> {
        let Naming::Named(name) = &lost.target.naming else {
            return Ok(Vec::new());
        };
        let (tab, name) = (self.locator.page.tab()?, self.locator.values.expand(name)?);
        let mut menus = tab.closed_menus(lost.scope.as_ref(), &name).await?;
        let is_a_control = matches!(
            lost.target.kind,
            Some(Kind::Link | Kind::Button | Kind::Item | Kind::Tab)
        );
        let is_seen = menus.iter().any(|(_, menu)| menu.hides_them);
        menus.retain(|(_, menu)| match is_seen {
            // A message that has been folded away is a finding.
            true => {
                menu.hides_them
                    && (menu.is_for_navigation
                        || lost.target.kind.is_some_and(|kind| kind != Kind::Message))
            }
            false => menu.is_for_navigation && is_a_control,
        });
        let mut openings = Vec::new();
        for (toggle, menu) in menus.iter().take(MOST_MENUS_TRIED) {
            if let Some(mut toggle) = self.name(toggle).await {
                toggle.within = lost.target.within.clone().or(toggle.within);
                openings.push(match menu.opens_on_hover {
                    true => Action::Hover(toggle),
                    false => Action::Click(toggle),
                });
            }
        }
        Ok(openings)
    }
}
