//! Turns settings and environment into the acting model and the referee, and decides who gets which key.

use url::Url;

use super::endpoint::{Endpoint, base_address};
use super::provider::{Address, PROVIDERS, Provider};
use super::{Model, ModelError};
use crate::config::ModelSettings;

#[derive(Clone, Debug)]
pub struct Models {
    pub actor: Model,
    pub referee: Model,
    /// What the user should be told once, such as which model was chosen for them.
    pub note: Option<String>,
}

/// The settings that belong to one of the two models.
struct Role {
    url_flag: &'static str,
    key_variable: &'static str,
}

const ACTOR: Role = Role {
    url_flag: "--model-url",
    key_variable: "PROOFWALK_MODEL_KEY",
};
const REFEREE: Role = Role {
    url_flag: "--referee-url",
    key_variable: "PROOFWALK_REFEREE_KEY",
};

#[derive(Clone)]
struct Choice {
    endpoint: Endpoint,
    /// The name that the server knows; `None` leaves the choice to it.
    model: Option<String>,
}

/// `None` when models are turned off, or when none is named and no known key is set.
/// Contacts nobody, and leaves a missing key for the first request to report.
pub fn choose(
    settings: &ModelSettings,
    env: &dyn Fn(&str) -> Option<String>,
) -> Result<Option<Models>, ModelError> {
    if settings.disabled {
        return Ok(None);
    }
    let chooser = Chooser { env };
    let mut note = None;
    let actor = match (given(&settings.name), &settings.url) {
        (name, Some(url)) => chooser.at_address(url, name, &ACTOR)?,
        (Some(name), None) => chooser.by_name(name, &ACTOR)?,
        (None, None) => match chooser.by_key()? {
            Some((choice, why)) => {
                note = Some(why);
                choice
            }
            None => return Ok(None),
        },
    };
    let referee = chooser.referee(settings, &actor)?;

    let build = |choice: Choice| Model::new(choice.endpoint, choice.model, settings.timeout);
    let actor = build(actor);
    Ok(Some(Models {
        referee: referee.map_or_else(|| actor.clone(), build),
        actor,
        note,
    }))
}

fn given(name: &Option<String>) -> Option<&str> {
    name.as_deref()
        .map(str::trim)
        .filter(|name| !name.is_empty())
}

struct Chooser<'a> {
    env: &'a dyn Fn(&str) -> Option<String>,
}

