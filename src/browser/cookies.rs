//! A session's cookies, for requests that are sent beside the browser.

use chromiumoxide::cdp::browser_protocol::network::GetCookiesParams;
use url::Url;

use super::events::text;
use super::{Result, Session};

impl Session {
    /// The `Cookie` header that the browser would send to this address, if any.
    pub async fn cookie_header(&self, url: &Url) -> Result<Option<String>> {
        let wanted = GetCookiesParams {
            urls: Some(vec![url.to_string()]),
        };
        let tab = self.tab()?;
        let found = self.context.connection.send(&tab.session, wanted).await?;
        let pairs: Vec<String> = found["cookies"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|cookie| format!("{}={}", text(&cookie["name"]), text(&cookie["value"])))
            .collect();
        Ok((!pairs.is_empty()).then(|| pairs.join("; ")))
    }
}
