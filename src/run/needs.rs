//! What a test needs and does not have, as far as that can be told before it runs.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::{Planned, Route};
use crate::basics::{environment_variable, pattern};
use crate::spec::{Content, PHONE_NAMES, Test, is_built_in};
use crate::steps::{Action, Step, Text};
use crate::text::words;

/// The rest of a sentence that asks for an upload.
static UPLOADING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(?:upload|attach|import)(?:ing)?\b((?:[^.;\n]|\.\S)*)"));
static FILE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let extension = r"\.(?i:csv|tsv|txt|md|json|xml|pdf|docx?|xlsx?|pptx?|od[ts]|zip|png|jpe?g|gif|svg|webp|mp[34]|ics|eml)";
    pattern(&format!(
        r#""([^"]+{extension})"|(?:^|[\s(`'])([\w./\\-]+{extension})\b"#
    ))
});
/// What follows these is about the app, and not about the file that is given to it.
static OUTCOME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\s(?:as|to|into|then|so|which|that|and (?:[a-z]+ )+?(?:it|the|that))\s")
});
/// Prose that tells the model to keep a value.
static REMEMBERING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:remember|note|keep|save|store|record|copy|read|call it|write down)\b(?:[^.\n]|\.\S)*",
    )
});

#[derive(Default)]
pub struct Needs {
    /// What would stop a test wherever it runs.
    pub problems: BTreeSet<String>,
    /// What may be there on the machine that runs it.
    pub warnings: BTreeSet<String>,
}

pub fn needs(tests: &[Planned]) -> Needs {
    let mut needs = Needs::default();
    for planned in super::plan::sign_in_flows(tests).chain(tests) {
        let test = &planned.test;
        let lines = lines_of(planned);
        for (place, file) in lines
            .iter()
            .flat_map(|line| line.uploads.iter().map(|file| (&line.place, file)))
        {
            // A name with a placeholder is not known yet.
            let Ok(name) = Text(test.with_cells(file)).expand(&|_| None) else {
                continue;
            };
            let path = test
                .file
                .parent()
                .unwrap_or(Path::new(""))
                .join(name.replace('\\', "/"));
            if !path.is_file() {
                needs.problems.insert(format!(
                    "{place}: there is no file {} to upload; its path is counted from the test",
                    path.display()
                ));
            }
        }
        needs.add_placeholders(test, &lines);
    }
    needs
}

/// A step, a paragraph or a validation.
#[derive(Default)]
struct Line {
    place: String,
    text: String,
    is_prose: bool,
    uploads: Vec<String>,
    remembers: Vec<String>,
}

impl Line {
    fn of_step(place: String, step: &Step) -> Self {
        let mut line = Self {
            place,
            text: step.to_string(),
            ..Self::default()
        };
        if let Step::Do(action) = step {
            match action.innermost() {
                Action::Upload { files, .. } => {
                    line.uploads.extend(files.iter().map(|file| file.0.clone()))
                }
                Action::Remember { name, .. } => line.remembers.push(name.clone()),
                _ => {}
            }
        }
        line
    }

    fn of_prose(place: String, text: &str) -> Self {
        let requests = UPLOADING
            .captures_iter(text)
            .filter_map(|request| request.get(1));
        let objects = requests.filter_map(|request| OUTCOME.split(request.as_str()).next());
        let names = objects.flat_map(|object| FILE_NAME.captures_iter(object));
        let remembering = REMEMBERING.find_iter(text);
        Self {
            place,
            text: text.to_owned(),
            is_prose: true,
            uploads: names
                .filter_map(|name| Some(name.get(1).or(name.get(2))?.as_str().to_owned()))
                .collect(),
            remembers: remembering
                .flat_map(|sentence| Text(sentence.as_str().to_owned()).placeholders())
                .collect(),
        }
    }
}

/// In the order of the run, with the validations last. A recording stands for the prose that it was made from.
fn lines_of(planned: &Planned) -> Vec<Line> {
    let test = &planned.test;
    let file = test.file.display();
    let mut lines = vec![Line {
        place: file.to_string(),
        text: test.entry_url.0.clone(),
        ..Line::default()
    }];
    if let Route::Replay(recording) = &planned.route {
        let place = test.file.with_extension("steps").display().to_string();
        let steps = recording.steps.iter().chain(&recording.after);
        lines.extend(steps.map(|step| Line::of_step(place.clone(), step)));
        return lines;
    }
    for passage in test.passages() {
        let place = format!("{}:{}", passage.file.display(), passage.line);
        lines.push(match &passage.content {
            Content::Exact(step) => Line::of_step(place, step),
            Content::Prose(text) => Line::of_prose(place, text),
        });
    }
    lines.extend(test.validations.iter().map(|validation| Line {
        place: format!("{file}:{}", validation.line),
        text: validation.text.clone(),
        ..Line::default()
    }));
    lines
}

impl Needs {
    fn add_placeholders(&mut self, test: &Test, lines: &[Line]) {
        let mut known: BTreeSet<String> = test
            .mailboxes
            .iter()
            .map(|mailbox| format!("mailbox.{}", mailbox.name.to_lowercase()))
            .collect();
        known.extend(PHONE_NAMES.map(str::to_owned));
        let mut earlier_prose = String::new();
        for line in lines {
            known.extend(line.remembers.iter().map(|name| name.to_lowercase()));
            for name in Text(test.with_cells(&line.text)).placeholders() {
                let place = &line.place;
                // "Note the order number" may well mean {order_number}.
                let is_spoken_of = || {
                    !name.contains('.')
                        && name
                            .split(['_', '-'])
                            .any(|word| words::holds(&earlier_prose, word))
                };
                if let Some(variable) = name.strip_prefix("env.") {
                    let unset = environment_variable(variable).is_none();
                    self.warnings.extend(unset.then(|| {
                        format!(
                            "{place} needs the environment variable {variable}, which is not set."
                        )
                    }));
                } else if !(is_built_in(&name.to_lowercase())
                    || known.contains(&name.to_lowercase())
                    || is_spoken_of())
                {
                    self.problems.insert(format!(
                        "{place}: nothing gives {{{name}}} a value; correct its spelling, say earlier what to remember as {{{name}}}, or write {{{{{name}}}}} for the braces themselves"
                    ));
                }
            }
            if line.is_prose {
                earlier_prose += &Text(line.text.clone())
                    .expand(&|_| Some(String::new()))
                    .unwrap_or_default();
                earlier_prose.push('\n');
            }
        }
    }
}
