//! The demo app: a studio booking site.
