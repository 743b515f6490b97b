//! Words that a validation quotes and the app spells otherwise.

use crate::steps::{Check, Expected, Scope, Text};
use crate::text::values::quoted_in;
use crate::text::words;
use crate::walk::wording::{self, unpunctuated};
use crate::walk::{Evidence, Walk};

/// The share of its letters that another wording must have in common with the quote.
const LEAST_LIKENESS: f64 = 0.6;
const MOST_LINES: usize = 2000;
const MOST_WORDS_A_LINE: usize = 300;

pub struct Misquote {
    quoted: String,
    shown: String,
    /// Would hold if the app had the quoted words.
    pub check: Check,
}

impl Misquote {
    /// For a quote in whose place the checks hold the app's wording.
    pub async fn unchecked(walk: &Walk, number: usize, checks: &[Check]) -> Option<Self> {
        let quoted = walk.unchecked_quote(number, checks)?;
        let found = Self::find(walk, quoted).await;
        found.filter(|it| wording::any_check_holds(checks, &it.shown, &walk.values))
    }

    /// For a quote that a false check expects.
    pub async fn among_false(walk: &Walk, evidence: &Evidence) -> Option<Self> {
        let expecting = evidence.false_checks().filter(|check| !check.is_absence());
        let expecting: Vec<Check> = expecting.cloned().collect();
        let validation = &walk.test().validations[evidence.validation() - 1];
        for quoted in quoted_in(&validation.text) {
            if wording::any_check_holds(&expecting, quoted, &walk.values)
                && let Some(misquote) = Self::find(walk, quoted).await
            {
                return Some(misquote);
            }
        }
        None
    }

    async fn find(walk: &Walk, quoted: &str) -> Option<Self> {
        let text = Text(quoted.to_owned());
        let quoted = walk.values.expand(&text).ok()?;
        let shows = |scope| Check::Shows {
            scope,
            expected: Expected::Text(text.clone()),
            negated: false,
        };
        let mut places = Vec::new();
        if let Ok(tab) = walk.page.tab() {
            match tab.dialog() {
                Some(dialog) => places.push((Check::DialogSays(text.clone()), dialog.message)),
                None => places.push((shows(Scope::Page), tab.brief_text(None).await.ok()?)),
            }
        }
        let announced = walk.steps().last().map(|step| &step.announcements);
        for announcement in announced.into_iter().flatten() {
            places.push((Check::Announced(text.clone()), announcement.text.clone()));
        }
        for received in walk.mailboxes.received() {
            let body = received.body().unwrap_or_default();
            let whole = format!("{}\n{body}", received.mail.subject);
            places.push((shows(Scope::Email(Default::default())), whole));
        }
        let texts: Vec<&str> = places.iter().map(|(_, text)| text.as_str()).collect();
        let (place, shown) = nearest_wording(&quoted, &texts)?;
        let check = places.swap_remove(place).0;
        Some(Self {
            quoted,
            shown,
            check,
        })
    }

    pub fn sentence(&self) -> String {
        let Self { quoted, shown, .. } = self;
        format!("The test says \"{quoted}\", but the app says \"{shown}\".")
    }
}

/// The words of one line that are most like the quote, and which text they are in. `None` if any text has the quote itself.
fn nearest_wording(quoted: &str, texts: &[&str]) -> Option<(usize, String)> {
    let wanted = words::plain(&unpunctuated(quoted));
    if (texts.iter()).any(|text| words::holds(&unpunctuated(text), &wanted)) {
        return None;
    }
    let length = wanted.split(' ').count();
    let mut nearest = (LEAST_LIKENESS, None);
    for (place, text) in texts.iter().enumerate() {
        for line in text.lines().take(MOST_LINES) {
            let line: Vec<&str> = line.split_whitespace().take(MOST_WORDS_A_LINE).collect();
            let lengths = length.saturating_sub(1).max(1)..=length + 2;
            for run in lengths.flat_map(|length| line.windows(length)) {
                let run = run.join(" ");
                let plain = words::plain(&unpunctuated(&run));
                let likeness = strsim::normalized_levenshtein(&plain, &wanted);
                if likeness > nearest.0 {
                    nearest = (likeness, Some((place, run)));
                }
            }
        }
    }
    nearest.1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_another_spelling_but_not_other_words_or_other_punctuation() {
        let texts = [
            "Shop\nSigned in",
            "Hi Ann\nYour order was cancelled. Sorry!",
        ];
        let nearest = |quoted| nearest_wording(quoted, &texts);
        let found = (1, "order was cancelled.".to_owned());
        assert_eq!(nearest("Order is canceled"), Some(found));
        assert_eq!(nearest("Payment received"), None);
        assert_eq!(nearest("Hi, Ann!"), None);
    }
}
