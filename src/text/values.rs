//! Finds the values that a sentence spells out: quoted text, codes, addresses and amounts.

use std::sync::LazyLock;

use regex::Regex;

use super::numbers;
use super::signs::{first_of, last_of};
use crate::basics::pattern;

pub const COUNTS: [&str; 11] = [
    "no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
];

static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#""([^"]+)"|“([^”]+)”|„([^“”]+)[“”]|«([^»]+)»|(?:^|[\s(])['‘](\S.*?)['’](?:$|[\s.,;:)])"#,
    )
});

/// Numbers, amounts, codes such as BK-1, mail and web addresses, and placeholders.
static VALUES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\{[\w.+-]+\}|[\w.+-]+@[\w-]+(?:\.[\w-]+)+|https?://\S*[\w/]|(?:^|\s)/[\w/-]+|\b(?:\p{L}+-)*[0-9]+(?:[.,:][0-9]+)*",
    )
});

pub fn quoted_in(text: &str) -> Vec<&str> {
    QUOTED
        .captures_iter(text)
        .filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.as_str()))
        .collect()
}

pub fn values_in(text: &str) -> Vec<&str> {
    VALUES
        .find_iter(text)
        .map(|value| value.as_str().trim())
        .collect()
}

static AMOUNT_START: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\B[-−])?(?:\p{Sc} ?)?$"));
static AMOUNT_END: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?: ?[\p{Sc}%])?"));

pub struct Amount<'a> {
    pub digits: &'a str,
    pub is_negative: bool,
    /// With its sign, and its currency or percent sign.
    pub written: &'a str,
}

impl Amount<'_> {
    /// Read either way round, since a page may not write 1,250 as its test does.
    pub fn equals(&self, other: &Self) -> bool {
        let readings =
            |amount: &Self| [false, true].map(|comma| numbers::numbers_in(amount.digits, comma));
        self.is_negative == other.is_negative
            && readings(self)
                .iter()
                .any(|own| !own.is_empty() && readings(other).contains(own))
    }
}

/// The numbers that are not part of a code, a time, a date or a placeholder.
pub fn amounts_in(text: &str) -> impl Iterator<Item = Amount<'_>> {
    numbers::spans_in(text).into_iter().filter_map(|span| {
        let (before, after) = (last_of(&text[..span.start]), first_of(&text[span.end..]));
        let is_joined = before
            .strip_suffix([':', '/', '+', '-'])
            .is_some_and(|before| before.ends_with(char::is_alphanumeric))
            || after
                .strip_prefix([':', '/', '-'])
                .is_some_and(|after| after.starts_with(char::is_numeric));
        let (start, end) = (AMOUNT_START.captures(before)?, AMOUNT_END.find(after)?);
        (!is_joined).then(|| Amount {
            is_negative: start.get(1).is_some(),
            written: &text[span.start - start[0].len()..span.end + end.len()],
            digits: &text[span],
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_quotes_but_not_apostrophes() {
        assert_eq!(
            quoted_in(r#"the user's page says “Hi”, "Bye" and 'All done'."#),
            ["Hi", "Bye", "All done"]
        );
        assert!(quoted_in("the users' names aren't shown").is_empty());
    }

    #[test]
    fn finds_amounts_and_addresses() {
        let text =
            "$1,250.50 goes to a.b@example.test and {mailbox} at 10:30, see /orders/new for BK-12.";
        assert_eq!(
            values_in(text),
            [
                "1,250.50",
                "a.b@example.test",
                "{mailbox}",
                "10:30",
                "/orders/new",
                "BK-12"
            ]
        );
    }
}
