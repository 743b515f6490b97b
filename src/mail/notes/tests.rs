use super::*;
use crate::mail::message::Envelope;

const LOCAL: &str = "http://localhost:3000/sign-up";

fn notes(app: &str, raw: &str) -> Vec<String> {
    let mail = Mail::parse(String::new(), &Envelope::default(), raw.into());
    notes_on(
        &mail,
        app.parse().ok().as_ref(),
        &["login.partner.test".into()],
    )
}

fn html(body: &str) -> String {
    format!("Subject: Welcome\nContent-Type: text/html\n\n{body}")
}

fn both(text: &str, html: &str) -> String {
    format!(
        "Content-Type: multipart/alternative; boundary=b\n\n--b\nContent-Type: text/plain\n\n{text}\n\
         --b\nContent-Type: text/html\n\n{html}\n--b--\n"
    )
}

#[test]
fn a_sound_mail_gets_no_note() {
    let raw = both(
        "Hi Sam, your code is 482 913. The old one is null and void.\n\
         Confirm: http://127.0.0.1:3000/confirm?a=1&b=2\nHelp: https://help.shop.test",
        "<style>a{color:red} @media print{p{margin:0}}</style><!-- {{slot}} --><a name=top></a>\
         <a href='https://social.test/shop'><img src=x></a><p>Your code is</p><table><tr><td>482</td><td>913</td></table>\
         <a class=button href=\"http://127.0.0.1:3000/confirm?a=1&amp;b=2\">Confirm</a> <a href=https://help.shop.test/>Help</a>\
         <a href=mailto:help@shop.test>Write</a> <a href=#top>Top</a>",
    );
    assert_eq!(notes(LOCAL, &raw), [""; 0]);
}

#[test]
fn unfilled_placeholders_are_named_wherever_they_stand() {
    for (raw, found) in [
        ("Subject: Hi {{ name }}\n\nHello".to_owned(), "{{ name }}"),
        (html("<p>Hello <b>undefined</b>,</p>"), "undefined"),
        (html("Dear null,"), "null"),
        (html("Total: NaN"), "NaN"),
        (html("Hi ${user.name}"), "${user.name}"),
        (
            html("Translation missing: en.mailer.hello"),
            "Translation missing: en.mailer.hello",
        ),
        (
            html("<a href='http://localhost:3000/c?t=%7B%7Btoken%7D%7D'>Go</a>"),
            "{{token}}",
        ),
        (
            html("<a href='http://localhost:3000/c?t=None'>Go</a>"),
            "None",
        ),
    ] {
        let expected = format!("A placeholder was left unfilled: \"{found}\"");
        assert_eq!(notes(LOCAL, &raw), [expected]);
    }
}

#[test]
fn links_that_lead_nowhere_are_named() {
    let raw =
        html("<a href=''>Confirm</a><a href='#'>Help</a><a href=/reset>Reset</a><a>Leave</a>");
    assert_eq!(
        notes(LOCAL, &raw),
        [
            "A link is empty or has no host: \"Confirm\", \"Help\" (#), \"Reset\" (/reset), and 1 more"
        ]
    );
}

#[test]
fn another_environment_is_told_from_another_site() {
    let staging = "https://staging.shop.com/";
    for (app, link, is_noted) in [
        (LOCAL, "http://localhost:8000/", true),
        (LOCAL, "https://shop.com/confirm/abc", true),
        (LOCAL, "https://shop.com/c?token=abc", true),
        (LOCAL, "https://staging.shop.com/orders", true),
        (LOCAL, "http://example.com/orders", true),
        (LOCAL, "http://web:3000/orders", true),
        (LOCAL, "http://127.0.0.1:3000/confirm", false),
        (LOCAL, "https://social.com/shop", false),
        (LOCAL, "https://login.partner.test/verify", false),
        (staging, "http://localhost:3000/", true),
        (staging, "https://www.shop.com/orders", true),
        (staging, "https://help.shop.com/", false),
        (staging, "https://staging.shop.com/confirm", false),
    ] {
        let notes = notes(app, &format!("Subject: a\n\nOpen {link}"));
        assert_eq!(
            notes.len(),
            usize::from(is_noted),
            "{link} from {app}: {notes:?}"
        );
        assert!(notes.iter().all(|note| note.ends_with(link)));
    }
}

#[test]
fn what_only_one_part_has_is_named() {
    let raw = both(
        "Your code is 111222. Open http://localhost:3000/old",
        "Your code is 333444. <a href=http://localhost:3000/new>Open</a>",
    );
    assert_eq!(
        notes(LOCAL, &raw),
        [
            "Only the HTML has the link: http://localhost:3000/new",
            "Only the HTML has the code: 333444",
            "Only the plain text has the link: http://localhost:3000/old",
            "Only the plain text has the code: 111222",
        ]
    );
}

#[test]
fn a_link_that_only_we_can_join_is_named() {
    let link = format!("http://localhost:3000/c?token={}", "a1".repeat(30));
    let notes = notes(
        LOCAL,
        &format!("Subject: a\n\n{}\n{}\n", &link[..76], &link[76..]),
    );
    assert!(
        matches!(&notes[..], [note] if note.contains("cut by a line break") && note.ends_with(&link))
    );
}
