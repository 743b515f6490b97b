//! What each check and action is, for the rules that hold for many of them. No match here has a catch-all.

use super::{
    Action, Check, Comparison, Expected, MailCount, Method, Naming, Probe, ProbeCheck, Scope,
    Source, State, Target, Text,
};

/// Where a check looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Page,
    /// What the browser keeps beside the page's content: its address, downloads and errors.
    Browser,
    Mail,
    Probe,
}

/// What a check says of the place that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// Something is there. It can be waited for.
    Presence,
    /// Something is a certain way, as it may have been before the app had finished.
    State,
    /// There is this and no more, as in a count. It takes the whole, finished place.
    Completeness,
    /// Something is not there, which would also hold where nothing happened.
    Absence,
}

pub struct CheckNature<'a> {
    pub medium: Medium,
    pub claim: Claim,
    /// It holds where its reading is absent, and not where it is found.
    pub negated: bool,
    /// What it expects to find, as against the names that say where to look.
    pub expects: Vec<&'a Text>,
    /// How many it expects.
    pub count: Option<usize>,
    /// It holds none of the app's wording, so a change of wording cannot excuse it.
    pub is_beyond_rewording: bool,
}

impl<'a> CheckNature<'a> {
    fn new(medium: Medium, claim: Claim, expects: impl IntoIterator<Item = &'a Text>) -> Self {
        Self {
            medium,
            claim,
            negated: false,
            expects: expects.into_iter().collect(),
            count: None,
            is_beyond_rewording: false,
        }
    }

    fn negated_if(self, negated: bool) -> Self {
        let claim = if negated { Claim::Absence } else { self.claim };
        Self {
            claim,
            negated,
            ..self
        }
    }

    fn counting(self, count: usize) -> Self {
        let claim = match count {
            0 => Claim::Absence,
            _ => Claim::Completeness,
        };
        Self {
            claim,
            count: Some(count),
            ..self
        }
    }

    fn beyond_rewording(self) -> Self {
        Self {
            is_beyond_rewording: true,
            ..self
        }
    }
}

impl Check {
    pub fn nature(&self) -> CheckNature<'_> {
        use Claim::{Absence, Presence, State as InState};
        use Medium::{Browser, Mail, Page};

        match self {
            Self::Shows {
                scope,
                expected: Expected::Text(text),
                negated,
            } => CheckNature::new(scope.medium(), Presence, [text]).negated_if(*negated),
            Self::Shows {
                scope,
                expected: Expected::TodaysDate,
                negated,
            } => CheckNature::new(scope.medium(), Presence, [])
                .negated_if(*negated)
                .beyond_rewording(),
            Self::Is { target, state } => {
                let claim = match state {
                    State::Visible => Presence,
                    _ => InState,
                };
                CheckNature::new(Page, claim, target.words()).negated_if(*state == State::Gone)
            }
            Self::HasValue { value, .. } => CheckNature::new(Page, InState, [value]),
            Self::Count { count, .. } => CheckNature::new(Page, InState, []).counting(*count),
            Self::Number { scope, sum, .. } => {
                CheckNature::new(scope.medium(), InState, sum.iter().map(|term| &term.value))
            }
            Self::AddressContains { text, negated } => {
                CheckNature::new(Browser, Presence, [text]).negated_if(*negated)
            }
            Self::TitleIs(text) => CheckNature::new(Browser, Presence, [text]),
            Self::DialogSays(text) | Self::Announced(text) => {
                CheckNature::new(Page, Presence, [text])
            }
            Self::DownloadContains { name, text } => {
                CheckNature::new(Browser, Presence, [name, text])
            }
            Self::NoRequestFailed | Self::NoScriptFailed => CheckNature::new(Browser, Presence, [])
                .negated_if(true)
                .beyond_rewording(),
            Self::Looks { .. } => CheckNature::new(Page, InState, []),
            Self::EmailArrives { count, mail, .. } => {
                let nature = CheckNature::new(Mail, Presence, &mail.subject);
                match count {
                    MailCount::AtLeastOne => nature,
                    MailCount::Exactly(count) => nature.counting(*count),
                }
            }
            Self::Probe(check) => {
                let claim = if check.is_absence() { Absence } else { InState };
                CheckNature::new(Medium::Probe, claim, self.texts())
                    .negated_if(check.is_negated())
                    .beyond_rewording()
            }
        }
    }

    pub fn is_absence(&self) -> bool {
        self.nature().claim == Claim::Absence
    }

    pub fn needs_a_page(&self) -> bool {
        matches!(self.nature().medium, Medium::Page | Medium::Browser)
    }
}

