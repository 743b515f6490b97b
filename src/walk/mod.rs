//! One test under way. It does actions, evaluates checks, and alone makes verdicts; it never chooses a step.

mod act;
mod checks;
mod drawing;
mod evidence;
mod exhibits;
mod faults;
mod gather;
mod log;
mod mailboxes;
mod page;
mod probes;
mod retry;
mod secrets;
mod setup;
mod sign_in;
mod stop;
mod values;
mod verdicts;
mod whenever;
pub mod wording;

use std::sync::Arc;

use futures::future::OptionFuture;
use tokio::time::Instant;
use tracing::Instrument;

pub use evidence::{Evidence, Proof};
pub use faults::{Fault, Plan, Planter, Survey};
pub use gather::Waiting;
pub use log::Log;
pub use mailboxes::Mailboxes;
pub use page::{Located, Locator, Matching, NO_PAGE, Page};
pub use probes::{Probes, Usage};
pub use retry::Retry;
pub use secrets::Secrets;
pub use setup::{RunContext, Setup};
pub use sign_in::{Ending, OwnCopy, SignIn};
pub use stop::Stop;
pub use values::Values;
pub use verdicts::{Objection, Verdicts, not_run};

use crate::browser::Patience;
use crate::config::{Pictures, Settings};
use crate::outcome::{StepResult, TestResult};
use crate::spec::Test;
use crate::steps::{Action, Check, Reading, Recording, Step};
use checks::Reader;
use mailboxes::Spoilt;

/// Who asked for a step.
#[derive(Clone, Default)]
pub struct Origin {
    /// `file:line` of a step that a person wrote.
    pub source: Option<String>,
    pub by_model: bool,
    pub intent: Option<String>,
    pub clean_up: bool,
}

pub struct Walk {
    pub setup: Arc<Setup>,
    pub page: Page,
    pub mailboxes: Mailboxes,
    pub probes: Probes,
    pub values: Values,
    pub log: Log,
    pub verdicts: Verdicts,
    standby: Vec<whenever::Standby>,
}

impl Walk {
    /// `folder` names the folder, inside the run's, for this walk's pictures and mails.
    pub fn new(run: RunContext, test: Arc<Test>, folder: &str) -> Self {
        let secrets = Secrets::of(&run.settings, &test);
        let log = Log::new(
            &run.folder,
            folder,
            secrets,
            (test.name(), run.events.clone()),
        );
        let setup = Arc::new(Setup { run, test });
        let mailboxes = Mailboxes::new(setup.clone());
        Self {
            page: Page::new(setup.clone()),
            probes: Probes::default(),
            values: Values::new(&setup.test, mailboxes.addresses(), setup.time_zone())
                .with_phone(mailboxes.phone_number()),
            verdicts: Verdicts::new(setup.test.clone()),
            standby: Vec::new(),
            mailboxes,
            log,
            setup,
        }
    }

    pub fn test(&self) -> &Arc<Test> {
        &self.setup.test
    }

    pub fn settings(&self) -> &Settings {
        self.setup.settings()
    }

    pub fn steps(&self) -> &[StepResult] {
        self.log.steps()
    }

    pub fn has_begun(&self) -> bool {
        self.page.entry.is_some() || self.page.is_unused
    }

