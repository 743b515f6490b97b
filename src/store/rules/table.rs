//! Finds the rules in rows of cells, by what the columns are called and what they hold.

use super::wording::{plain, spelled, whole_id};
use super::{Flaw, RuleBook, text};

#[rustfmt::skip]
const ID_HEADS: &[&str] = &[
    "id", "ruleid", "brid", "reqid", "requirementid", "ref", "reference", "key", "code", "no", "nr",
    "number", "ruleno", "rulenumber", "#", "rule#",
];
#[rustfmt::skip]
const TEXT_HEADS: &[&str] = &[
    "rule", "rules", "businessrule", "businessrules", "ruletext", "ruledescription", "description",
    "text", "requirement", "statement", "behaviour", "behavior",
];
/// Columns that add to what the rule says.
#[rustfmt::skip]
const DETAIL_HEADS: &[&str] = &[
    "answer", "answers", "details", "example", "examples", "exception", "exceptions", "condition",
    "conditions", "given", "when", "then", "action", "outcome", "result", "expected",
    "expectedresult", "acceptancecriteria", "message", "errormessage",
];
const SECTION_HEADS: &[&str] = &["section", "area", "category", "feature", "module", "topic"];

pub struct Row {
    pub place: String,
    pub cells: Vec<String>,
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn filled(&self) -> impl Iterator<Item = &str> {
        let cells = self.cells.iter().map(String::as_str);
        cells.filter(|cell| cell.contains(|c: char| !"-: ".contains(c)))
    }

    fn has_id(&self) -> bool {
        self.filled().any(|cell| whole_id(cell).is_some())
    }

    pub fn is_header(&self) -> bool {
        let is_known = |cell| is_one_of(cell, ID_HEADS) || is_one_of(cell, TEXT_HEADS);
        self.filled().count() > 1 && self.filled().any(is_known) && !self.has_id()
    }

    /// Whether it has an ID and something beside it.
    pub fn is_rule(&self) -> bool {
        self.filled().count() > 1 && self.has_id()
    }
}

fn is_one_of(cell: &str, heads: &[&str]) -> bool {
    let letters = cell.chars().filter(|c| c.is_alphanumeric() || *c == '#');
    heads.contains(&letters.collect::<String>().to_lowercase().as_str())
}

struct Columns {
    id: Option<usize>,
    text: usize,
    details: Vec<usize>,
    section: Option<usize>,
}

impl Columns {
    fn find(header: Option<&Row>, body: &[&Row]) -> Option<Self> {
        let width = body.iter().map(|row| row.cells.len()).max()?;
        let named = |heads: &'static [&str]| {
            (0..width).filter(move |&at| header.is_some_and(|row| is_one_of(row.cell(at), heads)))
        };
        let cells = |at: usize| body.iter().map(move |row| row.cell(at));
        let ids_in = |at: usize| cells(at).filter_map(whole_id).count();
        let length = |at: &usize| cells(*at).map(str::len).sum::<usize>();
        let has_sentences = |at: usize| cells(at).any(|cell| cell.split(' ').count() > 3);
        // Of equals the first wins: later columns hold versions and related rules.
        let id = (named(ID_HEADS).rev().filter(|&at| ids_in(at) > 0))
            .max_by_key(|&at| ids_in(at))
            .or_else(|| {
                let likely = (0..width).rev().filter(|&at| ids_in(at) > 0);
                let likely = likely.filter(|&at| {
                    let mut ids: Vec<_> = cells(at).filter_map(whole_id).collect();
                    ids.dedup();
                    at == 0 || !has_sentences(at) && ids.len() * 2 > body.len()
                });
                likely.max_by_key(|&at| ids_in(at))
            })
            .or_else(|| named(ID_HEADS).find(|at| length(at) > 0));
        let is_free = |at: &usize| Some(*at) != id && length(at) > 0;
        let is_prose = |at: &usize| {
            is_free(at)
                && !named(SECTION_HEADS).any(|other| other == *at)
                && cells(*at).any(|cell| cell.contains(' ') || !cell.is_ascii())
        };
        let text = (named(TEXT_HEADS)
            .filter(|at| Some(*at) != id)
            .max_by_key(length))
        .or_else(|| (0..width).filter(is_prose).max_by_key(length))?;
        let details = named(TEXT_HEADS).chain(named(DETAIL_HEADS));
        Some(Self {
            id,
            text,
            details: details.filter(|at| is_free(at) && *at != text).collect(),
            section: named(SECTION_HEADS).find(|at| is_free(at) && *at != text),
        })
    }

    fn reads(&self, at: usize) -> bool {
        [self.id, Some(self.text), self.section].contains(&Some(at)) || self.details.contains(&at)
    }
}

