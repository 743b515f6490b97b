//! The business rules' limits and sums, with no I/O. Their numbers are those of `fixtures/rules.md`.

use std::ops::RangeInclusive;

use jiff::{Timestamp, civil::Date, tz::TimeZone};
use serde::{Serialize, Serializer};

use super::problem::{Outcome, Problem, require};

pub const TIME_ZONE: &str = "UTC";
pub const MOST_DAYS_AHEAD: i64 = 14;
pub const OPENING_HOUR: i64 = 9;
pub const CLOSING_HOUR: i64 = 21;
pub const MOST_HOURS: i64 = 4;
const PASSWORD_LENGTH: RangeInclusive<usize> = 10..=64;
const LONGEST_STUDIO_CODE: usize = 64;
const MOST_UPCOMING: usize = 3;
const DISCOUNT_FROM_HOURS: i64 = 3;
pub const DISCOUNT_PERCENT: i64 = 15;
const FULL_REFUND_DAYS: i64 = 3;
const LATE_FEE_PERCENT: i64 = 25;

/// Euro cents, serialised as a person reads them: `€12.50`.
#[derive(Clone, Copy)]
pub struct Cents(pub i64);

impl Cents {
    fn percent(self, percent: i64) -> Self {
        Self((self.0 * percent + 50) / 100)
    }
}

impl Serialize for Cents {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("€{}.{:02}", self.0 / 100, self.0 % 100))
    }
}

#[derive(Serialize)]
pub struct Room {
    pub name: &'static str,
    description: &'static str,
    rate: Cents,
    capacity: i64,
}

/// BR-10, BR-11.
pub static ROOMS: [Room; 3] = [
    Room {
        name: "Vocal Booth",
        description: "A dry, quiet room for voice-overs and podcasts.",
        rate: Cents(1250),
        capacity: 2,
    },
    Room {
        name: "Live Room",
        description: "Drums, amps and a piano, ready for the band.",
        rate: Cents(2490),
        capacity: 6,
    },
    Room {
        name: "Daylight Loft",
        description: "North light and white walls for photo and film.",
        rate: Cents(4000),
        capacity: 10,
    },
];

/// A stretch of one day.
#[derive(Clone, Copy, Serialize, serde::Deserialize)]
pub struct Slot {
    pub days_ahead: i64,
    pub start_hour: i64,
    pub hours: i64,
}

impl Slot {
    /// BR-08, BR-09.
    pub fn check(self) -> Outcome<()> {
        require(
            self.days_ahead >= 1,
            "Sessions can be booked from tomorrow onwards.",
        )?;
        require(
            self.days_ahead <= MOST_DAYS_AHEAD,
            format!("Sessions can be booked at most {MOST_DAYS_AHEAD} days ahead."),
        )?;
        require(
            (1..=MOST_HOURS).contains(&self.hours),
            format!("A session lasts 1 to {MOST_HOURS} hours."),
        )?;
        require(
            self.start_hour >= OPENING_HOUR,
            format!("Sessions start at {OPENING_HOUR:02}:00 or later."),
        )?;
        require(
            self.start_hour <= CLOSING_HOUR - self.hours,
            format!("Sessions must end by {CLOSING_HOUR}:00."),
        )
    }

    /// BR-13.
    pub fn overlaps(self, other: Self) -> bool {
        self.days_ahead == other.days_ahead
            && self.start_hour < other.start_hour + other.hours
            && other.start_hour < self.start_hour + self.hours
    }
}

pub fn today() -> Date {
    Timestamp::now().to_zoned_datetime(TimeZone::UTC).date()
}

/// Relative names keep a recorded click valid on any later date.
pub fn day_name(days_ahead: i64) -> String {
    match days_ahead {
        ..-1 => format!("{} days ago", -days_ahead),
        -1 => "Yesterday".into(),
        0 => "Today".into(),
        1 => "Tomorrow".into(),
        _ => format!("In {days_ahead} days"),
    }
}

/// BR-01.
pub fn check_email(email: &str) -> Outcome<()> {
    require(!email.is_empty(), "Enter your email address.")?;
    require(
        email.parse::<lettre::Address>().is_ok(),
        "Enter a valid email address, such as name@example.test.",
    )
}

/// BR-01.
pub fn check_studio_code(code: &str) -> Outcome<()> {
    let one_word = code
        .chars()
        .all(|c| c.is_alphanumeric() || "-_".contains(c));
    require(
        one_word && (1..=LONGEST_STUDIO_CODE).contains(&code.chars().count()),
        format!("Enter a studio code: one word of up to {LONGEST_STUDIO_CODE} letters or digits."),
    )
}

/// BR-02.
pub fn check_password(password: &str) -> Outcome<()> {
    let (fewest, most) = PASSWORD_LENGTH.into_inner();
    require(
        PASSWORD_LENGTH.contains(&password.chars().count()),
        format!("The password must be {fewest} to {most} characters long."),
    )
}

/// BR-10.
pub fn room_for(name: &str, people: i64) -> Outcome<&'static Room> {
    let room = ROOMS.iter().find(|room| room.name == name);
    let room = room.ok_or_else(|| Problem::refused("Choose one of our rooms."))?;
    require(people >= 1, "A booking is for at least 1 person.")?;
    require(
        people <= room.capacity,
        format!("The {name} holds at most {} people.", room.capacity),
    )?;
    Ok(room)
}

/// BR-11, BR-12.
pub fn price(room: &Room, hours: i64) -> Cents {
    let full = Cents(room.rate.0 * hours);
    if hours >= DISCOUNT_FROM_HOURS {
        full.percent(100 - DISCOUNT_PERCENT)
    } else {
        full
    }
}

/// BR-14.
pub fn check_allowance(upcoming: usize) -> Outcome<()> {
    require(
        upcoming < MOST_UPCOMING,
        format!("You can hold at most {MOST_UPCOMING} upcoming bookings. Cancel one first."),
    )
}

/// BR-16.
pub fn check_movable(slot: Slot) -> Outcome<()> {
    require(
        slot.days_ahead >= 1,
        "A booking cannot be moved on its own day.",
    )
}

/// BR-17.
pub fn cancellation_fee(price: Cents, days_ahead: i64) -> Cents {
    if days_ahead >= FULL_REFUND_DAYS {
        Cents(0)
    } else {
        price.percent(LATE_FEE_PERCENT)
    }
}

/// BR-19.
pub fn matches_search(search: &str, room: &str, reference: &str) -> bool {
    let search = search.trim().to_lowercase();
    [room, reference]
        .iter()
        .any(|text| text.to_lowercase().contains(&search))
}
