//! What each check and action is, for the rules that hold for many of them. No `nature` has a catch-all.

use std::time::Duration;

use super::{
    Action, Check, Comparison, Expected, File, MailCount, MailFact, Method, Naming, Operand,
    Predicate, Probe, ProbeCheck, Reading, Scope, Source, State, Target, Text,
};

/// Where a check looks. One that looks in two places goes by the first of them here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Medium {
    Page,
    /// What the browser keeps beside the page's content: its address, downloads and errors.
    Browser,
    Mail,
    Probe,
    /// Only at what the test has remembered.
    Values,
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
    /// It counts what happens, so `within 5 seconds` is a time to sit out, and no time-out.
    pub counts_events: bool,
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
            counts_events: false,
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

    fn of_events(self) -> Self {
        Self {
            counts_events: true,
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
        use Claim::{Absence, Completeness, Presence, State as InState};
        use Medium::{Browser, Mail, Page};

        match self {
            Self::Shows {
                scope,
                expected,
                negated,
            } => nature_of_showing(scope.medium(), Presence, expected).negated_if(*negated),
            Self::Is { target, state } => {
                let claim = match state {
                    State::Visible => Presence,
                    _ => InState,
                };
                CheckNature::new(Page, claim, target.words()).negated_if(*state == State::Gone)
            }
            Self::HasValue { value, .. } => CheckNature::new(Page, InState, [value]),
            Self::Count {
                comparison, count, ..
            } => match comparison {
                Comparison::AtLeast | Comparison::MoreThan => CheckNature {
                    count: Some(*count),
                    ..CheckNature::new(Page, InState, [])
                },
                Comparison::Equal | Comparison::AtMost | Comparison::LessThan => {
                    CheckNature::new(Page, InState, []).counting(*count)
                }
            },
            Self::Compare { reading, predicate } => nature_of_comparing(reading, predicate),
            Self::Every {
                expected, negated, ..
            } => nature_of_showing(Page, Completeness, expected).negated_if(*negated),
            Self::Sorted { .. } => CheckNature::new(Page, Completeness, []).beyond_rewording(),
            Self::DialogSays(text) | Self::Announced(text) => {
                CheckNature::new(Page, Presence, [text])
            }
            Self::Email { fact, .. } => match fact {
                MailFact::CopiedTo(text) | MailFact::HasAttachment(text) => {
                    CheckNature::new(Mail, Presence, [text])
                }
                MailFact::LinksLeadToTheApp => {
                    CheckNature::new(Mail, InState, []).beyond_rewording()
                }
            },
            Self::NoEmailToAnyone => CheckNature::new(Mail, Presence, [])
                .counting(0)
                .of_events()
                .beyond_rewording(),
            Self::Within { check, .. } => check.nature(),
            Self::NoRequestFailed | Self::NoScriptFailed => CheckNature::new(Browser, Presence, [])
                .negated_if(true)
                .of_events()
                .beyond_rewording(),
            Self::Looks { .. } => CheckNature::new(Page, InState, []),
            Self::EmailArrives { count, mail, .. } => {
                let nature = CheckNature::new(Mail, Presence, &mail.subject);
                match count {
                    MailCount::AtLeastOne => nature,
                    MailCount::Exactly(count) => nature.counting(*count).of_events(),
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

    /// The check itself, without the time that it is given.
    pub fn untimed(&self) -> &Self {
        match self {
            Self::Within { check, .. } => check,
            _ => self,
        }
    }

    pub fn untimed_mut(&mut self) -> &mut Self {
        match self {
            Self::Within { check, .. } => check,
            _ => self,
        }
    }

    /// What `within` gives it.
    pub fn time_given(&self) -> Option<Duration> {
        match self {
            Self::Within { seconds, .. } => Some(Duration::from_secs(*seconds as u64)),
            _ => None,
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

impl Reading {
    fn medium(&self) -> Medium {
        match self {
            Self::TextOf(_) | Self::Count { .. } | Self::LinkAddress(_) => Medium::Page,
            Self::NumberIn(scope)
            | Self::NthNumber { scope, .. }
            | Self::WordAfter { scope, .. } => scope.medium(),
            Self::Placeholder(_) => Medium::Values,
            Self::Address | Self::Path | Self::Title | Self::Clipboard => Medium::Browser,
            Self::Email { .. } => Medium::Mail,
            Self::FileText(file) | Self::FileRows(file) => match file {
                File::Download(_) => Medium::Browser,
                File::Attachment { .. } => Medium::Mail,
            },
        }
    }
}

fn nature_of_comparing<'a>(reading: &'a Reading, predicate: &'a Predicate) -> CheckNature<'a> {
    let other = predicate.reading();
    let medium = other.map_or(reading.medium(), |other| {
        other.medium().min(reading.medium())
    });
    let is_a_count = |reading: &Reading| matches!(reading, Reading::Count { .. });
    let claim = match (reading, predicate) {
        _ if other.is_some_and(is_a_count) => Claim::Completeness,
        // More rows than were seen would not make these false.
        (_, Predicate::Is(Comparison::AtLeast | Comparison::MoreThan, _)) => Claim::State,
        _ if is_a_count(reading) => Claim::Completeness,
        _ if other.is_some() => Claim::State,
        (Reading::Title, Predicate::Is(..)) | (_, Predicate::Contains { .. }) => Claim::Presence,
        _ => Claim::State,
    };
    let file = match reading {
        Reading::FileText(file) | Reading::FileRows(file) => Some(file.name()),
        _ => None,
    };
    let nature =
        |expects: Vec<&'a Text>| CheckNature::new(medium, claim, file.into_iter().chain(expects));
    let against = |operand: &'a Operand| match operand {
        Operand::Text(text) => nature(vec![text]),
        Operand::Sum(sum) => nature(sum.iter().map(|term| &term.value).collect()),
        Operand::Reading(_) => nature(Vec::new()).beyond_rewording(),
    };
    match predicate {
        Predicate::Is(_, operand) => against(operand),
        Predicate::IsNot(operand) => against(operand).negated_if(true),
        Predicate::Contains { text, negated } => nature(vec![text]).negated_if(*negated),
        Predicate::StartsWith(text) | Predicate::EndsWith(text) => nature(vec![text]),
        Predicate::Digits(count) | Predicate::Characters(count) => CheckNature {
            count: Some(*count),
            ..nature(Vec::new()).beyond_rewording()
        },
        // It is the text that is found or absent.
        Predicate::Empty { negated } => nature(Vec::new()).negated_if(!negated).beyond_rewording(),
    }
}

fn nature_of_showing(medium: Medium, claim: Claim, expected: &Expected) -> CheckNature<'_> {
    match expected {
        Expected::Text(text) => CheckNature::new(medium, claim, [text]),
        Expected::TodaysDate => CheckNature::new(medium, claim, []).beyond_rewording(),
        Expected::Date(date) => CheckNature::new(medium, claim, [date]).beyond_rewording(),
    }
}

impl Scope {
    fn medium(&self) -> Medium {
        match self {
            Self::Page | Self::Element(_) => Medium::Page,
            Self::Email(_) | Self::PlainText(_) => Medium::Mail,
        }
    }
}

impl Target {
    /// The words that name it.
    pub fn words(&self) -> Option<&Text> {
        match &self.naming {
            Naming::Named(text)
            | Naming::Holding(text)
            | Naming::ValueAfter(text)
            | Naming::Column(text) => Some(text),
            Naming::Any | Naming::Reference(_) | Naming::Error => None,
        }
    }

    /// Whether it may be several elements, or part of one.
    pub fn is_a_region(&self) -> bool {
        match self.naming {
            Naming::ValueAfter(_) | Naming::Column(_) | Naming::Error => true,
            Naming::Named(_) | Naming::Holding(_) | Naming::Any | Naming::Reference(_) => false,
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
            | Self::AllowLocation(_)
            | Self::AnswerPasskeyPrompt { .. }
            | Self::SwitchTab(_)
            | Self::SwitchUser(_)
            | Self::FollowLink { .. } => on_the_page(true),
            Self::Hover(_) | Self::ScrollTo(_) | Self::Scroll { .. } => on_the_page(false),
            Self::OpenEmail(_) | Self::ReopenEmail(_) | Self::Wait { .. } => {
                beside_the_page(false, false)
            }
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

    /// The field that it gives a value.
    pub fn filled_field(&self) -> Option<&Target> {
        match self {
            Self::Type { into: field, .. }
            | Self::Choose { from: field, .. }
            | Self::Clear(field)
            | Self::Tick(field)
            | Self::Untick(field) => Some(field),
            _ => None,
        }
    }
}

impl Source {
    fn needs_a_page(&self) -> bool {
        match self {
            Self::Probe(_) | Self::AuthenticatorCode { .. } => false,
            Self::Reading(reading) => matches!(reading.medium(), Medium::Page | Medium::Browser),
        }
    }
}
