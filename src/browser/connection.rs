//! Commands out, replies and events in. Events are handled in the order they came, before any later reply.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use async_tungstenite::tungstenite::Message;
use chromiumoxide::Command;
use futures::StreamExt;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::remote::Socket;
use super::{BrowserError, Result};
use crate::basics::{lock, pattern};

/// Gets each event's name and parameters.
pub type Listener = Arc<dyn Fn(&str, &Value) + Send + Sync>;

/// The session of the browser itself.
pub const ROOT: &str = "";
/// Told to every listener when the connection ends.
pub const DISCONNECTED: &str = "disconnected";

#[derive(Clone)]
pub struct Connection {
    outgoing: mpsc::UnboundedSender<Outgoing>,
    routes: Arc<Mutex<Routes>>,
    /// The browser may be on another machine, with other files.
    pub is_remote: bool,
}

struct Outgoing {
    id: u64,
    session: String,
    method: Cow<'static, str>,
    params: Value,
}

impl Outgoing {
    fn into_json(self) -> String {
        let mut message = json!({ "id": self.id, "method": self.method });
        message["params"] = self.params;
        if self.session != ROOT {
            message["sessionId"] = self.session.into();
        }
        message.to_string()
    }
}

#[derive(Default)]
struct Routes {
    last_id: u64,
    closed: bool,
    waiting: HashMap<u64, (String, oneshot::Sender<Result<Value>>)>,
    listeners: HashMap<String, Listener>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Incoming {
    id: Option<u64>,
    result: Value,
    error: Option<Value>,
    method: String,
    params: Value,
    session_id: String,
}

impl Connection {
    fn new() -> (Self, mpsc::UnboundedReceiver<Outgoing>) {
        let (outgoing, queue) = mpsc::unbounded_channel();
        (
            Self {
                outgoing,
                routes: Arc::default(),
                is_remote: false,
            },
            queue,
        )
    }

    #[cfg(unix)]
    pub fn over_pipe(
        input: tokio::net::unix::pipe::Receiver,
        mut output: tokio::net::unix::pipe::Sender,
    ) -> Self {
        use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

        let (connection, mut queue) = Self::new();
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while queue.recv_many(&mut batch, 256).await > 0 {
                let mut bytes = Vec::new();
                for outgoing in batch.drain(..) {
                    bytes.extend(outgoing.into_json().bytes().chain([0]));
                }
                if output.write_all(&bytes).await.is_err() {
                    break;
                }
            }
        });
        let routes = connection.routes.clone();
        tokio::spawn(async move {
            let mut input = BufReader::with_capacity(1 << 16, input);
            let mut message = Vec::new();
            while input.read_until(0, &mut message).await.is_ok() && message.pop() == Some(0) {
                if let Some(incoming) = parse(&String::from_utf8_lossy(&message)) {
                    deliver(&routes, incoming);
                }
                message.clear();
            }
            disconnect(&routes);
        });
        connection
    }

    pub fn over_socket(socket: Socket) -> Self {
        let (mut output, mut input) = socket.split();
        let (connection, mut queue) = Self::new();
        tokio::spawn(async move {
            while let Some(outgoing) = queue.recv().await {
                if output
                    .send(Message::text(outgoing.into_json()))
                    .await
                    .is_err()
                {
                    break;
                }
            }
        });
        let routes = connection.routes.clone();
        tokio::spawn(async move {
            while let Some(Ok(message)) = input.next().await {
                if let Message::Text(text) = message
                    && let Some(incoming) = parse(&text)
                {
                    deliver(&routes, incoming);
                }
            }
            disconnect(&routes);
        });
        connection
    }

    pub fn remote(self) -> Self {
        Self {
            is_remote: true,
            ..self
        }
    }

    /// Queues the command at once, so commands keep their order whether or not their replies are awaited.
    pub fn send<C: Command>(
        &self,
        session: &str,
        command: C,
    ) -> impl Future<Output = Result<Value>> + use<C> {
        let (reply, replied) = oneshot::channel();
        let mut routes = lock(&self.routes);
        if !routes.closed {
            routes.last_id += 1;
            let id = routes.last_id;
            routes.waiting.insert(id, (session.to_owned(), reply));
            let params = serde_json::to_value(&command).unwrap_or_default();
            let method = command.identifier();
            tracing::trace!(id, %method, "send");
            let _ = self.outgoing.send(Outgoing {
                id,
                session: session.to_owned(),
                method,
                params,
            });
        }
        async move { replied.await.unwrap_or(Err(BrowserError::Closed)) }
    }

    /// Sends a command whose reply does not matter.
    pub fn tell<C: Command>(&self, session: &str, command: C) {
        drop(self.send(session, command));
    }

    pub fn listen(&self, session: &str, listener: Listener) {
        lock(&self.routes)
            .listeners
            .insert(session.to_owned(), listener);
    }

    /// Drops a session that has ended, whose commands will never be answered.
    pub fn forget(&self, session: &str) {
        let mut routes = lock(&self.routes);
        let listener = routes.listeners.remove(session);
        for (_, (_, reply)) in routes.waiting.extract_if(|_, (owner, _)| owner == session) {
            let _ = reply.send(Err(BrowserError::Gone));
        }
        drop(routes);
        drop(listener);
    }

    /// Ends every wait for a reply, as if the browser had closed.
    pub fn give_up(&self) {
        disconnect(&self.routes);
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.routes).closed
    }
}

