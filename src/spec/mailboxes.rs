//! Works out a test's mailboxes, from its `Mailbox` lines or else from its words.

use std::sync::LazyLock;

use regex::Regex;

use super::error::Fault;
use super::fields::{Value, bare};
use super::references::actions;
use super::test::{Mailbox, Test};
use crate::basics::pattern;

/// What a mailbox is called when the test does not name it.
const UNNAMED: &str = "inbox";
const ADDRESS: &str = r"\w[\w.+'=-]*@[\w-]+(?:\.[\w-]+)*";
const ATTACHED: &str = r"attached\s+(?:mail\s?box|inbox)";

fn in_any_case(source: &str) -> Regex {
    pattern(&format!("(?i){source}"))
}

static DECLARED: LazyLock<Regex> = LazyLock::new(|| {
    let address = format!(r"(?:mailto:)?(?<address>{ADDRESS})");
    in_any_case(&format!(
        r"^(?:(?<name>\w[\w.-]*)(?:$|\s*[\s=:(<]\s*))?(?:{address}[)>]?)?$"
    ))
});
static MENTION: LazyLock<Regex> =
    LazyLock::new(|| in_any_case(&format!(r"{ATTACHED}|\bthe\s+mailbox\b|\{{mailbox\}}")));
static NAMED_THERE: LazyLock<Regex> = LazyLock::new(|| {
    let gap = r#"[\s,:=(<\["'`*–—-]*"#;
    let link = r"(?:(?:which|is|at|for|of|called|named|address|i\.e\.)[\s:,]+)*";
    in_any_case(&format!(
        r#"{ATTACHED}{gap}{link}{gap}({ADDRESS})|({ADDRESS})["'`>*]*\s*(?:[,(]|is|as)\s*(?:the\s+)?{ATTACHED}"#
    ))
});
static ANY_ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| in_any_case(&format!(r"(?:^|[^\w}}.+-])({ADDRESS})")));

pub fn declared(values: &[Value]) -> Result<Vec<Mailbox>, Fault> {
    let mut mailboxes: Vec<Mailbox> = Vec::new();
    for value in values {
        for entry in value.text.split(" and ").map(bare) {
            let mailbox = read(entry.strip_prefix("and ").unwrap_or(&entry)).ok_or_else(|| {
                value.fault(
                    format!("`{entry}` is not a mailbox"),
                    "write one word such as `shopper`, or an address such as `bob@example.test`, with commas between several",
                )
            })?;
            match mailboxes
                .iter()
                .find(|other| other.name.eq_ignore_ascii_case(&mailbox.name))
            {
                Some(other) if *other == mailbox => {}
                Some(other) => {
                    return Err(value.fault(
                        format!("two mailboxes are called `{}`", other.name),
                        "give one another name, as in `Mailbox: second = bob@example.test`",
                    ));
                }
                None => mailboxes.push(mailbox),
            }
        }
    }
    Ok(mailboxes)
}

fn read(entry: &str) -> Option<Mailbox> {
    let parts = DECLARED.captures(entry.strip_prefix("mailto:").unwrap_or(entry))?;
    let address = parts.name("address").map(|address| address.as_str());
    let name = match parts.name("name") {
        Some(name) => name.as_str(),
        None => address?.split('@').next()?,
    };
    Some(Mailbox {
        name: name.to_owned(),
        fixed_address: address.map(str::to_owned),
    })
}

/// The mailbox of a test that needs one and has no `Mailbox` line.
pub fn implied(test: &Test, first_line: usize) -> Result<Option<Mailbox>, Fault> {
    let wording = test.wording_and_cells();
    let fresh = Mailbox {
        name: UNNAMED.to_owned(),
        fixed_address: None,
    };
    if let Some(found) = NAMED_THERE.captures(&wording) {
        return Ok(found
            .iter()
            .skip(1)
            .flatten()
            .find_map(|address| read(address.as_str())));
    }
    if MENTION.is_match(&wording) {
        return Ok(Some(fresh));
    }
    if actions(test).all(|action| action.mail_filters().iter().all(|it| it.is_text_message)) {
        return Ok(actions(test)
            .any(|action| action.counts_all_mail())
            .then_some(fresh));
    }
    // The app never learns a fresh address here, so `no email arrives` would hold for nothing.
    let mut addresses: Vec<String> = ANY_ADDRESS
        .captures_iter(&wording)
        .map(|found| found[1].to_lowercase())
        .collect();
    addresses.sort();
    addresses.dedup();
    match addresses.as_slice() {
        [] => Ok(Some(fresh)),
        [address] => Ok(read(address)),
        [address, ..] => Err(Fault::new(
            first_line,
            "",
            format!(
                "the test reads mail, but does not say whose: it names {}",
                addresses.join(", ")
            ),
            format!("add a line such as `Mailbox: {address}`"),
        )),
    }
}
