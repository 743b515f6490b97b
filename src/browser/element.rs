//! One element of a page, and the questions that our page script answers about it.

use std::sync::Arc;

use super::frame::Frame;
use super::script::acting::{ReachFor, ScrollTo, ThroughFrame};
use super::script::elements::{
    Describe, Described, Facts, HindranceOf, Inspect, Looks, Name, RestraintOf,
};
use super::{Hindrance, Point, Reach, Restraint, Result, Tab};

/// One node: once that is gone, every question gives `Gone`, and never reaches another.
#[derive(Clone)]
pub struct Element {
    pub(super) frame: Frame,
    pub(super) id: u32,
}

impl PartialEq for Element {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.frame.world == other.frame.world
    }
}

/// An element, or one that holds it, with the words that could single it out.
pub struct Level {
    pub element: Element,
    pub kind: Option<String>,
    pub is_control: bool,
    pub names: Vec<Name>,
    pub texts: Vec<String>,
    /// It holds no text but the innermost element's.
    pub says_the_same: bool,
    /// Of a cell that says the same, its column's header.
    pub header: Option<String>,
    /// Of the innermost element, the words that may be its label.
    pub labels: Vec<String>,
    /// Of a row or item, the heading or link that says what it is.
    pub title: Option<String>,
}

/// What input needs of an element, beside being still and uncovered.
#[derive(Clone, Copy, Default)]
pub struct Need {
    pub enabled: bool,
    /// A press will follow, and must not land on anything else.
    pub guarded: bool,
    /// A point from its top left corner, in place of its middle.
    pub offset: Option<Point>,
}

impl Element {
    /// The frames that hold it, innermost first.
    pub(super) fn holders(&self) -> impl Iterator<Item = &Element> {
        std::iter::successors(self.frame.holder.as_deref(), |holder| {
            holder.frame.holder.as_deref()
        })
    }

    pub fn is_in(&self, tab: &Arc<Tab>) -> bool {
        Arc::ptr_eq(&self.frame.tab, tab)
    }

    pub async fn facts(&self) -> Result<Facts> {
        self.frame.ask(Inspect { id: self.id }).await
    }

    /// What keeps a person from seeing any of it, or of a frame that holds it.
    pub async fn hindrance(&self) -> Result<Option<Hindrance>> {
        match self.frame.ask(HindranceOf { id: self.id }).await? {
            None => self.frame.hindrance().await,
            own => Ok(own),
        }
    }

    /// What keeps a person from using it, or a frame that holds it.
    pub async fn restraint(&self) -> Result<Option<Restraint>> {
        for element in std::iter::once(self)
            .chain(self.holders())
            .collect::<Vec<_>>()
        {
            if let Some(restraint) = element.frame.ask(RestraintOf { id: element.id }).await? {
                return Ok(Some(restraint));
            }
        }
        Ok(None)
    }

    /// Its colours and sizes in words, and whether it is clipped or overlapped.
    pub async fn looks(&self) -> Result<String> {
        self.frame.ask(Looks { id: self.id }).await
    }

    /// The element and those that hold it, innermost first.
    pub async fn levels(&self) -> Result<Vec<Level>> {
        let mut levels = Vec::new();
        for element in std::iter::once(self)
            .chain(self.holders())
            .collect::<Vec<_>>()
        {
            for Described {
                id,
                kind,
                is_control,
                names,
                texts,
                says_the_same,
                header,
                labels,
                title,
            } in element.frame.ask(Describe { id: element.id }).await?
            {
                levels.push(Level {
                    element: element.frame.element(id),
                    kind,
                    is_control,
                    names,
                    texts,
                    says_the_same,
                    header,
                    labels,
                    title,
                });
            }
        }
        Ok(levels)
    }

    /// Scrolls it into view if need be, and gives a point in the tab where input would land on it.
    pub async fn reach(&self, need: Need) -> Result<Reach> {
        let reach = self.reach_once(need, false).await?;
        // An element may be in its frame's view while the frame is not in the tab's.
        if matches!(reach, Reach::Obstacle(_)) && self.frame.holder.is_some() {
            return self.reach_once(need, true).await;
        }
        Ok(reach)
    }

    async fn reach_once(
        &self,
        Need {
            enabled,
            guarded,
            offset,
        }: Need,
        centred: bool,
    ) -> Result<Reach> {
        let request = ReachFor {
            id: self.id,
            enabled,
            guarded,
            offset,
            centred,
        };
        let mut reach = self.frame.ask(request).await?;
        for holder in self.holders().collect::<Vec<_>>() {
            let Reach::Point(point) = reach else { break };
            reach = holder
                .frame
                .ask(ThroughFrame {
                    id: holder.id,
                    point,
                })
                .await?;
        }
        Ok(reach)
    }

    pub async fn scroll_into_view(&self) -> Result<()> {
        self.frame.ask(ScrollTo { id: self.id }).await
    }
}