    pub fn locator(&self, matching: Matching) -> Locator<'_> {
        self.page.locator(&self.values, matching)
    }

    fn reader(&mut self, matching: Matching) -> Reader<'_> {
        Reader {
            page: &mut self.page,
            mailboxes: &mut self.mailboxes,
            probes: &mut self.probes,
            values: &self.values,
            log: &mut self.log,
            matching,
            explain: false,
            puts_off_quiet: false,
        }
    }

    pub fn prober(&mut self) -> probes::Prober<'_> {
        probes::Prober {
            probes: &mut self.probes,
            page: &self.page,
            values: &self.values,
            log: &mut self.log,
        }
    }

    /// Reads the baseline of every query, then opens the entry URL unless probes are all that the test uses.
    pub async fn begin(&mut self, recording: Option<&Recording>) -> Result<(), Stop> {
        self.mailboxes.set_aside_late_mail().await;
        self.mailboxes.app = self.setup.entry_url(&self.values).ok();
        let usage = Usage::of(self.test(), recording);
        self.prober().read_baselines(&usage).await?;
        if !usage.needs_a_page() {
            self.page.is_unused = true;
            return Ok(());
        }
        let opening = Action::Open(self.test().entry_url.clone());
        self.tell_planter_of(&opening, &Origin::default()).await;
        let span = self.begin_step(&opening, Origin::default(), Instant::now());
        let opened = async {
            let outcome = self.page.open_entry(&self.values).await;
            self.end_step(outcome, true).await
        };
        opened.instrument(span).await?;
        self.standby = whenever::standing_by(&self.setup.run.whenever, self.test(), recording);
        // A model is not shown what it would then close, and record.
        if usage.is_open {
            self.clear_the_way(None).await?;
        }
        Ok(())
    }

    pub async fn perform(
        &mut self,
        action: &Action,
        matching: Matching,
        origin: Origin,
    ) -> Result<(), Stop> {
        self.clear_the_way(Some(action)).await?;
        if self.is_scored() {
            // What the step before has set off is its own.
            self.catch_up().await?;
        }
        self.tell_planter_of(action, &origin).await;
        let mut outcome = self.perform_once(action, matching, origin.clone()).await;
        if outcome.as_ref().is_err_and(Stop::can_be_repaired)
            && self.clear_the_way(Some(action)).await?
        {
            outcome = self.perform_once(action, matching, origin.clone()).await;
        }
        if outcome.is_ok() && origin.by_model {
            self.clear_the_way(None).await?;
        }
        outcome
    }

    async fn perform_once(
        &mut self,
        action: &Action,
        matching: Matching,
        origin: Origin,
    ) -> Result<(), Stop> {
        let uses_the_page = action.nature().uses_the_page;
        let began = Instant::now();
        if uses_the_page && !self.goes_on_filling(action, matching).await {
            self.page.take_owed_picture(&mut self.log).await?;
        }
        self.mailboxes.keep_quiet_before(action, &self.log).await?;
        self.catch_up().await?;
        self.page.waited_out = None;
        if uses_the_page {
            self.page.begin_action(&mut self.log).await?;
            self.mailboxes.catch_up(&mut self.log)?;
        }
        self.page.history.alert_unanswered &=
            !uses_the_page || matches!(action, Action::AcceptDialog | Action::DismissDialog);
        let span = self.begin_step(action, origin, began);
        let done = async {
            let outcome = act::act(self, action, matching).await;
            let on_page = uses_the_page || matches!(action, Action::If { .. });
            self.end_step(outcome, on_page && !self.page.is_unused)
                .await
        };
        let outcome = done.instrument(span).await;
        if outcome.as_ref().err().is_none_or(Stop::broke_the_page) {
            self.log.trail.push(Step::Do(action.clone()));
        }
        outcome
    }

    async fn goes_on_filling(&self, action: &Action, matching: Matching) -> bool {
        match action.filled_field() {
            Some(field) => {
                self.locator(matching)
                    .is_beside_filled(field, &self.log)
                    .await
            }
            None => false,
        }
    }

    async fn tell_planter_of(&self, action: &Action, origin: &Origin) {
        let Some(planter) = &self.setup.run.planter else {
            return;
        };
        if origin.clean_up {
            planter.end_main_part().await;
        }
        planter.step_began(
            self.test(),
            action,
            origin,
            (self.steps().len() + 1, &self.values),
        );
    }

    /// Faults are planted in it, or it shows which could be. It is then never repaired.
    pub fn is_scored(&self) -> bool {
        self.setup.run.planter.is_some()
    }

    fn begin_step(&mut self, action: &Action, origin: Origin, began: Instant) -> tracing::Span {
        let step = StepResult {
            text: self.values.shown_action(action),
            source: origin.source,
            by_model: origin.by_model,
            intent: origin.intent,
            clean_up: origin.clean_up,
            ..StepResult::default()
        };
        self.log.begin_step(step, began);
        let number = self.steps().len();
        tracing::info_span!(
            "step",
            number,
            text = self.log.secrets.masked(self.log.step_text())
        )
    }

    async fn end_step(&mut self, mut outcome: Result<(), Stop>, on_page: bool) -> Result<(), Stop> {
        if on_page && outcome.is_ok() {
            outcome = self.page.settle(Patience::Brief).await;
            self.log.last_action_ended = Some(Instant::now());
        }
        outcome = outcome.and(self.catch_up().await);
        if let Some(planter) = &self.setup.run.planter {
            planter.tamper(&self.page).await;
        }
        if on_page {
            outcome = outcome.and(self.page.ensure_not_blocked());
        }
        let address = self.page.tab().map(|tab| tab.address()).unwrap_or_default();
        self.page.history.note_address(&address);
        self.log.amend_step(|step| step.address = address);
        if on_page && self.settings().pictures != Pictures::OnFailure {
            self.log.owe_a_picture();
        }
        // Trouble with the picture is dropped, since the step's own says more.
        if outcome.as_ref().is_err_and(|stop| !stop.is_fatal())
            && let Ok(picture) = self.prober().picture_of_now().await
        {
            self.log.owe_a_picture();
            self.log.offer_picture(&picture)?;
        }
        self.log.end_step(outcome.as_ref().err());
        outcome
    }

    /// Enters what the pages and mailboxes have done on their own under the last step.
    pub async fn catch_up(&mut self) -> Result<(), Stop> {
        self.page.catch_up(&mut self.log).await?;
        self.mailboxes.catch_up(&mut self.log)
    }

    /// Lets the page settle, and evaluates the checks together. The evidence takes in the parts of the
    /// validation that were proven earlier.
    pub async fn gather(
        &mut self,
        validation: usize,
        checks: &[Check],
        matching: Matching,
        waiting: Waiting,
    ) -> Result<Evidence, Stop> {
        let span = tracing::info_span!("validation", number = validation);
        self.clear_the_way(None).await?;
        if let Some(planter) = &self.setup.run.planter {
            planter.validation_began(&self.values);
        }
        let mut evidence = gather::gather(&mut self.reader(matching), validation, checks, waiting)
            .instrument(span.clone())
            .await?;
        if evidence.results().iter().any(|check| !check.held) && self.clear_the_way(None).await? {
            evidence = gather::gather(&mut self.reader(matching), validation, checks, waiting)
                .instrument(span)
                .await?;
        }
        if checks.iter().any(Check::is_blind_to_menus) {
            self.locator(matching).remember_menus().await;
        }
        Ok(self.verdicts.with_parts(evidence))
    }

    /// Looks once, and leaves no trace. The error says why there is no value.
    pub async fn read_now(&mut self, reading: &Reading) -> Result<String, String> {
        self.reader(Matching::Whole).read_once(reading).await
    }

    /// Why these checks, with the parts that are kept, cannot prove the validation.
    pub fn unfitness(&self, number: usize, checks: &[Check]) -> Option<String> {
        let checks = [&self.verdicts.part_checks(number), checks].concat();
        let validation = &self.test().validations[number - 1];
        wording::unfitness(validation, &checks, &self.log.trail, &self.values)
    }

    /// Words that the validation quotes, and that neither these checks nor the kept parts account for.
    pub fn unchecked_quote(&self, number: usize, checks: &[Check]) -> Option<&str> {
        let checks = [&self.verdicts.part_checks(number), checks].concat();
        let validation = &self.test().validations[number - 1];
        wording::unchecked_quote(validation, &checks, &self.log.trail, &self.values)
    }

    pub fn pass(&mut self, proof: Proof) -> Result<(), Stop> {
        self.verdicts.pass(proof, &mut self.log)
    }

    pub fn keep_part(&mut self, proof: Proof) {
        self.verdicts.keep_part(proof, &mut self.log);
    }

    pub fn withhold(&mut self, evidence: &Evidence, objection: Objection) -> Result<(), Stop> {
        self.verdicts.withhold(evidence, objection, &mut self.log)?;
        match &self.setup.run.planter {
            Some(planter) if planter.is_trying() => {
                Err(Stop::Refused("a validation did not pass".into()))
            }
            _ => Ok(()),
        }
    }

    /// Gives every validation that is still open the reason why the test stopped.
    pub async fn abandon(&mut self, stop: &Stop) {
        let mut screenshot = None;
        if !stop.is_fatal()
            && let Ok(picture) = self.prober().picture_of_now().await
        {
            screenshot = self.log.keep("stopped.jpg", &picture).ok();
        }
        self.verdicts
            .abandon(stop, screenshot.as_deref(), &self.log);
    }

    /// Reads each query afresh after the `After` flow. The error says which baselines are not back.
    pub async fn prove_restored(&mut self) -> Result<(), Stop> {
        let (files, outcome) = self.prober().prove_restored().await;
        for (file, baseline) in files {
            self.verdicts.add_file(&file, &baseline);
        }
        outcome
    }

    /// `stop` is what kept a step from being done, if anything did.
    pub async fn finish(mut self, mut stop: Option<Stop>) -> TestResult {
        if let Some(planter) = &self.setup.run.planter {
            planter.end_main_part().await;
        }
        if !stop.as_ref().is_some_and(Stop::is_fatal) {
            let pictured = self.page.take_owed_picture(&mut self.log).await;
            let wound_up = pictured.and(self.recount_mail().await);
            stop = stop.or(wound_up.and(self.catch_up().await).err());
        }
        if self.test().signs_in && stop.is_none() {
            match Ending::of(&self.page).await {
                Ok(ending) => drop(
                    crate::basics::lock(&self.setup.run.endings)
                        .insert(self.test().sign_in_key(), ending),
                ),
                Err(problem) => stop = Some(problem),
            }
        }
        if !self.verdicts.open().is_empty() {
            let left_open = || Stop::Refused("the test ended with validations open".into());
            self.abandon(stop.get_or_insert_with(left_open)).await;
        }
        TestResult {
            unrestored: self.probes.unrestored,
            notes: Vec::from_iter(self.mailboxes.note_on_late_mail()),
            ..self.verdicts.into_result(stop.as_ref(), self.log)
        }
    }

    /// Takes back each pass whose count of mails has been spoilt by a later one.
    async fn recount_mail(&mut self) -> Result<(), Stop> {
        let counts = self.verdicts.mail_counts();
        if !counts.is_empty() {
            self.mailboxes.sit_out_quiet(&self.log).await?;
            let all = mailboxes::Selection::default();
            self.mailboxes.await_deliveries(&all, &self.log).await?;
        }
        for (validation, place, count) in counts {
            let Some(Spoilt { truth, seen, mail }) = self.mailboxes.recount(&count, &self.log)
            else {
                continue;
            };
            let picture = OptionFuture::from(mail.map(|mail| self.mailboxes.picture(mail)));
            let (finding, picture) = ((truth, seen), picture.await.transpose()?);
            let log = &mut self.log;
            self.verdicts
                .overturn((validation, place), finding, picture, log)?;
        }
        Ok(())
    }
}
