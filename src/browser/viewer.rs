//! Draws documents that are not the app's, such as a mail, with no scripts and no network.

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page::{SetDocumentContentParams, Viewport};
use chromiumoxide::cdp::js_protocol::runtime::EvaluateParams;

use super::script::document::{Links, VisibleLink};
use super::{Browser, Jpeg, Mark, Result, Session, SessionOptions, Sites};
use crate::config::Settings;

const SEALED: &str = r#"<!doctype html><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">"#;

/// About the pane of a mail program, and wider than mails' layouts for phones.
const WIDTH: u32 = 780;
const MOST_HEIGHT: u32 = 900;
const LEAST_HEIGHT: f64 = 200.0;
const HEIGHT_OF_CONTENT: &str = "Math.max(...[document.documentElement, ...document.querySelectorAll('body *')].slice(0, 2000).map((each) => each.getBoundingClientRect().bottom + scrollY))";
const IS_SCROLLED: &str =
    "[...document.querySelectorAll('*')].some((each) => each.scrollTop || each.scrollLeft)";

pub struct Rendered {
    /// What a person could read in it.
    pub text: String,
    pub links: Vec<VisibleLink>,
    pub picture: Jpeg,
    /// Where the phrases that were asked for stand, each with its place among them.
    pub marks: Vec<(usize, Mark)>,
}

impl Browser {
    /// Opens the viewer in the background, so that the first mail does not wait for it.
    pub fn ready_viewer(self: Arc<Self>) {
        tokio::spawn(async move {
            let mut viewer = self.viewer.lock().await;
            if viewer.is_none() {
                let session = self.new_viewer().await?;
                session.tab()?.main_frame().await?;
                *viewer = Some(session);
            }
            Result::Ok(())
        });
    }

    /// `known` is a picture of the same document. It serves again unless a mark had to be scrolled to.
    pub async fn render(
        &self,
        html: &str,
        phrases: &[String],
        known: Option<Jpeg>,
    ) -> Result<Rendered> {
        let mut viewer = self.viewer.lock().await;
        // Taken out while in use, so that one which broke is not used again.
        let session = match viewer.take() {
            Some(session) => session,
            None => self.new_viewer().await?,
        };
        let tab = session.tab()?;
        tab.call(SetDocumentContentParams::new(
            tab.target.clone(),
            format!("{SEALED}{html}"),
        ))
        .await?;
        let text = tab.text(None).await?;
        let links = tab.main_frame().await?.ask(Links {}).await?;
        let mut marks = Vec::new();
        for (index, phrase) in phrases.iter().enumerate() {
            for holder in tab
                .find_text(None, phrase)
                .await?
                .map(|sighting| sighting.holders)
                .unwrap_or_default()
            {
                marks.push((index, holder.mark(marks.is_empty()).await?));
            }
        }
        let is_scrolled = known.is_some()
            && tab.call(EvaluateParams::new(IS_SCROLLED)).await?["result"]["value"] != false;
        let height = tab.call(EvaluateParams::new(HEIGHT_OF_CONTENT)).await?;
        let height = height["result"]["value"].as_f64();
        let clip = height
            .filter(|height| *height < MOST_HEIGHT.into())
            .map(|height| Viewport {
                x: 0.0,
                y: 0.0,
                width: WIDTH.into(),
                height: height.ceil().max(LEAST_HEIGHT),
                scale: 1.0,
            });
        let picture = match known.filter(|_| !is_scrolled) {
            Some(known) => known,
            None => tab.picture_within(clip).await?,
        };
        session.take_journal();
        *viewer = Some(session);
        Ok(Rendered {
            text,
            links,
            picture,
            marks,
        })
    }

    pub(super) async fn new_viewer(&self) -> Result<Session> {
        let mut browser = Settings::default().browser;
        (browser.viewport.width, browser.viewport.height) = (WIDTH, MOST_HEIGHT);
        self.new_session(SessionOptions {
            browser,
            sites: Sites::default(),
            step_timeout: Duration::from_secs(10),
        })
        .await
    }
}
