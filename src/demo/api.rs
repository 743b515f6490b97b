//! The JSON API that `fixtures/openapi.json` describes.

use std::sync::Arc;

use axum::{
    Json, Router,
    body::Bytes,
    extract::{Path, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    accounts::{self, Customer, Purpose},
    app::{App, Shared},
    bookings::{self, Booked},
    policy,
    problem::{Outcome, Problem},
};

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/rooms", get(async || Json(&policy::ROOMS)))
        .route("/sessions", post(sign_in))
        .route("/bookings", get(list).post(book))
        .route("/bookings/{reference}", get(show).delete(cancel))
        .fallback(async || Failure(Problem::NoSuchPage))
}

type Reply = Result<(StatusCode, Json<Value>), Failure>;

/// A problem, answered in JSON.
struct Failure(Problem);

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self(problem)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.0.report(), Json(json!({"error": self.0.to_string()}))).into_response()
    }
}

#[derive(Deserialize)]
struct Credentials {
    email: String,
    password: String,
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Outcome<T> {
    serde_json::from_slice(body)
        .map_err(|error| Problem::refused(format!("The body is not the expected JSON: {error}")))
}

async fn sign_in(State(app): Shared, body: Bytes) -> Reply {
    let Credentials { email, password } = parse(&body)?;
    let customer = accounts::check_password(&app, &email, &password)?;
    let token = accounts::issue(&app, &customer, Purpose::Session)?;
    Ok((StatusCode::CREATED, Json(json!({"token": token}))))
}

async fn list(State(app): Shared, customer: Outcome<Customer>) -> Reply {
    let bookings = bookings::search(&app, &customer?, "")?;
    Ok((StatusCode::OK, Json(json!(bookings))))
}

async fn book(
    State(app): Shared,
    customer: Outcome<Customer>,
    headers: HeaderMap,
    body: Bytes,
) -> Reply {
    let key = headers.get("Idempotency-Key").filter(|key| !key.is_empty());
    let key = key.map(|key| String::from_utf8_lossy(key.as_bytes()));
    Ok(
        match bookings::book(&app, &customer?, &parse(&body)?, key.as_deref()).await? {
            Booked::New(booking) => (StatusCode::CREATED, Json(json!(booking))),
            Booked::Earlier(booking) => (StatusCode::OK, Json(json!(booking))),
        },
    )
}

async fn show(
    State(app): Shared,
    customer: Outcome<Customer>,
    Path(reference): Path<String>,
) -> Reply {
    let booking = bookings::find(&app, &customer?, &reference)?;
    Ok((StatusCode::OK, Json(json!(booking))))
}

async fn cancel(
    State(app): Shared,
    customer: Outcome<Customer>,
    Path(reference): Path<String>,
) -> Reply {
    let booking = bookings::cancel(&app, &customer?, &reference).await?;
    Ok((StatusCode::OK, Json(json!(booking))))
}
