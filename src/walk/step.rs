//! Does one step and keeps the account of it: its picture, and what it set off.

use tokio::time::Instant;

use super::{FIRST_USER, Matching, Stop, Walk, excerpt};
use crate::browser::{BrowserError, Jpeg, Patience};
use crate::config::Pictures;
use crate::outcome::{Announcement, Event, StepResult};
use crate::steps::{Action, Step};

const MOST_ANNOUNCEMENTS: usize = 8;

/// Who asked for a step.
#[derive(Clone, Default)]
pub struct Origin {
    /// `file:line` of a step that a person wrote.
    pub source: Option<String>,
    pub by_model: bool,
    pub intent: Option<String>,
    pub clean_up: bool,
}

/// What checks need to know of the past.
#[derive(Default)]
pub(super) struct History {
    /// Lines that the last action made appear, each with the picture taken then.
    pub appeared: Vec<(String, Option<Jpeg>)>,
    /// Messages of `alert()` since the last action.
    pub alerts: Vec<String>,
    /// An alert has come that no step has accepted yet.
    pub alert_unanswered: bool,
    pub failed_requests: Vec<String>,
    pub script_errors: Vec<String>,
    pub addresses: Vec<String>,
    /// Addresses that the site limit has refused since the last action began.
    pub blocked: Vec<String>,
    /// Answers with a 4xx that no model has been told of.
    pub refused_requests: Vec<String>,

    /// How many mails a model has been told of.
    pub letters_told: usize,
    pub last_action_ended: Option<Instant>,
    /// The last step still lacks its picture; a check that follows it can share one.
    picture_owed: bool,
    /// When the step that is under way began.
    step_began: Option<Instant>,
}

impl History {
    /// Where the step before left the page.
    pub fn last_address(&self) -> &str {
        self.addresses.last().map_or("", String::as_str)
    }
}

/// Whether the action can change the page, and so starts a new "last step".
pub(super) fn acts_on_the_page(action: &Action) -> bool {
    !matches!(
        action,
        Action::Remember { .. }
            | Action::WaitUntil(_)
            | Action::Probe(_)
            | Action::OpenEmail(_)
            | Action::ReopenEmail(_)
            | Action::If { .. }
    )
}

impl Walk {
    pub(super) async fn open_entry(&mut self) -> Result<(), Stop> {
        let began = Instant::now();
        self.history.step_began = Some(began);
        let mut opening = Action::Open(self.test.entry_url.clone());
        self.fill_in(opening.texts_mut());
        self.steps.push(StepResult {
            text: opening.to_string(),
            ..StepResult::default()
        });
        let outcome = self.add_user(FIRST_USER).await;
        if let (Ok(()), Ok(session)) = (&outcome, self.session()) {
            let browser = self.stage.browser.started().await?;
            if !self.test.mailboxes.is_empty() {
                browser.clone().ready_viewer();
            }
            if self.stage.has_a_queue {
                browser.open_ahead(session);
            }
        }
        self.conclude(outcome, true, began).await
    }

    pub async fn perform(
        &mut self,
        action: &Action,
        matching: Matching,
        origin: Origin,
    ) -> Result<(), Stop> {
        self.catch_up().await?;
        let began = Instant::now();
        let on_page = acts_on_the_page(action);
        if on_page {
            self.begin_action().await?;
        }
        self.history.alert_unanswered &=
            !on_page || matches!(action, Action::AcceptDialog | Action::DismissDialog);
        let mut shown = action.clone();
        self.fill_in(shown.texts_mut());
        let Origin {
            source,
            by_model,
            intent,
            clean_up,
        } = origin;
        self.steps.push(StepResult {
            text: shown.to_string(),
            source,
            by_model,
            intent,
            clean_up,
            ..StepResult::default()
        });
        self.history.step_began = Some(began);
        let outcome = self.act(action, matching).await;
        let outcome = self
            .conclude(
                outcome,
                on_page || matches!(action, Action::If { .. }),
                began,
            )
            .await;
        if outcome.as_ref().err().is_none_or(Stop::broke_the_page) {
            self.trail.push(Step::Do(action.clone()));
        }
        outcome
    }

    pub(super) async fn begin_action(&mut self) -> Result<(), Stop> {
        if self.probes.pageless {
            return Ok(());
        }
        self.pay_picture().await?;
        self.session()?.begin_step().await;
        self.catch_up().await?;
        self.history.appeared.clear();
        self.history.alerts.clear();
        self.history.blocked.clear();
        Ok(())
    }

