//! Questions about a tab that take in all its frames.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;

use super::frame::Frame;
use super::script::Request;
use super::script::acting::ScrollOn;
use super::script::document::{IsBlank, Title};
use super::script::reading::{
    Around, Count, Entry, Find, FindText, NamesOnOffer, ReadText, WithFrames,
};
use super::script::watching::Version;
use super::{BrowserError, Element, Hindrance, Result, Tab, Wanted};
use crate::basics::lock;

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub kind: Option<&'a str>,
    pub naming: Naming<'a>,
    pub wanted: Wanted,
}

#[derive(Clone, Copy)]
pub enum Naming<'a> {
    Whole(&'a str),
    /// A whole name, else part of one.
    Best(&'a str),
    Holding(&'a str),
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scrolled {
    /// Every box in the scope that scrolls by itself.
    Boxes,
    Page,
}

/// A place where a phrase is drawn.
pub struct Sighting {
    pub holders: Vec<Element>,
    /// The line that it stands in.
    pub line: String,
    pub hindrance: Option<Hindrance>,
}

/// The best matches so far. A lower rank is a better match.
struct Matches {
    rank: u32,
    elements: Vec<Element>,
}

impl Tab {
    /// The frame and element number that a question about `scope` goes to.
    pub(super) async fn start(
        self: &Arc<Self>,
        scope: Option<&Element>,
    ) -> Result<(Frame, Option<u32>)> {
        Ok(match scope {
            Some(element) => (element.frame.clone(), Some(element.id)),
            None => (self.main_frame().await?, None),
        })
    }

    /// Asks the scope and every frame in it, with the request that `about` makes for each.
    pub(super) async fn ask_everywhere<R, T>(
        self: &Arc<Self>,
        scope: Option<&Element>,
        about: impl Fn(Option<u32>) -> R,
    ) -> Result<Vec<(Frame, T)>>
    where
        R: Request<Answer = WithFrames<T>>,
    {
        let mut waiting = vec![self.start(scope).await?];
        let mut answers = Vec::new();
        while let Some((frame, scope)) = waiting.pop() {
            let WithFrames { own, frames } = frame.ask(about(scope)).await?;
            for note in frames.into_iter().rev() {
                waiting.push((frame.enter(note).await?, None));
            }
            answers.push((frame, own));
        }
        Ok(answers)
    }

    /// The displayed elements that match best, in the page's order.
    pub async fn find(
        self: &Arc<Self>,
        scope: Option<&Element>,
        query: Query<'_>,
    ) -> Result<Vec<Element>> {
        let (frame, scope) = self.start(scope).await?;
        Ok(find_in(frame, scope, query).await?.elements)
    }

    pub async fn find_text(
        self: &Arc<Self>,
        scope: Option<&Element>,
        phrase: &str,
    ) -> Result<Option<Sighting>> {
        let answers = self
            .ask_everywhere(scope, |scope| FindText { scope, phrase })
            .await?;
        let mut hindered = None;
        for (frame, answer) in answers {
            let Some(found) = answer.found else {
                continue;
            };
            let sighting = Sighting {
                holders: found.holders.iter().map(|id| frame.element(*id)).collect(),
                line: found.line,
                hindrance: found.hindrance.or(frame.hindrance().await?),
            };
            if sighting.hindrance.is_none() {
                return Ok(Some(sighting));
            }
            hindered.get_or_insert(sighting);
        }
        Ok(hindered)
    }

    /// All the text that can be read, a line for each block.
    pub async fn text(self: &Arc<Self>, scope: Option<&Element>) -> Result<String> {
        self.read(scope, false, None).await
    }

    /// The same, with long lists cut short.
    pub async fn brief_text(self: &Arc<Self>, scope: Option<&Element>) -> Result<String> {
        self.read(scope, true, None).await
    }

    /// The same, without the parts of long lists where `phrase` cannot be.
    pub async fn text_near(
        self: &Arc<Self>,
        scope: Option<&Element>,
        phrase: &str,
    ) -> Result<String> {
        self.read(scope, false, Some(phrase)).await
    }

    async fn read(
        self: &Arc<Self>,
        scope: Option<&Element>,
        brief: bool,
        near: Option<&str>,
    ) -> Result<String> {
        let answers = self
            .ask_everywhere(scope, |scope| ReadText { scope, brief, near })
            .await?;
        let texts: Vec<&str> = answers
            .iter()
            .map(|(_, answer)| answer.text.as_str())
            .filter(|text| !text.is_empty())
            .collect();
        Ok(texts.join("\n"))
    }

    pub async fn count(self: &Arc<Self>, scope: Option<&Element>, kind: &str) -> Result<usize> {
        let answers = self
            .ask_everywhere(scope, |scope| Count { scope, kind })
            .await?;
        let count = answers.iter().map(|(_, answer)| answer.count).sum();
        match answers.into_iter().find_map(|(_, answer)| answer.lookalike) {
            Some(lookalike) if count == 0 => Err(BrowserError::Uncountable {
                kind: kind.to_owned(),
                lookalike,
            }),
            _ => Ok(count),
        }
    }

    /// The names of what is there, to offer when a target matches nothing.
    pub async fn names(
        self: &Arc<Self>,
        scope: Option<&Element>,
        kind: Option<&str>,
    ) -> Result<Vec<String>> {
        let (frame, scope) = self.start(scope).await?;
        frame.ask(NamesOnOffer { scope, kind }).await
    }

    pub async fn title(self: &Arc<Self>) -> Result<String> {
        self.main_frame().await?.ask(Title {}).await
    }

    /// Why nothing can be called absent from this page, if so.
    pub async fn breakage(self: &Arc<Self>) -> Result<Option<String>> {
        {
            let state = lock(&self.state);
            if let Some(status) = state
                .statuses
                .get(&state.loader)
                .filter(|status| **status >= 500)
            {
                return Ok(Some(format!("the page is a server error ({status})")));
            }
            if state.unreachable {
                return Ok(Some(format!("{} could not be loaded", state.address)));
            }
        }
        let blank = self.main_frame().await?.ask(IsBlank {}).await?;
        Ok(blank.then(|| "the page is blank".to_owned()))
    }

    /// A value that differs whenever any of the tab's documents has changed.
    pub async fn version(self: &Arc<Self>) -> Result<Vec<(Arc<str>, u64)>> {
        let mut versions = Vec::new();
        for frame in self.all_frames() {
            versions.push((frame.world.unique.clone(), frame.ask(Version {}).await?));
        }
        versions.sort();
        Ok(versions)
    }

    /// Moves on by a screen, or back to the start. False if nothing moved.
    pub async fn scroll_on(
        self: &Arc<Self>,
        scope: Option<&Element>,
        what: Scrolled,
        restart: bool,
    ) -> Result<bool> {
        let (frame, scope) = self.start(scope).await?;
        let page = what == Scrolled::Page;
        lock(&self.state).traffic.input_sent();
        frame
            .ask(ScrollOn {
                scope,
                page,
                restart,
            })
            .await
    }
}

fn find_in(frame: Frame, scope: Option<u32>, query: Query<'_>) -> BoxFuture<'_, Result<Matches>> {
    async move {
        let (name, holding) = match query.naming {
            Naming::Whole(name) | Naming::Best(name) => (Some(name), None),
            Naming::Holding(text) => (None, Some(text)),
            Naming::Any => (None, None),
        };
        let whole = matches!(query.naming, Naming::Whole(_));
        let Query { kind, wanted, .. } = query;
        let answer = frame
            .ask(Find {
                scope,
                kind,
                name,
                holding,
                whole,
                wanted,
            })
            .await?;
        let mut best = Matches {
            rank: u32::MAX,
            elements: Vec::new(),
        };
        for entry in answer.entries {
            let found = match entry {
                Entry::Id(id) => Matches {
                    rank: answer.rank,
                    elements: vec![frame.element(id)],
                },
                Entry::Frame(note) => {
                    let holder = frame.element(note.id);
                    let mut found = find_in(frame.enter(note).await?, None, query).await?;
                    // The text may be in the frame, and what holds it outside.
                    if let (Some(text), true) = (holding, found.elements.is_empty())
                        && frame.tab.find_text(Some(&holder), text).await?.is_some()
                    {
                        let around = frame
                            .ask(Around {
                                scope,
                                frame: holder.id,
                                kind,
                            })
                            .await?;
                        found = Matches {
                            rank: 0,
                            elements: around.map(|id| frame.element(id)).into_iter().collect(),
                        };
                        found
                            .elements
                            .retain(|element| !best.elements.contains(element));
                    }
                    found
                }
            };
            if found.rank == best.rank {
                best.elements.extend(found.elements);
            } else if found.rank < best.rank && !found.elements.is_empty() {
                best = found;
            }
        }
        Ok(best)
    }
    .boxed()
}
