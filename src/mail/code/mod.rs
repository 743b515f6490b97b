//! Finds the one-time code in a mail, as a reader would: by its shape and the words around it.

mod candidates;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::Regex;

use candidates::{Candidate, Shape};

use crate::basics::pattern;

const MAX_LISTED: usize = 10;
const LONGEST_TYPED: usize = 20;
const CODE: &str = r"(?:\b(?:\w*code|codes|pin|otp|token|one.time password|c[oó]digo|codice|\w*kod|код)\b|验证码|驗證碼|コード|코드|인증번호)";

macro_rules! pattern {
    ($name:ident, $($source:tt)+) => {
        static $name: LazyLock<Regex> = LazyLock::new(|| pattern(&format!($($source)+)));
    };
}

// All of these read lower-cased text.
pattern!(MENTIONS_CODE, "{CODE}");
pattern!(
    INTRODUCES,
    r#"{CODE}(?:[^.!?\n]{{0,60}}(?:\b(?:is|ist|est|es|lautet)\b|[:：=是为は]))?[\s:："'“‘*\[(–—-]*$"#
);
pattern!(
    NAMED_AFTER,
    r#"^["'”’*\])]* (?:is|as) (?:your|the) [^.!?\n]{{0,40}}{CODE}"#
);
pattern!(ASKS_TO_TYPE, r#"\b(?:enter|use|type)[\s:"'“‘*]+$"#);
pattern!(CODE_PURPOSE, r"{CODE}.* (?:for|to confirm|to verify) ");
pattern!(ALTERNATIVE, r"^\s*(?:,|/|or|and)\s*$");
pattern!(
    PROMOTION,
    r"\b(?:promo\w*|discount|coupon|voucher|referral) code\W*(?:is\W*)?$"
);
pattern!(
    OTHER_LABEL,
    r"(?x) (?: [\#№$€£¥₹+©] \ ? | \b
        (?: (?: order | invoice | receipt | ticket | case | ref | reference | customer | tracking | transaction | phone
              | telephone | tel | fax | mobile | call (?:\ us)? (?:\ on|\ at)? | port | suite | box | room | flight | template | total | amount
              | price | balance | zip | postcode | id | usd | eur | gbp | chf | version | copyright | ending\ in
              | (?: zip | postal | post | area | country | sort | error | status | product | tracking ) \ code )
            (?: \ (?: number | no | id ) )?
          | (?: account | member | card | serial | booking ) \ (?: number | no ) )
        (?: \ is )? (?: \.\ | [\s:]* ) ) $"
);
pattern!(
    OTHER_UNIT,
    r"(?x) ^ \ ? (?: [%€£¥₹$円元年] | (?: usd | eur | gbp | chf | dollars | euros | pounds | points | seconds | minutes | hours | days | utc | gmt
        | (?: \w+\  ){{1,2}} (?: street | st | road | rd | avenue | ave | boulevard | blvd | parkway | lane ) ) \b )"
);

/// How surely the text presents a candidate as the code. Only the highest rank present counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// Has a code's shape, in a mail about a code.
    Possible,
    /// Presented as a code, but a promotion or perhaps a word.
    Doubtful,
    /// In a sentence about a code.
    Near,
    /// Called the code, or set on a line of its own.
    Presented,
}

/// The code as it is typed: spaces between its groups are dropped, and hyphens stay.
pub fn find_code(visible_text: &str, subject: &str) -> Result<String, String> {
    let texts = [visible_text, subject].map(candidates::tidy);
    let about_code = texts
        .iter()
        .any(|text| MENTIONS_CODE.is_match(&text.to_lowercase()));
    let mut ranked: Vec<(Rank, String)> = Vec::new();
    for text in &texts {
        let mut previous: Option<(Rank, usize)> = None;
        for candidate in candidates::find(text) {
            let listed_with =
                previous.filter(|(_, end)| ALTERNATIVE.is_match(&text[*end..candidate.span.start]));
            let inherited = listed_with
                .filter(|_| candidate.shape == Shape::Distinct)
                .map(|(rank, _)| rank);
            let rank = rank(&candidate, text, about_code).max(inherited);
            previous = rank.map(|rank| (rank, candidate.span.end));
            ranked.extend(rank.map(|rank| (rank, candidate.code)));
        }
    }
    let best = ranked.iter().map(|(rank, _)| *rank).max();
    let mut codes: Vec<String> = Vec::new();
    for (rank, code) in ranked {
        let is_known = |known: &String| known.replace('-', "") == code.replace('-', "");
        if Some(rank) == best && codes.len() < MAX_LISTED && !codes.iter().any(is_known) {
            codes.push(code);
        }
    }
    match codes.len() {
        0 => Err("the email shows nothing that looks like a code".to_owned()),
        1 => Ok(codes.remove(0)),
        _ => Err(format!(
            "the email shows more than one likely code: {}. Name the one you mean with: remember the word after \"TEXT\" in the email",
            codes.join(", ")
        )),
    }
}

