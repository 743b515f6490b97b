//! Flags, variables and the settings file together.
