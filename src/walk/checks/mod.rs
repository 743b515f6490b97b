//! Evaluates one check, once: takes its reading, applies its negation, and makes a pass earn it.

mod answer;
mod compare;
mod documents;
mod doubts;
mod events;
mod files;
mod mail;
mod mail_parts;
mod members;
mod page;
mod place;
mod predicates;
mod presence;
mod readings;
mod remember;
mod value;

pub use answer::{Cause, Evaluation, Exhibit, Observation, Truth};

use rust_decimal::Decimal;

use answer::Early;
use page::PageReader;

use super::probes::Prober;
use super::{Log, Mailboxes, Matching, Page, Probes, Stop, Values};
use crate::browser::BrowserError;
use crate::steps::{Check, Expected, Naming, Scope, State};
use crate::text::{dates, excerpt, moments};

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
    /// A count of mail need not wait through the quiet time, since it will be looked at again.
    pub puts_off_quiet: bool,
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
        let Some(planter) = self.page.setup.run.planter.clone() else {
            return self.evaluate_as_it_is(check).await;
        };
        planter.tamper(self.page).await;
        let evaluation = self.evaluate_as_it_is(check).await?;
        // The page may have drawn the very text in between.
        match planter.tamper(self.page).await {
            true => self.evaluate_as_it_is(check).await,
            false => Ok(evaluation),
        }
    }

    async fn evaluate_as_it_is(&mut self, check: &Check) -> Result<Evaluation, Stop> {
        let observation = match self.read_with_doubts(check.untimed()).await {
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
                scope,
                expected,
                negated,
            } => match scope {
                Scope::Page => self.on_page().shows(None, expected).await,
                Scope::Element(target) => self.on_page().shows(Some(target), expected).await,
                Scope::Email(filter) => mail::shows(self, filter, expected, *negated).await,
                Scope::PlainText(filter) => mail::plain_text_shows(self, filter, expected).await,
            },
            Check::Is {
                target,
                state: State::Gone,
            } => {
                // A field that is missing has no error to be rid of.
                if target.naming == Naming::Error {
                    self.on_page().place(target.within.as_deref()).await?;
                }
                presence::read(self.on_page().locator, target).await
            }
            Check::Is { target, state } => self.on_page().is(target, *state).await,
            Check::HasValue { target, value } => {
                let value = values.expand(value)?;
                self.on_page().has_value(target, &value).await
            }
            Check::Count {
                comparison,
                count,
                kind,
                within,
            } => {
                let counted = self.on_page().count(*kind, within.as_ref()).await?;
                let holds = comparison.holds(counted.as_number(), Some(Decimal::from(*count)));
                let verb = if counted.text == "1" { "is" } else { "are" };
                let seen = format!("there {verb} {}", counted.text);
                Ok(counted.showing(Observation::found_if(holds, seen)))
            }
            Check::Compare { reading, predicate } => self.compare(reading, predicate).await,
            Check::Every {
                kind,
                within,
                expected,
                negated,
            } => match negated {
                false => self.on_page().every(*kind, within.as_ref(), expected).await,
                true => self.on_page().any(*kind, within.as_ref(), expected).await,
            },
            Check::Sorted {
                kind,
                within,
                reversed,
            } => {
                self.on_page()
                    .sorted(*kind, within.as_ref(), *reversed)
                    .await
            }
            Check::Looks { target, look } => {
                self.on_page().looks(target, &values.expand(look)?).await
            }
            Check::DialogSays(text) => events::dialog_says(self, &values.expand(text)?).await,
            Check::Announced(text) => events::announced(self, &values.expand(text)?).await,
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
            } => mail::arrives(self, *count, *only_new, mail, self.puts_off_quiet).await,
            Check::Email { mail, fact } => mail_parts::fact(self, mail, fact).await,
            Check::NoEmailToAnyone => mail::none_to_anyone(self).await,
            Check::Within { check, .. } => Box::pin(self.read(check)).await,
            Check::Probe(probe) => Ok(self.prober().read(probe, check.nature().negated).await?),
        }
    }
}

/// The words to look for in `text`: those given, or a date as it is spelt there.
fn phrase_for(
    expected: &Expected,
    text: &str,
    values: &Values,
    locale: Option<&str>,
) -> Result<String, Early> {
    let (date, order) = match expected {
        Expected::Text(text) => return Ok(not_blank(values.expand(text)?)?),
        Expected::TodaysDate => (values.today, locale),
        Expected::Date(written) => {
            let written = values.expand(written)?;
            let month_first = locale.map(dates::is_month_first);
            let date = match &moments::readings_of(&[&written], month_first)[..] {
                [only] if only[0].time.is_none() => only[0].whole_date(),
                _ => None,
            };
            let date = date.ok_or_else(|| {
                Stop::Refused(format!(
                    "\"{written}\" is not one date; write it as in 2031-04-09"
                ))
            })?;
            // A browser that is given no locale is American.
            (date, locale.or(Some("en-US")))
        }
    };
    if let Some(spelling) = dates::spelling_in(text, date, order) {
        return Ok(spelling);
    }
    if let Some(spelling) = dates::spelling_in(text, date, locale) {
        let seen = format!(
            "it says \"{spelling}\", which is that date only if the day comes first; give the test a `Locale`"
        );
        return Err(Observation::unknown(Cause::Ambiguous, seen).into());
    }
    Ok(date.to_string())
}

fn not_blank(phrase: String) -> Result<String, Stop> {
    if phrase.trim().is_empty() {
        return Err(Stop::Refused("the text to look for is empty".into()));
    }
    Ok(phrase)
}

fn not_one_number(text: &str, found: &[Decimal]) -> String {
    let numbers = match found {
        [] => "no number".to_owned(),
        [one, other] if *one == -*other => "a number whose sign is unclear".to_owned(),
        several => format!("{} numbers, not one", several.len()),
    };
    format!("\"{}\" holds {numbers}", excerpt(text, 120))
}
