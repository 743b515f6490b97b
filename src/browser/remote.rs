//! Opens the WebSocket of a browser that is already running, from its address as people write it.

use std::time::Duration;

use async_tungstenite::WebSocketStream;
use async_tungstenite::tokio::TokioAdapter;
use async_tungstenite::tungstenite::handshake::client::generate_key;
use async_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use reqwest::header::{CONNECTION, HOST, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_VERSION, UPGRADE};
use reqwest::{Client, RequestBuilder, Response, StatusCode, Upgraded};
use serde_json::Value;
use url::Url;

use super::{BrowserError, Result};

/// A hosted service may start a browser before it answers.
const PATIENCE: Duration = Duration::from_secs(60);

pub type Socket = WebSocketStream<TokioAdapter<Upgraded>>;

/// The address as HTTP, or `None` for what can only be a program. `HOST:PORT` is an address too.
pub fn address_in(written: &str) -> Option<Url> {
    let as_http = match written.split_once("://") {
        Some((scheme, rest)) => match scheme.to_lowercase().as_str() {
            "ws" | "http" => format!("http://{rest}"),
            "wss" | "https" => format!("https://{rest}"),
            _ => return None,
        },
        None => {
            let (host, port) = written.rsplit_once(':')?;
            let is_address = port.parse::<u16>().is_ok() && !host.contains(['/', '\\']);
            is_address.then(|| format!("http://{written}"))?
        }
    };
    Url::parse(&as_http).ok()
}

pub async fn open(address: &Url) -> Result<Socket> {
    let opened = tokio::time::timeout(PATIENCE, find_socket(address)).await;
    let opened = opened.unwrap_or_else(|_| {
        Err(anyhow::anyhow!(
            "it was silent for {} s",
            PATIENCE.as_secs()
        ))
    });
    opened.map_err(|cause| {
        BrowserError::CannotStart(format!("no browser answers at that address: {cause:#}"))
    })
}

async fn find_socket(address: &Url) -> anyhow::Result<Socket> {
    // Chromium hangs up after a refusal without saying so, so no connection is used twice.
    let client = Client::builder().http1_only().pool_max_idle_per_host(0);
    let client = client.no_proxy().build()?;
    let upgrade = |url: Url| {
        let request = client
            .get(url)
            .header(CONNECTION, "Upgrade")
            .header(UPGRADE, "websocket");
        request
            .header(SEC_WEBSOCKET_VERSION, "13")
            .header(SEC_WEBSOCKET_KEY, generate_key())
    };
    let answer = match send(|| upgrade(address.clone())).await {
        Ok(answer) if answer.status() == StatusCode::SWITCHING_PROTOCOLS => answer,
        // Chromium hangs up on an upgrade at any other path than its own.
        _ => {
            let url = listed_socket(&client, address).await?;
            send(|| upgrade(url.clone())).await?
        }
    };
    anyhow::ensure!(
        answer.status() == StatusCode::SWITCHING_PROTOCOLS,
        "it gave {}",
        answer.status()
    );
    let stream = answer
        .upgrade()
        .await
        .map_err(reqwest::Error::without_url)?;
    let config = WebSocketConfig::default()
        .max_message_size(None)
        .max_frame_size(None);
    Ok(
        WebSocketStream::from_raw_socket(TokioAdapter::new(stream), Role::Client, Some(config))
            .await,
    )
}

async fn listed_socket(client: &Client, address: &Url) -> anyhow::Result<Url> {
    let mut url = address.clone();
    url.set_path(&format!(
        "{}/json/version",
        address.path().trim_end_matches('/')
    ));
    let answer = send(|| client.get(url.clone())).await?;
    let status = answer.status();
    let about: Value = answer.json().await.unwrap_or_default();
    let Ok(socket) = Url::parse(about["webSocketDebuggerUrl"].as_str().unwrap_or_default()) else {
        anyhow::bail!(
            "it is no WebSocket, and /json/version names none ({status}); is that the debugging port?"
        );
    };
    // The browser does not know the name under which it is reached.
    url.set_path(socket.path());
    url.set_query(socket.query().or(address.query()));
    Ok(url)
}

/// Chromium refuses any name but `localhost` with a 500, while a gateway needs its own name.
async fn send(request: impl Fn() -> RequestBuilder) -> reqwest::Result<Response> {
    let answer = match request().send().await {
        Ok(answer) if answer.status() == StatusCode::INTERNAL_SERVER_ERROR => {
            request().header(HOST, "localhost").send().await
        }
        answer => answer,
    };
    // The address may hold a token.
    answer.map_err(reqwest::Error::without_url)
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderMap;

    use super::*;

    #[test]
    fn a_program_is_no_address() {
        for program in ["chromium", "/opt/a:1", r"C:\Tools\chrome.exe"] {
            assert_eq!(address_in(program), None);
        }
        assert_eq!(
            address_in("wss://grid.test/?token=a").unwrap().as_str(),
            "https://grid.test/?token=a"
        );
    }

    #[tokio::test]
    async fn a_server_that_refuses_its_own_name_is_called_localhost() {
        let as_chromium = |headers: HeaderMap| async move {
            match headers[HOST] == "localhost" {
                true => StatusCode::OK,
                false => StatusCode::INTERNAL_SERVER_ERROR,
            }
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let place = listener.local_addr().unwrap();
        tokio::spawn(async move {
            axum::serve(listener, axum::Router::new().fallback(as_chromium)).await
        });
        let client = Client::builder()
            .no_proxy()
            .resolve("chrome", place)
            .build()
            .unwrap();
        let answer = send(|| client.get(format!("http://chrome:{}", place.port()))).await;
        assert_eq!(answer.unwrap().status(), StatusCode::OK);
    }
}
