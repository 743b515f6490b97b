//! Whether texts are in order: as dates, numbers or words, whichever they all are.

use std::cmp::Ordering;

use rust_decimal::Decimal;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::signs::is_before_an_amount;
use super::{dates, moments, numbers, words};

#[derive(Debug, PartialEq, Eq)]
pub enum Order {
    /// With what they were read as, such as "dates".
    Kept(&'static str),
    /// The text at the second place should not follow that at the first.
    Broken(&'static str, usize, usize),
    TooFew,
    Unclear(&'static str),
}

/// Ties are in order. Blanks may stand together at either end.
pub fn order_of(texts: &[&str], reversed: bool, locale: Option<&str>) -> Order {
    let is_blank = |text: &str| matches!(text.trim(), "" | "-" | "–" | "—");
    let places: Vec<usize> = (0..texts.len())
        .filter(|at| !is_blank(texts[*at]))
        .collect();
    if places.len() < 2 {
        return Order::TooFew;
    }
    if let Some(gap) = places.windows(2).find(|pair| pair[1] > pair[0] + 1) {
        return Order::Broken("texts with a blank among them", gap[0] + 1, gap[1]);
    }
    let first = places[0];
    match order_of_filled(&texts[first..first + places.len()], reversed, locale) {
        Order::Broken(read_as, one, next) => Order::Broken(read_as, first + one, first + next),
        order => order,
    }
}

fn order_of_filled(texts: &[&str], reversed: bool, locale: Option<&str>) -> Order {
    let as_dates = moments::readings_of(texts, locale.map(dates::is_month_first));
    let by_date = |moments: &Vec<moments::Moment>| order_by(moments, reversed, "dates");
    match &as_dates.iter().map(by_date).collect::<Vec<_>>()[..] {
        [] => {}
        [Order::Kept(_), Order::Broken(..)] | [Order::Broken(..), Order::Kept(_)] => {
            return Order::Unclear(
                "it depends on whether the day or the month comes first; give the test a `Locale`",
            );
        }
        _ => return by_date(&as_dates[0]),
    }
    let is_a_date = |text: &&str| {
        let mut moments = [true, false]
            .map(|order| moments::moment_in(text, order))
            .into_iter();
        moments.any(|moment| moment.is_some_and(|moment| moment.rest.is_empty()))
    };
    if texts.iter().any(is_a_date) {
        return Order::Unclear("some are dates, but they are not all dates of one kind");
    }
    let decimal_comma = numbers::uses_decimal_comma(locale);
    let quantities = texts.iter().map(|text| quantity(text, decimal_comma));
    if let Some(quantities) = quantities.collect::<Option<Vec<_>>>() {
        let (numbers, units): (Vec<_>, Vec<_>) = quantities.into_iter().unzip();
        if units.iter().any(|unit| *unit != units[0]) {
            return Order::Unclear("they are numbers in different units");
        }
        return match numbers.into_iter().collect::<Option<Vec<Decimal>>>() {
            Some(numbers) => order_by(&numbers, reversed, "numbers"),
            None => Order::Unclear("the sign of one of the numbers is unclear"),
        };
    }
    order_as_words(texts, reversed, locale)
}

/// A text that is one number with at most a currency before it, and the unit or currency around that.
fn quantity(text: &str, decimal_comma: bool) -> Option<(Option<Decimal>, String)> {
    let [span] = &numbers::spans_in(text)[..] else {
        return None;
    };
    let (before, after) = (&text[..span.start], &text[span.end..]);
    if !is_before_an_amount(before) {
        return None;
    }
    let unit: String = words::fold(&format!("{before}{after}"))
        .chars()
        .filter(|char| !char.is_whitespace() && !"+-()".contains(*char))
        .collect();
    let number = match numbers::the_number(text, decimal_comma) {
        Ok(number) => Some(number),
        Err(found) if found.is_empty() => return None,
        Err(_) => None,
    };
    Some((number, unit.trim_end_matches('s').to_owned()))
}

/// Collations differ on spaces and punctuation, so the order of any one of them will do.
fn order_as_words(texts: &[&str], reversed: bool, locale: Option<&str>) -> Order {
    let letters: Vec<String> = texts
        .iter()
        .map(|text| base_letters(text, locale))
        .collect();
    let kept_signs: [fn(char) -> bool; 3] = [|_| true, |char| char == ' ', |_| false];
    let order = |is_kept: fn(char) -> bool, by_value: bool| {
        let keys: Vec<Vec<Piece>> = letters
            .iter()
            .map(|text| pieces(text, is_kept, by_value))
            .collect();
        order_by(&keys, reversed, "words")
    };
    let is_kept = |by_value| {
        let mut orders = kept_signs.iter().map(|kept| order(*kept, by_value));
        orders.any(|order| matches!(order, Order::Kept(_)))
    };
    if is_kept(true) {
        Order::Kept("words")
    } else if is_kept(false) {
        Order::Unclear("they are in order letter by letter, but the numbers in them are not")
    } else {
        order(kept_signs[0], true)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Sign(char),
    /// Its length without leading zeros, and those digits.
    Number(usize, String),
    Letter(char),
}

fn pieces(text: &str, is_kept: fn(char) -> bool, by_value: bool) -> Vec<Piece> {
    let chars: Vec<char> = text.chars().collect();
    chars
        .chunk_by(|one, next| by_value && one.is_ascii_digit() && next.is_ascii_digit())
        .filter_map(|run| match run[0] {
            '0'..='9' => {
                let digits: String = run.iter().skip_while(|digit| **digit == '0').collect();
                Some(Piece::Number(digits.len(), digits))
            }
            letter if letter.is_alphanumeric() => Some(Piece::Letter(letter)),
            sign => is_kept(sign).then_some(Piece::Sign(sign)),
        })
        .collect()
}

/// In lower case and without accents, but for the letters that the language puts in a place of their own.
fn base_letters(text: &str, locale: Option<&str>) -> String {
    let language = locale.and_then(|locale| locale.split(['-', '_']).next());
    let mut letters = String::new();
    for char in words::plain(text).chars() {
        // `ω` sorts after every Latin letter.
        let own_place = match (language, char) {
            (Some("sv" | "fi"), 'å') | (Some("da" | "nb" | "no"), 'æ') => "ωa",
            (Some("sv" | "fi"), 'ä') | (Some("da" | "nb" | "no"), 'ø') => "ωb",
            (Some("sv" | "fi"), 'ö') | (Some("da" | "nb" | "no"), 'å') => "ωc",
            (Some("es"), 'ñ') => "nω",
            (_, 'ß') => "ss",
            (_, 'æ') => "ae",
            (_, 'œ') => "oe",
            (_, 'ø') => "o",
            (_, 'ł') => "l",
            (_, 'đ') => "d",
            _ => {
                letters.extend(char.nfd().filter(|part| !is_combining_mark(*part)));
                continue;
            }
        };
        letters.push_str(own_place);
    }
    letters
}

fn order_by<K: Ord>(keys: &[K], reversed: bool, read_as: &'static str) -> Order {
    let wrong_way = if reversed {
        Ordering::Less
    } else {
        Ordering::Greater
    };
    keys.windows(2)
        .position(|pair| pair[0].cmp(&pair[1]) == wrong_way)
        .map_or(Order::Kept(read_as), |at| {
            Order::Broken(read_as, at, at + 1)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(texts: &str, locale: Option<&str>) -> Order {
        order_of(&texts.split('|').collect::<Vec<_>>(), false, locale)
    }

    #[test]
    fn rising_runs_are_in_order_and_not_in_reverse() {
        for (texts, read_as) in [
            ("9|10|10|100", "numbers"),
            ("-$5.00|$9.50|$1,200.00", "numbers"),
            ("1 item|2 items|10 items", "numbers"),
            ("#9|#10", "numbers"),
            ("|—|3|20", "numbers"),
            ("30 December 2030|11 April 2031|2 May 2031", "dates"),
            ("12/30/2030 11:00 AM|12/30/2030 01:00 PM", "dates"),
            ("30/12/2030|02/01/2031", "dates"),
            ("9:30 am|12:15 pm|1:00 pm", "dates"),
            ("apple|Banana|Éclair|fig", "words"),
            ("Room 9|Room 10", "words"),
            ("A7|B2", "words"),
            ("de la Cruz|Deane", "words"),
        ] {
            assert_eq!(order(texts, None), Order::Kept(read_as), "{texts}");
            let texts: Vec<&str> = texts.split('|').collect();
            let is_kept = matches!(order_of(&texts, true, None), Order::Kept(_));
            assert_eq!(is_kept, texts[0] == "de la Cruz", "{texts:?}");
        }
    }

    #[test]
    fn the_first_pair_out_of_order_is_named() {
        assert_eq!(order("|10|100|9", None), Order::Broken("numbers", 2, 3));
        assert_eq!(order("Zoo|apple", None), Order::Broken("words", 0, 1));
        assert_eq!(
            order("Åre|Berg", Some("sv-SE")),
            Order::Broken("words", 0, 1)
        );
        assert!(matches!(order("a||b", None), Order::Broken(..)));
        assert_eq!(order("a|", None), Order::TooFew);
    }

    #[test]
    fn what_could_be_read_two_ways_is_unclear() {
        for texts in [
            "01/02/2031|02/01/2031",
            "1 GB|900 MB",
            "2 May 2031|Yesterday",
            "Room 10|Room 9",
            "10|100|9|n/a",
            "5.00|(20.00)",
        ] {
            assert!(matches!(order(texts, None), Order::Unclear(_)), "{texts}");
        }
        let both_ways = "01/02/2031|02/01/2031";
        assert_eq!(order(both_ways, Some("en-US")), Order::Kept("dates"));
        assert_eq!(
            order(both_ways, Some("en-GB")),
            Order::Broken("dates", 0, 1)
        );
    }
}
