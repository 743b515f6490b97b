//! Waits until a page has done what the last step set off. No wait here has a fixed length.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::events::Navigation;
use super::script::watching::{BeginStep, IsBusy, NextFrame};
use super::{BrowserError, Result, Session, Tab};
use crate::basics::lock;

/// How long a navigation or popup that was asked for may take to begin.
const ASKED: Duration = Duration::from_secs(1);
/// Scripts that never rest must not hold up every step.
const RESTLESS: Duration = Duration::from_millis(2500);
const STILL_REDRAWING: Duration = Duration::from_millis(300);
const RECHECK: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// Enough for what then waits for its own target: navigation, requests, short timers.
    Brief,
    /// For a check that something is there: also the pause that a page leaves after typing.
    Moderate,
    /// For what concludes from the page as it is: also slow requests, longer timers, animations and redraws.
    Thorough,
}

impl Session {
    /// Marks the start of a step, so that only text which appears from now on is its doing.
    pub async fn begin_step(&self) {
        let mut lines = std::collections::HashSet::new();
        if let Ok(tab) = self.tab() {
            lock(&tab.state).traffic.step_began();
            if lock(&tab.state).navigation.is_none() {
                for frame in tab.all_frames() {
                    lines.extend(frame.ask(BeginStep {}).await.unwrap_or_default());
                }
            }
        }
        let mut state = lock(&self.context.state);
        state.lines_before = lines;
        state.pictures_this_step = 0;
    }

    /// Gives what the page was still waiting for when the step time-out ran out, if that matters.
    pub async fn settle(&self, patience: Patience) -> Result<Option<String>> {
        let began = Instant::now();
        let deadline = began + self.context.options.step_timeout;
        let mut scripts_since = None;
        let mut last_version = None;
        loop {
            self.await_network(patience, deadline).await;
            let tab = self.tab()?;
            match tab.trouble() {
                Some(BrowserError::DialogOpen(_)) => return Ok(None),
                Some(trouble) => return Err(trouble),
                None if Instant::now() >= deadline => return Ok(tab.unfinished()),
                None => {}
            }
            let waited = scripts_since.get_or_insert_with(Instant::now).elapsed();
            let busy = match tab.scripts_are_busy(patience, waited > RESTLESS).await {
                Err(BrowserError::Gone | BrowserError::DialogOpen(_)) => true,
                busy => busy?,
            };
            if self.network_busy_until(patience).is_some()
                || !self.tab().is_ok_and(|current| Arc::ptr_eq(&current, &tab))
            {
                last_version = None;
            } else if busy {
                last_version = None;
                tokio::time::sleep(RECHECK).await;
            } else if patience != Patience::Thorough {
                return Ok(None);
            } else {
                let version = tab.version_after_a_frame().await.ok();
                let (last, since) = last_version.get_or_insert_with(|| (None, Instant::now()));
                if (version.is_some() && *last == version) || since.elapsed() > STILL_REDRAWING {
                    return Ok(tab.unfinished());
                }
                *last = version;
            }
        }
    }

    async fn await_network(&self, patience: Patience, deadline: Instant) {
        let mut changes = self.context.changed.subscribe();
        while let Some(until) = self
            .network_busy_until(patience)
            .filter(|_| Instant::now() < deadline)
        {
            let _ = tokio::time::timeout_at(until.min(deadline), changes.changed()).await;
        }
    }

    fn network_busy_until(&self, patience: Patience) -> Option<Instant> {
        let tab = self.tab().ok().filter(|tab| tab.trouble().is_none())?;
        let limit = self.context.options.step_timeout;
        let popup = lock(&self.context.state)
            .popup_asked
            .map(|(asked, _)| asked + ASKED);
        let state = lock(&tab.state);
        let navigation = state.navigation.map(|navigation| match navigation {
            Navigation::Asked(asked) => asked + ASKED,
            Navigation::Started => Instant::now() + limit,
        });
        let requests = state
            .traffic
            .busy_until(patience == Patience::Thorough, limit);
        [popup, navigation, requests]
            .into_iter()
            .flatten()
            .max()
            .filter(|until| *until > Instant::now())
    }
}

impl Tab {
    async fn scripts_are_busy(
        self: &Arc<Self>,
        patience: Patience,
        only_loading: bool,
    ) -> Result<bool> {
        let thorough = patience == Patience::Thorough;
        let longest_timer = if only_loading {
            -1
        } else if thorough {
            1500
        } else {
            500
        };
        let request = IsBusy {
            longest_timer,
            debounces: patience != Patience::Brief,
            thorough: thorough && !only_loading,
        };
        let main = self.main_frame().await?;
        let mut busy = main.ask(request).await?;
        for frame in self
            .all_frames()
            .into_iter()
            .filter(|frame| frame.world != main.world && !only_loading)
        {
            busy |= match frame.ask(request).await {
                Err(error @ BrowserError::Script(..)) => return Err(error),
                busy => busy.unwrap_or(false),
            };
        }
        Ok(busy)
    }

    async fn version_after_a_frame(self: &Arc<Self>) -> Result<Vec<(Arc<str>, u64)>> {
        self.main_frame().await?.ask(NextFrame {}).await?;
        self.version().await
    }

    /// What the page is still waiting for, or has waited for in vain.
    fn unfinished(&self) -> Option<String> {
        if self.is_navigating() {
            return Some("the next page was still loading".to_owned());
        }
        self.doubt_about_requests().map(|doubt| doubt.to_string())
    }

    pub fn is_navigating(&self) -> bool {
        matches!(lock(&self.state).navigation, Some(Navigation::Started))
    }
}
