//! The test's inbox beside the page: using a link or a code becomes a mail step.

use serde::Serialize;

use super::{ByHand, Line};
use crate::driver::agent::Recorder;
use crate::mail::find_code;
use crate::steps::{Action, Check, MailCount, MailFilter};
use crate::text::excerpt;
use crate::walk::Stop;

const LONGEST_BODY: usize = 1500;
const MOST_LINKS: usize = 20;

#[derive(Clone, PartialEq, Serialize)]
pub struct MailView {
    subject: String,
    body: String,
    links: Vec<String>,
    code: Option<String>,
}

fn no_such_mail() -> Stop {
    Stop::Refused("the test's inbox has no such mail or link".into())
}

impl ByHand {
    /// Oldest first.
    pub async fn mails(&mut self) -> Result<Vec<MailView>, Stop> {
        let mailboxes = &mut self.walk.mailboxes;
        mailboxes.collect();
        let mut mails = Vec::new();
        for number in 0..mailboxes.received().len() {
            let drawn = mailboxes.read(number).await?;
            let subject = mailboxes.received()[number].mail.subject.clone();
            let links = drawn.links.iter().take(MOST_LINKS);
            let words = links.map(|link| {
                excerpt(
                    if link.text.is_empty() {
                        &link.url
                    } else {
                        &link.text
                    },
                    60,
                )
            });
            mails.push(MailView {
                body: excerpt(&drawn.body, LONGEST_BODY),
                links: words.collect(),
                code: find_code(&drawn.body, &subject).ok(),
                subject,
            });
        }
        Ok(mails)
    }

    /// The mail and link that lead to this address.
    pub(super) fn link_to(&self, url: &str) -> Option<(usize, usize)> {
        let mut mails = self.walk.mailboxes.received().iter().enumerate().rev();
        mails.find_map(|(mail, received)| {
            Some((
                mail,
                received.links().iter().position(|link| link.url == url)?,
            ))
        })
    }

    fn filter_for(&mut self, mail: usize) -> Result<MailFilter, Stop> {
        let mailboxes = &self.walk.mailboxes;
        let received = mailboxes.received().get(mail).ok_or_else(no_such_mail)?;
        let (subject, inbox) = (
            received.mail.subject.clone(),
            mailboxes.inbox_of(received).name().to_owned(),
        );
        if mailboxes.is_a_text_message(mail) {
            return Ok(MailFilter {
                is_text_message: true,
                ..MailFilter::default()
            });
        }
        let has_several = self.walk.test().mailboxes.len() > 1;
        let recorder = Recorder::of(&mut self.walk);
        Ok(MailFilter {
            subject: recorder.lasting_part(&subject),
            mailbox: has_several.then(|| recorder.in_general(&inbox)),
            is_text_message: false,
        })
    }

    /// Records the step that makes this mail "the email", unless it is open already.
    async fn open_mail(&mut self, mail: usize) -> Result<(), Stop> {
        let filter = self.filter_for(mail)?;
        let mailboxes = &self.walk.mailboxes;
        let is_opened = mailboxes.is_opened(mail);
        if is_opened && mailboxes.the_email(&Default::default()) == Some(mail) {
            return Ok(());
        }
        let alike = mailboxes.matching(&mailboxes.select(&filter, &self.walk.values)?);
        if alike
            .iter()
            .any(|other| *other > mail && mailboxes.is_opened(*other) == is_opened)
        {
            return Err(Stop::Refused(
                "a newer mail has the same subject, and a step can only open that one".into(),
            ));
        }
        let step = if is_opened {
            Action::ReopenEmail
        } else {
            Action::OpenEmail
        };
        self.act(step(filter)).await
    }

    pub(super) async fn follow_link(&mut self, mail: usize, link: usize) -> Result<(), Stop> {
        self.end_typing().await?;
        let received = self.walk.mailboxes.received().get(mail);
        let links = received.ok_or_else(no_such_mail)?.links().to_vec();
        let link = links.get(link).ok_or_else(no_such_mail)?;
        let handle = Recorder::of(&mut self.walk).link_handle(link, &links);
        let link = handle.ok_or_else(|| {
            Stop::Refused("nothing about that link would be the same in another run".into())
        })?;
        self.open_mail(mail).await?;
        let mail = MailFilter::default();
        self.act(Action::FollowLink { link, mail }).await
    }

    pub(super) async fn check_mail(&mut self, mail: usize) -> Result<(), Stop> {
        self.end_typing().await?;
        let arrives = Check::EmailArrives {
            count: MailCount::AtLeastOne,
            only_new: false,
            mail: self.filter_for(mail)?,
        };
        self.play(Line::Check(arrives)).await
    }

    /// If the text holds the code of a mail, records the steps that read it, so that it becomes `{code}`.
    pub(super) async fn remember_code_in(&mut self, text: &str) -> Result<(), Stop> {
        let known = self.walk.values.get("code");
        let is_used = |code: &String| text.contains(code) && known.as_ref() != Some(code);
        let mails = self.mails().await?;
        let Some(mail) = mails
            .iter()
            .rposition(|mail| mail.code.as_ref().is_some_and(is_used))
        else {
            return Ok(());
        };
        self.open_mail(mail).await?;
        self.play(Line::read("remember the code in the email as {code}")?)
            .await
    }
}