pub fn read(rows: &[Row], section: &str) -> Result<RuleBook, Flaw> {
    let rows: Vec<&Row> = (rows.iter().filter(|row| row.filled().count() > 0)).collect();
    if rows
        .iter()
        .all(|row| row.filled().count() == 1 && !row.has_id())
    {
        return one_column(&rows);
    }
    // A title block may stand above the header, and hold anything.
    let last_header = rows.iter().rfind(|row| row.is_header());
    let head = (rows
        .iter()
        .position(|row| Some(&row.cells) == last_header.map(|last| &last.cells)))
    .filter(|&at| rows[..at].iter().filter(|row| row.is_rule()).count() < 2)
    .or_else(|| rows.iter().position(|row| row.is_header()));
    let header = head.map(|at| rows[at]);
    let mut body = rows[head.map_or(0, |at| at + 1)..].to_vec();
    body.retain(|row| !row.is_header());
    let mut book = RuleBook::default();
    let Some(columns) = Columns::find(header, &body) else {
        return Ok(book);
    };
    let heading = |at: usize| header.map_or("", |row| row.cell(at));
    for (at, name) in header.iter().flat_map(|row| row.cells.iter().enumerate()) {
        if !columns.reads(at) && body.iter().any(|row| !row.cell(at).is_empty()) {
            book.doubts.push(format!("the column `{name}` is not read"));
        }
    }
    let mut section = section;
    for row in body {
        let mut text = row.cell(columns.text).to_owned();
        if is_formula_error(&text) {
            let problem = format!("{} holds {text} in place of a rule", row.place);
            return Err(Flaw::new(problem, "mend the formula, and save again"));
        }
        for &at in columns
            .details
            .iter()
            .filter(|&&at| !row.cell(at).is_empty())
        {
            text += &format!(" {}: {}", heading(at), row.cell(at));
        }
        // A merged cell has its value in its first row only.
        if let Some(named) = columns.section.map(|at| row.cell(at)) {
            section = if named.is_empty() { section } else { named };
        }
        let id = columns.id.and_then(|at| {
            let cell = row.cell(at);
            let is_code = is_one_of(heading(at), ID_HEADS)
                && !text.is_empty()
                && cell.starts_with(char::is_alphanumeric)
                && cell
                    .chars()
                    .all(|c| c.is_alphanumeric() || "-_.".contains(c))
                && !cell.eq_ignore_ascii_case("total");
            whole_id(cell).or_else(|| is_code.then(|| spelled(cell.trim_end_matches('.'))))
        });
        if id.is_some() || (columns.id.is_none() && !text.is_empty()) {
            book.add(id, &text, section, row.place.clone());
        } else if text.is_empty() {
            section = row.filled().next().unwrap_or(section);
        } else {
            if header.is_some() || !book.rules.is_empty() {
                book.doubts.push(format!(
                    "{} has no ID, so it is background and gets no cases",
                    row.place
                ));
            }
            book.background.push(plain(&text));
        }
    }
    Ok(book)
}

fn is_formula_error(cell: &str) -> bool {
    cell.starts_with('#') && (cell.ends_with(['!', '?']) || cell == "#N/A") && !cell.contains(' ')
}

/// A list in one column reads like a list in a document.
fn one_column(rows: &[&Row]) -> Result<RuleBook, Flaw> {
    let cells = rows.iter().flat_map(|row| row.filled());
    let list: String = (cells.map(|cell| match is_one_of(cell, TEXT_HEADS) {
        true => "\n".to_owned(),
        false => format!("- {}\n", cell.trim_start_matches("- ")),
    }))
    .collect();
    text::read(&list)
}
