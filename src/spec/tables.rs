//! Rewrites a test that is laid out as a table, as Word and Confluence give it, into labelled lines.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::examples;
use super::labels::{Field, Labelled, NOTE_LABELS, TITLE_LABELS};
use super::lines::{self, Marker};
use super::table_rows::{Row, Table, tables};
use super::typography::split_at_number;
use crate::basics::pattern;

/// Starts a new line without changing the numbers of those below.
const BREAK: &str = "\u{b}";
/// Rows and columns that a template has for its header, or for whoever runs the test by hand.
#[rustfmt::skip]
const TEMPLATE_LABELS: &[&str] = &[
    "field", "item", "label", "property", "key", "no", "actual", "actualresult", "actualresults", "passfail",
    "note", "notes", "comment", "comments", "remarks", "testedby", "tester", "testid", "testcaseid", "module",
];

static ESCAPED_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"([0-9])\\\. "));
static TABBED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\S[^\t:]*?)(\s*\t\s*| {2,})(.*)$"));

/// Any other table is data for the instructions, and stays as it is.
pub fn rewrite(lines: &mut [String], is_fenced: &[bool]) {
    let blocks: Vec<(usize, Field)> = (0..lines.len())
        .filter(|at| !is_fenced[*at])
        .filter_map(|at| {
            Some((
                at,
                field_named(&lines[at]).filter(|field| field.is_block())?,
            ))
        })
        .collect();
    let has_validations = blocks.iter().any(|(_, field)| *field == Field::Validations);
    let first_block = blocks.first().map(|(at, _)| *at);
    let mut tables = tables(lines, is_fenced);
    tables.retain(|table| {
        let above = lines[..table.lines.start]
            .iter()
            .rfind(|line| !line.trim().is_empty());
        !above.is_some_and(|line| examples::is_label(&lines::read(0, line)))
    });
    let has_steps_table = !has_validations && tables.iter().any(has_labels_on_top);
    for table in tables {
        let is_above_blocks = first_block.is_none_or(|block| table.lines.start < block);
        let named = || {
            table
                .rows
                .iter()
                .filter_map(|row| field_named(row.cells.first()?))
        };
        let has_fields = match first_block.is_some() || has_steps_table {
            true => named().next().is_some(),
            false => is_a_test(named()),
        };
        if has_labels_on_top(&table) {
            if !has_validations {
                write(lines, &table, by_columns(&table));
            }
        } else if is_above_blocks && has_fields {
            write(lines, &table, by_rows(&table));
        }
    }
    rewrite_tabbed(lines, is_fenced);
}

fn with_label<T>(name: &str, read: impl FnOnce(&Labelled) -> Option<T>) -> Option<T> {
    read(&Labelled::of(&lines::read(0, name))?)
}

fn field_named(name: &str) -> Option<Field> {
    with_label(name, |label| {
        label
            .field()
            .or(label.usual_field().map(|(field, _)| field))
    })
}

fn is_one_of(name: &str, names: &[&str]) -> bool {
    with_label(name, |label| label.is_one_of(names).then_some(())).is_some()
}

fn is_a_test(fields: impl Iterator<Item = Field>) -> bool {
    fields
        .filter(|field| field.is_main())
        .collect::<HashSet<_>>()
        .len()
        > 1
}

/// As in `| Step | Expected result |`, with a pair of them in each row below.
fn has_labels_on_top(table: &Table) -> bool {
    let has = |row: &Row, field| {
        row.cells
            .iter()
            .any(|cell| field_named(cell) == Some(field))
    };
    let header = table
        .rows
        .iter()
        .find(|row| row.cells.iter().any(|cell| !cell.is_empty()));
    header.is_some_and(|row| has(row, Field::Instructions) && has(row, Field::Validations))
}

/// A line's index, a label and its value.
type Entry = (usize, String, String);

fn by_columns(table: &Table) -> Vec<Entry> {
    let mut rows = table
        .rows
        .iter()
        .filter(|row| row.cells.iter().any(|cell| !cell.is_empty()));
    let names = rows.next().map_or(&[][..], |header| &header.cells);
    let mut entries = Vec::new();
    for row in rows {
        for (column, cell) in row.cells.iter().enumerate() {
            let name = names.get(column).map_or("", String::as_str);
            let describes_step = is_one_of(name, &["description", "stepdescription"]);
            let name = if describes_step {
                Field::Instructions.label()
            } else {
                name
            }
            .to_owned();
            let is_row_number = column == 0 && cell.chars().all(|c| c.is_ascii_digit() || c == '.');
            if !is_row_number {
                entries.push((row.line, name, cell.clone()));
            }
        }
    }
    entries
}

