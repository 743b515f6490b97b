//! The lab: faults that each break one business rule, and changes that break none.

mod pages;

use clap::ValueEnum;

use super::policy::{self, Cents, Room, Slot};
pub use pages::alter_pages;

/// The version of the app to serve; by default the healthy one.
#[derive(Clone, Copy, Default)]
pub struct Lab {
    pub fault: Option<Fault>,
    pub change: Option<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Fault {
    /// BR-04: a sign-in link still works after it was used
    LinkWorksTwice,
    /// BR-06: asking for a new code leaves the earlier one valid
    OldCodeWorks,
    /// BR-10: each room takes one person more than it holds
    OneTooMany,
    /// BR-12: half a cent of a discounted price rounds down
    RoundsDown,
    /// BR-13: a booking guards only its first hour
    DoubleBooking,
    /// BR-15: the email about a move gives no time zone
    ZoneDropped,
    /// BR-15: a cancellation sends no email
    MailNotSent,
    /// BR-16: a move is announced and mailed, but not saved
    MoveNotSaved,
    /// BR-17: a cancelled booking keeps its slot
    SlotNotFreed,
    /// BR-17: cancelling exactly 3 days before costs the fee
    FeeADayEarly,
    /// BR-18: a customer can open another's booking in the same studio
    OthersBooking,
    /// BR-19: the search minds letter case
    SearchMindsCase,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Change {
    /// The forms' buttons have new words
    ButtonWording,
    /// Fields have new labels
    LabelWording,
    /// Pages have new headings and titles
    HeadingWording,
    /// Fields and menu links come in another order
    FieldOrder,
    /// Lists show the newest booking first, and its status in the first column
    ListOrder,
    /// The same pages are built from other elements and ids
    NewMarkup,
    /// The site has a dark theme, with the menu at the side
    NewLook,
    /// Every page and redirect takes 0.7 seconds longer
    SlowPages,
    /// A cookie notice covers the page until it is closed
    CookieBanner,
    /// Emails have a new layout
    MailLayout,
    /// Lists of bookings are cards, not a table
    ListAsCards,
    /// A booking's details are a list of terms, not a table
    DetailsAsList,
    /// A customer's links and the way to sign out lie behind a menu button
    FoldedMenu,
    /// An offer opens over the booking form, once a visit
    Promotion,
    /// Links have new words
    LinkWording,
    /// The links in the header and under the sign-in form are buttons
    LinksAsButtons,
}

impl Lab {
    pub(super) fn has(self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    /// As many as are held against the room's capacity.
    pub(super) fn people_counted(self, people: i64) -> i64 {
        people - i64::from(self.has(Fault::OneTooMany) && people > 1)
    }

    pub(super) fn price(self, room: &Room, hours: i64) -> Cents {
        let price = policy::price(room, hours);
        let full = policy::price(room, 1).0 * hours;
        if self.has(Fault::RoundsDown) && price.0 < full {
            return Cents(full * (100 - policy::DISCOUNT_PERCENT) / 100);
        }
        price
    }

    /// The part of a booking's slot that keeps others out.
    pub(super) fn guarded(self, slot: Slot) -> Slot {
        if self.has(Fault::DoubleBooking) {
            return Slot { hours: 1, ..slot };
        }
        slot
    }

    /// The days of notice that a cancellation is credited with.
    pub(super) fn notice(self, days_ahead: i64) -> i64 {
        days_ahead - i64::from(self.has(Fault::FeeADayEarly))
    }

    pub(super) fn matches_search(self, search: &str, room: &str, reference: &str) -> bool {
        if self.has(Fault::SearchMindsCase) {
            return room.contains(search.trim()) || reference.contains(search.trim());
        }
        policy::matches_search(search, room, reference)
    }

    pub(super) fn mail_template(self) -> &'static str {
        match self.change {
            Some(Change::MailLayout) => "mail-redesigned.html",
            _ => "mail.html",
        }
    }
}
