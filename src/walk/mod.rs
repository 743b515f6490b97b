//! One test under way. It does actions, evaluates checks, and alone makes verdicts; it never chooses a step.

mod act;
mod album;
mod check;
mod claim;
mod event_checks;
mod evidence;
mod forms;
mod locate;
mod mail_checks;
mod mails;
mod naming;
mod observe;
mod pin;
mod probes;
mod remember;
mod step;
mod variables;
mod verdicts;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::mpsc::UnboundedSender;
use tokio::time::Instant;
use url::Url;

pub use evidence::{Evidence, Proof};
pub use locate::Matching;
pub use probes::Usage;
pub use step::Origin;
pub use verdicts::{Finding, not_run};

use crate::browser::{
    BrowserError, OnDemand, Patience, References, Session, SessionOptions, Sites, Tab,
};
use crate::config::Settings;
use crate::mail::PostOffice;
use crate::outcome::{Event, StepResult, ValidationResult};
use crate::spec::Test;
use crate::steps::{Action, Step};
use crate::text::{dates, excerpt, numbers, quoting, words};

const FIRST_USER: &str = "main";

/// What all the tests of a run share.
#[derive(Clone)]
pub struct Stage {
    pub browser: Arc<OnDemand>,
    /// Tests are waiting for their turn, so a session that is opened ahead will be used.
    pub has_a_queue: bool,
    /// Missing when no test has a mailbox.
    pub post: Option<PostOffice>,
    pub settings: Arc<Settings>,
    /// The project's description of its app.
    pub product: Option<Arc<str>>,
    /// The run's folder.
    pub folder: PathBuf,
    pub events: UnboundedSender<Event>,
}

/// Why a step could not be done.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Stop {
    /// What it needs is not there, or something visible is in the way. Nothing was done.
    #[error("{0}")]
    Lost(String),
    /// The app does not let a person do it, or did not take it. That is a finding, not a route to mend.
    #[error("{0}")]
    Refused(String),
    /// The app, browser or model is out of reach, so nothing was learned about the app.
    #[error("{0}")]
    CouldNotRun(String),
    #[error("the run was stopped")]
    Interrupted,
    #[error(transparent)]
    Browser(#[from] BrowserError),
}

impl Stop {
    pub fn could_not_run(&self) -> bool {
        matches!(
            self,
            Self::CouldNotRun(_)
                | Self::Browser(BrowserError::CannotStart(_) | BrowserError::Closed)
        )
    }

    pub fn broke_the_page(&self) -> bool {
        matches!(
            self,
            Self::Browser(BrowserError::Crashed | BrowserError::Unresponsive(_))
        )
    }

    /// Whether the test cannot go on at all.
    pub fn is_fatal(&self) -> bool {
        self.could_not_run() || self.broke_the_page() || matches!(self, Self::Interrupted)
    }
}

pub struct Walk {
    stage: Stage,
    test: Arc<Test>,
    began: Instant,
    variables: variables::Variables,
    album: album::Album,
    mails: mails::Mails,
    /// Set once the entry URL is open.
    entry: Option<Url>,
    /// The current user is the last.
    users: Vec<(String, Session)>,
    references: References,
    history: step::History,
    probes: probes::Probes,
    steps: Vec<StepResult>,
    /// What was done and proven, as a recording would hold it.
    trail: Vec<Step>,
    verdicts: Vec<Option<ValidationResult>>,
    /// By validation, what has been proven of it at earlier moments.
    parts: HashMap<usize, Proof>,
    accessibility: Vec<String>,
    /// The entry page as it was before the test did anything; kept only when a model takes part.
    first_sight: Option<observe::FirstSight>,
}

impl Walk {
    /// `album` names the folder, inside the run's, for this walk's pictures and mails.
    pub fn new(stage: Stage, test: Arc<Test>, album: &str) -> Self {
        let mails = mails::Mails::new(stage.post.as_ref(), &test.mailboxes);
        let time_zone = test
            .time_zone
            .as_ref()
            .or(stage.settings.browser.time_zone.as_ref());
        Self {
            began: Instant::now(),
            variables: variables::Variables::new(
                &test,
                mails.addresses(),
                time_zone.map(String::as_str),
            ),
            album: album::Album::new(&stage.folder, album),
            mails,
            entry: None,
            users: Vec::new(),
            references: References::default(),
            history: step::History::default(),
            probes: probes::Probes::default(),
            steps: Vec::new(),
            trail: Vec::new(),
            verdicts: vec![None; test.validations.len()],
            parts: HashMap::new(),
            accessibility: Vec::new(),
            first_sight: None,
            stage,
            test,
        }
    }

    pub fn test(&self) -> &Arc<Test> {
        &self.test
    }

    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    pub fn steps(&self) -> &[StepResult] {
        &self.steps
    }

    pub fn is_open(&self) -> bool {
        self.entry.is_some() || self.probes.pageless
    }

