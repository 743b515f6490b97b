//! Asks a language model behind any OpenAI-compatible address. Knows nothing of tests or pages.

mod caching;
mod chat;
mod choose;
mod client;
mod endpoint;
mod error;
mod http;
mod message;
mod ollama;
mod provider;
mod quirks;
mod refusal;
mod responses;
mod schema;
#[cfg(test)]
mod tests;

pub use choose::{Models, choose};
pub use client::Model;
pub use error::ModelError;
pub use message::{Message, Picture, Reply, Tool, ToolCall};
pub use schema::{field, tool};
