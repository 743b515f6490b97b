//! Keeps a run off a protected site unless its very plan has been approved, and not too long ago.

use jiff::Timestamp;

use super::outline::{UnlistedProbe, outline};
use super::{Options, Planned};
use crate::config::Settings;
use crate::store;

const FIX: &str = "review it with `proofwalk run --dry-run`, then run `proofwalk approve --for 30m` with the same paths and flags";
const FIX_FOR_A_SCORE: &str = "review it with `proofwalk score --dry-run`, then run `proofwalk approve --score` with the same paths and flags";

#[derive(Debug, thiserror::Error)]
pub enum NotAdmitted {
    #[error(transparent)]
    Unlisted(#[from] UnlistedProbe),
    #[error("{protected} is protected, and {why}\n  fix: {fix}")]
    Unapproved {
        protected: String,
        why: String,
        fix: &'static str,
    },
}

/// Whether these tests may run: their probes are listed, and their plan is approved if it must be.
pub fn admit(tests: &[Planned], settings: &Settings, options: Options) -> Result<(), NotAdmitted> {
    let plan = outline(tests, settings, options)?;
    if plan.protected.is_empty() {
        return Ok(());
    }
    let (approvals, now) = (store::read_approvals(), Timestamp::now());
    let why = match approvals.get(&plan.hash) {
        Some(until) if *until > now => return Ok(()),
        Some(until) => format!("the approval of this plan expired at {until:.0}"),
        None if approvals.values().any(|until| *until > now) => {
            format!("this plan ({}) is not the one that was approved", plan.hash)
        }
        None => "this plan has no approval".to_owned(),
    };
    Err(NotAdmitted::Unapproved {
        protected: plan.protected.join(", "),
        why,
        fix: if options.plants_faults {
            FIX_FOR_A_SCORE
        } else {
            FIX
        },
    })
}
