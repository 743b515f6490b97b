//! Reads and writes the project's files.
