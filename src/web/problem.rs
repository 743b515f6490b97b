//! A refused or failed request, answered as `{"error": "…"}`.

use std::fmt::Display;
use std::path::Path;

use axum::Json;
use axum::extract::rejection::{JsonRejection, QueryRejection};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use crate::config::SettingsError;
use crate::mail::MailError;
use crate::store::{EditError, LoadError, ReadRunError};

pub type Answer<T> = Result<T, Problem>;

#[derive(Debug)]
pub struct Problem {
    status: StatusCode,
    pub message: String,
    /// The message without file name and carets, where it has them.
    plain: Option<String>,
    /// Of the file that is being edited.
    pub line: Option<usize>,
}

impl Problem {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self {
            status,
            message: message.to_string(),
            plain: None,
            line: None,
        }
    }

    /// Why this file cannot be read as a test. The fault may lie in one of its flows.
    pub fn in_file(file: &Path, error: LoadError) -> Self {
        let (line, problem, fix) = match &error {
            LoadError::BadTest(fault) => {
                let ((place, line), (problem, fix)) = (fault.place(), fault.problem_and_fix());
                let flow = place.file_stem().unwrap_or_default().display();
                match place == file {
                    true => (Some(line), problem.to_owned(), fix),
                    false => (
                        None,
                        format!("in line {line} of the shared flow `{flow}`, {problem}"),
                        fix,
                    ),
                }
            }
            LoadError::BadFile { problem, fix, .. } => (None, problem.clone(), fix.as_str()),
            LoadError::NoTests { .. } | LoadError::Several(_) => return error.into(),
        };
        Self {
            plain: Some(format!("{} {}", sentence(&problem), sentence(fix))),
            line,
            ..Self::unusable(&error)
        }
    }

    pub fn in_plain_words(&self) -> &str {
        self.plain.as_deref().unwrap_or(&self.message)
    }

    pub fn missing(message: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn unusable(message: impl Display) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    }

    pub fn conflict(message: impl Display) -> Self {
        Self::new(StatusCode::CONFLICT, message)
    }

    pub fn ours(message: impl Display) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }
}

/// With a capital, a full stop, and quotation marks in place of backticks.
fn sentence(text: &str) -> String {
    let parts = text.split('`').zip([false, true].into_iter().cycle());
    let quoted: String = parts
        .map(|(part, is_quoted)| {
            if is_quoted {
                format!("“{part}”")
            } else {
                part.to_owned()
            }
        })
        .collect();
    let mut letters = quoted.trim_end_matches('.').chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).chain(['.']).collect()
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (
            self.status,
            Json(serde_json::json!({ "error": self.message, "plain": self.in_plain_words() })),
        )
            .into_response()
    }
}

impl From<EditError> for Problem {
    fn from(error: EditError) -> Self {
        match error {
            EditError::BadName(_) | EditError::Settings(_) => Self::unusable(error),
            EditError::Missing(_) => Self::missing(error),
            EditError::Changed(_) => Self::conflict(error),
            EditError::Io(_) => Self::ours(error),
        }
    }
}

impl From<MailError> for Problem {
    fn from(error: MailError) -> Self {
        match error {
            MailError::NoSuchMail(_) | MailError::NoSuchMailbox(_) => Self::missing(error),
            MailError::MailboxName(_) | MailError::Search(_) => Self::unusable(error),
            _ => Self::ours(error),
        }
    }
}

impl From<LoadError> for Problem {
    fn from(error: LoadError) -> Self {
        Self::unusable(error)
    }
}

impl From<SettingsError> for Problem {
    fn from(error: SettingsError) -> Self {
        Self::unusable(error)
    }
}

impl From<ReadRunError> for Problem {
    fn from(error: ReadRunError) -> Self {
        Self::ours(error)
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        Self::ours(error)
    }
}

impl From<JsonRejection> for Problem {
    fn from(rejection: JsonRejection) -> Self {
        Self::new(rejection.status(), rejection.body_text())
    }
}

impl From<QueryRejection> for Problem {
    fn from(rejection: QueryRejection) -> Self {
        Self::new(rejection.status(), rejection.body_text())
    }
}
