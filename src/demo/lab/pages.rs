//! Makes the harmless changes to pages on their way out, so that the templates know nothing of them.
//!
//! Every pattern holds a `<` or a `"`, which a visitor's escaped text never does.

use std::time::Duration;

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::State,
    http::{StatusCode, header},
    middleware::map_response_with_state,
    response::Response,
};
use regex::Captures;

use super::{Change, Lab};
use crate::basics::pattern;

const DELAY: Duration = Duration::from_millis(700);

const BUTTONS: &[(&str, &str)] = &[
    ("Create account", "Join now"),
    ("Sign in", "Log in"),
    ("Send code", "Get my code"),
    ("Send link", "Get my link"),
    ("Save password", "Set password"),
    ("Book now", "Reserve room"),
    ("Move booking", "Reschedule"),
    ("Cancel booking", "Cancel this session"),
    ("Search", "Find"),
];
const LABELS: &[(&str, &str)] = &[
    ("Email", "Email address"),
    ("Studio code", "Your studio code"),
    ("Start time", "Starts at"),
    ("Length", "Duration"),
    ("People", "Number of people"),
    ("Room or reference", "Filter by room or reference"),
];
const HEADINGS: &[(&str, &str)] = &[
    ("Room to make something", "Studios by the hour"),
    ("Create your account", "Join us"),
    ("Welcome back", "Sign in to your account"),
    ("Check your email", "Look in your inbox"),
    ("Enter your code", "Type the code we sent"),
    ("Book a room", "Plan a session"),
    ("Need another time?", "Change of plan?"),
];
const LINKS: &[(&str, &str)] = &[
    ("Book a room", "New booking"),
    ("Sign in", "Log in"),
    ("Sign up", "Register"),
    ("Email me a link", "Use a magic link"),
    ("Email me a code", "Get a one-time code"),
    ("Forgot password?", "Trouble getting in?"),
];
/// Patterns and their replacements, as are the rest.
const FIELD_ORDER: &[(&str, &str)] = &[
    (
        r#"(?s)(<div class="field">\s*<label for="email">.*?)(<div class="field">\s*<label for="studio">.*?</div>)"#,
        "$2$1",
    ),
    (
        r#"(?s)(<div class="field whole">.*?)(<div class="field">\s*<label for="hours">.*?)(<button)"#,
        "$2$1$3",
    ),
    (
        r#"(<a href="/(?:bookings|login)">.*?</a>)(\s*)(<a href="/(?:book|signup)">.*?</a>)"#,
        "$3$2$1",
    ),
];
const MARKUP: &[(&str, &str)] = &[
    (r#" (id|for|aria-describedby)=""#, r#" $1="ui-7f3a-"#),
    (
        "<button>(.*?)</button>",
        r#"<input type="submit" class="button" style="width:auto" value="$1">"#,
    ),
    ("(<button .*?>)(.*?)(</button>)", "$1<span>$2</span>$3"),
    (
        "(<label .*?>)(.*?)(</label>)",
        "<div>$1<span>$2</span>$3</div>",
    ),
    ("<td>(.*?)</td>", "<td><div>$1</div></td>"),
    (r#"<p (class="message.*?)</p>"#, "<div $1</div>"),
    (
        "(?s)<main (.*?)</main>",
        r#"<div id="root"><div role="main" $1</div></div>"#,
    ),
];

const DETAILS_AS_LIST: &[(&str, &str)] = &[
    (
        r#"(?s)<table class="card" aria-label="Booking details">(.*?)</table>"#,
        r#"<dl class="card" style="display:grid;grid-template-columns:auto 1fr;gap:16px;margin:0">$1</dl>"#,
    ),
    (
        r#"<tr><th scope="row">(.*?)</th><td>(.*?)</td></tr>"#,
        "<dt><b>$1</b></dt><dd>$2</dd>",
    ),
];
const FOLDED_MENU: &[(&str, &str)] = &[(
    r#"(?s)(<a href="/bookings">.*?)(<span class="who">.*?</span>)(.*?</form>)"#,
    concat!("$2", include_str!("menu.html")),
)];
const LINKS_AS_BUTTONS: &[(&str, &str)] = &[
    (
        r#"(?s)<p class="links">(.*?)</p>"#,
        r#"<div class="links">$1</div>"#,
    ),
    (
        r#"<a href="(/(?:bookings|book|admin|signup|forgot|login(?:/link|/code)?))">(.*?)</a>"#,
        r#"<form action="$1"><button>$2</button></form>"#,
    ),
];

pub fn alter_pages(router: Router, lab: Lab) -> Router {
    match lab.change {
        Some(change) => router.layer(map_response_with_state(change, alter)),
        None => router,
    }
}

async fn alter(State(change): State<Change>, response: Response) -> Result<Response, StatusCode> {
    let kind = response.headers().get(header::CONTENT_TYPE);
    let is_page = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
    if change == Change::SlowPages && (is_page || response.status().is_redirection()) {
        tokio::time::sleep(DELAY).await;
    }
    if !is_page {
        return Ok(response);
    }
    let (mut head, body) = response.into_parts();
    let html = to_bytes(body, usize::MAX).await;
    let html = html.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    head.headers.remove(header::CONTENT_LENGTH);
    let html = altered(change, String::from_utf8_lossy(&html).into_owned());
    Ok(Response::from_parts(head, Body::from(html)))
}

fn altered(change: Change, html: String) -> String {
    match change {
        Change::ButtonWording => reworded(html, BUTTONS, &["</button>"]),
        Change::LabelWording => reworded(html, LABELS, &["</label>"]),
        Change::HeadingWording => reworded(
            html,
            HEADINGS,
            &["</h1>", "</h2>", " · Larkspur Studios</title>"],
        ),
        Change::FieldOrder => rewritten(html, FIELD_ORDER),
        Change::ListOrder => with_list_turned(&html),
        Change::NewMarkup => rewritten(html, MARKUP),
        Change::NewLook => html.replace(
            "</head>",
            concat!("<style>", include_str!("dark.css"), "</style></head>"),
        ),
        Change::CookieBanner => {
            html.replace("</body>", concat!(include_str!("banner.html"), "</body>"))
        }
        Change::ListAsCards => with_cards(&html),
        Change::DetailsAsList => rewritten(html, DETAILS_AS_LIST),
        Change::FoldedMenu => rewritten(html, FOLDED_MENU),
        Change::Promotion if html.contains(r#"aria-label="New booking""#) => html.replace(
            "</body>",
            concat!(include_str!("promotion.html"), "</body>"),
        ),
        Change::LinkWording => reworded(html, LINKS, &["</a>"]),
        Change::LinksAsButtons => rewritten(html, LINKS_AS_BUTTONS),
        Change::Promotion | Change::SlowPages | Change::MailLayout => html,
    }
}

/// Replaces the whole text of elements that have one of these `endings`.
fn reworded(mut html: String, words: &[(&str, &str)], endings: &[&str]) -> String {
    for (old, new) in words {
        for ending in endings {
            html = html.replace(&format!(">{old}{ending}"), &format!(">{new}{ending}"));
        }
    }
    html
}

fn rewritten(html: String, rules: &[(&str, &str)]) -> String {
    rules.iter().fold(html, |html, (old, new)| {
        pattern(old).replace_all(&html, *new).into_owned()
    })
}

fn with_list_turned(html: &str) -> String {
    let row = pattern("(?s)<tr>(.*?)(<td><span.*?</td>).*?</tr>");
    let list = pattern("(?s)(<th>Reference.*?)(<th>Status</th>)(.*?<tbody>)(.*?)</tbody>");
    let turned = list.replace(html, |list: &Captures| {
        let mut rows: Vec<String> = row
            .captures_iter(&list[4])
            .map(|row| format!("<tr>{}{}</tr>", &row[2], &row[1]))
            .collect();
        rows.reverse();
        format!(
            "{}{}{}{}</tbody>",
            &list[2],
            &list[1],
            &list[3],
            rows.concat()
        )
    });
    turned.into_owned()
}

fn with_cards(html: &str) -> String {
    let table = pattern(
        r#"(?s)<table class="card" aria-label="Bookings">.*?<tbody>(.*?)</tbody>\s*</table>"#,
    );
    let parts = [
        (
            r"<tr>\s*<td>(.*?)</td>",
            r#"<article class="card"><h2>$1</h2>"#,
        ),
        ("<td>(.*?)</td>", "<p>$1</p>"),
        ("</tr>", "</article>"),
    ];
    let cards = table.replace(html, |table: &Captures| {
        let cards = rewritten(table[1].to_owned(), &parts);
        format!(r#"<div class="rooms">{cards}</div>"#)
    });
    cards.into_owned()
}
