//! The site's addresses.

mod access;
mod diary;
mod page;

use std::sync::Arc;

use axum::{
    Router,
    http::{StatusCode, header},
    routing::{get, post},
};

use super::{accounts::Purpose, app::App, problem::Problem};
use page::Page;

pub fn routes() -> Router<Arc<App>> {
    let style = (
        [(header::CONTENT_TYPE, "text/css")],
        include_str!("style.css"),
    );
    Router::new()
        .route("/", get(async |page: Page| page.show("home.html")))
        .route("/style.css", get(style))
        .route("/favicon.ico", get(StatusCode::NO_CONTENT))
        .route(
            "/signup",
            get(async |page: Page| page.show("signup.html")).post(access::sign_up),
        )
        .route("/sent", get(async |page: Page| page.show("sent.html")))
        .route("/confirm/{secret}", get(access::confirm))
        .route(
            "/login",
            get(async |page: Page| page.show("login.html")).post(access::sign_in),
        )
        .route("/login/link", access::ask(Purpose::Link))
        .route("/login/link/{secret}", get(access::follow_link))
        .route("/login/code", access::ask(Purpose::Code))
        .route(
            "/login/code/enter",
            get(async |page: Page| page.show("code.html")).post(access::enter_code),
        )
        .route("/forgot", access::ask(Purpose::Reset))
        .route(
            "/reset/{secret}",
            get(access::reset_form).post(access::reset),
        )
        .route("/logout", post(access::sign_out))
        .route("/book", get(diary::booking_form).post(diary::book))
        .route("/bookings", get(diary::list))
        .route(
            "/bookings/{reference}",
            get(diary::show).post(diary::change),
        )
        .route("/admin", get(diary::admin))
        .fallback(async |page: Page| page.fail(&Problem::NoSuchPage))
}
