//! Undoes the line wrapping of plain-text mail, so that a link which runs over several lines is whole.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::basics::pattern;

/// No sender wraps narrower, so a shorter line ended because its writer ended it.
const NARROWEST: usize = 60;
/// Where mail libraries, and at the far end mail servers, cut a line.
const USUAL_WIDTHS: [usize; 9] = [64, 70, 72, 75, 76, 78, 80, 990, 998];

/// Joins the soft line breaks of `format=flowed` (RFC 3676).
pub fn unflow(text: &str, deletes_space: bool) -> String {
    let mut joined = String::with_capacity(text.len());
    // The quote depth of the paragraph that the last line left open.
    let mut open = None;
    for line in text.lines() {
        let unquoted = line.trim_start_matches('>');
        let depth = line.len() - unquoted.len();
        let words = unquoted.strip_prefix(' ').unwrap_or(unquoted);
        let is_signature = words == "-- ";
        if open.is_some() && (open != Some(depth) || is_signature) {
            joined.push('\n');
            open = None;
        }
        if open.is_none() && depth > 0 {
            joined.extend([&line[..depth], " "]);
        }
        open = (words.ends_with(' ') && !is_signature).then_some(depth);
        match open {
            Some(_) => joined.push_str(&words[..words.len() - usize::from(deletes_space)]),
            None => joined.extend([words, "\n"]),
        }
    }
    joined
}

/// Inside angle brackets, an address may run over lines (RFC 3986, appendix C).
pub fn join_bracketed_links(text: &str) -> String {
    static BRACKETED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)<(?:url:)?https?://[^<>\s]*(?:[ \t]*\r?\n[ \t]*[^<>\s]+)+>")
    });
    let joined = BRACKETED.replace_all(text, |found: &Captures<'_>| {
        found[0].split_whitespace().collect::<String>()
    });
    joined.into_owned()
}

/// Joins the links that were cut at the text's full width, with nothing to mark the cut.
pub fn join_cut_links(text: &str) -> String {
    let width_of = |line: &str| line.trim_end_matches(['\r', '\n']).chars().count();
    let width = text.lines().map(width_of).max().unwrap_or_default();
    let mut joined = String::with_capacity(text.len());
    let mut lines = text.split_inclusive('\n').peekable();
    let mut is_continued = false;
    while let Some(line) = lines.next() {
        let content = line.trim_end_matches(['\r', '\n']);
        let last_word = content.rsplit(char::is_whitespace).next().unwrap_or("");
        let ends_in_link = has_scheme(last_word) || (is_continued && last_word == content);
        is_continued = ends_in_link
            && !last_word.ends_with(['>', ')', ']', '"'])
            && width >= NARROWEST
            && width_of(line) == width
            && lines.peek().is_some_and(|next| continues(next, width));
        joined.push_str(if is_continued { content } else { line });
    }
    joined
}

fn has_scheme(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    word.contains("http://") || word.contains("https://")
}

/// Whether a line starts with the rest of an address, and not with words of its own.
fn continues(line: &str, width: usize) -> bool {
    static ADDRESS_PART: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?-u)[=&%]\w|\w[=&%]|/\w+/|\w\?\w"));
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[a-zA-Z][0-9]|[0-9][a-zA-Z]|[a-z][A-Z]|/"));
    let word = line.split(char::is_whitespace).next().unwrap_or_default();
    let starts_another = ["http://", "https://", "www."]
        .iter()
        .any(|start| word.trim_start_matches(['<', '(', '[']).starts_with(start));
    if starts_another || word.contains('@') || !word.is_ascii() {
        return false;
    }
    let is_lone_piece = word == line.trim_end()
        && word.starts_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit())
        && word.ends_with(|c: char| c.is_ascii_alphanumeric());
    ADDRESS_PART.is_match(word)
        || (USUAL_WIDTHS.contains(&width) && (is_lone_piece || TOKEN.is_match(word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LINK: &str = "http://app.example.test/accounts/confirm?user=4100&token=\
        9f8e7d6c5b4a39281706f5e4d3c2b1a09f8e7d6c5b4a39281706f5e4d3c2b1a09f8e7d6c5b4a39281706f5e4d3c2b1a0ff";

    #[test]
    fn flowed_text_is_joined_within_its_paragraphs_and_quotes() {
        let text = "Go to \r\nhttp://a.test/x?to \r\nken=1\r\n From us\r\n> one \r\n> two \r\n>> three\r\n-- \r\nShop";
        assert_eq!(
            unflow(text, true),
            "Go tohttp://a.test/x?token=1\nFrom us\n> onetwo\n>> three\n-- \nShop\n"
        );
        assert_eq!(unflow("Go to \nthe shop\n", false), "Go to the shop\n");
    }

    #[test]
    fn a_link_in_angle_brackets_may_run_over_lines() {
        assert_eq!(
            join_bracketed_links("Go to <http://a.test/ \r\n  confirm/\r\nme> now\r\nor <b\r\nc>"),
            "Go to <http://a.test/confirm/me> now\r\nor <b\r\nc>"
        );
    }

    #[test]
    fn a_link_that_was_cut_at_the_full_width_is_whole_again() {
        for width in [70, 72, 75, 76, 78] {
            let pieces: Vec<_> = LINK.as_bytes().chunks(width).collect();
            let cut = String::from_utf8(pieces.join(&b"\r\n"[..])).unwrap();
            assert_eq!(
                join_cut_links(&format!("Open this:\r\n{cut}\r\nThanks\r\n")),
                format!("Open this:\r\n{LINK}\r\nThanks\r\n"),
            );
        }
    }

    #[test]
    fn the_line_after_a_whole_link_stays_apart() {
        for (link, next) in [
            (&LINK[..76], "Thanks"),
            (&LINK[..76], "and then sign in."),
            (&LINK[..76], "http://app.example.test/help?topic=1"),
            (&LINK[..76], "help2@example.test"),
            (&LINK[..76], ""),
            (&LINK[..73], "A1B2C3"),
            (&LINK[..40], "a=b"),
            (LINK, "482913"),
        ] {
            let text = format!("{link}\n{next}\n");
            assert_eq!(join_cut_links(&text), text);
        }
    }
}
