//! Turns a run's events into what people and CI systems read: the terminal, and the run's files.

mod account;
mod ctrf;
mod files;
mod github;
mod html;
mod junit;
mod markdown;
mod progress;
mod reporter;
mod terminal;
mod words;

pub use files::write_all;
pub use reporter::Reporter;
pub use words::{counted, one_line};

#[cfg(test)]
mod tests;
