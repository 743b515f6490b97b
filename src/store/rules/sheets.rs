//! Turns CSV files and workbooks into rows of cells.

use std::io::Cursor;

use calamine::{Reader, SheetType, SheetVisible, Sheets};

use super::cells::text_of;
use super::table::{self, Row};
use super::wording::{plain, whole_id};
use super::{Flaw, RuleBook, not_readable};

const DELIMITERS: [u8; 4] = *b",;\t|";

/// Whether a text file is a spreadsheet's export, as Excel's "Unicode Text" is.
pub fn is_delimited(text: &str) -> bool {
    DELIMITERS[..3].iter().any(|&delimiter| {
        let rows = rows(&records(text, delimiter));
        rows.iter().take(5).any(Row::is_header)
            && rows.iter().filter(|row| row.is_rule()).count() * 2 >= rows.len()
    })
}

pub fn read_delimited(text: &str) -> Result<RuleBook, Flaw> {
    let fit = |delimiter: &u8| {
        let rows = rows(&records(text, *delimiter));
        let fitting = rows.iter().filter(|row| row.is_rule() || row.is_header());
        fitting.count()
    };
    let best = DELIMITERS.into_iter().rev().max_by_key(fit);
    // With one column, a comma is part of the rule.
    let delimiter = best.filter(|best| fit(best) > 0).unwrap_or(0);
    let mut records = records(text, delimiter);
    let header = rows(&records).into_iter().find(Row::is_header);
    for (line, cells) in &mut records {
        let later_lines = cells.iter().flat_map(|cell| cell.lines().skip(1));
        let mut starts = later_lines.filter_map(|line| line.split_once(char::from(delimiter)));
        if let Some(id) = starts.find_map(|(start, _)| whole_id(start.trim_matches('"'))) {
            return Err(Flaw::new(
                format!("a quote on line {line} is not closed, and swallows {id}"),
                "close it; a quote inside a quoted cell is written twice",
            ));
        }
        // Someone typed a comma into the last cell without quoting it.
        if let Some(width) = header.as_ref().map(|header| header.cells.len())
            && cells.iter().skip(width).any(|cell| !cell.trim().is_empty())
        {
            if width > 2 {
                return Err(Flaw::new(
                    format!("line {line} has more cells than the header"),
                    "put double quotes around a cell that holds the separator",
                ));
            }
            let rest = cells.split_off(width - 1);
            cells.push(rest.join(&char::from(delimiter).to_string()));
        }
    }
    table::read(&rows(&records), "")
}

/// Each record with the line that it starts on.
fn records(text: &str, delimiter: u8) -> Vec<(u64, Vec<String>)> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    // The text is UTF-8 and rows may differ in length, which leaves no way to fail.
    let records = reader.records().flatten().map(|record| {
        let line = record.position().map_or(0, csv::Position::line);
        (line, record.iter().map(str::to_owned).collect())
    });
    records.collect()
}

fn rows(records: &[(u64, Vec<String>)]) -> Vec<Row> {
    // After `, ` the reader leaves a cell's quotes on.
    let cell = |typed: &String| {
        let quoted = (typed.strip_prefix(" \"")).and_then(|rest| rest.trim_end().strip_suffix('"'));
        plain(&quoted.map_or_else(|| typed.clone(), |inner| inner.replace("\"\"", "\"")))
    };
    let rows = records.iter().map(|(line, cells)| Row {
        place: format!("line {line}"),
        cells: cells.iter().map(cell).collect(),
    });
    rows.filter(|row| !row.cells[0].starts_with("sep="))
        .collect()
}

/// Reads every visible sheet that has rules.
pub fn read_workbook(bytes: &[u8]) -> Result<RuleBook, Flaw> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
        .map_err(|_| not_readable("it is no workbook, or a damaged or locked one"))?;
    let mut book = RuleBook::default();
    let mut sheets = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        let name = plain(&sheet.name);
        if sheet.visible != SheetVisible::Visible || sheet.typ != SheetType::WorkSheet {
            book.doubts.push(format!("the sheet `{name}` is not read"));
            continue;
        }
        let range = (workbook.worksheet_range(&sheet.name))
            .map_err(|error| not_readable(&format!("the sheet `{name}` is damaged ({error})")))?;
        let styles = match &mut workbook {
            Sheets::Xlsx(workbook) => workbook.worksheet_style(&sheet.name).unwrap_or_default(),
            _ => Default::default(),
        };
        let (top, left) = range.start().unwrap_or_default();
        let rows = range.rows().zip(top + 1..).map(|(cells, number)| Row {
            place: format!("row {number} of `{name}`"),
            cells: (cells.iter().zip(left..))
                .map(|(cell, column)| plain(&text_of(cell, styles.get((number - 1, column)))))
                .collect(),
        });
        let rows: Vec<Row> = rows.collect();
        if !rows.is_empty() {
            sheets.push((name, rows));
        }
    }
    // Beside a sheet of rules, a cover or a change log is not one.
    let tests: [fn(&[Row]) -> bool; 3] = [
        |rows| rows.iter().any(Row::is_header),
        |rows| rows.iter().any(Row::is_rule),
        |_| true,
    ];
    let has_rules = (tests.into_iter())
        .find(|test| sheets.iter().any(|(_, rows)| test(rows)))
        .unwrap_or(tests[0]);
    for (name, rows) in &sheets {
        if has_rules(rows) {
            book.extend(table::read(rows, "")?);
        } else {
            book.doubts.push(format!("the sheet `{name}` is not read"));
        }
    }
    Ok(book)
}
