//! Turns events into output.
