//! Splits instructions into exact steps and prose.

use std::path::Path;

use super::dialect::Dialect;
use super::error::Fault;
use super::labels::is_datum;
use super::lines::Line;
use super::test::{Content, Passage};
use super::typography::{has_open_quote, is_unfinished, tidy, unwrapped};
use crate::steps::Step;

/// A line shorter than this was ended on purpose, not wrapped.
pub const WRAP_WIDTH: usize = 55;

pub fn read(file: &Path, lines: &[Line], dialect: Dialect) -> Result<Vec<Passage>, Fault> {
    let mut passages = Vec::new();
    let mut add = |line, content| {
        passages.push(Passage {
            file: file.to_owned(),
            line,
            content,
        })
    };
    let blocks = blocks(lines);
    let mut heading: Option<&Line> = None;
    let mut next = 0;
    while let Some(&block) = blocks.get(next) {
        next += 1;
        let first = &block[0];
        if first.is_heading() && first.fenced.is_none() {
            if dialect.step(&first.text).is_some() && first.text.contains(['"', '“']) {
                return Err(exact_heading(first));
            }
            heading = Some(first);
            continue;
        }
        let heading = heading.take();
        if let Some(steps) = exact(block, dialect) {
            for (line, step) in steps {
                add(line, Content::Exact(step));
            }
            continue;
        }
        let mut text =
            heading.map_or(String::new(), |line| tidy(&line.text) + "\n") + &prose(block);
        // What is nested under prose depends on it, as under `If the banner shows:`.
        while let Some(&inner) = blocks.get(next) {
            let is_nested = first.is_bullet() && inner[0].indent > first.indent + 1;
            let is_sample = inner[0].fenced.is_some() && exact(inner, dialect).is_none();
            if !is_nested && !is_sample {
                break;
            }
            text += if inner[0].is_bullet() && !is_sample {
                "\n- "
            } else {
                "\n"
            };
            text += &prose(inner);
            next += 1;
        }
        add(first.number, Content::Prose(text));
    }
    Ok(passages)
}

/// What the lines say, however they are laid out and whichever of them are exact.
pub fn words(lines: &[Line]) -> String {
    let block_words = |block: &[Line]| match block[0].fenced {
        Some(_) => prose(block),
        None => {
            let texts: Vec<&str> = block.iter().map(|line| unwrapped(&line.text)).collect();
            tidy(unwrapped(&texts.join(" ")))
        }
    };
    Vec::from_iter(blocks(lines).into_iter().map(block_words)).join(" ")
}

pub fn exact_heading(line: &Line) -> Fault {
    Fault::new(
        line.number,
        "",
        "the `#` makes this a heading, so it would not run",
        "remove the `#` to run it, or put the line between `<!--` and `-->` to leave it out",
    )
}

/// Paragraphs, list items, headings and fenced samples.
fn blocks(lines: &[Line]) -> Vec<&[Line]> {
    lines
        .chunk_by(|above, line| match (&above.fenced, &line.fenced) {
            (Some(_), Some(_)) => true,
            (None, None) => !ends_paragraph(above, line),
            _ => false,
        })
        .collect()
}

fn ends_paragraph(above: &Line, line: &Line) -> bool {
    line.after_gap || line.is_bullet() || line.is_heading() || above.is_heading()
}

fn exact(block: &[Line], dialect: Dialect) -> Option<Vec<(usize, Step)>> {
    let mut steps = Vec::new();
    for paragraph in block.chunk_by(|above, line| !ends_paragraph(above, line)) {
        if paragraph[0].is_heading() {
            continue;
        }
        let texts: Vec<&str> = paragraph.iter().map(|line| line.text.as_str()).collect();
        match dialect.step(&texts.join(" ")) {
            Some(step) => steps.push((paragraph[0].number, step)),
            None => {
                for line in paragraph {
                    steps.push((line.number, dialect.step(&line.text)?));
                }
            }
        }
    }
    (!steps.is_empty()).then_some(steps)
}

/// Joins wrapped lines, and keeps the breaks that the writer meant.
fn prose(block: &[Line]) -> String {
    if block[0].fenced.is_some() {
        let mut sample = String::from("```");
        for (index, line) in block.iter().enumerate() {
            sample += if line.after_gap && index > 0 {
                "\n\n"
            } else {
                "\n"
            };
            sample += line.fenced.as_deref().unwrap_or_default();
        }
        return sample + "\n```";
    }
    let mut sentences: Vec<String> = Vec::new();
    for (index, line) in block.iter().enumerate() {
        let is_wrapped = |sentence: &str| {
            let above = &block[index - 1];
            let is_full = above.text.chars().count() >= WRAP_WIDTH && !above.text.starts_with('|');
            let is_data = is_datum(above) || is_datum(line);
            has_open_quote(sentence) || (!is_data && (is_full || is_unfinished(sentence)))
        };
        match sentences.last_mut() {
            Some(sentence) if is_wrapped(sentence) => *sentence += &format!(" {}", line.text),
            _ => sentences.push(line.text.clone()),
        }
    }
    let tidied: Vec<String> = sentences.iter().map(|sentence| tidy(sentence)).collect();
    tidied.join("\n")
}
