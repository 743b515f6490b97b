//! Turns a run's events into what people and CI systems read: the terminal, and the run's files.

mod account;
mod ctrf;
mod files;
pub mod findings;
mod github;
mod holes;
mod html;
mod junit;
mod markdown;
mod progress;
mod reporter;
mod shelf;
mod terminal;
mod words;

pub use files::{write_all, write_with};
pub use holes::totals as totals_of_holes;
pub use html::single_file;
pub use reporter::Reporter;
pub use words::{counted, log_line, one_line};

#[cfg(test)]
mod tests;
