//! Turns what a model asks for into what a recording can hold, and refuses what a model may not do.

mod addresses;
mod by_hand;
mod forms;
mod naming;
mod targets;
mod texts;
mod vacuous;

use crate::browser::Element;
use crate::mail::find_code;
use crate::steps::{
    Action, Check, Expected, MailFilter, MailPart, Naming, Reading, Scope, Source, State, Step,
    Target, Text,
};
use crate::text::words;
use crate::walk::{Located, Locator, Mailboxes, Matching, Page, Stop, Values, Walk};
use forms::Purpose;
use targets::{Targets, has_reference};
use texts::Texts;

/// The shortest target that means this element alone, and will in another run.
pub async fn lasting_name(locator: Locator<'_>, element: &Element) -> Result<Target, Stop> {
    naming::Namer(locator).name(element, Purpose::Use).await
}

pub struct Recorder<'a> {
    page: &'a Page,
    values: &'a Values,
    mailboxes: &'a mut Mailboxes,
    /// The recording so far.
    done: &'a [Step],
}

impl<'a> Recorder<'a> {
    pub fn of(walk: &'a mut Walk) -> Self {
        Self {
            page: &walk.page,
            values: &walk.values,
            mailboxes: &mut walk.mailboxes,
            done: &walk.log.trail,
        }
    }