fn by_rows(table: &Table) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for Row { line, cells } in &table.rows {
        // A form of four columns has two fields in a row.
        for pair in cells.chunks(2) {
            let value = pair.get(1).cloned().unwrap_or_default();
            match entries.last_mut() {
                Some((.., above)) if pair[0].is_empty() => above.extend(["\n", &value]),
                _ => entries.push((*line, pair[0].clone(), value)),
            }
        }
    }
    entries
}

fn write(lines: &mut [String], table: &Table, entries: Vec<Entry>) {
    lines[table.lines.clone()].fill(String::new());
    for (line, name, value) in entries {
        let name = name.trim_matches(['*', '_', ':', ' ']);
        let value = value.trim();
        let text = match field_named(&format!("{name}:")) {
            _ if is_one_of(name, NOTE_LABELS) || is_one_of(name, TEMPLATE_LABELS) => continue,
            // A title row that spans both columns.
            None if value.is_empty() && line == table.rows[0].line && !name.is_empty() => {
                format!("# {name}")
            }
            _ if value.is_empty() => continue,
            Some(field) if field.is_block() => {
                format!("{}:{BREAK}{}", field.label(), items(value).join(BREAK))
            }
            Some(field) => {
                let entries = value.lines().map(|entry| lines::read(0, entry).text);
                let value = if value.contains('\n') {
                    entries.collect::<Vec<_>>().join(", ")
                } else {
                    value.to_owned()
                };
                format!("{}: {value}", field.label())
            }
            None if is_one_of(name, TITLE_LABELS)
                || is_one_of(name, &["name", "testcasename", "testtitle"]) =>
            {
                lines[table.lines.start]
                    .insert_str(0, &format!("# {}{BREAK}", value.replace('\n', " ")));
                continue;
            }
            None if name.is_empty() => items(value).join(BREAK),
            None => format!("{name}: {}", value.replace('\n', BREAK)),
        };
        lines[line].extend([BREAK, &text, BREAK]);
    }
}

/// The lines of a cell. An export may have run its list into one line.
fn items(cell: &str) -> Vec<String> {
    let mut items = Vec::new();
    for line in cell.lines() {
        // Wiki markup numbers a list with `#`.
        let mut rest = line
            .strip_prefix("# ")
            .map_or(line.to_owned(), |item| format!("- {item}"));
        if rest.starts_with("1\\. ") {
            rest = ESCAPED_NUMBER.replace_all(&rest, "$1. ").into_owned();
        }
        if let Marker::Bullet(Some(first)) = lines::read(0, &rest).marker {
            for number in first + 1.. {
                let Some((head, tail)) = split_at_number(&rest, number) else {
                    break;
                };
                items.push(head.to_owned());
                rest = format!("{number}. {tail}");
            }
        }
        items.push(rest);
    }
    items
}

/// A table that was copied as text has a tab where the colon would be.
fn rewrite_tabbed(lines: &mut [String], is_fenced: &[bool]) {
    let row = |at: usize| {
        let parts = TABBED.captures(&lines[at]).filter(|_| !is_fenced[at])?;
        let is_name = lines::read(0, &lines[at]).marker == Marker::None
            && with_label(&parts[1], |_| Some(())).is_some();
        let field = field_named(&format!("{}:", &parts[1]));
        (is_name && (field.is_some() || parts[2].contains('\t')))
            .then(|| (at, field, parts[1].to_owned(), parts[3].to_owned()))
    };
    let rows: Vec<_> = (0..lines.len()).filter_map(row).collect();
    if !is_a_test(rows.iter().filter_map(|(_, field, ..)| *field)) {
        return;
    }
    for (at, field, name, value) in rows {
        lines[at] = match field {
            // A status or a date may be what a step types, or what must be shown.
            None if is_one_of(&name, TEMPLATE_LABELS)
                || is_one_of(&name, &["priority", "author"]) =>
            {
                String::new()
            }
            Some(_) => format!("{BREAK}{name}: {value}"),
            None => format!("{name}: {value}"),
        };
    }
}
