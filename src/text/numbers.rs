//! Reads numbers out of text, exactly.

use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;
use rust_decimal::Decimal;

use super::words::is_currency;
use crate::basics::pattern;

/// Languages that write 1.250,50.
const DECIMAL_COMMA: [&str; 22] = [
    "bg", "cs", "da", "de", "el", "es", "fi", "fr", "hr", "hu", "id", "it", "nb", "nl", "pl", "pt",
    "ro", "ru", "sv", "tr", "uk", "vi",
];

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[0-9]+(?:[.,'][0-9]+|[\u{a0}\u{2009}\u{202f}][0-9]{3})*|\.[0-9]+"));

pub fn uses_decimal_comma(locale: Option<&str>) -> bool {
    let locale = locale.unwrap_or_default().to_lowercase();
    let language = locale.split(['-', '_']).next().unwrap_or_default();
    DECIMAL_COMMA.contains(&language)
        && !["-mx", "-ch", "-us"]
            .iter()
            .any(|region| locale.ends_with(region))
}

/// Every number in the text. `decimal_comma` settles only what could be read both ways, such as 1,250.
pub fn numbers_in(text: &str, decimal_comma: bool) -> Vec<Decimal> {
    let read = |found: regex::Match| {
        let before = &text[..found.start()];
        let is_sentence_stop = found.as_str().starts_with('.')
            && before.ends_with(|char: char| char.is_alphanumeric() || char == '.');
        let number = parse(
            if is_sentence_stop {
                &found.as_str()[1..]
            } else {
                found.as_str()
            },
            decimal_comma,
        )?;
        let before = before.strip_suffix(is_currency).unwrap_or(before);
        let negative = before
            .strip_suffix(['-', '−', '–'])
            .is_some_and(|rest| !rest.ends_with(char::is_alphanumeric));
        Some(if negative { -number } else { number })
    };
    NUMBER.find_iter(text).filter_map(read).collect()
}

fn parse(written: &str, decimal_comma: bool) -> Option<Decimal> {
    let written: String = written
        .chars()
        .filter(|char| char.is_ascii_digit() || matches!(char, '.' | ','))
        .collect();
    let Some(last) = written.rfind(['.', ',']) else {
        return Decimal::from_str(&written).ok();
    };
    let (whole, mark, tail) = (
        &written[..last],
        &written[last..=last],
        &written[last + 1..],
    );
    let is_point = if whole.contains(mark) {
        // Dates and versions repeat the mark too, and are no number.
        if tail.len() != 3 {
            return None;
        }
        false
    } else {
        whole.contains(['.', ','])
            || tail.len() != 3
            || matches!(whole, "" | "0")
            || (mark == ",") == decimal_comma
    };
    let whole = whole.replace(['.', ','], "");
    Decimal::from_str(&if is_point {
        format!("0{whole}.{tail}")
    } else {
        format!("{whole}{tail}")
    })
    .ok()
}

/// The one number in the text, or why there is none.
pub fn the_number(text: &str, decimal_comma: bool) -> Result<Decimal, Vec<Decimal>> {
    let mut numbers = numbers_in(text, decimal_comma);
    numbers.dedup();
    match numbers[..] {
        [only] => Ok(only),
        _ => Err(numbers),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_amounts_as_they_are_written() {
        for (text, comma, expected) in [
            ("Total $1,250.50", false, "1250.50"),
            ("1.250,50 €", false, "1250.50"),
            ("12,5 kg", false, "12.5"),
            ("1,250", false, "1250"),
            ("1,250", true, "1.250"),
            ("1.250", true, "1250"),
            ("1\u{202f}250,00", true, "1250.00"),
            ("Balance −£4.10.", false, "-4.10"),
            ("Order A-17", false, "17"),
            ("No.5", false, "5"),
            ("1,234,567", true, "1234567"),
        ] {
            assert_eq!(
                the_number(text, comma).unwrap().to_string(),
                expected,
                "{text}"
            );
        }
        assert_eq!(the_number("2 of 3", false).unwrap_err().len(), 2);
        assert!(the_number("none", false).is_err());
    }
}