    async fn conclude(
        &mut self,
        mut outcome: Result<(), Stop>,
        on_page: bool,
        began: Instant,
    ) -> Result<(), Stop> {
        let on_page = on_page && !self.probes.pageless;
        if on_page && outcome.is_ok() {
            outcome = async { Ok(self.session()?.settle(Patience::Brief).await.map(drop)?) }.await;
            self.history.last_action_ended = Some(Instant::now());
        }
        outcome = outcome.and(self.catch_up().await);
        if let (Some(address), Ok(())) =
            (self.history.blocked.first().filter(|_| on_page), &outcome)
        {
            let host = url::Url::parse(address)
                .ok()
                .and_then(|url| url.host_str().map(str::to_owned))
                .unwrap_or_default();
            outcome = Err(Stop::Refused(format!(
                "it leads to {}, which is on another site; pass --allow-site {host} to allow that",
                excerpt(address, 100)
            )));
        }
        self.history.step_began = None;
        let address = self.tab().map(|tab| tab.address()).unwrap_or_default();
        if *self.history.last_address() != address {
            self.history.addresses.push(address.clone());
        }
        self.history.picture_owed |= on_page && self.stage.settings.pictures == Pictures::EveryStep;
        if outcome.as_ref().is_err_and(|stop| !stop.is_fatal()) {
            self.history.picture_owed = true;
            self.pay_picture().await?;
        }
        if let Some(step) = self.steps.last_mut() {
            step.address = address;
            step.problem = outcome.as_ref().err().map(ToString::to_string);
            step.duration_ms = began.elapsed().as_millis() as u64;
            let _ = self.stage.events.send(Event::StepFinished {
                file: self.test.name(),
                step: Box::new(step.clone()),
            });
        }
        outcome
    }

    /// A step that was dropped half-way must not read as done.
    pub fn break_off_step(&mut self, stop: &Stop) {
        if let Some((began, step)) = self.history.step_began.take().zip(self.steps.last_mut()) {
            step.problem = Some(stop.to_string());
            step.duration_ms = began.elapsed().as_millis() as u64;
        }
    }

    /// Takes the picture that the last step still lacks.
    pub(super) async fn pay_picture(&mut self) -> Result<(), Stop> {
        match self.owed_picture().await {
            Some(picture) => self.share_picture(&picture),
            None => Ok(()),
        }
    }

    /// Trouble is dropped, since the next step will meet it too, and name it.
    pub(super) async fn owed_picture(&self) -> Option<Jpeg> {
        if !self.history.picture_owed {
            return None;
        }
        self.page_picture().await.ok()
    }

    /// Offers a picture of the page as it is to the steps that lack one.
    pub(super) fn share_picture(&mut self, picture: &Jpeg) -> Result<(), Stop> {
        if std::mem::take(&mut self.history.picture_owed) {
            let path = self.album.keep("step.jpg", picture)?;
            for step in self
                .steps
                .iter_mut()
                .rev()
                .filter(|step| step.picture.is_none())
                .take(3)
            {
                step.picture = Some(path.clone());
            }
        }
        Ok(())
    }

    /// The current tab; while a dialog blocks it, a drawing of the dialog.
    pub(super) async fn page_picture(&self) -> Result<Jpeg, Stop> {
        if self.probes.pageless {
            return self.picture_without_page().await;
        }
        let tab = self.tab()?;
        if tab.is_navigating() {
            return self
                .card("The next page is still loading", &tab.address())
                .await;
        }
        match tab.picture().await {
            Err(BrowserError::DialogOpen(message)) => {
                self.card("The page has opened a dialog", &message).await
            }
            picture => Ok(picture?),
        }
    }

    /// Enters what the pages and mailboxes have done on their own under the last step.
    pub(super) async fn catch_up(&mut self) -> Result<(), Stop> {
        let journals: Vec<_> = self
            .users
            .iter()
            .map(|(_, session)| session.take_journal())
            .collect();
        let current = journals.len();
        let Some(step) = self.steps.last_mut() else {
            return Ok(());
        };
        for (user, journal) in (1..).zip(journals) {
            let mut notices = Vec::new();
            for appeared in journal.appeared.into_iter().filter(|_| user == current) {
                let picture = futures::future::OptionFuture::from(appeared.picture)
                    .await
                    .flatten();
                notices.extend(
                    appeared
                        .notice
                        .then(|| (appeared.text.clone(), picture.clone())),
                );
                self.history.appeared.push((appeared.text, picture));
            }
            notices.extend(
                self.history
                    .appeared
                    .iter()
                    .filter(|(line, _)| journal.vanished.contains(line))
                    .cloned(),
            );
            notices.truncate(MOST_ANNOUNCEMENTS.saturating_sub(step.announcements.len()));
            for together in notices.chunk_by(|(_, a), (_, b)| a == b) {
                let picture = together[0]
                    .1
                    .as_ref()
                    .map(|picture| self.album.keep("notice.jpg", picture))
                    .transpose()?;
                let announce = |(text, _): &(String, _)| Announcement {
                    text: excerpt(text, 300),
                    picture: picture.clone(),
                };
                step.announcements.extend(together.iter().map(announce));
            }
            step.announcements
                .extend(journal.alerts.iter().map(|text| Announcement {
                    text: text.clone(),
                    picture: None,
                }));
            step.console_errors.extend(
                journal
                    .script_errors
                    .iter()
                    .chain(&journal.console_errors)
                    .cloned(),
            );
            step.failed_requests
                .extend(journal.failed_requests.iter().cloned());
            self.history.alert_unanswered |= !journal.alerts.is_empty();
            self.history.alerts.extend(journal.alerts);
            self.history.script_errors.extend(journal.script_errors);
            self.history.failed_requests.extend(journal.failed_requests);
            self.history
                .refused_requests
                .extend(journal.refused_requests);
            self.history.blocked.extend(journal.blocked);
        }
        step.mails.extend(self.mails.keep_new(&mut self.album)?);
        Ok(())
    }
}
