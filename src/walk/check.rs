//! Evaluates one check, once, on the page as it is.

use rust_decimal::Decimal;

use super::locate::Located;
use super::quoting::{around, instead};
use super::remember::not_one_number;
use super::{Matching, Stop, Walk, dates, excerpt, numbers, words};
use crate::basics::percent_decoded;
use crate::browser::{BrowserError, Element, Hindrance, Jpeg, Restraint, Sighting};
use crate::steps::{Check, Comparison, Expected, Kind, Scope, State, Target, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Truth {
    True,
    False,
    /// Neither can be said, as when two elements match the target.
    Undecided,
}

/// Where the evidence can be seen.
#[derive(Clone, Default)]
pub(super) enum Exhibit {
    #[default]
    Page,
    Elements(Vec<Element>),
    /// A mail, and the phrase to mark in it.
    Letter(usize, Option<String>),
    /// Something that has gone since.
    Picture(Jpeg),
    /// A heading and a text, for what no page shows.
    Card(String, String),
    Probe(super::probes::Record),
}

#[derive(Clone)]
pub(super) struct Observation {
    pub truth: Truth,
    pub seen: String,
    pub exhibit: Exhibit,
    /// Waiting cannot change it.
    pub is_final: bool,
}

impl Observation {
    pub fn new(held: bool, seen: impl Into<String>) -> Self {
        Self {
            truth: if held { Truth::True } else { Truth::False },
            seen: seen.into(),
            exhibit: Exhibit::Page,
            is_final: false,
        }
    }

    pub fn undecided(seen: impl Into<String>) -> Self {
        Self {
            truth: Truth::Undecided,
            ..Self::new(false, seen)
        }
    }

    pub fn shown_by(self, exhibit: Exhibit) -> Self {
        Self { exhibit, ..self }
    }

    /// What is drawn but cannot be read is neither shown nor absent.
    pub fn hindered(hindrance: Hindrance, elements: Vec<Element>) -> Self {
        let why = match hindrance {
            Hindrance::Blurred => "it is blurred",
            Hindrance::CutOff => "it is cut off",
            Hindrance::Covered => "something covers it",
        };
        Self::new(false, format!("it is there, but {why}")).at(elements)
    }

    fn at(self, elements: impl IntoIterator<Item = Element>) -> Self {
        self.shown_by(Exhibit::Elements(elements.into_iter().collect()))
    }
}

/// How to evaluate: `explain` spends time on saying why a check is false.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub matching: Matching,
    pub explain: bool,
}

/// Ends an evaluation early with what was seen.
pub(super) enum Early {
    Seen(Observation),
    Stopped(Stop),
}

impl<E: Into<Stop>> From<E> for Early {
    fn from(error: E) -> Self {
        Self::Stopped(error.into())
    }
}

impl Walk {
    pub(super) async fn evaluate(
        &mut self,
        check: &Check,
        look: Look,
    ) -> Result<Observation, Stop> {
        match self.observe_check(check, look).await {
            Ok(observation) | Err(Early::Seen(observation)) => Ok(observation),
            Err(Early::Stopped(Stop::Browser(BrowserError::Crashed))) => {
                Ok(Observation::new(false, "the page has crashed"))
            }
            Err(Early::Stopped(stop)) if stop.is_fatal() => Err(stop),
            Err(Early::Stopped(stop)) => Ok(Observation::undecided(stop.to_string())),
        }
    }

