use std::collections::HashMap;
use std::net::TcpListener;
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::Duration;

use axum::Router;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::{any, get};

/// A port for another process to listen on. It lies below those that the system hands out, so that nothing
/// takes it in the meantime.
pub fn free_port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let first = 20_000 + (std::process::id() % 24) as u16 * 500;
    let ports = std::iter::repeat_with(|| first + NEXT.fetch_add(1, Ordering::Relaxed) % 500);
    ports
        .take(500)
        .find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok())
        .unwrap()
}

/// Serves on loopback until dropped.
pub struct Server {
    pub url: String,
    runtime: Option<tokio::runtime::Runtime>,
}

impl Server {
    pub fn new(routes: Router) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(async { axum::serve(listener, routes).await });
        Self {
            url,
            runtime: Some(runtime),
        }
    }

    /// Pages by path, beside `/reply?wait=MS&status=N&to=URL&text=TEXT&type=MEDIA_TYPE`.
    pub fn pages(pages: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let mut routes = Router::new().route("/reply", any(reply));
        for (path, html) in pages {
            routes = routes.route(path.as_ref(), get(Html(html.as_ref().to_owned())));
        }
        Self::new(routes)
    }
}

async fn reply(Query(query): Query<HashMap<String, String>>) -> axum::response::Response {
    let number = |name: &str, default: u16| {
        query
            .get(name)
            .map_or(default, |value| value.parse().unwrap())
    };
    tokio::time::sleep(Duration::from_millis(number("wait", 0).into())).await;
    match query.get("to") {
        Some(to) => Redirect::to(to).into_response(),
        None => {
            let text = query
                .get("text")
                .cloned()
                .unwrap_or_else(|| "A reply".into());
            let media_type = query
                .get("type")
                .map_or("text/html; charset=utf-8", String::as_str);
            (
                StatusCode::from_u16(number("status", 200)).unwrap(),
                [(CONTENT_TYPE, media_type)],
                text,
            )
                .into_response()
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.runtime.take().unwrap().shutdown_background();
    }
}
