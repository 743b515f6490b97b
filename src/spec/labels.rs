//! Knows the labels of a test's fields, and what nearly is one.

use strsim::damerau_levenshtein;

use super::lines::Line;
use super::typography::{is_invisible, unwrapped};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    EntryUrl,
    Instructions,
    Validations,
    Mailbox,
    Tags,
    Rules,
    Viewport,
    Locale,
    TimeZone,
    Before,
    After,
}

/// A field, its label, the spellings that can only mean it, and the words that may.
#[rustfmt::skip]
const LABELS: &[(Field, &str, &[&str], &[&str])] = &[
    (Field::EntryUrl, "Entry URL", &[], &[
        "entry", "url", "start", "starturl", "startingurl", "startpage", "entrypoint", "entrypage", "baseurl",
    ]),
    (Field::Instructions, "Instructions", &["instruction"], &["steps", "teststeps", "actions", "procedure"]),
    (Field::Validations, "Validations", &["validation"], &[
        "expected", "expect", "expectation", "expectations", "expectedresult", "expectedresults",
        "expectedoutcome", "checks", "assert", "assertion", "assertions", "validate", "verify",
        "verification", "verifications", "acceptancecriteria",
    ]),
    (Field::Mailbox, "Mailbox", &["mailboxes", "attachedmailbox"], &["inbox"]),
    (Field::Tags, "Tags", &["tag"], &[]),
    (Field::Rules, "Rules", &["rule"], &[]),
    (Field::Viewport, "Viewport", &[], &["screensize", "windowsize"]),
    (Field::Locale, "Locale", &[], &[]),
    (Field::TimeZone, "Time zone", &[], &["tz"]),
    (Field::Before, "Before", &[], &["setup"]),
    (Field::After, "After", &[], &["teardown", "cleanup"]),
];

/// What other tools call the main fields, the least mistakable first.
#[rustfmt::skip]
const USUAL_LABELS: &[(Field, &[&str])] = &[
    (Field::EntryUrl, &["starturl", "startingurl", "startpage", "testurl", "pageurl", "url"]),
    (Field::Instructions, &[
        "teststeps", "stepstoreproduce", "steps", "procedure", "teststep", "actions", "step", "action",
    ]),
    (Field::Validations, &[
        "expectedresults", "expectedresult", "expectedoutcomes", "expectedoutcome", "expectedbehaviour",
        "expectedbehavior", "acceptancecriteria", "expected", "expectations", "assertions", "verifications",
        "verification", "checks",
    ]),
];

#[rustfmt::skip]
pub const TITLE_LABELS: &[&str] = &["title", "test", "testname", "testcase", "scenario"];
#[rustfmt::skip]
pub const NOTE_LABELS: &[&str] = &[
    "description", "summary", "purpose", "goal", "author", "owner", "date", "created", "updated", "version",
    "status", "priority", "id", "ticket", "feature",
];

impl Field {
    pub fn label(self) -> &'static str {
        LABELS
            .iter()
            .find(|row| row.0 == self)
            .map_or("", |row| row.1)
    }

    /// One whose value is all the lines below it.
    pub fn is_block(self) -> bool {
        matches!(self, Self::Instructions | Self::Validations)
    }

    /// One of the three that make a test. The others are also everyday words.
    pub fn is_main(self) -> bool {
        matches!(
            self,
            Self::EntryUrl | Self::Instructions | Self::Validations
        )
    }
}

/// A line read as `Name: value`, or as a name alone.
pub struct Labelled<'a> {
    pub name: &'a str,
    pub value: &'a str,
    pub has_colon: bool,
    /// A heading, or bold from end to end.
    pub stands_out: bool,
    key: String,
    stands_for: Option<Field>,
}

pub enum Likeness {
    Typo(Field),
    OtherWord(Field),
}