    pub fn trail(&self) -> &[Step] {
        &self.trail
    }

    pub fn page_path(&self) -> String {
        Url::parse(self.history.last_address())
            .map(|url| url.path().to_owned())
            .unwrap_or_default()
    }

    /// Hands over what was done and proven since the last call.
    pub fn take_trail(&mut self) -> Vec<Step> {
        std::mem::take(&mut self.trail)
    }

    /// Whether a `Before` flow did its work somewhere else, so that the test must go back to its own start.
    /// One that began on the entry page leads on from there.
    pub fn has_strayed_from_entry(&self) -> bool {
        let is_entry = |address: Option<&String>| {
            address.map(String::as_str) == self.entry.as_ref().map(Url::as_str)
        };
        let began_elsewhere = match self.trail.first() {
            Some(Step::Do(Action::Open(address))) => {
                self.expand(address)
                    .and_then(|address| self.address_of(&address))
                    .ok()
                    != self.entry
            }
            _ => !is_entry(self.history.addresses.first()),
        };
        !self.probes.pageless && began_elsewhere && !is_entry(self.history.addresses.last())
    }

    fn entry_url(&self) -> Result<Url, Stop> {
        let first = self
            .stage
            .settings
            .base_url
            .is_none()
            .then(|| self.test.first_address())
            .flatten();
        let written = self
            .expand(first.as_ref().unwrap_or(&self.test.entry_url))
            .map_err(|stop| Stop::CouldNotRun(stop.to_string()))?;
        let url = match (Url::parse(&written), &self.stage.settings.base_url) {
            (Ok(whole), _) => Ok(whole),
            (Err(_), Some(base)) => on_base(base, &written),
            (Err(_), None) => {
                let why = format!(
                    "the entry URL \"{written}\" is a path; say where the app is with --base-url"
                );
                return Err(Stop::CouldNotRun(why));
            }
        };
        url.ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| {
                Stop::CouldNotRun(format!("the entry URL \"{written}\" is not a web address"))
            })
    }

    fn sites(&self, entry: &Url) -> Sites {
        Sites::new(entry, &self.stage.settings.allowed_sites)
    }

    /// Gives a user a fresh session at the entry URL.
    async fn add_user(&mut self, name: &str) -> Result<(), Stop> {
        let entry = self.entry_url()?;
        let (settings, test) = (&self.stage.settings, &self.test);
        let mut browser = settings.browser.clone();
        browser.viewport = test.viewport.unwrap_or(browser.viewport);
        browser.locale = test.locale.clone().or(browser.locale);
        browser.time_zone = test.time_zone.clone().or(browser.time_zone);
        let options = SessionOptions {
            browser,
            sites: self.sites(&entry),
            step_timeout: settings.step_timeout,
        };
        let session = self.stage.browser.new_session(options).await?;
        if let Some(error) = session.tab()?.go_to(&entry).await? {
            let fix = if error.contains("CERT") {
                "pass --accept-self-signed if you trust it"
            } else {
                "is it running?"
            };
            return Err(Stop::CouldNotRun(format!(
                "the app at {entry} cannot be reached ({error}); {fix}"
            )));
        }
        self.users.push((name.to_owned(), session));
        self.entry = Some(entry);
        Ok(())
    }

    fn session(&self) -> Result<&Session, Stop> {
        if self.probes.pageless {
            return Err(Stop::Refused(probes::NO_PAGE.into()));
        }
        self.users
            .last()
            .map(|(_, session)| session)
            .ok_or_else(|| Stop::CouldNotRun("no page is open".into()))
    }

    async fn settle_if_page(&self, patience: Patience) -> Result<(), Stop> {
        if !self.probes.pageless {
            self.session()?.settle(patience).await?;
        }
        Ok(())
    }

    fn tab(&self) -> Result<Arc<Tab>, Stop> {
        Ok(self.session()?.tab()?)
    }

    fn deadline(&self) -> Instant {
        Instant::now() + self.stage.settings.step_timeout
    }
}

/// A path on a base URL keeps the base's own path, as in `https://example.com/shop` and `/cart`.
fn on_base(base: &Url, path: &str) -> Result<Url, url::ParseError> {
    let prefix = base.path().trim_end_matches('/');
    let already_there = path
        .strip_prefix(prefix)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '?', '#']));
    if already_there || path.starts_with("//") {
        return base.join(path);
    }
    base.join(&format!("{prefix}/{}", path.trim_start_matches('/')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_keeps_the_base_path_once() {
        let base: Url = "https://example.com/shop".parse().unwrap();
        for path in ["/cart", "cart", "/shop/cart"] {
            assert_eq!(
                on_base(&base, path).unwrap().as_str(),
                "https://example.com/shop/cart"
            );
        }
        assert_eq!(
            on_base(&base, "/shopping").unwrap().path(),
            "/shop/shopping"
        );
    }
}
