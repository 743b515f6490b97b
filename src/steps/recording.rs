//! The text of a `.steps` file.

use std::fmt::{self, Display, Formatter};

use super::lexer::{Token, lex};
use super::{Recording, Text, parse_step};

const FORMAT: u64 = 1;
/// Not a comment, so that nobody takes it for one that can go.
const AFTER_MARKER: &str = "after:";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct RecordingError {
    /// Counted from 1.
    pub line: usize,
    pub cause: String,
}

/// A line with its number.
type Line<'a> = (usize, &'a str);

fn error(line: usize, cause: impl Into<String>) -> RecordingError {
    RecordingError {
        line,
        cause: cause.into(),
    }
}

impl Recording {
    pub fn parse(file: &str) -> Result<Self, RecordingError> {
        let lines: Vec<Line> = (1..)
            .zip(file.trim_start_matches('\u{FEFF}').lines())
            .filter(|(_, line)| !line.trim().is_empty())
            .collect();
        let is_comment = |line: &str| line.trim_start().starts_with('#');
        let (header, body) = lines.split_at(
            lines
                .iter()
                .take_while(|(_, line)| is_comment(line))
                .count(),
        );

        // First, because a newer format may differ in everything else.
        check_format(header)?;
        let mut recording = Self {
            model: field(header, "model")?.1,
            referee: field(header, "referee")?.1,
            test_hash: field(header, "test")?.1,
            steps: Vec::new(),
            after: Vec::new(),
        };
        let mut in_after = false;
        for &(number, line) in body.iter().filter(|(_, line)| !is_comment(line)) {
            if line.trim().eq_ignore_ascii_case(AFTER_MARKER) {
                if std::mem::replace(&mut in_after, true) {
                    return Err(error(
                        number,
                        format!("a second `{AFTER_MARKER}` line; keep one"),
                    ));
                }
                continue;
            }
            let step = parse_step(line).map_err(|cause| error(number, cause.to_string()))?;
            if in_after {
                &mut recording.after
            } else {
                &mut recording.steps
            }
            .push(step);
        }
        Ok(recording)
    }
}

fn check_format(header: &[Line]) -> Result<(), RecordingError> {
    let (line, format) = field(header, "format")?;
    match format.parse::<u64>() {
        Ok(FORMAT) => Ok(()),
        Ok(newer) if newer > FORMAT => Err(error(
            line,
            format!(
                "this recording has format {newer}, and this proofwalk reads format {FORMAT}; update proofwalk"
            ),
        )),
        _ => Err(error(
            line,
            format!("unknown format; expected `# format: {FORMAT}`"),
        )),
    }
}

/// The value of the one `# key: value` line, with its line number.
fn field(header: &[Line], key: &str) -> Result<(usize, String), RecordingError> {
    let mut found = header.iter().filter_map(|&(number, line)| {
        let (label, value) = line.trim_start().trim_start_matches('#').split_once(':')?;
        label
            .trim()
            .eq_ignore_ascii_case(key)
            .then_some((number, value.trim()))
    });
    let (line, value) = found.next().ok_or_else(|| {
        error(
            1,
            format!("the header has no `# {key}:` line; restore it, or record the test again"),
        )
    })?;
    if let Some((again, _)) = found.next() {
        return Err(error(again, format!("a second `# {key}:` line; keep one")));
    }
    let value = if value.starts_with('"') {
        unquote(value)
    } else {
        Some(value.to_owned())
    };
    Ok((
        line,
        value.ok_or_else(|| {
            error(
                line,
                format!("the quoted value of `{key}` is damaged; record the test again"),
            )
        })?,
    ))
}

fn unquote(value: &str) -> Option<String> {
    match lex(value).ok()?.as_slice() {
        [only] => match &only.token {
            Token::Quoted(text) => text.expand(&|_| None).ok(),
            _ => None,
        },
        _ => None,
    }
}

impl Display for Recording {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(
            f,
            "# A proofwalk recording. Commit it beside its test, which then runs with no model."
        )?;
        writeln!(f, "# format: {FORMAT}")?;
        for (key, value) in [
            ("model", &self.model),
            ("referee", &self.referee),
            ("test", &self.test_hash),
        ] {
            if !value.is_empty() && value.chars().all(|c| c.is_ascii_graphic() && c != '"') {
                writeln!(f, "# {key}: {value}")?;
            } else {
                writeln!(f, "# {key}: {}", Text::literal(value))?;
            }
        }
        writeln!(f)?;
        self.steps
            .iter()
            .try_for_each(|step| writeln!(f, "{step}"))?;
        if !self.after.is_empty() {
            writeln!(f, "\n{AFTER_MARKER}")?;
        }
        self.after.iter().try_for_each(|step| writeln!(f, "{step}"))
    }
}
