//! What a test's use of probes means for how it is read.

use std::sync::LazyLock;

use regex::Regex;

use super::references;
use super::test::{Content, Test};
use crate::basics::pattern;
use crate::steps::{Action, Check, Probe, Resource, Text};

static HTTP_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\b(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\b( request| to)*\s+["'`]?(/|http|\{)|\bHTTP\b|(?i:\b(api|endpoint|webhook)s?\b|\b(get|post|put|patch|delete|http) requests?\b)"#,
    )
});

static LISTED_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)\b(query|program|command) "|"\s(query|program|command)\b|\b(database|tcp)\b"#)
});

static WHOLE_ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r#"https?://[^\s"'<>`]*[\w/]"#));

impl Test {
    /// The entry URL, else the first address that the test sends to or spells out.
    pub fn first_address(&self) -> Option<Text> {
        if self.has_entry_url() {
            return Some(self.entry_url.clone());
        }
        let actions = self.exact_actions();
        let sent = actions
            .iter()
            .flat_map(|action| action.resources())
            .find_map(|resource| match resource {
                Resource::Request(_, address) => Some(address.clone()),
                _ => None,
            });
        sent.or_else(|| {
            Some(Text(
                WHOLE_ADDRESS.find(&self.wording())?.as_str().to_owned(),
            ))
        })
    }

    pub fn has_entry_url(&self) -> bool {
        !self.entry_url.0.is_empty()
    }

    /// Every exact action, and every exact validation as the action that waits for it.
    pub fn exact_actions(&self) -> Vec<Action> {
        references::actions(self).collect()
    }

    /// Whether the test asks for requests of its own, which a person at a page would not send.
    pub fn speaks_of_http(&self) -> bool {
        HTTP_WORDS.is_match(&self.wording())
    }
}

/// In a test that sends nothing, "the response shows …" is prose about the page, such as a chat's answer.
pub fn keep_responses_for_requests(test: &mut Test) {
    let sends = |action: Action| matches!(action.innermost(), Action::Probe(Probe::Send { .. }));
    if references::actions(test).any(sends) {
        return;
    }
    for validation in &mut test.validations {
        validation.check.take_if(
            |check| matches!(check.untimed(), Check::Probe(check) if check.is_about_a_response()),
        );
    }
}

pub fn needs_no_entry_url(test: &Test) -> bool {
    let actions = test.exact_actions();
    let has_prose = test
        .passages()
        .any(|passage| matches!(passage.content, Content::Prose(_)));
    let uses_probes = actions.iter().any(|action| !action.resources().is_empty())
        || (has_prose && (test.speaks_of_http() || LISTED_WORDS.is_match(&test.wording())));
    uses_probes && !actions.iter().any(Action::needs_a_page)
}

#[cfg(test)]
mod tests {
    use crate::spec::{Document, SpecError, Test, read_test};

    fn read(head: &str, step: &str) -> Result<Test, SpecError> {
        let text = format!(
            "{head}\nInstructions:\n- {step}\n\nValidations:\n1. the response shows \"Hi\"\n"
        );
        let document = Document {
            file: "a.md".into(),
            text,
        };
        read_test(&document, &|_| Err(String::new())).map(Option::unwrap)
    }

    #[test]
    fn a_response_is_a_probes_only_where_the_test_sends_a_request() {
        assert!(
            read("Entry URL: /", "Greet the assistant.")
                .unwrap()
                .validations[0]
                .check
                .is_none()
        );
        assert!(!read("", r#"send GET to "/""#).unwrap().needs_model());
    }

    #[test]
    fn only_a_test_of_probes_may_lack_an_entry_url() {
        assert!(read("", "Send GET to /health").is_ok());
        for step in [
            "Greet the assistant.",
            "reload",
            r#"send GET to "/" with the browser's cookies"#,
        ] {
            assert!(
                read("", step)
                    .unwrap_err()
                    .to_string()
                    .contains("no entry URL"),
                "{step}"
            );
        }
    }
}
