//! Counts mail, and looks at each count again when the test ends.

use tokio::time::Instant;

use super::{Mailboxes, Received, Selection};
use crate::browser::Sent;
use crate::steps::MailCount;
use crate::text::excerpt;
use crate::walk::checks::Truth;
use crate::walk::{Log, Stop};

/// A count of mails that held at one moment.
#[derive(Clone)]
pub struct CountTaken {
    selection: Selection,
    at: Instant,
    /// How many mails the test had received in all.
    known: usize,
    /// The quiet time that was still to pass, by its place.
    quiet: Option<usize>,
}

/// Why a count that held no longer does.
pub struct Spoilt {
    pub truth: Truth,
    pub seen: String,
    /// The mail that came after the count, and belongs in it.
    pub mail: Option<usize>,
}

impl Mailboxes {
    /// The mails that are counted, and why there may be more. An exact count waits for the deliveries under way.
    /// One that holds then owes the quiet time.
    pub async fn count(
        &mut self,
        selection: &Selection,
        wanted: MailCount,
        only_new: bool,
        log: &Log,
    ) -> Result<(Vec<usize>, Option<&'static str>), Stop> {
        let doubt = match wanted {
            MailCount::Exactly(_) => self.await_deliveries(selection, log).await?,
            MailCount::AtLeastOne => self.refresh().await.map(|()| None)?,
        };
        let mut mails = self.matching(selection);
        mails.retain(|mail| !only_new || !self.is_opened(*mail));
        if wanted == MailCount::Exactly(mails.len()) {
            self.owe_quiet(selection, &mails, log);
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
            quiet: self.owes_quiet().then(|| self.quiets.len() - 1),
        }
    }

    /// Looks for a mail since the count that no later step accounts for.
    pub fn recount(&self, count: &CountTaken, log: &Log) -> Option<Spoilt> {
        let quiet = count.quiet.map(|place| &self.quiets[place]);
        let matching = self.matching(&count.selection);
        let (counted, later) =
            matching.split_at(matching.partition_point(|mail| *mail < count.known));
        let spoilt = later.iter().find_map(|&mail| {
            let late = &self.received[mail];
            let likeness = |earlier: &usize| Likeness::of(late, &self.received[*earlier]);
            let sent = log.sent_between(count.at, late.noticed);
            let is_expected = self.is_opened(mail) || self.expected.contains(&mail);
            let is_certain = match quiet.is_some_and(|quiet| quiet.takes_in(mail)) {
                // Only steps that do not ask for this mail overlap its quiet time.
                true => sent == Sent::Nothing || !is_expected,
                false => {
                    let likeness = counted.iter().map(likeness).max();
                    belongs_in_count(sent, likeness.unwrap_or(Likeness::None), is_expected)?
                }
            };
            Some(Spoilt::by(mail, &late.mail.subject, is_certain))
        });
        spoilt.or_else(|| {
            Some(Spoilt {
                truth: Truth::Undecided,
                seen: format!(
                    "that cannot be told, as {}",
                    quiet?.doubt_about(&count.selection)?
                ),
                mail: None,
            })
        })
    }
}

impl Spoilt {
    /// It is not certain where a later step may have asked the app for the same mail again.
    fn by(mail: usize, subject: &str, is_certain: bool) -> Self {
        let subject = excerpt(subject, 80);
        let came = format!("one more came after the count, with the subject \"{subject}\"");
        let advice = "if a later step asks for it, open it or count it there";
        let (truth, seen) = match is_certain {
            true => (Truth::False, came),
            false => (Truth::Undecided, format!("{came}; {advice}")),
        };
        let mail = Some(mail);
        Self { truth, seen, mail }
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
