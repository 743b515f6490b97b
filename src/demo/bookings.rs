//! Makes, finds, moves and cancels bookings, for the site and the API alike (BR-08 to BR-20).

use jiff::{Span, civil::Date};
use rusqlite::{Connection, Params, Row, params, types::Type};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    accounts::Customer,
    app::App,
    lab::{Fault, Lab},
    mailer::Email,
    policy::{self, Cents, Slot},
    problem::{Outcome, Problem, require},
};

const MOVED: &str = "Booking moved";

#[derive(Deserialize)]
pub struct Request {
    pub room: String,
    pub people: i64,
    #[serde(flatten)]
    pub slot: Slot,
}

#[derive(Serialize)]
pub struct Booking {
    #[serde(skip)]
    id: i64,
    pub reference: String,
    customer: String,
    room: String,
    day: String,
    date: Date,
    #[serde(flatten)]
    pub slot: Slot,
    people: i64,
    price: Cents,
    status: String,
    fee: Option<Cents>,
    refund: Option<Cents>,
}

impl Booking {
    fn is_upcoming(&self) -> bool {
        self.status == "Confirmed" && self.slot.days_ahead >= 0
    }

    fn check_upcoming(&self) -> Outcome<()> {
        require(
            self.is_upcoming(),
            "This booking is cancelled or has passed.",
        )
    }
}

pub enum Booked {
    New(Booking),
    /// The idempotency key was used before.
    Earlier(Booking),
}

pub async fn book(
    app: &App,
    customer: &Customer,
    request: &Request,
    key: Option<&str>,
) -> Outcome<Booked> {
    let Request { room, people, slot } = request;
    let booking = {
        let database = app.database();
        let same_key = "customer_id = ? AND idempotency_key = ?";
        if let Some(earlier) = select(&database, same_key, params![customer.id, key])?.pop() {
            return Ok(Booked::Earlier(earlier));
        }
        slot.check()?;
        let chosen = policy::room_for(room, app.lab.people_counted(*people))?;
        let price = app.lab.price(chosen, slot.hours);
        let held = select(&database, "customer_id = ?", [customer.id])?;
        policy::check_allowance(held.iter().filter(|held| held.is_upcoming()).count())?;
        let calendar = calendar(&database, &customer.studio)?;
        check_free(app.lab, calendar.iter(), room, *slot)?;
        let reference = format!("BK-{}", calendar.len() + 1);
        database.execute(
            "INSERT INTO bookings (studio, reference, customer_id, room, date, start_hour, hours,
                people, price_cents, idempotency_key) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                customer.studio,
                reference,
                customer.id,
                room,
                date_of(*slot),
                slot.start_hour,
                slot.hours,
                people,
                price.0,
                key
            ],
        )?;
        own(&database, customer, &reference)?
    };
    notify(app, &booking, "Booking confirmed", "The room is yours.").await;
    Ok(Booked::New(booking))
}

pub async fn reschedule(
    app: &App,
    customer: &Customer,
    reference: &str,
    days_ahead: i64,
    start_hour: i64,
) -> Outcome<Booking> {
    let booking = {
        let database = app.database();
        let booking = own(&database, customer, reference)?;
        booking.check_upcoming()?;
        policy::check_movable(booking.slot)?;
        let slot = Slot {
            days_ahead,
            start_hour,
            ..booking.slot
        };
        slot.check()?;
        require(
            (days_ahead, start_hour) != (booking.slot.days_ahead, booking.slot.start_hour),
            "Pick a different day or time.",
        )?;
        let calendar = calendar(&database, &customer.studio)?;
        let others = calendar.iter().filter(|other| other.id != booking.id);
        check_free(app.lab, others, &booking.room, slot)?;
        let transaction = database.unchecked_transaction()?;
        transaction.execute(
            "UPDATE bookings SET date = ?, start_hour = ? WHERE id = ?",
            params![date_of(slot), start_hour, booking.id],
        )?;
        let moved = own(&transaction, customer, reference)?;
        if !app.lab.has(Fault::MoveNotSaved) {
            transaction.commit()?;
        }
        moved
    };
    notify(app, &booking, MOVED, "Here is your new time.").await;
    Ok(booking)
}

pub async fn cancel(app: &App, customer: &Customer, reference: &str) -> Outcome<Booking> {
    let booking = {
        let database = app.database();
        let booking = own(&database, customer, reference)?;
        booking.check_upcoming()?;
        let fee = policy::cancellation_fee(booking.price, app.lab.notice(booking.slot.days_ahead));
        database.execute(
            "UPDATE bookings SET status = 'Cancelled', fee_cents = ? WHERE id = ?",
            [fee.0, booking.id],
        )?;
        own(&database, customer, reference)?
    };
    if !app.lab.has(Fault::MailNotSent) {
        notify(app, &booking, "Booking cancelled", "See you another time.").await;
    }
    Ok(booking)
}

