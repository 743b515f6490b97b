//! What is read from each way of typing a test.

use super::*;
use crate::config::Viewport;

#[test]
fn layouts_read_alike() {
    let clean = read(
        "# Sign up\nEntry URL: /signup\nMailbox: shopper\nInstructions: Sign up. It's \"free\".\nValidations:\n1. a mail comes\n2. the page shows \"Hi\"",
    );
    assert_eq!(
        (clean.title.as_str(), clean.entry_url.0.as_str()),
        ("Sign up", "/signup")
    );
    for text in [
        "ENTRY URL : /signup\nmailboxes: shopper\ninstructions:\nSign up.\nIt’s\u{a0}“free”.\nvalidation:\na mail comes\nthe page shows “Hi”.",
        "## Entry URL\n\n`/signup`\n## Mailbox\n- shopper\n## Instructions\n- Sign up.\n- It's \"free\".\n## ✅ Validations:\n- [ ] a mail comes\n- [x] the page shows \"Hi\"",
        "**Entry URL:** [here](/signup)\n**Mailbox**: `shopper`\n**Instructions**\nSign up. It's \"free\".\n__Validations:__\n1) a mail\n   comes\n2)the page\nshows \"Hi\"",
        "```markdown\nEntry URL: </signup>\nMailbox: shopper\nInstructions: Sign up. It's \"free\".\nValidations: 1. a mail comes 2. the page shows \"Hi\"\n```\n",
        "- Entry URL: /signup.\n- Instructions: Sign up. It's \"free\".\n- Validations:\n  •\ta mail comes\n  \u{f0b7}\tthe page shows \"Hi\"\n- Mailbox: shopper",
        "Sign up\n=======\nAbout it.\n\nEntry URL\n/signup\n\nInstructions\nSign up. It's \"free\".\n\nValidations\n---\no\ta mail comes\nMailbox: shopper\no\tthe page shows \"Hi\" <!-- for now -->",
        "> Entry URL: /signup\n> Mailbox: shopper\n> Instructions: Sign up. It's \"free\".\n> Validation 1: a mail comes\n> Validation 2: the page shows \"Hi\"",
    ] {
        assert_eq!(
            read(text).meaning_hash(),
            clean.meaning_hash(),
            "{text}\n{:#?}",
            read(text)
        );
    }
}

#[test]
fn a_passage_is_exact_only_as_a_whole() {
    for (typed, expected) in [
        ("reload\ngo back", &["> reload", "> go back"][..]),
        (
            "click the \"Delete\" button\n  in the row with \"Drill\"",
            &["> click the \"Delete\" button in the row with \"Drill\""],
        ),
        ("reload\nthen look around", &["reload\nthen look around"]),
        (
            "1. reload\n2. look around\n3. `go back`",
            &["> reload", "look around", "> go back"],
        ),
        (
            "- If a banner shows:\n  - click \"OK\"\n- reload",
            &["If a banner shows:\n- click \"OK\"", "> reload"],
        ),
        (
            "### First\nreload\n### As the admin\nLook around",
            &["> reload", "As the admin\nLook around"],
        ),
        ("```\nreload\ngo back\n```", &["> reload", "> go back"]),
        (
            "Paste:\n```\nTags: a\n\n  - b\n```",
            &["Paste:\n```\nTags: a\n\n  - b\n```"],
        ),
        ("Type “a\u{a0} b’s”  here", &["Type \"a\u{a0} b’s\" here"]),
        (
            "type “say “hi”  C:\\” into “Note”",
            &["> type \"say “hi”  C:\\\\\" into \"Note\""],
        ),
    ] {
        assert_eq!(
            shown(&read(&sample("", typed, "ok")).instructions),
            expected,
            "{typed}"
        );
    }
}

#[test]
fn lines_that_only_look_like_fields_stay_instructions() {
    for typed in [
        "Log in with\nPassword: Test123!\nTime: 10:00",
        "Fill it in.\nAfter: that, click Save",
        "Write a post:\nTitle: Hello\nTags: news\nTime zone: Mars",
        "Open the link at\nURL: /there",
    ] {
        let test = read(&sample("", typed, "ok"));
        assert_eq!(shown(&test.instructions), [typed]);
        assert!(test.tags.is_empty() && test.after.is_empty());
    }
    let test = read(&sample("Password: Test123!\nRoles: admin", "Log in.", "ok"));
    assert_eq!(
        shown(&test.instructions),
        ["Password: Test123!\nRoles: admin", "Log in."]
    );
}

