//! The repairs that need no model: it finds a fix, does it, and writes it down for a referee or a person.

use super::Repairs;
use super::fix::Fix;
use super::rules::LostChecks;
use super::search::{Lost, Search};
use crate::browser::{Jpeg, Patience};
use crate::steps::{
    Action, Check, Expected, MENUS, Medium, Naming, Scope, State, Step, Target, Text,
};
use crate::walk::{Evidence, Matching, Objection, Origin, Stop, Waiting, Walk, wording};

/// For one step, or for the checks of one moment.
const MOST_FIXES: usize = 12;
const MOST_NEW_MENUS: usize = 3;

pub struct Repairer<'a> {
    walk: &'a mut Walk,
    repairs: &'a mut Repairs,
    clean_up: bool,
    /// Those that it has opened and not closed.
    pub open_menus: Vec<Action>,
}

/// What a step needs to be in view: its targets, and the words that it expects to read.
fn needs_of(step: &Step) -> Vec<Target> {
    let (mut needs, check) = match step {
        Step::Do(Action::WaitUntil(check)) => (step.targets(), Some(check)),
        Step::Do(action) => (Step::Do(action.innermost().clone()).targets(), None),
        Step::Verify { check, .. } => (step.targets(), check.as_ref()),
    };
    if let Some(Check::Shows {
        scope: Scope::Page | Scope::Element(_),
        expected: Expected::Text(words),
        negated: false,
    }) = check.map(Check::untimed)
    {
        needs.push(Target::of(Naming::Named(words.clone())));
    }
    needs
}

/// A page that was being replaced while it was searched has nothing to offer.
fn unless_fatal<T: Default>(outcome: Result<T, Stop>) -> Result<T, Stop> {
    outcome.or_else(|stop| {
        if stop.is_fatal() {
            Err(stop)
        } else {
            Ok(T::default())
        }
    })
}

impl<'a> Repairer<'a> {
    pub fn new(walk: &'a mut Walk, repairs: &'a mut Repairs, clean_up: bool) -> Self {
        let open_menus = Vec::new();
        Self {
            walk,
            repairs,
            clean_up,
            open_menus,
        }
    }

