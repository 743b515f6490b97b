//! The language of exact steps: its syntax tree, parser and printer. No I/O.
//!
//! A new action or check is a variant in `syntax`, a row in `forms`, and an arm in `visit` and in `nature`.

mod changes;
mod error;
mod forms;
mod grammar;
mod lexer;
mod memory;
mod nature;
mod parser;
mod phrases;
mod print;
mod probe_phrases;
mod probes;
mod reading_forms;
mod reading_phrases;
mod readings;
mod recording;
mod reference;
mod syntax;
#[cfg(test)]
mod tests;
mod text;
mod visit;
mod words;

pub use changes::{Change, ChangeKind};
pub use error::SyntaxError;
pub use memory::{Earlier, MENUS, Memory, Parts, Rewording, Traits};
pub use nature::{Claim, Medium};
pub use parser::{
    parse_check, parse_model_check, parse_model_step, parse_model_target, parse_step,
};
pub use probes::*;
pub use readings::*;
pub use recording::RecordingFile;
pub use reference::{actions_reference, checks_reference, listed_probes_reference};
pub use syntax::*;
pub use text::IN_CAPITALS;
