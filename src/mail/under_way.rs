//! The deliveries that have begun and not ended. While there is one, nobody can say that no more mail came.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::basics::lock;

/// An address in the sorter's form, or `None` while the recipients are not known yet.
pub type Recipient = Option<String>;

#[derive(Clone, Default)]
pub struct UnderWay(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    own: HashMap<Recipient, usize>,
    /// Those of a `serve` whose sink we share, as it last told them.
    elsewhere: Vec<Recipient>,
}

/// It is under way until it is dropped.
pub struct Delivery {
    all: UnderWay,
    recipient: Recipient,
}

impl UnderWay {
    pub fn begin(&self, recipient: Recipient) -> Delivery {
        *lock(&self.0).own.entry(recipient.clone()).or_default() += 1;
        Delivery {
            all: self.clone(),
            recipient,
        }
    }

    pub fn note_elsewhere(&self, recipients: Vec<Recipient>) {
        lock(&self.0).elsewhere = recipients;
    }

    pub fn recipients(&self) -> Vec<Recipient> {
        let state = lock(&self.0);
        state.own.keys().chain(&state.elsewhere).cloned().collect()
    }
}

impl Drop for Delivery {
    fn drop(&mut self) {
        let own = &mut lock(&self.all.0).own;
        match own.get_mut(&self.recipient) {
            Some(count) if *count > 1 => *count -= 1,
            _ => {
                own.remove(&self.recipient);
            }
        }
    }
}
