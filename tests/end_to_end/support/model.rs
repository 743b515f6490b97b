use std::sync::{Arc, Mutex};

use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};

use super::Server;

/// An OpenAI-compatible endpoint that gives these replies in order, and then the last one for ever.
///
/// A reply is a `call`, a list of them, or a string of plain words. `<Save>` in an argument becomes the
/// reference of the newest page's first line that holds `Save`.
pub struct ScriptedModel {
    pub url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    _server: Server,
}

/// Arguments that are a string are sent as they are, valid JSON or not.
pub fn call(tool: &str, arguments: Value) -> Value {
    json!({ "name": tool, "arguments": arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned) })
}

pub fn act(steps: &[&str]) -> Value {
    call("act", json!({ "steps": steps }))
}

impl ScriptedModel {
    pub fn new(replies: Vec<Value>) -> Self {
        Self::answering(move |_, turn| replies.get(turn).or(replies.last()).unwrap().clone())
    }

    /// Works each reply out from the request's text and the turn, counted from 0.
    pub fn answering(reply: impl Fn(&str, usize) -> Value + Clone + Send + Sync + 'static) -> Self {
        let requests = Arc::<Mutex<Vec<Value>>>::default();
        let heard = requests.clone();
        let answer = move |Json(request): Json<Value>| async move {
            let mut heard = heard.lock().unwrap();
            let messages = request["messages"].as_array().unwrap();
            let text: String = messages.iter().map(text_of).collect();
            let message = message(&reply(&text, heard.len()), &request, heard.len());
            heard.push(request);
            Json(
                json!({ "choices": [{ "message": message }], "usage": { "prompt_tokens": 100, "completion_tokens": 10 } }),
            )
        };
        let server = Server::new(Router::new().route("/v1/chat/completions", post(answer)));
        Self {
            url: format!("{}/v1", server.url),
            requests,
            _server: server,
        }
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }

    /// The text of its last request.
    pub fn last_heard(&self) -> String {
        let request = self.requests().pop().unwrap();
        let messages = request["messages"].as_array().unwrap();
        messages.iter().map(text_of).collect::<Vec<_>>().join("\n")
    }

    /// All the text that it has been sent.
    pub fn heard(&self) -> String {
        let requests = self.requests();
        requests
            .iter()
            .flat_map(|request| request["messages"].as_array().unwrap())
            .map(text_of)
            .collect::<Vec<_>>()
            .join("\n")
    }
}

fn text_of(message: &Value) -> String {
    match &message["content"] {
        Value::Array(parts) => parts
            .iter()
            .filter_map(|part| part["text"].as_str())
            .collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    }
}

fn message(reply: &Value, request: &Value, turn: usize) -> Value {
    let calls = match reply {
        Value::String(words) => return json!({ "role": "assistant", "content": words }),
        Value::Array(calls) => calls.clone(),
        call => vec![call.clone()],
    };
    let newest = text_of(request["messages"].as_array().unwrap().last().unwrap());
    let page = newest.split_once("<page>").map_or("", |(_, page)| page);
    let reference = |wanted: &regex::Captures| {
        let line = page
            .lines()
            .map(str::trim)
            .find(|line| line.starts_with('e') && line.contains(&wanted[1]));
        let before = line.and_then(|line| line.split(&wanted[1]).next());
        let found = before.and_then(|before| {
            regex::Regex::new(r"\be\d+\b")
                .unwrap()
                .find_iter(before)
                .last()
        });
        found.map_or_else(|| wanted[0].to_owned(), |found| found.as_str().to_owned())
    };
    let calls = calls.into_iter().enumerate().map(|(index, mut call)| {
        call["arguments"] = regex::Regex::new("<([^<>]+)>")
            .unwrap()
            .replace_all(call["arguments"].as_str().unwrap(), reference)
            .into();
        json!({ "id": format!("call{turn}x{index}"), "type": "function", "function": call })
    });
    json!({ "role": "assistant", "content": null, "tool_calls": calls.collect::<Vec<_>>() })
}