    fn search(&self) -> Search<'_> {
        Search {
            locator: self.walk.locator(Matching::Whole),
            memory: &self.repairs.memory,
            own_words: &self.repairs.own_words,
        }
    }

    pub async fn perform(&mut self, action: &Action) -> Result<(), Stop> {
        let origin = Origin {
            clean_up: self.clean_up,
            ..Origin::default()
        };
        self.walk.perform(action, Matching::Whole, origin).await
    }

    /// Whether the action could not be done at this moment. It does not wait.
    pub async fn is_held_up(&self, action: &Action, matching: Matching) -> bool {
        if !action.nature().uses_the_page {
            return false;
        }
        let search = Search {
            locator: self.walk.locator(matching),
            ..self.search()
        };
        for target in Step::Do(action.clone()).targets() {
            if !search.is_in_reach(&target).await.unwrap_or(true) {
                return true;
            }
        }
        false
    }

    /// Makes one fix for the action, if there is one. `only_known`: it has not been waited for, so only one that the run has met.
    pub async fn fix_action(
        &mut self,
        action: &mut Action,
        only_known: bool,
    ) -> Result<bool, Stop> {
        let mut steps = vec![Step::Do(action.clone())];
        let troubled = steps.clone();
        let is_fixed = unless_fatal(self.fix(&mut steps, &troubled, only_known, true).await)?;
        if let Some(Step::Do(fixed)) = steps.pop() {
            *action = fixed;
        }
        Ok(is_fixed)
    }

    /// Evaluates the checks, and fixes what keeps them from holding. They are left as they were last evaluated.
    pub async fn gather(
        &mut self,
        number: usize,
        checks: &mut Vec<Check>,
        matching: Matching,
    ) -> Result<Evidence, Stop> {
        // Checks of mail, and those with a time of their own, mean something else if they are not waited for.
        let is_quick =
            |check: &Check| check.nature().medium == Medium::Page && check.time_given().is_none();
        let at_once = match checks.iter().all(is_quick) {
            true => Waiting::None,
            false => Waiting::UntilTrue,
        };
        let expects_trouble =
            !self.repairs.learned.is_empty() || !self.repairs.new_checks.is_empty();
        let mut waiting = if expects_trouble {
            at_once
        } else {
            Waiting::UntilTrue
        };
        let (mut has_waited, mut fixes) = (false, 0);
        loop {
            let evidence = self.walk.gather(number, checks, matching, waiting).await?;
            has_waited |= waiting == Waiting::UntilTrue;
            let mut unheld = evidence.latest_unheld();
            let all_hold = unheld.is_empty();
            if all_hold && matching == Matching::Whole {
                unheld = unless_fatal(self.misplaced(checks).await)?;
            }
            if unheld.is_empty() {
                return Ok(evidence);
            }
            if fixes < MOST_FIXES
                && self
                    .fix_checks(number, checks, &unheld, !has_waited && !all_hold, matching)
                    .await?
            {
                (waiting, fixes) = (at_once, fixes + 1);
            } else if all_hold || waiting == Waiting::UntilTrue {
                return Ok(evidence);
            } else {
                waiting = Waiting::UntilTrue;
            }
        }
    }

    /// Those that may hold only because they now read another place.
    async fn misplaced(&self, checks: &[Check]) -> Result<Vec<Check>, Stop> {
        let mut misplaced = Vec::new();
        for check in checks {
            for target in Step::verify(1, check.clone()).targets() {
                if self.search().has_lost_its_table(&target).await? {
                    misplaced.push(check.clone());
                }
            }
        }
        Ok(misplaced)
    }

    async fn fix_checks(
        &mut self,
        number: usize,
        checks: &mut Vec<Check>,
        unheld: &[Check],
        only_known: bool,
        matching: Matching,
    ) -> Result<bool, Stop> {
        // A validation that is itself a check stays as it is written.
        let is_recorded = matching == Matching::Whole;
        let as_steps = |checks: &[Check]| {
            Vec::from_iter(
                checks
                    .iter()
                    .map(|check| Step::verify(number, check.clone())),
            )
        };
        let mut steps = as_steps(checks);
        if !unless_fatal(
            self.fix(&mut steps, &as_steps(unheld), only_known, is_recorded)
                .await,
        )? {
            return Ok(is_recorded && self.take_known_check(number, checks, unheld).await);
        }
        *checks = steps.iter().filter_map(Step::check).cloned().collect();
        Ok(true)
    }

    /// Puts in a check that a model has already found for one of those that do not hold.
    pub async fn take_known_check(
        &mut self,
        number: usize,
        checks: &mut [Check],
        unheld: &[Check],
    ) -> bool {
        let (page, test) = (self.walk.page.lasting_path(), self.walk.test().clone());
        let own = self
            .repairs
            .new_checks
            .iter()
            .filter(|it| it.0 == number && it.1 == page);
        let known: Vec<_> = own
            .map(|it| it.2.clone())
            .chain(self.repairs.learned.checks(&page))
            .collect();
        let fits = |(was, now): &(Check, Check)| {
            let is_given = wording::gives_value_of(&test, &test.validations[number - 1], was);
            let lost = LostChecks {
                all: vec![was.clone()],
                given: Vec::from_iter(is_given.then(|| was.clone())),
            };
            unheld.contains(was) && lost.refusal(&test, std::slice::from_ref(now)).is_none()
        };
        let Some((was, now)) = known.into_iter().find(fits) else {
            return false;
        };
        let picture = self
            .repairs
            .picture(self.walk, &Step::verify(number, was.clone()))
            .await;
        self.repairs.add(
            format!("The check that {was} is now that {now}."),
            None,
            picture,
        );
        checks
            .iter_mut()
            .filter(|check| **check == was)
            .for_each(|check| *check = now.clone());
        true
    }

    async fn fix(
        &mut self,
        steps: &mut Vec<Step>,
        troubled: &[Step],
        only_known: bool,
        may_retarget: bool,
    ) -> Result<bool, Stop> {
        let page = self.walk.page.lasting_path();
        let known = self.repairs.learned.fixes(&page);
        let is_allowed =
            |fix: &Fix| !only_known || known.iter().any(|it| it.key(&page) == fix.key(&page));
        let needs: Vec<(&Step, Target)> = (troubled.iter())
            .flat_map(|step| needs_of(step).into_iter().map(move |need| (step, need)))
            .collect();
        let mut lost = Vec::new();
        for (step, need) in needs {
            let dialog = self.search().dialog_over(&need).await?;
            if let Some(Fix::CloseDialog { button }) = dialog.clone().filter(is_allowed) {
                let picture = self.repairs.picture(self.walk, step).await;
                let closing = Action::If {
                    check: Check::Is {
                        target: button.clone(),
                        state: State::Visible,
                    },
                    then: Box::new(Action::Click(button.clone())),
                };
                self.perform(&closing).await?;
                self.note(&page, Fix::CloseDialog { button }, picture);
                return Ok(true);
            }
            lost.extend(self.search().lost(&need).await?.map(|lost| (step, lost)));
        }
        for (step, lost) in lost.iter().filter(|_| may_retarget).collect::<Vec<_>>() {
            let Some(fix) = self.stand_in(lost, steps, &known).await?.filter(is_allowed) else {
                continue;
            };
            if let Some(name) = fix
                .name_replaced()
                .filter(|name| self.repairs.own_words.quote(name))
            {
                let note = format!(
                    "It seems that {}, but the test itself says \"{name}\". If the change is meant, edit the test.",
                    fix.sentence()
                );
                self.repairs.notes.retain(|other| *other != note);
                self.repairs.notes.push(note);
                continue;
            }
            let fixed: Option<Vec<Step>> = steps.iter().map(|step| fix.applied_to(step)).collect();
            if let Some(fixed) = fixed.filter(|fixed| fixed != steps) {
                let picture = self.repairs.picture(self.walk, step).await;
                *steps = fixed;
                self.note(&page, fix, picture);
                return Ok(true);
            }
        }
        for (step, lost) in lost
            .iter()
            .filter(|(_, lost)| !lost.is_ambiguous)
            .collect::<Vec<_>>()
        {
            let mut openings = self.search().menus_hiding(lost).await?;
            let as_fix = |opening: &Action| Fix::OpenMenu {
                opening: opening.clone(),
                hidden: lost.target.clone(),
            };
            openings.retain(|opening| {
                is_allowed(&as_fix(opening)) && !self.open_menus.contains(opening)
            });
            for opening in openings {
                if self.reveals(&opening, lost).await? {
                    let picture = self.repairs.picture(self.walk, step).await;
                    self.note(&page, as_fix(&opening), picture);
                    self.repairs.clearings.push(opening.clone());
                    self.open_menus.push(opening);
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    async fn stand_in(
        &self,
        lost: &Lost,
        steps: &[Step],
        known: &[Fix],
    ) -> Result<Option<Fix>, Stop> {
        for fix in known {
            if let Fix::Retarget { old, new } = fix
                && *old == lost.target
                && self.search().locator.is_there(new).await
                && !self.search().was_beside(old, new)
            {
                return Ok(Some(fix.clone()));
            }
        }
        self.search().stand_in(lost, steps).await
    }

    /// Opens the menu. If the target is not in it, it is closed again, and the recording says nothing of it.
    async fn reveals(&mut self, opening: &Action, lost: &Lost) -> Result<bool, Stop> {
        let written = self.walk.log.trail.len();
        self.walk.page.start_remembering();
        self.perform(opening).await?;
        self.walk.page.settle(Patience::Thorough).await?;
        let search = self.search();
        let is_there = match search.lost(&lost.target).await? {
            None => true,
            Some(lost) => !lost.is_ambiguous && search.stand_in(&lost, &[]).await?.is_some(),
        };
        if !is_there {
            let closed = self.close(opening).await;
            self.walk.log.trail.truncate(written);
            closed?;
        }
        Ok(is_there)
    }

    /// An open menu may lie over what the next step needs.
    pub async fn close(&mut self, opening: &Action) -> Result<(), Stop> {
        let Action::Click(toggle) = opening else {
            return Ok(());
        };
        match self.search().is_in_reach(toggle).await? {
            true => self.perform(opening).await,
            false => self.perform(&Action::Press(Text::literal("Escape"))).await,
        }
    }

    fn note(&mut self, page: &str, fix: Fix, picture: Option<Jpeg>) {
        if let Fix::Retarget { old, new } = &fix
            && old.words() != new.words()
        {
            self.repairs.renames.push((old.clone(), new.clone()));
        }
        let mut sentence = fix.sentence() + ".";
        sentence[..1].make_ascii_uppercase();
        self.repairs.add(sentence, Some(fix.key(page)), picture);
        self.repairs.learned.add_fix(page, fix);
    }

    /// The menus that this page did not have when it was recorded.
    async fn new_menus(&self) -> Result<Vec<Action>, Stop> {
        let key = (self.walk.page.lasting_path(), MENUS.to_owned());
        let (was, clearings) = (self.repairs.memory.get(&key), &self.repairs.clearings);
        if was.is_none() && clearings.is_empty() {
            return Ok(Vec::new());
        }
        let mut menus = self.search().locator.closed_menus().await;
        if let Some(was) = was {
            // As many under other names are the same menus.
            let has_more = menus.len() > was.beside.len();
            menus.retain(|(_, name)| has_more && !was.beside.contains(name));
        }
        let mut openings = Vec::new();
        for (toggle, _) in menus.iter().take(MOST_NEW_MENUS) {
            let opening = self.search().name(toggle).await.map(Action::Click);
            openings.extend(opening.filter(|opening| was.is_some() || clearings.contains(opening)));
        }
        Ok(openings)
    }

    /// Makes checks of absence hold with each new menu open too. False if one does not, and the validation has its verdict.
    pub async fn look_into_new_menus(
        &mut self,
        number: usize,
        checks: &[Check],
    ) -> Result<bool, Stop> {
        let blind: Vec<Check> = checks
            .iter()
            .filter(|it| it.is_blind_to_menus())
            .cloned()
            .collect();
        let Some(first) = blind.first() else {
            return Ok(true);
        };
        self.walk.page.settle(Patience::Moderate).await?;
        for opening in self.new_menus().await? {
            self.walk.page.start_remembering();
            self.perform(&opening).await?;
            let picture = self
                .repairs
                .picture(self.walk, &Step::verify(number, first.clone()))
                .await;
            let sentence = format!(
                "A new menu could hide what must be absent, so it is looked into too: {opening}."
            );
            self.repairs.add(sentence.clone(), Some(sentence), picture);
            let evidence = self
                .walk
                .gather(number, &blind, Matching::Whole, Waiting::UntilTrue)
                .await?;
            let holds = match evidence.into_proof() {
                Ok(proof) => {
                    self.walk.keep_part(proof);
                    true
                }
                Err(evidence) => {
                    self.walk.withhold(&evidence, Objection::ChecksDidNotHold)?;
                    false
                }
            };
            self.close(&opening).await?;
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the check failed for want of its place, which may yet be found.
    pub async fn has_lost_its_place(&self, check: &Check) -> bool {
        let search = self.search();
        for target in Step::verify(1, check.clone()).targets() {
            let Ok(Some(lost)) = search.lost(&target).await else {
                continue;
            };
            let is_what_it_expects = lost.target.words().is_some_and(|words| {
                check.nature().expects.contains(&words) || self.repairs.own_words.quote(&words.0)
            });
            if !is_what_it_expects && !search.is_a_missing_record(&lost).await {
                return true;
            }
        }
        false
    }
}
