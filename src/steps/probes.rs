//! The actions and checks that look beyond the page: HTTP, programs, TCP and queries.

use super::{Action, Check, Comparison, Source, Term, Text};

pub const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/// One of [`METHODS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Method(pub &'static str);

/// The clauses that may follow a request's address.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RequestOptions {
    pub body: Option<Text>,
    /// Each is `Name: value`.
    pub headers: Vec<Text>,
    pub browser_cookies: bool,
    pub stop_at_redirect: bool,
    pub repeat: Option<Repeat>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repeat {
    pub times: usize,
    pub at_once: bool,
}

/// A query or program of the settings file, with values for its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub name: Text,
    pub values: Vec<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Probe {
    Send {
        method: Method,
        address: Text,
        options: RequestOptions,
    },
    Run(Call),
    Connect(Text),
    /// With `as_line`, CR LF follows the text.
    Transmit {
        text: Text,
        as_line: bool,
    },
    ReadReply,
    ReadQuery(Call),
    CompareFromHere(Call),
}

/// A text that a probe gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    Response,
    Status,
    Field(Text),
    Header(Text),
    Stdout,
    Stderr,
    ExitStatus,
    Reply,
    Rows(Call),
    /// The rows that were not there before.
    NewRows(Call),
    Column(Text, Call),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowChange {
    Added,
    Removed,
    Altered,
}

/// How many of a repeated request's responses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Share {
    Every,
    AtLeastOne,
    Exactly(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProbeCheck {
    Shows {
        output: Output,
        text: Text,
        negated: bool,
    },
    /// Equality with a single term takes text as well as numbers.
    Compares {
        output: Output,
        comparison: Comparison,
        sum: Vec<Term>,
    },
    Missing(Output),
    /// A query's value against the one that it had before.
    Moved {
        output: Output,
        down: bool,
        by: Vec<Term>,
    },
    Statuses {
        share: Share,
        status: Vec<Term>,
    },
    ResponsesAlike,
    FasterThan {
        milliseconds: usize,
    },
    RowCount {
        query: Call,
        count: usize,
    },
    Unchanged(Call),
    /// So many rows changed in this way, and no other row in any way.
    RowsChanged {
        query: Call,
        count: usize,
        change: RowChange,
    },
    Accepts {
        address: Text,
        negated: bool,
    },
}

/// Something outside the page that a step uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource<'a> {
    Request(Method, &'a Text),
    Program(&'a Call),
    Address(&'a Text),
    Query(&'a Call),
}

impl Output {
    pub fn query(&self) -> Option<&Call> {
        match self {
            Self::Rows(query) | Self::NewRows(query) | Self::Column(_, query) => Some(query),
            _ => None,
        }
    }

    pub fn is_of_a_response(&self) -> bool {
        matches!(
            self,
            Self::Response | Self::Status | Self::Field(_) | Self::Header(_)
        )
    }
}

impl Probe {
    /// Whether it may change the app, as against only reading.
    pub fn acts(&self) -> bool {
        matches!(
            self,
            Self::Send { .. } | Self::Run(_) | Self::Connect(_) | Self::Transmit { .. }
        )
    }
}

impl ProbeCheck {
    pub fn output(&self) -> Option<&Output> {
        match self {
            Self::Shows { output, .. }
            | Self::Compares { output, .. }
            | Self::Moved { output, .. }
            | Self::Missing(output) => Some(output),
            _ => None,
        }
    }

    pub fn query(&self) -> Option<&Call> {
        match self {
            Self::RowCount { query, .. }
            | Self::RowsChanged { query, .. }
            | Self::Unchanged(query) => Some(query),
            _ => self.output()?.query(),
        }
    }

    pub fn is_about_a_response(&self) -> bool {
        matches!(
            self,
            Self::Statuses { .. } | Self::ResponsesAlike | Self::FasterThan { .. }
        ) || self.output().is_some_and(Output::is_of_a_response)
    }

    /// Whether looking again could give another answer.
    pub fn can_change(&self) -> bool {
        self.query().is_some()
            || self.output() == Some(&Output::Reply)
            || matches!(self, Self::Accepts { .. })
    }

    pub fn is_absence(&self) -> bool {
        matches!(
            self,
            Self::Shows { negated: true, .. }
                | Self::Missing(_)
                | Self::Unchanged(_)
                | Self::RowCount { count: 0, .. }
                | Self::RowsChanged { count: 0, .. }
                | Self::Accepts { negated: true, .. }
                | Self::Statuses {
                    share: Share::Exactly(0),
                    ..
                }
        )
    }
}

impl Check {
    pub fn resource(&self) -> Option<Resource<'_>> {
        match self.untimed() {
            Self::Probe(ProbeCheck::Accepts { address, .. }) => Some(Resource::Address(address)),
            Self::Probe(check) => check.query().map(Resource::Query),
            _ => None,
        }
    }
}

impl Action {
    /// The action itself, without the conditions around it.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::If { then, .. } => then.innermost(),
            _ => self,
        }
    }

    pub fn resources(&self) -> Vec<Resource<'_>> {
        let own = match self {
            Self::If { check, then } => {
                return check
                    .resource()
                    .into_iter()
                    .chain(then.resources())
                    .collect();
            }
            Self::WaitUntil(check) => check.resource(),
            Self::Remember {
                source: Source::Probe(output),
                ..
            } => output.query().map(Resource::Query),
            Self::Probe(Probe::Send {
                method, address, ..
            }) => Some(Resource::Request(*method, address)),
            Self::Probe(Probe::Run(program)) => Some(Resource::Program(program)),
            Self::Probe(Probe::Connect(address)) => Some(Resource::Address(address)),
            Self::Probe(Probe::ReadQuery(query) | Probe::CompareFromHere(query)) => {
                Some(Resource::Query(query))
            }
            _ => None,
        };
        own.into_iter().collect()
    }
}
