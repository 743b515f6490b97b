//! Writes a workbook's cell as text. Dates, times and percentages are stored as bare numbers.

use calamine::{Data, ExcelDateTime, Style};

const SECONDS_A_DAY: f64 = 86_400.0;

pub fn text_of(cell: &Data, style: Option<&Style>) -> String {
    let format = style.and_then(|style| style.number_format.as_ref());
    let is_percentage = format.is_some_and(|format| scales_to_percent(&format.format_code));
    match *cell {
        Data::DateTime(moment) => date_or_time(moment),
        Data::Float(share) if is_percentage => percentage(share),
        Data::Int(share) if is_percentage => percentage(share as f64),
        _ => cell.to_string(),
    }
}

/// A percent sign that is quoted or escaped is only text beside the number.
fn scales_to_percent(code: &str) -> bool {
    code.split('"')
        .step_by(2)
        .any(|unquoted| unquoted.replace("\\%", "").contains('%'))
}

fn percentage(share: f64) -> String {
    // 0.07 * 100 is 7.000000000000001.
    format!("{}%", (share * 1e12).round() / 1e10)
}

/// In ISO order, since the day and the month of 01/02 depend on the reader's country.
fn date_or_time(moment: ExcelDateTime) -> String {
    let clock = |seconds: u64| match seconds % 60 {
        0 => format!("{:02}:{:02}", seconds / 3600, seconds / 60 % 60),
        rest => format!("{:02}:{:02}:{rest:02}", seconds / 3600, seconds / 60 % 60),
    };
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        let sign = if days < 0.0 { "-" } else { "" };
        return format!(
            "{sign}{}",
            clock((days.abs() * SECONDS_A_DAY).round() as u64)
        );
    }
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match u64::from(hour) * 3600 + u64::from(minute) * 60 + u64::from(second) {
        0 => date,
        seconds => format!("{date} {}", clock(seconds)),
    }
}