    async fn observe_check(&mut self, check: &Check, look: Look) -> Result<Observation, Early> {
        if check.needs_a_page() {
            let tab = self.tab()?;
            if let Some(unfinished) = tab
                .unfinished()
                .filter(|_| check.is_absence() || tab.is_navigating())
            {
                return Ok(Observation::undecided(unfinished));
            }
        }
        let observation = match check {
            Check::Probe(check) => return Ok(self.evaluate_probe(check).await?),
            Check::Shows {
                scope: Scope::Email(filter),
                expected,
                negated,
            } => return Ok(self.email_shows(filter, expected, *negated).await?),
            Check::EmailArrives {
                count,
                only_new,
                mail,
            } => return Ok(self.email_arrives(*count, *only_new, mail).await?),
            Check::Shows {
                scope,
                expected,
                negated,
            } => self.shows(scope, expected, *negated, look).await?,
            Check::Is { target, state } => self.is(target, *state, look).await?,
            Check::HasValue { target, value } => {
                self.has_value(target, &self.expand(value)?, look).await?
            }
            Check::Count {
                count,
                kind,
                within,
            } => self.count(*count, *kind, within.as_ref(), look).await?,
            Check::Number {
                scope,
                comparison,
                sum,
            } => self.number(scope, *comparison, sum, look).await?,
            Check::AddressContains { text, negated } => {
                let (address, wanted) = (self.tab()?.address(), self.expand(text)?);
                let decoded = percent_decoded(&address);
                let found = address_holds(&address, &wanted) || address_holds(&decoded, &wanted);
                Observation::new(
                    found != *negated,
                    format!("the address is {}", excerpt(&address, 200)),
                )
            }
            Check::TitleIs(wanted) => {
                let title = self.tab()?.title().await?;
                Observation::new(
                    words::same(&title, &self.expand(wanted)?),
                    format!("the title is \"{}\"", excerpt(&title, 200)),
                )
            }
            Check::DialogSays(wanted) => self.dialog_says(&self.expand(wanted)?, look).await?,
            Check::Announced(wanted) => self.announced(&self.expand(wanted)?).await?,
            Check::DownloadContains { name, text } => {
                self.download_contains(&self.expand(name)?, &self.expand(text)?)
                    .await?
            }
            Check::NoRequestFailed | Check::NoScriptFailed => {
                self.catch_up().await?;
                let failures = if *check == Check::NoRequestFailed {
                    &self.history.failed_requests
                } else {
                    &self.history.script_errors
                };
                Observation::new(
                    failures.is_empty(),
                    if failures.is_empty() {
                        "none did".to_owned()
                    } else {
                        excerpt(&failures.join("; "), 400)
                    },
                )
            }
            Check::Looks {
                target,
                look: recorded,
            } => {
                let element = self.one(target, look).await?;
                let now = element.looks().await?;
                Observation::new(
                    now == self.expand(recorded)?,
                    format!("it looks like \"{now}\""),
                )
                .at([element])
            }
        };
        if check.is_absence()
            && observation.truth == Truth::True
            && let Some(breakage) = self.tab()?.breakage().await?
        {
            return Ok(Observation::new(
                false,
                format!("{breakage}, so nothing can be called absent"),
            ));
        }
        Ok(observation)
    }

    /// The target's element. A missing one makes the check false, and an ambiguous one undecided.
    async fn one(&self, target: &Target, look: Look) -> Result<Element, Early> {
        let located = self.locate(target, look.matching).await?;
        let seen = if look.explain {
            self.explain(&located).await
        } else {
            String::new()
        };
        match located {
            Located::One(element) => Ok(element),
            Located::Missing { .. } => Err(Early::Seen(Observation::new(false, seen))),
            Located::Several(_, elements) => {
                Err(Early::Seen(Observation::undecided(seen).at(elements)))
            }
        }
    }

    async fn scope_element(&self, scope: &Scope, look: Look) -> Result<Option<Element>, Early> {
        match scope {
            Scope::Element(target) => self.one(target, look).await.map(Some),
            Scope::Page | Scope::Email(_) => Ok(None),
        }
    }

    /// The words to look for in `text`: those given, or today's date as it is spelt there.
    pub(super) fn phrase_for(&self, expected: &Expected, text: &str) -> Result<String, Stop> {
        let today = self.variables.today;
        let phrase = match expected {
            Expected::Text(text) => self.expand(text)?,
            Expected::TodaysDate => {
                dates::spelling_in(text, today, self.locale()).unwrap_or_else(|| today.to_string())
            }
        };
        if phrase.trim().is_empty() {
            return Err(Stop::Refused("the text to look for is empty".into()));
        }
        Ok(phrase)
    }

