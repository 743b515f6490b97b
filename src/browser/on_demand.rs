//! A browser that starts when it is first needed, and again if it dies.

use std::path::Path;
use std::sync::{Arc, Weak};

use tokio::sync::Mutex;

use super::session::Context;
use super::{Browser, Jpeg, Rendered, Result, Session, SessionOptions, Tab};
use crate::basics::lock;
use crate::config::BrowserSettings;

pub struct OnDemand {
    newest_session: std::sync::Mutex<Weak<Context>>,
    settings: BrowserSettings,
    /// A failure to start is kept, so that it is not waited for again by every test.
    slot: Mutex<Option<Result<Arc<Browser>>>>,
}

impl OnDemand {
    pub fn new(settings: &BrowserSettings) -> Self {
        Self {
            newest_session: Default::default(),
            settings: settings.clone(),
            slot: Mutex::default(),
        }
    }

    pub async fn started(&self) -> Result<Arc<Browser>> {
        let mut slot = self.slot.lock().await;
        let browser = match slot.take() {
            Some(known) if known.as_ref().map_or(true, |browser| browser.is_alive()) => known,
            dead => {
                if let Some(Ok(dead)) = dead {
                    dead.close().await;
                }
                Browser::start(&self.settings).await.map(Arc::new)
            }
        };
        *slot = Some(browser.clone());
        browser
    }

    pub async fn new_session(&self, options: SessionOptions) -> Result<Session> {
        let session = self.started().await?.new_session(options).await?;
        *lock(&self.newest_session) = Arc::downgrade(&session.context);
        Ok(session)
    }

    /// The current tab of the session that was opened last, for one who only watches.
    pub fn newest_tab(&self) -> Option<Arc<Tab>> {
        let context = lock(&self.newest_session).upgrade()?;
        lock(&context.state).tabs.last().cloned()
    }

    pub async fn render(
        &self,
        html: &str,
        phrases: &[String],
        known: Option<Jpeg>,
    ) -> Result<Rendered> {
        self.started().await?.render(html, phrases, known).await
    }

    pub async fn read_file(&self, file: &Path) -> Result<Vec<u8>> {
        self.started().await?.read_file(file).await
    }

    pub async fn close(&self) {
        if let Some(Ok(browser)) = self.slot.lock().await.take() {
            browser.close().await;
        }
    }
}
