//! Why a line is not an exact step.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message} (column {column})")]
pub struct SyntaxError {
    /// In characters, counted from 1.
    pub column: usize,
    pub message: String,
}

impl SyntaxError {
    pub(super) fn at(line: &str, offset: usize, message: impl Into<String>) -> Self {
        Self {
            column: line[..offset].chars().count() + 1,
            message: message.into(),
        }
    }
}
