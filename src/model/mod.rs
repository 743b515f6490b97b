//! Asks a language model behind any OpenAI-compatible address. Knows nothing of tests or pages.

mod caching;
mod chat;
mod choose;
mod client;
mod endpoint;
mod error;
mod http;
mod message;
mod offers;
mod ollama;
mod provider;
mod quirks;
mod refusal;
mod responses;
mod saved;
mod schema;
#[cfg(test)]
mod tests;

pub use choose::Models;
pub use client::Model;
pub use error::ModelError;
pub use message::{Message, Picture, Reply, Tool, ToolCall};
pub use offers::{LocalServer, ProviderOffer, local_servers, provider_offers};
pub use saved::{Connection, choose};
pub use schema::{field, tool};
