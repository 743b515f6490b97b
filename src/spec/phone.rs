//! Whether a test has a use for a phone number.

use std::sync::LazyLock;

use regex::Regex;

use super::test::Test;
use crate::basics::pattern;

/// The placeholders for the test's number: with its country code, and without.
pub const PHONE_NAMES: [&str; 2] = ["phone", "phone.national"];

static MENTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\{phone[.}]|\b(?:text messages?|texted|sms)\b"));

impl Test {
    pub fn speaks_of_a_phone(&self) -> bool {
        MENTION.is_match(&self.wording())
    }
}
