//! Screenshots of the page: one for each state, and one for a run of fields.

use std::time::Duration;

use tokio::time::Instant;

use super::{Actions, Located, Locator, Page};
use crate::basics::lock;
use crate::browser::{BrowserError, Element, Jpeg, Stillness, Tone, draw_marks};
use crate::config::Pictures;
use crate::steps::Target;
use crate::walk::drawing::draw_card;
use crate::walk::{Log, Stop};

/// A script can restyle a page in ways that nothing tells of, so no picture serves for long.
const FRESH_FOR: Duration = Duration::from_millis(500);

/// The last screenshot, with the state that it shows.
#[derive(Clone)]
pub struct Taken {
    picture: Jpeg,
    of: Stillness,
    at: Instant,
}

impl Page {
    /// The current tab; while a dialog blocks it, a drawing of the dialog.
    pub async fn picture(&self) -> Result<Jpeg, Stop> {
        let (tab, browser) = (self.tab()?, &self.setup.run.browser);
        if tab.is_navigating() {
            return Ok(draw_card(browser, "The next page is still loading", "").await?);
        }
        let (state, at) = (tab.stillness().await, Instant::now());
        let last = lock(&self.last_picture).clone();
        if let Some(last) =
            last.filter(|it| state.as_ref() == Some(&it.of) && at < it.at + FRESH_FOR)
            && tab.stillness_after_a_frame().await == state
        {
            return Ok(last.picture);
        }
        let picture = match tab.picture().await {
            Err(BrowserError::DialogOpen(message)) => {
                return Ok(draw_card(browser, "The page has opened a dialog", &message).await?);
            }
            picture => picture?,
        };
        *lock(&self.last_picture) = state.map(|of| Taken {
            picture: picture.clone(),
            of,
            at,
        });
        Ok(picture)
    }

    /// The picture that the last steps still lack, with the fields that they filled marked. Trouble is dropped,
    /// since the next step will meet it too.
    pub async fn owed_picture(&self, log: &Log) -> Option<Jpeg> {
        if !log.is_picture_owed() {
            return None;
        }
        let mut marks = Vec::new();
        for field in &log.filled {
            marks.extend(field.mark(false).await.map(|mark| (mark, Tone::Used)));
        }
        Some(draw_marks(&self.picture().await.ok()?, &marks))
    }

    pub async fn take_owed_picture(&self, log: &mut Log) -> Result<(), Stop> {
        match self.owed_picture(log).await {
            Some(picture) => log.offer_picture(&picture),
            None => Ok(()),
        }
    }
}

impl Actions<'_> {
    pub(super) fn note_filled(&mut self, field: &Element) {
        if self.page.setup.settings().pictures == Pictures::Changes {
            self.log.filled.push(field.clone());
        }
    }
}

impl Locator<'_> {
    /// Whether one screenshot can show this field with those that were filled just before.
    pub async fn is_beside_filled(mut self, field: &Target, log: &Log) -> bool {
        let Some(last) = log.filled.last() else {
            return false;
        };
        self.is_a_glance = true;
        self.is_on_the_screen(last).await
            && match self.locate(field).await {
                Ok(Located::One(next)) => self.is_on_the_screen(&next).await,
                _ => false,
            }
    }

    async fn is_on_the_screen(&self, field: &Element) -> bool {
        let screen = self.page.setup.viewport();
        (field.mark(false).await).is_ok_and(|mark| mark.is_on(screen))
    }
}
