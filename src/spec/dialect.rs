//! The rules by which a test is read. A format 1 recording names its test as version 0.1 read it.

use super::typography::{tidy, unwrapped};
use crate::steps::{Check, Step, parse_check, parse_step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Release {
    /// Version 0.1, with its misreadings.
    First,
    Current,
}

/// What a line parses as.
#[derive(Clone, Copy)]
pub enum Parsed<'a> {
    Step(&'a Step),
    Check(&'a Check),
}

#[derive(Clone, Copy)]
pub struct Dialect<'a> {
    pub release: Release,
    /// Whether a line that parses is taken as exact. The language once had fewer forms.
    pub is_exact: &'a dyn Fn(&str, Parsed) -> bool,
}

impl Dialect<'_> {
    pub const CURRENT: Dialect<'static> = Dialect {
        release: Release::Current,
        is_exact: &|_, _| true,
    };

    pub fn is_current(self) -> bool {
        self.release == Release::Current
    }

    pub fn step(self, text: &str) -> Option<Step> {
        self.step_as_typed(&tidy(unwrapped(text)))
    }

    pub fn step_as_typed(self, text: &str) -> Option<Step> {
        let step = parse_step(text).ok()?;
        (self.is_exact)(text, Parsed::Step(&step)).then_some(step)
    }

    pub fn check(self, text: &str) -> Option<Check> {
        let text = tidy(unwrapped(text));
        let check = parse_check(&text).ok()?;
        (self.is_exact)(&text, Parsed::Check(&check)).then_some(check)
    }
}
