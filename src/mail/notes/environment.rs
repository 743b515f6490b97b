//! Tells a link to another copy of the app from a link to somebody else's site.

use std::sync::LazyLock;

use regex::Regex;
use url::{Host, Url};

use crate::basics::pattern;

static STAGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:^|[.-])(?:staging|stage|stg|dev|develop|qa|uat|test|testing|preview|preprod|sandbox|prod|production)\d*[.-]",
    )
});

/// Whether a link does something to an account, which only the app's own host can.
pub fn acts(url: &Url) -> bool {
    static ACTION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)confirm|verif|activat|reset|invit|magic|log-?in|sign[-_]?(?:in|up)|[?&#](?:\w*token|code|key)=",
        )
    });
    ACTION.is_match(&url[url::Position::BeforePath..])
}

pub fn is_another(address: &str, app: &Url, allowed_sites: &[String]) -> bool {
    let link = Url::parse(address).ok();
    let Some(link) = link.filter(|link| matches!(link.scheme(), "http" | "https")) else {
        return false;
    };
    let (host, app_host) = (link.host_str().unwrap_or(""), app.host_str().unwrap_or(""));
    if host == app_host || (is_loopback(&link) && is_loopback(app)) {
        return link.port() != app.port();
    }
    let is_under = |site: &String| host == site || host.ends_with(&format!(".{site}"));
    if allowed_sites.iter().any(is_under) {
        return false;
    }
    let site = psl::domain_str(host).unwrap_or(host);
    let subdomain = &host[..host.len() - site.len()];
    let is_live_copy = psl::domain_str(app_host) == Some(site)
        && STAGE.is_match(app_host)
        && ["", "www.", "app."].contains(&subdomain);
    // Frameworks put example.com in their links until they are told the app's host.
    is_loopback(&link)
        || link.domain().is_none_or(|name| !name.contains('.'))
        || host == "example.com"
        || STAGE.is_match(subdomain)
        || is_live_copy
        || acts(&link)
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