impl ProbeCheck {
    fn is_negated(&self) -> bool {
        match self {
            Self::Shows { negated, .. } | Self::Accepts { negated, .. } => *negated,
            Self::Missing(_) => true,
            Self::Compares { .. }
            | Self::Moved { .. }
            | Self::Statuses { .. }
            | Self::ResponsesAlike
            | Self::FasterThan { .. }
            | Self::RowCount { .. }
            | Self::Unchanged(_)
            | Self::RowsChanged { .. } => false,
        }
    }
}

impl Comparison {
    pub fn holds<T: Ord>(self, found: T, wanted: T) -> bool {
        match self {
            Self::Equal => found == wanted,
            Self::MoreThan => found > wanted,
            Self::LessThan => found < wanted,
        }
    }
}

impl Scope {
    fn medium(&self) -> Medium {
        match self {
            Self::Page | Self::Element(_) => Medium::Page,
            Self::Email(_) => Medium::Mail,
        }
    }
}

impl Target {
    /// The words that name it.
    pub fn words(&self) -> Option<&Text> {
        match &self.naming {
            Naming::Named(text) | Naming::Holding(text) => Some(text),
            Naming::Any | Naming::Reference(_) => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct ActionNature {
    pub needs_a_page: bool,
    /// It gives the page input, and so starts a new "last step".
    pub uses_the_page: bool,
    /// It may change what the app holds or shows, as against only looking.
    pub changes_things: bool,
}

impl Action {
    pub fn nature(&self) -> ActionNature {
        let on_the_page = |changes_things| ActionNature {
            needs_a_page: true,
            uses_the_page: true,
            changes_things,
        };
        let beside_the_page = |needs_a_page, changes_things| ActionNature {
            needs_a_page,
            uses_the_page: false,
            changes_things,
        };
        match self {
            Self::Open(_)
            | Self::GoBack
            | Self::Reload
            | Self::Click(_)
            | Self::DoubleClick(_)
            | Self::RightClick(_)
            | Self::ClickAt { .. }
            | Self::Drag { .. }
            | Self::DragBy { .. }
            | Self::Type { .. }
            | Self::Clear(_)
            | Self::Press(_)
            | Self::Choose { .. }
            | Self::Tick(_)
            | Self::Untick(_)
            | Self::Upload { .. }
            | Self::AcceptDialog
            | Self::DismissDialog
            | Self::AnswerDialog(_)
            | Self::SwitchTab(_)
            | Self::SwitchUser(_)
            | Self::FollowLink { .. } => on_the_page(true),
            Self::Hover(_) | Self::ScrollTo(_) | Self::Scroll { .. } => on_the_page(false),
            Self::OpenEmail(_) | Self::ReopenEmail(_) => beside_the_page(false, false),
            Self::Remember { source, .. } => beside_the_page(source.needs_a_page(), false),
            Self::WaitUntil(check) => beside_the_page(check.needs_a_page(), false),
            Self::If { check, then } => {
                beside_the_page(check.needs_a_page() || then.needs_a_page(), true)
            }
            Self::Probe(probe) => match probe {
                Probe::Send {
                    method, options, ..
                } => beside_the_page(
                    options.browser_cookies,
                    !matches!(method, Method("GET" | "HEAD")),
                ),
                Probe::ReadQuery(_) | Probe::ReadReply => beside_the_page(false, false),
                Probe::Run(_)
                | Probe::Connect(_)
                | Probe::Transmit { .. }
                | Probe::CompareFromHere(_) => beside_the_page(false, true),
            },
        }
    }

    pub fn needs_a_page(&self) -> bool {
        self.nature().needs_a_page
    }
}

impl Source {
    fn needs_a_page(&self) -> bool {
        match self {
            Self::Probe(_) | Self::EmailCode(_) | Self::AuthenticatorCode { .. } => false,
            Self::NumberIn(scope) | Self::WordAfter { scope, .. } => scope.medium() == Medium::Page,
            Self::TextOf(_) | Self::Address => true,
        }
    }
}
