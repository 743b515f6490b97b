//! Tells what a write asks for, since one path may serve a whole API, as with GraphQL and RPC.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::basics::{pattern, percent_decoded};

/// Headers that name what is asked of a path.
const NAMING_HEADERS: [&str; 3] = ["next-action", "soapaction", "x-amz-target"];

/// Tokens and hashes, parts of which may happen to be letters alone.
static GENERATED: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z0-9+/_-]{20,}"));

/// The app's own words in a request: all that it says, less its numbers and tokens and what the test typed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Operation(BTreeSet<String>);

impl Operation {
    pub fn of(url: &str, headers: &Value, body: &str, typed: &[String]) -> Self {
        let query = url.split_once('?').map_or("", |(_, query)| query);
        let said = percent_decoded(&format!("{query} {body}").replace('+', " "));
        let said = GENERATED.replace_all(&said, |run: &regex::Captures| {
            let is_generated = run[0].contains(|char: char| char.is_ascii_digit());
            if is_generated { "" } else { &run[0] }.to_owned()
        });
        let typed: BTreeSet<&str> = typed.iter().flat_map(|text| words_in(text)).collect();
        let own = words_in(&said).filter(|word| !typed.contains(word));
        let named = (headers.as_object().into_iter().flatten())
            .filter(|(name, _)| NAMING_HEADERS.contains(&name.to_lowercase().as_str()))
            .filter_map(|(_, value)| value.as_str());
        Self(own.chain(named).map(str::to_owned).collect())
    }
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_alphanumeric())
        .filter(|word| !word.is_empty() && word.chars().all(char::is_alphabetic))
}
