//! Counts mail once no more is coming, and looks at each count again when the test ends.

use tokio::time::Instant;

use super::{Mailboxes, Received, Selection};
use crate::browser::Sent;
use crate::steps::MailCount;
use crate::walk::{Log, Stop};

/// A count of mails that held at one moment.
#[derive(Clone)]
pub struct CountTaken {
    selection: Selection,
    at: Instant,
    /// How many mails the test had received in all.
    known: usize,
}

/// A mail that came after a count, and belongs in it.
pub struct LateMail {
    pub mail: usize,
    /// False where a later step may have asked the app for the same mail again.
    pub is_certain: bool,
}

impl Mailboxes {
    /// The mails that are counted, and why there may be more. A count that would hold waits through the quiet
    /// time first, and for the deliveries under way.
    pub async fn count(
        &mut self,
        selection: &Selection,
        wanted: MailCount,
        only_new: bool,
        log: &Log,
    ) -> Result<(Vec<usize>, Option<&'static str>), Stop> {
        let quiet_time = self.setup.settings().mail.quiet_time;
        let give_up = self.setup.deadline() + quiet_time;
        let (mails, doubt) = loop {
            let doubt = match wanted {
                MailCount::Exactly(_) => self.await_deliveries(selection, log).await?,
                MailCount::AtLeastOne => self.refresh().await.map(|()| None)?,
            };
            let mut mails = self.matching(selection);
            mails.retain(|mail| !only_new || !self.is_opened(*mail));
            let quiet_at = give_up.min(self.last_activity(log) + quiet_time);
            if wanted != MailCount::Exactly(mails.len()) || Instant::now() >= quiet_at {
                break (mails, doubt);
            }
            let _ = tokio::time::timeout_at(quiet_at, self.arrival()).await;
        };
        if wanted == MailCount::Exactly(mails.len()) {
            self.expected.extend(&mails);
        } else if wanted == MailCount::AtLeastOne && only_new {
            self.expected.extend(mails.last());
        }
        Ok((mails, doubt))
    }

    /// When the test last acted, was answered or got a mail.
    pub fn last_activity(&self, log: &Log) -> Instant {
        let arrival = self.received.last().map(|received| received.noticed);
        let step = log.last_action_ended.max(log.last_answer);
        arrival.max(step).unwrap_or(log.began)
    }

    pub fn count_taken(&self, selection: Selection) -> CountTaken {
        CountTaken {
            selection,
            at: Instant::now(),
            known: self.received.len(),
        }
    }

    /// The first mail since the count that no later step accounts for.
    pub fn late_mail(&self, count: &CountTaken, log: &Log) -> Option<LateMail> {
        let matching = self.matching(&count.selection);
        let (counted, later) =
            matching.split_at(matching.partition_point(|mail| *mail < count.known));
        later.iter().find_map(|&mail| {
            let late = &self.received[mail];
            let likeness = |earlier: &usize| Likeness::of(late, &self.received[*earlier]);
            let is_certain = belongs_in_count(
                log.sent_between(count.at, late.noticed),
                counted.iter().map(likeness).max().unwrap_or(Likeness::None),
                self.is_opened(mail) || self.expected.contains(&mail),
            )?;
            Some(LateMail { mail, is_certain })
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    None,
    Subject,
    Whole,
}

impl Likeness {
    fn of(one: &Received, other: &Received) -> Self {
        let (a, b) = (&one.mail, &other.mail);
        if one.inbox != other.inbox || a.subject != b.subject {
            Self::None
        } else if (&a.text, &a.html) == (&b.text, &b.html) {
            Self::Whole
        } else {
            Self::Subject
        }
    }
}

/// `sent` is the most that the steps between the count and the mail sent the app. Gives whether that is certain.
fn belongs_in_count(sent: Sent, to_one_counted: Likeness, is_expected: bool) -> Option<bool> {
    match (sent, to_one_counted) {
        (Sent::Nothing, _) => Some(true),
        _ if is_expected => None,
        (_, Likeness::None) | (Sent::Write, Likeness::Subject) => None,
        (Sent::Read, Likeness::Whole) => Some(true),
        (Sent::Read, Likeness::Subject) | (Sent::Write, Likeness::Whole) => Some(false),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_mail_is_excused_only_by_a_later_step() {
        assert_eq!(
            belongs_in_count(Sent::Nothing, Likeness::None, true),
            Some(true)
        );
        assert_eq!(belongs_in_count(Sent::Read, Likeness::None, false), None);
        assert_eq!(belongs_in_count(Sent::Write, Likeness::Whole, true), None);
    }

    #[test]
    fn a_duplicate_that_the_test_does_not_expect_is_never_excused() {
        for sent in [Sent::Nothing, Sent::Read, Sent::Write] {
            assert!(belongs_in_count(sent, Likeness::Whole, false).is_some());
        }
    }
}
