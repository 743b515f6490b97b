//! The command line: a file per command.

mod init;
mod report;
mod settings;

use std::process::ExitCode;

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    ExitCode::SUCCESS
}
