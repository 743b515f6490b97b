//! Stores each mail and hands it to the open inboxes of its recipients. It keeps no mail itself.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use tokio::sync::watch;
use tokio::time::Instant;

use super::message::Envelope;
use super::under_way::{Delivery, UnderWay};
use super::{Archive, Arrival, Mail, MailError};
use crate::basics::{lock, shorten};

/// How many recipients and troubles are remembered to explain a silence.
const REMEMBERED: usize = 8;
const REMEMBERED_LETTERS: usize = 400;
/// How many fresh addresses of finished tests are remembered, for their late mail.
const CLOSED_KEPT: usize = 10_000;

/// Where one inbox's mail lands.
pub struct Slot {
    pub name: String,
    pub address: String,
    /// Made for one test. Its mail is kept under `name`, while a fixed address has a mailbox of its own.
    pub is_fresh: bool,
    pub mails: watch::Sender<Vec<Arc<Mail>>>,
    /// Why `mails` may be incomplete.
    pub missed: OnceLock<String>,
    /// A sender left in the middle of a mail, and none has come since.
    pub is_cut_off: AtomicBool,
}

impl Slot {
    fn new(name: &str, address: String, is_fresh: bool) -> Self {
        Self {
            name: name.to_owned(),
            address,
            is_fresh,
            mails: watch::Sender::default(),
            missed: OnceLock::new(),
            is_cut_off: AtomicBool::new(false),
        }
    }

    /// A slot that no sorter knows of, and that says why.
    pub fn spoiled(name: &str, address: String, cause: String) -> Self {
        Self {
            missed: cause.into(),
            ..Self::new(name, address, false)
        }
    }
}

/// What the source has seen, for all tests together.
#[derive(Clone, Default)]
pub struct Traffic {
    pub connections: u64,
    /// A server elsewhere tells how many connections its sink has had.
    pub is_told_connections: bool,
    pub mails: u64,
    pub recipients: VecDeque<String>,
    /// Newest first.
    pub troubles: VecDeque<String>,
    pub troubles_noted: usize,
}

pub struct Sorter {
    archive: Archive,
    slots: Mutex<HashMap<String, Vec<Arc<Slot>>>>,
    /// The mailbox of each fresh address whose test has ended, in two generations.
    closed: Mutex<[HashMap<String, String>; 2]>,
    /// When the last test at each fixed address ended.
    vacated: Mutex<HashMap<String, Instant>>,
    traffic: Mutex<Traffic>,
    pub under_way: UnderWay,
}

impl Sorter {
    pub fn new(archive: Archive) -> Self {
        Self {
            archive,
            slots: Mutex::default(),
            closed: Mutex::default(),
            vacated: Mutex::default(),
            traffic: Mutex::default(),
            under_way: UnderWay::default(),
        }
    }

    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    pub fn is_idle(&self) -> bool {
        lock(&self.slots).is_empty()
    }

    pub fn awaits(&self, recipients: &[String]) -> bool {
        recipients
            .iter()
            .any(|address| !self.slots_of(address).is_empty())
    }

    pub fn open_slot(&self, name: &str, address: String, is_fresh: bool) -> Arc<Slot> {
        let slot = Arc::new(Slot::new(name, address, is_fresh));
        lock(&self.slots)
            .entry(key(&slot.address))
            .or_default()
            .push(slot.clone());
        slot
    }

    pub fn close_slot(&self, slot: &Arc<Slot>) {
        let key = key(&slot.address);
        if slot.is_fresh {
            let [newer, older] = &mut *lock(&self.closed);
            if newer.len() >= CLOSED_KEPT {
                *older = std::mem::take(newer);
            }
            newer.insert(key.clone(), slot.name.clone());
        } else {
            lock(&self.vacated).insert(key.clone(), Instant::now());
        }
        let mut slots = lock(&self.slots);
        if let Some(sharing) = slots.get_mut(&key) {
            sharing.retain(|other| !Arc::ptr_eq(other, slot));
            if sharing.is_empty() {
                slots.remove(&key);
            }
        }
    }

    pub fn vacated_at(&self, address: &str) -> Option<Instant> {
        lock(&self.vacated).get(&key(address)).copied()
    }

    /// A sender has named this recipient.
    pub fn begin_delivery(&self, address: &str) -> Delivery {
        self.under_way.begin(Some(key(address)))
    }

