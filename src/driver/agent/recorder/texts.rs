//! Writes this run's own values and dates as placeholders, and finds text that would differ in another run.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::{Captures, Regex};

use crate::basics::pattern;
use crate::steps::{Expected, IN_CAPITALS, Text};
use crate::text::relative_dates::{RelativeDate, WEEKDAYS};
use crate::text::{dates, words};
use crate::walk::{Locator, Stop};

const NEAR_DAYS: i32 = 90;
const DATE_FORMATS: [&str; 9] = [
    "dddd, MMMM Do, YYYY",
    "dddd, MMMM D, YYYY",
    "dddd, D MMMM YYYY",
    "MMMM Do, YYYY",
    "MMMM D, YYYY",
    "D MMMM YYYY",
    "MMM D, YYYY",
    "D MMM YYYY",
    "DD.MM.YYYY",
];

/// Long numbers, mixes of letters and digits, and dates.
static GENERATED: LazyLock<Regex> = LazyLock::new(|| {
    let month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*";
    let token = r"\S*[0-9]{3}\S*|#[0-9]+|\b(?:[a-z]+[0-9]+[a-z]+[0-9a-z]{2}|[0-9]+[a-z]+[0-9])\w*";
    let date = format!(
        r"\b[0-9]{{1,2}}\S*\s{month}\b|\b{month}\.? [0-9]{{1,2}}\b|[0-9]+/[0-9]+/[0-9]+|\S+ \S+ ago\b"
    );
    pattern(&format!("(?i){token}|{date}"))
});
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\{|\{([^{}:]+)(:[^{}]*)?\}"));
/// As in `#15` and `/issues/15`.
static RECORD_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(#|[a-z]/)([0-9]+)\b"));
static WORD_WITH_A_DIGIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^\s{}]*[0-9][^\s{}]*"));

/// How likely a name is to last, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Staying {
    Likely,
    /// It is only part of a name, or says what is being checked.
    Partial,
    /// It has a date, or a small number that may be a count.
    Numbered,
    /// It comes from the markup, and means little to a reader.
    Obscure,
    /// It is an icon's name, or no name at all.
    Icon,
    /// A reference number, token, style class or current value.
    Passing,
}

#[derive(Clone, Copy)]
pub struct Texts<'a>(pub Locator<'a>);

