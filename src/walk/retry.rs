//! Waits that grow, so that a quick page is seen quickly and a slow one is not crowded.

use std::time::Duration;

use tokio::time::Instant;

pub struct Retry {
    deadline: Instant,
    pause: Duration,
}

impl Retry {
    pub fn until(deadline: Instant) -> Self {
        Self {
            deadline,
            pause: Duration::from_millis(10),
        }
    }

    /// Makes the next try the last.
    pub fn end(&mut self) {
        self.deadline = Instant::now();
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    pub fn is_over(&self) -> bool {
        Instant::now() >= self.deadline
    }

    pub async fn pause(&mut self) {
        tokio::time::sleep_until(self.deadline.min(Instant::now() + self.pause)).await;
        self.pause = (self.pause * 3 / 2).min(Duration::from_millis(200));
    }

    /// Pauses before another try. False once time is up.
    pub async fn again(&mut self) -> bool {
        let over = self.is_over();
        if !over {
            self.pause().await;
        }
        !over
    }
}
