//! Which reading a format 1 recording was made for.

use super::*;
use crate::steps::{Recording, parse_step};

/// The test as version 0.1 read it, supposing that the lines in `prose` did not parse then.
fn first_reading(text: &str, prose: &[&str]) -> Test {
    let dialect = Dialect {
        release: Release::First,
        is_exact: &|line, _| !prose.contains(&line),
    };
    read_in(&document("a.md", text), &flow, dialect)
        .unwrap()
        .unwrap()
}

fn found(text: &str, recorded: &Test, steps: &[&str]) -> Option<Test> {
    let recording = Recording {
        model: String::new(),
        referee: String::new(),
        test_hash: recorded.reading_hash(),
        steps: steps.iter().map(|step| parse_step(step).unwrap()).collect(),
        ..Recording::default()
    };
    recorded_reading(&document("a.md", text), &flow, Release::First, &recording)
}

#[test]
fn lines_that_have_since_become_exact_are_found() {
    let text = sample(
        "",
        "1. reload\n2. Tap \"Go\"\n3. navigate back",
        "1. the title is \"Hi\"\n2. the url includes \"/a\"",
    );
    let address = "verify 2: the address contains \"/a\"";
    for (prose, steps) in [
        (
            &[][..],
            &[
                "reload",
                "click \"Go\"",
                "go back",
                "verify 1: the title is \"Hi\"",
                address,
            ][..],
        ),
        (
            &["the title is \"Hi\""],
            &[
                "reload",
                "click \"Go\"",
                "go back",
                "verify 1: the page shows \"Hi\"",
                address,
            ],
        ),
        // The model wrote down the very steps that these now parse as.
        (
            &[
                "Tap \"Go\"",
                "the url includes \"/a\"",
                "the title is \"Hi\"",
            ],
            &[
                "reload",
                "click \"Go\"",
                "go back",
                "verify 1: the page shows \"Hi\"",
                address,
            ],
        ),
        // An exact step was then mended by hand.
        (
            &["the title is \"Hi\""],
            &[
                "reload",
                "click \"Start\"",
                "go back",
                "verify 1: the page shows \"Hi\"",
                address,
            ],
        ),
    ] {
        let recorded = first_reading(&text, prose);
        assert_eq!(
            found(&text, &recorded, steps).as_ref(),
            Some(&recorded),
            "{prose:?}"
        );
        assert_eq!(found(&text.replace("Hi", "Ho"), &recorded, steps), None);
    }
}

#[test]
fn validations_keep_their_checks_when_they_are_counted_anew() {
    for (validations, numbers) in [
        ("Validations: 1. one\n             2. two", &[1, 2][..]),
        ("Validations: 1. one 2. two\n3. three", &[1, 2, 3]),
        (
            "Validations: 1. it lists:\n                - a\n                - b\n             2. two",
            &[1, 1, 1, 2],
        ),
        (
            "Validations:\n1. one\n<!-- a —>\n2. two\n<!-- b -->\n3. three",
            &[1, 3],
        ),
    ] {
        let text = format!("Entry URL: /\nInstructions: Look.\n{validations}");
        assert_eq!(
            read(&text).numbers_of(&first_reading(&text, &[])),
            numbers,
            "{text}"
        );
    }
}

#[test]
fn every_form_of_the_first_release_still_gives_its_hash() {
    assert_eq!(
        read(include_str!("first-forms.md")).reading_hash(),
        "887ef05ffd6e3e1f3a6e7db158c179d7962e1da2f7dee86d7a6abfeafe7bc2bc"
    );
}
