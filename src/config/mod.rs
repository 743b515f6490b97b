//! Settings as plain data, and how they are read from text. No I/O.

mod file;
mod merge;
mod settings;
mod table;
mod values;

#[cfg(test)]
mod tests;

pub use file::{SETTINGS_FILE, read_settings_file};
pub use merge::{Given, Origin, SettingsError, merge, read_environment};
pub use settings::*;
pub use table::{SETTINGS, Setting, Shape};
pub use values::{locale, names_host, time_zone, viewport, web_address};
