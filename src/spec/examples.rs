//! Reads an `Examples:` table, which makes one test of each row.

use super::error::Fault;
use super::escapes::unescaped;
use super::labels::Labelled;
use super::lines::Line;
use super::references::is_built_in;
use super::table_rows::{is_border, split_cells};
use super::test::{Example, Test};
use crate::basics::shorten;
use crate::steps::{IN_CAPITALS, Text};

const MOST_ROWS: usize = 1000;
const MOST_TITLE_ROWS: usize = 6;
const SEPARATORS: [char; 4] = ['|', '\t', ';', ','];
const LONGEST_VALUE_IN_TITLE: usize = 30;

pub fn is_label(line: &Line) -> bool {
    Labelled::of(line).is_some_and(|label| label.value.is_empty() && label.is_one_of(&["examples"]))
}

/// Takes each table out of the lines. `typed` is the file, since a row may start like a list item.
pub fn take(lines: &mut Vec<Line>, typed: &str, is_markdown: bool) -> Result<Vec<Example>, Fault> {
    let typed: Vec<&str> = typed.lines().collect();
    let as_typed = |line: &Line| typed.get(line.number - 1).copied().unwrap_or_default();
    let mut examples: Vec<Example> = Vec::new();
    let mut next = 0;
    while let Some(label) =
        (next..lines.len()).find(|at| lines[*at].fenced.is_none() && is_label(&lines[*at]))
    {
        next = label + 1;
        let Some((start, separator)) = header_below(lines, label, &as_typed) else {
            continue;
        };
        let is_row = |line: &&Line| {
            as_typed(line).contains(separator)
                && Labelled::of(line)
                    .is_none_or(|label| !label.has_colon || label.field().is_none())
        };
        let end = start + lines[start..].iter().take_while(is_row).count();
        let is_filled = |line: &&Line| match separator {
            '|' => !is_border(as_typed(line)) || !line.text.contains("--"),
            _ => !as_typed(line).trim().trim_matches(separator).is_empty(),
        };
        let values = |line: &Line| {
            let cells = cells(as_typed(line), separator);
            (
                line.number,
                cells.iter().map(|cell| value(cell, is_markdown)).collect(),
            )
        };
        let mut rows: Vec<(usize, Vec<String>)> = lines[start..end]
            .iter()
            .filter(is_filled)
            .map(values)
            .collect();
        // Spreadsheets add empty columns at the end.
        while !rows.is_empty()
            && rows
                .iter()
                .all(|(_, cells)| cells.last().is_some_and(String::is_empty))
        {
            rows.iter_mut().for_each(|(_, cells)| drop(cells.pop()));
        }
        let Some(((header_line, header), rows)) = rows.split_first() else {
            continue;
        };
        if is_sample(lines, label, header) {
            continue;
        }
        let columns = columns(header, *header_line, lines)?;
        if rows.is_empty() {
            return Err(Fault::new(
                *header_line,
                "",
                "the examples have no rows, so no test would run",
                "write a row of values below this line",
            ));
        }
        for (line, cells) in rows {
            if cells.len() != columns.len() {
                let problem = format!(
                    "this row has {} cells, and the header has {}",
                    cells.len(),
                    columns.len()
                );
                return Err(Fault::new(
                    *line,
                    "",
                    problem,
                    "give each column a cell; a `|` inside one is `\\|`",
                ));
            }
            if examples.len() == MOST_ROWS {
                return Err(Fault::new(
                    *line,
                    "",
                    format!("the test has more than {MOST_ROWS} examples"),
                    "split it into several tests",
                ));
            }
            if examples
                .first()
                .is_some_and(|first| !first.columns().eq(&columns))
            {
                return Err(Fault::new(
                    *header_line,
                    "",
                    "an earlier table of examples has other columns",
                    "give both the same header",
                ));
            }
            examples.push(Example {
                number: examples.len() + 1,
                line: *line,
                values: columns.iter().cloned().zip(cells.iter().cloned()).collect(),
            });
        }
        lines.drain(label..end);
        lines
            .get_mut(label)
            .into_iter()
            .for_each(|line| line.after_gap = true);
        next = label;
    }
    Ok(examples)
}

