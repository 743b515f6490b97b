//! The business rules, checked over real HTTP and SMTP.

mod accounts;
mod bookings;
mod harness;
mod lab;
mod markup;
