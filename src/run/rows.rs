//! One recording for all the examples of a test.

use crate::spec::{Example, Test, mentions};
use crate::steps::{Recording, Step, Text};
use crate::text::words;

/// The error says why the recording would do this row's walk for every row.
pub fn fit_for_all_rows(test: &Test, mut recording: Recording) -> Result<Recording, String> {
    let Some(row) = &test.row else {
        return Ok(recording);
    };
    let instructions: Vec<String> = test.passages().map(|passage| passage.to_text()).collect();
    let instructions = instructions.join("\n");
    for (column, _) in &row.values {
        let is_an_input = mentions(&instructions, column);
        let naming = (1..)
            .zip(&test.validations)
            .filter(|(_, validation)| mentions(&validation.text, column));
        let places = is_an_input
            .then_some(None)
            .into_iter()
            .chain(naming.map(|(number, _)| Some(number)));
        let cell = row.written_into(&format!("{{{column}}}"));
        for place in places {
            let steps = recording.steps.iter_mut().chain(&mut recording.after);
            let mut texts: Vec<&mut Text> = steps.flat_map(|step| texts_at(step, place)).collect();
            // A validation may name an input only to say which case is meant.
            let may_leave_it_out = is_an_input
                && place.is_some()
                && !texts.iter().any(|text| words::holds(&text.0, &cell));
            let is_used = texts.iter().any(|text| mentions(&text.0, column));
            if !is_used && !may_leave_it_out && !put_back(&mut texts, row, column) {
                let part = place.map_or("its steps".to_owned(), |number| {
                    format!("the checks of validation {number}")
                });
                return Err(format!(
                    "{part} do not use {{{column}}}, so it would not do for the other examples. A column should hold text that is typed, clicked or shown."
                ));
            }
        }
    }
    Ok(recording)
}

/// Those of an action, or those of a check for this validation.
fn texts_at(step: &mut Step, place: Option<usize>) -> Vec<&mut Text> {
    match step {
        Step::Do(action) if place.is_none() => action.texts_mut(),
        Step::Verify {
            validation,
            check: Some(check),
        } if place == Some(*validation) => check.texts_mut(),
        _ => Vec::new(),
    }
}

/// A short value is recorded as it is, since it may stand anywhere by chance. As the whole of one text it does not.
fn put_back(texts: &mut [&mut Text], row: &Example, column: &str) -> bool {
    let cell = row.written_into(&format!("{{{column}}}"));
    let is_only_here = row
        .values
        .iter()
        .filter(|(_, other)| *other == cell)
        .count()
        == 1;
    let mut equal = texts.iter_mut().filter(|text| text.0 == cell);
    match (equal.next(), equal.next()) {
        (Some(text), None) if is_only_here => {
            text.0 = format!("{{{column}}}");
            true
        }
        _ => false,
    }
}
