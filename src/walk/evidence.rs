//! Evaluates a validation's checks on one state of the page, and pictures that very state.

use super::check::{Exhibit, Look, Observation, Truth};
use super::locate::Retry;
use super::probes::Record;
use super::{Matching, Stop, Walk};
use crate::browser::{BrowserError, Jpeg, Patience, Tone, draw_marks};
use crate::outcome::CheckResult;
use crate::steps::Check;

/// On a page that never stops changing, checks must hold this often in a row.
const RESTLESS_ROUNDS: usize = 3;
const MOST_PICTURES: usize = 4;

/// Checks and what the program saw of them. Only `Walk::gather` makes one.
#[derive(Clone)]
pub struct Evidence {
    checks: Vec<Check>,
    truths: Vec<Truth>,
    results: Vec<CheckResult>,
    pictures: Vec<Jpeg>,
    pub(super) records: Box<[Record]>,
    /// How many of the checks were evaluated at earlier moments.
    earlier: usize,
}

/// Evidence with at least one check, all of them true, and a picture. A pass cannot be made without one.
#[derive(Clone)]
pub struct Proof(Evidence);

impl Evidence {
    pub fn results(&self) -> &[CheckResult] {
        &self.results
    }

    pub fn pictures(&self) -> &[Jpeg] {
        &self.pictures
    }

    pub fn checks(&self) -> &[Check] {
        &self.checks
    }

    /// The checks of the latest moment.
    pub(super) fn latest_checks(&self) -> &[Check] {
        &self.checks[self.earlier..]
    }

    /// Joins this to what was proven of the same validation before. Its own picture stays the first.
    pub(super) fn after(mut self, Proof(before): &Proof) -> Self {
        self.earlier = before.checks.len();
        self.checks.splice(0..0, before.checks.iter().cloned());
        self.truths.splice(0..0, before.truths.iter().copied());
        self.results.splice(0..0, before.results.iter().cloned());
        self.records = [&before.records[..], &self.records].concat().into();
        if !self.pictures.is_empty() {
            self.pictures.extend(before.pictures.iter().cloned());
        }
        self
    }

    /// The checks that are plainly false, as against undecided.
    pub fn false_checks(&self) -> impl Iterator<Item = &Check> {
        self.checks
            .iter()
            .zip(&self.truths)
            .filter(|(_, truth)| **truth == Truth::False)
            .map(|(check, _)| check)
    }

    /// The first check that did not hold, and what was seen.
    pub fn shortfall(&self) -> String {
        let worst = [Truth::False, Truth::Undecided]
            .iter()
            .find_map(|bad| self.truths.iter().position(|truth| truth == bad));
        match worst.map(|index| &self.results[index]) {
            Some(CheckResult {
                check, observed, ..
            }) => format!("Expected that {check}, but {observed}."),
            None => "The evidence could not be pictured.".to_owned(),
        }
    }

    pub fn into_proof(self) -> Result<Proof, Box<Self>> {
        let proven = !self.truths.is_empty()
            && !self.pictures.is_empty()
            && self.truths.iter().all(|truth| *truth == Truth::True);
        if proven {
            Ok(Proof(self))
        } else {
            Err(Box::new(self))
        }
    }
}

impl Proof {
    pub fn evidence(&self) -> &Evidence {
        &self.0
    }
}

fn all_true(observations: &[Observation]) -> bool {
    observations
        .iter()
        .all(|observation| observation.truth == Truth::True)
}

impl Walk {
    /// Lets the page settle, and waits up to the step time-out for all the checks to hold together.
    /// The evidence takes in the parts of the validation that were proven earlier.
    pub async fn gather(
        &mut self,
        validation: usize,
        checks: &[Check],
        matching: Matching,
    ) -> Result<Evidence, Stop> {
        let evidence = self.gather_within(checks, matching, None).await?;
        Ok(self.with_parts(validation, evidence))
    }

    /// The same without the wait, for checks that are expected to be false and have been waited for.
    pub async fn gather_now(
        &mut self,
        validation: usize,
        checks: &[Check],
        matching: Matching,
    ) -> Result<Evidence, Stop> {
        let now = Retry::until(tokio::time::Instant::now());
        let evidence = self.gather_within(checks, matching, Some(now)).await?;
        Ok(self.with_parts(validation, evidence))
    }

