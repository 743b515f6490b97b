//! Reads a date, a time of day or both out of a short text, so that two can be compared.

use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use regex::Regex;

use super::dates::MONTHS;
use super::relative_dates::WEEKDAYS;
use super::words;
use crate::basics::pattern;

/// Stands in where no year is written. It is a leap year, so that every day is in it.
const ANY_YEAR: i16 = 4;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub date: Option<Date>,
    pub time: Option<Time>,
    /// The words beside it, such as "due".
    pub rest: String,
}

impl Moment {
    /// Whether both name the same parts, so that one is truly before the other.
    pub fn is_comparable_with(&self, other: &Self) -> bool {
        let has_year = |moment: &Self| moment.date.map(|date| date.year() != ANY_YEAR);
        has_year(self) == has_year(other) && self.rest == other.rest
    }

    /// The day, if it has a year and no other words.
    pub fn whole_date(&self) -> Option<Date> {
        self.date
            .filter(|date| date.year() != ANY_YEAR && self.rest.is_empty())
    }
}

/// `month_first` says how 03/04/2031 is read. With dots, the day is always first.
pub fn moment_in(text: &str, month_first: bool) -> Option<Moment> {
    let mut text = words::plain(text);
    let time = take_time(&mut text);
    let date = take_date(&mut text, month_first);
    let is_filler = |word: &str| {
        let is_weekday = word.len() > 2 && WEEKDAYS.iter().any(|day| day.starts_with(word));
        is_weekday || matches!(word, "" | "at" | "on" | "the" | "t" | "um" | "uhr" | "à")
    };
    let rest: Vec<&str> = text
        .split(|char: char| !char.is_alphanumeric())
        .filter(|word| !is_filler(word))
        .collect();
    let rest = rest.join(" ");
    let is_all_read = !rest.contains(|char: char| char.is_ascii_digit());
    (is_all_read && (date.is_some() || time.is_some())).then_some(Moment { date, time, rest })
}

fn take_time(text: &mut String) -> Option<Time> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:\.[0-9]+)?)?(?: ?([ap])\.?m\b)?")
    });
    let found = TIME.captures(text)?;
    let part = |index: usize| {
        found
            .get(index)
            .map_or(Ok(0), |part| part.as_str().parse::<i8>())
    };
    let hour = match found.get(4).map(|half| half.as_str()) {
        Some("a") => part(1).ok()? % 12,
        Some(_) => part(1).ok()? % 12 + 12,
        None => part(1).ok()?,
    };
    let time = Time::new(hour, part(2).ok()?, part(3).ok()?, 0).ok()?;
    let span = found.get(0)?.range();
    text.replace_range(span, " ");
    Some(time)
}

fn take_date(text: &mut String, month_first: bool) -> Option<Date> {
    static SHAPES: LazyLock<[Regex; 6]> = LazyLock::new(|| {
        let names: Vec<&str> = MONTHS.iter().flat_map(|names| names.split(' ')).collect();
        let name = format!(r"\b(?<m>{})\b\.?", names.join("|"));
        let day = r"\b(?<d>[0-9]{1,2})(?:st|nd|rd|th|er)?\b";
        [
            r"(?<y>[0-9]{4})(?:[-/.]|[年년] ?)(?<m>[0-9]{1,2})(?:[-/.]|[月월] ?)(?<d>[0-9]{1,2})[日일]?".to_owned(),
            r"\b(?<d>[0-9]{1,2})\. ?(?<m>[0-9]{1,2})\. ?(?<y>[0-9]{4})\b|\b(?<D>[0-9]{2})\.(?<M>[0-9]{2})\.(?<Y>[0-9]{2})\b".to_owned(),
            r"\b(?<a>[0-9]{1,2})[-/](?<b>[0-9]{1,2})[-/](?<y>[0-9]{4}|[0-9]{2})\b".to_owned(),
            format!(r"{day}\.?[ -]?(?:of |de )?{name}(?:,? (?:de )?(?<y>[0-9]{{4}})|-(?<Y>[0-9]{{2,4}}))?"),
            format!(r"{name} {day}(?:,? (?<y>[0-9]{{4}}))?"),
            format!(r"{name} (?<y>[0-9]{{4}})"),
        ]
        .map(|shape| pattern(&shape))
    });
    let found = SHAPES.iter().find_map(|shape| shape.captures(text))?;
    let part = |names: [&str; 3]| {
        names
            .iter()
            .find_map(|name| Some(found.name(name)?.as_str()))
    };
    let (month_at, day_at) = if month_first { ("a", "b") } else { ("b", "a") };
    let year = match part(["y", "Y", "y"]) {
        Some(short) if short.len() == 2 => 2000 + short.parse::<i16>().ok()?,
        Some(year) => year.parse().ok()?,
        None => ANY_YEAR,
    };
    let month = part(["m", "M", month_at])?;
    let named = MONTHS
        .iter()
        .position(|names| names.split(' ').any(|name| name == month));
    let month = named.map_or_else(|| month.parse().ok(), |index| Some(index as i8 + 1))?;
    let day = part(["d", "D", day_at]).unwrap_or("1").parse().ok()?;
    let date = Date::new(year, month, day).ok()?;
    let span = found.get(0)?.range();
    text.replace_range(span, " ");
    Some(date)
}

/// Each way to read all the texts as moments that can be compared: none, one, or two if nothing settles 01/02.
pub fn readings_of(texts: &[&str], month_first: Option<bool>) -> Vec<Vec<Moment>> {
    let read = |month_first: bool| {
        let moments = texts.iter().map(|text| moment_in(text, month_first));
        moments.collect::<Option<Vec<Moment>>>().filter(|moments| {
            moments
                .iter()
                .all(|moment| moment.is_comparable_with(&moments[0]))
        })
    };
    let preferred = month_first.unwrap_or(true);
    let mut readings: Vec<_> = [preferred, !preferred]
        .into_iter()
        .filter_map(read)
        .collect();
    readings.dedup();
    if month_first.is_some() {
        readings.truncate(1);
    }
    readings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_usual_spellings() {
        let day = Some(jiff::civil::date(2031, 3, 4));
        for text in [
            "2031-03-04",
            "4 March 2031",
            "Tue, Mar 4th, 2031",
            "04.03.2031",
            "04.03.31",
            "3/4/31",
            "4. März 2031",
            "04-Mar-2031",
            "4 de marzo de 2031",
            "2031年3月4日",
        ] {
            let moment = moment_in(text, true).expect(text);
            assert_eq!(moment.whole_date(), day, "{text}");
        }
        for text in ["03/04/2031 02:15 PM", "2031-03-04T14:15:00"] {
            let moment = moment_in(text, true).expect(text);
            let time = Some(jiff::civil::time(14, 15, 0, 0));
            assert_eq!((moment.date, moment.time), (day, time), "{text}");
        }
        for text in ["May", "12", "1.2.3", "1,250.50", "13/13/2031", "4 May 7"] {
            assert_eq!(moment_in(text, true), None, "{text}");
        }
    }
}
