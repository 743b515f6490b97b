//! What a reading gives.

use rust_decimal::Decimal;

use super::documents::Document;
use super::{Exhibit, Observation};
use crate::browser::{Element, Hindrance};
use crate::text::excerpt;

#[derive(Clone)]
pub struct Value {
    /// As it is written; for a number, only its digits.
    pub text: String,
    pub form: Form,
    pub exhibit: Exhibit,
    /// The part of the page that was read, if not all of it.
    pub place: Option<Element>,
    /// What keeps a person from reading it.
    pub hindrance: Option<Hindrance>,
}

#[derive(Clone)]
pub enum Form {
    /// What a person reads, in which words match whole.
    Words,
    /// An address or header, in which any part matches.
    Characters,
    Number(Decimal),
    Document(std::sync::Arc<Document>),
}

impl Value {
    pub fn new(text: impl Into<String>, form: Form) -> Self {
        Self {
            text: text.into(),
            form,
            exhibit: Exhibit::Page,
            place: None,
            hindrance: None,
        }
    }

    pub fn words(text: impl Into<String>) -> Self {
        Self::new(text, Form::Words)
    }

    pub fn number(number: Decimal) -> Self {
        Self::new(number.to_string(), Form::Number(number))
    }

    pub fn shown_by(self, exhibit: Exhibit) -> Self {
        Self { exhibit, ..self }
    }

    /// For what no page shows: a card with the heading, and the value below it.
    pub fn on_a_card(self, heading: impl Into<String>) -> Self {
        const LONGEST_CARD: usize = 3000;
        let text = match self.text.trim() {
            "" => "(empty)".to_owned(),
            text => text.chars().take(LONGEST_CARD).collect(),
        };
        self.shown_by(Exhibit::Card(heading.into(), text))
    }

    /// It is what this place says or holds, which is marked.
    pub fn of_place(self, place: Option<Element>) -> Self {
        Self {
            exhibit: Exhibit::Elements(place.iter().cloned().collect()),
            place,
            ..self
        }
    }

    /// The observation, with this value's exhibit and place.
    pub fn showing(&self, observation: Observation) -> Observation {
        Observation {
            place: self.place.clone(),
            ..observation.shown_by(self.exhibit.clone())
        }
    }

    pub fn as_number(&self) -> Option<Decimal> {
        match self.form {
            Form::Number(number) => Some(number),
            _ => None,
        }
    }

    /// A number is written so that it reads back as the same number.
    pub fn on_one_line(self) -> Self {
        let text = match self.form {
            Form::Number(number) => number.to_string(),
            _ => excerpt(&self.text, usize::MAX),
        };
        Self { text, ..self }
    }

    /// For a message.
    pub fn quoted(&self) -> String {
        match self.form {
            Form::Number(number) => number.to_string(),
            _ if self.text.trim().is_empty() => "empty".to_owned(),
            _ => format!("\"{}\"", excerpt(&self.text, 200)),
        }
    }
}
