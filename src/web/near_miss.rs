//! Finds the exact step or check that a line just misses being: by a typo or two, or by a quotation mark.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::basics::pattern;
use crate::steps::{SyntaxError, actions_reference, checks_reference, parse_check, parse_step};

const MOST_SLIPS: usize = 2;
const LONGEST_LINE: usize = 300;
/// A line with no quotation and more words than this is prose.
const MOST_BARE_WORDS: usize = 6;
const QUOTES: [char; 3] = ['"', '“', '”'];

static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b[A-Za-z]{2,20}\b"));
static VOCABULARY: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let reference = actions_reference() + &checks_reference() + " verify";
    let words = WORD.find_iter(&reference).map(|word| word.as_str());
    let small = words.filter(|word| word.chars().all(|letter| letter.is_ascii_lowercase()));
    small.map(str::to_owned).collect()
});

#[derive(Clone, Copy)]
pub enum Wanted {
    Step,
    Check,
    Either,
}

#[derive(Debug)]
pub struct NearMiss {
    pub mended: String,
    /// A sentence for each slip.
    pub slips: Vec<String>,
}

impl Wanted {
    pub fn parse(self, line: &str) -> Result<(), SyntaxError> {
        match self {
            Self::Step => parse_step(line).map(drop),
            Self::Check => parse_check(line).map(drop),
            Self::Either => (Self::Step.parse(line)).or_else(|as_step| {
                let further = |as_check: SyntaxError| {
                    if as_check.column > as_step.column {
                        as_check
                    } else {
                        as_step
                    }
                };
                Self::Check.parse(line).map_err(further)
            }),
        }
    }
}

pub fn near_miss(line: &str, wanted: Wanted) -> Option<NearMiss> {
    let is_quoting = line.contains(QUOTES) || line.contains(" '");
    let may_be_exact = is_quoting || line.split_whitespace().count() <= MOST_BARE_WORDS;
    if !may_be_exact || line.len() > LONGEST_LINE {
        return None;
    }
    mend(line, wanted, wanted.parse(line).err()?.column, MOST_SLIPS)
}

/// `stuck_at` is the column at which the parser gave up.
fn mend(line: &str, wanted: Wanted, stuck_at: usize, slips_left: usize) -> Option<NearMiss> {
    let is_requoting = line.matches(QUOTES).count() % 2 == 1;
    let edits = match is_requoting {
        true => with_one_more_quote(line),
        false => with_double_quotes(line)
            .into_iter()
            .chain(respellings(line, stuck_at))
            .collect(),
    };
    let mut promising = Vec::new();
    for (mended, slip) in edits {
        let Err(error) = wanted.parse(&mended) else {
            let slips = vec![slip];
            return Some(NearMiss { mended, slips });
        };
        // An open quotation stops the parser before it has looked at any word.
        if slips_left > 1 && (is_requoting || error.column > stuck_at + 1) {
            promising.push((mended, slip, error.column));
        }
    }
    promising.into_iter().find_map(|(line, slip, column)| {
        let mut rest = mend(&line, wanted, column, slips_left - 1)?;
        rest.slips.insert(0, slip);
        Some(rest)
    })
}

/// Those that quote least come first.
fn with_one_more_quote(line: &str) -> Vec<(String, String)> {
    let around_spaces = line.match_indices(' ').flat_map(|(at, _)| [at, at + 1]);
    let places = around_spaces.chain([line.len()]);
    let mut lines: Vec<String> = places
        .map(|at| format!("{}\"{}", &line[..at], &line[at..]).replace(QUOTES, "\""))
        .collect();
    let quoted = |line: &str| {
        line.split('"')
            .skip(1)
            .step_by(2)
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    lines.retain(|line| {
        quoted(line)
            .iter()
            .all(|text| !text.is_empty() && text.trim() == text)
    });
    lines.sort_by_cached_key(|line| quoted(line).concat().len());
    let slip = "A quotation mark is missing.";
    lines
        .into_iter()
        .map(|line| (line, slip.to_owned()))
        .collect()
}

fn with_double_quotes(line: &str) -> Option<(String, String)> {
    static SINGLE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(^|\s)['‘]([^"]+?)['’](\s|\.?$)"#));
    let mended = SINGLE.replace_all(line, "$1\"$2\"$3");
    (mended != line).then(|| {
        (
            mended.into_owned(),
            "Text goes in double quotation marks.".to_owned(),
        )
    })
}

/// Of the words outside quotations, up to the one at which the parser gave up.
fn respellings(line: &str, stuck_at: usize) -> Vec<(String, String)> {
    let mut edits = Vec::new();
    for word in WORD.find_iter(line) {
        let (before, typed) = (&line[..word.start()], word.as_str().to_lowercase());
        if before.matches(QUOTES).count() % 2 == 1 || VOCABULARY.contains(&typed) {
            continue;
        }
        let is_near =
            |known: &&String| strsim::damerau_levenshtein(known, &typed) <= 1 + typed.len() / 7;
        edits.extend(VOCABULARY.iter().filter(is_near).map(|known| {
            let slip = format!("“{}” looks like a slip for “{known}”.", word.as_str());
            (format!("{before}{known}{}", &line[word.end()..]), slip)
        }));
        if before.chars().count() >= stuck_at {
            break;
        }
    }
    edits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_or_two_is_mended() {
        let (click, typing) = (
            r#"click the "Create account" button"#,
            r#"type "a b" into the "Email" field"#,
        );
        for (line, mended) in [
            (r#"clik the "Create account" button"#, click),
            (r#"clcik the "Create account" buton"#, click),
            (r#"click the "Create account button"#, click),
            (r#"clik the "Create account button"#, click),
            (r#"click the Create account" button"#, click),
            ("click the 'Create account' button", click),
            (r#"type "a b" into the "Email" feild"#, typing),
            (r#"type "a b into the "Email" field"#, typing),
            (r#"the page shwos "feild""#, r#"the page shows "feild""#),
            ("relaod", "reload"),
        ] {
            let found = near_miss(line, Wanted::Either).map(|found| found.mended);
            assert_eq!(found.as_deref(), Some(mended), "{line}");
        }
    }

    #[test]
    fn prose_and_exact_steps_are_left_alone() {
        for line in [
            "Log in.",
            "Pay for it.",
            r#"Sign up as "Sam" and confirm the address."#,
            r#"Order the 12" pizza."#,
            r#"click the "Feild" button"#,
        ] {
            assert!(near_miss(line, Wanted::Either).is_none(), "{line}");
        }
    }

    #[test]
    fn every_phrase_that_the_editor_suggests_is_exact() {
        let phrases: serde_json::Value =
            serde_json::from_str(include_str!("page/phrases.json")).unwrap();
        for (name, wanted) in [("steps", Wanted::Step), ("checks", Wanted::Check)] {
            for phrase in phrases[name].as_array().unwrap() {
                assert_eq!(wanted.parse(phrase.as_str().unwrap()), Ok(()), "{phrase}");
            }
        }
    }
}
