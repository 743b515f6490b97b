//! The model that was connected in the dashboard. It lies in the user's own folder, so its key is never in a project.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use url::Url;

use super::provider::Provider;
use super::{ModelError, Models};
use crate::config::ModelSettings;

const OWN_SERVER_KEY: &str = "PROOFWALK_MODEL_KEY";

type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Has no `Debug`, so that the key cannot be printed by accident.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Connection {
    /// One that is known by name; or else the model is at `address`.
    pub provider: Option<String>,
    pub address: Option<String>,
    pub model: Option<String>,
    pub key: Option<String>,
}

/// The model that the settings name, else the one that was connected, else the one whose key is in the environment.
/// `None` when there is none, or models are turned off. Contacts nobody.
pub fn choose(settings: &ModelSettings, env: Environment) -> Result<Option<Models>, ModelError> {
    let saved = match settings.disabled {
        true => None,
        false => Connection::read(env)?,
    };
    let Some(saved) = saved else {
        return super::choose::choose(settings, env);
    };
    if settings.name.is_none() && settings.url.is_none() {
        return saved.models(settings, env);
    }
    // A project's settings must not be able to lead the key to another address.
    let is_same_address = saved.url()? == settings.url;
    let with_key = |name: &str| {
        let fits = name == saved.key_variable() && (name != OWN_SERVER_KEY || is_same_address);
        let own = env(name).filter(|value| !value.trim().is_empty());
        own.or_else(|| saved.key.clone().filter(|_| fits))
    };
    super::choose::choose(settings, &with_key)
}

impl Connection {
    pub fn file(env: Environment) -> Option<PathBuf> {
        let folder = |name: &str| env(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let usual = || {
            let all = folder("XDG_CONFIG_HOME").or_else(|| match std::env::consts::OS {
                "windows" => folder("APPDATA"),
                "macos" => Some(folder("HOME")?.join("Library/Application Support")),
                _ => Some(folder("HOME")?.join(".config")),
            });
            Some(all?.join("proofwalk"))
        };
        Some(
            folder("PROOFWALK_CONFIG_DIR")
                .or_else(usual)?
                .join("model.json"),
        )
    }

    pub fn read(env: Environment) -> Result<Option<Self>, ModelError> {
        let Some(file) = Self::file(env).filter(|file| file.is_file()) else {
            return Ok(None);
        };
        let unusable = |why: String| ModelError::BadConnection {
            file: file.display().to_string(),
            why,
        };
        let bytes = std::fs::read(&file).map_err(|error| unusable(error.to_string()))?;
        // The parser's own message may quote the key.
        serde_json::from_slice(&bytes).map_err(|_| unusable("it is damaged".into()))
    }

    /// Only its owner can read the file.
    pub fn save(&self, env: Environment) -> io::Result<()> {
        let homeless = || io::Error::other("there is no home folder; set PROOFWALK_CONFIG_DIR");
        let file = Self::file(env).ok_or_else(homeless)?;
        let folder = file.parent().ok_or_else(homeless)?;
        std::fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(&serde_json::to_vec_pretty(self)?)?;
        draft
            .persist(&file)
            .map(drop)
            .map_err(|failure| failure.error)
    }

    /// `settings` give the referee and the time-out.
    pub fn models(
        &self,
        settings: &ModelSettings,
        env: Environment,
    ) -> Result<Option<Models>, ModelError> {
        let name = match (&self.provider, &self.model) {
            (Some(provider), Some(model)) => Some(format!("{provider}/{model}")),
            (provider, model) => provider.clone().or(model.clone()),
        };
        let settings = ModelSettings {
            name,
            url: self.url()?,
            ..settings.clone()
        };
        let with_key = |name: &str| match name == self.key_variable() {
            true => self.key.clone(),
            false => env(name),
        };
        let mut models = super::choose::choose(&settings, &with_key)?;
        if let Some(models) = &mut models {
            let own = format!(
                "Using {}, which was connected in the dashboard's Settings",
                models.actor.name()
            );
            let notes = Vec::from_iter([own].into_iter().chain(models.note.take()));
            models.note = Some(notes.join(". "));
        }
        Ok(models)
    }

    fn url(&self) -> Result<Option<Url>, ModelError> {
        let address = self.address.as_deref().map(Url::parse).transpose();
        address.map_err(|_| ModelError::BadAddress {
            setting: "the dashboard's Settings",
            why: "it is not a web address",
        })
    }

    fn key_variable(&self) -> &'static str {
        let provider = self.provider.as_deref().and_then(Provider::split);
        let hosted = provider.and_then(|(provider, _)| provider.key_variable);
        hosted
            .filter(|_| self.address.is_none())
            .unwrap_or(OWN_SERVER_KEY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Settings;

    #[test]
    fn a_saved_key_goes_only_to_the_address_that_it_was_saved_for() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/model-1");
        let env = |name: &str| (name == "PROOFWALK_CONFIG_DIR").then(|| folder.to_owned());
        let key_for = |url: Option<&str>| {
            let settings = ModelSettings {
                url: url.map(|url| url.parse().unwrap()),
                ..Settings::default().model
            };
            let models = choose(&settings, &env).unwrap().unwrap();
            models.actor.endpoint().key.clone()
        };
        let key = Some("sample-key".to_owned());
        assert_eq!(key_for(None), key);
        assert_eq!(key_for(Some("https://models.example.test/v1")), key);
        assert_eq!(key_for(Some("https://other.example.test/v1")), None);
    }
}
