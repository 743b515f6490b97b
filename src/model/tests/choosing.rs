//! Which model, address and key the settings lead to. Nothing here sends a request.

use super::*;
use crate::model::endpoint::printable;
use crate::model::provider::PROVIDERS;

/// Each key is the name of its owner.
const KEYS: [(&str, &str); 5] = [
    ("GROQ_API_KEY", "groq"),
    ("OPENAI_API_KEY", "openai"),
    ("ANTHROPIC_API_KEY", "anthropic"),
    ("OPENROUTER_API_KEY", "openrouter"),
    ("PROOFWALK_REFEREE_KEY", "referee"),
];

fn route(model: &Model) -> String {
    let endpoint = model.endpoint();
    let key = endpoint.key.as_deref().unwrap_or("none");
    format!("{} {} {key}", model.name(), printable(&endpoint.base))
}

#[test]
fn there_may_be_no_model() {
    let nothing = settings(None, None);
    for env in [
        &[][..],
        &[("OPENAI_API_KEY", " ")],
        &[("AZURE_OPENAI_API_KEY", KEY)],
    ] {
        assert!(choose_with(&nothing, env).unwrap().is_none());
    }
    let disabled = ModelSettings {
        disabled: true,
        ..settings(Some("openai/x"), None)
    };
    assert!(choose_with(&disabled, &KEYS).unwrap().is_none());
}

#[test]
fn any_one_key_is_enough() {
    for provider in &PROVIDERS {
        let Some(variable) = provider.key_variable else {
            continue;
        };
        let env = [
            (variable, KEY),
            ("AZURE_OPENAI_ENDPOINT", "mine.example.test"),
        ];
        let both = models(&settings(None, None), &env);
        let name = both.actor.name();
        assert!(name.starts_with(&format!("{}/", provider.name)), "{name}");
        assert_eq!(
            both.note,
            Some(format!("Using {name} because {variable} is set"))
        );
        assert_eq!(both.actor.endpoint().key.as_deref(), Some(KEY));
        assert_eq!(route(&both.referee), route(&both.actor));
    }
}

#[test]
fn several_keys_are_taken_in_a_stated_order() {
    let both = models(&settings(None, None), &KEYS);
    assert!(both.actor.name().starts_with("openai/"));
    let order = "OPENAI_API_KEY, ANTHROPIC_API_KEY, OPENROUTER_API_KEY, GROQ_API_KEY";
    assert!(both.note.unwrap().contains(order));
}

#[test]
fn a_name_picks_address_and_key() {
    for (name, expected) in [
        ("OpenAI/x ", "openai/x https://api.openai.com/v1 openai"),
        (
            "claude-x",
            "anthropic/claude-x https://api.anthropic.com/v1 anthropic",
        ),
        (
            "openrouter/openai/x",
            "openrouter/openai/x https://openrouter.ai/api/v1 openrouter",
        ),
        (
            "mistral",
            "mistral/mistral-small-latest https://api.mistral.ai/v1 none",
        ),
        ("ollama/x:8b", "ollama/x:8b http://localhost:11434/v1 none"),
        ("llama.cpp", "llamacpp http://localhost:8080/v1 none"),
        ("vllm/org/x", "vllm/org/x http://localhost:8000/v1 none"),
        ("lm-studio/x", "lmstudio/x http://localhost:1234/v1 none"),
    ] {
        assert_eq!(
            route(&models(&settings(Some(name), None), &KEYS).actor),
            expected
        );
    }
}

#[test]
fn only_a_providers_own_address_gets_its_key() {
    for (name, url, expected) in [
        (
            "openai/x",
            "https://api.openai.com/v1/",
            "openai/x https://api.openai.com/v1 openai",
        ),
        (
            "openai/x",
            "https://openrouter.ai",
            "openrouter/openai/x https://openrouter.ai/api/v1 openrouter",
        ),
        (
            "openai/x",
            "http://api.openai.com/v1",
            "openai/x http://api.openai.com/v1 none",
        ),
        (
            "openai/x",
            "https://api.openai.com.example.test/v1",
            "openai/x https://api.openai.com.example.test/v1 none",
        ),
        (
            "ollama/x",
            "http://gpu.example.test:11434",
            "ollama/x http://gpu.example.test:11434/v1 none",
        ),
    ] {
        assert_eq!(
            route(&models(&settings(Some(name), Some(url)), &KEYS).actor),
            expected
        );
    }
}

#[test]
fn the_referee_stays_with_the_actor_unless_it_names_a_provider() {
    let own = Some("https://own.example.test/v1");
    for (actor, url, referee, expected) in [
        (
            "openai/x",
            None,
            "y",
            "openai/y https://api.openai.com/v1 openai",
        ),
        (
            "openai/x",
            None,
            "claude-y",
            "anthropic/claude-y https://api.anthropic.com/v1 anthropic",
        ),
        (
            "ollama/x",
            None,
            "gpt-oss",
            "ollama/gpt-oss http://localhost:11434/v1 none",
        ),
        (
            "ollama/x",
            own,
            "ollama/y",
            "ollama/y https://own.example.test/v1 referee",
        ),
        (
            "x",
            own,
            "gpt-y",
            "gpt-y https://own.example.test/v1 referee",
        ),
        (
            "x",
            own,
            "groq/y",
            "groq/y https://api.groq.com/openai/v1 groq",
        ),
        (
            "openai/x",
            own,
            "openai/x",
            "openai/x https://own.example.test/v1 none",
        ),
    ] {
        let settings = ModelSettings {
            referee_name: Some(referee.to_owned()),
            ..settings(Some(actor), url)
        };
        assert_eq!(route(&models(&settings, &KEYS).referee), expected);
    }
}

#[test]
fn bad_settings_name_their_fix() {
    for (name, url, advice) in [
        ("opnai/x", None, "one of openai, anthropic"),
        ("azure/x", None, "AZURE_OPENAI_ENDPOINT"),
        ("x", Some("localhost:8080"), "http://"),
        (
            "x",
            Some("https://me:hunter2@own.example.test"),
            "environment variable",
        ),
    ] {
        let error = choose_with(&settings(Some(name), url), &KEYS)
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(advice) && !error.contains("hunter2"),
            "{error}"
        );
    }
}

#[test]
fn loopback_is_known_in_every_spelling() {
    for (host, expected) in [
        ("localhost", true),
        ("model.localhost", true),
        ("127.8.0.1", true),
        ("[::1]", true),
        ("0.0.0.0", true),
        ("localhost.example.test", false),
        ("192.0.2.1", false),
    ] {
        let model = models(&settings(None, Some(&format!("http://{host}/v1"))), &[]).actor;
        assert_eq!(model.endpoint().is_loopback(), expected, "{host}");
    }
}
