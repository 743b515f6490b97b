//! Which sites a test may go to, and which may be given its credentials.

use url::{Host, Url};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sites {
    /// The root of the entry URL. Without one, no site is allowed.
    home: Option<Url>,
    allowed: Vec<String>,
}

impl Sites {
    pub fn new(home: &Url, allowed: &[String]) -> Self {
        let host = |site: &String| {
            let site = site.trim().trim_start_matches("*.");
            let address = if site.contains("://") {
                site.to_owned()
            } else {
                format!("http://{site}")
            };
            Url::parse(&address).ok()?.host_str().map(str::to_owned)
        };
        Self {
            home: home.join("/").ok(),
            allowed: allowed.iter().filter_map(host).collect(),
        }
    }

    pub(super) fn home_origin(&self) -> Option<String> {
        Some(self.home.as_ref()?.origin().ascii_serialization())
    }

    pub fn allows(&self, url: &Url) -> bool {
        self.is_named(url)
    }

    /// The entry URL's site, or one that the settings list. Requests to these are the app's own.
    pub fn is_named(&self, url: &Url) -> bool {
        let is_below = |site: &String| {
            url.host_str()
                .and_then(|host| host.strip_suffix(site))
                .is_some_and(|sub| sub.is_empty() || sub.ends_with('.'))
        };
        matches!(url.scheme(), "http" | "https")
            && (self.is_home_site(url) || self.allowed.iter().any(is_below))
    }

    /// A local app often links to itself by its other name.
    pub fn allows_a_tab(&self, url: &Url) -> bool {
        let is_local = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && matches!(url.host_str(), Some("localhost" | "127.0.0.1"))
        };
        self.allows(url) || (is_local(url) && self.home.as_ref().is_some_and(is_local))
    }

    /// Another port on the same machine is another app, and a secret must not leave https for http.
    pub fn is_the_app(&self, url: &Url) -> bool {
        self.is_home_site(url)
            && self.home.as_ref().is_some_and(|home| {
                home.port() == url.port() && (home.scheme() != "https" || url.scheme() == "https")
            })
    }

    fn is_home_site(&self, url: &Url) -> bool {
        self.home
            .as_ref()
            .and_then(site_of)
            .is_some_and(|home| Some(home) == site_of(url))
    }
}

/// `shop.example.com` and `login.example.com` are one site; `a.github.io` and `b.github.io` are two.
fn site_of(url: &Url) -> Option<&str> {
    match url.host()? {
        Host::Domain(domain) => psl::domain_str(domain).or(Some(domain)),
        Host::Ipv4(_) | Host::Ipv6(_) => url.host_str(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        text.parse().unwrap()
    }

    #[test]
    fn a_site_is_its_registered_domain() {
        let sites = Sites::new(
            &url("https://shop.example.com/"),
            &["https://pay.example.org/x".into()],
        );
        for allowed in [
            "https://login.example.com/",
            "http://example.com:81/",
            "https://eu.pay.example.org/",
        ] {
            assert!(sites.allows(&url(allowed)), "{allowed}");
        }
        for refused in [
            "https://example.com.example.net/",
            "https://repay.example.org/",
            "file:///etc/hosts",
        ] {
            assert!(!sites.allows(&url(refused)), "{refused}");
        }
        assert!(
            !Sites::new(&url("https://a.github.io/"), &[]).allows(&url("https://b.github.io/"))
        );
        assert!(!Sites::new(&url("http://127.0.0.1/"), &[]).allows(&url("http://127.1.0.1/")));
    }

    #[test]
    fn only_a_tab_takes_localhost_and_its_number_for_one_site() {
        let (named, numbered) = (url("http://localhost:81/"), url("http://127.0.0.1:81/"));
        for (home, other) in [(&named, &numbered), (&numbered, &named)] {
            let sites = Sites::new(home, &[]);
            assert!(sites.allows_a_tab(other));
            assert!(!sites.allows(other) && !sites.is_the_app(other));
        }
        assert!(!Sites::new(&url("https://example.com/"), &[]).allows_a_tab(&named));
    }

    #[test]
    fn credentials_stay_with_the_app() {
        let sites = Sites::new(&url("https://shop.example.com/"), &["example.org".into()]);
        assert!(sites.is_the_app(&url("https://api.example.com/")));
        for other in [
            "http://shop.example.com/",
            "https://shop.example.com:8443/",
            "https://example.org/",
        ] {
            assert!(!sites.is_the_app(&url(other)), "{other}");
        }
    }
}
