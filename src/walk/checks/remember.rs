//! Reads a value from the page, a mail or a probe, anew in each run.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use tokio::time::Instant;

use super::value::Value;
use super::{Early, Observation, Reader, doubts};
use crate::browser::{BrowserError, Patience};
use crate::steps::{Check, Comparison, MailPart, Operand, Predicate, Reading, Source};
use crate::walk::{Retry, Stop};

const CODE_SECONDS: u64 = 30;
/// A code with less left might expire before it is sent.
const LEAST_SECONDS_LEFT: u64 = 3;

impl Reader<'_> {
    /// Waits for the value to be there.
    pub async fn value_of(&mut self, source: &Source) -> Result<Value, Stop> {
        match source {
            Source::AuthenticatorCode { secret } => {
                let code = authenticator_code(&self.values.expand(secret)?).await?;
                Ok(Value::words(code))
            }
            Source::Probe(output) => {
                let mut retry = self.settled_retry().await?;
                loop {
                    match self.prober().read_output(output).await? {
                        Ok(text) => return Ok(Value::words(text)),
                        Err(why) if !retry.again().await => return Err(Stop::Lost(why)),
                        Err(_) => {}
                    }
                }
            }
            Source::Reading(reading) => {
                let Some(filter) = reading.mail_filter() else {
                    let retry = self.settled_retry().await?;
                    return self.await_reading(reading, retry).await;
                };
                let selection = self.mailboxes.select(filter, self.values)?;
                let (mail, _) = self.mailboxes.await_the_email(&selection).await?;
                // A mail that has come does not change.
                let value = self
                    .await_reading(reading, Retry::until(Instant::now()))
                    .await?;
                if matches!(
                    reading,
                    Reading::Email {
                        part: MailPart::Code,
                        ..
                    }
                ) {
                    self.mailboxes.mark_opened(mail);
                }
                Ok(value)
            }
        }
    }

    async fn settled_retry(&self) -> Result<Retry, Stop> {
        self.page.settle(Patience::Thorough).await?;
        Ok(self.page.setup.retry())
    }

    async fn await_reading(&mut self, reading: &Reading, mut retry: Retry) -> Result<Value, Stop> {
        loop {
            self.explain = retry.is_over();
            match self.take_to_keep(reading).await {
                Ok(value) => return Ok(value.on_one_line()),
                Err(Early::Seen(why)) if self.explain => return Err(Stop::Lost(why.seen)),
                Err(Early::Stopped(stop))
                    if self.explain || !matches!(stop, Stop::Browser(BrowserError::Gone)) =>
                {
                    return Err(stop);
                }
                Err(_) => retry.pause().await,
            }
        }
    }

    async fn take_to_keep(&mut self, reading: &Reading) -> Result<Value, Early> {
        let value = self.take(reading).await?;
        if value.text.trim().is_empty() {
            let mut shown = Check::Compare {
                reading: reading.clone(),
                predicate: Predicate::Empty { negated: false },
            };
            self.values.fill_in(shown.texts_mut());
            return Err(Observation::absent(shown.to_string()).into());
        }
        if matches!(reading, Reading::Count { .. }) {
            // A count that is kept has to be earned like one that is checked.
            let as_a_check = Check::Compare {
                reading: reading.clone(),
                predicate: Predicate::Is(Comparison::Equal, Operand::Sum(Vec::new())),
            };
            let counted = value.showing(Observation::found(""));
            if let Some(doubt) = doubts::about(&as_a_check, &counted, self).await? {
                return Err(doubt.into());
            }
        }
        Ok(value)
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
    fn authenticator_codes_follow_rfc_6238() {
        assert_eq!(
            code_at("gezd gnbv gy3t qojq gezd gnbv gy3t qojq", 1_111_111_109).unwrap(),
            "081804"
        );
        assert!(code_at("not base32!", 0).is_err());
    }
}
