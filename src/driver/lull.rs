//! Counts the tests that have done their last step, and only wait for late mail.

use tokio::sync::watch;

#[derive(Clone, Default)]
pub struct Lull(watch::Sender<usize>);

/// The test is counted while this lives.
pub struct Rest(watch::Sender<usize>);

impl Lull {
    pub fn rest(&self) -> Rest {
        self.0.send_modify(|count| *count += 1);
        Rest(self.0.clone())
    }

    pub fn resting(&self) -> watch::Receiver<usize> {
        self.0.subscribe()
    }
}

impl Drop for Rest {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}
