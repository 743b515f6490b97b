//! Lets `URL`, `Steps` and `Expected result` stand for the labels that a test lacks.

use super::labels::{Field, Labelled};
use super::lines::Line;

/// A line that is, or may be, one of the three main labels.
struct Candidate {
    index: usize,
    field: Field,
    /// `None` for our own label.
    usual_word: Option<usize>,
}

/// These are everyday words too, so they count only where our own label is missing, and in one spelling.
pub fn adopt(lines: &mut [Line]) {
    let candidates = candidates(lines);
    if candidates
        .iter()
        .all(|other| other.field == candidates[0].field)
    {
        return;
    }
    let blocks = || {
        candidates
            .iter()
            .filter(|block| block.field != Field::EntryUrl)
    };
    let first_block = blocks().next().map_or(0, |block| block.index);
    let last_block = blocks().next_back().map_or(0, |block| block.index);
    for field in [Field::EntryUrl, Field::Instructions, Field::Validations] {
        let of_field = || candidates.iter().filter(|other| other.field == field);
        let best = of_field().map(|other| other.usual_word).min().flatten();
        for Candidate {
            index, usual_word, ..
        } in of_field().filter(|other| other.usual_word.is_some())
        {
            let is_label = match field {
                Field::EntryUrl => {
                    *usual_word == best
                        && (*index < first_block
                            || (*index > last_block && lines[*index].after_gap))
                }
                Field::Instructions => *usual_word == best || *index == first_block,
                _ => *usual_word == best,
            };
            lines[*index].stands_for = is_label.then_some(field);
        }
    }
}

fn candidates(lines: &[Line]) -> Vec<Candidate> {
    let mut found: Vec<Candidate> = Vec::new();
    for (index, line) in lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.fenced.is_none())
    {
        let Some(label) = Labelled::of(line) else {
            continue;
        };
        let own = label
            .field()
            .filter(|field| field.is_main())
            .map(|field| (field, None));
        let usual = || label.usual_field().map(|(field, word)| (field, Some(word)));
        // An item of a list is a label only where the first label is such an item too.
        let first = found.first().map_or(line, |first| &lines[first.index]);
        let is_item = line.is_bullet() && !(first.is_bullet() && line.indent <= first.indent);
        if let Some((field, usual_word)) = own.or_else(usual).filter(|_| !is_item) {
            found.push(Candidate {
                index,
                field,
                usual_word,
            });
        }
    }
    found
}
