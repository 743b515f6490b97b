//! Finds tables, as Markdown, Confluence's wiki markup and HTML write them, and the text of their cells.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::typography::has_open_quote;
use crate::basics::pattern;

static HTML_ROW: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?is)<tr\b.*?</tr>"));
static HTML_CELL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?is)<t[dh]\b[^>]*>(.*?)</t[dh]>"));
static CELL_MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix) (?<item> <li\b[^>]*> \s* (?:<p\b[^>]*>)? )
        | (?<line> </?(?:br|p|div|ul|ol|li)\b[^>]*> | \s\\\\(?:\s|$) )
        | </?(?:span|strong|b|em|i|u|code|a)\b[^>]*>
        | &(?<entity> nbsp|amp|lt|gt|quot|\#39|\#124 );
        | \[ (?:[^\[\]|]*\|)? (?<link> https?://[^\[\]|\s]+ ) \] \s* $",
    )
});

pub struct Table {
    pub lines: Range<usize>,
    pub rows: Vec<Row>,
}

pub struct Row {
    /// Counted from 0.
    pub line: usize,
    /// Each may have several lines.
    pub cells: Vec<String>,
}

pub fn tables(lines: &[String], is_fenced: &[bool]) -> Vec<Table> {
    let mut tables = Vec::new();
    let mut next = 0;
    while next < lines.len() {
        let table = (!is_fenced[next])
            .then(|| html(lines, next).or_else(|| piped(lines, next)))
            .flatten();
        next = table.as_ref().map_or(next + 1, |table| table.lines.end);
        tables.extend(table);
    }
    tables
}

fn html(lines: &[String], start: usize) -> Option<Table> {
    if !lines[start].trim_start().starts_with("<table") {
        return None;
    }
    let end = (start..lines.len()).find(|at| lines[*at].contains("</table>"))? + 1;
    let text = lines[start..end].join("\n");
    let row = |row: regex::Match| Row {
        line: start + text[..row.start()].matches('\n').count(),
        cells: HTML_CELL
            .captures_iter(row.as_str())
            .map(|cell| plain(&cell[1].replace('\n', " ")))
            .collect(),
    };
    Some(Table {
        lines: start..end,
        rows: HTML_ROW.find_iter(&text).map(row).collect(),
    })
}

fn piped(lines: &[String], start: usize) -> Option<Table> {
    let opens_row = |at: usize| lines[at].trim_start().starts_with('|');
    // Markdown needs no pipe at the edges.
    let is_open_sided = lines[start].contains('|')
        && !opens_row(start)
        && lines
            .get(start + 1)
            .is_some_and(|below| below.contains('|') && is_border(below));
    let mut rows = Vec::new();
    let mut next = start;
    while let Some(line) = lines.get(next) {
        let first = next;
        if is_border(line) {
            next += 1;
            continue;
        }
        if !(opens_row(first) || is_open_sided && line.contains('|')) {
            break;
        }
        // In wiki markup a cell may run over several lines.
        let own_lines = (first..lines.len())
            .take_while(|at| *at == first || !(opens_row(*at) || lines[*at].trim().is_empty()));
        let last = own_lines
            .filter(|_| !is_open_sided)
            .find(|at| lines[*at].trim_end().ends_with('|'));
        next = last.unwrap_or(first) + 1;
        rows.push(Row {
            line: first,
            cells: split_cells(&lines[first..next].join("\n"))
                .iter()
                .map(|cell| plain(cell))
                .collect(),
        });
    }
    (!rows.is_empty()).then_some(Table {
        lines: start..next,
        rows,
    })
}

pub fn is_border(line: &str) -> bool {
    line.contains(['|', '+'])
        && line.contains(['-', '='])
        && line.chars().all(|c| "|+-=: \t".contains(c))
}

/// The cells of one row. A pipe that is escaped, quoted or part of a wiki link parts none.
pub fn split_cells(row: &str) -> Vec<String> {
    let row = row.trim();
    // Wiki markup doubles the pipes around a header.
    let row = if row.starts_with("||") {
        row.replace("||", "|")
    } else {
        row.to_owned()
    };
    let row = row.strip_prefix('|').unwrap_or(&row);
    let row = row.strip_suffix('|').unwrap_or(row);
    let quotes_are_paired = !has_open_quote(row);
    let mut cells: Vec<String> = Vec::new();
    let mut in_quote = false;
    for piece in row.split('|') {
        match cells.last_mut() {
            Some(cell) if cell.ends_with('\\') => {
                cell.pop();
                cell.extend(["|", piece]);
            }
            Some(cell)
                if in_quote
                    || (cell.trim_start().starts_with('[') && piece.starts_with("http")) =>
            {
                cell.extend(["|", piece]);
            }
            _ => cells.push(piece.to_owned()),
        }
        in_quote ^= quotes_are_paired && has_open_quote(piece);
    }
    cells
}

fn plain(cell: &str) -> String {
    let mut text = String::new();
    let (mut done, mut in_quote) = (0, false);
    for found in CELL_MARKUP.captures_iter(cell) {
        let whole = found.get_match();
        let before = &cell[done..whole.start()];
        in_quote ^= has_open_quote(before);
        text += before;
        // A test may well type a tag into a field.
        text += if in_quote && found.name("entity").is_none() {
            whole.as_str()
        } else {
            meaning(&found)
        };
        done = whole.end();
    }
    text += &cell[done..];
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("\n")
}

fn meaning<'a>(markup: &Captures<'a>) -> &'a str {
    match markup.name("entity").map(|name| name.as_str()) {
        Some("amp") => "&",
        Some("lt") => "<",
        Some("gt") => ">",
        Some("quot") => "\"",
        Some("#39") => "'",
        Some("#124") => "|",
        Some(_) => " ",
        None if markup.name("item").is_some() => "\n- ",
        None if markup.name("line").is_some() => "\n",
        None => markup.name("link").map_or("", |address| address.as_str()),
    }
}
