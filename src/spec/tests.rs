//! The reader, on tests as people type them.
