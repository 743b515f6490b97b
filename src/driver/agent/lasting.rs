//! Turns what a model asks for into what a recording can hold, and refuses what a model may not do.

use url::Url;

use super::naming::{Namer, Purpose, generated_part};
use crate::mail::{Link, find_code, pick_link};
use crate::steps::{
    Action, Check, Expected, IN_CAPITALS, Naming, Operand, Predicate, Reading, Scope, Source,
    State, Target, Text,
};
use crate::text::words;
use crate::walk::{Located, Locator, Mailboxes, Matching, Page, Stop, Values, Walk};

/// Words with which a test describes an address that it does not spell out.
const DESCRIBES_AN_ADDRESS: [&str; 7] = [
    "url",
    "urls",
    "web address",
    "address bar",
    "address of",
    "page's address",
    "directly",
];

fn has_reference(target: &Target) -> bool {
    matches!(target.naming, Naming::Reference(_))
        || target.within.as_deref().is_some_and(has_reference)
}

pub struct Recorder<'a> {
    page: &'a Page,
    values: &'a Values,
    mailboxes: &'a mut Mailboxes,
}

impl<'a> Recorder<'a> {
    pub fn of(walk: &'a mut Walk) -> Self {
        Self {
            page: &walk.page,
            values: &walk.values,
            mailboxes: &mut walk.mailboxes,
        }
    }

