//! Whether a dash or brackets make an amount negative. `browser/page/words.js` has the same patterns.

use std::sync::LazyLock;

use regex::Regex;

use super::words::in_word;
use crate::basics::pattern;

/// How many characters on each side of the digits can bear on their sign.
pub const REACH: usize = 32;

/// `R$`, `CHF`, `kr.`, or any short code that a no-break space ties to the digits.
const CURRENCY: &str = concat!(
    r"(?:[a-z]{0,3}\p{Sc}|[a-z]{1,3}\.?\u{a0}|(?:aed|ars|aud|bgn|brl|cad|chf|clp|cny|czk|dkk|egp|eur|gbp|hkd|huf|idr|ils",
    r"|inr|isk|jpy|krw|mxn|myr|ngn|nok|nzd|pln|ron|rub|sar|sek|sgd|thb|twd|uah|usd|vnd|zar|fr|ft|kr|kč|rm|rp|rs|zł|r|s/|q|bs|kn|tl|lei|din|ksh|лв|руб|грн)\.?)"
);

/// In a shape, `¤` is a currency, `_` a space, `~` a dash, and `«` and `»` the ends of a line, cell or labelled value.
fn shape(source: &str) -> Regex {
    let source = source
        .replace('«', r"(?:^|[\n\t:])_*")
        .replace('»', r"_*(?:$|[\r\n\t])")
        .replace('_', r"[ \u{a0}\u{2009}\u{202f}]")
        .replace('~', r"[\-\u{2010}-\u{2013}\u{2212}]")
        .replace('¤', CURRENCY);
    pattern(&format!("(?i){source}"))
}

macro_rules! shapes {
    ($($name:ident = $source:literal;)*) => {
        $(static $name: LazyLock<Regex> = LazyLock::new(|| shape($source));)*
    };
}

shapes! {
    DASH_BEFORE = r"(~)(?:¤_?)?$";
    RANGE_BEFORE = r"(?:%|[0-9]_?\p{Sc})$";
    CODE_AND_DASH_BEFORE = r"(?:^|[^\p{L}\p{N}])¤(~)$";
    SPACED_DASH_BEFORE = r"«(¤_*)?(~)_+(¤_?)?$";
    DASH_AND_LETTERS_BEFORE = r"(?:^|[\s:])~\p{L}{1,3}[./]?_?$";
    SPACED_MINUS_BEFORE = r"[^0-9\s]_+\u{2212}_+(?:¤_?)?$";
    NOTHING_AFTER = r"^(_?¤)?»";
    DASH_AFTER = r"^(?:_?¤)?(~)(?:_?¤)?»";
    DASH_AND_WORDS_AFTER = r"^~_+\p{L}";
    BRACKET_BEFORE = r"«\(_?(¤_?)?$";
    CURRENCY_AND_BRACKET_BEFORE = r"\p{Sc}_*\($";
    BRACKET_AFTER = r"^(_?¤)?_?\)(_?¤)?»";
    ALL_BEFORE_AN_AMOUNT = r"^(?:_|~|[+(#\n\t]|¤)*$";
    ALL_AFTER_AN_AMOUNT = r"^(?:_|~|[%)\n\t]|¤)*$";
    GROUPS_BEFORE = r"«~?(?:¤_?)?[0-9]{1,3}(?: [0-9]{3})* $";
    GROUPS_AFTER = r"^[0-9]{3}(?: [0-9]{3})*(?:(?:,[0-9]+)?_?¤|,[0-9]{2})»";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Plus,
    /// With the dash's offset in the text before the digits.
    MinusBefore(usize),
    /// With its offset in the text after them.
    MinusAfter(usize),
    /// A ledger would read it as negative, and a sentence would not.
    Unclear,
}

pub fn sign_of(before: &str, digits: &str, after: &str) -> Sign {
    let is_amount = digits.contains(['.', ',']);
    if let Some(dash) = DASH_BEFORE.captures(before).and_then(|found| found.get(1)) {
        let lead = &before[..dash.start()];
        let joins = in_word(lead.chars().next_back()) || RANGE_BEFORE.is_match(lead);
        if !joins || (is_amount && CODE_AND_DASH_BEFORE.is_match(before)) {
            return Sign::MinusBefore(dash.start());
        }
    }
    if let (Some(lead), Some(rest)) = (
        SPACED_DASH_BEFORE.captures(before),
        NOTHING_AFTER.captures(after),
    ) {
        // With no currency, the dash may be a list's bullet.
        return match (lead.get(2), lead.get(1).or(lead.get(3)).or(rest.get(1))) {
            (Some(dash), Some(_)) => Sign::MinusBefore(dash.start()),
            _ => Sign::Unclear,
        };
    }
    if let Some(dash) = DASH_AFTER.captures(after).and_then(|found| found.get(1)) {
        // `2019-` is a range with no end.
        return if is_amount {
            Sign::MinusAfter(dash.start())
        } else {
            Sign::Unclear
        };
    }
    // `(3)` is a count beside a name.
    let is_bracketed = BRACKET_BEFORE
        .captures(before)
        .zip(BRACKET_AFTER.captures(after))
        .is_some_and(|(lead, rest)| {
            is_amount || lead.get(1).or(rest.get(1)).or(rest.get(2)).is_some()
        });
    if is_bracketed
        || (CURRENCY_AND_BRACKET_BEFORE.is_match(before) && after.starts_with(')'))
        || SPACED_MINUS_BEFORE.is_match(before)
        // The letters may be a currency that is not listed, or a word after a list's bullet.
        || (is_amount && DASH_AND_LETTERS_BEFORE.is_match(before))
        || (is_amount && DASH_AND_WORDS_AFTER.is_match(after))
    {
        Sign::Unclear
    } else {
        Sign::Plus
    }
}

/// Whether the plain space that ends `before` groups thousands: `1 234,56 €` with nothing else in its cell.
pub fn groups_thousands(before: &str, after: &str) -> bool {
    before.ends_with(' ') && GROUPS_BEFORE.is_match(before) && GROUPS_AFTER.is_match(after)
}

/// Whether it is no more than a sign and a currency.
pub fn is_before_an_amount(text: &str) -> bool {
    ALL_BEFORE_AN_AMOUNT.is_match(text)
}

pub fn is_after_an_amount(text: &str) -> bool {
    ALL_AFTER_AN_AMOUNT.is_match(text)
}

/// The end of `text`, as far back as a sign can stand.
pub fn last_of(text: &str) -> &str {
    let start = text.char_indices().nth_back(REACH).map_or(0, |(at, _)| at);
    &text[start..]
}

pub fn first_of(text: &str) -> &str {
    let end = text.char_indices().nth(REACH);
    end.map_or(text, |(at, _)| &text[..at])
}
