//! Why a request is refused, before it is put in one provider's shape.

use axum::http::StatusCode;

use crate::basics::shorten;

const QUOTED_LETTERS: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Not JSON, or not a form.
    Unreadable,
    Missing,
    Address,
    Attachment,
    Invalid,
    TooMany,
    TooLarge,
    NotStored,
}

#[derive(Debug)]
pub struct Refusal {
    pub fault: Fault,
    /// As the provider spells it; empty if no one field is at fault.
    pub field: &'static str,
    pub message: String,
    /// A status and a code that only one provider has.
    pub particular: Option<(StatusCode, &'static str)>,
}

impl Refusal {
    pub fn new(fault: Fault, field: &'static str, message: impl Into<String>) -> Self {
        Self {
            fault,
            field,
            message: message.into(),
            particular: None,
        }
    }

    pub fn missing(field: &'static str) -> Self {
        Self::new(Fault::Missing, field, format!("Missing `{field}` field."))
    }

    pub fn about(fault: Fault, field: &'static str, value: &str, problem: &str) -> Self {
        let value = shorten(value, QUOTED_LETTERS);
        let message = format!("Invalid `{field}` field: {value:?} {problem}.");
        Self::new(fault, field, message)
    }

    pub fn too_many(things: &str, most: usize) -> Self {
        let message = format!("there were more than {most} {things}");
        Self::new(Fault::TooMany, "", message)
    }

    pub fn too_large(thing: &str, most_bytes: usize) -> Self {
        let message = format!("{thing} was larger than {most_bytes} bytes");
        Self::new(Fault::TooLarge, "", message)
    }

    pub fn coded(self, status: StatusCode, code: &'static str) -> Self {
        Self {
            particular: Some((status, code)),
            ..self
        }
    }

    /// `usual` is the provider's status for a request that breaks its rules.
    pub fn status(&self, usual: StatusCode) -> StatusCode {
        match (self.particular, self.fault) {
            (Some((status, _)), _) => status,
            (None, Fault::TooLarge) => StatusCode::PAYLOAD_TOO_LARGE,
            (None, Fault::NotStored) => StatusCode::INTERNAL_SERVER_ERROR,
            (None, _) => usual,
        }
    }

    pub fn code(&self, usual: &'static str) -> &'static str {
        self.particular.map_or(usual, |(_, code)| code)
    }
}
