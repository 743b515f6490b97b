//! One model: asks it, adapts a request that it refuses, and remembers what worked.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::endpoint::{Endpoint, printable};
use super::http::{self, Failure};
use super::quirks::{Quirk, Quirks};
use super::refusal::{Kind, Refusal};
use super::{Message, ModelError, Reply, Tool, caching, chat, ollama, responses};
use crate::basics::lock;

/// Clones share their connections and what they have learned.
#[derive(Clone)]
pub struct Model(Arc<Shared>);

struct Shared {
    name: String,
    /// Name and address: how errors speak of this model, and how it knows its own replies.
    label: String,
    name_on_server: Option<String>,
    endpoint: Endpoint,
    timeout: Duration,
    quirks: Mutex<Quirks>,
    /// Made by the first request: loading certificates is slow, and replays never ask.
    client: OnceLock<Result<Client<OpenAIConfig>, ModelError>>,
    /// In tokens, of a server that would cut a longer prompt in silence.
    context: OnceCell<Option<u64>>,
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.0.label).finish()
    }
}

impl Model {
    pub(super) fn new(
        endpoint: Endpoint,
        name_on_server: Option<String>,
        timeout: Duration,
    ) -> Self {
        let model = name_on_server.as_deref();
        let name = match (endpoint.provider, model) {
            (Some(provider), Some(model)) => format!("{}/{model}", provider.name),
            (Some(provider), None) => provider.name.to_owned(),
            (None, model) => model.unwrap_or("default").to_owned(),
        };
        let quirks = endpoint
            .provider
            .into_iter()
            .flat_map(|provider| provider.quirks_of(model));
        Self(Arc::new(Shared {
            label: format!("\"{name}\" at {}", printable(&endpoint.base)),
            name,
            quirks: Mutex::new(Quirks(quirks.collect())),
            name_on_server,
            endpoint,
            timeout,
            client: OnceLock::new(),
            context: OnceCell::new(),
        }))
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// True until the model has refused a picture, so read it after `ask`, not before.
    pub fn sees_pictures(&self) -> bool {
        self.quirks().picture_limit() > 0
    }

    /// With tools, a call is demanded where the provider allows that. A reply may still have none.
    pub async fn ask(&self, messages: &[Message], tools: &[Tool]) -> Result<Reply, ModelError> {
        let client = self.0.client.get_or_init(|| self.connect());
        let client = client.as_ref().map_err(ModelError::clone)?;
        let mut quirks = self.quirks().clone();
        loop {
            let request = self.request(messages, tools, &quirks);
            let failure = match self.send(client, &request, &quirks).await {
                Ok(reply) => {
                    // Only now, so that a wrong guess is not kept.
                    self.quirks().0.extend(quirks.0);
                    self.ensure_it_read_all(&reply).await?;
                    return Ok(reply);
                }
                Err(failure) => failure,
            };
            match remedy(&failure, &quirks) {
                Some(quirk)
                    if quirks.learn(quirk) && self.request(messages, tools, &quirks) != request =>
                {
                    tracing::debug!(model = self.name(), ?quirk, "adapting the request");
                }
                _ => return Err(self.explain(failure)),
            }
        }
    }

    /// Asked after a reply, since Ollama knows a model's context only once it is loaded.
    async fn ensure_it_read_all(&self, reply: &Reply) -> Result<(), ModelError> {
        let Shared {
            endpoint,
            name_on_server,
            context,
            label,
            ..
        } = &*self.0;
        if !endpoint
            .provider
            .is_some_and(|provider| provider.cuts_prompts)
        {
            return Ok(());
        }
        let name = name_on_server.as_deref().unwrap_or_default();
        match *context
            .get_or_init(|| ollama::context_length(endpoint, name))
            .await
        {
            Some(tokens) if tokens < ollama::LEAST_CONTEXT => Err(ModelError::SmallContext {
                model: format!("The model {label}"),
                tokens,
            }),
            // It counts only what it kept, so a prompt that was cut looks nearly full.
            Some(tokens) if reply.tokens.input > tokens / 10 * 9 => {
                Err(ModelError::ContextOverflow(format!(
                    "{} of its {tokens} tokens are in use",
                    reply.tokens.input
                )))
            }
            _ => Ok(()),
        }
    }

    #[cfg(test)]
    pub(super) fn endpoint(&self) -> &Endpoint {
        &self.0.endpoint
    }

    fn quirks(&self) -> MutexGuard<'_, Quirks> {
        lock(&self.0.quirks)
    }

