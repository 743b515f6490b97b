//! What a staging site needs: credentials, headers, certificates, proxies, phones and locales.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, IntoResponse};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_rustls::rustls;

use crate::support::{Project, Server};

fn expecting(fields: &str, text: &str) -> Project {
    let project = Project::new();
    project.write("tests-specs/look.md", format!("Entry URL: /\n{fields}\n\nInstructions:\nverify 1\n\nValidations:\n1. the page shows \"{text}\"\n"));
    project
}

#[test]
fn credentials_and_headers_reach_the_app_and_not_the_frames_it_loads() {
    let overheard = Arc::<Mutex<Vec<HeaderMap>>>::default();
    let heard = overheard.clone();
    let other = Server::new(Router::new().fallback(
        move |uri: Uri, headers: HeaderMap| async move {
            heard.lock().unwrap().push(headers);
            let status = if uri.path() == "/locked" {
                StatusCode::UNAUTHORIZED
            } else {
                StatusCode::OK
            };
            (
                status,
                [("www-authenticate", "Basic realm=other")],
                Html("from elsewhere"),
            )
        },
    ));
    let elsewhere = other.url.replace("127.0.0.1", "localhost");
    let page = format!(
        "<p>Inside</p><iframe src='{elsewhere}'></iframe><img src='{elsewhere}/locked'><img src='{}'>",
        other.url
    );
    let app = Server::new(
        Router::new().fallback(move |headers: HeaderMap| async move {
            let has = |name: &str, value: &str| headers.get(name).is_some_and(|sent| sent == value);
            if has("authorization", "Basic c3RhZ2U6b3Blbg==") && has("x-preview", "yes") {
                return Html(page).into_response();
            }
            (
                StatusCode::UNAUTHORIZED,
                [("www-authenticate", "Basic realm=stage")],
                "Locked",
            )
                .into_response()
        }),
    );
    let project = expecting("", "from elsewhere");
    let flags = [
        "--base-url",
        &app.url,
        "--step-timeout",
        "2",
        "--header",
        "X-Preview: yes",
        "--basic-auth",
    ];
    project
        .run(&[&flags[..], &["stage:wrong"]].concat())
        .expect_status(1);
    project
        .run(&[&flags[..], &["stage:open"]].concat())
        .expect_status(0);
    let overheard = overheard.lock().unwrap();
    assert!(overheard.len() >= 3);
    assert!(overheard.iter().all(
        |headers| !headers.contains_key("x-preview") && !headers.contains_key("authorization")
    ));
}

#[test]
fn a_self_signed_certificate_is_accepted_only_on_request() {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let config = rustls::ServerConfig::builder_with_provider(
        rustls::crypto::aws_lc_rs::default_provider().into(),
    )
    .with_safe_default_protocol_versions()
    .unwrap()
    .with_no_client_auth()
    .with_single_cert(vec![made.cert.der().clone()], key.into());
    let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config.unwrap()));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    runtime.spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let accepting = acceptor.accept(socket);
            tokio::spawn(async move {
                let mut stream = accepting.await?;
                let _request = stream.read(&mut [0; 4096]).await?;
                stream
                    .write_all(
                        b"HTTP/1.1 200 OK\r\ncontent-length: 6\r\nconnection: close\r\n\r\nSecure",
                    )
                    .await?;
                stream.shutdown().await
            });
        }
    });
    let project = expecting("", "Secure");
    project
        .run(&["--base-url", &url])
        .expect_status(4)
        .expect_printed("--accept-self-signed");
    project
        .run(&["--base-url", &url, "--accept-self-signed"])
        .expect_status(0);
}

#[test]
fn a_proxy_carries_the_requests_with_its_own_login() {
    let proxy = Server::new(
        Router::new().fallback(|uri: Uri, headers: HeaderMap| async move {
            match headers.get("proxy-authorization") {
                Some(login) if login == "Basic cGFzczp0aHJvdWdo" => {
                    Html(format!("Proxied {}", uri.host().unwrap_or_default())).into_response()
                }
                _ => (
                    StatusCode::PROXY_AUTHENTICATION_REQUIRED,
                    [("proxy-authenticate", "Basic realm=proxy")],
                )
                    .into_response(),
            }
        }),
    );
    let app = Server::pages(&[("/", "Direct")]);
    let with_login = proxy.url.replace("://", "://pass:through@");
    expecting("", "Proxied 127.0.0.1")
        .run(&["--base-url", &app.url, "--proxy", &with_login])
        .expect_status(0);
}

#[test]
fn a_test_sets_its_own_viewport_locale_and_time_zone() {
    let page = "<meta name=viewport content='width=device-width'><p id=out></p><script>out.textContent = [innerWidth, navigator.maxTouchPoints > 0,
        /Mobile/.test(navigator.userAgent), navigator.language, (1250.5).toLocaleString(), new Date(0).getHours()].join(' ')</script>";
    let app = Server::pages(&[("/", page)]);
    let project = expecting(
        "Viewport: phone\nLocale: de-DE\nTime zone: Asia/Tokyo",
        "390 true true de-DE 1.250,5 9",
    );
    project.run(&["--base-url", &app.url]).expect_status(0);
}

#[test]
fn another_site_can_be_allowed() {
    let app = Server::pages(&[(
        "/",
        "<script>location = `http://login.localhost:${location.port}/reply?text=Signed in`</script>",
    )]);
    let project = expecting("", "Signed in");
    project
        .run(&["--base-url", &app.url])
        .expect_status(3)
        .expect_printed("--allow-site login.localhost");
    project
        .run(&["--base-url", &app.url, "--allow-site", "login.localhost"])
        .expect_status(0);
}