pub fn find(app: &App, customer: &Customer, reference: &str) -> Outcome<Booking> {
    if app.lab.has(Fault::OthersBooking) {
        let mut calendar = calendar(&app.database(), &customer.studio)?.into_iter();
        let found = calendar.find(|booking| booking.reference == reference);
        return found.ok_or(Problem::NoSuchBooking);
    }
    own(&app.database(), customer, reference)
}

pub fn search(app: &App, customer: &Customer, text: &str) -> Outcome<Vec<Booking>> {
    let mut bookings = select(&app.database(), "customer_id = ?", [customer.id])?;
    bookings.retain(|booking| {
        app.lab
            .matches_search(text, &booking.room, &booking.reference)
    });
    Ok(bookings)
}

pub fn of_studio(app: &App, viewer: &Customer, studio: &str) -> Outcome<Vec<Booking>> {
    if !viewer.admin {
        return Err(Problem::AdminsOnly);
    }
    calendar(&app.database(), studio)
}

fn check_free<'a>(
    lab: Lab,
    mut others: impl Iterator<Item = &'a Booking>,
    room: &str,
    slot: Slot,
) -> Outcome<()> {
    let holds_its_slot = |other: &Booking| other.is_upcoming() || lab.has(Fault::SlotNotFreed);
    if others.any(|other| {
        holds_its_slot(other) && other.room == room && lab.guarded(other.slot).overlaps(slot)
    }) {
        return Err(Problem::SlotTaken);
    }
    Ok(())
}

async fn notify(app: &App, booking: &Booking, subject: &'static str, opening: &'static str) {
    let mut start = format!("{:02}:00", booking.slot.start_hour);
    if !(subject == MOVED && app.lab.has(Fault::ZoneDropped)) {
        start = format!("{start} {}", policy::TIME_ZONE);
    }
    let mut facts = vec![
        ("Reference", json!(booking.reference)),
        ("Room", json!(booking.room)),
        ("Date", json!(booking.date)),
        ("Starts", json!(start)),
    ];
    match booking.refund {
        Some(refund) => facts.extend([("Fee", json!(booking.fee)), ("Refund", json!(refund))]),
        None => facts.push(("Price", json!(booking.price))),
    }
    let email = Email {
        subject,
        opening,
        facts,
        ..Email::default()
    };
    app.mailer.send(&booking.customer, email).await;
}

fn date_of(slot: Slot) -> String {
    policy::today()
        .saturating_add(Span::new().days(slot.days_ahead))
        .to_string()
}

fn calendar(database: &Connection, studio: &str) -> Outcome<Vec<Booking>> {
    select(database, "bookings.studio = ?", [studio])
}

fn own(database: &Connection, customer: &Customer, reference: &str) -> Outcome<Booking> {
    select(
        database,
        "customer_id = ? AND reference = ?",
        params![customer.id, reference],
    )?
    .pop()
    .ok_or(Problem::NoSuchBooking)
}

fn select(
    database: &Connection,
    condition: &'static str,
    values: impl Params,
) -> Outcome<Vec<Booking>> {
    let mut statement = database.prepare(&format!(
        "SELECT bookings.*, email FROM bookings JOIN customers ON customers.id = customer_id
         WHERE {condition} ORDER BY bookings.id"
    ))?;
    let bookings = statement.query_map(values, read)?;
    Ok(bookings.collect::<Result<_, _>>()?)
}

fn read(row: &Row) -> rusqlite::Result<Booking> {
    let column = row.as_ref().column_index("date")?;
    let date = row
        .get::<_, String>(column)?
        .parse::<Date>()
        .map_err(|error| {
            rusqlite::Error::FromSqlConversionFailure(column, Type::Text, Box::new(error))
        })?;
    let days_ahead = date.duration_since(policy::today()).as_hours() / 24;
    let price: i64 = row.get("price_cents")?;
    let fee: Option<i64> = row.get("fee_cents")?;
    Ok(Booking {
        id: row.get("id")?,
        reference: row.get("reference")?,
        customer: row.get("email")?,
        room: row.get("room")?,
        day: policy::day_name(days_ahead),
        date,
        slot: Slot {
            days_ahead,
            start_hour: row.get("start_hour")?,
            hours: row.get("hours")?,
        },
        people: row.get("people")?,
        price: Cents(price),
        status: row.get("status")?,
        fee: fee.map(Cents),
        refund: fee.map(|fee| Cents(price - fee)),
    })
}
