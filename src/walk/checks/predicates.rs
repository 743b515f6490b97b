//! Whether a value is equal to another, in order with it, or holds some text. No I/O.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rust_decimal::Decimal;
use unicode_normalization::UnicodeNormalization;

use super::Cause;
use super::value::{Form, Value};
use crate::basics::{pattern, percent_decoded};
use crate::steps::Comparison;
use crate::text::{dates, excerpt, moments, numbers, words};

/// Whether it is so, or why that cannot be told.
pub type Finding = Result<bool, (Cause, String)>;

fn unclear(why: impl Into<String>) -> Finding {
    Err((Cause::Ambiguous, why.into()))
}

/// `is_literal`: the expected value was quoted, so "5.0" is not "5.00".
pub fn compare(
    value: &Value,
    comparison: Comparison,
    expected: &Value,
    is_literal: bool,
    locale: Option<&str>,
) -> Finding {
    let is_number = |value: &Value| matches!(value.form, Form::Number(_));
    let amounts = (amount(value, locale), amount(expected, locale));
    if comparison == Comparison::Equal && !is_number(value) {
        let by_value = !is_literal
            && !has_a_leading_zero(&value.text)
            && !has_a_leading_zero(&expected.text)
            // `$5` is 5, and yet it is not `€5`.
            && (is_number(expected) || is_bare(&value.text) || is_bare(&expected.text));
        return match amounts {
            _ if is_same(value, &expected.text) => Ok(true),
            (Some(found), Some(wanted)) if by_value => Ok(found == wanted),
            (None, _) if is_number(expected) && !numbers::spans_in(&value.text).is_empty() => {
                unclear("that is more than a number; compare `the number in` it")
            }
            _ => Ok(false),
        };
    }
    if let (Some(found), Some(wanted)) = amounts {
        return Ok(comparison.holds(found, wanted));
    }
    let texts = [value.text.as_str(), expected.text.as_str()];
    let readings = moments::readings_of(&texts, locale.map(dates::is_month_first));
    let orders: Vec<Ordering> = readings.iter().map(|pair| pair[0].cmp(&pair[1])).collect();
    match orders[..] {
        [] => unclear("they are neither both numbers nor both dates"),
        [one, other] if one != other => unclear(
            "it depends on whether the day or the month comes first; give the test a `Locale`",
        ),
        [order, ..] => Ok(comparison.holds(order, Ordering::Equal)),
    }
}

fn amount(value: &Value, locale: Option<&str>) -> Option<Decimal> {
    match value.form {
        Form::Number(number) => Some(number),
        _ => numbers::lone_amount(&value.text, numbers::uses_decimal_comma(locale)),
    }
}

fn is_bare(text: &str) -> bool {
    let is_in_a_number = |char: char| char.is_ascii_digit() || "-.,".contains(char);
    text.trim().chars().all(is_in_a_number)
}

/// Such a run of digits is a code, in which every digit counts.
fn has_a_leading_zero(text: &str) -> bool {
    let rest = text.trim().strip_prefix('0');
    rest.is_some_and(|rest| rest.starts_with(|char: char| char.is_ascii_digit()))
}

/// Which end of a value some text must stand at.
#[derive(Clone, Copy)]
pub enum Anchor {
    Anywhere,
    Start,
    End,
    Whole,
}

fn is_same(value: &Value, wanted: &str) -> bool {
    words::same(&value.text, wanted) || has(value, wanted, Anchor::Whole)
}

pub fn has(value: &Value, wanted: &str, anchor: Anchor) -> bool {
    let is_anchored = |(spans, length): (Vec<Range<usize>>, usize)| {
        spans.iter().any(|span| match anchor {
            Anchor::Anywhere => true,
            Anchor::Start => span.start == 0,
            Anchor::End => span.end == length,
            Anchor::Whole => *span == (0..length),
        })
    };
    match &value.form {
        Form::Characters => [value.text.clone(), percent_decoded(&value.text)]
            .iter()
            .any(|text| is_anchored(parts_in(text, wanted))),
        Form::Document(document) if matches!(anchor, Anchor::Anywhere) => document.holds(wanted),
        Form::Words | Form::Number(_) | Form::Document(_) => {
            let text: Vec<char> = words::fold(&value.text).trim().chars().collect();
            is_anchored((words::places(&text, wanted), text.len()))
        }
    }
}

