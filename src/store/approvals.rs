//! The approvals of plans. They lie among the results, so that they are not committed.

use std::collections::BTreeMap;
use std::{fs, io};

use jiff::Timestamp;

use super::write_atomically;

const APPROVALS: &str = "results/approvals.json";

/// When each plan's approval ends, by the plan's hash. A file that cannot be read approves nothing.
pub fn read_approvals() -> BTreeMap<String, Timestamp> {
    let bytes = fs::read(APPROVALS).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}

/// Drops the approvals that have ended.
pub fn save_approval(hash: &str, until: Timestamp) -> io::Result<()> {
    let mut approvals = read_approvals();
    approvals.retain(|_, until| *until > Timestamp::now());
    approvals.insert(hash.to_owned(), until);
    write_atomically(APPROVALS, serde_json::to_string_pretty(&approvals)? + "\n")
}
