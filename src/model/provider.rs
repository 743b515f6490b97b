//! The providers known by name: address, key variable, default model and known quirks.

use super::quirks::Quirk;

pub struct Provider {
    pub name: &'static str,
    pub address: Address,
    /// `None` for a server on the user's own machine.
    pub key_variable: Option<&'static str>,
    /// `None` leaves the choice to the server.
    pub default_model: Option<&'static str>,
    /// How the names of this provider's own models begin.
    pub families: &'static [&'static str],
    pub quirks: &'static [Quirk],
    /// A header, and the variable that holds its value if the account needs it.
    pub account_header: Option<(&'static str, &'static str)>,
    /// It drops what does not fit its context, with no error.
    pub cuts_prompts: bool,
}

pub enum Address {
    Fixed(&'static str),
    /// Each customer has their own host, given in `variable`.
    PerAccount {
        variable: &'static str,
        path: &'static str,
    },
}

const fn local(name: &'static str, address: &'static str) -> Provider {
    Provider {
        name,
        address: Address::Fixed(address),
        key_variable: None,
        default_model: None,
        families: &[],
        quirks: &[],
        account_header: None,
        cuts_prompts: false,
    }
}

const fn hosted(
    name: &'static str,
    address: &'static str,
    key_variable: &'static str,
    default_model: &'static str,
) -> Provider {
    Provider {
        key_variable: Some(key_variable),
        default_model: Some(default_model),
        ..local(name, address)
    }
}

/// In the order in which their keys are looked for.
pub static PROVIDERS: [Provider; 12] = [
    Provider {
        families: &["gpt-", "o1", "o3", "o4"],
        ..hosted(
            "openai",
            "https://api.openai.com/v1",
            "OPENAI_API_KEY",
            "gpt-6-luna",
        )
    },
    Provider {
        families: &["claude-"],
        account_header: Some(("anthropic-workspace-id", "ANTHROPIC_WORKSPACE_ID")),
        ..hosted(
            "anthropic",
            "https://api.anthropic.com/v1",
            "ANTHROPIC_API_KEY",
            "claude-sonnet-5-5",
        )
    },
    Provider {
        families: &["gemini-"],
        quirks: &[Quirk::SignedCalls, Quirk::PlainSchemas],
        ..hosted(
            "gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "GEMINI_API_KEY",
            "gemini-3.8-flash",
        )
    },
    Provider {
        // Without a limit it holds 65,536 tokens against the balance.
        quirks: &[Quirk::AtMostOutput(16_384)],
        ..hosted(
            "openrouter",
            "https://openrouter.ai/api/v1",
            "OPENROUTER_API_KEY",
            "openai/gpt-6-luna",
        )
    },
    Provider {
        name: "azure",
        address: Address::PerAccount {
            variable: "AZURE_OPENAI_ENDPOINT",
            path: "/openai/v1",
        },
        key_variable: Some("AZURE_OPENAI_API_KEY"),
        // Azure offers a model's name as the name of its deployment.
        default_model: Some("gpt-6-luna"),
        families: &[],
        quirks: &[],
        account_header: None,
        cuts_prompts: false,
    },
    Provider {
        quirks: &[Quirk::AtMostPictures(5)],
        ..hosted(
            "groq",
            "https://api.groq.com/openai/v1",
            "GROQ_API_KEY",
            "qwen/qwen3.8-27b",
        )
    },
    Provider {
        families: &["mistral-", "ministral-", "magistral-", "pixtral-"],
        quirks: &[
            Quirk::NoUserAfterTool,
            Quirk::ShortCallIds,
            Quirk::AtMostPictures(8),
        ],
        ..hosted(
            "mistral",
            "https://api.mistral.ai/v1",
            "MISTRAL_API_KEY",
            "mistral-small-latest",
        )
    },
    Provider {
        families: &["deepseek-"],
        quirks: &[Quirk::NoForcedTool],
        ..hosted(
            "deepseek",
            "https://api.deepseek.com",
            "DEEPSEEK_API_KEY",
            "deepseek-flash",
        )
    },
    Provider {
        default_model: Some("qwen3-vl:8b"),
        cuts_prompts: true,
        ..local("ollama", "http://localhost:11434/v1")
    },
    local("llamacpp", "http://localhost:8080/v1"),
    local("vllm", "http://localhost:8000/v1"),
    local("lmstudio", "http://localhost:1234/v1"),
];

impl Provider {
    /// Splits `PROVIDER/NAME` or a bare `PROVIDER`. Case and punctuation, as in `llama.cpp`, do not matter.
    pub fn split(text: &str) -> Option<(&'static Self, Option<&str>)> {
        let (prefix, model) = text.split_once('/').unwrap_or((text, ""));
        let prefix = prefix.to_lowercase().replace(['.', '-', '_', ' '], "");
        let provider = PROVIDERS.iter().find(|provider| provider.name == prefix)?;
        Some((
            provider,
            Some(model.trim()).filter(|model| !model.is_empty()),
        ))
    }

    pub fn maker_of(model: &str) -> Option<&'static Self> {
        PROVIDERS.iter().find(|provider| {
            provider
                .families
                .iter()
                .any(|start| model.starts_with(start))
        })
    }

    pub fn is_local(&self) -> bool {
        self.key_variable.is_none()
    }

    pub fn quirks_of(&self, model: Option<&str>) -> Vec<Quirk> {
        let mut quirks = self.quirks.to_vec();
        if self.name == "openrouter" && model.is_some_and(|model| model.contains("anthropic/")) {
            quirks.push(Quirk::CacheMarks);
        }
        let is_openai = matches!(self.name, "openai" | "azure" | "openrouter");
        if is_openai && model.is_some_and(takes_cache_breakpoints) {
            quirks.push(Quirk::CacheBreakpoints);
        }
        quirks
    }
}

/// GPT-5.6 and later.
fn takes_cache_breakpoints(model: &str) -> bool {
    let name = model.trim_start_matches("openai/").strip_prefix("gpt-");
    let version = name
        .and_then(|name| name.split('-').next())
        .unwrap_or_default();
    let numbers: Vec<u32> = version.split('.').map_while(|it| it.parse().ok()).collect();
    numbers >= vec![5, 6]
}