#[test]
fn validations_are_neither_dropped_nor_merged() {
    for (typed, expected) in [
        (
            "the mail comes\nthe link works\nerrors are red",
            &["the mail comes", "the link works", "errors are red"][..],
        ),
        (
            "the mail comes to the\nshopper\nand is short",
            &["the mail comes to the shopper and is short"],
        ),
        (
            "1. the mail reaches\nthe shopper\n2. it is short",
            &["the mail reaches the shopper", "it is short"],
        ),
        (
            "1. it works\nno script failed",
            &["it works", "no script failed"],
        ),
        (
            "1. it works\n\nNo money is taken.",
            &["it works", "No money is taken."],
        ),
        (
            "1. it lists:\n   - a name\n   - a plan\n2. done",
            &["it lists: a name; a plan", "done"],
        ),
        (
            "- it is booked\n  - for today\n  - no script failed",
            &[
                "it is booked",
                "it is booked: for today",
                "no script failed",
            ],
        ),
        (
            "Check that:\n- one\n\nOnce logged out:\n- two\n- three",
            &["one", "Once logged out: two", "Once logged out: three"],
        ),
        (
            "1. Tags: are listed\n2. Instructions: are shown",
            &["Tags: are listed", "Instructions: are shown"],
        ),
        (
            "1. the post lists its\ntags: news",
            &["the post lists its tags: news"],
        ),
        (
            "1. stock falls\n   Before: 10\n   After: 9",
            &["stock falls Before: 10 After: 9"],
        ),
        (
            "-5 is refused\n10.50 is charged\n#42 is listed",
            &["-5 is refused", "10.50 is charged", "#42 is listed"],
        ),
        (
            "### Admin\n- sees it\n### It is quick",
            &["Admin: sees it", "It is quick"],
        ),
        ("1. one\nTags: smoke\nValidations:\n1. one", &["one", "one"]),
    ] {
        assert_eq!(
            texts(&read(&sample("", "reload", typed))),
            expected,
            "{typed}"
        );
    }
}

#[test]
fn validations_between_instructions_are_verified_there() {
    let test = read(&sample(
        "",
        "reload",
        "one\ntwo\nInstructions: go back\nValidations: three",
    ));
    assert_eq!(
        shown(&test.instructions),
        ["> reload", "> verify 1", "> verify 2", "> go back"]
    );
    assert_eq!(texts(&test), ["one", "two", "three"]);
}

#[test]
fn optional_fields_are_read_wherever_they_stand() {
    let fields =
        "Tags: smoke,\n  mail\nRules: 3, R7\nViewport: Phone\nLocale: de_de\nBefore: log in";
    let test = read(&sample(
        fields,
        "reload",
        "- ok\n\nTimezone: america/new york\nTags: slow\nAfter: tidy, log in",
    ));
    assert_eq!(test.tags, ["smoke", "mail", "slow"]);
    assert_eq!(test.rules, ["3", "R7"]);
    assert_eq!(test.viewport, Some(Viewport::PHONE));
    assert_eq!(
        (test.locale.as_deref(), test.time_zone.as_deref()),
        (Some("de-DE"), Some("America/New_York"))
    );
    assert_eq!(
        (test.before.len(), test.after.len(), test.title.as_str()),
        (2, 3, "sample")
    );
    assert_eq!(
        (test.before[1].file.to_str(), test.before[1].line),
        (Some("tests-specs/log in.md"), 4)
    );
}

#[test]
fn entry_urls_keep_their_text() {
    for (typed, expected) in [
        (
            "<https://app.example.test/a_(b)?x=1>",
            "https://app.example.test/a_(b)?x=1",
        ),
        (
            "[Shop](http://localhost:3000/a_(b))",
            "http://localhost:3000/a_(b)",
        ),
        ("\nhttp://localhost:3000/", "http://localhost:3000/"),
        ("\nlocalhost:3000/x", "http://localhost:3000/x"),
        (
            "www.example.com/{unique}",
            "https://www.example.com/{unique}",
        ),
        ("{env.APP}/signup", "{env.APP}/signup"),
        ("signup.html", "signup.html"),
        ("#/cart", "#/cart"),
    ] {
        assert_eq!(
            read(&format!("Entry URL: {typed}\nValidations: ok"))
                .entry_url
                .0,
            expected
        );
    }
}

