//! A mail as a web page that runs nothing and loads nothing.

use std::sync::LazyLock;

use regex::Regex;

use super::{Mail, links_in_text, message};
use crate::basics::pattern;

/// No scripts, no forms and no loads.
pub const PAGE_POLICY: &str = "default-src 'none'; img-src data:; font-src data:; \
    style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// Drawing and searching a body take time in step with its length.
const MOST_BODY_BYTES: usize = 4 << 20;

/// Why a mail is not drawn and read, if it is not. Its pictures do not count.
pub fn past_reading_limit(mail: &Mail) -> Option<String> {
    let without_pictures = |html: &String| {
        let pictures = html.split(";base64,").skip(1).map(|data| {
            let is_data = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
            data.bytes().take_while(is_data).count()
        });
        html.len() - pictures.sum::<usize>()
    };
    let plain = mail.text.as_ref().map(String::len);
    let bytes = mail.html.as_ref().map(without_pictures).max(plain)?;
    (bytes > MOST_BODY_BYTES).then(|| {
        format!(
            "the email has {:.1} MiB of text, and at most {} MiB are read",
            bytes as f64 / f64::from(1 << 20),
            MOST_BODY_BYTES >> 20
        )
    })
}

pub fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '"' => safe.push_str("&quot;"),
            c => safe.push(c),
        }
    }
    safe
}

/// A mail's HTML for a page under `PAGE_POLICY`. Every link opens a new tab.
pub fn inert(html: &str) -> String {
    // A policy does not stop `<link rel=preconnect>`, nor the early connection of a frame.
    static CONNECTS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)<(?:link|i?frame|meta)([\s/>])"));
    static ANCHOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)<(a|area)([\s/])"));
    let html = CONNECTS.replace_all(html, "<wbr$1");
    // Of two attributes with one name, the first counts.
    let html = ANCHOR.replace_all(&html, "<$1 target=_blank $2");
    format!("<style>body{{font-family:sans-serif}}</style>{html}")
}

/// The whole mail under its headers.
pub fn standalone_page(mail: &Mail) -> String {
    let parsed = message::parse(&mail.raw);
    let mut facts = String::new();
    for (label, header) in [
        ("From", parsed.from()),
        ("To", parsed.to()),
        ("Cc", parsed.cc()),
    ] {
        let names = Vec::from_iter(message::contacts(header).iter().map(ToString::to_string));
        if !names.is_empty() {
            facts += &format!("<div>{label}: {}</div>", escaped(&names.join(", ")));
        }
    }
    for name in parsed
        .attachments()
        .filter_map(mail_parser::MimeHeaders::attachment_name)
    {
        facts += &format!("<div>Attachment: {}</div>", escaped(name));
    }
    let body = mail.html.clone().unwrap_or_else(|| {
        let text = linked(mail.text.as_deref().unwrap_or_default());
        format!(
            "<div style=\"margin:20px;white-space:pre-wrap;overflow-wrap:anywhere\">{text}</div>"
        )
    });
    let (subject, body) = (escaped(&mail.subject), inert(&body));
    format!(
        "<!doctype html><meta charset=utf-8><meta name=viewport content=\"width=device-width\">\
         <meta http-equiv=Content-Security-Policy content=\"{PAGE_POLICY}\">\
         <meta http-equiv=x-dns-prefetch-control content=off><title>{subject}</title>\
         <style>body{{margin:0}}</style><header style=\"all:initial;display:block;padding:14px 20px;\
         border-bottom:1px solid #d0d5dd;background:#f2f4f7;color:#1d2939;font:15px/1.5 system-ui,sans-serif\">\
         <b style=\"font-size:18px\">{subject}</b>{facts}</header>{body}"
    )
}

fn linked(mut text: &str) -> String {
    let mut html = String::new();
    for link in links_in_text(text) {
        let (before, after) = text.split_once(&link.url).unwrap_or((text, ""));
        let url = escaped(&link.url);
        html += &format!("{}<a href=\"{url}\">{url}</a>", escaped(before));
        text = after;
    }
    html + &escaped(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mail(raw: &str) -> Mail {
        Mail::parse(String::new(), &message::Envelope::default(), raw.into())
    }

    #[test]
    fn pictures_do_not_count_towards_the_reading_limit() {
        let long = "A".repeat(MOST_BODY_BYTES);
        let html = |body| mail(&format!("Content-Type: text/html\n\n{body}"));
        let picture = html(format!("<img src='data:image/png;base64,{long}'>"));
        assert_eq!(past_reading_limit(&picture), None);
        assert!(past_reading_limit(&html(format!("<p>{long}"))).is_some());
    }

    #[test]
    fn a_mails_words_stay_words_and_its_links_open_a_new_tab() {
        let raw = "Subject: </title><b>\r\n\r\n<i>See [http://a.test/?x=1&y=2]";
        let page = standalone_page(&mail(raw));
        assert!(
            page.contains("<title>&lt;/title&gt;&lt;b&gt;</title>"),
            "{page}"
        );
        let link = "&lt;i&gt;See [<a target=_blank  href=\"http://a.test/?x=1&amp;y=2\">";
        assert!(page.contains(link), "{page}");
        assert!(
            inert("<A\ntarget=_top><META http-equiv=refresh>")
                .ends_with("<A target=_blank \ntarget=_top><wbr http-equiv=refresh>")
        );
    }
}