fn deliver(routes: &Mutex<Routes>, incoming: Incoming) {
    tracing::trace!(id = incoming.id, method = incoming.method, error = ?incoming.error, "receive");
    if let Some(id) = incoming.id {
        if let Some((_, reply)) = lock(routes).waiting.remove(&id) {
            let _ = reply.send(
                incoming
                    .error
                    .map_or(Ok(incoming.result), |error| Err(refusal(&error))),
            );
        }
        return;
    }
    let listener = lock(routes).listeners.get(&incoming.session_id).cloned();
    if let Some(listener) = listener {
        listener(&incoming.method, &incoming.params);
    }
}

fn refusal(error: &Value) -> BrowserError {
    const WENT_AWAY: [&str; 8] = [
        "context",
        "navigated or closed",
        "No frame",
        "given id",
        "Session with",
        "Not attached",
        "collected",
        "Target closed",
    ];
    let message = error["message"].as_str().unwrap_or_default();
    if WENT_AWAY
        .iter()
        .any(|sign| message.to_lowercase().contains(&sign.to_lowercase()))
    {
        BrowserError::Gone
    } else {
        BrowserError::Protocol(message.to_owned())
    }
}

fn disconnect(routes: &Mutex<Routes>) {
    let ended = std::mem::replace(
        &mut *lock(routes),
        Routes {
            closed: true,
            ..Routes::default()
        },
    );
    for listener in ended.listeners.values() {
        listener(DISCONNECTED, &Value::Null);
    }
}

fn parse(text: &str) -> Option<Incoming> {
    serde_json::from_str(text)
        .or_else(|_| serde_json::from_str(&mend_surrogates(text)))
        .inspect_err(|error| tracing::warn!(%error, "unreadable message from the browser"))
        .ok()
}

/// Replaces half an emoji, which JavaScript strings allow and JSON readers refuse.
fn mend_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPES: std::sync::LazyLock<regex::Regex> =
        std::sync::LazyLock::new(|| pattern(r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\."));
    ESCAPES.replace_all(json, |escape: &regex::Captures| match escape.get(1) {
        Some(_) => "\u{fffd}".to_owned(),
        None => escape[0].to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_an_emoji_does_not_lose_the_reply() {
        let reply = parse(r#"{"id":1,"result":"a\ud83d b\ud83d\ude00 \\ud83d \ude00"}"#).unwrap();
        assert_eq!(reply.result, "a\u{fffd} b😀 \\ud83d \u{fffd}");
    }
}
