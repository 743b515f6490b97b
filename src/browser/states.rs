//! Whether an element is focused, selected, expanded or on the screen.

use super::frame::Frame;
use super::script::regions::{IsInView, ScrollAround, ScrollBack, ScrollOffset, States, StatesOf};
use super::{Element, Result};

/// How far everything around an element was scrolled.
pub struct ScrollPosition(Vec<(Frame, Vec<ScrollOffset>)>);

impl Element {
    pub async fn states(&self) -> Result<States> {
        self.frame.ask(StatesOf { id: self.id }).await
    }

    pub async fn is_in_view(&self) -> Result<bool> {
        self.frame.ask(IsInView { id: self.id }).await
    }

    pub async fn scroll_position(&self) -> Result<ScrollPosition> {
        let mut frames = Vec::new();
        for element in std::iter::once(self).chain(self.holders()) {
            let offsets = element.frame.ask(ScrollAround { id: element.id }).await?;
            frames.push((element.frame.clone(), offsets));
        }
        Ok(ScrollPosition(frames))
    }
}

impl ScrollPosition {
    pub async fn restore(&self) -> Result<()> {
        for (frame, offsets) in &self.0 {
            frame.ask(ScrollBack { offsets }).await?;
        }
        Ok(())
    }
}
