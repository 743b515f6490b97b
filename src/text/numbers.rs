//! Reads numbers out of text, exactly.

use std::ops::Range;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;
use rust_decimal::Decimal;

use super::signs::{
    Sign, first_of, groups_thousands, is_after_an_amount, is_before_an_amount, last_of, sign_of,
};
use crate::basics::pattern;

/// Languages that write 1.250,50.
const DECIMAL_COMMA: [&str; 22] = [
    "bg", "cs", "da", "de", "el", "es", "fi", "fr", "hr", "hu", "id", "it", "nb", "nl", "pl", "pt",
    "ro", "ru", "sv", "tr", "uk", "vi",
];

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\.?[0-9]+(?:[.,][0-9]+|['’\u{a0}\u{2009}\u{202f}][0-9]{3})*"));

pub fn uses_decimal_comma(locale: Option<&str>) -> bool {
    let locale = locale.unwrap_or_default().to_lowercase();
    let language = locale.split(['-', '_']).next().unwrap_or_default();
    DECIMAL_COMMA.contains(&language)
        && !["-mx", "-ch", "-us"]
            .iter()
            .any(|region| locale.ends_with(region))
}

/// Every number in the text. `decimal_comma` settles only what could be read both ways, such as 1,250.
/// An amount whose sign is unclear, such as `(20.00)`, is given with each sign.
pub fn numbers_in(text: &str, decimal_comma: bool) -> Vec<Decimal> {
    let spans = spans_in(text).into_iter();
    spans
        .flat_map(|span| readings_at(text, span, decimal_comma))
        .collect()
}

/// What the digits at one of `spans_in` may mean: nothing if they are a date, and two if the sign is unclear.
pub fn readings_at(text: &str, span: Range<usize>, decimal_comma: bool) -> Vec<Decimal> {
    let (before, after) = (last_of(&text[..span.start]), first_of(&text[span.end..]));
    let written = &text[span];
    let follows_a_word = before.ends_with(|char: char| char.is_alphanumeric() || char == '.');
    let digits = match written.strip_prefix('.') {
        Some(after_the_stop) if follows_a_word => after_the_stop,
        _ => written,
    };
    let Some(number) = parse(digits, decimal_comma) else {
        return Vec::new();
    };
    let before = format!("{before}{}", &written[..written.len() - digits.len()]);
    match sign_of(&before, digits, after) {
        Sign::Plus => vec![number],
        Sign::MinusBefore(_) | Sign::MinusAfter(_) => vec![-number],
        Sign::Unclear => vec![number, -number],
    }
}

/// Where the digits of each number stand.
pub fn spans_in(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for found in NUMBER.find_iter(text) {
        let (before, rest) = text.split_at(found.start());
        match spans.last_mut() {
            Some(last) if groups_thousands(last_of(before), first_of(rest)) => {
                last.end = found.end();
            }
            _ => spans.push(found.range()),
        }
    }
    spans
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
            || whole.len() > 3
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

/// The number, if the text holds nothing else but its currency or a percent sign.
pub fn lone_amount(text: &str, decimal_comma: bool) -> Option<Decimal> {
    let [span] = &spans_in(text)[..] else {
        return None;
    };
    let is_alone =
        is_before_an_amount(&text[..span.start]) && is_after_an_amount(&text[span.end..]);
    the_number(text, decimal_comma).ok().filter(|_| is_alone)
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
            ("CHF\u{a0}1’234.56", false, "1234.56"),
            ("CHF 1'234.567", true, "1234.567"),
            ("1\u{a0}234,567", false, "1234.567"),
            ("Total: 1 234 567,89 €", false, "1234567.89"),
            ("₹1,23,456.78", false, "123456.78"),
            ("Rs.12,34,567", false, "1234567"),
            ("-CA$20.00", false, "-20.00"),
            ("Refund -R$\u{a0}20,00", false, "-20.00"),
            ("-€ 20,00", false, "-20.00"),
            ("€ -20,00", false, "-20.00"),
            ("-USD 20", false, "-20"),
            ("-XOF\u{a0}20", false, "-20"),
            ("-Rs.20", false, "-20"),
            ("-R 20.00", false, "-20.00"),
            ("-S/ 20.00", false, "-20.00"),
            ("CHF-20.00", false, "-20.00"),
            ("Credit 20.00-", false, "-20.00"),
            ("20,00 €-", false, "-20.00"),
            ("Discount\t- $20.00", false, "-20.00"),
            ("Discount: – 20,00 €", false, "-20.00"),
            ("Item - $20.00", false, "20.00"),
            ("- 3 items", false, "3"),
            ("20,- €", false, "20"),
            ("EUR-17", false, "17"),
            ("Inbox\n(3)", false, "3"),
            ("Express ($5.00)", false, "5.00"),
        ] {
            assert_eq!(
                the_number(text, comma).unwrap().to_string(),
                expected,
                "{text}"
            );
        }
        assert_eq!(the_number("2 of 3", false).unwrap_err().len(), 2);
        assert!(the_number("none", false).is_err());
        for range in ["5-10", "5€-10€", "5%-10%", "$5 - $10"] {
            assert_eq!(numbers_in(range, false), [5.into(), 10.into()], "{range}");
        }
    }

    #[test]
    fn an_unclear_sign_gives_no_one_number() {
        for text in [
            "(20.00)",
            "Refund\t($20)",
            "Refund: (20,00 €)",
            "Refund $ (20.00)",
            "- 20",
            "20-",
            "-MKD 20.00",
            "20.00- refunded",
            "Discount − $20.00",
        ] {
            let both = vec![20.into(), (-20).into()];
            assert_eq!(the_number(text, false), Err(both), "{text}");
        }
    }
}