impl Chooser<'_> {
    /// Secret files end in a newline, `docker --env-file` keeps quotes, and CI sets absent secrets to "".
    fn variable(&self, name: &str) -> Option<String> {
        let value = (self.env)(name)?;
        let value = value.trim_matches(|c: char| c.is_whitespace() || "\"'\u{feff}".contains(c));
        (!value.is_empty()).then(|| value.to_owned())
    }

    fn by_key(&self) -> Result<Option<(Choice, String)>, ModelError> {
        let found: Vec<_> = PROVIDERS
            .iter()
            .filter_map(|provider| Some((provider, provider.key_variable?)))
            .filter(|(provider, variable)| {
                self.variable(variable).is_some() && self.own_address(provider).is_ok()
            })
            .collect();
        let Some(&(provider, variable)) = found.first() else {
            return Ok(None);
        };
        let model = provider.default_model.unwrap_or_default();
        let mut note = format!("Using {}/{model} because {variable} is set", provider.name);
        if found.len() > 1 {
            let order: Vec<_> = found.iter().map(|(_, variable)| *variable).collect();
            note += &format!(
                " and comes first in the order {}; --model picks another",
                order.join(", ")
            );
        }
        Ok(Some((self.at_provider(provider, None)?, note)))
    }

    fn by_name(&self, name: &str, role: &Role) -> Result<Choice, ModelError> {
        let (provider, model) = Provider::split(name)
            .or_else(|| Some((Provider::maker_of(name)?, Some(name))))
            .ok_or_else(|| ModelError::UnknownProvider {
                name: name.escape_debug().to_string(),
                providers: PROVIDERS
                    .each_ref()
                    .map(|provider| provider.name)
                    .join(", "),
                flag: role.url_flag,
            })?;
        self.at_provider(provider, model)
    }

    fn at_provider(
        &self,
        provider: &'static Provider,
        model: Option<&str>,
    ) -> Result<Choice, ModelError> {
        let key = provider
            .key_variable
            .and_then(|variable| self.variable(variable));
        Ok(Choice {
            endpoint: Endpoint {
                base: self.own_address(provider)?,
                provider: Some(provider),
                key_variable: provider
                    .key_variable
                    .unwrap_or("PROOFWALK_MODEL_KEY, which is sent only with --model-url,"),
                missing_key: key.is_none() && !provider.is_local(),
                key,
                account: provider
                    .account_header
                    .and_then(|(_, variable)| self.variable(variable)),
            },
            model: model.or(provider.default_model).map(str::to_owned),
        })
    }

    /// A provider's key goes to an address only if scheme, host and port are that provider's own.
    fn at_address(&self, url: &Url, name: Option<&str>, role: &Role) -> Result<Choice, ModelError> {
        let mut base = base_address(url, role.url_flag)?;
        let owner = PROVIDERS.iter().find(|provider| {
            !provider.is_local()
                && self
                    .own_address(provider)
                    .is_ok_and(|own| own.origin() == base.origin())
        });
        // Elsewhere, a prefix such as `openai/` is part of the name that the server knows.
        let prefixed = name
            .and_then(Provider::split)
            .filter(|(named, _)| match owner {
                Some(owner) => owner.name == named.name,
                None => named.is_local(),
            });
        let (provider, model) =
            prefixed.map_or((owner, name), |(named, model)| (Some(named), model));
        let mut choice = match provider {
            Some(provider) => self.at_provider(provider, model)?,
            None => Choice {
                endpoint: Endpoint {
                    base: base.clone(),
                    provider: None,
                    key_variable: role.key_variable,
                    key: None,
                    account: None,
                    missing_key: false,
                },
                model: model.map(str::to_owned),
            },
        };
        let endpoint = &mut choice.endpoint;
        if base.path() == "/" {
            base.set_path(endpoint.base.path());
        }
        endpoint.base = base;
        let key = self.variable(role.key_variable);
        if key.is_some() || owner.is_none() {
            endpoint.key = key;
            endpoint.key_variable = role.key_variable;
            endpoint.missing_key = false;
        }
        Ok(choice)
    }

    /// `None` when the acting model is the referee too.
    fn referee(
        &self,
        settings: &ModelSettings,
        actor: &Choice,
    ) -> Result<Option<Choice>, ModelError> {
        let name = given(&settings.referee_name);
        if let Some(url) = &settings.referee_url {
            let mut choice = self.at_address(url, name, &REFEREE)?;
            if name.is_none() {
                choice.model = choice.model.or_else(|| actor.model.clone());
            }
            let endpoint = &mut choice.endpoint;
            if endpoint.key.is_none()
                && actor.endpoint.key.is_some()
                && endpoint.base == actor.endpoint.base
            {
                *endpoint = actor.endpoint.clone();
            }
            return Ok(Some(choice));
        }
        let Some(name) = name.filter(|name| Some(*name) != given(&settings.name)) else {
            return Ok(None);
        };
        let actors_provider = actor.endpoint.provider;
        let model = match Provider::split(name) {
            Some((named, model)) if actors_provider.is_some_and(|own| own.name == named.name) => {
                model.or(named.default_model)
            }
            Some(_) => return self.by_name(name, &REFEREE).map(Some),
            // A server that hosts anybody's models is not left on a guess from the name.
            None if actors_provider.is_some_and(|own| !own.families.is_empty())
                && Provider::maker_of(name).is_some() =>
            {
                return self.by_name(name, &REFEREE).map(Some);
            }
            None => Some(name),
        };
        let mut endpoint = actor.endpoint.clone();
        if settings.url.is_some()
            && let Some(key) = self.variable(REFEREE.key_variable)
        {
            endpoint.key = Some(key);
            endpoint.key_variable = REFEREE.key_variable;
            endpoint.missing_key = false;
        }
        Ok(Some(Choice {
            endpoint,
            model: model.map(str::to_owned),
        }))
    }

    fn own_address(&self, provider: &Provider) -> Result<Url, ModelError> {
        match provider.address {
            Address::Fixed(address) => Ok(Url::parse(address).expect("a valid built-in address")),
            Address::PerAccount { variable, path } => {
                let text = self
                    .variable(variable)
                    .ok_or_else(|| ModelError::MissingVariable {
                        model: format!("A model on {}", provider.name),
                        variable,
                    })?;
                let text = if text.contains("://") {
                    text
                } else {
                    format!("https://{text}")
                };
                let url = Url::parse(&text).map_err(|_| ModelError::BadAddress {
                    setting: variable,
                    why: "it is not a web address",
                })?;
                // The portal shows addresses of older routes, which name one deployment and version.
                let mut base = base_address(&url, variable)?;
                let prefix = base.path().split("/openai").next().unwrap_or_default();
                base.set_path(&format!("{}{path}", prefix.trim_end_matches('/')));
                base.set_query(None);
                Ok(base)
            }
        }
    }
}