#[test]
fn mailboxes_come_from_the_field_or_the_words() {
    for (fields, instructions, expected) in [
        ("Mailbox: a, b and c", "reload", "a b c"),
        (
            "Mailbox: [bob@example.test](mailto:bob@example.test); boss = ann@example.test",
            "reload",
            "bob=bob@example.test boss=ann@example.test",
        ),
        (
            "",
            "Join with the attached mailbox (bob@example.test).",
            "bob=bob@example.test",
        ),
        (
            "",
            "Join as bob@example.test, the attached mailbox.",
            "bob=bob@example.test",
        ),
        (
            "",
            "Use the attached mailbox and invite ann@example.test.",
            "inbox",
        ),
        ("Before: log in", "reload", "inbox"),
        ("", "open the email", "inbox"),
        (
            "",
            "type \"bob@example.test\" into \"Email\"\nwait until no email arrives",
            "bob=bob@example.test",
        ),
        ("", "type \"bob@example.test\" into \"Email\"", ""),
    ] {
        let show = |mailbox: Mailbox| match mailbox.fixed_address {
            Some(address) => format!("{}={address}", mailbox.name),
            None => mailbox.name,
        };
        let mailboxes: Vec<String> = read(&sample(fields, instructions, "ok"))
            .mailboxes
            .into_iter()
            .map(show)
            .collect();
        assert_eq!(mailboxes.join(" "), expected, "{fields} {instructions}");
    }
}

#[test]
fn defined_placeholders_are_accepted() {
    let built_in =
        "type \"{unique}{today}{today+3}{today-1}{newline}{env.X}{mailbox.a}{{x}}\" into \"Note\"";
    let remembered = "remember the address as {x}\n\nopen \"{x}\"";
    for instructions in [built_in, remembered, "Note the price.\n\nopen \"{price}\""] {
        assert!(matches!(
            read(&sample("Mailbox: a", instructions, "ok"))
                .instructions
                .last()
                .unwrap()
                .content,
            Content::Exact(_)
        ));
    }
}

#[test]
fn files_without_fields_are_not_tests() {
    for text in [
        "",
        "# Log in\nreload",
        "Log in with\nPassword: x\nTags: none",
        "## Rules\n1. Be kind",
        "Fill it in.\nAfter: that, click Save",
    ] {
        assert_eq!(read_file("notes.md", text), Ok(None), "{text}");
    }
    assert_eq!(
        read_file(
            "README.md",
            &format!("```\n{}```", sample("", "reload", "ok"))
        ),
        Ok(None)
    );
}

#[test]
fn a_number_that_is_a_value_is_no_bullet() {
    let typed = "1. the total is\n   42.\n2. the count is\n3.";
    let test = read(&sample("Rules: 3.", "reload", typed));
    assert_eq!(texts(&test), ["the total is 42.", "the count is 3."]);
    assert_eq!(test.rules, ["3"]);
    let test = read(&sample("", "reload", "3 - 5 rows show\n2 - it ends"));
    assert_eq!(texts(&test), ["3 - 5 rows show", "it ends"]);
}

#[test]
fn a_title_may_be_a_labels_word() {
    let test = read(&format!(
        "# Validation: empty form\n{}",
        sample("", "reload", "ok")
    ));
    assert_eq!(
        (test.title.as_str(), texts(&test)),
        ("Validation: empty form", vec!["ok"])
    );
}

#[test]
fn what_cannot_be_seen_makes_no_difference_outside_quotes() {
    let test = read(&sample(
        "",
        "\u{1b}[32mreload\u{1b}[0m\0",
        "Zoe\u{308}\0 sees \"Zoe\u{308}\"",
    ));
    assert_eq!(shown(&test.instructions), ["> reload"]);
    assert_eq!(texts(&test), ["Zo\u{eb} sees \"Zoe\u{308}\""]);
}
