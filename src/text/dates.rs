//! Finds a date in any usual spelling.

use jiff::civil::Date;

use super::words;

/// English, German, French, Spanish, Italian, Dutch and Portuguese.
pub(super) const MONTHS: [&str; 12] = [
    "january jan januar janvier enero gennaio januari janeiro",
    "february feb februar février febrero febbraio februari fevereiro",
    "march mar märz mars marzo maart março",
    "april apr avril abril aprile",
    "may mai mayo maggio mei maio",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet julio luglio julho",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober okt octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre diciembre dicembre dezembro",
];

/// Whether 03/04 is in March there.
pub fn is_month_first(locale: &str) -> bool {
    locale.eq_ignore_ascii_case("en-US") || locale.eq_ignore_ascii_case("en")
}

/// `1st`, `22nd`.
pub(super) fn ordinal(day: i8) -> String {
    let suffix = match day {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    };
    format!("{day}{suffix}")
}

/// The spelling of `date` that `text` holds. A locale settles whether 03/04 is in March.
pub fn spelling_in(text: &str, date: Date, locale: Option<&str>) -> Option<String> {
    let text: Vec<char> = words::fold(text).chars().collect();
    let (year, month, day) = (date.year(), date.month(), date.day());
    let reads_both_ways = day <= 12 && day != month;
    let month_first = locale.filter(|_| reads_both_ways).map(is_month_first);
    let mut whole = vec![
        format!("{year}年{month}月{day}日"),
        format!("{year}年{month:02}月{day:02}日"),
        format!("{year}년 {month}월 {day}일"),
    ];
    // The time that follows it joins on with no space.
    whole.extend(timestamp_in(&text, date));
    let mut yearless = Vec::new();
    for (m, d) in [
        (month.to_string(), day.to_string()),
        (format!("{month:02}"), format!("{day:02}")),
    ] {
        for mark in ["-", "/", "."] {
            whole.push(format!("{year}{mark}{m}{mark}{d}"));
            for y in [year.to_string(), format!("{:02}", year % 100)] {
                whole.extend(
                    (month_first != Some(true) || mark == ".")
                        .then(|| format!("{d}{mark}{m}{mark}{y}")),
                );
                whole.extend(
                    (month_first != Some(false) && mark != ".")
                        .then(|| format!("{m}{mark}{d}{mark}{y}")),
                );
            }
        }
        let ordinal = ordinal(day);
        for name in MONTHS[month as usize - 1].split(' ') {
            whole.extend([
                format!("{d}-{name}-{year}"),
                format!("{d} de {name} de {year}"),
            ]);
            yearless.extend([
                format!("{d} {name}"),
                format!("{d}. {name}"),
                format!("{name} {d}"),
                format!("{name}. {d}"),
            ]);
            yearless.extend([
                format!("{ordinal} {name}"),
                format!("{ordinal} of {name}"),
                format!("{name} {ordinal}"),
            ]);
        }
    }
    let is_this_year = |end: usize| {
        let rest = text[end..]
            .iter()
            .skip_while(|char| matches!(char, ' ' | '\u{a0}' | ',' | '.'));
        let digits: String = rest.take_while(|char| char.is_ascii_digit()).collect();
        digits.len() != 4 || digits == year.to_string()
    };
    let found = whole
        .into_iter()
        .find(|spelling| !words::places(&text, spelling).is_empty());
    found.or_else(|| {
        yearless.into_iter().find(|spelling| {
            words::places(&text, spelling)
                .iter()
                .any(|place| is_this_year(place.end))
        })
    })
}

/// `2031-03-04T09:30`, as far as it runs on.
fn timestamp_in(text: &[char], date: Date) -> Option<String> {
    let start: Vec<char> = format!("{date}t").chars().collect();
    let at = text.windows(start.len()).position(|each| each == start)?;
    let word = text[at..]
        .iter()
        .take_while(|char| char.is_ascii_alphanumeric() || "-:.+".contains(**char));
    Some(word.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_day_and_no_other() {
        let date = jiff::civil::date(2031, 3, 4);
        for text in [
            "2031-03-04",
            "on 4 March 2031.",
            "Mar 4th, 2031",
            "04.03.2031",
            "3/4/31",
            "4. März 2031",
            "Tue 4 Mar",
            "2031-03-04T09:30:00Z",
            "2031年3月4日",
        ] {
            assert!(spelling_in(text, date, None).is_some(), "{text}");
        }
        for text in [
            "14 March 2031",
            "4 March 2030",
            "March 4, 2032",
            "March 40",
            "2031-03-05",
            "14/3/2031",
        ] {
            assert_eq!(spelling_in(text, date, None), None, "{text}");
        }
        assert_eq!(spelling_in("03/04/2031", date, Some("en-GB")), None);
    }
}
