//! The text of a `.steps` file.
//!
//! Lines of the form `# key: value` stand above and below the steps. One with an unknown key is a comment.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use sha2::{Digest, Sha256};

use super::lexer::{Token, lex};
use super::{Parts, Recording, Rewording, Step, Text, Traits, parse_step};

const FORMAT: u64 = 2;
/// Not a comment, so that nobody takes it for one that can go.
const AFTER_MARKER: &str = "after:";
/// Follows the steps of the `Before` flows.
const INSTRUCTIONS_MARKER: &str = "instructions:";
/// Starts a line that says what a target is known by.
const MEMORY_MARK: char = '~';
/// Start the two lines of a rewording.
const WAS_MARK: char = '?';
const NOW_MARK: char = '=';

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct RecordingError {
    /// Counted from 1.
    pub line: usize,
    pub cause: String,
}

/// A recording, with what its file says about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordingFile {
    pub recording: Recording,
    /// Format 1 has another hash of its test, and none of the following.
    pub is_first_format: bool,
    /// The validations that were prose when it was made.
    pub prose: BTreeSet<usize>,
    /// By validation, those of its values that a check then looked for.
    pub holds: BTreeMap<usize, Vec<String>>,
    /// The same for checks of absence.
    pub denies: BTreeMap<usize, Vec<String>>,
    pub parts: Option<Parts>,
}

/// A line with its number.
type Line<'a> = (usize, &'a str);

fn error(line: usize, cause: impl Into<String>) -> RecordingError {
    RecordingError {
        line,
        cause: cause.into(),
    }
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#')
}

impl Recording {
    pub fn parse(file: &str) -> Result<Self, RecordingError> {
        Self::parse_file(file).map(|file| file.recording)
    }

    pub fn parse_file(text: &str) -> Result<RecordingFile, RecordingError> {
        let lines: Vec<Line> = (1..)
            .zip(text.trim_start_matches('\u{FEFF}').lines().map(str::trim))
            .filter(|(_, line)| !line.is_empty())
            .collect();
        let header = &lines[..lines
            .iter()
            .take_while(|(_, line)| is_comment(line))
            .count()];

        // First, because a newer format may differ in everything else.
        let is_first_format = format(header)? == 1;
        if !is_first_format && keyed(&lines, "end").next().is_none() {
            return Err(lost_end(&lines));
        }
        let mut file = Self {
            model: field(header, "model")?.1,
            referee: field(header, "referee")?.1,
            test_hash: field(header, "test")?.1,
            ..Self::default()
        }
        .into_file();
        file.is_first_format = is_first_format;
        let steps = file.read_steps(&lines)?;
        if !is_first_format {
            file.read_promises(&lines);
            file.parts = keyed(header, "parts")
                .next()
                .and_then(|(_, parts)| read_parts(parts));
            file.check_end(&lines, &steps)?;
        }
        Ok(file)
    }

    pub fn into_file(self) -> RecordingFile {
        RecordingFile {
            recording: self,
            is_first_format: false,
            prose: BTreeSet::new(),
            holds: BTreeMap::new(),
            denies: BTreeMap::new(),
            parts: None,
        }
    }
}

