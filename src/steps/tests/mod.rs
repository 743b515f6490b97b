//! Tests of the step language.

mod docs;
mod parsing;
mod properties;
mod recording;
mod text;
