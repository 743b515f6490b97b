//! Marks the parts of a request that the next one will begin with, for providers that cache nothing else.

use serde_json::{Value, json};

use super::quirks::{Quirk, Quirks};

/// In either format. The newest message holds a page that is sent only once, and is never marked.
pub fn mark(request: &mut Value, quirks: &Quirks) {
    let (name, mark) = if quirks.has(Quirk::NoCacheMarks) {
        return;
    } else if quirks.has(Quirk::CacheMarks) {
        ("cache_control", json!({"type": "ephemeral"}))
    } else if quirks.has(Quirk::CacheBreakpoints) {
        // Otherwise the newest message is written to the cache too, at a surcharge.
        request["prompt_cache_options"] = json!({"mode": "explicit"});
        ("prompt_cache_breakpoint", json!({"mode": "explicit"}))
    } else {
        return;
    };
    let (list, text_type) = match quirks.uses_responses() {
        true => ("input", "input_text"),
        false => ("messages", "text"),
    };
    let Some(messages) = request[list].as_array_mut() else {
        return;
    };
    for place in lasting_ends(messages) {
        let field = match messages[place].get("output") {
            Some(_) => "output",
            None => "content",
        };
        let content = &mut messages[place][field];
        if content.as_str().is_some_and(|text| !text.is_empty()) {
            *content = json!([{"type": text_type, "text": content.take()}]);
        }
        if let Some(part) = content.get_mut(0).filter(|part| part["type"] == text_type) {
            part[name] = mark.clone();
        }
    }
}

/// At most four: the end of what all tests share, of this test's opening, of the last request and of this one.
/// The last request's is marked again, since OpenAI reads its cache only at a mark.
fn lasting_ends(messages: &[Value]) -> Vec<usize> {
    let places_of = |role: &str| -> Vec<usize> {
        let places = 0..messages.len();
        places.filter(|at| messages[*at]["role"] == role).collect()
    };
    let is_a_result = |at: &usize| {
        messages[*at]["role"] == "tool" || messages[*at]["type"] == "function_call_output"
    };
    let users = places_of("user");
    let before_newest = users
        .iter()
        .rev()
        .take(2)
        .filter_map(|at| at.checked_sub(1));
    let opening = users.first().copied().filter(|at| at + 1 < messages.len());
    let system = places_of("system").first().copied();
    let shared = system.into_iter().chain(opening);
    shared.chain(before_newest.filter(is_a_result)).collect()
}