impl RecordingFile {
    /// Gives the steps as they are written.
    fn read_steps<'a>(&mut self, lines: &[Line<'a>]) -> Result<Vec<&'a str>, RecordingError> {
        let (mut written, mut in_after, mut was) = (Vec::new(), false, None);
        for &(number, line) in lines.iter().filter(|(_, line)| !is_comment(line)) {
            let step_in = |line: &str| {
                parse_step(line.trim()).map_err(|cause| error(number, cause.to_string()))
            };
            if line.eq_ignore_ascii_case(AFTER_MARKER) {
                if std::mem::replace(&mut in_after, true) {
                    return Err(error(
                        number,
                        format!("a second `{AFTER_MARKER}` line; keep one"),
                    ));
                }
            } else if line.eq_ignore_ascii_case(INSTRUCTIONS_MARKER) {
                self.recording.lead = Some(self.recording.steps.len());
            } else if let Some(line) = line.strip_prefix(MEMORY_MARK) {
                let cause = "this line, which only helps with repairs, is damaged; delete it";
                self.recording
                    .memory
                    .extend([read_traits(line).ok_or_else(|| error(number, cause))?]);
            } else if let Some(line) = line.strip_prefix(WAS_MARK) {
                was = Some(step_in(line)?);
            } else if let Some(line) = line.strip_prefix(NOW_MARK) {
                let rewording = was.take().zip(Some(step_in(line)?)).and_then(|(was, now)| {
                    let (validation, was, now) = (
                        was.validation()?,
                        was.check()?.clone(),
                        now.check()?.clone(),
                    );
                    Some(Rewording {
                        validation,
                        was,
                        now,
                    })
                });
                let cause = format!(
                    "a `{NOW_MARK}` line must follow a `{WAS_MARK}` line, and both must hold a check"
                );
                self.recording
                    .rewordings
                    .push(rewording.ok_or_else(|| error(number, cause))?);
            } else {
                let step = step_in(line)?;
                let Recording { steps, after, .. } = &mut self.recording;
                if in_after { after } else { steps }.push(step);
                written.push(line);
            }
        }
        Ok(written)
    }

    /// A line that cannot be read counts as missing, which the `end` line then shows.
    fn read_promises(&mut self, lines: &[Line]) {
        let numbers = keyed(lines, "prose").flat_map(|(_, list)| list.split(','));
        self.prose = numbers
            .filter_map(|number| number.trim().parse().ok())
            .collect();
        for (key, values) in [("holds", &mut self.holds), ("denies", &mut self.denies)] {
            let of_validation = |(_, line): &Line| {
                let (label, list) = key_and_value(line)?;
                Some((
                    label.strip_prefix(key)?.trim().parse().ok()?,
                    unquote(list)?,
                ))
            };
            values.extend(lines.iter().filter_map(of_validation));
        }
    }

    /// If not, it cannot pass, and its replay says which one has no check.
    pub fn checks_every_validation(&self) -> bool {
        self.prose.iter().all(|number| {
            let mut steps = self.recording.steps.iter();
            steps
                .any(|step| matches!(step, Step::Verify { validation, .. } if validation == number))
        })
    }

    fn promises(&self) -> String {
        let mut lines = String::new();
        if !self.prose.is_empty() {
            let numbers: Vec<String> = self.prose.iter().map(usize::to_string).collect();
            lines += &format!("# prose: {}\n", numbers.join(", "));
        }
        for (key, by_validation) in [("holds", &self.holds), ("denies", &self.denies)] {
            for (number, values) in by_validation {
                let quoted: Vec<String> = values
                    .iter()
                    .map(|value| Text::literal(value).to_string())
                    .collect();
                lines += &format!("# {key} {number}: {}\n", quoted.join(" "));
            }
        }
        lines
    }

    /// The `end` line has the number of steps, a digest of the last, and one of the promises.
    fn check_end(&self, lines: &[Line], steps: &[&str]) -> Result<(), RecordingError> {
        let ends = keyed(lines, "end").filter_map(|(line, value)| {
            match value.split_whitespace().collect::<Vec<_>>()[..] {
                [count, "steps", last, seal] if seal.len() == last.len() => {
                    Some((line, count.parse::<usize>().ok()?, last, seal))
                }
                _ => None,
            }
        });
        let (line, count, last, seal) = ends.last().ok_or_else(|| lost_end(lines))?;
        // A last step that was edited leaves the count as it was.
        if steps.len() < count
            && self.checks_every_validation()
            && !steps.iter().any(|step| digest(step) == last)
        {
            let cause = format!(
                "the recording has lost its last lines: it had {count} steps, and has {}",
                steps.len()
            );
            return Err(error(line, cause));
        }
        if digest(&self.promises()) != seal {
            let cause = "a `# prose`, `# holds` or `# denies` line was changed or removed; they say what the checks must keep, so put it back";
            return Err(error(line, cause));
        }
        Ok(())
    }
}

/// The traits of a target on one page, as they stand after it on its line.
#[derive(serde::Serialize, serde::Deserialize)]
struct Remembered {
    page: String,
    #[serde(flatten)]
    traits: Traits,
}

fn read_traits(line: &str) -> Option<((String, String), Traits)> {
    // In a target's words a quote is escaped, so this stands nowhere else.
    let (target, json) = line.split_at(line.find(r#"{"page":"#)?);
    let Remembered { page, traits } = serde_json::from_str(json).ok()?;
    Some(((page, target.trim().to_owned()), traits))
}

fn read_parts(digests: &str) -> Option<Parts> {
    let mut digests = digests.split_whitespace().map(str::to_owned);
    Some(Parts {
        before: digests.next()?,
        instructions: digests.next()?,
        after: digests.next()?,
        validations: digests.collect(),
    })
}

fn lost_end(lines: &[Line]) -> RecordingError {
    let last = lines.last().map_or(1, |(number, _)| *number);
    error(
        last,
        "the recording has lost its last lines: it stops here, without a whole `# end:` line",
    )
}

fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..4])
}

