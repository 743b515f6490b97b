//! Why a page cannot be taken as whole and finished, so that nothing can be called absent from it.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use super::script::watching::{Flaw, FlawOf};
use super::{Element, Result, Tab};
use crate::basics::lock;

pub enum Doubt {
    /// A request, described.
    Unanswered(String),
    /// A request, and how it failed.
    Failed(String),
    InThePage(Flaw),
}

/// What is said to be absent, or counted.
#[derive(Clone, Copy)]
pub struct Sought<'a> {
    /// Words, which a field may hold.
    pub phrase: Option<&'a str>,
    /// It could be in a row of a list.
    pub may_be_in_a_row: bool,
    pub is_counted_by_row: bool,
}

impl Doubt {
    /// Whether part of the place cannot be read, as against the app not having finished.
    pub fn is_about_wholeness(&self) -> bool {
        match self {
            Self::Unanswered(_) | Self::Failed(_) => false,
            Self::InThePage(Flaw::Loading | Flaw::Busy | Flaw::Timer) => false,
            Self::InThePage(
                Flaw::FailedFrame
                | Flaw::UndrawnRows
                | Flaw::UndrawnColumns
                | Flaw::SplitRow
                | Flaw::InField,
            ) => true,
        }
    }
}

impl Display for Doubt {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Unanswered(request) => return write!(f, "the app had not answered {request}"),
            Self::Failed(account) => return write!(f, "the app did not do its work: {account}"),
            Self::InThePage(Flaw::Loading) => "the page had not finished loading",
            Self::InThePage(Flaw::Busy) => "the page still shows that it is loading",
            Self::InThePage(Flaw::Timer) => "the page had not yet reacted to the last step",
            Self::InThePage(Flaw::FailedFrame) => "a frame there could not be loaded",
            Self::InThePage(Flaw::UndrawnRows) => {
                "a list there draws only some of its rows; filter it first, or name a smaller place"
            }
            Self::InThePage(Flaw::UndrawnColumns) => "the table draws only some of its columns",
            Self::InThePage(Flaw::SplitRow) => {
                "the table draws a row in several parts; name a cell, or the whole table"
            }
            Self::InThePage(Flaw::InField) => {
                "a field there holds those words; name a place without the field"
            }
        })
    }
}

impl Tab {
    /// A write that the last step sent to the app, and whose outcome is not known yet.
    pub fn unanswered_write(&self) -> Option<Doubt> {
        let state = lock(&self.state);
        let mut writes = state.traffic.unanswered_writes();
        let own = writes.find(|request| request.is_the_apps_work())?;
        Some(Doubt::Unanswered(own.describe()))
    }

    /// Work for this page or step that the app has failed, or has not finished.
    pub fn doubt_about_requests(&self) -> Option<Doubt> {
        self.doubt_while_reading(&[])
    }

    fn doubt_while_reading(&self, being_read: &[String]) -> Option<Doubt> {
        let traffic = &lock(&self.state).traffic;
        let failed = traffic
            .failure()
            .map(|account| Doubt::Failed(account.to_owned()));
        let open = (traffic.unanswered_writes().next()).or(traffic.unfinished(being_read));
        failed.or(open.map(|request| Doubt::Unanswered(request.describe())))
    }

    /// The same, or what the place itself shows of being unfinished or only partly there.
    pub async fn doubt_about(
        self: &Arc<Self>,
        place: Option<&Element>,
        sought: Sought<'_>,
    ) -> Result<Option<Doubt>> {
        let request = |scope| FlawOf {
            scope,
            phrase: sought.phrase,
            may_be_in_a_row: sought.may_be_in_a_row,
            is_counted_by_row: sought.is_counted_by_row,
        };
        let (mut flaw, mut being_read) = (None, Vec::new());
        for (_, answer) in self.ask_everywhere(place, request).await? {
            // Another site's frame is a part of the app only where a test names it.
            flaw = flaw.or(answer
                .flaw
                .filter(|_| place.is_some() || !answer.is_foreign));
            being_read.extend(answer.being_read);
        }
        Ok(self
            .doubt_while_reading(&being_read)
            .or(flaw.map(Doubt::InThePage)))
    }

    /// The HTTP status of the page.
    pub fn status(&self) -> Option<u64> {
        let state = lock(&self.state);
        state.statuses.get(&state.loader).copied()
    }
}
