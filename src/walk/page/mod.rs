//! A test's browser: its users and their tabs, and what their pages have done.

mod choosing;
mod device;
mod history;
mod locate;
mod memory;
mod pictures;
mod pointer;
mod references;
mod regions;
mod scrolling;
mod ticking;
mod typing;
mod uploading;
mod windows;

use std::sync::{Arc, Mutex};

use url::Url;

pub use history::History;
pub use locate::{Located, Locator, Matching};

use super::{Log, Setup, Stop, Values};
use crate::browser::{
    Obstacle, Obstruction, Patience, References, Session, SessionOptions, Tab, unreachable_app,
};
use crate::steps::Memory;
use crate::steps::{Action, Target};
use crate::text::{excerpt, words};

pub const NO_PAGE: &str = "this test has no page; it uses probes only";
const FIRST_USER: &str = "main";

/// Differs whenever a document of the tab has changed. `None` if that cannot be told.
pub type Version = Option<Vec<(Arc<str>, u64)>>;

pub struct Page {
    pub setup: Arc<Setup>,
    /// The test is under way with probes alone.
    pub is_unused: bool,
    /// Set once the entry URL is open.
    pub entry: Option<Url>,
    /// The current user is the last.
    users: Vec<(String, Session)>,
    pub references: References,
    pub history: History,
    /// `None` unless a recording is being written.
    memory: Mutex<Option<Memory>>,
    /// The step after the one under way answers a dialog.
    is_answer_next: bool,
    last_picture: Mutex<Option<pictures::Taken>>,
    /// The state on which a check has sat out a whole time-out, since the last action.
    pub(super) waited_out: Version,
}

/// Does what a person does to a page, one step's worth.
pub struct Actions<'a> {
    pub page: &'a mut Page,
    pub values: &'a Values,
    pub log: &'a mut Log,
    pub matching: Matching,
}

impl Actions<'_> {
    fn locator(&self) -> Locator<'_> {
        self.page.locator(self.values, self.matching)
    }

    fn obstructed(&self, target: &Target, obstruction: Obstruction) -> Stop {
        self.locator().obstructed(target, obstruction)
    }

    fn unsuitable(&self, target: &Target, why: &str) -> Stop {
        self.obstructed(target, Obstacle::Unsuitable.because(why))
    }

    fn without_effect(&self, target: &Target, why: &str) -> Stop {
        self.obstructed(target, Obstacle::NoEffect.because(why))
    }
}

impl Page {
    pub fn new(setup: Arc<Setup>) -> Self {
        Self {
            setup,
            is_unused: false,
            entry: None,
            users: Vec::new(),
            references: References::default(),
            history: History::default(),
            memory: Mutex::default(),
            is_answer_next: false,
            last_picture: Mutex::default(),
            waited_out: None,
        }
    }

    pub fn locator<'a>(&'a self, values: &'a Values, matching: Matching) -> Locator<'a> {
        Locator {
            page: self,
            values,
            matching,
            is_a_glance: false,
        }
    }

    pub fn session(&self) -> Result<&Session, Stop> {
        if self.is_unused {
            return Err(Stop::Refused(NO_PAGE.into()));
        }
        let current = self.users.last().map(|(_, session)| session);
        current.ok_or_else(|| Stop::CouldNotRun("no page is open".into()))
    }

    pub fn tab(&self) -> Result<Arc<Tab>, Stop> {
        Ok(self.session()?.tab()?)
    }

    /// The current user's name, if there are several.
    pub fn user(&self) -> Option<&str> {
        let (name, _) = self.users.last().filter(|_| self.users.len() > 1)?;
        Some(name)
    }

    /// Does nothing in a test that has no page.
    pub async fn settle(&self, patience: Patience) -> Result<(), Stop> {
        if !self.is_unused {
            self.session()?.settle(patience).await?;
        }
        Ok(())
    }

    pub async fn open_entry(&mut self, values: &Values) -> Result<(), Stop> {
        self.add_user(FIRST_USER, values).await?;
        let browser = self.setup.run.browser.started().await?;
        if !self.setup.test.mailboxes.is_empty() {
            browser.clone().ready_viewer();
        }
        if self.setup.run.has_a_queue {
            browser.open_ahead(self.session()?);
        }
        Ok(())
    }

