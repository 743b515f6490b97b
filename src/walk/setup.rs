//! What stays the same all through one walk: the test, the settings, and where the app is.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;
use tokio::time::Instant;
use url::Url;

use super::OwnCopy;
use super::{Ending, Planter, Retry, Stop, Values};
use crate::browser::{OnDemand, Sites};
use crate::config::{Settings, Viewport};
use crate::mail::MailService;
use crate::outcome::Event;
use crate::spec::{Passage, Test};
use crate::text::numbers;

/// What all the tests of a run share.
#[derive(Clone)]
pub struct RunContext {
    pub browser: Arc<OnDemand>,
    /// Tests are waiting for their turn, so a session that is opened ahead will be used.
    pub has_a_queue: bool,
    /// Missing when no test has a mailbox.
    pub post: Option<MailService>,
    pub settings: Arc<Settings>,
    /// The project's description of its app.
    pub product: Option<Arc<str>>,
    /// The run's folder.
    pub folder: PathBuf,
    pub events: UnboundedSender<Event>,
    /// Only for a walk that is scored.
    pub planter: Option<Arc<Planter>>,
    /// The steps of the `whenever` setting.
    pub whenever: Arc<[Passage]>,
    pub sign_in: Option<OwnCopy>,
    /// Where each sign-in flow leaves its browser's state, under its key.
    pub endings: Arc<Mutex<HashMap<String, Ending>>>,
}

pub struct Setup {
    pub run: RunContext,
    pub test: Arc<Test>,
}

impl Setup {
    pub fn settings(&self) -> &Settings {
        &self.run.settings
    }

    /// When a step that begins now has to give up.
    pub fn deadline(&self) -> Instant {
        self.deadline_after(self.settings().step_timeout)
    }

    /// Sooner under a planted fault, where the healthy replay has shown how long is enough.
    pub fn deadline_after(&self, time: Duration) -> Instant {
        let patience = self
            .run
            .planter
            .as_ref()
            .and_then(|planter| planter.patience());
        Instant::now() + patience.map_or(time, |patience| patience.min(time))
    }

    pub fn retry(&self) -> Retry {
        Retry::until(self.deadline())
    }

    pub fn viewport(&self) -> Viewport {
        (self.test.viewport).unwrap_or(self.settings().browser.viewport)
    }

    pub fn locale(&self) -> Option<&str> {
        (self.test.locale.as_deref()).or(self.settings().browser.locale.as_deref())
    }

    pub fn time_zone(&self) -> Option<&str> {
        (self.test.time_zone.as_deref()).or(self.settings().browser.time_zone.as_deref())
    }

    pub fn decimal_comma(&self) -> bool {
        numbers::uses_decimal_comma(self.locale())
    }

    pub fn entry_url(&self, values: &Values) -> Result<Url, Stop> {
        let first = self
            .run
            .settings
            .base_url
            .is_none()
            .then(|| self.test.first_address())
            .flatten();
        let written = values
            .expand(first.as_ref().unwrap_or(&self.test.entry_url))
            .map_err(|stop| Stop::CouldNotRun(stop.to_string()))?;
        entry_at(&written, self.settings())
    }

    pub fn sites(&self, entry: &Url) -> Sites {
        Sites::new(entry, &self.run.settings.allowed_sites)
    }

    /// A whole address, or a path on the app.
    pub fn address_of(&self, values: &Values, written: &str) -> Result<Url, Stop> {
        let entry = self.entry_url(values)?;
        let base = self
            .run
            .settings
            .base_url
            .as_ref()
            .filter(|base| base.origin() == entry.origin());
        let url = Url::parse(written)
            .or_else(|_| base.map_or_else(|| entry.join(written), |base| on_base(base, written)));
        url.ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| Stop::Refused(format!("\"{written}\" is not a web address")))
    }
}

pub(super) fn entry_at(written: &str, settings: &Settings) -> Result<Url, Stop> {
    let url = match (Url::parse(written), &settings.base_url) {
        (Ok(whole), _) => Ok(whole),
        (Err(_), Some(base)) => on_base(base, written).map(|url| with_query_of(base, url)),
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

/// The base's query, such as the key to a preview, goes with the first page.
fn with_query_of(base: &Url, mut url: Url) -> Url {
    let is_given = |name: &str| url.query_pairs().any(|(own, _)| own == name);
    let missing: Vec<_> = base
        .query_pairs()
        .filter(|(name, _)| !is_given(name))
        .collect();
    if !missing.is_empty() && url.origin() == base.origin() {
        url.query_pairs_mut().extend_pairs(missing);
    }
    url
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
