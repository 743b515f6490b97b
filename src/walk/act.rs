//! Carries out each kind of action.

use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::time::Instant;
use url::Url;

use super::locate::{Located, Retry};
use super::{Matching, Stop, Walk, on_base, words};
use crate::browser::{BrowserError, Element, Need, Patience, Point, Press, Reach, Scrolled};
use crate::steps::{Action, Direction, Target};

/// How long a list that keeps growing is followed.
const LONGEST_SCROLL: Duration = Duration::from_secs(60);

pub(super) const CLICKABLE: Need = Need {
    enabled: true,
    guarded: true,
    offset: None,
};

impl Walk {
    pub(super) fn act<'a>(
        &'a mut self,
        action: &'a Action,
        matching: Matching,
    ) -> BoxFuture<'a, Result<(), Stop>> {
        async move {
            let retry = &mut Retry::until(self.deadline());
            match action {
                Action::Open(address) => self.go_to(&self.address_of(&self.expand(address)?)?).await,
                Action::GoBack if self.tab()?.go_back().await? => Ok(()),
                Action::GoBack => Err(Stop::Refused("this tab has no earlier page".into())),
                Action::Reload => Ok(self.tab()?.reload().await?),
                Action::Click(target) => self.press(target, matching, CLICKABLE, Press::Click).await.map(drop),
                Action::DoubleClick(target) => self.press(target, matching, CLICKABLE, Press::DoubleClick).await.map(drop),
                Action::RightClick(target) => self.press(target, matching, CLICKABLE, Press::RightClick).await.map(drop),
                Action::ClickAt { x, y, target } => {
                    let need = Need { offset: Some(Point { x: (*x).into(), y: (*y).into() }), ..CLICKABLE };
                    self.press(target, matching, need, Press::Click).await.map(drop)
                }
                Action::Hover(target) => {
                    let (_, point) = self.await_reach(target, matching, Need::default(), retry).await?;
                    Ok(self.tab()?.hover(point).await?)
                }
                Action::Drag { from, to } => self.drag(from, to, matching, retry).await,
                Action::DragBy { target, x, y } => {
                    let (_, from) = self.await_reach(target, matching, Need::default(), retry).await?;
                    let tab = self.tab()?;
                    tab.pick_up(from).await?;
                    Ok(tab.drop_at(from, Point { x: from.x + f64::from(*x), y: from.y + f64::from(*y) }).await?)
                }
                Action::ScrollTo(target) => self.scroll_to(target, matching, retry).await,
                Action::Scroll { direction, within } => self.scroll(*direction, within.as_ref(), matching, retry).await,
                Action::Type { text, into } => self.type_into(into, &self.expand(text)?, matching).await,
                Action::Clear(target) => self.type_into(target, "", matching).await,
                Action::Press(key) => {
                    let key = self.expand(key)?;
                    let known = self.tab()?.press_key(&key).await?;
                    known.then_some(()).ok_or_else(|| Stop::Refused(format!("\"{key}\" is not a key; to press a button, write: click the \"{key}\" button")))
                }
                Action::Choose { option, from } => self.choose(from, &self.expand(option)?, matching).await,
                Action::Tick(target) => self.set_ticked(target, true, matching).await,
                Action::Untick(target) => self.set_ticked(target, false, matching).await,
                Action::Upload { file, to } => self.upload(to, &self.expand(file)?, matching).await,
                Action::AcceptDialog => self.answer_dialog(true, None, retry).await,
                Action::DismissDialog => self.answer_dialog(false, None, retry).await,
                Action::AnswerDialog(text) => self.answer_dialog(true, Some(self.expand(text)?), retry).await,
                Action::SwitchTab(title) => self.switch_tab(&self.expand(title)?, retry).await,
                Action::SwitchUser(name) => self.switch_user(&self.expand(name)?).await,
                Action::OpenEmail(filter) => self.open_email(filter, false).await,
                Action::ReopenEmail(filter) => self.open_email(filter, true).await,
                Action::FollowLink { link, mail } => self.follow_link(&self.expand(link)?, mail).await,
                Action::Remember { source, name } => self.remember(source, name, matching).await,
                Action::Probe(probe) => self.probe(probe).await,
                Action::WaitUntil(check) => self.wait_until(check, matching).await,
                Action::If { check, then } => {
                    if !self.holds_now(check, matching).await? {
                        if let Some(step) = self.steps.last_mut() {
                            step.text.push_str(" (not needed)");
                        }
                        return Ok(());
                    }
                    self.begin_action().await?;
                    self.act(then, matching).await
                }
            }
        }
        .boxed()
    }

    /// A whole address, or a path on the app.
    pub(super) fn address_of(&self, written: &str) -> Result<Url, Stop> {
        let entry = self.entry_url()?;
        let base = self
            .stage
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

    pub(super) async fn go_to(&mut self, url: &Url) -> Result<(), Stop> {
        match self.tab()?.go_to(url).await? {
            Some(error) => Err(Stop::Refused(format!(
                "{url} could not be loaded ({error})"
            ))),
            None => Ok(()),
        }
    }

    pub(super) async fn press(
        &mut self,
        target: &Target,
        matching: Matching,
        need: Need,
        press: Press,
    ) -> Result<Element, Stop> {
        self.press_from(None, target, matching, need, press).await
    }

    pub(super) async fn press_from(
        &mut self,
        mut found: Option<Element>,
        target: &Target,
        matching: Matching,
        need: Need,
        press: Press,
    ) -> Result<Element, Stop> {
        let retry = &mut Retry::until(self.deadline());
        loop {
            let (element, point) = self
                .await_reach_from(found.take(), target, matching, need, retry)
                .await?;
            self.note_flaw(&element).await;
            self.tab()?.press(point, press).await?;
            if !element.press_missed().await {
                return Ok(element);
            }
            if !retry.again().await {
                let target = self.shown_target(target);
                return Err(Stop::Refused(format!(
                    "{target} cannot be used: something else moves under the pointer"
                )));
            }
        }
    }

    pub(super) async fn note_flaw(&mut self, element: &Element) {
        let Ok(facts) = element.facts().await else {
            return;
        };
        let finding = facts.flaw.map(|flaw| format!("{} {flaw}", facts.label));
        if let Some(finding) = finding.filter(|finding| !self.accessibility.contains(finding)) {
            self.accessibility.push(finding);
        }
    }

    async fn drag(
        &self,
        from: &Target,
        to: &Target,
        matching: Matching,
        retry: &mut Retry,
    ) -> Result<(), Stop> {
        let destination = self.await_element(to, matching, retry).await?;
        let (_, start) = self
            .await_reach(from, matching, Need::default(), retry)
            .await?;
        let tab = self.tab()?;
        tab.pick_up(start).await?;
        // What is being carried may itself lie over the destination.
        let end = match destination.reach(Need::default()).await? {
            Reach::Point(point) => point,
            Reach::Obstacle(_) => destination.mark(true).await?.middle(),
        };
        // Lists that are sorted by dragging make room only once the pointer has passed an item's middle.
        let past = |from: f64, to: f64| {
            if (to - from).abs() < 10.0 {
                to
            } else {
                to + 3.0 * (to - from).signum()
            }
        };
        Ok(tab
            .drop_at(
                start,
                Point {
                    x: past(start.x, end.x),
                    y: past(start.y, end.y),
                },
            )
            .await?)
    }

    /// Pages through lists until the target is drawn: from where they are, then once more from the top.
    async fn scroll_to(
        &self,
        target: &Target,
        matching: Matching,
        retry: &mut Retry,
    ) -> Result<(), Stop> {
        let give_up = Instant::now() + LONGEST_SCROLL;
        'search: for (what, from_the_top) in [
            (Scrolled::Boxes, false),
            (Scrolled::Boxes, true),
            (Scrolled::Page, false),
            (Scrolled::Page, true),
        ] {
            let (mut restart, mut at_the_end) = (from_the_top, false);
            loop {
                let scope = match self.locate(target, matching).await? {
                    Located::Missing { scope, .. } => scope,
                    Located::One(element) => match element.scroll_into_view().await {
                        Err(BrowserError::Gone) => break 'search,
                        scrolled => return Ok(scrolled?),
                    },
                    Located::Several(..) => break 'search,
                };
                let moved = self
                    .tab()?
                    .scroll_on(scope.as_ref(), what, std::mem::take(&mut restart))
                    .await?;
                if (!moved && at_the_end) || Instant::now() > give_up {
                    break;
                }
                at_the_end = !moved;
                // The end of a list may load more.
                self.session()?
                    .settle(if moved {
                        Patience::Brief
                    } else {
                        Patience::Thorough
                    })
                    .await?;
            }
        }
        Ok(self
            .await_element(target, matching, retry)
            .await?
            .scroll_into_view()
            .await?)
    }

    async fn scroll(
        &self,
        direction: Direction,
        within: Option<&Target>,
        matching: Matching,
        retry: &mut Retry,
    ) -> Result<(), Stop> {
        let (across, down) = match direction {
            Direction::Up => (0.0, -1.0),
            Direction::Down => (0.0, 1.0),
            Direction::Left => (-1.0, 0.0),
            Direction::Right => (1.0, 0.0),
        };
        let scope = match within {
            Some(target) => Some(
                self.await_reach(target, matching, Need::default(), retry)
                    .await?,
            ),
            None => None,
        };
        Ok(self
            .tab()?
            .scroll(
                scope.as_ref().map(|(element, point)| (element, *point)),
                across,
                down,
            )
            .await?)
    }

    async fn answer_dialog(
        &mut self,
        accept: bool,
        answer: Option<String>,
        retry: &mut Retry,
    ) -> Result<(), Stop> {
        loop {
            let tab = self.tab()?;
            match tab.dialog() {
                Some(dialog) if answer.is_some() && dialog.default_answer.is_none() => {
                    return Err(Stop::Refused(format!(
                        "the dialog \"{}\" takes no answer",
                        dialog.message
                    )));
                }
                Some(_) => return Ok(tab.answer_dialog(accept, answer).await?),
                None => {}
            }
            // An alert has one button, which was pressed when it opened.
            self.catch_up().await?;
            if answer.is_none() && std::mem::take(&mut self.history.alert_unanswered) {
                return Ok(());
            }
            if !retry.again().await {
                return Err(Stop::Lost(
                    "the browser shows no dialog; for one inside the page, click its button".into(),
                ));
            }
        }
    }

    async fn switch_tab(&self, wanted: &str, retry: &mut Retry) -> Result<(), Stop> {
        loop {
            let mut titled = Vec::new();
            for tab in self.session()?.tabs() {
                match tab.title().await {
                    Ok(title) => titled.push((title, tab)),
                    Err(BrowserError::Gone | BrowserError::DialogOpen(_)) => {}
                    Err(error) => return Err(error.into()),
                }
            }
            let mut found: Vec<_> = titled
                .iter()
                .filter(|(title, _)| words::same(title, wanted))
                .collect();
            if found.is_empty() {
                found = titled
                    .iter()
                    .filter(|(title, _)| words::holds(title, wanted))
                    .collect();
            }
            // Of two with one title, the one to switch to is not the one we are on.
            let current = self.tab()?;
            if found.len() == 2 {
                found.retain(|(_, tab)| !std::sync::Arc::ptr_eq(tab, &current));
            }
            if let [(_, tab)] = found[..] {
                self.session()?.make_current(tab);
                return Ok(());
            }
            if !retry.again().await {
                let titles: Vec<String> = titled
                    .iter()
                    .map(|(title, _)| format!("\"{title}\""))
                    .collect();
                let problem = if found.is_empty() {
                    "no tab is"
                } else {
                    "several tabs are"
                };
                return Err(Stop::Lost(format!(
                    "{problem} called \"{wanted}\"; the open ones are {}",
                    titles.join(", ")
                )));
            }
        }
    }

    async fn switch_user(&mut self, name: &str) -> Result<(), Stop> {
        if !self.users.iter().any(|(known, _)| words::same(known, name)) {
            return self.add_user(name).await;
        }
        self.users
            .sort_by_key(|(known, _)| words::same(known, name));
        Ok(())
    }
}
