//! What a person can pick from: the providers, and the servers that answer on this machine.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use super::provider::{Address, PROVIDERS};

/// Replaces the addresses at which Ollama and LM Studio are looked for.
const ADDRESSES_VARIABLE: &str = "PROOFWALK_LOCAL_MODEL_URLS";
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Serialize)]
pub struct ProviderOffer {
    pub name: &'static str,
    pub needs_key: bool,
    default_model: Option<&'static str>,
}

#[derive(Serialize)]
pub struct LocalServer {
    /// Missing where it is not at a provider's usual address.
    provider: Option<&'static str>,
    address: String,
    models: Vec<String>,
}

/// Those whose address is the same for everyone.
pub fn provider_offers() -> Vec<ProviderOffer> {
    let fixed = PROVIDERS
        .iter()
        .filter(|provider| matches!(provider.address, Address::Fixed(_)));
    let offers = fixed.map(|provider| ProviderOffer {
        name: provider.name,
        needs_key: !provider.is_local(),
        default_model: provider.default_model,
    });
    offers.collect()
}

/// The other local servers' usual ports are also those of many apps, so they are not asked.
pub async fn local_servers() -> Vec<LocalServer> {
    let usual = || {
        let known = PROVIDERS
            .iter()
            .filter(|provider| ["ollama", "lmstudio"].contains(&provider.name));
        let addresses = known.filter_map(|provider| match provider.address {
            Address::Fixed(address) => Some((Some(provider.name), address.to_owned())),
            Address::PerAccount { .. } => None,
        });
        addresses.collect()
    };
    let places: Vec<(Option<&'static str>, String)> = match std::env::var(ADDRESSES_VARIABLE) {
        Ok(given) => given
            .split_whitespace()
            .map(|address| (None, address.to_owned()))
            .collect(),
        Err(_) => usual(),
    };
    let asked = places
        .into_iter()
        .map(|(provider, address)| ask(provider, address));
    let answers = futures::future::join_all(asked).await;
    answers.into_iter().flatten().collect()
}

async fn ask(provider: Option<&'static str>, address: String) -> Option<LocalServer> {
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]);
    let client = client.timeout(PATIENCE).build().ok()?;
    let request = client.get(format!("{}/models", address.trim_end_matches('/')));
    let listing: Value = request.send().await.ok()?.json().await.ok()?;
    let names = listing["data"]
        .as_array()?
        .iter()
        .filter_map(|model| model["id"].as_str());
    Some(LocalServer {
        provider,
        address,
        models: names.map(str::to_owned).collect(),
    })
}
