//! Tests of the step language.
