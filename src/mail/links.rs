//! Finds the links in a plain-text mail, and picks the one that a step means.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::basics::pattern;

const MAX_LISTED: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub text: String,
    pub url: String,
}

/// The http(s) addresses in plain text, in order. Each is its own text.
pub fn links_in_text(text: &str) -> Vec<Link> {
    let urls = address_spans(text).into_iter().map(|span| &text[span]);
    urls.map(|url| Link {
        text: url.to_owned(),
        url: url.to_owned(),
    })
    .collect()
}

fn address_spans(text: &str) -> Vec<Range<usize>> {
    static START: LazyLock<Regex> = LazyLock::new(|| pattern("(?i-u)https?://"));
    let mut spans = Vec::new();
    let mut position = 0;
    while let Some(scheme) = START.find_at(text, position) {
        let rest = &text[scheme.end()..];
        let address = rest[..address_length(rest)]
            .trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*']);
        position = scheme.end() + address.len();
        if !address.is_empty() {
            spans.push(scheme.start()..position);
        }
    }
    spans
}

/// A closing bracket belongs to the address only if the address opened it.
fn address_length(text: &str) -> usize {
    let mut depth = 0_usize;
    let end = text.find(|c: char| match c {
        '(' | '[' | '{' => {
            depth += 1;
            false
        }
        ')' | ']' | '}' if depth > 0 => {
            depth -= 1;
            false
        }
        _ => c.is_whitespace() || c.is_control() || ")]}<>\"`“”‘’«»…。、，！？（）「」".contains(c),
    });
    end.unwrap_or(text.len())
}

/// Picks by whole text, else by part of the text, else by part of the address. It never guesses between two.
pub fn pick_link<'a>(links: &'a [Link], wanted: &str) -> Result<&'a Link, String> {
    let needle = comparable(wanted);
    let ways: [&dyn Fn(&Link) -> bool; 3] = [
        &|link| !needle.is_empty() && comparable(&link.text) == needle,
        &|link| comparable(&link.text).contains(&needle),
        &|link| comparable(&link.url).contains(&needle),
    ];
    for fits in ways {
        match distinct(links.iter().filter(|link| fits(link)))[..] {
            [] => {}
            [only] => return Ok(only),
            ref several => {
                return Err(format!(
                    "{} links in the email match \"{wanted}\": {}",
                    several.len(),
                    list(several)
                ));
            }
        }
    }
    if links.is_empty() {
        return Err(format!(
            "no link matches \"{wanted}\": the email has no links"
        ));
    }
    Err(format!(
        "no link in the email matches \"{wanted}\". It has: {}",
        list(&distinct(links.iter()))
    ))
}

fn comparable(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").to_lowercase().replace(['‘', '’'], "'")
}

fn distinct<'a>(links: impl Iterator<Item = &'a Link>) -> Vec<&'a Link> {
    let mut seen = HashSet::new();
    links.filter(|link| seen.insert(&link.url)).collect()
}

fn list(links: &[&Link]) -> String {
    let describe = |link: &&Link| match link.text.trim() {
        text if text.is_empty() || text == link.url => link.url.clone(),
        text => format!("\"{text}\" ({})", link.url),
    };
    let mut listed: Vec<_> = links.iter().take(MAX_LISTED).map(describe).collect();
    if links.len() > MAX_LISTED {
        listed.push(format!("and {} more", links.len() - MAX_LISTED));
    }
    listed.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_lose_the_punctuation_around_them() {
        for (text, url) in [
            ("Go to http://a.test/x.", "http://a.test/x"),
            ("<https://a.test/x?y=1&z=2>", "https://a.test/x?y=1&z=2"),
            ("Shop ( http://a.test:81/ )", "http://a.test:81/"),
            ("(see HTTP://a.test/x_(y)).", "HTTP://a.test/x_(y)"),
            (
                "[Confirm](http://a.test/k:1-_), then",
                "http://a.test/k:1-_",
            ),
            ("'http://[::1]:80/t=='!", "http://[::1]:80/t=="),
            (
                "http://a.test/?next=http://b.test/",
                "http://a.test/?next=http://b.test/",
            ),
            ("请打开http://a.test/x。谢谢", "http://a.test/x"),
        ] {
            assert_eq!(
                links_in_text(text),
                [Link {
                    text: url.into(),
                    url: url.into()
                }]
            );
        }
        assert_eq!(links_in_text("http://... or ftp://a.test"), []);
    }

    #[test]
    fn picks_by_whole_text_then_part_then_address_and_never_guesses() {
        let links = [
            ("Confirm", "http://a.test/yes"),
            ("Do not confirm", "http://a.test/no"),
            ("Help  centre", "http://a.test/confirm-help"),
            ("More help", "http://a.test/confirm-help"),
        ]
        .map(|(text, url)| Link {
            text: text.into(),
            url: url.into(),
        });
        let pick = |wanted| pick_link(&links, wanted).map(|link| link.url.as_str());
        assert_eq!(pick(" CONFIRM "), Ok("http://a.test/yes"));
        assert_eq!(pick("help\u{a0}centre"), Ok("http://a.test/confirm-help"));
        assert_eq!(pick("help"), Ok("http://a.test/confirm-help"));
        assert_eq!(pick("/no"), Ok("http://a.test/no"));
        let two = pick("firm").unwrap_err();
        assert!(
            two.contains("/yes") && two.contains("/no") && !two.contains("help"),
            "{two}"
        );
        assert!(
            pick("Reset")
                .unwrap_err()
                .contains("\"Do not confirm\" (http://a.test/no)")
        );
        assert!(pick_link(&[], "Reset").unwrap_err().contains("no links"));
    }
}
