//! Ticking and unticking. The state is read back.

use super::pointer::{CLICKABLE, USABLE};
use super::{Actions, Located};
use crate::browser::{BrowserError, Patience, Press};
use crate::steps::Target;
use crate::walk::Stop;

impl Actions<'_> {
    pub async fn set_ticked(&mut self, target: &Target, wanted: bool) -> Result<(), Stop> {
        let retry = &mut self.page.setup.retry();
        let found = self.locator().await_element(target, retry).await?;
        let facts = found.facts().await?;
        self.note_filled(&found);
        match facts.ticked {
            None => {
                return Err(self.unsuitable(
                    target,
                    "it is not something that can be ticked; click it instead",
                ));
            }
            Some(ticked) if ticked == wanted && !facts.is_mixed => return Ok(()),
            Some(_) => {}
        }
        if facts.tag == "option" {
            let (option, _) = self.locator().await_reach(target, USABLE, retry).await?;
            if option.mark_option(wanted).await? {
                return Ok(());
            }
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
                return Err(
                    self.without_effect(target, &format!("it was clicked, but is still {state}"))
                );
            }
        }
    }
}
