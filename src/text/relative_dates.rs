//! Placeholders for dates: `{today+3}`, `{next friday}`, `{today-1:DD/MM/YYYY}`.

use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};
use regex::{Captures, Regex};

use super::dates::ordinal;
use crate::basics::pattern;

pub const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

const FIELDS: &str = "yyyy|yy|m{1,4}|do|d{1,4}";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RelativeDate<'a> {
    /// The first or last such day, counted from today and without it.
    weekday: Option<(i32, Weekday)>,
    days: i16,
    format: Option<&'a str>,
}

impl<'a> RelativeDate<'a> {
    /// Reads what stands between the braces.
    pub fn parse(name: &'a str) -> Option<Self> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            let format = format!("(?:(?:{FIELDS})[ ,./年月日-]*)+");
            pattern(&format!(
                r"(?i)^(?:today|(next|last) ([a-z]+))(?: ?([+-]) ?([0-9]+))?(?:: ?({format}))?$"
            ))
        });
        let found = NAME.captures(name)?;
        let weekday = match (found.get(1), found.get(2)) {
            (Some(way), Some(day)) => {
                let is_named = |known: &&str| known.eq_ignore_ascii_case(day.as_str());
                let offset = WEEKDAYS.iter().position(is_named)?;
                let is_next = way.as_str().eq_ignore_ascii_case("next");
                let weekday = Weekday::Monday.wrapping_add(offset as i64);
                Some((if is_next { 1 } else { -1 }, weekday))
            }
            _ => None,
        };
        let days = match (found.get(3), found.get(4)) {
            (Some(sign), Some(days)) => [sign.as_str(), days.as_str()].concat().parse().ok()?,
            _ => 0,
        };
        Some(Self {
            weekday,
            days,
            format: found.get(5).map(|format| format.as_str()),
        })
    }

    /// ISO, unless it has a format.
    pub fn written(self, today: Date) -> Option<String> {
        static FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i){FIELDS}")));
        let start = match self.weekday {
            Some((nth, weekday)) => today.nth_weekday(nth, weekday).ok()?,
            None => today,
        };
        let date = start.checked_add(self.days.days()).ok()?;
        let fill = |field: &Captures| {
            let directive = match field[0].to_lowercase().as_str() {
                "do" => return ordinal(date.day()),
                "yyyy" => "%Y",
                "yy" => "%y",
                "mmmm" => "%B",
                "mmm" => "%b",
                "mm" => "%m",
                "m" => "%-m",
                "dddd" => "%A",
                "ddd" => "%a",
                "dd" => "%d",
                _ => "%-d",
            };
            date.strftime(directive).to_string()
        };
        let format = self.format.unwrap_or("YYYY-MM-DD");
        Some(FIELD.replace_all(format, fill).into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_from_today_and_writes_any_format() {
        let friday = jiff::civil::date(2031, 4, 4);
        for (name, expected) in [
            ("today", "2031-04-04"),
            ("today - 4", "2031-03-31"),
            ("next friday", "2031-04-11"),
            ("Next Saturday", "2031-04-05"),
            ("last friday", "2031-03-28"),
            ("next monday+7", "2031-04-14"),
            ("today+3:DD/MM/YYYY", "07/04/2031"),
            ("today:m/d/yy", "4/4/31"),
            ("today-2:dddd, MMMM Do", "Wednesday, April 2nd"),
            ("next sunday:ddd D MMM YYYY", "Sun 6 Apr 2031"),
        ] {
            let written = RelativeDate::parse(name).and_then(|date| date.written(friday));
            assert_eq!(written.as_deref(), Some(expected), "{name}");
        }
        for name in ["todays", "today3", "next week", "today: 1", "today:HH"] {
            assert_eq!(RelativeDate::parse(name), None, "{name}");
        }
    }
}
