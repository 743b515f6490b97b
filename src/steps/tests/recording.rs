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
            "format: 2\n# maker",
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
    ] {
        let error: RecordingError = Recording::parse(&FILE.replace(old, new)).unwrap_err();
        assert!(
            error.line == line && error.cause.contains(cause),
            "{new}: {error}"
        );
    }
}