impl<'a> Labelled<'a> {
    pub fn of(line: &'a Line) -> Option<Self> {
        let text = unwrapped(&line.text);
        let (name, value, has_colon) = match text.split_once([':', '：']) {
            Some((name, value)) => (name, value, true),
            None => (text, "", false),
        };
        // In `**Name:** value` the emphasis closes after the colon.
        let marks = ['*', '_', '`'];
        let value = if name.starts_with(marks) && !name.trim_end().ends_with(marks) {
            value.trim_start_matches(marks)
        } else {
            value
        };
        let name = name.trim_matches(|c: char| marks.contains(&c) || c.is_whitespace());
        let fits = |c: char| {
            c.is_alphanumeric() || c.is_whitespace() || is_invisible(c) || "-_().#".contains(c)
        };
        // An emoji before a heading's words is decoration.
        let name = name.trim_start_matches(|c: char| !c.is_ascii() && !c.is_alphanumeric());
        let is_name = name.chars().all(fits) && name.split_whitespace().count() <= 3;
        (is_name && !key(name).is_empty() && !value.starts_with("//")).then(|| Self {
            name,
            value: value.trim(),
            has_colon,
            stands_out: line.is_heading() || text.len() < line.text.len(),
            key: key(name),
            stands_for: line.stands_for,
        })
    }

    pub fn field(&self) -> Option<Field> {
        let is_marked = self.has_colon || self.stands_out;
        let row = LABELS.iter().find(|(_, label, spellings, _)| {
            let is_label = self.key == key(label);
            if is_marked {
                is_label || spellings.contains(&self.key.as_str())
            } else {
                is_label && self.name.ends_with(char::is_alphabetic)
            }
        });
        row.map(|row| row.0).or(self.stands_for)
    }

    /// The field that other tools call so, and the place of this word in its list.
    pub fn usual_field(&self) -> Option<(Field, usize)> {
        let is_label =
            self.has_colon || self.stands_out || self.name.ends_with(char::is_alphabetic);
        USUAL_LABELS
            .iter()
            .filter(|_| is_label)
            .find_map(|(field, words)| {
                Some((*field, words.iter().position(|word| *word == self.key)?))
            })
    }

    pub fn likeness(&self) -> Option<Likeness> {
        LABELS.iter().find_map(|&(field, label, _, words)| {
            if words.contains(&self.key.as_str()) {
                Some(Likeness::OtherWord(field))
            } else {
                is_typo(&self.key, &key(label)).then_some(Likeness::Typo(field))
            }
        })
    }

    pub fn is_one_of(&self, names: &[&str]) -> bool {
        names.contains(&self.key.as_str())
    }
}

fn key(name: &str) -> String {
    let letters = name.chars().filter(|c| c.is_alphabetic());
    letters.flat_map(char::to_lowercase).collect()
}

fn is_typo(typed: &str, label: &str) -> bool {
    let same_start = typed.chars().take(3).eq(label.chars().take(3));
    let same_letters = typed.chars().all(|letter| label.contains(letter));
    match damerau_levenshtein(typed, label) {
        0 => true,
        // One other letter makes another short word: Roles, Alter.
        1 => label.len() > 6 || same_letters,
        2 => label.len() > 7 && same_start,
        _ => false,
    }
}

/// A main label with its value but no colon, as typed, and whether a mark stands in for the colon.
pub fn without_colon(line: &Line) -> Option<(Field, &str, bool)> {
    let text = line.text.trim_start_matches(['*', '_']);
    [Field::EntryUrl, Field::Instructions, Field::Validations]
        .into_iter()
        .find_map(|field| {
            let (name, rest) = text.split_at_checked(field.label().len())?;
            let is_label = name.eq_ignore_ascii_case(field.label());
            let after = rest.trim_start_matches([' ', '\t', '*', '_']);
            let has_mark = after.starts_with(['-', '–', '—', '=', ';', '/', '(', '1'])
                || after.starts_with("http");
            (is_label && !rest.starts_with(char::is_alphanumeric))
                .then_some((field, name, has_mark))
        })
}

/// A line such as `Password: Test123!`.
pub fn is_datum(line: &Line) -> bool {
    Labelled::of(line).is_some_and(|label| !label.value.is_empty() && label.field().is_none())
}
