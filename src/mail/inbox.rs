//! One test's view of the mail for one address.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio::time::Instant;

use super::service::Source;
use super::sorter::{Slot, Traffic};
use super::{Mail, MailError, MailService};

pub struct Inbox {
    service: MailService,
    slot: Arc<Slot>,
    traffic_before: Traffic,
    /// A server that shares the folder also keeps each mail, under the fresh address.
    has_stray_copies: bool,
}

impl Inbox {
    pub(super) fn new(service: MailService, slot: Arc<Slot>, has_stray_copies: bool) -> Self {
        Self {
            traffic_before: service.sorter.traffic(),
            service,
            slot,
            has_stray_copies,
        }
    }

    pub fn name(&self) -> &str {
        &self.slot.name
    }

    pub fn address(&self) -> &str {
        &self.slot.address
    }

    /// Oldest first. A mail keeps its place for good.
    pub fn mails(&self) -> Vec<Arc<Mail>> {
        self.slot.mails.borrow().clone()
    }

    /// Returns as soon as there are more than `known` mails. Cancel-safe.
    pub async fn wait_for_more(&self, known: usize) {
        let mut mails = self.slot.mails.subscribe();
        // The only error is a dropped sender, and this inbox holds it.
        let _ = mails.wait_for(|mails| mails.len() > known).await;
    }

    /// `Ok` means that `mails` is complete as of now. Call it before trusting a count.
    pub async fn refresh(&self) -> Result<(), MailError> {
        if let Source::Remote(remote) = &*self.service.source {
            remote.fetch().await?;
        }
        match self.slot.missed.get() {
            Some(cause) => Err(MailError::Missed {
                address: self.address().to_owned(),
                cause: cause.clone(),
            }),
            None => Ok(()),
        }
    }

    /// Whether a delivery is under way that is, or may be, for this inbox. Ask before `mails`.
    pub fn is_receiving(&self) -> bool {
        self.service.sorter.is_receiving_for(self.address())
    }

    /// The same for any address at all.
    pub fn is_sink_receiving(&self) -> bool {
        !self.service.sorter.under_way.recipients().is_empty()
    }

    /// A sender left in the middle of a mail for it, and none has come since.
    pub fn is_cut_off(&self) -> bool {
        self.slot.is_cut_off.load(Ordering::SeqCst)
    }

    /// When the last test at this address ended.
    pub fn predecessor_ended(&self) -> Option<Instant> {
        self.service.sorter.vacated_at(self.address())
    }

    /// Gives up the mail so far, and says how much that was. Only for an inbox that nobody has read.
    pub fn set_aside(&self) -> usize {
        self.slot.is_cut_off.store(false, Ordering::SeqCst);
        self.slot.mails.send_replace(Vec::new()).len()
    }

    /// How many mails the source has had since this inbox was opened, for any address.
    pub fn mails_to_anyone(&self) -> usize {
        (self.service.sorter.traffic().mails - self.traffic_before.mails) as usize
    }

    /// For a phone's inbox, why a text message could not have come.
    pub fn deafness_to_texts(&self) -> Option<String> {
        self.service
            .api_port()
            .is_none()
            .then(|| self.service.api_advice())
    }

    /// The same as `explain_silence`, for a phone's inbox.
    pub fn explain_silent_phone(&self) -> String {
        let troubles = self.service.troubles();
        let troubles = troubles
            .iter()
            .map(|trouble| format!(" Seen in this run: {trouble}."));
        let (troubles, advice) = (String::from_iter(troubles), self.service.api_advice());
        format!(
            "No text message arrived for {}.{troubles} {advice}",
            self.address()
        )
    }

    /// Tells a user who expected mail what happened instead, and what to do about it.
    pub fn explain_silence(&self) -> String {
        let traffic = self.service.sorter.traffic();
        let own = self.slot.mails.borrow().len();
        let others = (traffic.mails - self.traffic_before.mails).saturating_sub(own as u64);
        let connections = traffic.connections - self.traffic_before.connections;
        let mut sentences = vec![format!(
            "{} arrived for {}.",
            count(own as u64),
            self.address()
        )];
        if others > 0 {
            let recipients = traffic.recipients.iter().map(String::as_str);
            let latest: Vec<_> = recipients
                .filter(|to| !to.eq_ignore_ascii_case(self.address()))
                .collect();
            sentences.push(format!(
                "{} arrived for other addresses during this test; the latest recipients were {}.",
                count(others),
                latest.join(", ")
            ));
        } else if own == 0 && (self.service.smtp_address().is_some() || traffic.is_told_connections)
        {
            sentences.push(match (connections, traffic.connections) {
                (_, 0) => "Nothing has connected to the mail sink.",
                (0, _) => "Nothing connected to the mail sink during this test, though something did before it.",
                _ => "Something connected to the mail sink during this test, but delivered no mail.",
            }.to_owned());
        }
        sentences.extend(
            traffic
                .troubles
                .iter()
                .map(|trouble| format!("Seen in this run: {trouble}.")),
        );
        if let Some(cause) = self
            .slot
            .missed
            .get()
            .filter(|cause| !traffic.troubles.contains(cause))
        {
            sentences.push(format!("Mail may have been missed: {cause}."));
        }
        if own == 0 {
            sentences.push(self.service.advice());
        }
        sentences.join(" ")
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        self.service.sorter.close_slot(&self.slot);
        if self.has_stray_copies {
            let mails = self.mails();
            let ids = mails.iter().map(|mail| mail.id.as_str());
            self.service.archive().drop_copies(self.address(), ids);
        }
    }
}

fn count(mails: u64) -> String {
    match mails {
        0 => "No email".to_owned(),
        1 => "1 email".to_owned(),
        many => format!("{many} emails"),
    }
}
