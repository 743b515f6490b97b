//! The browser's own dialogs, and its tabs.

use super::Actions;
use crate::browser::BrowserError;
use crate::text::words;
use crate::walk::Stop;

impl Actions<'_> {
    pub async fn answer_dialog(
        &mut self,
        accept: bool,
        answer: Option<String>,
    ) -> Result<(), Stop> {
        let retry = &mut self.page.setup.retry();
        loop {
            let tab = self.page.tab()?;
            // Only the dialog that this step answers is held for it.
            let dialog = tab.dialog();
            tab.hold_leave_warning(dialog.is_none() || self.page.is_answer_next);
            match dialog {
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
            self.page.catch_up(self.log).await?;
            if answer.is_none() && std::mem::take(&mut self.page.history.alert_unanswered) {
                tab.hold_leave_warning(self.page.is_answer_next);
                return Ok(());
            }
            if !retry.again().await {
                return Err(Stop::Lost(
                    "the browser shows no dialog; for one inside the page, click its button".into(),
                ));
            }
        }
    }

    pub async fn switch_tab(&self, wanted: &str) -> Result<(), Stop> {
        let retry = &mut self.page.setup.retry();
        loop {
            let mut titled = Vec::new();
            for tab in self.page.session()?.tabs() {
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
            let current = self.page.tab()?;
            if found.len() == 2 {
                found.retain(|(_, tab)| !std::sync::Arc::ptr_eq(tab, &current));
            }
            if let [(_, tab)] = found[..] {
                self.page.session()?.make_current(tab);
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
}
