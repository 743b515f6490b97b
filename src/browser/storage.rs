//! Copies one session's cookies and storage into another.

use chromiumoxide::cdp::browser_protocol::network::CookieParam;
use chromiumoxide::cdp::browser_protocol::page::{
    AddScriptToEvaluateOnNewDocumentParams, RemoveScriptToEvaluateOnNewDocumentParams,
};
use chromiumoxide::cdp::browser_protocol::storage::{GetCookiesParams, SetCookiesParams};
use chromiumoxide::cdp::js_protocol::runtime::EvaluateParams;
use serde_json::Value;
use url::Url;

use super::connection::ROOT;
use super::events::text;
use super::{BrowserError, Patience, Result, Session, SessionOptions};

const SCRIPT: &str = include_str!("page/storage.js");

/// It is as good as a password, so it can be neither printed nor serialised.
#[derive(Clone, Default)]
pub struct Storage {
    cookies: Vec<CookieParam>,
    /// What `readStorage` gave for the current tab's site.
    of_site: String,
}

fn calling(call: &str) -> String {
    format!(
        "(() => {{\n{}\nreturn {call};\n}})()",
        SCRIPT.replace("export ", "")
    )
}

fn unreadable(problem: impl ToString) -> BrowserError {
    BrowserError::Script("readStorage", problem.to_string())
}

impl Session {
    pub fn options(&self) -> &SessionOptions {
        &self.context.options
    }

    pub async fn storage(&self) -> Result<Storage> {
        let reading = EvaluateParams {
            await_promise: Some(true),
            ..EvaluateParams::new(calling("readStorage()"))
        };
        let reply = self.tab()?.call(reading).await?;
        let of_site = reply["result"]["value"].as_str();
        let of_site = of_site.ok_or_else(|| unreadable(text(&reply["result"]["description"])))?;
        let wanted = GetCookiesParams {
            browser_context_id: Some(self.context.id.clone().into()),
        };
        let found = self.context.connection.send(ROOT, wanted).await?;
        let cookies = found["cookies"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|cookie| {
                let mut cookie = cookie.clone();
                if cookie["session"] == true {
                    cookie["expires"] = Value::Null;
                }
                serde_json::from_value(cookie).map_err(unreadable)
            });
        Ok(Storage {
            cookies: cookies.collect::<Result<_>>()?,
            of_site: of_site.to_owned(),
        })
    }

    /// Opens a new session's first page. Gives the network's error if nothing answers there.
    pub async fn begin_at(&self, url: &Url, storage: Option<&Storage>) -> Result<Option<String>> {
        let tab = self.tab()?;
        let Some(Storage { cookies, of_site }) = storage else {
            return tab.go_to(url).await;
        };
        let cookies = SetCookiesParams {
            cookies: cookies.clone(),
            browser_context_id: Some(self.context.id.clone().into()),
        };
        // An empty list is left out of the command, which is then refused.
        if !cookies.cookies.is_empty() {
            self.context.connection.send(ROOT, cookies).await?;
        }
        let source = calling(&format!("writeStorage({})", Value::from(of_site.as_str())));
        let added = tab
            .call(AddScriptToEvaluateOnNewDocumentParams::new(source))
            .await?;
        let error = tab.go_to(url).await?;
        // Left in place, it would sign the user in again on every page.
        self.settle(Patience::Brief).await?;
        tab.tell(RemoveScriptToEvaluateOnNewDocumentParams::new(
            text(&added["identifier"]).to_owned(),
        ));
        Ok(error)
    }

    pub async fn asks_for_a_password(&self) -> Result<bool> {
        let asking = "[...document.querySelectorAll('input[type=password]')].some((field) => field.checkVisibility())";
        let reply = self.tab()?.call(EvaluateParams::new(asking)).await?;
        Ok(reply["result"]["value"] == true)
    }
}