    fn locator(&self, matching: Matching) -> Locator<'a> {
        self.page.locator(self.values, matching)
    }

    fn texts(&self) -> Texts<'a> {
        Texts(self.locator(Matching::Whole))
    }

    fn targets(&self, are_evidence: bool) -> Targets<'a> {
        let locator = self.locator(Matching::Whole);
        Targets {
            locator,
            are_evidence,
        }
    }

    /// The action with lasting targets and placeholders. It is this form that is then done and recorded.
    pub async fn lasting_action(&mut self, mut action: Action) -> Result<Action, Stop> {
        for text in action.texts_mut() {
            *text = self.texts().lasting(text)?;
        }
        for subject in action.mail_filters().iter().flat_map(|mail| &mail.subject) {
            self.texts().refuse_record_number(subject)?;
        }
        let mut conditional = false;
        let mut inner = &mut action;
        while let Action::If { check, then } = inner {
            self.make_last(check).await?;
            (inner, conditional) = (then, true);
        }
        let is_named =
            |file: &Text| words::fold(&self.values.wording).contains(&words::fold(&file.0));
        match inner {
            Action::Open(address) => *address = self.lasting_address(address)?,
            Action::Upload { files, .. } if !files.iter().all(is_named) => {
                return Err(Stop::Refused(
                    "only a file that the test names may be uploaded".into(),
                ));
            }
            Action::Type { text, .. } | Action::AnswerDialog(text) => {
                self.refuse_copied_code(text).await?
            }
            Action::FollowLink { link, mail }
            | Action::Remember {
                source:
                    Source::Reading(Reading::Email {
                        part: MailPart::Link(link),
                        mail,
                    }),
                ..
            } => {
                let selection = self.mailboxes.select(mail, self.values)?;
                let (_, drawn) = self.mailboxes.await_the_email(&selection).await?;
                *link = self.lasting_link(link, &drawn.links)?;
            }
            _ => {}
        }
        let purpose = match inner {
            Action::WaitUntil(check) => {
                self.make_last(check).await?;
                return Ok(action);
            }
            Action::Remember {
                source: Source::Reading(Reading::LinkAddress(_)),
                ..
            } => Purpose::Use,
            Action::Remember { .. } => Purpose::Read,
            _ => Purpose::Use,
        };
        let may_be_absent = conditional || matches!(inner, Action::ScrollTo(_));
        for target in inner.targets_mut() {
            if !may_be_absent && !has_reference(target) {
                let retry = &mut self.page.setup.retry();
                self.locator(Matching::Best)
                    .await_element(target, retry)
                    .await?;
            }
            *target = self.targets(false).lasting(target, purpose).await?;
        }
        Ok(action)
    }

    pub async fn lasting_check(&self, mut check: Check) -> Result<Check, Stop> {
        for text in check.texts_mut() {
            *text = self.texts().lasting(text)?;
            self.texts().refuse_record_number(text)?;
        }
        self.refuse_if_never_false(&check)?;
        self.make_last(&mut check).await?;
        self.refuse_if_never_false(&check)?;
        Ok(check)
    }

    /// A check that the element keeps the look that it has now.
    pub async fn lasting_looks(&self, target: &Target) -> Result<Check, Stop> {
        let retry = &mut self.page.setup.retry();
        let element = self
            .locator(Matching::Best)
            .await_element(target, retry)
            .await?;
        Ok(Check::Looks {
            target: self.targets(false).lasting(target, Purpose::Use).await?,
            look: Text::literal(&element.looks().await?),
        })
    }

    fn refuse_if_never_false(&self, check: &Check) -> Result<(), Stop> {
        match vacuous::why_never_false(check, self.done) {
            Some(why) => Err(Stop::Refused(format!("that check cannot be false: {why}"))),
            None => Ok(()),
        }
    }

    async fn make_last(&self, check: &mut Check) -> Result<(), Stop> {
        let check = check.untimed_mut();
        let targets = self.targets(true);
        self.leave_out_the_host(check);
        let mut sought = None;
        if let Check::Shows { expected, .. } | Check::Every { expected, .. } = check {
            self.texts().as_a_date(expected);
        }
        if let Some(shows) = self.as_shown_text(check).await? {
            *check = shows;
        }
        let purpose = match check {
            Check::Shows {
                expected: Expected::Text(text),
                negated: false,
                ..
            } => Purpose::Search(Some(sought.insert(self.values.expand(text)?))),
            Check::Shows { .. } => Purpose::Search(None),
            // Its words are all that there is of it.
            Check::Is {
                state: State::Gone,
                target,
            } if target.words().is_some() => {
                *target = targets.with_lasting_scope(target).await?;
                return Ok(());
            }
            Check::Compare {
                reading:
                    Reading::Email {
                        part: MailPart::Link(link),
                        mail,
                    },
                ..
            } => {
                *link = self.lasting_link_so_far(link, mail)?;
                Purpose::Read
            }
            Check::Compare {
                reading: Reading::LinkAddress(_),
                ..
            }
            | Check::Is { .. } => Purpose::Use,
            _ => Purpose::Read,
        };
        for target in check.targets_mut() {
            *target = targets.lasting(target, purpose).await?;
        }
        // Nothing but those words names it, so all that the check says is that it is there.
        if let Some(target) = vacuous::named_by_what_it_shows(check).cloned() {
            let state = State::Visible;
            *check = Check::Is { target, state };
        }
        Ok(())
    }

    /// `"Saved" is visible` of a longer text is about those words, which another name for its element would lose.
    async fn as_shown_text(&self, check: &Check) -> Result<Option<Check>, Stop> {
        let Check::Is {
            target,
            state: State::Visible,
        } = check
        else {
            return Ok(None);
        };
        let (Naming::Named(text), None) = (&target.naming, target.kind) else {
            return Ok(None);
        };
        let is_a_part = matches!(
            self.locator(Matching::Whole).locate(target).await,
            Ok(Located::Missing { .. })
        ) && self.locator(Matching::Best).is_there(target).await;
        Ok(is_a_part.then(|| Check::Shows {
            scope: target
                .within
                .clone()
                .map_or(Scope::Page, |within| Scope::Element(*within)),
            expected: Expected::Text(text.clone()),
            negated: false,
        }))
    }

    /// A link that is not there stays as it was written, for its check to be false.
    fn lasting_link_so_far(&self, link: &Text, mail: &MailFilter) -> Result<Text, Stop> {
        let mail = self
            .mailboxes
            .the_email(&self.mailboxes.select(mail, self.values)?);
        let links = mail.map(|mail| self.mailboxes.received()[mail].links());
        let lasting = self.lasting_link(link, links.unwrap_or_default());
        Ok(lasting.unwrap_or_else(|_| link.clone()))
    }

    async fn refuse_copied_code(&mut self, text: &Text) -> Result<(), Stop> {
        for mail in 0..self.mailboxes.received().len() {
            let drawn = self.mailboxes.read(mail).await?;
            let code = find_code(&drawn.body, &self.mailboxes.received()[mail].mail.subject);
            if code.is_ok_and(|code| text.0.contains(&code) && !self.values.wording.contains(&code))
            {
                return Err(Stop::Refused(
                    "a code differs in each run; first: remember the code in the email (or text message) as {code}"
                        .into(),
                ));
            }
        }
        Ok(())
    }
}
