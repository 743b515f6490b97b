//! The references say what the table of forms says.

use crate::steps::forms::{ACTIONS, CHECKS, VERIFICATIONS};
use crate::steps::grammar::Form;
use crate::steps::reading_forms::{PREDICATES, READINGS};
use crate::steps::words::KINDS;
use crate::steps::{actions_reference, checks_reference};

fn rows<T>(forms: &[Form<T>]) -> String {
    let listed = forms.iter().filter(|form| !form.meaning.is_empty());
    listed
        .map(|form| format!("| `{}` | {} |\n", form.wording(), form.meaning))
        .collect()
}

#[test]
fn the_page_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/steps.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let kinds: String = KINDS
        .iter()
        .filter(|kind| kind.spellings().len() > 1)
        .map(|kind| format!("| {kind} | {} |\n", kind.spellings()[1..].join(", ")))
        .collect();
    let mut fresh = page.clone();
    for (heading, rows) in [
        ("| Kind | Also written |\n|---|---|\n", kinds),
        (
            "| Action | Meaning |\n|---|---|\n",
            rows(&ACTIONS) + &rows(&VERIFICATIONS),
        ),
        ("| Check | Meaning |\n|---|---|\n", rows(&CHECKS)),
        ("| Reading | Gives |\n|---|---|\n", rows(&READINGS)),
        ("| Comparison | Meaning |\n|---|---|\n", rows(&PREDICATES)),
    ] {
        let start = fresh.find(heading).expect(heading) + heading.len();
        let old = fresh[start..]
            .split_inclusive('\n')
            .take_while(|line| line.starts_with('|'));
        let length: usize = old.map(str::len).sum();
        fresh.replace_range(start..start + length, &rows);
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, fresh).unwrap();
    } else {
        assert!(
            page == fresh,
            "docs/steps.md is out of date; run this test with UPDATE_DOCS=1"
        );
    }
}

#[test]
fn models_are_not_offered_what_the_program_writes() {
    let both = actions_reference() + &checks_reference();
    assert!(both.contains("\ntype \"TEXT\" into T -- "));
    assert!(both.contains("\nthere are N KINDS in T -- "));
    assert!(both.contains(" | the clipboard | ") && both.contains(" | is at most VALUE | "));
    assert!(!both.contains("looks like") && !both.contains("verify"));
}
