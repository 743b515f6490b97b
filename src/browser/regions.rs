//! Parts of a page that need not be one element: columns, labelled values, and runs of rows or items.

use std::sync::Arc;

use super::frame::Frame;
use super::script::regions::{
    Columns, FieldError, HeldBy, LabelledValues, Members, PassageNote, PassageOf, RegionNote,
    Regions, TextHindrance,
};
use super::{Element, Hindrance, Result, Tab};

pub struct Region {
    /// What stands for it in an action or a picture, such as a column's header.
    pub anchor: Element,
    /// Holds all of it, and maybe more.
    pub container: Element,
    /// A column has one for each cell.
    pub passages: Vec<Passage>,
    pub hindrance: Option<Hindrance>,
}

/// One row, cell, item or value.
pub struct Passage {
    /// Those that lie wholly in it. Part of a line may have none.
    pub elements: Vec<Element>,
    /// A line for each block, and a tab between cells.
    pub text: String,
    /// With no text, what its fields hold.
    pub held: String,
    pub is_footer: bool,
    /// It spans its table, as the heading of a group does.
    pub is_aside: bool,
}

impl Passage {
    /// Its text, or else what its fields hold.
    pub fn content(&self) -> &str {
        if self.text.is_empty() {
            &self.held
        } else {
            &self.text
        }
    }
}

impl Region {
    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.passages.iter().flat_map(|passage| &passage.elements)
    }

    /// Those of the elements that lie in it.
    pub async fn keep(&self, mut elements: Vec<Element>) -> Result<Vec<Element>> {
        let frame = &self.container.frame;
        let in_this_frame = |element: &Element| {
            let mut around = std::iter::once(element).chain(element.holders());
            Some(around.find(|each| each.frame.world == frame.world)?.id)
        };
        let ids: Vec<u32> = elements.iter().filter_map(in_this_frame).collect();
        let holders: Vec<u32> = self.elements().map(|element| element.id).collect();
        let (ids, holders) = (&ids, &holders);
        let kept: std::collections::HashSet<u32> = frame
            .ask(HeldBy { ids, holders })
            .await?
            .into_iter()
            .collect();
        elements.retain(|element| in_this_frame(element).is_some_and(|id| kept.contains(&id)));
        Ok(elements)
    }
}

impl Tab {
    pub async fn labelled_values(
        self: &Arc<Self>,
        scope: Option<&Element>,
        label: &str,
    ) -> Result<Vec<Region>> {
        let about = |scope| LabelledValues { scope, label };
        regions(self.ask_everywhere(scope, about).await?).await
    }

    /// In a row, each column has only its cell of that row. Unless `whole`, part of a header will do.
    pub async fn columns(
        self: &Arc<Self>,
        scope: Option<&Element>,
        header: &str,
        whole: bool,
    ) -> Result<Vec<Region>> {
        let about = |scope| Columns {
            scope,
            header,
            whole,
        };
        regions(self.ask_everywhere(scope, about).await?).await
    }

    /// Each thing of a kind, in the order drawn and without header rows. With no kind, what the scope is a run of.
    pub async fn members(
        self: &Arc<Self>,
        scope: Option<&Element>,
        kind: Option<&str>,
    ) -> Result<Vec<Passage>> {
        let about = |scope| Members { scope, kind };
        let mut members = Vec::new();
        for (frame, found) in self.ask_everywhere(scope, about).await? {
            members.extend(passages(&frame, found.passages).await?);
        }
        Ok(members)
    }
}

impl Element {
    pub async fn passage(&self) -> Result<Passage> {
        passage(
            &self.frame,
            self.frame.ask(PassageOf { id: self.id }).await?,
        )
        .await
    }

    /// What keeps a person from reading some of its text.
    pub async fn text_hindrance(&self) -> Result<Option<Hindrance>> {
        match self.frame.ask(TextHindrance { id: self.id }).await? {
            None => self.frame.hindrance().await,
            own => Ok(own),
        }
    }

    /// The inner error says why it cannot be told whether this field has one.
    pub async fn error(&self) -> Result<std::result::Result<Option<Region>, String>> {
        let search = self.frame.ask(FieldError { id: self.id }).await?;
        Ok(match (search.region, search.doubt) {
            (Some(note), _) => Ok(Some(region(&self.frame, note).await?)),
            (None, Some(doubt)) => Err(doubt),
            (None, None) => Ok(None),
        })
    }
}

async fn regions(answers: Vec<(Frame, Regions)>) -> Result<Vec<Region>> {
    let mut regions = Vec::new();
    for (frame, found) in answers {
        for note in found.regions {
            regions.push(region(&frame, note).await?);
        }
    }
    Ok(regions)
}

async fn region(frame: &Frame, note: RegionNote) -> Result<Region> {
    Ok(Region {
        anchor: frame.element(note.anchor),
        container: frame.element(note.container),
        passages: passages(frame, note.passages).await?,
        hindrance: note.hindrance.or(frame.hindrance().await?),
    })
}

async fn passages(frame: &Frame, notes: Vec<PassageNote>) -> Result<Vec<Passage>> {
    let mut passages = Vec::new();
    for note in notes {
        passages.push(passage(frame, note).await?);
    }
    Ok(passages)
}

async fn passage(frame: &Frame, note: PassageNote) -> Result<Passage> {
    let elements: Vec<Element> = note.ids.iter().map(|id| frame.element(*id)).collect();
    let mut text = note.text;
    if note.has_frames {
        let texts = elements.iter().map(|each| frame.tab.text(Some(each)));
        text = futures::future::try_join_all(texts).await?.join("\n");
    }
    Ok(Passage {
        elements,
        text,
        held: note.held,
        is_footer: note.is_footer,
        is_aside: note.is_aside,
    })
}
