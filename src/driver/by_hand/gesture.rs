//! What a person does in the live view, what they are asked in return, and the lines that come of it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::browser::{Point, Press};
use crate::steps::{Action, Check, Step, parse_check, parse_step};
use crate::walk::Stop;

/// Mails and their links are counted from 0.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub enum Gesture {
    Move {
        at: Point,
    },
    Scroll {
        at: Point,
        by: Point,
    },
    Click {
        at: Point,
        press: Press,
    },
    Drag {
        from: Point,
        to: Point,
    },
    /// Asks for checks of what lies there; with no point, of the page as a whole.
    Point {
        at: Option<Point>,
    },
    Text {
        text: String,
    },
    /// As in `press "KEY"`.
    Key {
        key: String,
    },
    /// Types what a placeholder stands for.
    Value {
        name: String,
    },
    /// To the prompt; `None` cancels it.
    Answer {
        text: Option<String>,
    },
    Open {
        address: String,
    },
    /// An exact step or check.
    Written {
        line: String,
    },
    FollowLink {
        mail: usize,
        link: usize,
    },
    CheckMail {
        mail: usize,
    },
}

/// What the browser would draw outside the page, and so is not in its picture; or checks to pick from.
#[derive(Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Prompt {
    /// `answer` is present if it takes one.
    Dialog {
        message: String,
        answer: Option<String>,
    },
    Options {
        options: Vec<String>,
    },
    Picker {
        input: String,
        value: String,
    },
    File,
    Checks {
        checks: Vec<String>,
    },
}

#[derive(Clone, PartialEq)]
pub enum Line {
    Do(Action),
    Check(Check),
}

impl Line {
    pub(super) fn read(written: &str) -> Result<Self, Stop> {
        match (parse_step(written), parse_check(written)) {
            (Ok(Step::Do(action)), _) => Ok(Self::Do(action)),
            (_, Ok(check)) => Ok(Self::Check(check)),
            (Ok(Step::Verify { .. }), _) => Err(Stop::Refused(
                "write the check itself, such as: the page shows \"Saved\"".into(),
            )),
            (Err(as_a_step), Err(as_a_check)) => Err(Stop::Refused(format!(
                "that is neither a step ({as_a_step}) nor a check ({as_a_check})"
            ))),
        }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Do(action) => action.fmt(formatter),
            Self::Check(check) => check.fmt(formatter),
        }
    }
}
