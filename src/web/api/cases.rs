//! The review of cases that were designed from business rules.

use std::path::Path;

use axum::Json;
use axum::extract::Path as Segment;
use axum::http::StatusCode;

use super::{Shared, on_disk};
use crate::rules::{self, CaseView, RulesError};
use crate::web::problem::{Answer, Problem};

const PROJECT: &str = ".";

impl From<RulesError> for Problem {
    fn from(error: RulesError) -> Self {
        if error.could_not_run() {
            Self::ours(error)
        } else {
            Self::unusable(error)
        }
    }
}

pub async fn list() -> Answer<Json<Vec<CaseView>>> {
    on_disk(|| Ok(Json(rules::list_cases(Path::new(PROJECT))?))).await
}

pub async fn approve(app: Shared, Segment(id): Segment<String>) -> Answer<StatusCode> {
    decide(app, id, rules::approve).await
}

pub async fn reject(app: Shared, Segment(id): Segment<String>) -> Answer<StatusCode> {
    decide(app, id, rules::reject).await
}

async fn decide(
    app: Shared,
    id: String,
    decision: fn(&Path, &[String]) -> Result<(), RulesError>,
) -> Answer<StatusCode> {
    on_disk(move || Ok(decision(Path::new(PROJECT), &[id])?)).await?;
    app.announce("tests");
    Ok(StatusCode::NO_CONTENT)
}
