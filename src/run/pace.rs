//! Decides in which order tests start, and how many run at once.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Duration;

use sysinfo::{MINIMUM_CPU_UPDATE_INTERVAL, System};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::{Planned, shared_things};
use crate::config::Settings;
use crate::driver::Lull;
use crate::steps::{Action, Medium};

/// More would mostly load the app and the model's provider.
const MOST_CHOSEN_JOBS: usize = 8;
/// Below this share of the cores, the tests are waiting more than they work.
const BUSY: f32 = 0.9;
/// Only to rank a test that has never run among those that have.
const USUAL_STEP: Duration = Duration::from_millis(80);

pub struct Pace {
    /// How many tests may always be at work.
    jobs: usize,
    /// `None` where the user has said how many.
    cores: Option<Cores>,
    pub lull: Lull,
    resting: watch::Receiver<usize>,
}

struct Cores {
    /// Those that we may use, which in a container are fewer than the system's.
    count: usize,
    system: System,
    read_at: Instant,
    has_room: bool,
}

impl Pace {
    pub fn new(jobs: Option<usize>) -> Self {
        let count = std::thread::available_parallelism().map_or(1, usize::from);
        let lull = Lull::default();
        Self {
            jobs: jobs.unwrap_or(count.min(MOST_CHOSEN_JOBS)),
            cores: Cores::watch(count).filter(|_| jobs.is_none()),
            resting: lull.resting(),
            lull,
        }
    }

    pub fn jobs(&self) -> usize {
        self.jobs
    }

    /// Whether another test may start beside these. Idle cores are good for one, and are then measured again.
    pub fn admits_one_beside(&mut self, running: usize) -> bool {
        let at_work = running.saturating_sub(*self.resting.borrow_and_update());
        let has_room = (self.cores.as_mut()).is_some_and(|it| std::mem::take(&mut it.has_room));
        let is_bounded = running < MOST_CHOSEN_JOBS.max(self.jobs * 2);
        (at_work < self.jobs && is_bounded) || (has_room && running < MOST_CHOSEN_JOBS)
    }

    /// Ends when the answer may be another.
    pub async fn change(&mut self) {
        let measured = async {
            match &mut self.cores {
                Some(cores) => cores.measure().await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            _ = self.resting.changed() => {}
            () = measured => {}
        }
    }
}

impl Cores {
    fn watch(count: usize) -> Option<Self> {
        let mut system = System::new().ok()?;
        system.refresh_cpu_usage();
        Some(Self {
            count,
            system,
            read_at: Instant::now(),
            has_room: false,
        })
    }

    async fn measure(&mut self) {
        sleep_until(self.read_at + MINIMUM_CPU_UPDATE_INTERVAL + Duration::from_millis(5)).await;
        self.system.refresh_cpu_usage();
        self.read_at = Instant::now();
        let busy: f32 = self.system.cpus().iter().map(|it| it.usage()).sum();
        self.has_room = busy / 100.0 < BUSY * self.count as f32;
    }
}

/// So that no long test is left to run alone at the end. `durations` are in milliseconds, by test.
pub fn longest_first(tests: &mut [Planned], durations: &HashMap<String, u64>, settings: &Settings) {
    tests.sort_by_cached_key(|planned| {
        // Tests that take turns are one long chain, and keep their order.
        if !shared_things(planned, settings).is_empty() {
            return Reverse(u64::MAX);
        }
        let guess = || {
            let usage = planned.usage();
            let counts_mail = |action: &Action| {
                matches!(action, Action::WaitUntil(check) if check.nature().counts_events && check.nature().medium == Medium::Mail)
            };
            let quiet = settings.mail.quiet_time * u32::from(usage.actions().iter().any(counts_mail));
            (USUAL_STEP * usage.actions().len() as u32 + quiet).as_millis() as u64
        };
        Reverse(match planned.route.need_for_a_model() {
            Some(_) => u64::MAX - 1,
            None => (durations.get(&planned.test.name()).copied()).unwrap_or_else(guess),
        })
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resting_test_lends_its_place() {
        let mut pace = Pace::new(Some(1));
        assert!(pace.admits_one_beside(0) && !pace.admits_one_beside(1));
        let rest = pace.lull.rest();
        assert!(pace.admits_one_beside(1) && !pace.admits_one_beside(2));
        drop(rest);
        assert!(!pace.admits_one_beside(1));
    }

    #[test]
    fn idle_cores_admit_one_test_for_each_measurement() {
        let mut pace = Pace::new(None);
        pace.jobs = 2;
        assert!(!pace.admits_one_beside(2));
        pace.cores.as_mut().unwrap().has_room = true;
        assert!(pace.admits_one_beside(2) && !pace.admits_one_beside(3));
        pace.cores.as_mut().unwrap().has_room = true;
        assert!(!pace.admits_one_beside(MOST_CHOSEN_JOBS));
    }
}
