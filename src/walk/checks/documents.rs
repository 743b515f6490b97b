//! The text and rows of a file: plain text, CSV, a spreadsheet or a PDF.

mod pdf;

use std::io::Cursor;

use calamine::{Data, Reader, SheetType};

use super::Cause;
use crate::text::{moments, numbers, words};

pub const LARGEST_FILE: u64 = 50 << 20;
const LARGEST_UNPACKED: u128 = 500 << 20;

pub struct Document {
    pub text: String,
    /// Without the header. `None` if it is not one table.
    pub rows: Option<usize>,
    /// Why some of it could not be read.
    pub gap: Option<String>,
    layout: Layout,
}

enum Layout {
    Prose,
    /// With a bar between cells.
    Delimited(String),
    /// A sheet's numbers have no spelling of their own, so here they are with two decimals.
    Sheets(String),
}

/// Why a file gives no text at all.
pub type Unread = (Cause, String);

pub fn too_large(name: &str) -> String {
    format!("{name} is larger than {} MB", LARGEST_FILE >> 20)
}

impl Document {
    /// On a thread of its own, since a reader may be slow, or panic at a damaged file.
    pub async fn read(name: String, bytes: Vec<u8>) -> Result<Self, Unread> {
        let failed = (Cause::Incomplete, format!("{name} could not be read"));
        let reading = tokio::task::spawn_blocking(move || Self::read_now(&name, &bytes));
        reading.await.unwrap_or(Err(failed))
    }

    fn read_now(name: &str, bytes: &[u8]) -> Result<Self, Unread> {
        let extension = name.rsplit_once('.').map(|(_, end)| end.to_lowercase());
        let extension = extension.unwrap_or_default();
        let is_not = |what: &str| {
            (
                Cause::Broken,
                format!("{name} is not {what}, or is damaged"),
            )
        };
        let not_text = || {
            (
                Cause::Incomplete,
                format!("{name} is not text, CSV, a spreadsheet or a PDF"),
            )
        };
        if extension == "pdf" || bytes.starts_with(b"%PDF-") {
            return pdf::read(name, bytes).ok_or_else(|| is_not("a PDF that opens"));
        }
        if matches!(extension.as_str(), "xlsx" | "xlsm" | "ods") {
            return workbook(bytes).ok_or_else(|| is_not("a spreadsheet that opens"));
        }
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return workbook(bytes).ok_or_else(not_text);
        }
        let is_marked_as_text = encoding_rs::Encoding::for_bom(bytes).is_some();
        let is_binary = |byte: &u8| *byte < b' ' && !b"\t\n\r\x0c\x1a\x1b".contains(byte);
        if !is_marked_as_text && bytes.iter().any(is_binary) {
            return Err(not_text());
        }
        let text = crate::spec::decode(bytes);
        if !matches!(extension.as_str(), "csv" | "tsv") {
            return Ok(Self::prose(text, None));
        }
        let opening = words::plain(&text.trim_start().chars().take(14).collect::<String>());
        if opening.starts_with("<!doctype html") || opening.starts_with("<html") {
            return Err((Cause::Broken, format!("{name} is a web page, and no table")));
        }
        Ok(delimited(text))
    }

    fn prose(text: String, gap: Option<String>) -> Self {
        Self {
            text,
            rows: None,
            gap,
            layout: Layout::Prose,
        }
    }

    pub fn holds(&self, wanted: &str) -> bool {
        words::holds(&self.text, wanted)
            || match &self.layout {
                Layout::Prose => false,
                // In a table, a comma parts two cells and joins no number.
                Layout::Delimited(cells) => {
                    words::holds(cells, wanted) || words::holds(cells, &wanted.replace(',', " | "))
                }
                Layout::Sheets(amounts) => {
                    words::holds(amounts, wanted) || self.has_a_cell_worth(wanted)
                }
            }
    }

    /// Whether a cell holds the amount or date, however the sheet would show it.
    fn has_a_cell_worth(&self, wanted: &str) -> bool {
        let divisor = rust_decimal::Decimal::from(if wanted.contains('%') { 100 } else { 1 });
        let amount = numbers::lone_amount(wanted, false).map(|amount| amount / divisor);
        let date = moments::readings_of(&[wanted], None).into_iter().flatten();
        let dates: Vec<String> = date
            .filter_map(|moment| Some(moment.whole_date()?.to_string()))
            .collect();
        self.text.split(['\t', '\n']).any(|cell| {
            (amount.is_some() && cell.parse().ok() == amount)
                || matches!(&dates[..], [date] if cell.starts_with(date))
        })
    }
}

