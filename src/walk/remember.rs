//! Reads a value from the page or a mail, anew in each run.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::locate::Retry;
use super::{Matching, Stop, Walk, excerpt, numbers, words};
use crate::browser::{Element, Patience};
use crate::mail::find_code;
use crate::steps::{Scope, Source};

const CODE_SECONDS: u64 = 30;
/// A code with less left might expire before it is sent.
const LEAST_SECONDS_LEFT: u64 = 3;

impl Walk {
    pub(super) async fn remember(
        &mut self,
        source: &Source,
        name: &str,
        matching: Matching,
    ) -> Result<(), Stop> {
        if self.variables.is_built_in(name) {
            return Err(Stop::Refused(format!(
                "{{{name}}} already has a meaning; choose another name"
            )));
        }
        if !matches!(
            source,
            Source::EmailCode(_) | Source::AuthenticatorCode { .. }
        ) {
            self.settle_if_page(Patience::Thorough).await?;
        }
        let retry = &mut Retry::until(self.deadline());
        let value = loop {
            match self.read_source(source, matching, retry).await? {
                Ok(value) => break value,
                Err(why) if matches!(source, Source::EmailCode(_)) || !retry.again().await => {
                    return Err(Stop::Lost(why));
                }
                Err(_) => {}
            }
        };
        if let Some(step) = self.steps.last_mut() {
            step.text = format!("{} (it is \"{}\")", step.text, excerpt(&value, 100));
        }
        self.variables.remember(name, value);
        Ok(())
    }

    /// The inner error says why the value is not there yet.
    async fn read_source(
        &mut self,
        source: &Source,
        matching: Matching,
        retry: &mut Retry,
    ) -> Result<Result<String, String>, Stop> {
        Ok(match source {
            Source::Probe(output) => self.read_output(output).await?,
            Source::Address => Ok(self.tab()?.address()),
            Source::AuthenticatorCode { secret } => {
                Ok(authenticator_code(&self.expand(secret)?).await?)
            }
            Source::EmailCode(filter) => {
                let (letter, reading) = self.await_the_email(filter).await?;
                let code = find_code(&reading.body, &self.mails.letters()[letter].mail.subject);
                if code.is_ok() {
                    self.mark_opened(letter);
                }
                code
            }
            Source::TextOf(target) => {
                let text = self
                    .content_of(&self.await_element(target, matching, retry).await?)
                    .await?;
                Some(excerpt(&text, usize::MAX))
                    .filter(|text| !text.is_empty())
                    .ok_or_else(|| format!("{} is empty", self.shown_target(target)))
            }
            Source::NumberIn(scope) => {
                let text = self.await_text(scope, matching, retry).await?;
                // Written so that it reads back as the same number.
                let written = |number: rust_decimal::Decimal| number.to_string();
                numbers::the_number(&text, self.decimal_comma())
                    .map(written)
                    .map_err(|found| not_one_number(&text, found.len()))
            }
            Source::WordAfter { words, scope } => {
                let lead = self.expand(words)?;
                let text = match scope {
                    Scope::Page => self.tab()?.text_near(None, &lead).await?,
                    scope => self.await_text(scope, matching, retry).await?,
                };
                word_after(&text, &lead)
            }
        })
    }

    async fn await_text(
        &mut self,
        scope: &Scope,
        matching: Matching,
        retry: &mut Retry,
    ) -> Result<String, Stop> {
        match scope {
            Scope::Page => Ok(self.tab()?.text(None).await?),
            Scope::Element(target) => {
                self.content_of(&self.await_element(target, matching, retry).await?)
                    .await
            }
            Scope::Email(filter) => {
                let (letter, reading) = self.await_the_email(filter).await?;
                Ok(format!(
                    "{}\n{}",
                    self.mails.letters()[letter].mail.subject,
                    reading.body
                ))
            }
        }
    }