fn rank(candidate: &Candidate, text: &str, about_code: bool) -> Option<Rank> {
    const CONTEXT_BYTES: usize = 160;
    let span = &candidate.span;
    let written_before =
        &text[text.ceil_char_boundary(span.start.saturating_sub(CONTEXT_BYTES))..span.start];
    let before = written_before.to_lowercase();
    let after = text[span.end..text.floor_char_boundary(span.end + CONTEXT_BYTES)].to_lowercase();
    let line_before = before.rsplit('\n').next().unwrap_or_default();
    let line_after = after.split('\n').next().unwrap_or_default();
    let ends_line = !line_after.contains(char::is_alphanumeric);
    let alone = ends_line && !line_before.contains(char::is_alphanumeric);

    // A label counts from the line above only when the value stands alone under it.
    let label = if alone { &before } else { line_before };
    let introduced = INTRODUCES.is_match(label);
    let labelled_otherwise = OTHER_LABEL.find(label).is_some_and(|other| {
        // In "the code for your order is", the label belongs to the introduction.
        let sentence = label[..other.start()]
            .rsplit(['.', '\n', ','])
            .next()
            .unwrap_or_default();
        !(introduced && CODE_PURPOSE.is_match(sentence))
    });
    if labelled_otherwise || OTHER_UNIT.is_match(line_after) {
        return None;
    }
    let named = introduced || NAMED_AFTER.is_match(line_after);
    let follows_mention = alone
        && before
            .lines()
            .rev()
            .take(3)
            .any(|line| MENTIONS_CODE.is_match(line));
    let sentence_before = line_before
        .rsplit(['.', '!', '?'])
        .next()
        .unwrap_or_default();
    let sentence_after = line_after.split(['.', '!', '?']).next().unwrap_or_default();
    let near = MENTIONS_CODE.is_match(sentence_before) || MENTIONS_CODE.is_match(sentence_after);

    let rank = match candidate.shape {
        Shape::Word => {
            let shouting = !alone
                && !written_before
                    .rsplit('\n')
                    .next()?
                    .contains(char::is_lowercase);
            (named && !shouting && !sentence_after.starts_with(" and")).then_some(Rank::Doubtful)?
        }
        Shape::SmallWord => {
            let is_set_off = line_after.is_empty() && (alone || line_before.ends_with(": "));
            (introduced && is_set_off).then_some(Rank::Doubtful)?
        }
        Shape::Letters => (named || follows_mention).then_some(Rank::Near)?,
        // Beside a short code, a long token is meant for a link.
        _ if named && candidate.code.len() > LONGEST_TYPED => Rank::Near,
        _ if named => Rank::Presented,
        Shape::Year => follows_mention.then_some(Rank::Doubtful)?,
        Shape::Common | Shape::Distinct if follows_mention => Rank::Presented,
        Shape::Distinct if alone => Rank::Presented,
        _ if ASKS_TO_TYPE.is_match(label) => Rank::Near,
        Shape::Distinct if near => Rank::Near,
        Shape::Distinct
            if about_code
                && candidate.code.len() == 6
                && candidate.code.bytes().all(|b| b.is_ascii_digit())
                && !line_before.contains(',') =>
        {
            Rank::Possible
        }
        _ => return None,
    };
    Some(if PROMOTION.is_match(label) {
        rank.min(Rank::Doubtful)
    } else {
        rank
    })
}
