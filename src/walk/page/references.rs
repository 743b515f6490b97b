//! Finds the element that a model's reference, such as `e12`, stands for.

use super::Locator;
use crate::browser::{BrowserError, Element, Level};
use crate::steps::Kind;
use crate::walk::Stop;

impl Locator<'_> {
    pub(super) async fn referenced(&self, number: u32) -> Result<Element, Stop> {
        let gone = || {
            Stop::Lost(format!(
                "e{number} is no longer on the page; use the latest references, or name it in words"
            ))
        };
        let (element, shown) = (self.page.references.get(number))
            .ok_or_else(|| Stop::Lost(format!("there is no e{number}")))?;
        if !element.is_in(&self.page.tab()?) {
            return Err(gone());
        }
        let facts = match element.facts().await {
            Err(BrowserError::Gone) => return Err(gone()),
            facts => facts?,
        };
        let is_renamed = facts.is_control && !facts.takes_text && !facts.name.starts_with(shown);
        if is_renamed && may_be_reused(&element.levels().await?, shown, &facts.name) {
            return Err(Stop::Lost(format!(
                "e{number} is now {}, and its list may have been redrawn; send it again if it is still the one",
                facts.label
            )));
        }
        Ok(element.clone())
    }
}

/// Lists that redraw reuse their nodes for other things. A count in a menu's link is no such case.
fn may_be_reused(levels: &[Level], shown: &str, now: &str) -> bool {
    let words = |name: &str| name.replace(|char: char| !char.is_alphabetic(), "");
    let is_listed = |level: &&Level| {
        let kind = level.kind.as_deref().and_then(Kind::from_word);
        matches!(kind, Some(Kind::Row | Kind::Item | Kind::Option))
    };
    let mut listed = levels.iter().filter(is_listed);
    listed.any(|level| !level.says_the_same || words(shown) != words(now))
}
