//! What a careful reader would remark on in a mail. It reads only the mail, and fetches no link.

mod environment;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::sync::LazyLock;

use mail_parser::decoders::html::html_to_text;
use regex::Regex;
use url::Url;

use super::{Link, Mail, find_code, links_in_text, message};
use crate::basics::{pattern, percent_decoded, shorten};

const MOST_LISTED: usize = 3;
const QUOTED_LETTERS: usize = 120;

/// One body of a mail.
struct Body {
    name: &'static str,
    words: String,
    links: Vec<Link>,
}

/// `app` is the test's entry URL, and `allowed_sites` are the other hosts that it may go to.
pub fn notes_on(mail: &Mail, app: Option<&Url>, allowed_sites: &[String]) -> Vec<String> {
    let parsed = message::parse(&mail.raw);
    let plain = mail.text.as_ref().map(|text| Body {
        name: "plain text",
        links: links_in_text(text),
        words: text.clone(),
    });
    let html = message::html_of(&parsed).map(|html| read_html(&html));
    let bodies = Vec::from_iter(html.iter().chain(&plain));
    let links = || bodies.iter().flat_map(|body| &body.links);

    let mut notes = Vec::new();
    let mut note = |start: &str, found: Vec<String>| notes.extend(listing(start, found));
    let words = bodies.iter().map(|body| &body.words).chain([&mail.subject]);
    let addresses = links().map(|link| percent_decoded(&link.url));
    let unfilled = words
        .cloned()
        .chain(addresses)
        .flat_map(|text| placeholders(&text));
    note("A placeholder was left unfilled", unfilled.collect());
    let empty = links().filter(|link| leads_nowhere(&link.url));
    note(
        "A link is empty or has no host",
        empty.map(described).collect(),
    );
    if let Some(app) = app {
        let strays = links().filter(|link| environment::is_another(&link.url, app, allowed_sites));
        let start = format!(
            "A link leads to another host than the app's, {}",
            &app[url::Position::BeforeHost..url::Position::AfterPort]
        );
        note(&start, strays.map(|link| link.url.clone()).collect());
    }
    if let (Some(html), Some(plain)) = (&html, &plain) {
        for (one, other) in [(html, plain), (plain, html)] {
            note(
                &format!("Only the {} has the link", one.name),
                links_only_in(one, other),
            );
            note(
                &format!("Only the {} has the code", one.name),
                code_only_in(one, other),
            );
        }
    }
    if let (Some(shown), Some(plain)) = (message::unflowed_text_of(&parsed), &plain) {
        let whole: HashSet<_> = links_in_text(&shown).into_iter().map(|it| it.url).collect();
        let cut = plain.links.iter().filter(|link| !whole.contains(&link.url));
        let start = "A link is cut by a line break, so mail programs open only its start";
        note(start, cut.map(|link| link.url.clone()).collect());
    }
    notes
}

fn listing(start: &str, mut found: Vec<String>) -> Option<String> {
    let mut seen = HashSet::new();
    found.retain(|item| seen.insert(item.clone()));
    let listed = found.iter().take(MOST_LISTED);
    let listed = Vec::from_iter(listed.map(|item| shorten(item, QUOTED_LETTERS)));
    let more = match found.len() - listed.len() {
        0 => String::new(),
        more => format!(", and {more} more"),
    };
    (!listed.is_empty()).then(|| format!("{start}: {}{more}", listed.join(", ")))
}