/// Any part of the text, but never part of a number: `/orders/1` is not in `/orders/12`.
fn parts_in(text: &str, wanted: &str) -> (Vec<Range<usize>>, usize) {
    let (text, wanted) = (words::plain(text), words::plain(wanted));
    let digit = |char: char| char.is_ascii_digit();
    let starts = (0..text.len()).filter(|start| {
        text.get(*start..)
            .is_some_and(|rest| rest.starts_with(&wanted))
    });
    let spans = starts
        .map(|start| start..start + wanted.len())
        .filter(|span| {
            let cut_before = wanted.starts_with(digit) && text[..span.start].ends_with(digit);
            let cut_after = wanted.ends_with(digit) && text[span.end..].starts_with(digit);
            !span.is_empty() && !cut_before && !cut_after
        });
    (spans.collect(), text.len())
}

/// Whether the text is found only in an address that the query holds, as a login page keeps the page to go on to.
pub fn is_only_in_the_query(address: &Value, wanted: &str) -> bool {
    static INNER_ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)([?&][^=&#]*=)(?:https?(?::|%3A))?(?:/|%2F|%252F)[^&#]*"));
    let outer = INNER_ADDRESS.replace_all(&address.text, "$1");
    // A parameter's name says that the query is meant.
    let start = wanted.split_inclusive('=').next().unwrap_or_default();
    outer != address.text
        && !has(
            &Value::new(outer, Form::Characters),
            start,
            Anchor::Anywhere,
        )
}

/// `None` if it has letters too.
pub fn digits_in(text: &str) -> Option<usize> {
    let digits = text.chars().filter(|char| char.is_numeric()).count();
    (!text.contains(char::is_alphabetic)).then_some(digits)
}

pub fn characters_in(text: &str) -> usize {
    excerpt(text, usize::MAX).nfc().count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Value {
        Value::number(text.parse().unwrap())
    }

    fn equal(value: &str, expected: &Value) -> Option<bool> {
        compare(
            &Value::words(value),
            Comparison::Equal,
            expected,
            false,
            None,
        )
        .ok()
    }

    #[test]
    fn amounts_are_equal_by_value_and_codes_by_their_digits() {
        assert_eq!(equal("$1,250.50", &number("1250.5")), Some(true));
        assert_eq!(equal("9.0", &Value::words("9.00")), Some(true));
        assert_eq!(equal("Total:12", &Value::words("total: 12")), Some(true));
        assert_eq!(equal("$5", &Value::words("€5")), Some(false));
        assert_eq!(equal("042917", &number("42917")), Some(false));
        assert_eq!(equal("none", &number("9")), Some(false));
        assert_eq!(equal("9 pieces", &number("9")), None);
        let (value, quoted) = (Value::words("5.0"), Value::words("5.00"));
        assert_eq!(
            compare(&value, Comparison::Equal, &quoted, true, None),
            Ok(false)
        );
    }

    #[test]
    fn order_takes_two_numbers_or_two_dates() {
        let more = |value: &str, expected: &str, locale| {
            let (value, expected) = (Value::words(value), Value::words(expected));
            compare(&value, Comparison::MoreThan, &expected, false, locale).ok()
        };
        assert_eq!(more("10", "9", None), Some(true));
        assert_eq!(more("2 May 2031", "2031-04-11", None), Some(true));
        assert_eq!(more("01/02/2031", "2031-01-15", Some("en-GB")), Some(true));
        assert_eq!(more("01/02/2031", "2031-01-15", None), None);
        assert_eq!(more("pear", "apple", None), None);
    }

    #[test]
    fn words_match_whole_and_addresses_in_any_part() {
        let title = Value::words("Unpaid order 12");
        assert!(has(&title, "UNPAID", Anchor::Start) && has(&title, "order 12", Anchor::End));
        assert!(!has(&title, "paid", Anchor::Anywhere) && !has(&title, "order", Anchor::Start));
        let address = Value::new("http://a.test/orders/12?next=%2Fcart", Form::Characters);
        assert!(has(&address, "/ord", Anchor::Anywhere) && has(&address, "=/cart", Anchor::End));
        assert!(!has(&address, "/orders/1", Anchor::Anywhere));
        assert!(is_only_in_the_query(&address, "/cart") && is_only_in_the_query(&address, "cart"));
        let routed = Value::new("http://a.test/#/login?to=/cart", Form::Characters);
        assert!(is_only_in_the_query(&routed, "/cart") && !is_only_in_the_query(&routed, "/login"));
        assert!(!is_only_in_the_query(&address, "/12?next=/cart"));
    }
}
