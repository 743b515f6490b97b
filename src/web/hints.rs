//! Advice on a test that would run, but prove little. It goes by English wording and refuses nothing.

use std::sync::LazyLock;

use regex::Regex;

use crate::basics::pattern;
use crate::spec::{Content, Test};

fn in_any_case(text: &str) -> Regex {
    pattern(&format!("(?i){text}"))
}

static VAGUE: LazyLock<Regex> = LazyLock::new(|| {
    in_any_case(
        r"\b(works?|working|succeeds?|successful(ly)?|correct(ly)?|properly|as expected|(is|are|looks?) (ok|okay|fine|good|right))\b",
    )
});
static VALUE: LazyLock<Regex> = LazyLock::new(|| in_any_case(r#"["“{\d]"#));
static ABSENCE: LazyLock<Regex> =
    LazyLock::new(|| in_any_case(r"\b(no|not|never|nothing|gone|hidden)\b|n['’]t\b"));
static QUOTED: LazyLock<Regex> = LazyLock::new(|| in_any_case(r#"["“][^"”]*["”]"#));
static LOG_IN: LazyLock<Regex> = LazyLock::new(|| in_any_case(r"\b(log|sign)(ging|ing)?[ -]?in\b"));
static SIGN_UP: LazyLock<Regex> =
    LazyLock::new(|| in_any_case(r"\b(sign(ing)?[ -]?up|register|create an? (new )?account)\b"));
static CREDENTIALS: LazyLock<Regex> = LazyLock::new(|| {
    in_any_case(
        r#"@|\{(env|mailbox)|\bmailbox\b|\b(password|passcode|pin)\b.{0,6}[:"“\d]|\b(wrong|empty|any) password"#,
    )
});
static READS_MAIL: LazyLock<Regex> = LazyLock::new(|| {
    in_any_case(
        r"\b(e-?mail|mail)\b.{0,30}\b(arrives?|is sent|is received|comes)\b|\b(open|receive|get)s? (the|an?) (\w+ )?e-?mail\b",
    )
});

pub fn hints(test: &Test) -> Vec<String> {
    let mut hints = Vec::new();
    for (validation, number) in test.validations.iter().zip(1..) {
        if validation.check.is_none()
            && VAGUE.is_match(&validation.text)
            && !VALUE.is_match(&validation.text)
        {
            hints.push(format!(
                "Validation {number} does not say what you would see. Name the words, number or page that prove it, \
                 such as: the page shows \"Welcome back\"."
            ));
        }
    }
    let is_absence = |text: &str| ABSENCE.is_match(&QUOTED.replace_all(text, ""));
    if test
        .validations
        .iter()
        .all(|validation| is_absence(&validation.text))
    {
        hints.push(
            "Every validation is about something missing, which is also true of the wrong page. \
             Add one that shows the right page is open."
                .to_owned(),
        );
    }
    let prose = test
        .instructions
        .iter()
        .filter_map(|passage| match &passage.content {
            Content::Prose(text) => Some(text.as_str()),
            Content::Exact(_) => None,
        });
    let prose = prose.collect::<Vec<_>>().join("\n");
    let wording = test.wording();
    let has_fresh_address = test
        .mailboxes
        .iter()
        .any(|mailbox| mailbox.fixed_address.is_none());
    if SIGN_UP.is_match(&prose) {
        if !has_fresh_address && !wording.contains("{unique}") {
            hints.push(
                "This signs up with the same details each time, so a second run may find the account taken. \
                 Attach a mailbox for a fresh address, or put {unique} in the name."
                    .to_owned(),
            );
        }
    } else if LOG_IN.is_match(&prose) && test.before.is_empty() && !CREDENTIALS.is_match(&wording) {
        hints.push(
            "This logs in, but does not say as whom. Give the user name and password of a throwaway account."
                .to_owned(),
        );
    }
    if test.mailboxes.is_empty() && READS_MAIL.is_match(&wording) {
        hints.push(
            "This expects an email, but has no mailbox to receive it. Attach one.".to_owned(),
        );
    }
    hints
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::{Document, read_test};

    fn hints_on(instructions: &str, validation: &str) -> Vec<String> {
        let document = Document {
            file: "a.md".into(),
            text: format!("Entry URL: /\nInstructions: {instructions}\nValidations: {validation}"),
        };
        hints(
            &read_test(&document, &|_| Err(String::new()))
                .unwrap()
                .unwrap(),
        )
    }

    #[test]
    fn each_weakness_gets_its_own_hint() {
        for (instructions, validation, expected) in [
            ("Look around.", "logging in works", "what you would see"),
            ("Log in.", "the dashboard opens", "as whom"),
            ("Look around.", "there is no error", "something missing"),
            (
                "Sign up as sam@example.test.",
                "the dashboard opens",
                "account taken",
            ),
            ("Order a drill.", "a receipt email is sent", "no mailbox"),
        ] {
            let hints = hints_on(instructions, validation);
            assert!(
                hints.len() == 1 && hints[0].contains(expected),
                "{validation}: {hints:?}"
            );
        }
    }

    #[test]
    fn a_sound_test_gets_none() {
        for (instructions, validation) in [
            (
                "Log in as sam with the password \"Test123!\".",
                "the total is correct: 42.50",
            ),
            (
                "Sign up with the attached mailbox, then log in.",
                "a welcome email is sent",
            ),
            (
                "click the \"Sign in\" link",
                "the page shows \"No account works here\"",
            ),
        ] {
            assert_eq!(
                hints_on(instructions, validation),
                [""; 0],
                "{instructions}"
            );
        }
    }
}
