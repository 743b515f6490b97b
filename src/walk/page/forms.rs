//! Typing, choosing, ticking and uploading. What was chosen or ticked is read back.

use std::path::Path;
use std::time::Duration;

use tokio::time::Instant;

use super::pointer::CLICKABLE;
use super::{Actions, Located, Matching};
use crate::browser::{
    BrowserError, Element, Naming, Need, Obstacle, Patience, Press, Query, Reach, Scrolled, Wanted,
};
use crate::steps::Target;
use crate::walk::{Retry, Stop};

/// Fields whose picker the browser draws outside the page.
const PICKED: [&str; 7] = [
    "date",
    "time",
    "datetime-local",
    "month",
    "week",
    "range",
    "color",
];
/// How long an open dropdown may take to show the option before we search for it.
const OPTIONS_APPEAR: Duration = Duration::from_millis(400);

const USABLE: Need = Need {
    enabled: true,
    guarded: false,
    offset: None,
};

impl Actions<'_> {
    pub async fn press_key(&self, key: &str) -> Result<(), Stop> {
        if self.page.tab()?.press_key(key).await? {
            return Ok(());
        }
        Err(Stop::Refused(format!(
            "\"{key}\" is not a key; to press a button, write: click the \"{key}\" button"
        )))
    }

    fn refused(&self, target: &Target, why: &str) -> Stop {
        self.obstructed(target, Obstacle::Unsuitable.because(why))
    }

    pub async fn type_into(&mut self, target: &Target, text: &str) -> Result<(), Stop> {
        let retry = &mut self.page.setup.retry();
        let found = self.locator().await_element(target, retry).await?;
        let facts = found.facts().await?;
        if facts.tag == "select" {
            return self.choose(target, text).await;
        }
        // Clicking a button to find that it takes no text would press it.
        if facts.is_control && !facts.takes_text && facts.value.is_none() {
            return Err(self.refused(target, "it does not take typing"));
        }
        for (_, session) in &self.page.users {
            session.note_typed(text);
        }
        let obstacle = if facts
            .tag
            .strip_prefix("input:")
            .is_some_and(|kind| PICKED.contains(&kind))
        {
            self.locator()
                .await_reach(target, USABLE, retry)
                .await?
                .0
                .set_value(text)
                .await?
        } else {
            let element = self
                .press_from(Some(found), target, CLICKABLE, Press::Click)
                .await?;
            match element.type_over(text).await {
                // The click put a fresh field in its place.
                Err(BrowserError::Gone)
                    if self.page.tab()?.address() == *self.page.history.last_address() =>
                {
                    self.locator()
                        .await_element(target, retry)
                        .await?
                        .type_over(text)
                        .await?
                }
                typed => typed?,
            }
        };
        obstacle.map_or(Ok(()), |obstacle| Err(self.obstructed(target, obstacle)))
    }

    pub async fn choose(&mut self, target: &Target, option: &str) -> Result<(), Stop> {
        let retry = &mut self.page.setup.retry();
        let (dropdown, _) = self.locator().await_reach(target, USABLE, retry).await?;
        let facts = dropdown.facts().await?;
        let chosen = if facts.tag == "select" {
            self.note_flaw(&dropdown).await;
            self.pick_native(target, option, retry).await?
        } else if facts.has_suggestions {
            return self.type_over_suggestions(target, option).await;
        } else {
            self.pick_drawn(target, &dropdown, option, retry).await?
        };
        self.read_choice_back(target, &dropdown, &chosen).await
    }

    async fn type_over_suggestions(&mut self, target: &Target, option: &str) -> Result<(), Stop> {
        self.page.session()?.note_typed(option);
        let field = self.press(target, CLICKABLE, Press::Click).await?;
        field
            .type_over(option)
            .await?
            .map_or(Ok(()), |obstacle| Err(self.obstructed(target, obstacle)))
    }

    async fn pick_native(
        &self,
        target: &Target,
        option: &str,
        retry: &mut Retry,
    ) -> Result<String, Stop> {
        loop {
            let dropdown = self.locator().await_element(target, retry).await?;
            match dropdown
                .pick_option(option, self.matching == Matching::Whole)
                .await
            {
                Ok(Ok(chosen)) => return Ok(chosen),
                Err(BrowserError::DialogOpen(_)) => return Ok(option.to_owned()),
                Ok(Err(obstacle)) if !retry.again().await => {
                    return Err(self.obstructed(target, obstacle));
                }
                Ok(Err(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// Opens a dropdown that the page draws, finds the option by typing or scrolling if need be, and clicks it.
    async fn pick_drawn(
        &mut self,
        target: &Target,
        dropdown: &Element,
        option: &str,
        retry: &mut Retry,
    ) -> Result<String, Stop> {
        let tab = self.page.tab()?;
        let naming = if self.matching == Matching::Whole {
            Naming::Whole(option)
        } else {
            Naming::Best(option)
        };
        let queries = [
            Query {
                kind: Some("option"),
                naming,
                wanted: Wanted::All,
            },
            Query {
                kind: None,
                naming,
                wanted: Wanted::All,
            },
        ];
        // What bore the option's name before the list opened is not the option.
        let mut bystanders = Vec::new();
        if dropdown.popup().await?.is_none() {
            for query in queries {
                bystanders.extend(tab.find(None, query).await?);
            }
            self.press(target, CLICKABLE, Press::Click).await?;
            self.page.session()?.settle(Patience::Brief).await?;
        }
        let opened = Instant::now();
        let mut searched = false;
        let mut obstacle =
            Obstacle::NoSuchOption.because(format!("it shows no option \"{option}\""));
        loop {
            let popup = dropdown.popup().await.unwrap_or(None);
            let mut found = Vec::new();
            for query in queries {
                if found.is_empty() {
                    found = tab.find(popup.as_ref(), query).await?;
                    found.retain(|element| popup.is_some() || !bystanders.contains(element));
                }
            }
            match &found[..] {
                [only] => match only.reach(CLICKABLE).await? {
                    Reach::Point(point) => {
                        tab.press(point, Press::Click).await?;
                        if !only.press_missed().await {
                            return Ok(option.to_owned());
                        }
                    }
                    Reach::Obstacle(found) => {
                        obstacle = found.obstacle.because(format!(
                            "its option \"{option}\" cannot be clicked, as {}",
                            found.why
                        ))
                    }
                },
                [] if opened.elapsed() < OPTIONS_APPEAR => {}
                [] if !std::mem::replace(&mut searched, true)
                    && dropdown.type_over(option).await?.is_none() =>
                {
                    self.page.session()?.settle(Patience::Brief).await?;
                }
                [] if popup.is_some()
                    && tab
                        .scroll_on(popup.as_ref(), Scrolled::Boxes, false)
                        .await?
                    && !retry.is_over() =>
                {
                    continue;
                }
                [] => {}
                several => {
                    obstacle = Obstacle::NoSuchOption.because(format!(
                        "{} of its options match \"{option}\"",
                        several.len()
                    ))
                }
            }
            if !retry.again().await {
                return Err(self.obstructed(target, obstacle));
            }
        }
    }

    async fn read_choice_back(
        &self,
        target: &Target,
        dropdown: &Element,
        chosen: &str,
    ) -> Result<(), Stop> {
        let address = self.page.history.last_address();
        let retry = &mut self.page.setup.retry();
        loop {
            self.page.session()?.settle(Patience::Brief).await?;
            let shown = match dropdown.shows_choice(chosen).await {
                Err(BrowserError::Gone) => match self.locator().locate(target).await? {
                    Located::One(redrawn) if self.page.tab()?.address() == *address => {
                        redrawn.shows_choice(chosen).await?
                    }
                    // The choice led away from the dropdown, so it was taken.
                    _ => true,
                },
                Err(BrowserError::DialogOpen(_)) => true,
                shown => shown?,
            };
            if shown {
                return Ok(());
            }
            if !retry.again().await {
                return Err(self.obstructed(
                    target,
                    Obstacle::NoEffect.because(format!(
                        "\"{chosen}\" was picked, but it does not show as chosen"
                    )),
                ));
            }
        }
    }

    pub async fn set_ticked(&mut self, target: &Target, wanted: bool) -> Result<(), Stop> {
        let retry = &mut self.page.setup.retry();
        let found = self.locator().await_element(target, retry).await?;
        let facts = found.facts().await?;
        match facts.ticked {
            None => {
                return Err(self.refused(
                    target,
                    "it is not something that can be ticked; click it instead",
                ));
            }
            Some(ticked) if ticked == wanted && !facts.is_mixed => return Ok(()),
            Some(_) => {}
        }
        let mut element = self
            .press_from(Some(found), target, CLICKABLE, Press::Click)
            .await?;
        let mut was_mixed = facts.is_mixed;
        let retry = &mut self.page.setup.retry();
        loop {
            self.page.session()?.settle(Patience::Brief).await?;
            match element.facts().await {
                Ok(facts) if facts.is_mixed => {}
                Ok(facts) if facts.ticked == Some(wanted) => return Ok(()),
                // The page decides which way a partly ticked box goes first.
                Ok(_) if std::mem::take(&mut was_mixed) => {
                    element = self
                        .press_from(Some(element), target, CLICKABLE, Press::Click)
                        .await?;
                    continue;
                }
                Ok(_) => {}
                Err(BrowserError::DialogOpen(_)) => return Ok(()),
                Err(BrowserError::Gone) => match self.locator().locate(target).await? {
                    Located::One(redrawn) => element = redrawn,
                    // Ticking took it off the page, as in a list of things to do.
                    _ => return Ok(()),
                },
                Err(error) => return Err(error.into()),
            }
            if !retry.again().await {
                let state = if wanted { "unticked" } else { "ticked" };
                return Err(self.obstructed(
                    target,
                    Obstacle::NoEffect.because(format!("it was clicked, but is still {state}")),
                ));
            }
        }
    }

    pub async fn upload(&mut self, target: &Target, files: &[String]) -> Result<(), Stop> {
        let [file] = files else {
            return Err(self.refused(target, "it can be given only one file at a time"));
        };
        let path = self
            .page
            .setup
            .test
            .file
            .parent()
            .unwrap_or(Path::new(""))
            .join(file.replace('\\', "/"));
        // The browser would send a missing file as an empty one.
        let found = path.canonicalize().ok().filter(|path| path.is_file());
        let path = found.ok_or_else(|| {
            Stop::Refused(format!(
                "there is no file {}; its path is counted from the test",
                path.display()
            ))
        })?;
        let homes = [
            Path::new("."),
            self.page.setup.test.file.parent().unwrap_or(Path::new(".")),
        ];
        if !homes
            .iter()
            .any(|home| home.canonicalize().is_ok_and(|home| path.starts_with(home)))
        {
            return Err(Stop::Refused(format!(
                "{file} lies outside the project; copy it in, beside the test"
            )));
        }
        let tab = self.page.tab()?;
        tab.forget_chooser();
        self.press(target, CLICKABLE, Press::Click).await?;
        let taken = tab.choose_file(&path, self.page.setup.deadline()).await?;
        taken
            .then_some(())
            .ok_or_else(|| self.refused(target, "it opened no file chooser"))
    }
}
