//! What is refused, where, and with which fix.

use super::*;

#[track_caller]
fn assert_refused(text: &str, place: &str, words: &str) {
    let message = refusal(text);
    assert!(
        message.contains(&format!(".md:{place}")) && message.contains(words),
        "{message}"
    );
}

#[test]
fn an_error_shows_the_place_the_line_and_the_fix() {
    assert_eq!(
        refusal("Entry URL: /\nInstructions: reload\n\n**Validatons:**\n1. ok"),
        "tests-specs/sample.md:4:3: `Validatons` is not a label\n  4 | **Validatons:**\n    |   ^^^^^^^^^^\n  fix: write `Validations:`"
    );
}

#[test]
fn near_miss_labels_get_their_fix() {
    for (text, place, words) in [
        ("Entry: /\nValidations: ok", "1:1", "write `Entry URL:`"),
        ("Entry URL /signup\nValidations: ok", "1:1", "needs a colon"),
        (
            "Entry URL: /\nInstruction\nreload\nValidations: ok",
            "2:1",
            "write `Instructions:`",
        ),
        (
            "Entry URL: /\nInstructions Sign up\nValidations: ok",
            "2:1",
            "needs a colon",
        ),
        (
            "Entry URL: /\nMailbx: a\nValidations: ok",
            "2:1",
            "write `Mailbox:`",
        ),
        (
            "Base URL: /\nSteps: reload\nExpected: ok",
            "1:1",
            "write `Entry URL:`",
        ),
        (
            "Entry URL: /\nInstructions: reload\n## Expected results\nok\n## Validations\nfine",
            "3:4",
            "write `Validations:`",
        ),
        (
            "Entry URL: /\nInstructions: reload\nValidations - ok",
            "3:1",
            "needs a colon",
        ),
        (
            "Entry URL: /\nValidations: ok\n\nViewprt: phone",
            "4:1",
            "write `Viewport:`",
        ),
    ] {
        assert_refused(text, place, words);
    }
}

#[test]
fn a_test_needs_an_entry_and_a_validation() {
    assert_refused(
        "Instructions: reload\nValidations: ok",
        "1:1",
        "no entry URL",
    );
    assert_refused("Entry URL: /\nInstructions: reload", "2:1", "no validation");
    assert_refused(
        "Entry URL: /\nValidations:\n1.\nInstructions: reload",
        "2:1",
        "no validation",
    );
    assert_refused(
        "Entry URL: the home page\nValidations: ok",
        "1:12",
        "not a web address",
    );
    assert_refused(
        "Entry URL: file:///tmp/x\nValidations: ok",
        "1:12",
        "not a web address",
    );
    assert_refused(
        "# Title\nLog in first.\nEntry URL: /\nValidations: ok",
        "2:1",
        "no `Instructions:`",
    );
}

#[test]
fn bad_field_values_are_refused() {
    for (field, place, words) in [
        ("Viewport: watch", "2:11", "390x844"),
        ("Viewport: 0x0", "2:11", "390x844"),
        ("Locale: German", "2:9", "en-GB"),
        ("Time zone: Europe/Berln", "2:12", "Europe/Berlin"),
        ("Mailbox: ../up", "2:10", "not a mailbox"),
        ("Mailbox: bob@a.test, bob@b.test", "2:22", "two mailboxes"),
        ("Entry URL: /other", "2:12", "already given on line 1"),
        ("Before: log on", "2:9", "no shared flow `log on`"),
    ] {
        assert_refused(&sample(field, "reload", "ok"), place, words);
    }
}

#[test]
fn a_verify_needs_one_clear_validation() {
    assert_refused(&sample("", "verify 7", "ok"), "4:1", "no validation 7");
    assert_refused(
        &sample("", "verify 1\nverify 1", "ok"),
        "5:1",
        "already verified on line 4",
    );
    assert_refused(
        &sample("", "verify 1: no script failed", "ok"),
        "4:1",
        "belongs in a recording",
    );
    assert_refused(
        &sample("", "verify 2", "1. a\n   - b\n2. c"),
        "4:1",
        "in place 3",
    );
    assert!(
        refusal(&sample("Before: verifying", "reload", "ok"))
            .starts_with("tests-specs/verifying.md:2:1: a shared flow")
    );
    assert_refused(
        &sample("After: fielded", "reload", "ok"),
        "1:1",
        "cannot have fields",
    );
}

#[test]
fn names_must_exist_before_they_are_used() {
    let remember = "remember the address as {x}";
    assert_refused(
        &sample("", "open \"/{uniqe}\"", "ok"),
        "4:8",
        "write `{unique}`",
    );
    assert_refused(
        &sample("", &format!("open \"{{x}}\"\n{remember}"), "ok"),
        "4:7",
        "`{{x}}`",
    );
    assert_refused(
        &sample(
            "",
            &format!("verify 1\n{remember}"),
            "the page shows \"{x}\"",
        ),
        "8:17",
        "nothing has defined",
    );
    assert_refused(
        &sample("Mailbox: ann", "open \"{mailbox.anne}\"", "ok"),
        "4:16",
        "write `ann`",
    );
    assert_refused(
        &sample(
            "Mailbox: ann",
            "open the email in the mailbox \"bob\"",
            "ok",
        ),
        "4:32",
        "add `Mailbox: bob`",
    );
    assert_refused(
        &sample(
            "",
            "type \"a@example.test b@example.test\" into \"To\"",
            "no email arrives",
        ),
        "1:1",
        "does not say whose",
    );
}

#[test]
fn text_that_would_get_no_verdict_is_refused() {
    assert_refused(
        &sample("", "1. reload\n2. Validation: it is quick", "ok"),
        "5:4",
        "no verdict",
    );
    assert_refused(
        &sample("", "reload\nExpected: it is quick", "ok"),
        "5:1",
        "no verdict",
    );
    assert_refused(
        &sample("", "reload", "it loads\nTags: are shown on it"),
        "8:1",
        "field `Tags` or a validation",
    );
    assert_refused(
        &sample("", "reload", "- ok\n# no script failed\n- fine"),
        "8:1",
        "remove the `#`",
    );
    assert_refused(
        &sample("", "reload", "- ok\n## Notes\nslow"),
        "8:4",
        "move the notes",
    );
    assert_refused(
        &sample("", "reload", "- ok").repeat(2),
        "8:12",
        "a file of its own",
    );
    assert_refused(
        &sample("", "reload", &"- ok\n".repeat(SIZE_LIMIT / 4)),
        "1:1",
        "64 KB",
    );
}

#[test]
fn a_comment_with_no_end_is_refused() {
    for validations in [
        "1. one\n<!-- note\n2. two",
        "1. one\n<!-- note\n2. two <!-- more -->",
        "1. one\n<!-- note\n2. two\n<!-- more -->",
    ] {
        assert_refused(
            &sample("", "reload", validations),
            "8:1",
            "this comment has no end",
        );
    }
    assert_eq!(read_file("notes.md", "<!-- note\nreload"), Ok(None));
}

#[test]
fn a_claim_is_never_taken_for_tags() {
    assert_refused(
        &sample("", "reload", "1. it loads\n\nTags: are shown"),
        "9:1",
        "field `Tags` or a validation",
    );
}

#[test]
fn an_error_cannot_steer_the_terminal() {
    assert!(!refusal(&sample("Locale: x\u{1b}[2J", "reload", "ok")).contains('\u{1b}'));
}
