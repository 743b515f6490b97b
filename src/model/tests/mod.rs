//! Tests against a local server that plays each provider. None contacts a real one.

mod adapting;
mod choosing;
mod failures;
mod formats;
mod keys;
mod limits;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use url::Url;

use super::endpoint::Endpoint;
use super::provider::Provider;
use super::{Message, Model, ModelError, Models, Picture, Reply, Tool, choose};
use crate::config::ModelSettings;

const KEY: &str = "sk-made-up-0123456789abcdefghij";
const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
struct Seen {
    uri: Uri,
    headers: HeaderMap,
    body: Value,
}

struct Script {
    answers: Mutex<std::vec::IntoIter<Response>>,
    seen: Mutex<Vec<Seen>>,
}

struct Mock {
    url: Url,
    script: Arc<Script>,
}

impl Mock {
    /// Gives these answers in order, then a tool call to every further request.
    async fn start(answers: impl IntoIterator<Item = Response>) -> Self {
        async fn handle(
            State(script): State<Arc<Script>>,
            uri: Uri,
            headers: HeaderMap,
            body: String,
        ) -> Response {
            let body = serde_json::from_str(&body).unwrap_or_default();
            script
                .seen
                .lock()
                .unwrap()
                .push(Seen { uri, headers, body });
            script.answers.lock().unwrap().next().unwrap_or_else(click)
        }
        let script = Arc::new(Script {
            answers: Mutex::new(Vec::from_iter(answers).into_iter()),
            seen: Mutex::default(),
        });
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap())
            .parse()
            .unwrap();
        let app = Router::new()
            .fallback(handle)
            .with_state(Arc::clone(&script));
        tokio::spawn(async { axum::serve(listener, app).await });
        Self { url, script }
    }

    fn seen(&self) -> Vec<Seen> {
        self.script.seen.lock().unwrap().clone()
    }

    fn bodies(&self) -> Vec<Value> {
        self.seen().into_iter().map(|seen| seen.body).collect()
    }

    fn settings(&self) -> ModelSettings {
        settings(Some("some-model"), Some(self.url.as_str()))
    }

    /// As a user gets it from `--model-url`.
    fn model(&self) -> Model {
        models(&self.settings(), &[("PROOFWALK_MODEL_KEY", KEY)]).actor
    }

    /// As a user gets it from `--model PROVIDER/NAME`, moved to this server.
    fn playing(&self, name: &str) -> Model {
        let (provider, model) = Provider::split(name).unwrap();
        let env = [
            (provider.key_variable.unwrap(), KEY),
            ("ANTHROPIC_WORKSPACE_ID", "made-up-workspace"),
        ];
        let endpoint = Endpoint {
            base: self.url.clone(),
            ..models(&settings(Some(name), None), &env)
                .actor
                .endpoint()
                .clone()
        };
        Model::new(endpoint, model.map(str::to_owned), TIMEOUT)
    }
}

fn settings(name: Option<&str>, url: Option<&str>) -> ModelSettings {
    ModelSettings {
        disabled: false,
        name: name.map(str::to_owned),
        url: url.map(|url| url.parse().unwrap()),
        referee_name: None,
        referee_url: None,
        timeout: TIMEOUT,
        input_price: None,
        cached_price: None,
        output_price: None,
    }
}

fn choose_with(
    settings: &ModelSettings,
    env: &[(&str, &str)],
) -> Result<Option<Models>, ModelError> {
    choose(settings, &|wanted| {
        let (_, value) = env.iter().find(|(name, _)| *name == wanted)?;
        Some((*value).to_owned())
    })
}

fn models(settings: &ModelSettings, env: &[(&str, &str)]) -> Models {
    choose_with(settings, env).unwrap().unwrap()
}

/// Carries a wait of zero, so that retries take no time.
fn answer(status: u16, body: Value) -> Response {
    (
        StatusCode::from_u16(status).unwrap(),
        [("retry-after-ms", "0")],
        Json(body),
    )
        .into_response()
}

fn refusal(status: u16, message: &str) -> Response {
    answer(status, json!({"error": {"message": message}}))
}

fn completion(message: Value) -> Response {
    answer(
        200,
        json!({"choices": [{"message": message, "finish_reason": "stop"}]}),
    )
}

fn call(id: &str, arguments: impl Into<Value>) -> Value {
    json!({"id": id, "type": "function", "function": {"name": "click", "arguments": arguments.into()}})
}

fn click() -> Response {
    completion(
        json!({"role": "assistant", "content": null, "tool_calls": [call("call_0001_long", r#"{"ref":"e1"}"#)]}),
    )
}

fn tools() -> [Tool; 1] {
    [Tool {
        name: "click",
        description: "Clicks an element.".to_owned(),
        parameters: json!({"type": "object", "properties": {"ref": {"type": "string"}}, "additionalProperties": false}),
    }]
}

/// Each picture is one byte: its number.
fn page(pictures: u8) -> Message {
    Message::User {
        text: "The page.".to_owned(),
        pictures: (0..pictures)
            .map(|number| Picture(Arc::from([number])))
            .collect(),
    }
}

fn opening() -> Vec<Message> {
    vec![Message::System("You test apps.".to_owned()), page(1)]
}

fn after(reply: &Reply) -> Vec<Message> {
    let results = reply.calls.iter().map(|call| Message::ToolResult {
        call_id: call.id.clone(),
        text: "Clicked.".to_owned(),
    });
    let mut messages = opening();
    messages.push(Message::Assistant(reply.clone()));
    messages.extend(results);
    messages.push(page(1));
    messages
}

async fn ask(model: &Model) -> Result<Reply, ModelError> {
    model.ask(&opening(), &tools()).await
}

/// Asks, answers the calls, and asks again. Returns the first reply.
async fn two_turns(model: &Model) -> Reply {
    let reply = ask(model).await.unwrap();
    model.ask(&after(&reply), &tools()).await.unwrap();
    reply
}

fn pictures_in(body: &Value) -> usize {
    body.to_string().matches("data:image/jpeg").count()
}
