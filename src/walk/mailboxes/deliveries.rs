//! Mail that is still on its way: a delivery that has begun, or the late mail of the test before.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::{Mailboxes, Selection};
use crate::mail::Inbox;
use crate::walk::{Log, Stop};

const LOOK_EVERY: Duration = Duration::from_millis(20);

impl Mailboxes {
    /// Like `refresh`, once the deliveries under way have ended. Gives the reason if the mail may still not be whole.
    pub async fn await_deliveries(
        &mut self,
        selection: &Selection,
        log: &Log,
    ) -> Result<Option<&'static str>, Stop> {
        let give_up = self.last_activity(log) + self.setup.settings().step_timeout;
        let doubt = loop {
            self.fetch().await?;
            let any = |holds: fn(&Inbox) -> bool| {
                let mut inboxes = self.inboxes.iter().enumerate();
                inboxes.any(|(index, inbox)| selection.covers(index) && holds(inbox))
            };
            if !any(Inbox::is_receiving) {
                break any(Inbox::is_cut_off).then_some("a sender left in the middle of an email");
            }
            if Instant::now() >= give_up {
                break Some("an email was still being delivered");
            }
            sleep(LOOK_EVERY).await;
        };
        self.collect();
        Ok(doubt)
    }

    /// Whether a delivery to any address at all is under way.
    pub fn is_sink_receiving(&self) -> bool {
        self.inboxes.iter().any(Inbox::is_sink_receiving)
    }

    /// Waits until each address that another test has just used is quiet, and gives up what came till then.
    pub async fn set_aside_late_mail(&mut self) {
        let quiet_time = self.setup.settings().mail.quiet_time;
        let give_up = self.setup.deadline() + quiet_time;
        for inbox in &self.inboxes {
            let Some(mut last_stir) = inbox.predecessor_ended() else {
                continue;
            };
            loop {
                // The step that reads mail will meet an outage too, and say so.
                let _ = inbox.refresh().await;
                let (is_receiving, came) = (inbox.is_receiving(), inbox.set_aside());
                self.set_aside += came;
                if came > 0 {
                    last_stir = Instant::now();
                }
                let now = Instant::now();
                if (!is_receiving && now >= last_stir + quiet_time) || now >= give_up {
                    break;
                }
                sleep(LOOK_EVERY).await;
            }
        }
    }

    pub fn note_on_late_mail(&self) -> Option<String> {
        (self.set_aside > 0).then(|| {
            let emails = emails(self.set_aside);
            format!("{emails} came late for the test that had this address before, and did not count here.")
        })
    }

    /// For a test that got no mail, whether others did meanwhile.
    pub fn mail_to_others(&self) -> Option<String> {
        let others = (self.inboxes.first()?.mails_to_anyone()).saturating_sub(self.set_aside);
        (others > 0).then(|| format!("{} went to other addresses", emails(others)))
    }
}

fn emails(count: usize) -> String {
    format!("{count} email{}", if count == 1 { "" } else { "s" })
}