fn delimited(text: String) -> Document {
    // Excel writes its separator on a line of its own.
    let table = match text.strip_prefix("sep=") {
        Some(rest) => rest.split_once('\n').map_or("", |(_, table)| table),
        None => &text,
    };
    let records = |delimiter: u8| {
        csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(table.as_bytes())
            .into_records()
            .flatten()
    };
    let width = |delimiter: &u8| records(*delimiter).next().map(|header| header.len());
    let delimiter = b"|\t;,".iter().copied().max_by_key(width).unwrap_or(b',');
    let rows: Vec<String> = records(delimiter)
        .filter(|record| record.iter().any(|cell| !cell.trim().is_empty()))
        .map(|record| record.iter().collect::<Vec<_>>().join(" | "))
        .collect();
    Document {
        rows: Some(rows.len().saturating_sub(1)),
        layout: Layout::Delimited(rows.join(" |\n")),
        gap: None,
        text,
    }
}

fn workbook(bytes: &[u8]) -> Option<Document> {
    let unpacked = zip::ZipArchive::new(Cursor::new(bytes)).ok();
    if unpacked.and_then(|archive| archive.decompressed_size()) > Some(LARGEST_UNPACKED) {
        return Some(Document::prose(
            String::new(),
            Some(too_large("the spreadsheet")),
        ));
    }
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).ok()?;
    let (mut text, mut amounts, mut sizes) = (String::new(), String::new(), Vec::new());
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet {
            continue;
        }
        let range = workbook.worksheet_range(&sheet.name).ok()?;
        let is_filled = |row: &&[Data]| row.iter().any(|cell| !cell.to_string().trim().is_empty());
        let rows: Vec<&[Data]> = range.rows().filter(is_filled).collect();
        for (lines, as_amounts) in [(&mut text, false), (&mut amounts, true)] {
            for row in &rows {
                let cells: Vec<String> = row.iter().map(|cell| spelt(cell, as_amounts)).collect();
                *lines += &(cells.join("\t") + "\n");
            }
        }
        sizes.extend(rows.len().checked_sub(1));
    }
    Some(Document {
        text,
        rows: (sizes.len() < 2).then(|| sizes.iter().sum()),
        gap: None,
        layout: Layout::Sheets(amounts),
    })
}

fn spelt(cell: &Data, as_amount: bool) -> String {
    match cell {
        Data::Float(number) if as_amount => format!("{number:.2}"),
        Data::DateTime(moment) if moment.is_datetime() => {
            let (year, month, day, hour, minute, ..) = moment.to_ymd_hms_milli();
            let date = format!("{year}-{month:02}-{day:02}");
            match (hour, minute) {
                (0, 0) => date,
                _ => format!("{date} {hour:02}:{minute:02}"),
            }
        }
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str, bytes: &[u8]) -> Result<Document, Cause> {
        Document::read_now(name, bytes).map_err(|(cause, _)| cause)
    }

    #[test]
    fn a_table_is_counted_by_its_records_whatever_parts_them() {
        for csv in [
            "a,b\n1,\"two\nlines\"\n3,4\n\n",
            "\u{feff}a;b\r\n1,5;x\r\n2,5;y\r\n;\r\n",
            "sep=;\na;b\n1;2\n3;4",
        ] {
            assert_eq!(
                read("t.csv", csv.as_bytes()).unwrap().rows,
                Some(2),
                "{csv}"
            );
        }
        let table = read("t.csv", b"n,price\n7,250\n8,\"say \"\"hi\"\"\"").unwrap();
        assert!(table.holds("250") && table.holds("7,250") && table.holds("say \"hi\""));
        assert!(!table.holds("25"));
    }

    #[test]
    fn what_is_not_text_is_never_read_as_empty() {
        assert_eq!(
            read("a.png", b"\x89PNG\r\n\x1a\n\0\0").err(),
            Some(Cause::Incomplete)
        );
        assert_eq!(read("a.docx", b"PK\x03\x04").err(), Some(Cause::Incomplete));
        for name in ["a.pdf", "a.xlsx", "a.csv"] {
            let login_page = b"<!DOCTYPE html><h1>Log in</h1>";
            assert_eq!(read(name, login_page).err(), Some(Cause::Broken), "{name}");
        }
    }
}
