//! The time after a count in which no more mail may come. It passes beside the steps that cannot ask for that mail.

use tokio::time::{Instant, timeout_at};

use super::{Mailboxes, Selection};
use crate::steps::Action;
use crate::text::words;
use crate::walk::{Log, Stop};

pub struct Quiet {
    until: Instant,
    /// What was counted, each with why its count is in doubt.
    counted: Vec<(Selection, Option<&'static str>)>,
    /// Each count is of mails that came, by their whole subject.
    is_of_known_mail: bool,
    /// Once it is over, how many mails the test had received by then.
    received: Option<usize>,
}

impl Quiet {
    pub fn takes_in(&self, mail: usize) -> bool {
        self.received.is_none_or(|received| mail < received)
    }

    pub fn doubt_about(&self, selection: &Selection) -> Option<&'static str> {
        self.counted.iter().find(|(own, _)| own == selection)?.1
    }

    /// Whether a mail that comes meanwhile could be this action's, and so not be told from a duplicate.
    fn is_disturbed_by(&self, action: &Action) -> bool {
        let goes_on =
            action.filled_field().is_some() || matches!(action, Action::FollowLink { .. });
        let acts = action.nature().changes_things || matches!(action, Action::Probe(_));
        acts && !(goes_on && self.is_of_known_mail)
    }
}

impl Mailboxes {
    pub fn owes_quiet(&self) -> bool {
        self.owed_quiet().is_some()
    }

    fn owed_quiet(&self) -> Option<&Quiet> {
        self.quiets.last().filter(|quiet| quiet.received.is_none())
    }

    pub(super) fn owe_quiet(&mut self, selection: &Selection, mails: &[usize], log: &Log) {
        let until = self.last_activity(log) + self.setup.settings().mail.quiet_time;
        if until <= Instant::now() {
            return;
        }
        let is_named = |mail: &usize| {
            let subject = &self.received[*mail].mail.subject;
            (selection.subject.as_ref()).is_some_and(|named| words::same(named, subject))
        };
        let is_of_known_mail = !mails.is_empty() && mails.iter().all(is_named);
        let owed = self.quiets.pop_if(|quiet| quiet.received.is_none());
        let is_of_known_mail = is_of_known_mail && owed.iter().all(|it| it.is_of_known_mail);
        let mut counted = owed.map(|it| it.counted).unwrap_or_default();
        if counted.iter().all(|(own, _)| own != selection) {
            counted.push((selection.clone(), None));
        }
        self.quiets.push(Quiet {
            until,
            counted,
            is_of_known_mail,
            received: None,
        });
    }

    pub async fn keep_quiet_before(&mut self, action: &Action, log: &Log) -> Result<(), Stop> {
        match self.owed_quiet() {
            Some(quiet) if quiet.is_disturbed_by(action) || quiet.until <= Instant::now() => {
                self.sit_out_quiet(log).await
            }
            _ => Ok(()),
        }
    }

    /// Waits until the quiet time that is owed has passed. Each mail that comes starts it again.
    pub async fn sit_out_quiet(&mut self, log: &Log) -> Result<(), Stop> {
        let Some(Quiet { until, counted, .. }) = self.owed_quiet() else {
            return Ok(());
        };
        let (until, mut counted) = (*until, counted.clone());
        let quiet_time = self.setup.settings().mail.quiet_time;
        let give_up = self.setup.deadline() + quiet_time;
        loop {
            for (selection, doubt) in &mut counted {
                *doubt = self.await_deliveries(selection, log).await?;
            }
            let after_mail = self.received.last().map(|it| it.noticed + quiet_time);
            let end = after_mail
                .map_or(until, |after| after.max(until))
                .min(give_up);
            if Instant::now() >= end {
                break;
            }
            let _ = timeout_at(end, self.arrival()).await;
        }
        if let Some(quiet) = self.quiets.last_mut() {
            (quiet.counted, quiet.received) = (counted, Some(self.received.len()));
        }
        Ok(())
    }
}
