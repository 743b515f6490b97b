//! The language of exact steps: its syntax tree, parser and printer. No I/O.

mod syntax;

pub use syntax::*;
