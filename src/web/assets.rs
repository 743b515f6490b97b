//! The dashboard's page, scripts and styles, embedded in the binary.

use std::sync::Arc;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

use super::App;

/// Served at their paths below `src/`, so that imports mean the same to browsers and to `tsc`.
macro_rules! embedded {
    ($($path:literal),* $(,)?) => {
        &[$((concat!("/assets/", $path), include_str!(concat!("../", $path)))),*]
    };
}

const FILES: &[(&str, &str)] = embedded![
    "report/page/base.css",
    "report/page/dom.js",
    "report/page/tokens.css",
    "report/page/words.js",
    "web/page/accounts.js",
    "web/page/api.js",
    "web/page/cases.js",
    "web/page/changes.js",
    "web/page/connect.js",
    "web/page/editor.css",
    "web/page/editor.js",
    "web/page/frame.css",
    "web/page/icon.svg",
    "web/page/mail.js",
    "web/page/main.js",
    "web/page/marked.js",
    "web/page/model.js",
    "web/page/open-mail.js",
    "web/page/pages.css",
    "web/page/parts.js",
    "web/page/phrases.json",
    "web/page/reading.js",
    "web/page/record-panels.js",
    "web/page/record-stage.js",
    "web/page/record.css",
    "web/page/record.js",
    "web/page/run.js",
    "web/page/runs.js",
    "web/page/settings.js",
    "web/page/sheet.js",
    "web/page/test.js",
    "web/page/tests.js",
    "web/page/welcome.js",
];

pub fn routes() -> Router<Arc<App>> {
    let page = ("/", include_str!("page/index.html"));
    FILES
        .iter()
        .copied()
        .chain([page])
        .fold(Router::new(), |routes, (path, text)| {
            let kind = match path.rsplit('.').next() {
                Some("js") => "text/javascript; charset=utf-8",
                Some("css") => "text/css; charset=utf-8",
                Some("json") => "application/json",
                Some("svg") => "image/svg+xml",
                _ => "text/html; charset=utf-8",
            };
            routes.route(path, get(async move || ([(CONTENT_TYPE, kind)], text)))
        })
}