    /// A field's value, or any other element's text.
    pub(super) async fn content_of(&self, element: &Element) -> Result<String, Stop> {
        let facts = element.facts().await?;
        match facts.value.filter(|_| facts.is_control) {
            Some(value) => Ok(value),
            None => Ok(self.tab()?.text(Some(element)).await?),
        }
    }

    pub(super) fn locale(&self) -> Option<&str> {
        self.test
            .locale
            .as_deref()
            .or(self.stage.settings.browser.locale.as_deref())
    }

    pub(super) fn decimal_comma(&self) -> bool {
        numbers::uses_decimal_comma(self.locale())
    }
}

pub(super) fn not_one_number(text: &str, found: usize) -> String {
    let count = if found == 0 {
        "no number".to_owned()
    } else {
        format!("{found} numbers, not one")
    };
    format!("\"{}\" holds {count}", excerpt(text, 120))
}

fn word_after(text: &str, lead: &str) -> Result<String, String> {
    // Folded a character at a time, so that places in it are places in the text.
    let (folded, original): (Vec<char>, Vec<char>) = text
        .chars()
        .filter_map(|char| Some((words::fold(&char.to_string()).chars().next()?, char)))
        .unzip();
    let mut found: Vec<(bool, String)> = Vec::new();
    for place in words::places(&folded, lead) {
        let is_gap = |char: &&char| {
            char.is_whitespace() || matches!(char, ':' | '#' | '=' | '：' | '"' | '“' | '(')
        };
        let gap = original[place.end..].iter().take_while(is_gap).count();
        let word: String = original[place.end + gap..]
            .iter()
            .take_while(|char| !char.is_whitespace())
            .collect();
        let word = word
            .trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '"', '”', '。'])
            .to_owned();
        if !word.is_empty() && !found.iter().any(|(_, known)| *known == word) {
            found.push((original[place.end..place.end + gap].contains(&'\n'), word));
        }
    }
    // A heading that merely ends in the words is no rival to a line that goes on.
    if found.iter().any(|(next_line, _)| !next_line) {
        found.retain(|(next_line, _)| !next_line);
    }
    match &found[..] {
        [] => Err(format!("no word follows \"{lead}\"")),
        [(_, only)] => Ok(only.clone()),
        [(_, first), (_, second), ..] => Err(format!(
            "\"{lead}\" is followed by \"{first}\" and by \"{second}\"; say where, with \"in\""
        )),
    }
}

async fn authenticator_code(secret: &str) -> Result<String, Stop> {
    let now = || {
        SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs()
    };
    let left = CODE_SECONDS - now() % CODE_SECONDS;
    if left <= LEAST_SECONDS_LEFT {
        tokio::time::sleep(Duration::from_secs(left)).await;
    }
    code_at(secret, now())
}

fn code_at(secret: &str, seconds: u64) -> Result<String, Stop> {
    let secret =
        totp_rs::Secret::try_from_base32(secret.replace([' ', '-', '='], "").to_uppercase())
            .map_err(|_| {
                Stop::Refused(
                    "an authenticator's secret has only the letters A to Z and the digits 2 to 7"
                        .into(),
                )
            })?;
    Ok(totp_rs::Builder::new()
        .with_secret(secret)
        .build_noncompliant()
        .generate(seconds)
        .to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_word_after_keeps_its_case_and_loses_its_punctuation() {
        assert_eq!(
            word_after("Your order\nThanks! ORDER: #Ab-17.", "order").unwrap(),
            "Ab-17"
        );
        assert_eq!(word_after("Reference\nX9", "Reference").unwrap(), "X9");
        assert!(
            word_after("Order 1\nOrder 2", "Order")
                .unwrap_err()
                .contains("\"1\" and by \"2\"")
        );
        assert!(word_after("Reorder 1", "Order").is_err());
    }

    #[test]
    fn authenticator_codes_follow_rfc_6238() {
        assert_eq!(
            code_at("gezd gnbv gy3t qojq gezd gnbv gy3t qojq", 1_111_111_109).unwrap(),
            "081804"
        );
        assert!(code_at("not base32!", 0).is_err());
    }
}