impl Texts<'_> {
    /// The text for a recording, or why the model may not use it.
    pub fn lasting(self, text: &Text) -> Result<Text, Stop> {
        let values = self.0.values;
        let is_foreign =
            |name: &&String| name.starts_with("env.") && !values.environment_names().contains(name);
        if let Some(name) = text.placeholders().iter().find(is_foreign) {
            return Err(Stop::Refused(format!("the test does not give {{{name}}}")));
        }
        let text = self.generalize(text);
        // A replay would use this run's value, and a check of a refusal would still hold.
        if let Some(name) = values.copied_into(&text) {
            return Err(Stop::Refused(format!(
                "{text} is copied from {{{name}}}, which differs in each run; write {{{name}}} or {{{name}{IN_CAPITALS}}}, or remember the words from the page"
            )));
        }
        Ok(text)
    }

    /// Refuses the number of a record that the walk has been to, unless the test gives it.
    pub fn refuse_record_number(self, text: &Text) -> Result<(), Stop> {
        let fixed = fixed_part(text);
        let was_visited = |number: &str| {
            let mut addresses = self.0.page.history.addresses.iter();
            addresses.any(|address| address.split(['/', '?', '#']).any(|part| part == number))
        };
        let mut numbers = RECORD_NUMBER.captures_iter(&fixed);
        match numbers.find(|it| was_visited(&it[2]) && !self.is_given(&it[2])) {
            Some(found) => Err(Stop::Refused(format!(
                "the number {} in {text} differs in each run; remember it where the app shows it, or leave it out",
                &found[2]
            ))),
            None => Ok(()),
        }
    }

    /// Text that is nothing but a moving date, in no format of its own, is looked for in any spelling.
    pub fn as_a_date(self, expected: &mut Expected) {
        let is_text = matches!(expected, Expected::Text(_));
        let (Expected::Text(text) | Expected::Date(text)) = &*expected else {
            return;
        };
        let whole = PLACEHOLDER.captures(&text.0).filter(|it| it[0] == text.0);
        let whole = whole.filter(|it| !is_text || it.get(2).is_none());
        let name = whole.and_then(|it| Some(it.get(1)?.as_str().to_owned()));
        if let Some(name) = name.filter(|name| self.date_of(name).is_some()) {
            *expected = Expected::Date(Text(format!("{{{name}}}")));
        }
    }

    pub fn generalize(self, text: &Text) -> Text {
        let values = self.0.values;
        let text = values.generalize(&text.generalize(&self.spelled_dates(text)));
        let text =
            PLACEHOLDER.replace_all(&text.0, |found: &Captures| self.as_the_test_says(found));
        let remembered = values.listed();
        let text = RECORD_NUMBER.replace_all(&text, |found: &Captures| {
            let name = remembered.iter().rfind(|(_, value)| *value == found[2]);
            match name.filter(|_| !self.is_given(&found[2])) {
                Some((name, _)) => format!("{}{{{name}}}", &found[1]),
                None => found[0].to_owned(),
            }
        });
        Text(text.into_owned())
    }

    /// How likely the text is to be the same in another run.
    pub fn staying(self, text: &Text) -> Staying {
        let fixed = fixed_part(text);
        let is_the_apps = |part: regex::Match| {
            !self.is_given(
                part.as_str()
                    .trim_matches(|char: char| !char.is_alphanumeric()),
            )
        };
        let has_a_date = (text.placeholders().iter()).any(|it| RelativeDate::parse(it).is_some());
        if GENERATED.find_iter(&fixed).any(is_the_apps) {
            Staying::Passing
        } else if has_a_date || (WORD_WITH_A_DIGIT.is_match(&fixed) && !self.is_given(&fixed)) {
            Staying::Numbered
        } else {
            Staying::Likely
        }
    }

    /// The runs of words between its numbers: those with a placeholder first, then the longest.
    pub fn without_numbers(self, text: &Text) -> Vec<Text> {
        let is_edge = |char: char| !char.is_alphanumeric() && !matches!(char, '{' | '}');
        let runs = WORD_WITH_A_DIGIT.split(&text.0);
        let mut runs: Vec<Text> = runs
            .map(|run| Text(run.trim_matches(is_edge).to_owned()))
            .filter(|run| run.0.chars().count() > 1 && run != text)
            .filter(|run| self.0.values.expand(run).is_ok())
            .filter(|run| self.staying(run) == Staying::Likely)
            .collect();
        runs.sort_by_key(|run| {
            (
                run.placeholders().is_empty(),
                std::cmp::Reverse(run.0.len()),
            )
        });
        runs
    }

    fn is_given(self, text: &str) -> bool {
        words::holds(&self.0.values.wording, text)
    }

    fn date_of(self, name: &str) -> Option<Date> {
        let today = self.0.values.today;
        RelativeDate::parse(name)?.written(today)?.parse().ok()
    }

    /// Such as `next friday`, where the test says so.
    fn weekdays(self) -> impl Iterator<Item = String> {
        let names = WEEKDAYS
            .iter()
            .flat_map(|day| [format!("next {day}"), format!("last {day}")]);
        names.filter(move |name| self.is_given(name))
    }

    /// A day that the test names by its weekday or its date is not a fixed number of days away.
    fn as_the_test_says(self, placeholder: &Captures) -> String {
        let written = placeholder[0].to_owned();
        let Some(date) = placeholder.get(1).and_then(|it| self.date_of(it.as_str())) else {
            return written;
        };
        let (values, locale) = (self.0.values, self.0.page.setup.locale());
        if values.wording.contains(&written) || date == values.today {
            return written;
        }
        let format = placeholder.get(2).map_or("", |it| it.as_str());
        match self
            .weekdays()
            .find(|name| self.date_of(name) == Some(date))
        {
            Some(name) => format!("{{{name}{format}}}"),
            None if dates::spelling_in(&values.wording, date, locale).is_some() => {
                values.filled(&written)
            }
            None => written,
        }
    }

    /// The near dates that the text spells in another way than ISO, each with its placeholder.
    fn spelled_dates(self, text: &Text) -> Vec<(String, String)> {
        let values = self.0.values;
        let year = values.today.year();
        if !(year - 1..=year + 1).any(|year| text.0.contains(&year.to_string())) {
            return Vec::new();
        }
        let slashed = match self.0.page.setup.locale().is_none_or(dates::is_month_first) {
            true => ["MM/DD/YYYY", "DD/MM/YYYY"],
            false => ["DD/MM/YYYY", "MM/DD/YYYY"],
        };
        let days = (-NEAR_DAYS..=NEAR_DAYS).map(|days| match days {
            0 => "today".to_owned(),
            _ => format!("today{days:+}"),
        });
        let days: Vec<String> = days.collect();
        let mut known: Vec<(String, String)> = Vec::new();
        for format in DATE_FORMATS.iter().chain(&slashed) {
            for name in days.iter().map(|day| format!("{day}:{format}")) {
                if let Some(spelled) = values.get(&name).filter(|it| words::holds(&text.0, it))
                    && !self.is_given(&spelled)
                    && known.iter().all(|(_, earlier)| *earlier != spelled)
                {
                    known.push((name, spelled));
                }
            }
        }
        known
    }
}

fn fixed_part(text: &Text) -> String {
    text.expand(&|_| Some(" ".to_owned())).unwrap_or_default()
}