fn format(header: &[Line]) -> Result<u64, RecordingError> {
    let (line, format) = field(header, "format")?;
    match format.parse::<u64>() {
        Ok(known @ 1..=FORMAT) => Ok(known),
        Ok(newer) if newer > FORMAT => Err(error(
            line,
            format!(
                "this recording has format {newer}, and this proofwalk reads up to format {FORMAT}; update proofwalk"
            ),
        )),
        _ => Err(error(
            line,
            format!("unknown format; expected `# format: {FORMAT}`"),
        )),
    }
}

fn key_and_value(line: &str) -> Option<(String, &str)> {
    let (key, value) = line
        .strip_prefix('#')?
        .trim_start_matches('#')
        .split_once(':')?;
    Some((key.trim().to_lowercase(), value.trim()))
}

/// The value of each `# key: value` line, with its line number.
fn keyed<'a>(lines: &[Line<'a>], key: &str) -> impl Iterator<Item = Line<'a>> {
    lines.iter().filter_map(move |&(number, line)| {
        let (own, value) = key_and_value(line)?;
        (own == key).then_some((number, value))
    })
}

fn field(header: &[Line], key: &str) -> Result<(usize, String), RecordingError> {
    let mut found = keyed(header, key);
    let (line, value) = found.next().ok_or_else(|| {
        error(
            1,
            format!("the header has no `# {key}:` line; restore it, or record the test again"),
        )
    })?;
    if let Some((again, _)) = found.next() {
        return Err(error(again, format!("a second `# {key}:` line; keep one")));
    }
    if !value.starts_with('"') {
        return Ok((line, value.to_owned()));
    }
    match unquote(value).as_deref() {
        Some([only]) => Ok((line, only.clone())),
        _ => Err(error(
            line,
            format!("the quoted value of `{key}` is damaged; record the test again"),
        )),
    }
}

fn unquote(values: &str) -> Option<Vec<String>> {
    let lexemes = lex(values).ok()?;
    let texts = lexemes.iter().map(|lexeme| match &lexeme.token {
        Token::Quoted(text) => text.expand(&|_| None).ok(),
        _ => None,
    });
    texts.collect()
}

impl Display for Recording {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.clone().into_file().fmt(f)
    }
}

/// Always in the newest format.
impl Display for RecordingFile {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Recording {
            model,
            referee,
            test_hash,
            steps,
            after,
            lead,
            memory,
            rewordings,
        } = &self.recording;
        writeln!(
            f,
            "# A proofwalk recording. Commit it beside its test, which then runs with no model."
        )?;
        writeln!(f, "# format: {FORMAT}")?;
        for (key, value) in [("model", model), ("referee", referee), ("test", test_hash)] {
            if !value.is_empty() && value.chars().all(|c| c.is_ascii_graphic() && c != '"') {
                writeln!(f, "# {key}: {value}")?;
            } else {
                writeln!(f, "# {key}: {}", Text::literal(value))?;
            }
        }
        if let Some(Parts {
            before,
            instructions,
            after,
            validations,
        }) = &self.parts
        {
            writeln!(
                f,
                "# parts: {before} {instructions} {after} {}",
                validations.join(" ")
            )?;
        }
        let promises = self.promises();
        writeln!(f, "{promises}")?;
        let mut last = String::new();
        for (index, step) in steps.iter().chain(after).enumerate() {
            if Some(index) == *lead {
                writeln!(f, "\n{INSTRUCTIONS_MARKER}")?;
            }
            if index == steps.len() {
                writeln!(f, "\n{AFTER_MARKER}")?;
            }
            last = step.to_string();
            writeln!(f, "{last}")?;
        }
        if *lead == Some(steps.len()) && after.is_empty() {
            writeln!(f, "\n{INSTRUCTIONS_MARKER}")?;
        }
        for Rewording {
            validation,
            was,
            now,
        } in rewordings
        {
            writeln!(f, "\n{WAS_MARK} verify {validation}: {was}")?;
            writeln!(f, "{NOW_MARK} verify {validation}: {now}")?;
        }
        if !memory.is_empty() {
            writeln!(
                f,
                "\n# The rest is not run. It helps to find each target again if the app changes."
            )?;
        }
        for ((page, target), traits) in memory.clone() {
            let json =
                serde_json::to_string(&Remembered { page, traits }).map_err(|_| fmt::Error)?;
            writeln!(f, "{MEMORY_MARK} {target} {json}")?;
        }
        let count = steps.len() + after.len();
        writeln!(
            f,
            "\n# end: {count} steps {} {}",
            digest(&last),
            digest(&promises)
        )
    }
}
