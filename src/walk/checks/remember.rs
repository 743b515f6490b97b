//! Reads a value from the page, a mail or a probe, anew in each run.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{Reader, not_one_number};
use crate::browser::Patience;
use crate::mail::find_code;
use crate::steps::{Scope, Source, Target};
use crate::text::{excerpt, numbers, words};
use crate::walk::{Retry, Stop};

const CODE_SECONDS: u64 = 30;
/// A code with less left might expire before it is sent.
const LEAST_SECONDS_LEFT: u64 = 3;

impl Reader<'_> {
    /// Waits for the value to be there.
    pub async fn value_of(&mut self, source: &Source) -> Result<String, Stop> {
        if !matches!(
            source,
            Source::EmailCode(_) | Source::AuthenticatorCode { .. }
        ) {
            self.page.settle(Patience::Thorough).await?;
        }
        let retry = &mut self.page.setup.retry();
        loop {
            match self.read_source(source, retry).await? {
                Ok(value) => return Ok(value),
                Err(why) if matches!(source, Source::EmailCode(_)) || !retry.again().await => {
                    return Err(Stop::Lost(why));
                }
                Err(_) => {}
            }
        }
    }

    /// The inner error says why the value is not there yet.
    async fn read_source(
        &mut self,
        source: &Source,
        retry: &mut Retry,
    ) -> Result<Result<String, String>, Stop> {
        Ok(match source {
            Source::Probe(output) => self.prober().read_output(output).await?,
            Source::Address => Ok(self.page.tab()?.address()),
            Source::AuthenticatorCode { secret } => {
                Ok(authenticator_code(&self.values.expand(secret)?).await?)
            }
            Source::EmailCode(filter) => {
                let selection = self.mailboxes.select(filter, self.values)?;
                let (mail, drawn) = self.mailboxes.await_the_email(&selection).await?;
                let code = find_code(&drawn.body, &self.mailboxes.received()[mail].mail.subject);
                if code.is_ok() {
                    self.mailboxes.mark_opened(mail);
                }
                code
            }
            Source::TextOf(target) => {
                let text = self.await_content(target, retry).await?;
                Some(excerpt(&text, usize::MAX))
                    .filter(|text| !text.is_empty())
                    .ok_or_else(|| format!("{} is empty", self.values.shown_target(target)))
            }
            Source::NumberIn(scope) => {
                let text = self.await_text(scope, retry).await?;
                // Written so that it reads back as the same number.
                let written = |number: rust_decimal::Decimal| number.to_string();
                numbers::the_number(&text, self.page.setup.decimal_comma())
                    .map(written)
                    .map_err(|found| not_one_number(&text, found.len()))
            }
            Source::WordAfter { words, scope } => {
                let lead = self.values.expand(words)?;
                let text = match scope {
                    Scope::Page => self.page.tab()?.text_near(None, &lead).await?,
                    scope => self.await_text(scope, retry).await?,
                };
                word_after(&text, &lead)
            }
        })
    }

    async fn await_text(&mut self, scope: &Scope, retry: &mut Retry) -> Result<String, Stop> {
        match scope {
            Scope::Page => Ok(self.page.tab()?.text(None).await?),
            Scope::Element(target) => self.await_content(target, retry).await,
            Scope::Email(filter) => {
                let selection = self.mailboxes.select(filter, self.values)?;
                let (mail, _) = self.mailboxes.await_the_email(&selection).await?;
                self.mailboxes.text(mail).await
            }
        }
    }

    async fn await_content(&self, target: &Target, retry: &mut Retry) -> Result<String, Stop> {
        let page = self.on_page();
        let element = page.locator.await_element(target, retry).await?;
        page.content_of(&element).await
    }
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
