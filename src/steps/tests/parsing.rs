//! What parses, what it prints as, and what is refused.

use crate::steps::*;

fn action(line: &str) -> Action {
    match parse_model_step(line).unwrap() {
        Step::Do(action) => action,
        other => panic!("not an action: {other}"),
    }
}

/// Each line is a printed form, or `TYPED => PRINTED`.
fn assert_prints<T: ToString>(table: &str, parse: fn(&str) -> Result<T, SyntaxError>) {
    let wrong: Vec<_> = table
        .lines()
        .filter_map(|line| {
            let (typed, printed) = line.split_once(" => ").unwrap_or((line, line));
            let got = parse(typed).map(|item| item.to_string());
            (got.as_deref() != Ok(printed)).then(|| format!("{typed}: {got:?}"))
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn steps_print_in_one_form() {
    assert_prints(include_str!("steps.txt"), parse_step);
}

#[test]
fn checks_print_in_one_form() {
    assert_prints(include_str!("checks.txt"), parse_check);
}

#[test]
fn prose_is_not_guessed_at() {
    for line in [
        "",
        "Sign up for a new account",
        "Check the table.",
        r#"Check the "Orders" section"#,
        "Select the first row",
        r#"click "Save" and wait"#,
        r#"click "Save". Then log out."#,
        "click the Save button",
        r#"fill in the "Qty" field in the row with "Drill""#,
        r#"in the mailbox "a", click "Save""#,
        r#"open the email with the subject "a" with the subject "b""#,
        r#"click the 0th "Edit" link"#,
        "remember the address as {newline}",
        "verify 0",
    ] {
        assert!(parse_step(line).is_err(), "{line}");
    }
    for line in [
        "the confirmation email arrives in the mailbox",
        r#"the page shows "a" or "b""#,
        r#"the page shows "a" in the mailbox "b""#,
        r#"the "Name" field contains "a""#,
        r#"an email with the subject "a" arrives with the subject "b""#,
        "the number is 12,50",
        "the number is 0,125",
        r#"the text message shows "a" with the subject "b""#,
        r#"the code in the text message in the mailbox "a" has 6 digits"#,
        "there are 2.5 rows",
        "the error is visible",
        "an email arrives within 0 seconds",
        "an email arrives within 5 seconds within 5 seconds",
    ] {
        assert!(parse_check(line).is_err(), "{line}");
    }
}

#[test]
fn no_break_spaces_separate_words_and_stay_in_values() {
    assert_eq!(
        action("click\u{A0}“a\u{A0}b”"),
        Action::Click(Target::named(None, "a\u{A0}b"))
    );
}

#[test]
fn only_models_may_use_references() {
    let e12 = Target {
        position: None,
        kind: None,
        naming: Naming::Reference(12),
        within: None,
    };
    assert_eq!(parse_model_target("e12"), Ok(e12));
    assert_prints(
        "click e12\ncheck e3 => tick e3\nclick the \"Edit\" link in e7",
        parse_model_step,
    );
    assert_prints("e5 shows \"x\"\nthere are 2 rows in e9", parse_model_check);
    for error in [
        parse_step("click e12").unwrap_err(),
        parse_step(r#"click the "Edit" link in e7"#).unwrap_err(),
        parse_check(r#"e5 shows "x""#).unwrap_err(),
    ] {
        assert!(error.message.contains("reference"), "{error}");
    }
}

#[test]
fn errors_point_at_the_furthest_word_and_name_the_form() {
    for (line, column, says) in [
        (
            r#"type "é" onto "Name""#,
            10,
            r#"expected `into`, but found `onto`; try `type "TEXT" into T`"#,
        ),
        (
            r#"clik "Save""#,
            1,
            "expected an action, but found `clik`; try `click T`",
        ),
        ("click the Save button", 11, "expected a target such as"),
        (r#"click the "Save" buton"#, 18, "a kind such as `button`"),
        (r#"click "Save"#, 7, "never closed"),
        (r#"open "C:\dir\""#, 6, "ends in a backslash"),
        ("check the table", 7, "a checkbox or radio"),
        (r#"if "a" is visible reload"#, 19, "try `if CHECK, ACTION`"),
        ("wait until things are well", 12, "expected a check"),
        ("wait until the title is", 24, "a number or a placeholder"),
        ("click \u{1B}[2J", 7, "`{U+001B}`"),
    ] {
        let error = parse_step(line).unwrap_err();
        assert!(
            error.column == column && error.message.contains(says),
            "{line}: {error}"
        );
    }
}

#[test]
fn nesting_is_bounded_and_length_is_not() {
    let ifs = r#"if an email arrives, "#.repeat(20_000) + "reload";
    assert!(parse_step(&ifs).unwrap_err().message.contains("too many"));
    let targets = r#"click "a""#.to_owned() + &r#" in "a""#.repeat(20_000);
    assert!(
        parse_step(&targets)
            .unwrap_err()
            .message
            .contains("too many")
    );
    let sum = "the number is 1".to_owned() + &" + 1".repeat(20_000);
    assert_eq!(parse_check(&sum).unwrap().texts().len(), 20_001);
}

#[test]
fn visitors_reach_nested_parts() {
    let mut step = action(
        r#"if the number in "a" in "b" is {c} + 1, follow the link "d" in the email with the subject "e""#,
    );
    let texts: Vec<_> = step.texts().iter().map(|text| text.0.as_str()).collect();
    assert_eq!(texts, ["a", "b", "{c}", "1", "d", "e"]);
    let targets: Vec<_> = step.targets_mut().iter().map(ToString::to_string).collect();
    assert_eq!(targets, [r#""a" in "b""#]);
}

#[test]
fn absence_is_told_from_presence() {
    for (absent, present) in [
        (r#"the page does not show "a""#, r#"the page shows "a""#),
        (
            r#"the address does not contain "a""#,
            r#"the address contains "a""#,
        ),
        (r#""a" is gone"#, r#""a" is unticked"#),
        ("there are no rows", "there is 1 row"),
        ("no new email arrives", "exactly 1 email arrives"),
        ("the clipboard is empty", "the clipboard is not empty"),
        (r#"no row shows "a""#, r#"every row shows "a""#),
        (
            r#"the path is not "/" within 5 seconds"#,
            r#"the path is "/""#,
        ),
        ("no request failed", "an email arrives"),
        ("no script failed", r#"the title is "a""#),
    ] {
        assert!(parse_check(absent).unwrap().is_absence(), "{absent}");
        assert!(!parse_check(present).unwrap().is_absence(), "{present}");
    }
}
