//! A tab as a person uses it from afar: its moving picture, what they point at, and their input as it comes.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::input::InsertTextParams;
use chromiumoxide::cdp::browser_protocol::page::{
    ScreencastFrameAckParams, StartScreencastFormat, StartScreencastParams, StopScreencastParams,
};
use serde_json::Value;
use tokio::sync::watch;

use super::events::text;
use super::script::pointing::{
    FieldInFocus, Handling, Hit, Hotspot, Hotspots, NotePointer, ThingAt,
};
use super::script::reading::Entry;
use super::{Element, Point, Result, Tab};
use crate::basics::lock;

const QUALITY: i64 = 75;

/// The newest picture, as a JPEG in base64.
pub type Screen = watch::Sender<String>;

/// What lies at a point.
pub struct Thing {
    pub element: Element,
    pub handling: Handling,
    /// The start of what it says.
    pub quote: String,
    /// The point, from its top left corner.
    pub offset: Point,
    /// What was hovered over to bring it out, outermost first.
    pub hovers: Vec<Element>,
}

impl Tab {
    /// Sends a picture whenever the tab is drawn anew; with `None`, no longer.
    pub fn cast_to(&self, screen: Option<&Screen>) {
        lock(&self.state).screen = screen.cloned();
        match screen {
            None => self.tell(StopScreencastParams {}),
            Some(_) => self.tell(StartScreencastParams {
                format: Some(StartScreencastFormat::Jpeg),
                quality: Some(QUALITY),
                ..Default::default()
            }),
        }
    }

    pub(super) fn picture_cast(&self, event: &Value) {
        let number = event["sessionId"].as_i64().unwrap_or_default();
        self.tell(ScreencastFrameAckParams::new(number));
        if let Some(screen) = &lock(&self.state).screen {
            screen.send_replace(text(&event["data"]).to_owned());
        }
    }

    /// The width and height that points are counted in.
    pub fn size(&self) -> [u32; 2] {
        let viewport = self.context.options.browser.viewport;
        [viewport.width, viewport.height]
    }

    pub async fn thing_at(self: &Arc<Self>, mut point: Point) -> Result<Option<Thing>> {
        let mut frame = self.main_frame().await?;
        loop {
            match frame.ask(ThingAt { point }).await? {
                None => return Ok(None),
                Some(Hit::Frame { note, point: inner }) => {
                    frame = frame.enter(note).await?;
                    point = inner;
                }
                Some(Hit::Thing {
                    id,
                    usage,
                    quote,
                    offset,
                    hovers,
                }) => {
                    return Ok(Some(Thing {
                        element: frame.element(id),
                        handling: usage,
                        quote,
                        offset,
                        hovers: hovers.into_iter().map(|id| frame.element(id)).collect(),
                    }));
                }
            }
        }
    }

    pub async fn field_in_focus(self: &Arc<Self>) -> Result<Option<Element>> {
        let mut frame = self.main_frame().await?;
        loop {
            match frame.ask(FieldInFocus {}).await? {
                None => return Ok(None),
                Some(Entry::Id(id)) => return Ok(Some(frame.element(id))),
                Some(Entry::Frame(note)) => frame = frame.enter(note).await?,
            }
        }
    }

    /// Those of the top document.
    pub async fn hotspots(self: &Arc<Self>) -> Result<Vec<Hotspot>> {
        self.main_frame().await?.ask(Hotspots {}).await
    }

    /// Moves the pointer, and notes what its last rest brought out.
    pub async fn roam(self: &Arc<Self>, to: Point) -> Result<()> {
        let point = Some(to);
        self.main_frame().await?.ask(NotePointer { point }).await?;
        self.hover(to).await
    }

    /// What is displayed now is a step's doing, and needs no hover.
    pub async fn forget_hovers(self: &Arc<Self>) -> Result<()> {
        self.main_frame()
            .await?
            .ask(NotePointer { point: None })
            .await
    }

    /// Puts text in at the caret.
    pub async fn write(&self, text: &str) -> Result<()> {
        match text.chars().count() {
            1 => self.send_all(super::input::stroke(text, 0)).await,
            _ => self.send_all([InsertTextParams::new(text)]).await,
        }
    }
}
