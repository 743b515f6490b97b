//! Turns a file's text into lines, after undoing what exports and autocorrect did to it.

use super::dialect::Dialect;
use super::error::Fault;
use super::lines::{self, Line};
use super::reader::{Document, SIZE_LIMIT};
use super::{comments, escapes, sections, tables, usual_labels};

/// The lines, and a fault that matters only if they turn out to be a test.
pub fn of_test(document: &Document, dialect: Dialect) -> (Vec<Line>, Option<Fault>) {
    let is_called = |name: &str| {
        document
            .file
            .file_stem()
            .is_some_and(|stem| stem.eq_ignore_ascii_case(name))
    };
    let is_readme = is_called("readme");
    // These two describe things, under headings such as `Steps`.
    let is_description = is_readme
        || document
            .file
            .file_name()
            .is_some_and(|name| name == "product.md");
    let takes_any_layout = dialect.is_current() && !is_description;
    let read = |has_samples: bool| {
        let mut typed = typed_lines(document);
        let is_fenced = if has_samples {
            lines::fenced(&typed)
        } else {
            vec![false; typed.len()]
        };
        if takes_any_layout {
            tables::rewrite(&mut typed, &is_fenced);
        }
        let (mut lines, fault) = split(document, typed, &is_fenced, dialect);
        if !has_samples {
            lines.iter_mut().for_each(|line| line.fenced = None);
        }
        if takes_any_layout {
            usual_labels::adopt(&mut lines);
        }
        (lines, fault)
    };
    let (lines, fault) = read(true);
    // A test copied from a chat is fenced as a whole; one in a README is an example.
    if sections::first_label(&lines).is_none() && !is_readme {
        return read(false);
    }
    (lines, fault)
}

pub fn of_flow(document: &Document, dialect: Dialect) -> Result<Vec<Line>, Fault> {
    let typed = typed_lines(document);
    let is_fenced = lines::fenced(&typed);
    let (lines, fault) = split(document, typed, &is_fenced, dialect);
    fault.map_or(Ok(lines), Err)
}

pub fn is_markdown(document: &Document) -> bool {
    !document
        .file
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("txt"))
}

fn typed_lines(document: &Document) -> Vec<String> {
    let text = &document.text[..document.text.floor_char_boundary(SIZE_LIMIT)];
    // Text copied from a terminal brings its colours along.
    console::strip_ansi_codes(text)
        .lines()
        .map(str::to_owned)
        .collect()
}

fn split(
    document: &Document,
    mut typed: Vec<String>,
    is_fenced: &[bool],
    dialect: Dialect,
) -> (Vec<Line>, Option<Fault>) {
    let mut fault = None;
    if dialect.is_current() {
        for (line, _) in typed
            .iter_mut()
            .zip(is_fenced)
            .filter(|(_, is_fenced)| is_markdown(document) && !**is_fenced)
        {
            *line = escapes::unescaped(line);
        }
        fault = comments::mend(&mut typed, is_fenced);
    }
    (lines::split(&typed.join("\n")), fault)
}
