//! Reading `.steps` files.

use crate::steps::recording::RecordingError;
use crate::steps::*;

const FILE: &str = "# format: 1\n# model: a/b:8b\n# referee: c\n# test: 0f\n\nreload\n# a note\nverify 1: no email arrives\n\nafter:\ngo back\n";

#[test]
fn windows_files_read_alike() {
    let recording = Recording::parse(FILE).unwrap();
    assert_eq!(
        (recording.model.as_str(), recording.steps.len()),
        ("a/b:8b", 2)
    );
    assert_eq!(recording.after, [Step::Do(Action::GoBack)]);
    assert_eq!(
        Recording::parse(&format!("\u{FEFF}{}", FILE.replace('\n', "\r\n"))),
        Ok(recording)
    );
}

#[test]
fn damage_is_reported_with_its_line() {
    for (old, new, line, cause) in [
        (
            "format: 1\n# model",
            "format: 3\n# maker",
            1,
            "update proofwalk",
        ),
        ("format: 1", "format: x", 1, "unknown format"),
        ("# test: 0f", "", 1, "no `# test:` line"),
        ("# test: 0f", "# test: 0f\n# test: 1f", 5, "a second"),
        ("referee: c", "referee: \"c", 3, "damaged"),
        ("reload", "click e12", 6, "reference"),
        ("reload", "<<<<<<< HEAD", 6, "expected an action"),
        ("go back", "after:", 11, "a second"),
        ("go back", "~ the table {", 11, "delete it"),
    ] {
        let error: RecordingError = Recording::parse(&FILE.replace(old, new)).unwrap_err();
        assert!(
            error.line == line && error.cause.contains(cause),
            "{new}: {error}"
        );
    }
}

fn second_format() -> String {
    let mut file = Recording::parse_file(FILE).unwrap();
    file.prose.insert(1);
    file.holds
        .insert(1, vec!["63.50".into(), "say \"{hi}\"".into()]);
    file.denies.insert(1, vec!["Error".into()]);
    let traits = Traits {
        marks: vec!["to=/".into()],
        ..Traits::default()
    };
    let target = Text::literal(r#"{"page":"#).to_string();
    file.recording.memory.insert(("/".into(), target), traits);
    file.recording.lead = Some(1);
    file.recording.rewordings.push(Rewording {
        validation: 1,
        was: parse_check("the page shows \"a\"").unwrap(),
        now: parse_check("the page shows \"b\"").unwrap(),
    });
    file.parts = Some(Parts {
        before: "0a".into(),
        instructions: "0b".into(),
        after: "0c".into(),
        validations: vec!["0d".into()],
    });
    let text = file.to_string();
    file.is_first_format = false;
    assert_eq!(Recording::parse_file(&text), Ok(file));
    text
}

#[test]
fn a_recording_may_be_edited_by_hand() {
    let text = second_format();
    for (edited, steps) in [
        (text.replace('\n', "\r\n"), 3),
        (text.replace("go back", "  click \"Back\""), 3),
        (
            text.replace("reload\n", "# why: it is slow\nreload\nreload\n"),
            4,
        ),
        (text.replace("reload\n", ""), 2),
        (text.replace("# test:", "# browser: later\n# test:"), 3),
        (format!("{text}reload\n# checked: today"), 4),
    ] {
        let recording = Recording::parse(&edited).expect(&edited);
        assert_eq!(recording.steps.len() + recording.after.len(), steps);
    }
}

#[test]
fn a_recording_that_was_cut_anywhere_is_refused() {
    let text = second_format();
    let body = text.find("# model").unwrap();
    for end in body..text.trim_end().len() {
        let cause = Recording::parse(&text[..end]).unwrap_err().cause;
        assert!(cause.contains("lost its last lines"), "{end}: {cause}");
    }
    let cause = Recording::parse(&text.replace("go back\n", ""))
        .unwrap_err()
        .cause;
    assert!(cause.contains("it had 3 steps, and has 2"), "{cause}");
}

#[test]
fn what_the_checks_must_keep_cannot_be_edited_away() {
    let text = second_format();
    for (old, new) in [
        ("63.50", "63.49"),
        ("# holds", "# held"),
        ("# prose: 1\n", ""),
    ] {
        let cause = Recording::parse(&text.replace(old, new)).unwrap_err().cause;
        assert!(cause.contains("changed or removed"), "{cause}");
    }
}
