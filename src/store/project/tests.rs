//! Loading projects from real folders.