    fn connect(&self) -> Result<Client<OpenAIConfig>, ModelError> {
        let endpoint = &self.0.endpoint;
        if endpoint.missing_key {
            return Err(ModelError::MissingVariable {
                model: format!("The model {}", self.name()),
                variable: endpoint.key_variable,
            });
        }
        http::connect(endpoint, endpoint.headers()?, self.0.timeout)
            .map_err(|failure| self.explain(failure))
    }

    fn request(&self, messages: &[Message], tools: &[Tool], quirks: &Quirks) -> Value {
        let write = if quirks.uses_responses() {
            responses::request
        } else {
            chat::request
        };
        let mut request = write(&self.0.label, &quirks.fit_pictures(messages), tools, quirks);
        if let Some(name) = &self.0.name_on_server {
            request["model"] = json!(name);
        }
        if !tools.is_empty() && !quirks.has(Quirk::NoForcedTool) {
            request["tool_choice"] = json!("required");
        }
        caching::mark(&mut request, quirks);
        request
    }

    async fn send(
        &self,
        client: &Client<OpenAIConfig>,
        request: &Value,
        quirks: &Quirks,
    ) -> Result<Reply, Failure> {
        let body: Value;
        let reply = if quirks.uses_responses() {
            body = client.responses().create_byot(request).await?;
            responses::reply(&self.0.label, &body)
        } else {
            body = client.chat().create_byot(request).await?;
            chat::reply(&self.0.label, &body)
        };
        reply.ok_or_else(|| Failure::NotAModel(body.to_string()))
    }

    fn explain(&self, failure: Failure) -> ModelError {
        let model = format!("The model {}", self.0.label);
        let quote = |text: String| self.0.endpoint.quote(&text);
        let Refusal { kind, said, wait } = match failure {
            Failure::Refused(refusal) => refusal,
            Failure::TimedOut => {
                return ModelError::TimedOut {
                    model,
                    seconds: self.0.timeout.as_secs_f64(),
                };
            }
            Failure::Unreachable(why) => {
                return ModelError::Unreachable {
                    model,
                    why: quote(why),
                };
            }
            Failure::Redirected(to) => {
                return ModelError::Redirected {
                    model,
                    to: quote(to),
                };
            }
            Failure::NotAModel(said) => {
                return ModelError::NotAModel {
                    model,
                    said: quote(said),
                };
            }
        };
        let said = quote(said);
        match kind {
            Kind::Overflow => ModelError::ContextOverflow(said),
            Kind::Key => ModelError::KeyRefused {
                model,
                variable: self.0.endpoint.key_variable,
                said,
            },
            Kind::RateLimited => {
                let minutes = wait.unwrap_or_default().as_secs().div_ceil(60);
                let wait = if minutes > 1 {
                    format!("{minutes} minutes")
                } else {
                    "a minute".to_owned()
                };
                ModelError::RateLimited { model, wait, said }
            }
            Kind::DailyQuota => ModelError::DailyQuota { model, said },
            Kind::CutShort => ModelError::CutShort { model, said },
            Kind::NoCredit => ModelError::NoCredit { model, said },
            Kind::Unavailable => ModelError::Unavailable { model, said },
            Kind::BrokenToolCall => ModelError::BrokenToolCalls { model, said },
            Kind::NotFound => ModelError::NotFound { model, said },
            Kind::NoTools => ModelError::NoTools { model, said },
            Kind::Filtered => ModelError::Filtered { model, said },
            Kind::Quirk(_) | Kind::Other => ModelError::Refused { model, said },
        }
    }
}

fn remedy(failure: &Failure, quirks: &Quirks) -> Option<Quirk> {
    let Failure::Refused(refusal) = failure else {
        return None;
    };
    match refusal.kind {
        Kind::NotFound | Kind::Quirk(Quirk::ResponsesApi) if quirks.uses_responses() => {
            Some(Quirk::NoReasoning)
        }
        Kind::Quirk(quirk) => Some(quirk),
        _ => refusal.output_that_fits().map(Quirk::AtMostOutput),
    }
}
