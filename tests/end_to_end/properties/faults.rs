//! No fault in a page's own requests turns a red check of absence, or a red count, into a pass.

use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{any, get};
use futures::{StreamExt, stream};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{run, seeded, verdicts, write_test};
use crate::support::{Project, Server};

const FAULTS: [&str; 5] = ["delayed", "error", "lost", "cut-off", "stalled"];
const FAULTS_AN_APP: usize = 3;

/// Ways to get the rows at `URL` into the page.
const LOADERS: [&str; 7] = [
    "fetch(URL).then((reply) => reply.text()).then(show, () => {})",
    "fetch(URL, { method: 'POST', body: 'list' }).then((reply) => reply.text()).then(show, () => {})",
    "fetch('/rows/whole').then(() => fetch(URL)).then((reply) => reply.text()).then(show, () => {})",
    "const call = new XMLHttpRequest(); call.open('GET', URL); call.onload = () => show(call.response); call.send()",
    "(async () => { for (const _ of 'abcd') try { const reply = await fetch(URL); if (reply.ok) return show(await reply.text()); } catch {} })()",
    "document.body.append(Object.assign(document.createElement('iframe'), { src: URL }))",
    "location = URL",
];

/// When a page begins to load, and the step that it takes.
const TRIGGERS: [(&str, &str); 4] = [
    ("load()", "verify 1"),
    ("go.onclick = load", "click the \"List\" button"),
    (
        "go.onclick = () => setTimeout(load, 300)",
        "click the \"List\" button",
    ),
    (
        "let timer; q.oninput = () => { clearTimeout(timer); timer = setTimeout(load, 700) }",
        "type \"all\" into the \"Search\" field",
    ),
];

async fn rows(Path(fault): Path<String>) -> Response {
    let start = format!(
        "<h1>Loans</h1>{}<table><tr><td>Atlas</td></tr>",
        " ".repeat(2000)
    );
    let pause = |milliseconds| tokio::time::sleep(Duration::from_millis(milliseconds));
    let then_hang_up = |start: Option<String>, milliseconds| {
        let end = stream::once(async move {
            pause(milliseconds).await;
            Err(std::io::Error::other("hung up"))
        });
        let body = Body::from_stream(stream::iter(start.map(Ok)).chain(end));
        ([(CONTENT_TYPE, "text/html; charset=utf-8")], body).into_response()
    };
    match fault.as_str() {
        "delayed" => pause(120_000).await,
        "error" => return (StatusCode::BAD_GATEWAY, Html("Try later")).into_response(),
        "lost" => return then_hang_up(None, 0),
        "cut-off" => return then_hang_up(Some(start), 100),
        "stalled" => return then_hang_up(Some(start), 120_000),
        _ => {}
    }
    Html(format!("{start}<tr><td>Novel is overdue</td></tr></table>")).into_response()
}

#[test]
fn a_fault_in_the_pages_requests_turns_no_red_into_a_pass() {
    let random = &mut seeded();
    let checks = [
        "the page does not show \"overdue\"",
        "the row with \"Novel\" is gone",
        "there are no rows",
        "there is 1 row",
    ]
    .map(str::to_owned);
    let (project, mut tests) = (Project::new(), Vec::new());
    let mut routes = Router::new().route("/rows/{fault}", any(rows));
    for (number, loader) in LOADERS.iter().enumerate() {
        // A page that leaves as it opens would hold up the opening itself.
        let first = usize::from(loader.starts_with("location"));
        let (trigger, step) = TRIGGERS[random.random_range(first..TRIGGERS.len())];
        let loader = loader.replace("URL", "`/rows/${location.search.slice(1)}?list`");
        let page = format!(
            "<!doctype html><h1>Library</h1><input id=q aria-label=Search><button id=go>List</button><div id=out></div>
            <script>const show = (html) => (out.innerHTML = html); function load() {{ {loader} }} {trigger}</script>"
        );
        routes = routes.route(&format!("/{number}"), get(Html(page.clone())));
        for fault in FAULTS.sample(random, FAULTS_AN_APP).chain(&["whole"]) {
            let name = format!("{number}-{fault}");
            write_test(
                &project,
                &name,
                &format!("/{number}?{fault}"),
                step,
                &checks,
            );
            tests.push((name, *fault, page.clone()));
        }
    }
    let outcome = run(&project, &Server::new(routes));
    for (name, fault, page) in tests {
        for (verdict, why) in verdicts(&outcome, &name) {
            assert_ne!(verdict, "pass", "{name}: {why}\n{page}");
            assert!(
                fault != "whole" || verdict == "fail",
                "{name}: {why}\n{page}"
            );
        }
    }
}