    fn locator(&self, matching: Matching) -> Locator<'a> {
        self.page.locator(self.values, matching)
    }

    /// The action with lasting targets and placeholders. It is this form that is then done and recorded.
    pub async fn lasting_action(&mut self, mut action: Action) -> Result<Action, Stop> {
        self.generalize(action.texts_mut())?;
        let mut conditional = false;
        let mut inner = &mut action;
        while let Action::If { check, then } = inner {
            self.rename_targets_of(check).await?;
            (inner, conditional) = (then, true);
        }
        match inner {
            Action::Open(address) => *address = self.lasting_address(address)?,
            Action::Upload { files, .. }
                if !files.iter().all(|file| {
                    words::fold(&self.values.wording).contains(&words::fold(&file.0))
                }) =>
            {
                return Err(Stop::Refused(
                    "only a file that the test names may be uploaded".into(),
                ));
            }
            Action::Type { text, .. } | Action::AnswerDialog(text) => {
                self.refuse_copied_code(text).await?
            }
            Action::FollowLink { link, mail } => {
                let (_, drawn) = self
                    .mailboxes
                    .await_the_email(&self.mailboxes.select(mail, self.values)?)
                    .await?;
                let picked =
                    pick_link(&drawn.links, &self.values.expand(link)?).map_err(Stop::Lost)?;
                *link = self
                    .link_handle(picked, &drawn.links)
                    .unwrap_or(link.clone());
            }
            _ => {}
        }
        match inner {
            Action::WaitUntil(check) => self.rename_targets_of(check).await?,
            Action::Remember {
                source: Source::Reading(Reading::WordAfter { scope, .. }),
                ..
            } => self.lasting_scope(scope, None).await?,
            other => {
                let purpose = if matches!(other, Action::Remember { .. }) {
                    Purpose::Read
                } else {
                    Purpose::Use
                };
                let may_be_absent = conditional || matches!(other, Action::ScrollTo(_));
                for target in other.targets_mut() {
                    if !may_be_absent && !has_reference(target) {
                        self.locator(Matching::Best)
                            .await_element(target, &mut self.page.setup.retry())
                            .await?;
                    }
                    *target = self
                        .lasting_target(target, purpose)
                        .await?
                        .ok_or_else(|| no_lasting_name(target))?;
                }
            }
        }
        Ok(action)
    }

    pub async fn lasting_check(&self, mut check: Check) -> Result<Check, Stop> {
        self.generalize(check.texts_mut())?;
        if let Check::Compare {
            reading,
            predicate:
                Predicate::Contains { text, .. }
                | Predicate::StartsWith(text)
                | Predicate::Is(_, Operand::Text(text))
                | Predicate::IsNot(Operand::Text(text)),
        } = check.untimed_mut()
            && reading.is_an_address()
            && let Some(entry) = &self.page.entry
        {
            let path = text
                .0
                .strip_prefix(&entry.origin().ascii_serialization())
                .filter(|path| path.len() > 1);
            *text = path.map_or_else(|| text.clone(), |path| Text(path.to_owned()));
        }
        self.rename_targets_of(&mut check).await?;
        Ok(check)
    }

    /// A check that the element keeps the look that it has now.
    pub async fn lasting_looks(&self, target: &Target) -> Result<Check, Stop> {
        let element = self
            .locator(Matching::Best)
            .await_element(target, &mut self.page.setup.retry())
            .await?;
        let target = self
            .lasting_target(target, Purpose::Use)
            .await?
            .ok_or_else(|| no_lasting_name(target))?;
        Ok(Check::Looks {
            target,
            look: Text::literal(&element.looks().await?),
        })
    }

    fn generalize(&self, texts: Vec<&mut Text>) -> Result<(), Stop> {
        let allowed = self.values.environment_names();
        for text in texts {
            if let Some(name) = text
                .placeholders()
                .iter()
                .find(|name| name.starts_with("env.") && !allowed.contains(name))
            {
                return Err(Stop::Refused(format!("the test does not give {{{name}}}")));
            }
            *text = self.values.generalize(text);
            // A replay would use this run's value, and a check of a refusal would still hold.
            if let Some(name) = self.values.copied_into(text) {
                return Err(Stop::Refused(format!(
                    "{text} is copied from {{{name}}}, which differs in each run; write {{{name}}} or {{{name}{IN_CAPITALS}}}, or remember the words from the page"
                )));
            }
        }
        Ok(())
    }

    async fn rename_targets_of(&self, check: &mut Check) -> Result<(), Stop> {
        let check = check.untimed_mut();
        let purpose = match check {
            Check::Shows {
                scope,
                expected: Expected::Text(text),
                negated: false,
            } => return self.lasting_scope(scope, Some(text)).await,
            Check::Shows { scope, .. } => return self.lasting_scope(scope, None).await,
            Check::Is {
                state: State::Gone,
                target,
            } if !has_reference(target) => return Ok(()),
            Check::Compare { .. }
            | Check::Count { .. }
            | Check::Every { .. }
            | Check::Sorted { .. }
            | Check::HasValue { .. } => Purpose::Read,
            _ => Purpose::Use,
        };
        for target in check.targets_mut() {
            *target = self
                .lasting_target(target, purpose)
                .await?
                .ok_or_else(|| no_lasting_name(target))?;
        }
        Ok(())
    }

    /// Text that nothing nameable holds is looked for on the whole page.
    async fn lasting_scope(&self, scope: &mut Scope, sought: Option<&Text>) -> Result<(), Stop> {
        if let Scope::Element(target) = scope {
            *scope = self
                .lasting_target(target, Purpose::Search(sought))
                .await?
                .map_or(Scope::Page, Scope::Element);
        }
        Ok(())
    }

    async fn lasting_target(
        &self,
        target: &Target,
        purpose: Purpose<'_>,
    ) -> Result<Option<Target>, Stop> {
        if self.page.tab()?.dialog().is_some() && !has_reference(target) {
            return Ok(Some(target.clone()));
        }
        let Located::One(element) = self.locator(Matching::Best).locate(target).await? else {
            let mut kept = target.clone();
            if let Some(within) = kept
                .within
                .as_deref_mut()
                .filter(|within| has_reference(within))
            {
                *within = Box::pin(self.lasting_target(within, Purpose::Read))
                    .await?
                    .ok_or_else(|| no_lasting_name(within))?;
            }
            return Ok(Some(kept));
        };
        if has_reference(target) {
            // The words that the model chose are part of what it claims, so only the scope is renamed.
            if let (Some(within), false) = (
                &target.within,
                matches!(target.naming, Naming::Reference(_)),
            ) {
                let within = Box::pin(self.lasting_target(within, Purpose::Read))
                    .await?
                    .map(Box::new);
                return Box::pin(self.lasting_target(
                    &Target {
                        within,
                        ..target.clone()
                    },
                    purpose,
                ))
                .await;
            }
        } else if matches!(self.locator(Matching::Whole).locate(target).await?, Located::One(same) if same == element)
        {
            return Ok(Some(target.clone()));
        }
        Namer(self.locator(Matching::Whole))
            .name(&element, purpose)
            .await
    }

    fn lasting_address(&self, written: &Text) -> Result<Text, Stop> {
        let url = self
            .page
            .setup
            .address_of(self.values, &self.values.expand(written)?)?;
        let place = &url[url::Position::BeforePath..];
        let on_the_app = self
            .page
            .entry
            .as_ref()
            .is_some_and(|entry| entry.origin() == url.origin());
        let lasting = if on_the_app && written.placeholders().is_empty() {
            self.values.generalize(&Text::literal(place))
        } else {
            written.clone()
        };
        let says = |text: &str| {
            text.contains(lasting.0.trim_end_matches('/')) || text.contains(&written.0)
        };
        if says(&self.values.wording) || self.page.setup.run.product.as_deref().is_some_and(says) {
            return Ok(lasting);
        }
        if self
            .mailboxes
            .received()
            .iter()
            .any(|mail| mail.links().iter().any(|link| link.url == url.as_str()))
            && written.placeholders().is_empty()
        {
            return Err(Stop::Refused("an address from an email differs in each run; use: follow the link \"…\" in the email".into()));
        }
        let was_shown = self
            .page
            .history
            .addresses
            .iter()
            .any(|seen| seen == url.as_str())
            || written
                .placeholders()
                .iter()
                .any(|name| self.values.is_remembered(name));
        if was_shown
            || DESCRIBES_AN_ADDRESS
                .iter()
                .any(|words| words::holds(&self.values.wording, words))
        {
            return Ok(lasting);
        }
        Err(Stop::Refused(format!(
            "neither the test nor a link gave the address {place}; get there as a person would, by clicking"
        )))
    }

    async fn refuse_copied_code(&mut self, text: &Text) -> Result<(), Stop> {
        for mail in 0..self.mailboxes.received().len() {
            let drawn = self.mailboxes.read(mail).await?;
            let code = find_code(&drawn.body, &self.mailboxes.received()[mail].mail.subject);
            if code.is_ok_and(|code| text.0.contains(&code) && !self.values.wording.contains(&code))
            {
                return Err(Stop::Refused(
                    "a code differs in each run; first: remember the code in the email as {code}"
                        .into(),
                ));
            }
        }
        Ok(())
    }

    /// What picks this link in any run: its words, or the start of its path without the token.
    pub fn link_handle(&self, link: &Link, among: &[Link]) -> Option<Text> {
        let path = Url::parse(&link.url)
            .map(|url| url.path().to_owned())
            .unwrap_or_default();
        let is_token = |part: &str| {
            part.len() > 24 || (part.contains(|char: char| char.is_ascii_digit()) && part.len() > 2)
        };
        let start: String = path
            .split_inclusive('/')
            .take_while(|part| !is_token(part.trim_end_matches('/')))
            .collect();
        let words = Some(link.text.clone()).filter(|text| !text.contains("://"));
        let handles = words
            .into_iter()
            .chain([start])
            .filter(|handle| handle.len() > 1);
        handles
            .filter(|handle| pick_link(among, handle).is_ok_and(|picked| picked.url == link.url))
            .map(|handle| self.values.generalize(&Text::literal(&handle)))
            .find(|handle| generated_part(handle, self.values).is_none())
    }
}

fn no_lasting_name(target: &Target) -> Stop {
    Stop::Lost(format!(
        "{target} has no name that would last; use an element that holds it, or: the word after \"…\""
    ))
}