    /// Whether a delivery is under way that is, or may be, for this address.
    pub fn is_receiving_for(&self, address: &str) -> bool {
        let (key, recipients) = (key(address), self.under_way.recipients());
        (recipients.iter()).any(|recipient| recipient.as_ref().is_none_or(|to| *to == key))
    }

    fn slots_of(&self, address: &str) -> Vec<Arc<Slot>> {
        lock(&self.slots)
            .get(&key(address))
            .cloned()
            .unwrap_or_default()
    }

    /// Blocks on the disk. No inbox sees a mail that is not stored.
    pub fn deliver(&self, id: String, envelope: &Envelope, raw: Vec<u8>) -> Result<(), MailError> {
        let mut slots = Vec::new();
        let mut mailboxes = Vec::new();
        for recipient in sorted_once(envelope.to.iter().map(|address| key(address)).collect()) {
            let open = self.slots_of(&recipient);
            mailboxes.push(self.folder_of(&recipient, &open));
            slots.extend(open);
        }
        let arrival = Arrival {
            id: id.clone(),
            mailboxes: sorted_once(mailboxes),
        };
        self.archive
            .store(arrival, envelope, &raw)
            .inspect_err(|error| self.note_missed(&envelope.to, &error.to_string()))?;
        self.note_mail(&envelope.to);
        if !slots.is_empty() {
            let mail = Arc::new(Mail::parse(id, envelope, raw));
            for slot in slots {
                slot.mails.send_modify(|mails| mails.push(mail.clone()));
                slot.is_cut_off.store(false, Ordering::SeqCst);
            }
        }
        Ok(())
    }

    fn folder_of(&self, recipient: &str, open: &[Arc<Slot>]) -> String {
        let waiting = open.iter().find(|slot| slot.is_fresh);
        let name = waiting.map(|slot| slot.name.clone()).or_else(|| {
            (lock(&self.closed).iter()).find_map(|closed| closed.get(recipient).cloned())
        });
        match name {
            Some(name) => self.archive.folder_named(&name),
            None => self.archive.folder_for_address(recipient),
        }
    }

    /// The app sent a mail that these recipients will not get, so their counts prove nothing.
    pub fn note_missed(&self, recipients: &[String], cause: &str) {
        for slot in recipients.iter().flat_map(|address| self.slots_of(address)) {
            slot.missed.get_or_init(|| cause.to_owned());
        }
        self.note_trouble(cause);
    }

    /// Unlike a missed mail, this one may be sent again.
    pub fn note_cut_off(&self, recipients: &[String]) {
        for slot in recipients.iter().flat_map(|address| self.slots_of(address)) {
            slot.is_cut_off.store(true, Ordering::SeqCst);
        }
        self.note_trouble("a sender left in the middle of a mail");
    }

    pub fn note_connection(&self) {
        lock(&self.traffic).connections += 1;
    }

    pub fn note_connections_elsewhere(&self, total: u64) {
        let mut traffic = lock(&self.traffic);
        // A server that was restarted counts anew.
        traffic.connections = traffic.connections.max(total);
        traffic.is_told_connections = true;
    }

    pub fn note_mail(&self, recipients: &[String]) {
        let mut traffic = lock(&self.traffic);
        traffic.mails += 1;
        for recipient in recipients {
            remember(&mut traffic.recipients, recipient);
        }
    }

    pub fn note_trouble(&self, trouble: &str) {
        let mut traffic = lock(&self.traffic);
        traffic.troubles_noted += 1;
        remember(&mut traffic.troubles, trouble);
    }

    pub fn traffic(&self) -> Traffic {
        lock(&self.traffic).clone()
    }
}

fn key(address: &str) -> String {
    let address = address.trim().to_lowercase();
    // Senders may spell an international domain in either of its two forms.
    match address.rsplit_once('@') {
        Some((user, domain)) if !domain.is_ascii() => match url::Host::parse(domain) {
            Ok(domain) => format!("{user}@{domain}"),
            Err(_) => address,
        },
        _ => address,
    }
}

fn sorted_once(mut items: Vec<String>) -> Vec<String> {
    items.sort();
    items.dedup();
    items
}

fn remember(latest: &mut VecDeque<String>, item: &str) {
    let item = shorten(item, REMEMBERED_LETTERS).replace(char::is_control, "");
    latest.retain(|known| *known != item);
    latest.push_front(item);
    latest.truncate(REMEMBERED);
}
