//! Screenshots, and the marks that show where the evidence is.

use std::sync::Arc;

use base64::Engine;
use chromiumoxide::cdp::browser_protocol::page::{
    CaptureScreenshotFormat, CaptureScreenshotParams, Viewport,
};
use image::{ImageFormat, Rgb, RgbImage};
use jpeg_encoder::{ColorType, Encoder};

use super::events::text;
use super::script::elements::{FrameContent, Mark, Place, PlaceOfFrame};
use super::script::watching::{NextFrame, StillnessOf};
use super::{BrowserError, Element, Point, Result, Tab};
use crate::config;

const QUALITY: u8 = 80;
const GAP: i64 = 3;
const LINE: i64 = 3;

pub type Jpeg = Arc<[u8]>;

impl Mark {
    pub fn is_on(&self, screen: config::Viewport) -> bool {
        let height = f64::from(screen.height) * self.page_width / f64::from(screen.width);
        self.height > 0.0 && self.y >= 0.0 && self.y + self.height <= height
    }

    pub fn middle(&self) -> Point {
        Point {
            x: self.x + self.width / 2.0,
            y: self.y + self.height / 2.0,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Tone {
    Good,
    Bad,
    /// A field that a step filled.
    Used,
}

/// What each frame of a tab looks like at rest.
#[derive(Clone, PartialEq)]
pub struct Stillness(Vec<(Arc<str>, String)>);

impl Tab {
    pub async fn picture(&self) -> Result<Jpeg> {
        self.picture_within(None).await
    }

    /// `None` if the page may change with no sign of it.
    pub async fn stillness(self: &Arc<Self>) -> Option<Stillness> {
        let mut frames = Vec::new();
        for frame in self.all_frames() {
            let state = frame.ask(StillnessOf {}).await.ok()??;
            frames.push((frame.world.unique.clone(), state));
        }
        frames.sort();
        (!frames.is_empty()).then_some(Stillness(frames))
    }

    /// A page hears of scrolling only with its next frame.
    pub async fn stillness_after_a_frame(self: &Arc<Self>) -> Option<Stillness> {
        self.main_frame().await.ok()?.ask(NextFrame {}).await.ok()?;
        self.stillness().await
    }

    pub(super) async fn picture_within(&self, clip: Option<Viewport>) -> Result<Jpeg> {
        let capture = CaptureScreenshotParams {
            format: Some(CaptureScreenshotFormat::Jpeg),
            quality: Some(QUALITY.into()),
            optimize_for_speed: Some(true),
            clip,
            ..Default::default()
        };
        let reply = self.call(capture).await?;
        let bytes = base64::engine::general_purpose::STANDARD.decode(text(&reply["data"]));
        Ok(bytes
            .map_err(|error| BrowserError::Protocol(error.to_string()))?
            .into())
    }
}

impl Element {
    /// Where it is in the tab; with `reveal`, after scrolling to it if it was out of sight.
    pub async fn mark(&self, reveal: bool) -> Result<Mark> {
        let mut mark = self
            .frame
            .ask(Place {
                id: self.id,
                reveal,
            })
            .await?;
        for holder in self.holders().collect::<Vec<_>>() {
            let FrameContent {
                x,
                y,
                scale,
                page_width,
            } = holder.frame.ask(PlaceOfFrame { id: holder.id }).await?;
            mark = Mark {
                x: x + mark.x * scale,
                y: y + mark.y * scale,
                width: mark.width * scale,
                height: mark.height * scale,
                page_width,
            };
        }
        Ok(mark)
    }
}

/// Draws on the picture and not in the page, which must stay as it was checked.
pub fn draw_marks(picture: &Jpeg, marks: &[(Mark, Tone)]) -> Jpeg {
    let decoded = (!marks.is_empty())
        .then(|| image::load_from_memory_with_format(picture, ImageFormat::Jpeg));
    let Some(Ok(decoded)) = decoded else {
        return picture.clone();
    };
    let mut canvas = decoded.into_rgb8();
    let (width, height) = (i64::from(canvas.width()), i64::from(canvas.height()));
    for (mark, tone) in marks {
        let colour = match tone {
            Tone::Good => Rgb([0, 170, 80]),
            Tone::Bad => Rgb([225, 30, 45]),
            Tone::Used => Rgb([40, 110, 230]),
        };
        let pixel = |css: f64| (css * width as f64 / mark.page_width).round() as i64;
        let (left, top) = (
            (pixel(mark.x) - GAP - LINE).max(0),
            (pixel(mark.y) - GAP - LINE).max(0),
        );
        let right = (pixel(mark.x + mark.width) + GAP + LINE).min(width);
        let bottom = (pixel(mark.y + mark.height) + GAP + LINE).min(height);
        if right - left <= 2 * LINE || bottom - top <= 2 * LINE {
            continue;
        }
        let edges = [
            (left..right, top..top + LINE),
            (left..right, bottom - LINE..bottom),
            (left..left + LINE, top..bottom),
            (right - LINE..right, top..bottom),
        ];
        for (across, down) in edges {
            for y in down {
                across
                    .clone()
                    .for_each(|x| canvas.put_pixel(x as u32, y as u32, colour));
            }
        }
    }
    encode(&canvas).map_or_else(|| picture.clone(), Jpeg::from)
}

/// This encoder takes a fifth of the time of the one in `image`.
fn encode(canvas: &RgbImage) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let (width, height) = (canvas.width().try_into(), canvas.height().try_into());
    Encoder::new(&mut bytes, QUALITY)
        .encode(canvas, width.ok()?, height.ok()?, ColorType::Rgb)
        .ok()?;
    Some(bytes)
}
