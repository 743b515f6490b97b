//! The pages for making, listing and changing bookings.

use axum::{
    extract::{Path, State},
    response::{Redirect, Response},
};

use super::page::Page;
use crate::demo::{
    accounts::Customer,
    app::Shared,
    bookings::{self, Booked, Booking, Request},
    policy::Slot,
    problem::{Outcome, Problem},
};

pub async fn booking_form(_: Customer, page: Page) -> Response {
    page.show("book.html")
}

pub async fn book(State(app): Shared, customer: Customer, page: Page) -> Response {
    let outcome = async {
        let request = Request {
            room: page.field("room").into(),
            people: page.number("people", "People")?,
            slot: Slot {
                days_ahead: page.number("days_ahead", "Day")?,
                start_hour: page.number("start_hour", "Start time")?,
                hours: page.number("hours", "Length")?,
            },
        };
        let (Booked::New(booking) | Booked::Earlier(booking)) =
            bookings::book(&app, &customer, &request, None).await?;
        Ok(details(&booking, "booked"))
    }
    .await;
    page.answer("book.html", outcome)
}

pub async fn list(State(app): Shared, customer: Customer, page: Page) -> Response {
    let found = bookings::search(&app, &customer, page.field("search"));
    page.show_found("bookings.html", "bookings", found)
}

pub async fn show(
    State(app): Shared,
    customer: Customer,
    Path(reference): Path<String>,
    page: Page,
) -> Response {
    let found = bookings::find(&app, &customer, &reference);
    page.show_found("booking.html", "booking", found)
}

/// Both forms post to the booking's own address, so a refusal leaves the visitor there.
pub async fn change(
    State(app): Shared,
    customer: Customer,
    Path(reference): Path<String>,
    page: Page,
) -> Outcome<Response> {
    let page = page.with("booking", bookings::find(&app, &customer, &reference)?);
    let outcome = async {
        match page.field("action") {
            "move" => {
                let day = page.number("days_ahead", "Day")?;
                let hour = page.number("start_hour", "Start time")?;
                let booking = bookings::reschedule(&app, &customer, &reference, day, hour).await?;
                Ok(details(&booking, "moved"))
            }
            "cancel" => {
                let booking = bookings::cancel(&app, &customer, &reference).await?;
                Ok(details(&booking, "cancelled"))
            }
            _ => Err(Problem::refused("Choose to move or to cancel the booking.")),
        }
    }
    .await;
    Ok(page.answer("booking.html", outcome))
}

pub async fn admin(State(app): Shared, customer: Customer, page: Page) -> Response {
    let studio = match page.field("studio").trim() {
        "" => customer.studio.clone(),
        typed => typed.into(),
    };
    let found = bookings::of_studio(&app, &customer, &studio);
    page.with("studio", studio)
        .show_found("admin.html", "bookings", found)
}

fn details(booking: &Booking, done: &str) -> Redirect {
    Redirect::to(&format!("/bookings/{}?done={done}", booking.reference))
}