/// With patterns and not a tree, whose building takes ever longer as tags are nested.
fn read_html(html: &str) -> Body {
    static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?is)<!--.*?(?:-->|$)|<style\b.*?(?:</style>|$)|<script\b.*?(?:</script>|$)")
    });
    static BLOCK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)</?(?:div|p|td|th|tr|h[1-6]|li|table|center)[\s>]"));
    static ANCHOR: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?is)<a(\s[^>]*)?>(.*?)(?:</a\s*>|$)"));
    static TARGET: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?i)\shref(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?"#));
    let html = UNSEEN.replace_all(html, "");
    let anchors = ANCHOR.captures_iter(&html).filter_map(|anchor| {
        let attributes = anchor.get(1).map_or("", |found| found.as_str());
        let text = html_to_text(&anchor[2]).trim().to_owned();
        let url = match TARGET.captures(attributes) {
            Some(target) => target
                .iter()
                .skip(1)
                .flatten()
                .next()
                .map_or("", |it| it.as_str()),
            // A place to jump to, and no link.
            None if text.is_empty()
                || attributes.contains("name=")
                || attributes.contains("id=") =>
            {
                return None;
            }
            None => "",
        };
        let url = html_to_text(url).trim().to_owned();
        Some(Link { text, url })
    });
    let mut links: Vec<_> = anchors.collect();
    let words = html_to_text(&BLOCK.replace_all(&html, "<br>$0"));
    let labels: HashSet<_> = links.iter().map(|link| link.text.clone()).collect();
    links.extend(
        links_in_text(&words)
            .into_iter()
            .filter(|it| !labels.contains(&it.url)),
    );
    Body {
        name: "HTML",
        words,
        links,
    }
}

fn placeholders(text: &str) -> Vec<String> {
    // A counted `\w` is compiled once for each count, which takes most of a tenth of a second.
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?x) \{\{+ [^{}\n]{1,80} \}\}+ | \{% [^{}\n]{1,80} %\} | [$%\#]?\{ [A-Za-z_][\w.]* \} | <%= [^<>\n]{1,80} %>
            | \*\| \w+ \|\* | %recipient\.\w+% | %\(\w+\)s | \[object\ Object\] | <no\ value> | Invalid\ Date
            | (?-u:\b) (?: undefined | NaN | (?i: translation\ missing (?: :\ [\w.]+ )? ) ) (?-u:\b)
            | (?: (?-u:\b) (?: Hi | Hello | Dear | Welcome,? | is:? )\  | [=/] ) (?<nothing> null | None | nil ) (?m: [,.!&/?] | \r?$ )",
        )
    });
    let found = PLACEHOLDER.captures_iter(text);
    found
        .map(|found| {
            format!(
                "\"{}\"",
                found.name("nothing").map_or(&found[0], |it| it.as_str())
            )
        })
        .collect()
}

fn leads_nowhere(address: &str) -> bool {
    let is_place_in_mail = address.len() > 1 && address.starts_with('#');
    // A browser takes the path's first word for the host that is missing.
    let has_no_host = address.contains(":///") && address.starts_with("http");
    // `localhost:3000/x` reads as an address whose scheme is "localhost".
    let has_no_scheme = Url::parse(address).map_or(true, |url| url.scheme() == "localhost");
    has_no_host || (!is_place_in_mail && has_no_scheme)
}

fn described(link: &Link) -> String {
    match (link.text.as_str(), link.url.as_str()) {
        (text, "") => format!("\"{text}\""),
        (text, url) if text.is_empty() || text == url => url.to_owned(),
        (text, url) => format!("\"{text}\" ({url})"),
    }
}

/// Logos and icons have no place in plain text, so a link without words counts only if it acts.
fn links_only_in(one: &Body, other: &Body) -> Vec<String> {
    let web_address = |link: &Link| Url::parse(&link.url).ok().filter(Url::has_host);
    let known: HashSet<_> = other.links.iter().filter_map(web_address).collect();
    let own = one.links.iter().filter_map(|link| {
        let url = web_address(link).filter(|url| !known.contains(url))?;
        (!link.text.is_empty() || environment::acts(&url)).then(|| link.url.clone())
    });
    own.collect()
}

fn code_only_in(one: &Body, other: &Body) -> Vec<String> {
    let compact = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
    let code = find_code(&one.words, "").ok();
    Vec::from_iter(code.filter(|code| !compact(&other.words).contains(&compact(code))))
}