    async fn gather_within(
        &mut self,
        checks: &[Check],
        matching: Matching,
        retry: Option<Retry>,
    ) -> Result<Evidence, Stop> {
        self.settle_for(checks).await?;
        let retry = &mut retry.unwrap_or_else(|| self.patience_for(checks));
        let (observations, page) = loop {
            let look = Look {
                matching,
                explain: retry.is_over(),
            };
            let version = self.page_version().await;
            let observations = self.evaluate_all(checks, look).await?;
            if !all_true(&observations) && !look.explain {
                if observations.iter().any(|observation| observation.is_final) {
                    retry.deadline = tokio::time::Instant::now();
                }
                self.await_change(checks, retry).await?;
                continue;
            }
            let page = self.picture_page(&observations).await?;
            if !all_true(&observations)
                || (version.is_some() && version == self.page_version().await)
            {
                break (observations, page);
            }
            // The page changed around the picture, so the checks must hold after it too.
            let after = self.confirm(checks, look).await?;
            if all_true(&after) || look.explain {
                break (after, page);
            }
        };
        self.catch_up().await?;
        let pictures = self.exhibit(&observations, page).await?;
        let result = |(check, observation): (&Check, &Observation)| {
            let mut shown = check.clone();
            self.fill_in(shown.texts_mut());
            CheckResult {
                check: shown.to_string(),
                held: observation.truth == Truth::True,
                observed: observation.seen.clone(),
            }
        };
        let results = checks.iter().zip(&observations).map(result).collect();
        Ok(Evidence {
            checks: checks.to_vec(),
            truths: observations.iter().map(|each| each.truth).collect(),
            results,
            pictures,
            records: observations
                .iter()
                .filter_map(Observation::record)
                .collect(),
            earlier: 0,
        })
    }

    async fn confirm(&mut self, checks: &[Check], look: Look) -> Result<Vec<Observation>, Stop> {
        let mut observations = Vec::new();
        for _ in 0..RESTLESS_ROUNDS {
            let version = self.page_version().await;
            observations = self.evaluate_all(checks, look).await?;
            if !all_true(&observations)
                || checks.len() == 1
                || (version.is_some() && version == self.page_version().await)
            {
                break;
            }
        }
        Ok(observations)
    }

    pub(super) async fn wait_until(
        &mut self,
        check: &Check,
        matching: Matching,
    ) -> Result<(), Stop> {
        let checks = std::slice::from_ref(check);
        self.settle_for(checks).await?;
        let retry = &mut self.patience_for(checks);
        loop {
            let explain = retry.is_over();
            match self.evaluate(check, Look { matching, explain }).await? {
                observation if observation.truth == Truth::True => return Ok(()),
                observation if explain => {
                    return Err(Stop::Lost(format!(
                        "it did not come true: {}",
                        observation.seen
                    )));
                }
                _ => self.await_change(checks, retry).await?,
            }
        }
    }

    /// Looks once at the settled page.
    pub(super) async fn holds_now(
        &mut self,
        check: &Check,
        matching: Matching,
    ) -> Result<bool, Stop> {
        self.settle_if_page(Patience::Thorough).await?;
        let look = |explain| Look { matching, explain };
        let mut observation = self.evaluate(check, look(false)).await?;
        if observation.truth == Truth::Undecided {
            observation = self.evaluate(check, look(true)).await?;
        }
        match observation.truth {
            Truth::Undecided if self.probes.pageless || self.tab()?.dialog().is_none() => {
                Err(Stop::Lost(observation.seen))
            }
            truth => Ok(truth == Truth::True),
        }
    }

    async fn settle_for(&self, checks: &[Check]) -> Result<(), Stop> {
        // What is expected to appear is waited for; what is expected not to, or not to change, must be given time.
        let could_hold_too_early = |check: &Check| {
            check.is_absence()
                || !matches!(
                    check,
                    Check::Shows { .. }
                        | Check::Announced(_)
                        | Check::AddressContains { .. }
                        | Check::TitleIs(_)
                        | Check::DialogSays(_)
                        | Check::DownloadContains { .. }
                        | Check::Is {
                            state: crate::steps::State::Visible,
                            ..
                        }
                        | Check::EmailArrives {
                            count: crate::steps::MailCount::AtLeastOne,
                            ..
                        }
                )
        };
        let patience = if checks.iter().any(could_hold_too_early) {
            Patience::Thorough
        } else {
            Patience::Brief
        };
        match self.settle_if_page(patience).await {
            // The checks themselves will say that it crashed.
            Err(Stop::Browser(BrowserError::Crashed)) => Ok(()),
            settled => settled,
        }
    }

