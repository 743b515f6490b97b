//! What may and may not be done to a saved recording.

use tempfile::TempDir;

use super::*;
use crate::spec::{Document, read_test};
use crate::steps::parse_step;

struct Saved {
    test: Test,
    text: String,
    _folder: TempDir,
}

fn saved(validation: &str, checks: &[&str]) -> Saved {
    let folder = tempfile::tempdir().unwrap();
    let document = Document {
        file: folder.path().join("a.md"),
        text: format!(
            "Entry URL: /\nInstructions: Book 3 hours, with 10% off.\nValidations:\n1. {validation}\n"
        ),
    };
    let test = read_test(&document, &|_| Err(String::new()))
        .unwrap()
        .unwrap();
    let lines = checks.iter().map(|check| format!("verify 1: {check}"));
    let recording = Recording {
        model: "m".into(),
        referee: "r".into(),
        test_hash: test.meaning_hash(),
        steps: lines
            .chain(["reload".into()])
            .map(|line| parse_step(&line).unwrap())
            .collect(),
        ..Recording::default()
    };
    let text = fs::read_to_string(save_recording(&test, &recording).unwrap()).unwrap();
    Saved {
        test,
        text,
        _folder: folder,
    }
}

impl Saved {
    fn read_as(&self, text: String) -> Result<Usable, String> {
        fs::write(recording_path(&self.test), text).unwrap();
        match read_recording(&self.test).map_err(|error| error.to_string())? {
            Stored::Usable(usable) => Ok(*usable),
            other => panic!("{other:?}"),
        }
    }

    fn in_first_format(&self) -> String {
        let text = self.text.replace("format: 2", "format: 1");
        text.replace(&self.test.meaning_hash(), &self.test.reading_hash())
    }
}

#[test]
fn losing_a_held_value_is_refused() {
    for (validation, check, weaker, lost) in [
        (
            "the price is €63.50",
            r#"the row with "Price" shows "€63.50""#,
            r#"the page shows "Price""#,
            "63.50",
        ),
        (
            "the price is €63.50",
            r#"the page shows "€63.50""#,
            r#"the page shows "€63.49""#,
            "63.50",
        ),
        (
            "the price is €63.50",
            r#"the page shows "€63.50""#,
            r#"the page shows "€63""#,
            "63.50",
        ),
        (
            "the price is €63.50",
            r#"the page shows "€63.50""#,
            r#"the page does not show "€63.50""#,
            "63.50",
        ),
        (
            "it costs 1,250 euros",
            r#"the page shows "1.250,00 €""#,
            r#"the page shows "€""#,
            "1,250",
        ),
        (
            "we owe -5 points",
            r#"the page shows "-5""#,
            r#"the page shows "5""#,
            "-5",
        ),
        (
            "it lists three orders",
            "there are 3 rows",
            "there are 2 rows",
            "three",
        ),
        (
            "it lists 1 order",
            "there is 1 row",
            r#"the page shows "BK-1""#,
            "1",
        ),
        (
            "it thanks with \"Well done\"",
            r#"the page shows "Well done!""#,
            r#"the page shows "done""#,
            "Well done",
        ),
        (
            "it is booked as BK-1",
            r#"the page shows "BK-1""#,
            r#"the page shows "BK""#,
            "BK-1",
        ),
        (
            "it is due on 2026-05-04",
            r#"the page shows "2026-05-04""#,
            r#"the page shows "2026""#,
            "2026-05-04",
        ),
        (
            "it starts at 10:30",
            r#"the page shows "10:30""#,
            r#"the page shows "10""#,
            "10:30",
        ),
        (
            "it greets {unique}",
            r#"the page shows "Hi {unique}""#,
            r#"the page shows "Hi""#,
            "{unique}",
        ),
        (
            "it is listed as Confirmed",
            r#"the row shows "Confirmed""#,
            "the row is visible",
            "Confirmed",
        ),
        (
            "it no longer says \"Error\"",
            r#"the page does not show "Error""#,
            "no script failed",
            "Error",
        ),
    ] {
        let saved = saved(validation, &[check]);
        assert!(saved.read_as(saved.text.clone()).is_ok(), "{check}");
        let refusal = saved
            .read_as(saved.text.replace(check, weaker))
            .expect_err(weaker);
        let names_it = refusal.contains(&format!("validation 1 held {lost:?}"));
        assert!(
            names_it && refusal.contains("--fresh --update"),
            "{refusal}"
        );
    }
}

#[test]
fn a_check_may_be_mended_while_it_keeps_its_values() {
    let check = r#"the row with "Price" shows "€63.50""#;
    let saved = saved(
        "the Price of 3 hours is €63.50",
        &[check, "no script failed"],
    );
    for (old, new) in [
        (check, r#"the item with "Total" shows "63,50 €""#),
        (check, r#"the number in the "Total" cell is 63.5"#),
        ("verify 1: no script failed\n", ""),
    ] {
        let usable = saved.read_as(saved.text.replace(old, new)).expect(new);
        assert!(usable.warnings.is_empty());
    }
}

#[test]
fn the_first_format_warns_of_each_amount_that_no_check_holds() {
    let validation =
        "BK-1 for 3 hours at 10:30 on 2026-05-04 or {today+3} costs €63.50, less 10% and 7,00 €";
    let saved = saved(validation, &[r#"the page shows "10%""#]);
    let warnings = saved.read_as(saved.in_first_format()).unwrap().warnings;
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(warnings[0].contains("a.steps: no check holds the €63.50 of validation 1"));
    assert!(warnings[1].contains("7,00 €"));
}

#[test]
fn an_accepted_proposal_is_guarded_too() {
    let saved = saved("the price is €63.50", &[r#"the page shows "€63.50""#]);
    fs::write(proposal_path(&saved.test), saved.in_first_format()).unwrap();
    let path = read_proposal(&saved.test)
        .unwrap()
        .unwrap()
        .accept(&saved.test, &|_| true);
    assert_eq!(
        fs::read_to_string(path.unwrap().unwrap()).unwrap(),
        saved.text
    );
}