/// The header's place, and what parts its cells. Any but a table of pipes or tabs right below the label must name a
/// placeholder of the test, or it is a sentence.
fn header_below<'a>(
    lines: &[Line],
    label: usize,
    as_typed: &dyn Fn(&Line) -> &'a str,
) -> Option<(usize, char)> {
    let is_field = |line: &Line| Labelled::of(line).is_some_and(|label| label.field().is_some());
    let below = (label + 1..lines.len()).take(MOST_TITLE_ROWS + 1);
    let below = below.take_while(|at| !is_field(&lines[*at]));
    let mut tables = below.flat_map(|at| SEPARATORS.map(|mark| (at, mark)));
    let is_there = |(at, mark): &(usize, char)| as_typed(&lines[*at]).trim().contains(*mark);
    let names_a_placeholder = |(at, mark): &(usize, char)| {
        let is_used = |cell: &String| line_with(lines, &format!("{{{}}}", cell.trim())).is_some();
        cells(as_typed(&lines[*at]), *mark).iter().any(is_used)
    };
    let named = tables.clone().filter(is_there).find(names_a_placeholder);
    named.or_else(|| {
        tables.find(|table| table.0 == label + 1 && "|\t".contains(table.1) && is_there(table))
    })
}

fn cells(row: &str, separator: char) -> Vec<String> {
    if separator == '|' {
        return split_cells(row);
    }
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .delimiter(separator as u8)
        .from_reader(row.as_bytes());
    let record = reader
        .records()
        .next()
        .and_then(Result::ok)
        .unwrap_or_default();
    record.iter().map(str::to_owned).collect()
}

fn value(cell: &str, is_markdown: bool) -> String {
    let cell = console::strip_ansi_codes(cell).replace('\0', "");
    let cell = cell.trim();
    match cell
        .strip_prefix('`')
        .and_then(|code| code.strip_suffix('`'))
    {
        Some(code) => code.to_owned(),
        None if is_markdown => unescaped(cell),
        None => cell.to_owned(),
    }
}

/// A table amid the instructions, whose columns nothing names, only shows the model what to type.
fn is_sample(lines: &[Line], label: usize, header: &[String]) -> bool {
    let has_block = |lines: &[Line]| {
        lines.iter().any(|line| {
            Labelled::of(line)
                .and_then(|label| label.field())
                .is_some_and(|field| field.is_block())
        })
    };
    let is_named = |column: &String| {
        [format!("{{{column}}}"), format!("<{column}>")]
            .iter()
            .any(|name| line_with(lines, name).is_some())
    };
    has_block(&lines[..label]) && has_block(&lines[label..]) && !header.iter().any(is_named)
}

fn line_with(lines: &[Line], words: &str) -> Option<usize> {
    let words = words.to_lowercase();
    lines
        .iter()
        .find(|line| line.text.to_lowercase().contains(&words))
        .map(|line| line.number)
}

fn columns(header: &[String], line: usize, lines: &[Line]) -> Result<Vec<String>, Fault> {
    let mut columns: Vec<String> = Vec::new();
    for typed in header {
        let words = typed.trim_matches(['*', '{', '}']);
        let name = words.replace(' ', "_");
        let placeholder = format!("{{{name}}}");
        let misspelt = [format!("<{words}>"), format!("{{{words}}}")]
            .into_iter()
            .filter(|other| *other != placeholder);
        for other in
            misspelt.filter(|_| !name.is_empty() && line_with(lines, &placeholder).is_none())
        {
            if let Some(line) = line_with(lines, &other) {
                return Err(Fault::new(
                    line,
                    &other,
                    format!("`{other}` is not a placeholder"),
                    format!("write `{placeholder}`"),
                ));
            }
        }
        let problem = if name == "#" {
            None
        } else if Text(placeholder).placeholders() != [name.clone()] || name.contains('.') {
            Some(format!("`{typed}` cannot be a placeholder's name"))
        } else if is_built_in(&name.to_lowercase()) {
            Some(format!("`{{{name}}}` already has a meaning"))
        } else {
            let is_taken = columns
                .iter()
                .any(|other| other.eq_ignore_ascii_case(&name));
            is_taken.then(|| format!("two columns are called `{name}`"))
        };
        if let Some(problem) = problem {
            return Err(Fault::new(
                line,
                typed,
                problem,
                "give the column a name of its own, of letters, digits and `_`",
            ));
        }
        columns.push(name);
    }
    Ok(columns)
}

