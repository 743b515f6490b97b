//! Decides who may use the server, since its API starts browsers and writes files.

use std::net::IpAddr;
use std::sync::Arc;

use anyhow::{anyhow, ensure};
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::problem::{Answer, Problem};

const SHORTEST_TOKEN: usize = 16;
/// Set on every answer that has none of its own.
const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("x-dns-prefetch-control", "off"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub struct Guard {
    is_loopback: bool,
    token: Option<String>,
    hosts: Vec<String>,
}

impl Guard {
    pub fn new(bind: IpAddr, token: Option<String>, hosts: &[String]) -> anyhow::Result<Self> {
        ensure!(
            bind.is_loopback() || token.is_some(),
            "anyone who reaches {bind} could run tests and change files\n  fix: set PROOFWALK_TOKEN to a long random password"
        );
        ensure!(
            token
                .as_ref()
                .is_none_or(|token| token.len() >= SHORTEST_TOKEN),
            "the token could be guessed\n  fix: use at least {SHORTEST_TOKEN} random characters"
        );
        let hosts = hosts.iter().map(|name| {
            host_of(name).ok_or_else(|| {
                anyhow!("--allow-host {name:?} cannot be used\n  fix: write a name alone, such as qa.example.test")
            })
        });
        Ok(Self {
            is_loopback: bind.is_loopback(),
            token,
            hosts: hosts.collect::<Result<_, _>>()?,
        })
    }

    fn check(&self, headers: &HeaderMap) -> Answer<()> {
        let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
        let refusal = |message| Err(Problem::new(StatusCode::FORBIDDEN, message));
        let host = text("host").unwrap_or_default();
        if !host_of(host).is_some_and(|name| self.is_ours(&name)) {
            return refusal(
                "this host name is not allowed; use localhost, or start the server with --allow-host NAME",
            );
        }
        let is_own_origin = text("origin").is_none_or(|origin| {
            origin
                .split_once("://")
                .is_some_and(|(_, authority)| authority.eq_ignore_ascii_case(host))
        });
        // Pictures, scripts and frames of other sites send no Origin. A link may lead here.
        let is_embedded = matches!(text("sec-fetch-site"), Some("cross-site" | "same-site"))
            && text("sec-fetch-dest") != Some("document");
        if !is_own_origin || is_embedded {
            return refusal("requests from the pages of other sites are refused");
        }
        let Some(token) = &self.token else {
            return Ok(());
        };
        // Digests, so that the time taken tells nothing about the token.
        let offered = text("authorization").and_then(secret_in);
        if offered.is_some_and(|offered| Sha256::digest(offered) == Sha256::digest(token)) {
            return Ok(());
        }
        Err(Problem::new(
            StatusCode::UNAUTHORIZED,
            "give the server's token as the password, with any user name, or as a bearer token",
        ))
    }

    /// Another site can point a name of its own at us, but not an IP address.
    fn is_ours(&self, name: &str) -> bool {
        let ip = name.trim_matches(['[', ']']).parse::<IpAddr>();
        name == "localhost"
            || self.hosts.iter().any(|host| host == name)
            || ip.is_ok_and(|ip| ip.is_loopback() || !self.is_loopback)
    }
}

fn host_of(authority: &str) -> Option<String> {
    let parsed = authority.parse::<Authority>().ok()?;
    (!authority.contains('@')).then(|| parsed.host().to_ascii_lowercase())
}

fn secret_in(authorization: &str) -> Option<String> {
    let (scheme, value) = authorization.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") {
        return Some(value.trim().to_owned());
    }
    let login = String::from_utf8(STANDARD.decode(value.trim()).ok()?).ok()?;
    Some(login.split_once(':')?.1.to_owned())
}

pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.check(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(problem) => problem.into_response(),
    };
    if response.status() == StatusCode::UNAUTHORIZED {
        let challenge = HeaderValue::from_static(r#"Basic realm="proofwalk", charset="UTF-8""#);
        response
            .headers_mut()
            .insert(header::WWW_AUTHENTICATE, challenge);
    }
    for (name, value) in HEADERS {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOKEN: &str = "sixteen-letters-or-more";

    fn admits(guard: &Guard, headers: &[(&'static str, &str)]) -> bool {
        let mut map = HeaderMap::new();
        for (name, value) in headers {
            map.insert(*name, value.parse().unwrap());
        }
        guard.check(&map).is_ok()
    }

    #[test]
    fn only_our_own_names_and_pages_are_admitted() {
        let guard = Guard::new([127, 0, 0, 1].into(), None, &["QA.example.test".into()]).unwrap();
        for host in [
            "localhost:8025",
            "127.0.0.1",
            "[::1]:9",
            "qa.example.test:80",
        ] {
            assert!(admits(&guard, &[("host", host)]), "{host}");
        }
        for host in [
            "",
            "other.test",
            "localhost.other.test",
            "other.test@localhost",
            "192.0.2.1",
        ] {
            assert!(!admits(&guard, &[("host", host)]), "{host}");
        }
        let host = ("host", "localhost:8025");
        assert!(admits(&guard, &[host, ("origin", "http://localhost:8025")]));
        for origin in ["http://localhost:3000", "http://other.test:8025", "null"] {
            assert!(!admits(&guard, &[host, ("origin", origin)]), "{origin}");
        }
        let foreign = ("sec-fetch-site", "same-site");
        assert!(!admits(
            &guard,
            &[host, foreign, ("sec-fetch-dest", "image")]
        ));
        assert!(admits(
            &guard,
            &[host, foreign, ("sec-fetch-dest", "document")]
        ));
    }

    #[test]
    fn beyond_loopback_every_request_needs_the_token() {
        let everywhere = IpAddr::from([0, 0, 0, 0]);
        assert!(Guard::new(everywhere, None, &[]).is_err());
        assert!(Guard::new(everywhere, Some("short".into()), &[]).is_err());
        let guard = Guard::new(everywhere, Some(TOKEN.into()), &[]).unwrap();
        let with = |host, login: &str| admits(&guard, &[("host", host), ("authorization", login)]);
        let bearer = format!("Bearer {TOKEN}");
        assert!(with("192.0.2.1", &bearer));
        assert!(with(
            "localhost",
            &format!("Basic {}", STANDARD.encode(format!("me:{TOKEN}")))
        ));
        assert!(!with("other.test", &bearer));
        assert!(!with("localhost", "Bearer another"));
        assert!(!admits(&guard, &[("host", "localhost")]));
    }
}