    async fn await_change(&mut self, checks: &[Check], retry: &mut Retry) -> Result<(), Stop> {
        tokio::select! {
            () = retry.pause() => {}
            () = self.mails.arrival() => self.mails.collect(),
        }
        if checks.iter().any(Check::is_absence) && !retry.is_over() {
            self.settle_for(checks).await?;
        }
        Ok(())
    }

    async fn page_version(&self) -> Option<Vec<(std::sync::Arc<str>, u64)>> {
        if self.probes.pageless {
            return Some(Vec::new());
        }
        let tab = self.tab().ok().filter(|tab| !tab.is_navigating())?;
        if tab.dialog().is_some() {
            return Some(Vec::new());
        }
        tab.version().await.ok()
    }

    /// Mail first: counting it takes time, and the page's checks must follow each other closely.
    async fn evaluate_all(
        &mut self,
        checks: &[Check],
        look: Look,
    ) -> Result<Vec<Observation>, Stop> {
        let mut order: Vec<usize> = (0..checks.len()).collect();
        order.sort_by_key(|index| checks[*index].needs_a_page());
        let mut observations = vec![Observation::undecided(""); checks.len()];
        for index in order {
            observations[index] = self.evaluate(&checks[index], look).await?;
        }
        Ok(observations)
    }

    /// The page with the evidence marked, if any of it is there.
    async fn picture_page(&mut self, observations: &[Observation]) -> Result<Option<Jpeg>, Stop> {
        let mut on_page: Vec<&Observation> = observations
            .iter()
            .filter(|each| matches!(each.exhibit, Exhibit::Page | Exhibit::Elements(_)))
            .collect();
        if on_page.is_empty() && !observations.is_empty() {
            return Ok(None);
        }
        on_page.sort_by_key(|observation| observation.truth == Truth::True);
        let mut marks = Vec::new();
        for observation in on_page {
            let Exhibit::Elements(elements) = &observation.exhibit else {
                continue;
            };
            for element in elements.iter().take(8) {
                if let Ok(mark) = element.mark(marks.is_empty()).await {
                    marks.push((mark, tone(observation)));
                }
            }
        }
        let picture = match self.page_picture().await {
            Ok(picture) => picture,
            Err(Stop::Browser(BrowserError::Crashed | BrowserError::Gone)) => return Ok(None),
            Err(stop) => return Err(stop),
        };
        self.share_picture(&picture)?;
        Ok(Some(draw_marks(&picture, &marks)))
    }

    /// A picture of each place that holds evidence, with those that went wrong first.
    async fn exhibit(
        &mut self,
        observations: &[Observation],
        mut page: Option<Jpeg>,
    ) -> Result<Vec<Jpeg>, Stop> {
        let mut ordered: Vec<&Observation> = observations.iter().collect();
        ordered.sort_by_key(|observation| observation.truth == Truth::True);
        let (mut pictures, mut letters) = (Vec::new(), Vec::new());
        for observation in ordered {
            let picture = match &observation.exhibit {
                _ if pictures.len() == MOST_PICTURES => None,
                Exhibit::Page | Exhibit::Elements(_) => page.take(),
                Exhibit::Picture(picture) => Some(picture.clone()),
                Exhibit::Card(heading, text) => Some(self.card(heading, text).await?),
                Exhibit::Probe(record) => Some(self.picture_record(record).await?),
                Exhibit::Letter(letter, _) if letters.contains(letter) => None,
                Exhibit::Letter(letter, _) => {
                    letters.push(*letter);
                    Some(self.picture_letter(*letter, observations).await?)
                }
            };
            pictures.extend(picture);
        }
        pictures.extend(page);
        Ok(pictures)
    }

    async fn picture_letter(
        &self,
        letter: usize,
        observations: &[Observation],
    ) -> Result<Jpeg, Stop> {
        let marked = observations
            .iter()
            .filter_map(|observation| match &observation.exhibit {
                Exhibit::Letter(each, Some(phrase)) if *each == letter => {
                    Some((phrase.clone(), tone(observation)))
                }
                _ => None,
            });
        let (phrases, tones): (Vec<String>, Vec<Tone>) = marked.unzip();
        if phrases.is_empty() {
            return Ok(self.read_letter(letter).await?.picture.clone());
        }
        let drawn = self.draw_letter(letter, &phrases).await?;
        let marks: Vec<_> = drawn
            .marks
            .into_iter()
            .map(|(phrase, mark)| (mark, tones[phrase]))
            .collect();
        Ok(draw_marks(&drawn.picture, &marks))
    }
}

fn tone(observation: &Observation) -> Tone {
    if observation.truth == Truth::True {
        Tone::Good
    } else {
        Tone::Bad
    }
}