/// A cell is filled in before the test begins, so it can hold only what is built in.
pub fn check_cells(test: &Test) -> Result<(), Fault> {
    for example in &test.examples {
        let mut names = example
            .values
            .iter()
            .flat_map(|(_, cell)| Text(cell.clone()).placeholders());
        if let Some(name) = names.find(|name| !is_built_in(name) && !name.starts_with("mailbox.")) {
            let placeholder = format!("{{{name}}}");
            let fix = format!(
                "a cell may hold `{{unique}}`, `{{mailbox}}`, a date or `{{env.NAME}}`; write `{{{placeholder}}}` for the braces themselves"
            );
            return Err(Fault::new(
                example.line,
                &placeholder,
                format!("nothing has defined `{placeholder}`"),
                fix,
            ));
        }
    }
    Ok(())
}

/// Without this, every row would be the same test.
pub fn check_used(test: &Test) -> Result<(), Fault> {
    let flow = test.signed_in_by.as_deref().map(Test::wording);
    let wording = test.wording() + &flow.unwrap_or_default();
    match test.examples.first() {
        Some(first) if !first.columns().any(|column| mentions(&wording, column)) => {
            let name = first.columns().last().map_or("", String::as_str);
            Err(Fault::new(
                first.line,
                "",
                "the test uses no column of its examples",
                format!(
                    "write a column's name in braces, such as `{{{name}}}`, where its value belongs"
                ),
            ))
        }
        _ => Ok(()),
    }
}

pub fn mentions(text: &str, column: &str) -> bool {
    Text(text.to_owned())
        .placeholders()
        .iter()
        .any(|name| name.eq_ignore_ascii_case(column))
}

impl Example {
    pub fn columns(&self) -> impl Iterator<Item = &String> {
        self.values.iter().map(|(column, _)| column)
    }

    /// The text with this row's cells, as they are written, in place of its columns.
    pub fn written_into(&self, text: &str) -> String {
        let mut written = String::new();
        for piece in text.split_inclusive('}') {
            let filled = piece
                .strip_suffix('}')
                .and_then(|piece| piece.rsplit_once('{'))
                .and_then(|(before, name)| {
                    let plain = name.strip_suffix(IN_CAPITALS).unwrap_or(name);
                    let (_, cell) = self
                        .values
                        .iter()
                        .find(|(column, _)| column.eq_ignore_ascii_case(plain))?;
                    let cell = if plain == name {
                        cell.clone()
                    } else {
                        cell.to_uppercase()
                    };
                    (!before.ends_with('{')).then(|| format!("{before}{cell}"))
                });
            written += filled.as_deref().unwrap_or(piece);
        }
        written
    }
}

impl Test {
    /// One test for each example, or this one if it has none.
    pub fn into_rows(mut self) -> Vec<Test> {
        let examples = std::mem::take(&mut self.examples);
        if examples.is_empty() {
            return vec![self];
        }
        let row = |example: Example| {
            let mut title = example.written_into(&self.title);
            if title == self.title {
                let cells = example
                    .values
                    .iter()
                    .map(|(_, cell)| shorten(cell, LONGEST_VALUE_IN_TITLE));
                title += &format!(" ({})", Vec::from_iter(cells.take(3)).join(", "));
            }
            Test {
                title,
                signed_in_by: (self.signed_in_by.as_ref())
                    .map(|flow| Box::new(flow.for_row(&example))),
                row: Some(example),
                ..self.clone()
            }
        };
        examples.into_iter().map(row).collect()
    }

    pub fn with_cells(&self, text: &str) -> String {
        self.row
            .as_ref()
            .map_or_else(|| text.to_owned(), |row| row.written_into(text))
    }

    /// Its wording and the cells of its examples, which may hold placeholders too.
    pub fn wording_and_cells(&self) -> String {
        let cells = self
            .examples
            .iter()
            .chain(&self.row)
            .flat_map(|example| &example.values);
        cells.fold(self.wording(), |text, (_, cell)| text + "\n" + cell)
    }
}
