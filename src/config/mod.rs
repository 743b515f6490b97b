//! Settings as plain data. No I/O.

mod settings;

pub use settings::*;
