//! Settings as plain data, and how they are read from text. No I/O.

mod catalog;
mod file;
mod merge;
mod settings;
mod table;
mod template;
mod values;

#[cfg(test)]
mod tests;

pub use catalog::{Catalog, Program, Query};
pub use file::{SETTINGS_FILE, read_catalog, read_environments, read_settings_file};
pub use merge::{Given, Origin, SettingsError, merge, read_environment};
pub use settings::*;
pub use table::{SETTINGS, Setting, Shape};
pub use template::{Template, with_environment};
pub use values::{locale, names_host, site_and_path, time_zone, timeout, viewport, web_address};