    pub(super) async fn shows(
        &self,
        scope: &Scope,
        expected: &Expected,
        negated: bool,
        look: Look,
    ) -> Result<Observation, Early> {
        let (tab, scope) = (self.tab()?, self.scope_element(scope, look).await?);
        let text = if *expected == Expected::TodaysDate {
            tab.text(scope.as_ref()).await?
        } else {
            String::new()
        };
        let phrase = self.phrase_for(expected, &text)?;
        Ok(match tab.find_text(scope.as_ref(), &phrase).await? {
            Some(Sighting {
                hindrance: Some(hindrance),
                holders,
                ..
            }) => Observation::hindered(hindrance, holders),
            Some(sighting) => Observation::new(
                !negated,
                format!("it says \"{}\"", around(&sighting.line, &phrase)),
            )
            .at(sighting.holders),
            None if negated => Observation::new(true, "it does not").at(scope),
            None if look.explain => Observation::new(
                false,
                instead(&tab.brief_text(scope.as_ref()).await?, &phrase),
            )
            .at(scope),
            None => Observation::new(false, ""),
        })
    }

    async fn is(&self, target: &Target, state: State, look: Look) -> Result<Observation, Early> {
        if state == State::Gone {
            // Part of a name counts even in a recording, or a name that never matched would always be gone.
            return Ok(match self.locate(target, Matching::Best).await? {
                Located::Missing { .. } => Observation::new(true, "it is not on the page"),
                Located::One(element) => Observation::new(false, "it is still there").at([element]),
                Located::Several(several, elements) if several == *target => {
                    Observation::new(false, format!("{} are still there", elements.len()))
                        .at(elements)
                }
                ambiguous_scope => Observation::undecided(self.explain(&ambiguous_scope).await),
            });
        }
        let element = self.one(target, look).await?;
        let facts = element.facts().await?;
        if state == State::Visible
            && let Some(hindrance) = element.hindrance().await?
        {
            return Ok(Observation::hindered(hindrance, vec![element]));
        }
        if matches!(state, State::Enabled | State::Disabled)
            && !facts.disabled
            && let Some(restraint) = element.restraint().await?
        {
            let seen = match restraint {
                Restraint::Inert => "the page has switched it off",
                Restraint::BehindDialog => "it is behind a dialog",
                Restraint::TakesNoClicks => {
                    "it does not take clicks, but is not marked as disabled"
                }
            };
            // The others may still work by keyboard, or once the dialog is closed.
            let holds = state == State::Disabled && restraint == Restraint::Inert;
            return Ok(Observation::new(holds, seen).at([element]));
        }
        let observation = match (state, facts.ticked, facts.complaint) {
            (State::Visible, ..) if facts.is_broken => {
                Observation::new(false, "its picture did not load")
            }
            (State::Ticked | State::Unticked, ..) if facts.is_mixed => {
                Observation::new(false, "it is partly ticked")
            }
            (State::Enabled | State::Disabled, ..) => Observation::new(
                facts.disabled == (state == State::Disabled),
                if facts.disabled {
                    "it is disabled"
                } else {
                    "it is enabled"
                },
            ),
            (State::Ticked | State::Unticked, None, _) => {
                Observation::new(false, "it is not something that can be ticked")
            }
            (State::Ticked | State::Unticked, Some(ticked), _) => Observation::new(
                ticked == (state == State::Ticked),
                if ticked {
                    "it is ticked"
                } else {
                    "it is unticked"
                },
            ),
            (State::Invalid, _, None) => Observation::new(false, "it is not marked invalid"),
            (State::Invalid, _, Some(message)) if message.is_empty() => {
                Observation::new(true, "the page marks it invalid")
            }
            (State::Invalid, _, Some(message)) => {
                Observation::new(true, format!("the browser says \"{message}\""))
            }
            (State::Visible | State::Gone, ..) => {
                Observation::new(true, format!("{} is visible", facts.label))
            }
        };
        Ok(observation.at([element]))
    }

    async fn has_value(
        &self,
        target: &Target,
        wanted: &str,
        look: Look,
    ) -> Result<Observation, Early> {
        let element = self.one(target, look).await?;
        // Case matters here: an app that changes what was typed has changed the value.
        let spaced = |text: &str| excerpt(text, usize::MAX);
        let observation = match element.facts().await?.value {
            Some(value) => Observation::new(
                spaced(&value) == spaced(wanted),
                format!("its value is \"{}\"", excerpt(&value, 200)),
            ),
            None => Observation::new(false, "it is not something that has a value"),
        };
        Ok(observation.at([element]))
    }

