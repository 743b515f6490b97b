//! Evaluates one check, once: takes its reading, applies its negation, and makes a pass earn it.

mod answer;
mod doubts;
mod events;
mod mail;
mod page;
mod presence;
mod remember;

pub use answer::{Cause, Evaluation, Exhibit, Observation, Truth};

use answer::Early;
use page::PageReader;

use super::probes::Prober;
use super::{Log, Mailboxes, Matching, Page, Probes, Stop, Values};
use crate::browser::BrowserError;
use crate::steps::{Check, Expected, Scope, State, Term};
use crate::text::{dates, excerpt, numbers};

/// Reads the page, the mailboxes and the probes.
pub struct Reader<'a> {
    pub page: &'a mut Page,
    pub mailboxes: &'a mut Mailboxes,
    pub probes: &'a mut Probes,
    pub values: &'a Values,
    pub log: &'a mut Log,
    pub matching: Matching,
    /// Spend time on saying why something is not there.
    pub explain: bool,
}

impl Reader<'_> {
    fn on_page(&self) -> PageReader<'_> {
        PageReader {
            locator: self.page.locator(self.values, self.matching),
            explain: self.explain,
        }
    }

    pub fn prober(&mut self) -> Prober<'_> {
        Prober {
            probes: self.probes,
            page: self.page,
            values: self.values,
            log: self.log,
        }
    }

    pub async fn evaluate(&mut self, check: &Check) -> Result<Evaluation, Stop> {
        let observation = match self.read_with_doubts(check).await {
            Ok(observation) => observation,
            Err(Early::Seen(observation)) => *observation,
            Err(Early::Stopped(Stop::Browser(BrowserError::Crashed))) => {
                Observation::unknown(Cause::Broken, "the page has crashed")
            }
            Err(Early::Stopped(stop)) if stop.is_fatal() => return Err(stop),
            Err(Early::Stopped(stop)) => Observation::unknown(Cause::Ambiguous, stop.to_string()),
        };
        Ok(Evaluation {
            truth: observation.answer.truth(check.nature().negated),
            observation,
        })
    }

    async fn read_with_doubts(&mut self, check: &Check) -> Result<Observation, Early> {
        if check.needs_a_page() && self.page.tab()?.is_navigating() {
            let seen = "the next page was still loading";
            return Ok(Observation::unknown(Cause::Unfinished, seen));
        }
        let observation = match self.read(check).await {
            Err(Early::Seen(observation)) => *observation,
            read => read?,
        };
        if observation.answer.truth(check.nature().negated) != Truth::True {
            return Ok(observation);
        }
        let doubt = doubts::about(check, &observation, self).await?;
        Ok(doubt.unwrap_or(observation))
    }

    /// The reading of the check with its negation left out.
    async fn read(&mut self, check: &Check) -> Result<Observation, Early> {
        let values = self.values;
        match check {
            Check::Shows {
                scope: Scope::Email(filter),
                expected,
                ..
            } => mail::shows(self, filter, expected).await,
            Check::Shows {
                scope, expected, ..
            } => self.on_page().shows(scope, expected).await,
            Check::Is {
                target,
                state: State::Gone,
            } => presence::read(self.on_page().locator, target).await,
            Check::Is { target, state } => self.on_page().is(target, *state).await,
            Check::HasValue { target, value } => {
                let value = values.expand(value)?;
                self.on_page().has_value(target, &value).await
            }
            Check::Count {
                count,
                kind,
                within,
            } => self.on_page().count(*count, *kind, within.as_ref()).await,
            Check::Number {
                scope,
                comparison,
                sum,
            } => {
                let wanted = self.total(sum)?;
                let (text, exhibit) = match scope {
                    Scope::Email(filter) => {
                        let (mail, text) = mail::text(self, filter).await?;
                        (text, Exhibit::Mail(mail, None))
                    }
                    scope => self.on_page().text_with_a_number(scope).await?,
                };
                Ok(
                    match numbers::the_number(&text, self.page.setup.decimal_comma()) {
                        Ok(number) => Observation::found_if(
                            comparison.holds(number, wanted),
                            format!("it is {number}, against {wanted}"),
                        ),
                        Err(found) if found.is_empty() => {
                            Observation::absent(not_one_number(&text, 0))
                        }
                        Err(found) => Observation::unknown(
                            Cause::Ambiguous,
                            not_one_number(&text, found.len()),
                        ),
                    }
                    .shown_by(exhibit),
                )
            }
            Check::AddressContains { text, .. } => {
                self.on_page().address_contains(&values.expand(text)?)
            }
            Check::TitleIs(title) => self.on_page().title_is(&values.expand(title)?).await,
            Check::Looks { target, look } => {
                self.on_page().looks(target, &values.expand(look)?).await
            }
            Check::DialogSays(text) => events::dialog_says(self, &values.expand(text)?).await,
            Check::Announced(text) => events::announced(self, &values.expand(text)?).await,
            Check::DownloadContains { name, text } => {
                let (name, text) = (values.expand(name)?, values.expand(text)?);
                events::download_contains(self.page, &name, &text).await
            }
            Check::NoRequestFailed => {
                self.page.catch_up(self.log).await?;
                Ok(events::failures(&self.page.history.failed_requests))
            }
            Check::NoScriptFailed => {
                self.page.catch_up(self.log).await?;
                Ok(events::failures(&self.page.history.script_errors))
            }
            Check::EmailArrives {
                count,
                only_new,
                mail,
            } => mail::arrives(self, *count, *only_new, mail).await,
            Check::Probe(probe) => Ok(self.prober().read(probe, check.nature().negated).await?),
        }
    }

    fn total(&self, sum: &[Term]) -> Result<rust_decimal::Decimal, Stop> {
        self.values.total(sum, |written| {
            let read = || numbers::the_number(written, self.page.setup.decimal_comma());
            let number = written.parse().or_else(|_| read());
            number.map_err(|found| not_one_number(written, found.len()))
        })
    }
}

/// The words to look for in `text`: those given, or today's date as it is spelt there.
fn phrase_for(
    expected: &Expected,
    text: &str,
    values: &Values,
    locale: Option<&str>,
) -> Result<String, Stop> {
    let today = values.today;
    let phrase = match expected {
        Expected::Text(text) => values.expand(text)?,
        Expected::TodaysDate => {
            dates::spelling_in(text, today, locale).unwrap_or_else(|| today.to_string())
        }
    };
    if phrase.trim().is_empty() {
        return Err(Stop::Refused("the text to look for is empty".into()));
    }
    Ok(phrase)
}

fn not_one_number(text: &str, found: usize) -> String {
    let count = if found == 0 {
        "no number".to_owned()
    } else {
        format!("{found} numbers, not one")
    };
    format!("\"{}\" holds {count}", excerpt(text, 120))
}
