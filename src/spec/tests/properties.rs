//! What holds for any file.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "\n", "\n", "\n\n", " ", "\t", "  ", "- ", "1. ", "2. ", "•", "# ", "> ", "```", "<!--", "-->", "**", "`", "\"", "“", "”", "'", "\\", ":",
    "Entry URL: /\n", "Instructions:", "Validations:", "Tags:", "Mailbox:", "Before:", "Viewport", "verify 1", "verify 0", "reload",
    "no script failed", "{x}", "tidy", "é", "語", "\u{a0}", "\u{b}", "\u{feff}", "===", "[ ]", "a@b.test",
    "|", "||", "|---|", "<br>", "<table>", "<tr><td>", "</td></tr>", "</table>", "—>", "<!—", "\\!", "Steps", "Expected", "URL", "Rule: a b",
];
const BULLETS: &[&str] = &["- ", "* ", "1. ", "7) ", "•\t", "- [ ] ", "a) "];
const STARTS: &[&str] = &[
    "",
    "the ",
    "Tags: ",
    "After: ",
    "Instructions: ",
    "Validation: ",
    "Expected: ",
    "and ",
    "\"",
    "the page shows ",
];
const ENDS: &[&str] = &[
    "",
    ".",
    ":",
    ",",
    " the",
    "\"",
    "\n  wrapped",
    "\nwrapped",
    "\n",
    "\n\nTags: smoke",
    "\n---",
];

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_gives_a_placed_error_or_a_test_with_a_validation(
        start in select(&["", "Entry URL: /\n", "Entry URL: /\nValidations:"][..]),
        parts in prop::collection::vec(select(FRAGMENTS), 0..30),
        noise in prop::collection::vec(any::<u8>(), 0..12),
    ) {
        match read_file("sample.md", &(start.to_owned() + &parts.concat() + &decode(&noise))) {
            Ok(test) => prop_assert!(test.is_none_or(|test| !test.validations.is_empty())),
            Err(error) => prop_assert!(error.to_string().contains("^\n  fix: ")),
        }
    }

    #[test]
    fn each_list_item_is_one_validation(items in prop::collection::vec((select(BULLETS), select(STARTS), select(ENDS)), 1..7)) {
        let lines = items.iter().enumerate().map(|(index, (bullet, start, end))| format!("{bullet}{start}claim{index}{end}\n"));
        let test = read(&sample("", "reload", &lines.collect::<String>()));
        prop_assert_eq!(test.validations.len(), items.len(), "{:?}", texts(&test));
        for (index, validation) in test.validations.iter().enumerate() {
            let claim = format!("claim{index}");
            prop_assert!(validation.text.contains(&claim));
        }
    }

    #[test]
    fn no_claim_is_lost_in_any_layout(
        items in prop::collection::vec((select(&["", "  ", "- ", "    - ", "1. ", "## "][..]), select(&["", "the ", "and ", "\""][..]), select(ENDS)), 1..7),
    ) {
        let lines = items.iter().enumerate().map(|(index, (margin, start, end))| format!("{margin}{start}claim{index}{end}\n"));
        let test = read(&sample("", "reload", &lines.collect::<String>()));
        let all = texts(&test).join(" ");
        for index in 0..items.len() {
            let claim = format!("claim{index}");
            prop_assert!(all.contains(&claim), "{}", all);
        }
    }
}
