//! Placeholders and escapes.

use crate::steps::text::UnknownPlaceholder;
use crate::steps::*;

fn text(raw: &str) -> Text {
    Text(raw.to_owned())
}

#[test]
fn braces_expand_once_and_json_is_left_alone() {
    let lookup = |name: &str| (name == "a").then(|| "{b}".to_owned());
    for (raw, expanded) in [
        ("x{a}y", "x{b}y"),
        ("{{a}} {{a}", "{a} {a}"),
        ("{{{a}}}", "{{b}}"),
        (r#"{"k":{"n":{a}}}"#, r#"{"k":{"n":{b}}}"#),
        ("}} {} {1} { a }", "}} {} {1} { a }"),
        ("1{newline}2{U+001B}", "1\n2\u{1B}"),
    ] {
        assert_eq!(text(raw).expand(&lookup).unwrap(), expanded);
    }
    assert_eq!(
        text("{c}").expand(&lookup),
        Err(UnknownPlaceholder {
            name: "c".to_owned()
        })
    );
}

#[test]
fn placeholders_are_listed_once() {
    let names = text("{today+3}{env.A_B}{{no}}{newline}{today-1}{today+3}").placeholders();
    assert_eq!(names, ["today+3", "env.A_B", "today-1"]);
}

#[test]
fn backslashes_stay_as_typed_unless_a_quote_follows() {
    for (typed, value) in [
        (r#""C:\new\table""#, r"C:\new\table"),
        (r#""\\host\a""#, r"\\host\a"),
        (r#""a\\""#, r"a\"),
        (r"“a\”", r"a\"),
        (r#""\"a\"""#, r#""a""#),
    ] {
        assert_eq!(parse_model_target(typed), Ok(Target::named(None, value)));
    }
}

#[test]
fn generalizing_prefers_long_values_and_whole_words() {
    let known = [
        ("unique", "k3x9q2ab"),
        ("mailbox", "k3x9q2ab@example.test"),
        ("n", "42"),
        ("word", "code"),
        ("none", ""),
    ]
    .map(|(name, value)| (name.to_owned(), value.to_owned()));
    for (raw, general) in [
        (
            "k3x9q2ab@example.test, userk3x9q2ab",
            "{mailbox}, user{unique}",
        ),
        (
            "#42, 142 42.50 1,42 a42 42.",
            "#{n}, 142 42.50 1,42 a42 {n}.",
        ),
        ("{code} code {code}42", "{code} {word} {code}42"),
        ("{{42}}", "{{{n}}}"),
        ("番号42です", "番号{n}です"),
    ] {
        assert_eq!(text(raw).generalize(&known), text(general));
    }
}
