//! Choosing from a dropdown. The choice is read back.

use std::time::Duration;

use tokio::time::Instant;

use super::pointer::{CLICKABLE, USABLE};
use super::{Actions, Located, Matching};
use crate::browser::{
    BrowserError, Choice, Dropdown, Element, Landing, Naming, Obstacle, Patience, Press, Query,
    Reach, Scrolled, Wanted,
};
use crate::steps::Target;
use crate::walk::{Retry, Stop};

/// How long an open dropdown may take to show the option before we search for it.
const OPTIONS_APPEAR: Duration = Duration::from_millis(400);

impl Actions<'_> {
    pub async fn choose(&mut self, target: &Target, option: &str) -> Result<(), Stop> {
        let retry = &mut self.page.setup.retry();
        let (dropdown, _) = self.locator().await_reach(target, USABLE, retry).await?;
        self.note_filled(&dropdown);
        let opened_before = self.tabs_and_downloads()?;
        let chosen = match dropdown.begin_choice(option).await? {
            Dropdown::ChosenAlready => return Ok(()),
            Dropdown::Suggestions => {
                self.page.session()?.note_typed(option);
                return self.fill(dropdown, target, option).await;
            }
            Dropdown::Native => {
                self.note_flaw(&dropdown).await;
                self.pick_native(target, option, retry).await?
            }
            Dropdown::Drawn => self.pick_drawn(target, &dropdown, option, retry).await?,
        };
        self.read_choice_back(target, &dropdown, &chosen, opened_before)
            .await
    }

    fn tabs_and_downloads(&self) -> Result<usize, Stop> {
        let session = self.page.session()?;
        Ok(session.tabs().len() + session.downloads().len())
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
                        if only.press(point, Press::Click).await? != Landing::Missed {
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
                    && dropdown.type_over(option).await?.is_ok() =>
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
        &mut self,
        target: &Target,
        dropdown: &Element,
        chosen: &str,
        opened_before: usize,
    ) -> Result<(), Stop> {
        let retry = &mut self.page.setup.retry();
        loop {
            self.page.settle(Patience::Brief).await?;
            let has_moved_on = self.page.tab()?.address() != self.page.history.last_address();
            let outcome = match dropdown.choice_outcome(chosen).await {
                Err(BrowserError::Gone) => match self.locator().locate(target).await? {
                    Located::One(redrawn) if !has_moved_on => {
                        redrawn.choice_outcome(chosen).await?
                    }
                    // The choice led away from the dropdown, so it was taken.
                    _ => Choice::Shown,
                },
                Err(BrowserError::DialogOpen(_)) => Choice::Shown,
                outcome => outcome?,
            };
            let has_acted = match outcome {
                Choice::Shown => return Ok(()),
                Choice::NotShown => false,
                Choice::Reset => {
                    has_moved_on
                        || self.page.session()?.has_reached_out()
                        || self.tabs_and_downloads()? != opened_before
                }
                Choice::Acted => true,
            };
            if has_acted {
                self.log
                    .remark("the dropdown then went back to its first option");
                return Ok(());
            }
            if !retry.again().await {
                let why = format!("\"{chosen}\" was picked, but it does not show as chosen");
                return Err(self.without_effect(target, &why));
            }
        }
    }
}
