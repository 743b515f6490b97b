//! proofwalk's parsers, taken in by path so that fuzzing builds neither the browser nor the model client.

#[path = "../../src/basics.rs"]
pub mod basics;
#[path = "../../src/config/mod.rs"]
pub mod config;
#[path = "../../src/spec/mod.rs"]
pub mod spec;
#[path = "../../src/steps/mod.rs"]
pub mod steps;

#[path = "../../src/store"]
pub mod store {
    pub mod load_error;
    pub mod rules;
}

#[path = "../../src/mail/sink"]
pub mod sink {
    pub mod session;
    pub mod wire;

    pub use crate::mail::Limits;
}

pub mod mail;
