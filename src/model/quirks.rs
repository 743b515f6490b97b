//! The ways in which a request can differ from the plainest one, and how a refusal reveals each.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Message, Tool};
use crate::basics::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quirk {
    /// Chat completions refuse tools while the model reasons; the Responses API does not.
    ResponsesApi,
    /// The same model behind a gateway without that API: tools work only with reasoning off.
    NoReasoning,
    NoForcedTool,
    /// Zero for a model that reads only text.
    AtMostPictures(usize),
    NoUserAfterTool,
    ShortCallIds,
    /// The server refuses fields that it wrote itself.
    NoEcho,
    PlainSchemas,
    /// Calls in the history need a thought signature.
    SignedCalls,
    /// Nothing is cached unless it is marked.
    CacheMarks,
    /// The cache ends at the newest message, unless other ends are marked in OpenAI's way.
    CacheBreakpoints,
    NoCacheMarks,
    /// The account must cover the longest reply that is allowed, in tokens.
    AtMostOutput(u64),
}

impl Quirk {
    /// The quirk that a refusal, in lower case, points to.
    pub fn named_in(text: &str) -> Option<Self> {
        let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
        let unsupported = has(&[
            "not support",
            "n't support",
            "unsupported",
            "only supported",
            "not permitted",
            "not allowed",
            "unknown",
            "unrecognized",
            "no endpoints",
            "not a multimodal",
            "not enabled",
        ]);
        if let Some(limit) = picture_limit(text) {
            Some(Self::AtMostPictures(limit))
        } else if has(&["prompt_cache_", "cache_control"]) {
            Some(Self::NoCacheMarks)
        } else if has(&["thinking"]) && has(&["different conversation", "invalid `signature`"]) {
            // Claude's thinking is bound to the page that it saw, which is not sent again.
            Some(Self::NoEcho)
        } else if has(&["reasoning_effort", "v1/responses", "responses api"]) {
            Some(Self::ResponsesApi)
        } else if has(&["tool_choice", "tool choice"]) {
            Some(Self::NoForcedTool)
        } else if has(&["role 'user' after role 'tool'", "roles must alternate"]) {
            Some(Self::NoUserAfterTool)
        } else if has(&["tool call id"]) && has(&["length of 9", "length 9"]) {
            Some(Self::ShortCallIds)
        } else if has(&["thought_signature", "thought signature"]) {
            Some(Self::SignedCalls)
        } else if has(&["additionalproperties", "$schema"]) && unsupported {
            Some(Self::PlainSchemas)
        } else if has(&[
            "reasoning",
            "annotations",
            "extra_content",
            "provider_specific",
        ]) && unsupported
        {
            Some(Self::NoEcho)
        } else if has(&["content must be a string"])
            || has(&["image", "vision", "multimodal"])
                && unsupported
                // One bad picture must not blind the model for the rest of the run.
                && !has(&["image format", "unsupported image.", "size", "dimension"])
        {
            Some(Self::AtMostPictures(0))
        } else {
            None
        }
    }
}

fn picture_limit(text: &str) -> Option<usize> {
    static LIMIT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?:at most|up to|maximum of) (\d+) image|number of images\D+(\d+)")
    });
    let stated = LIMIT
        .captures(text)
        .and_then(|found| found.get(1).or(found.get(2))?.as_str().parse().ok());
    stated.or_else(|| text.contains("too many images").then_some(1))
}

#[derive(Clone, Debug, Default)]
pub struct Quirks(pub BTreeSet<Quirk>);

impl Quirks {
    pub fn has(&self, quirk: Quirk) -> bool {
        self.0.contains(&quirk)
    }

    pub fn uses_responses(&self) -> bool {
        self.has(Quirk::ResponsesApi) && !self.has(Quirk::NoReasoning)
    }

    pub fn picture_limit(&self) -> usize {
        let limits = self.0.iter().filter_map(|quirk| match quirk {
            Quirk::AtMostPictures(limit) => Some(*limit),
            _ => None,
        });
        limits.min().unwrap_or(usize::MAX)
    }

    pub fn output_limit(&self) -> Option<u64> {
        let limits = self.0.iter().filter_map(|quirk| match quirk {
            Quirk::AtMostOutput(limit) => Some(*limit),
            _ => None,
        });
        limits.min()
    }

    /// Adds a quirk. False if that changes nothing, so that asking again would be of no use.
    pub fn learn(&mut self, quirk: Quirk) -> bool {
        match quirk {
            Quirk::AtMostPictures(limit) if limit >= self.picture_limit() => false,
            _ => self.0.insert(quirk),
        }
    }

    /// Keeps the newest pictures that the model takes, and tells it of those it cannot see.
    pub fn fit_pictures(&self, messages: &[Message]) -> Vec<Message> {
        let mut room = self.picture_limit();
        let mut messages = messages.to_vec();
        for message in messages.iter_mut().rev() {
            if let Message::User { text, pictures } = message {
                let surplus = pictures.len().saturating_sub(room);
                if surplus > 0 {
                    pictures.drain(..surplus);
                    *text += &format!("\n\n[Pictures left out, which you cannot see: {surplus}]");
                }
                room -= pictures.len();
            }
        }
        messages
    }

    pub fn schema_of(&self, tool: &Tool) -> Value {
        let mut schema = tool.parameters.clone();
        if self.has(Quirk::PlainSchemas) {
            make_plain(&mut schema);
        }
        schema
    }
}

fn make_plain(schema: &mut Value) {
    match schema {
        Value::Object(fields) => {
            fields.retain(|name, _| !matches!(name.as_str(), "$schema" | "additionalProperties"));
            fields.values_mut().for_each(make_plain);
        }
        Value::Array(items) => items.iter_mut().for_each(make_plain),
        _ => {}
    }
}
