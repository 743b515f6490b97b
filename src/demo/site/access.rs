//! The pages for signing up, in and out.

use std::sync::Arc;

use axum::{
    extract::{Path, State},
    http::{HeaderMap, header},
    response::{IntoResponse, Redirect, Response},
    routing::{MethodRouter, get},
};

use super::page::Page;
use crate::demo::{
    accounts::{self, Customer, Purpose},
    app::{App, Shared},
    problem::{Outcome, Problem},
};

pub async fn sign_up(State(app): Shared, page: Page) -> Response {
    let [email, password, studio] = ["email", "password", "studio"].map(|name| page.field(name));
    let outcome = accounts::sign_up(&app, email, password, studio).await;
    page.answer(
        "signup.html",
        outcome.map(|()| Redirect::to("/sent?done=signed-up")),
    )
}

pub async fn confirm(State(app): Shared, Path(secret): Path<String>, page: Page) -> Response {
    let customer = accounts::redeem_link(&app, &secret, Purpose::Confirm);
    page.answer("login.html", begin_session(&app, customer, "confirmed"))
}

pub async fn sign_in(State(app): Shared, page: Page) -> Response {
    let customer = accounts::check_password(&app, page.field("email"), page.field("password"));
    page.answer("login.html", begin_session(&app, customer, "signed-in"))
}

/// The form that asks for an address and mails it a link or a code.
pub fn ask(purpose: Purpose) -> MethodRouter<Arc<App>> {
    let (title, button) = match purpose {
        Purpose::Code => ("Sign in with a code", "Send code"),
        Purpose::Reset => ("Reset your password", "Send reset link"),
        _ => ("Sign in with a link", "Send link"),
    };
    let worded = move |page: Page| page.with("title", title).with("button", button);
    get(move |page: Page| async move { worded(page).show("ask.html") }).post(
        move |State(app): Shared, page: Page| async move {
            let email = page.field("email");
            let outcome = accounts::mail_secret(&app, email, purpose).await;
            let next = if purpose == Purpose::Code {
                let email: String =
                    url::form_urlencoded::byte_serialize(email.as_bytes()).collect();
                format!("/login/code/enter?done=code-sent&email={email}")
            } else {
                "/sent?done=link-sent".into()
            };
            worded(page).answer("ask.html", outcome.map(|()| Redirect::to(&next)))
        },
    )
}

pub async fn follow_link(State(app): Shared, Path(secret): Path<String>, page: Page) -> Response {
    let customer = accounts::redeem_link(&app, &secret, Purpose::Link);
    page.answer("login.html", begin_session(&app, customer, "signed-in"))
}

pub async fn enter_code(State(app): Shared, page: Page) -> Response {
    let customer = accounts::redeem_code(&app, page.field("email"), page.field("code"));
    page.answer("code.html", begin_session(&app, customer, "signed-in"))
}

pub async fn reset_form(State(app): Shared, Path(secret): Path<String>, page: Page) -> Response {
    let holder = accounts::holder(&app, &secret, Purpose::Reset);
    let holder = holder.and_then(|holder| holder.ok_or(Problem::DeadLink));
    page.show_found("reset.html", "holder", holder)
}

pub async fn reset(State(app): Shared, Path(secret): Path<String>, page: Page) -> Response {
    let outcome = accounts::reset_password(&app, &secret, page.field("password"));
    page.answer(
        "reset.html",
        outcome.map(|()| Redirect::to("/login?done=reset")),
    )
}

pub async fn sign_out(
    State(app): Shared,
    customer: Customer,
    headers: HeaderMap,
) -> Outcome<Redirect> {
    accounts::sign_out(&app, &customer, &headers)?;
    Ok(Redirect::to("/login?done=signed-out"))
}

fn begin_session(app: &App, customer: Outcome<Customer>, done: &str) -> Outcome<Response> {
    let secret = accounts::issue(app, &customer?, Purpose::Session)?;
    let cookie = format!("session={secret}; Path=/; HttpOnly; SameSite=Lax");
    let next = Redirect::to(&format!("/bookings?done={done}"));
    Ok(([(header::SET_COOKIE, cookie)], next).into_response())
}
