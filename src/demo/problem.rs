//! Why a request was not carried out, in words for the customer.

use axum::http::StatusCode;

pub type Outcome<T> = Result<T, Problem>;

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// The input breaks a rule.
    #[error("{0}")]
    Refused(String),
    #[error("That room is already booked at that time. Pick another time or room.")]
    SlotTaken,
    #[error("Sign in first")]
    SignedOut,
    #[error("Admins only")]
    AdminsOnly,
    #[error("Booking not found")]
    NoSuchBooking,
    #[error("Page not found")]
    NoSuchPage,
    #[error("This link is no longer valid")]
    DeadLink,
    #[error("Something went wrong on our side")]
    Database(#[from] rusqlite::Error),
}

impl Problem {
    pub fn refused(message: impl Into<String>) -> Self {
        Self::Refused(message.into())
    }

    /// The HTTP status. A database error is logged here, since its message hides the cause.
    pub fn report(&self) -> StatusCode {
        match self {
            Self::Refused(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Self::SlotTaken => StatusCode::CONFLICT,
            Self::SignedOut => StatusCode::UNAUTHORIZED,
            Self::AdminsOnly => StatusCode::FORBIDDEN,
            Self::NoSuchBooking | Self::NoSuchPage => StatusCode::NOT_FOUND,
            Self::DeadLink => StatusCode::GONE,
            Self::Database(error) => {
                tracing::error!("the demo's database failed: {error}");
                StatusCode::INTERNAL_SERVER_ERROR
            }
        }
    }
}

/// Refuses with `message` unless `allowed`.
pub fn require(allowed: bool, message: impl Into<String>) -> Outcome<()> {
    if allowed {
        Ok(())
    } else {
        Err(Problem::refused(message))
    }
}