    async fn count(
        &self,
        wanted: usize,
        kind: Kind,
        within: Option<&Target>,
        look: Look,
    ) -> Result<Observation, Early> {
        let scope = match within {
            Some(target) => Some(self.one(target, look).await?),
            None => None,
        };
        let count = self.tab()?.count(scope.as_ref(), kind.word()).await?;
        Ok(Observation::new(
            count == wanted,
            format!("there {} {count}", if count == 1 { "is" } else { "are" }),
        )
        .at(scope))
    }

    async fn number(
        &mut self,
        scope: &Scope,
        comparison: Comparison,
        sum: &[Term],
        look: Look,
    ) -> Result<Observation, Early> {
        let mut wanted = Decimal::ZERO;
        for Term { subtracted, value } in sum {
            let written = self.expand(value)?;
            let term = written
                .parse()
                .or_else(|_| numbers::the_number(&written, self.decimal_comma()));
            let term =
                term.map_err(|found| Stop::Refused(not_one_number(&written, found.len())))?;
            wanted = wanted
                .checked_add(if *subtracted { -term } else { term })
                .ok_or_else(|| Stop::Refused("the sum is too large".into()))?;
        }
        let (text, exhibit) = match (scope, self.scope_element(scope, look).await?) {
            (Scope::Email(filter), _) => match self.email_text(filter).await? {
                Some((letter, text)) => (text, Exhibit::Letter(letter, None)),
                None => return Ok(self.no_such_email()),
            },
            (_, Some(element)) => (
                self.content_of(&element).await?,
                Exhibit::Elements(vec![element]),
            ),
            (_, None) => (self.tab()?.text(None).await?, Exhibit::Page),
        };
        let observation = match numbers::the_number(&text, self.decimal_comma()) {
            Ok(number) => {
                match &exhibit {
                    Exhibit::Elements(elements) => {
                        self.insist_on_seeing(&text, elements.first()).await?
                    }
                    Exhibit::Page => self.insist_on_seeing(&text, None).await?,
                    _ => {}
                }
                let held = match comparison {
                    Comparison::Equal => number == wanted,
                    Comparison::MoreThan => number > wanted,
                    Comparison::LessThan => number < wanted,
                };
                Observation::new(held, format!("it is {number}, against {wanted}"))
            }
            Err(found) if found.is_empty() => Observation::new(false, not_one_number(&text, 0)),
            Err(found) => Observation::undecided(not_one_number(&text, found.len())),
        };
        Ok(observation.shown_by(exhibit))
    }

    /// Ends the check if the number in `text`, which was read in `scope`, is blurred, cut off or covered.
    async fn insist_on_seeing(&self, text: &str, scope: Option<&Element>) -> Result<(), Early> {
        // With its sign and all around it, since a number is found only whole.
        let word = text
            .split([' ', '\n'])
            .find(|word| !numbers::numbers_in(word, self.decimal_comma()).is_empty());
        match self.tab()?.find_text(scope, word.unwrap_or(text)).await? {
            Some(Sighting {
                hindrance: Some(hindrance),
                holders,
                ..
            }) => Err(Early::Seen(Observation::hindered(hindrance, holders))),
            _ => Ok(()),
        }
    }
}

/// Any part of the address, but never part of a number: `/orders/1` is not in `/orders/12`.
fn address_holds(address: &str, wanted: &str) -> bool {
    let (address, wanted) = (address.to_lowercase(), wanted.to_lowercase());
    let digit = |char: char| char.is_ascii_digit();
    !wanted.is_empty()
        && address.match_indices(&wanted).any(|(start, _)| {
            let cut_before = wanted.starts_with(digit) && address[..start].ends_with(digit);
            let cut_after =
                wanted.ends_with(digit) && address[start + wanted.len()..].starts_with(digit);
            !cut_before && !cut_after
        })
}