    pub async fn switch_user(&mut self, name: &str, values: &Values) -> Result<(), Stop> {
        let is_wanted = |(known, _): &(String, Session)| words::same(known, name);
        if !self.users.iter().any(is_wanted) {
            return self.add_user(name, values).await;
        }
        self.users.sort_by_key(is_wanted);
        Ok(())
    }

    /// Opens the entry URL for an `After` flow, if the page has crashed or is stuck, or the browser is gone.
    pub async fn recover(&mut self, stop: Option<&Stop>, values: &Values) -> Result<(), Stop> {
        let (Some((user, session)), Some(entry)) = (self.users.last(), &self.entry) else {
            return Ok(());
        };
        if !session.has_lost_its_tab() && !stop.is_some_and(Stop::broke_the_page) {
            return Ok(());
        }
        if session.start_afresh().await.is_ok() {
            self.go_to(entry).await?;
        } else {
            let user = user.clone();
            self.users.clear();
            self.add_user(&user, values).await?;
        }
        self.settle(Patience::Brief).await
    }

    /// Gives a user a fresh session at the entry URL.
    async fn add_user(&mut self, name: &str, values: &Values) -> Result<(), Stop> {
        let entry = self.setup.entry_url(values)?;
        let settings = self.setup.settings();
        let mut browser = settings.browser.clone();
        browser.viewport = self.setup.viewport();
        browser.locale = self.setup.locale().map(str::to_owned);
        browser.time_zone = self.setup.time_zone().map(str::to_owned);
        let options = SessionOptions {
            browser,
            sites: self.setup.sites(&entry),
            step_timeout: settings.step_timeout,
        };
        let session = self.setup.run.browser.new_session(options).await?;
        if let Some(planter) = &self.setup.run.planter {
            session.tap(planter.clone()).await?;
        }
        let copy = (self.setup.run.sign_in.as_ref()).filter(|_| self.users.is_empty());
        let storage = copy.map(|copy| copy.storage());
        if let Some(error) = session.begin_at(&entry, storage).await? {
            return Err(Stop::CouldNotRun(unreachable_app(&entry, &error)));
        }
        if let Some(copy) = copy {
            copy.confirm(&session, &entry).await?;
        }
        self.users.push((name.to_owned(), session));
        self.entry = Some(entry);
        Ok(())
    }

    pub async fn go_to(&self, url: &Url) -> Result<(), Stop> {
        match self.tab()?.go_to(url).await? {
            Some(error) => Err(Stop::Refused(format!(
                "{url} could not be loaded ({error})"
            ))),
            None => Ok(()),
        }
    }

    pub async fn go_back(&self) -> Result<(), Stop> {
        let went = self.tab()?.go_back().await?;
        went.then_some(())
            .ok_or_else(|| Stop::Refused("this tab has no earlier page".into()))
    }

    /// Tells which action follows the one that is about to be done, if one is known to follow at once.
    pub fn foresee(&mut self, next: Option<&Action>) {
        self.is_answer_next = matches!(next, Some(Action::AcceptDialog | Action::DismissDialog));
    }

    /// Starts a new "last step": what the pages do from now on is its doing.
    pub async fn begin_action(&mut self, log: &mut Log) -> Result<(), Stop> {
        if self.is_unused {
            return Ok(());
        }
        self.last_picture = Mutex::default();
        if let Ok(tab) = self.tab() {
            tab.hold_leave_warning(self.is_answer_next);
        }
        self.session()?.begin_step().await;
        self.catch_up(log).await?;
        self.history.forget_last_step();
        Ok(())
    }

    /// Enters what the pages have done on their own under the last step.
    pub async fn catch_up(&mut self, log: &mut Log) -> Result<(), Stop> {
        for (user, (_, session)) in (1..).zip(&self.users) {
            let mut journal = session.take_journal();
            if user != self.users.len() {
                journal.appeared.clear();
            }
            if let Some(planter) = &self.setup.run.planter {
                planter.censor(&mut journal);
            }
            self.history.enter(journal, log).await?;
        }
        Ok(())
    }

    /// An error if the last action led to a site that the test may not go to.
    pub fn ensure_not_blocked(&self) -> Result<(), Stop> {
        let Some(address) = self.history.blocked.first() else {
            return Ok(());
        };
        let url = Url::parse(address).ok();
        let host = url.as_ref().and_then(Url::host_str).unwrap_or_default();
        Err(Stop::Refused(format!(
            "it leads to {}, which is on another site; pass --allow-site {host} to allow that",
            excerpt(address, 100)
        )))
    }
}
