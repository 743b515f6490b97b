//! A test's hash, slug and wording.

use super::*;

const FULL: &str = "Entry URL: /a\nMailbox: ann\nViewport: phone\nLocale: de\nTime zone: UTC\nBefore: log in\nAfter: tidy\n\
                    Instructions:\n- Look around.\n- reload\nValidations:\n- it is quick\n- no script failed";

#[test]
fn the_hash_is_the_same_in_every_release() {
    assert_eq!(
        read(FULL).reading_hash(),
        "4b4a50f83d80929d72fbad0873f816e8897a41f1f99b0929b839213a5c63a1f7"
    );
    assert_eq!(
        read(FULL).meaning_hash(),
        "2a89a7e405f77b7e31c730d95919724c42cff337044b49bb574e67bd777391ff"
    );
}

#[test]
fn the_name_of_a_mailbox_counts_only_among_several() {
    let hash = |mailboxes| read(&FULL.replace("ann", mailboxes)).meaning_hash();
    assert_eq!(hash("ann"), hash("bob"));
    assert_eq!(hash("ann = a@example.test"), hash("a@example.test"));
    assert_ne!(hash("ann, bob"), hash("ann, eve"));
}

#[test]
fn the_hash_does_not_depend_on_what_parses() {
    let text = sample(
        "Before: log in",
        "### First\n1. reload\n2. open the email\n\n```\ngo back\n```",
        "1. it is booked\n   - the page shows \"Hi\"\nInstructions: reload\nValidations: no script failed",
    );
    let all_prose = Dialect {
        is_exact: &|_, _| false,
        ..Dialect::CURRENT
    };
    let earlier = read_in(&document("tests-specs/sample.md", &text), &flow, all_prose)
        .unwrap()
        .unwrap();
    assert_ne!(earlier.reading_hash(), read(&text).reading_hash());
    assert_eq!(earlier.meaning_hash(), read(&text).meaning_hash());
}

#[test]
fn the_hash_knows_where_each_validation_ends_and_stands() {
    let hashes: std::collections::HashSet<String> = [
        sample("", "Look.\n\nWait.", "- one two\n- three"),
        sample("", "Look.\n\nWait.", "- one\n- two three"),
        sample(
            "",
            "Look.",
            "- one\nInstructions: Wait.\nValidations:\n- two three",
        ),
    ]
    .map(|text| read(&text).meaning_hash())
    .into();
    assert_eq!(hashes.len(), 3);
}

#[test]
fn the_hash_follows_the_meaning_alone() {
    let hash = read(FULL).meaning_hash();
    let dressed = format!(
        "# Title\nTags: a\nRules: 1\n{}",
        FULL.replace("Look around", "Look\n  around")
            .replace("- ", "1. ")
    );
    assert_eq!(
        read_file("other.txt", &dressed)
            .unwrap()
            .unwrap()
            .meaning_hash(),
        hash
    );
    for (old, new) in [
        ("/a", "/b"),
        ("ann", "ann@example.test"),
        ("phone", "390x844"),
        (": de", ": fr"),
        ("UTC", "Asia/Tokyo"),
        ("log in", "tidy"),
        ("After", "Before"),
        ("around", "about"),
        ("reload", "go back"),
        ("quick", "slow"),
        ("script", "request"),
    ] {
        assert_ne!(read(&FULL.replace(old, new)).meaning_hash(), hash, "{new}");
    }
}

#[test]
fn slugs_are_safe_and_distinct() {
    let slug = |file: &str| {
        Test {
            file: file.into(),
            ..read(FULL)
        }
        .slug()
    };
    assert_eq!(slug("tests-specs/shop/größe v1.2.md"), "shop/größe v1.2");
    let files = [
        "tests-specs/a.md",
        "a.md",
        "../a.md",
        "/a.md",
        "tests-specs/a?.md",
        "tests-specs/a_.md",
        "tests-specs/...md",
        "tests-specs/nul.md",
    ];
    let slugs: std::collections::HashSet<String> = files.into_iter().map(slug).collect();
    assert_eq!(slugs.len(), files.len());
    for slug in slugs {
        assert!(
            slug.split('/')
                .all(|part| !["", ".", "..", "nul"].contains(&part) && !part.contains('?')),
            "{slug}"
        );
    }
}

#[test]
fn any_prose_needs_a_model() {
    let exact = read(&sample("", "reload", "no script failed"));
    assert!(!exact.needs_model());
    assert_eq!(
        (exact.wording().as_str(), exact.name().as_str()),
        ("/\nreload\nno script failed", "tests-specs/sample.md")
    );
    assert!(read(&sample("", "reload", "it is quick")).needs_model());
    assert!(read(&sample("After: tidy", "reload", "no script failed")).needs_model());
}
