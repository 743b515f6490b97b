//! Reads the lines that mark a planted fault as not this test's business.

use super::error::Fault;
use super::labels::Labelled;
use super::lines::Line;
use super::typography::{tidy, unwrapped};
use crate::text::words;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IgnoredFault {
    pub line: usize,
    /// A fault's name, or the start of several.
    pub name: String,
    /// It may be empty.
    pub reason: String,
}

impl IgnoredFault {
    pub fn covers(&self, fault: &str) -> bool {
        let fault = words::plain(fault);
        let rest = fault.strip_prefix(&words::plain(&self.name));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    }
}

/// Takes them out of the lines, so that they are no part of what the test means.
pub fn take(lines: &mut Vec<Line>) -> Result<Vec<IgnoredFault>, Fault> {
    let value = |line: &Line| {
        let names = ["ignoredfault", "ignoredfaults", "ignorefault"];
        let label =
            Labelled::of(line).filter(|label| label.has_colon && label.is_one_of(&names))?;
        line.fenced.is_none().then(|| tidy(label.value))
    };
    let read = |line: Line| {
        let value = value(&line).unwrap_or_default();
        // A message in quotes may have the word too.
        let mut joints = value.match_indices(" because ").map(|(at, _)| at);
        let joint = joints.find(|at| value[..*at].matches('"').count().is_multiple_of(2));
        let (name, reason) = value.split_at(joint.unwrap_or(value.len()));
        match unwrapped(name.trim_end_matches([',', '.'])) {
            "" => {
                let fix = "give one on each such line, as in `Ignored fault: POST /visits is lost, because it only counts visits`";
                Err(Fault::new(line.number, "", "this line names no fault", fix))
            }
            name => Ok(IgnoredFault {
                line: line.number,
                name: name.to_owned(),
                reason: reason.trim().to_owned(),
            }),
        }
    };
    lines
        .extract_if(.., |line| value(line).is_some())
        .map(read)
        .collect()
}
