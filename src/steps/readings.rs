//! What can be read as one value, and what can be said of it. Any reading goes with any predicate.

use super::{Kind, MailFilter, Position, Scope, Target, Term, Text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    TextOf(Target),
    NumberIn(Scope),
    /// `the second number in T`.
    NthNumber {
        position: Position,
        scope: Scope,
    },
    WordAfter {
        words: Text,
        scope: Scope,
    },
    /// `{name}`.
    Placeholder(Text),
    /// `the number of rows in T`; with no target, on the page.
    Count {
        kind: Kind,
        within: Option<Target>,
    },
    Address,
    Path,
    Title,
    Clipboard,
    LinkAddress(Target),
    Email {
        part: MailPart,
        mail: MailFilter,
    },
    FileText(File),
    FileRows(File),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MailPart {
    Code,
    Subject,
    /// The bare address.
    Sender,
    SenderName,
    Header(Text),
    /// The address of the link with this text.
    Link(Text),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum File {
    Download(Text),
    Attachment { name: Text, mail: MailFilter },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    MoreThan,
    LessThan,
    AtLeast,
    AtMost,
}

/// What a reading is compared with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    Text(Text),
    Sum(Vec<Term>),
    Reading(Reading),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Predicate {
    Is(Comparison, Operand),
    IsNot(Operand),
    Contains { text: Text, negated: bool },
    StartsWith(Text),
    EndsWith(Text),
    Digits(usize),
    Characters(usize),
    Empty { negated: bool },
}

impl Comparison {
    pub fn holds<T: Ord>(self, found: T, wanted: T) -> bool {
        match self {
            Self::Equal => found == wanted,
            Self::MoreThan => found > wanted,
            Self::LessThan => found < wanted,
            Self::AtLeast => found >= wanted,
            Self::AtMost => found <= wanted,
        }
    }
}

impl Predicate {
    /// The reading that it compares with, if any.
    pub fn reading(&self) -> Option<&Reading> {
        match self {
            Self::Is(_, Operand::Reading(other)) | Self::IsNot(Operand::Reading(other)) => {
                Some(other)
            }
            _ => None,
        }
    }
}

impl Reading {
    /// Whether it is a whole web address.
    pub fn is_an_address(&self) -> bool {
        matches!(
            self,
            Self::Address
                | Self::LinkAddress(_)
                | Self::Email {
                    part: MailPart::Link(_),
                    ..
                }
        )
    }
}

impl File {
    pub fn name(&self) -> &Text {
        match self {
            Self::Download(name) | Self::Attachment { name, .. } => name,
        }
    }
}
