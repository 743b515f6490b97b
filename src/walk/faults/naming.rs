//! Names requests, mails and messages so that they are known again in another run, and in another test.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use crate::basics::{pattern, percent_decoded};
use crate::text::excerpt;

/// Stands for a number, a code or a value that is fresh in each run.
const VARYING: &str = "N";
/// A shorter value may stand in a text by chance.
const SHORTEST_VALUE: usize = 4;

type Placeholders = [(String, String)];

/// Of an address only the first part is fresh, and that reads the same however the address is encoded.
fn fresh_part(value: &str) -> &str {
    value.split('@').next().unwrap_or_default()
}

pub fn translated(text: &str, from: &Placeholders, to: &Placeholders) -> String {
    from.iter().fold(text.to_owned(), |text, (name, old)| {
        match to.iter().find(|(other, _)| other == name) {
            Some((_, new)) if fresh_part(old).len() >= SHORTEST_VALUE => {
                text.replace(fresh_part(old), fresh_part(new))
            }
            _ => text,
        }
    })
}

pub fn has_a_fresh_value(text: &str, placeholders: &Placeholders) -> bool {
    let text = text.to_lowercase();
    let mut fresh = placeholders
        .iter()
        .filter(|(name, _)| name == "unique" || name.starts_with("mailbox"));
    fresh.any(|(_, value)| text.contains(&fresh_part(value).to_lowercase()))
}

fn varies(word: &str, placeholders: &Placeholders) -> bool {
    word.contains(|char: char| char.is_ascii_digit()) || has_a_fresh_value(word, placeholders)
}

pub fn shape_of_text(text: &str, placeholders: &Placeholders) -> String {
    let words = text.split_whitespace();
    let words = words.map(|word| {
        if varies(word, placeholders) {
            VARYING
        } else {
            word
        }
    });
    excerpt(&Vec::from_iter(words).join(" "), 120)
}

/// The longest run of words that is the same in every run, for a check to look for.
pub fn lasting_words(text: &str, placeholders: &Placeholders) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    let runs = words.rsplit(|word| varies(word, placeholders));
    let longest = runs.map(|run| run.join(" ")).max_by_key(String::len);
    let longest = longest.unwrap_or_default();
    longest
        .trim_matches(|char: char| !char.is_alphanumeric())
        .to_owned()
}

pub fn shape_of_path(url: &Url, placeholders: &Placeholders) -> String {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:v[0-9]{1,2}|oauth2|2fa)$"));
    let path = percent_decoded(url.path());
    let parts =
        path.split('/').map(
            |part| match varies(part, placeholders) && !VERSION.is_match(part) {
                true => VARYING,
                false => part,
            },
        );
    Vec::from_iter(parts).join("/")
}

/// Such as `POST /orders/N/cancel`, or with the operation of an API that has one path: `POST /graphql saveNote`.
pub fn name_of_request(method: &str, url: &Url, body: &str, placeholders: &Placeholders) -> String {
    static OPERATION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r#""(?:operationName|method|action|op)"\s*:\s*"([A-Za-z][[:word:]./-]{0,59})""#,
            r#"|"query"\s*:\s*"(?:\\n|[^"A-Za-z])*(?:mutation|query)?(?:\\n|[^"A-Za-z])*([A-Za-z][[:word:]]{0,59})"#,
            r"|(?:^|&)(?:_?method|_?action|op)=([A-Za-z][[:word:].-]{0,59})(?:&|$)",
        ))
    });
    let name = format!("{method} {}", shape_of_path(url, placeholders));
    let found = [url.query().unwrap_or_default(), body]
        .into_iter()
        .find_map(|text| OPERATION.captures(text));
    match found.and_then(|found| found.iter().skip(1).flatten().next()) {
        Some(operation) if !varies(operation.as_str(), placeholders) => {
            format!("{name} {}", operation.as_str())
        }
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placeholders(unique: &str) -> Vec<(String, String)> {
        let mailbox = format!("t{unique}@example.test");
        vec![
            ("unique".into(), unique.into()),
            ("mailbox".into(), mailbox),
        ]
    }

    #[test]
    fn a_request_has_one_name_in_every_run() {
        let name = |address: &str, body: &str| {
            let url = format!("http://app.test{address}").parse().unwrap();
            name_of_request("POST", &url, body, &placeholders("bcdfg"))
        };
        assert_eq!(
            name("/api/v1/bcdfg/orders/BK-17?t=5", ""),
            "POST /api/v1/N/orders/N"
        );
        assert_eq!(name("/ajax.php?action=save", "a=b"), "POST /ajax.php save");
        assert_eq!(
            name("/graphql", r#"{"query":"mutation {\n saveNote(id: 1) }"}"#),
            "POST /graphql saveNote"
        );
    }

    #[test]
    fn a_text_gets_the_values_of_this_run() {
        let (old, new) = (placeholders("bcdfg"), placeholders("xzxzx"));
        assert_eq!(
            translated("/?to=tbcdfg%40example.test", &old, &new),
            "/?to=txzxzx%40example.test"
        );
        assert_eq!(shape_of_text("Order 17 for Bcdfg", &old), "Order N for N");
        assert_eq!(
            lasting_words("Booking confirmed: BK-1 is yours", &old),
            "Booking confirmed"
        );
    }
}
