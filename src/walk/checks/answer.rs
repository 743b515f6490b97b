//! The three answers of a reading, and the one place where a check's negation is applied.

use crate::browser::{Element, Hindrance, Jpeg};
use crate::walk::Stop;
use crate::walk::mailboxes::CountTaken;
use crate::walk::probes::ProbeResult;

/// What a reading says of the thing that a check is about, with any negation left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Found,
    Absent,
    Unknown(Cause),
}

/// Why a reading cannot tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The place to look in is not there.
    PlaceMissing,
    /// It is drawn, but a person could not read it.
    Unreadable,
    /// The page or response is an error.
    Broken,
    /// Several things fit, or the question does not suit what is there.
    Ambiguous,
    /// The app is still at work, or failed at it.
    Unfinished,
    /// Only part of the place could be read.
    Incomplete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    False,
    Undecided,
    True,
}

impl Answer {
    /// What is unknown never holds, either way. Where the app is plainly wrong, the check is false.
    pub fn truth(self, negated: bool) -> Truth {
        match self {
            Self::Found if !negated => Truth::True,
            Self::Absent if negated => Truth::True,
            Self::Found | Self::Absent => Truth::False,
            Self::Unknown(Cause::PlaceMissing | Cause::Unreadable | Cause::Broken) => Truth::False,
            Self::Unknown(Cause::Ambiguous | Cause::Unfinished | Cause::Incomplete) => {
                Truth::Undecided
            }
        }
    }
}

/// Where the evidence can be seen.
#[derive(Clone, Default)]
pub enum Exhibit {
    #[default]
    Page,
    Elements(Vec<Element>),
    /// A mail, and the phrase to mark in it.
    Mail(usize, Option<String>),
    /// Something that has gone since.
    Picture(Jpeg),
    /// A heading and a text, for what no page shows.
    Card(String, String),
    Probe(ProbeResult),
}

#[derive(Clone)]
pub struct Observation {
    pub answer: Answer,
    /// What was there, in words that can follow "but".
    pub seen: String,
    pub exhibit: Exhibit,
    /// The part of the page that was read, if not all of it.
    pub place: Option<Element>,
    /// Waiting cannot change it.
    pub is_final: bool,
    /// A count of mails, to be looked at again when the test ends.
    pub count: Option<CountTaken>,
}

impl Observation {
    fn with(answer: Answer, seen: impl Into<String>) -> Self {
        Self {
            answer,
            seen: seen.into(),
            exhibit: Exhibit::Page,
            place: None,
            is_final: false,
            count: None,
        }
    }

    pub fn found(seen: impl Into<String>) -> Self {
        Self::with(Answer::Found, seen)
    }

    pub fn absent(seen: impl Into<String>) -> Self {
        Self::with(Answer::Absent, seen)
    }

    pub fn found_if(is_found: bool, seen: impl Into<String>) -> Self {
        if is_found {
            Self::found(seen)
        } else {
            Self::absent(seen)
        }
    }

    pub fn unknown(cause: Cause, seen: impl Into<String>) -> Self {
        Self::with(Answer::Unknown(cause), seen)
    }

    /// What is drawn but cannot be read is neither shown nor absent.
    pub fn hindered(hindrance: Hindrance, elements: Vec<Element>) -> Self {
        let why = match hindrance {
            Hindrance::Blurred => "it is blurred",
            Hindrance::CutOff => "it is cut off",
            Hindrance::Covered => "something covers it",
        };
        Self::unknown(Cause::Unreadable, format!("it is there, but {why}")).at(elements)
    }

    pub fn shown_by(self, exhibit: Exhibit) -> Self {
        Self { exhibit, ..self }
    }

    pub fn at(self, elements: impl IntoIterator<Item = Element>) -> Self {
        self.shown_by(Exhibit::Elements(elements.into_iter().collect()))
    }

    /// It is about this place as a whole, which is marked.
    pub fn of_place(self, place: Option<Element>) -> Self {
        Self {
            place: place.clone(),
            ..self.at(place)
        }
    }

    pub fn for_good(self) -> Self {
        Self {
            is_final: true,
            ..self
        }
    }
}

/// A check's truth, and the reading behind it.
#[derive(Clone)]
pub struct Evaluation {
    pub truth: Truth,
    pub observation: Observation,
}

impl Evaluation {
    pub fn holds(&self) -> bool {
        self.truth == Truth::True
    }
}

/// Ends a reading early.
pub enum Early {
    Seen(Box<Observation>),
    Stopped(Stop),
}

impl From<Observation> for Early {
    fn from(observation: Observation) -> Self {
        Self::Seen(Box::new(observation))
    }
}

impl<E: Into<Stop>> From<E> for Early {
    fn from(error: E) -> Self {
        Self::Stopped(error.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_answer_makes_a_check_and_its_negation_true() {
        use Cause::*;
        assert_eq!(Answer::Found.truth(false), Truth::True);
        assert_eq!(Answer::Found.truth(true), Truth::False);
        assert_eq!(Answer::Absent.truth(false), Truth::False);
        assert_eq!(Answer::Absent.truth(true), Truth::True);
        for cause in [
            PlaceMissing,
            Unreadable,
            Broken,
            Ambiguous,
            Unfinished,
            Incomplete,
        ] {
            for negated in [false, true] {
                assert_ne!(Answer::Unknown(cause).truth(negated), Truth::True);
            }
        }
    }
}
