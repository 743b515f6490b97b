//! Clicking, hovering and dragging.

use super::{Actions, Located};
use crate::browser::{Element, Landing, Need, Obstacle, Patience, Point, Press, Reach};
use crate::steps::Target;
use crate::walk::Stop;

pub(super) const CLICKABLE: Need = Need {
    enabled: true,
    guarded: true,
    offset: None,
};

pub(super) const USABLE: Need = Need {
    enabled: true,
    guarded: false,
    offset: None,
};

impl Actions<'_> {
    /// `offset` is a point from the target's top left corner, in place of its middle.
    pub async fn click(
        &mut self,
        target: &Target,
        press: Press,
        offset: Option<Point>,
    ) -> Result<(), Stop> {
        let need = Need {
            offset,
            ..CLICKABLE
        };
        self.press(target, need, press).await.map(drop)
    }

    pub(super) async fn press(
        &mut self,
        target: &Target,
        need: Need,
        press: Press,
    ) -> Result<Element, Stop> {
        self.press_from(None, target, need, press).await
    }

    pub(super) async fn press_from(
        &mut self,
        mut found: Option<Element>,
        target: &Target,
        need: Need,
        press: Press,
    ) -> Result<Element, Stop> {
        let retry = &mut self.page.setup.retry();
        loop {
            let (element, point) = self
                .locator()
                .await_reach_from(found.take(), target, need, retry)
                .await?;
            self.note_flaw(&element).await;
            match element.press(point, press).await? {
                Landing::Landed => return Ok(element),
                Landing::Missed => {}
                Landing::Undone => {
                    self.page.settle(Patience::Brief).await?;
                    // Leaving the field may have done the button's work, as in an editor that saves on blur.
                    if !matches!(self.locator().locate(target).await?, Located::One(_)) {
                        self.log
                            .remark("it went away as the field was left, before the click");
                        return Ok(element);
                    }
                }
            }
            if !retry.again().await {
                let missed = Obstacle::Moving.because("something else moves under the pointer");
                return Err(self.obstructed(target, missed));
            }
        }
    }

    pub(super) async fn note_flaw(&mut self, element: &Element) {
        let Ok(facts) = element.facts().await else {
            return;
        };
        if let Some(flaw) = facts.flaw {
            self.log.note_flaw(format!("{} {flaw}", facts.label));
        }
    }

    async fn point_on(&self, target: &Target) -> Result<(Element, Point), Stop> {
        let retry = &mut self.page.setup.retry();
        self.locator()
            .await_reach(target, Need::default(), retry)
            .await
    }

    pub async fn hover(&self, target: &Target) -> Result<(), Stop> {
        let (element, point) = self.point_on(target).await?;
        Ok(element.hover(point).await?)
    }

    pub async fn drag_by(&self, target: &Target, by: Point) -> Result<(), Stop> {
        let (_, from) = self.point_on(target).await?;
        let to = Point {
            x: from.x + by.x,
            y: from.y + by.y,
        };
        let tab = self.page.tab()?;
        tab.pick_up(from).await?;
        Ok(tab.drop_at(from, to).await?)
    }

    pub async fn drag(&self, from: &Target, to: &Target) -> Result<(), Stop> {
        let retry = &mut self.page.setup.retry();
        let destination = self.locator().await_element(to, retry).await?;
        let (_, start) = self
            .locator()
            .await_reach(from, Need::default(), retry)
            .await?;
        let tab = self.page.tab()?;
        tab.pick_up(start).await?;
        // What is being carried may itself lie over the destination.
        let end = match destination.reach(Need::default()).await? {
            Reach::Point(point) => point,
            Reach::Obstacle(_) => destination.mark(true).await?.middle(),
        };
        // Lists that are sorted by dragging make room only once the pointer has passed an item's middle.
        let past = |from: f64, to: f64| {
            if (to - from).abs() < 10.0 {
                to
            } else {
                to + 3.0 * (to - from).signum()
            }
        };
        Ok(tab
            .drop_at(
                start,
                Point {
                    x: past(start.x, end.x),
                    y: past(start.y, end.y),
                },
            )
            .await?)
    }
}
