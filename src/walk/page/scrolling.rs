//! Scrolling, also through lists that draw only what is in view.

use std::time::Duration;

use tokio::time::Instant;

use super::{Actions, Located, Locator};
use crate::browser::{BrowserError, Need, Patience, Scrolled};
use crate::steps::{Direction, Target};
use crate::walk::Stop;

/// How long a list that keeps growing is followed.
const LONGEST_SCROLL: Duration = Duration::from_secs(60);

impl Actions<'_> {
    /// Pages through lists until the target is drawn: from where they are, then once more from the top.
    pub async fn scroll_to(&self, target: &Target) -> Result<(), Stop> {
        let retry = &mut self.page.setup.retry();
        let give_up = Instant::now() + LONGEST_SCROLL;
        let glance = Locator {
            is_a_glance: true,
            ..self.locator()
        };
        'search: for (what, from_the_top) in [
            (Scrolled::Boxes, false),
            (Scrolled::Boxes, true),
            (Scrolled::Page, false),
            (Scrolled::Page, true),
        ] {
            let (mut restart, mut at_the_end) = (from_the_top, false);
            loop {
                let scope = match glance.locate(target).await? {
                    Located::Missing { scope, .. } => scope,
                    Located::One(element) => match element.scroll_into_view().await {
                        Err(BrowserError::Gone) => break 'search,
                        scrolled => return Ok(scrolled?),
                    },
                    Located::Several(..) => break 'search,
                };
                let moved = self
                    .page
                    .tab()?
                    .scroll_on(scope.as_ref(), what, std::mem::take(&mut restart))
                    .await?;
                if (!moved && at_the_end) || Instant::now() > give_up {
                    break;
                }
                at_the_end = !moved;
                // The end of a list may load more.
                self.page
                    .session()?
                    .settle(if moved {
                        Patience::Brief
                    } else {
                        Patience::Thorough
                    })
                    .await?;
            }
        }
        Ok(self
            .locator()
            .await_element(target, retry)
            .await?
            .scroll_into_view()
            .await?)
    }

    pub async fn scroll(&self, direction: Direction, within: Option<&Target>) -> Result<(), Stop> {
        let retry = &mut self.page.setup.retry();
        let (across, down) = match direction {
            Direction::Up => (0.0, -1.0),
            Direction::Down => (0.0, 1.0),
            Direction::Left => (-1.0, 0.0),
            Direction::Right => (1.0, 0.0),
        };
        let scope = match within {
            Some(target) => Some(
                self.locator()
                    .await_reach(target, Need::default(), retry)
                    .await?,
            ),
            None => None,
        };
        Ok(self
            .page
            .tab()?
            .scroll(
                scope.as_ref().map(|(element, point)| (element, *point)),
                across,
                down,
            )
            .await?)
    }
}
