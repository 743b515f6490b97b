//! Reads a test as people type it. No I/O.

mod test;

pub use test::*;
