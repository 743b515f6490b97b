//! Turns a template, the visitor's input and any problem into a response.

use std::{collections::HashMap, convert::Infallible, sync::Arc};

use axum::{
    body::Bytes,
    extract::{FromRequest, Request},
    http::StatusCode,
    response::{Html, IntoResponse, Redirect, Response},
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::demo::{
    accounts,
    app::App,
    policy,
    problem::{Outcome, Problem},
    templates,
};

/// A page in the making. It holds the query and the posted form, so a refused form comes back filled in.
pub struct Page {
    context: Value,
}

impl FromRequest<Arc<App>> for Page {
    type Rejection = Infallible;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Infallible> {
        let customer = accounts::signed_in(app, request.headers()).ok();
        let query = request.uri().query().unwrap_or_default().to_owned();
        // An unreadable body counts as an empty form, which every handler refuses in words.
        let body = Bytes::from_request(request, app).await.unwrap_or_default();
        let posted = url::form_urlencoded::parse(&body);
        let mut form: HashMap<_, _> = url::form_urlencoded::parse(query.as_bytes()).collect();
        if !body.is_empty() {
            form = posted.collect();
        }
        let context = json!({
            "customer": customer,
            "form": form,
            "rooms": policy::ROOMS,
            "zone": policy::TIME_ZONE,
            "choices": {
                "days": Vec::from_iter(0..=policy::MOST_DAYS_AHEAD),
                "starts": Vec::from_iter(policy::OPENING_HOUR..policy::CLOSING_HOUR),
                "lengths": Vec::from_iter(1..=policy::MOST_HOURS),
            },
        });
        Ok(Self { context })
    }
}

impl Page {
    pub fn field(&self, name: &str) -> &str {
        self.context["form"][name].as_str().unwrap_or_default()
    }

    pub fn number(&self, name: &str, label: &str) -> Outcome<i64> {
        let number = self.field(name).trim().parse();
        number.map_err(|_| Problem::refused(format!("{label} must be a whole number.")))
    }

    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.context[name] = json!(value);
        self
    }

    pub fn show(self, template: &str) -> Response {
        self.respond(StatusCode::OK, template)
    }

    /// Passes a success on, and shows a refusal above the form in `template`.
    pub fn answer(self, template: &str, outcome: Outcome<impl IntoResponse>) -> Response {
        match outcome {
            Ok(response) => response.into_response(),
            Err(problem @ (Problem::Refused(_) | Problem::SlotTaken)) => self
                .with("error", problem.to_string())
                .respond(problem.report(), template),
            Err(problem) => self.fail(&problem),
        }
    }

    /// Shows `template` with the value that was looked up, or else why there is none.
    pub fn show_found(
        self,
        template: &str,
        name: &str,
        found: Outcome<impl Serialize>,
    ) -> Response {
        match found {
            Ok(value) => self.with(name, value).show(template),
            Err(problem) => self.fail(&problem),
        }
    }

    pub fn fail(self, problem: &Problem) -> Response {
        match problem {
            Problem::SignedOut => Redirect::to("/login").into_response(),
            _ => self
                .with("title", problem.to_string())
                .respond(problem.report(), "notice.html"),
        }
    }

    fn respond(self, status: StatusCode, template: &str) -> Response {
        (status, Html(templates::render(template, &self.context))).into_response()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        Page {
            context: json!({"form": {}}),
        }
        .fail(&self)
    }
}
