//! Connects a model, and checks it as `doctor` does. No answer holds a key.

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};

use super::{Body, Shared};
use crate::basics::{environment_variable, lock, without_secrets};
use crate::browser::Browser;
use crate::config::web_address;
use crate::model::{self, Connection, LocalServer, ModelError, Models, ProviderOffer};
use crate::run::{check_model, examine};
use crate::store;
use crate::web::App;
use crate::web::problem::{Answer, Problem};

#[derive(Serialize)]
pub struct ModelState {
    /// The model that a run would use now.
    in_use: Option<String>,
    problem: Option<String>,
    /// A flag, a variable or the settings file names a model or turns them off, which counts before a saved one.
    is_overruled: bool,
    saved: Option<Saved>,
    /// Where the connection is kept.
    file: Option<String>,
    /// What the last check of the model in use found.
    findings: Vec<Finding>,
    providers: Vec<ProviderOffer>,
}

#[derive(Serialize)]
struct Saved {
    provider: Option<String>,
    address: Option<String>,
    model: Option<String>,
    has_key: bool,
}

#[derive(Clone, Serialize)]
struct Finding {
    is_good: bool,
    text: String,
}

#[derive(Default)]
pub struct LastCheck {
    model: String,
    findings: Vec<Finding>,
}

/// The usual messages send the user to variables and flags.
fn in_plain_words(error: &anyhow::Error) -> String {
    match error.downcast_ref::<ModelError>() {
        Some(ModelError::KeyRefused { model, said, .. }) => {
            format!(
                "{model} refused the key. Copy it again from your account there. It said: {said}"
            )
        }
        Some(ModelError::BadVariable { .. }) => {
            "The key holds a space or an unusual character. Copy it again.".to_owned()
        }
        Some(ModelError::NotFound { model, said }) => format!(
            "{model} was not found. Check the model's name, and the address, which usually ends in /v1. It said: {said}"
        ),
        _ => error.to_string(),
    }
}

fn state(app: &App) -> Answer<Json<ModelState>> {
    let settings = (app.settings)()?.model;
    let chosen = model::choose(&settings, &environment_variable);
    let problem = chosen.as_ref().err().map(ToString::to_string);
    let in_use = chosen
        .ok()
        .flatten()
        .map(|models| models.actor.name().to_owned());
    let saved = Connection::read(&environment_variable).ok().flatten();
    let last = lock(&app.last_check);
    Ok(Json(ModelState {
        findings: match in_use.as_ref() == Some(&last.model) {
            true => last.findings.clone(),
            false => Vec::new(),
        },
        in_use,
        problem,
        is_overruled: settings.disabled || settings.name.is_some() || settings.url.is_some(),
        saved: saved.map(|saved| Saved {
            provider: saved.provider,
            address: (saved.address)
                .and_then(|address| Some(without_secrets(&address.parse().ok()?).into())),
            model: saved.model,
            has_key: saved.key.is_some(),
        }),
        file: Connection::file(&environment_variable).map(|file| file.display().to_string()),
        providers: model::provider_offers(),
    }))
}

pub async fn describe(State(app): Shared) -> Answer<Json<ModelState>> {
    state(&app)
}

pub async fn local() -> Json<Vec<LocalServer>> {
    Json(model::local_servers().await)
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Typed {
    provider: String,
    address: String,
    model: String,
    /// If it is empty, the saved one stays.
    key: String,
}

impl Typed {
    fn connection(&self) -> Answer<Connection> {
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let offers = model::provider_offers();
        let offer = offers.iter().find(|offer| offer.name == self.provider);
        let address = match (offer, given(&self.address)) {
            (Some(_), _) => None,
            (None, Some(address)) => Some(web_address(&address).map_err(|_| {
                Problem::unusable(
                    "That is not a web address. Write one such as http://localhost:8080/v1.",
                )
            })?),
            (None, None) => {
                return Err(Problem::unusable(
                    "Choose a provider, or give the model's address.",
                ));
            }
        };
        let mut connection = Connection {
            provider: offer.map(|offer| offer.name.to_owned()),
            address: address.map(String::from),
            model: given(&self.model),
            key: given(&self.key),
        };
        // Only for the same place, or a page could have the key sent to itself.
        let earlier = Connection::read(&environment_variable).ok().flatten();
        let earlier = earlier
            .filter(|it| it.provider == connection.provider && it.address == connection.address);
        connection.key = connection.key.or(earlier.and_then(|it| it.key));
        if connection.key.is_none() && offer.is_some_and(|offer| offer.needs_key) {
            return Err(Problem::unusable(
                "Paste the key from your account with this provider.",
            ));
        }
        Ok(connection)
    }
}

/// Saves only a model that answers, so that a slip does not cost one that works.
pub async fn connect(State(app): Shared, body: Body<Typed>) -> Answer<Json<ModelState>> {
    let connection = body?.connection()?;
    let mut settings = (app.settings)()?.model;
    settings.disabled = false;
    let models = connection
        .models(&settings, &environment_variable)
        .map_err(Problem::unusable)?;
    let models = models.ok_or_else(|| Problem::unusable("Choose a model."))?;
    let answered = check_model(&models.actor, None).await;
    answered.map_err(|error| Problem::unusable(in_plain_words(&error)))?;
    connection.save(&environment_variable)?;
    *lock(&app.last_check) = LastCheck::default();
    state(&app)
}

pub async fn forget(State(app): Shared) -> Answer<Json<ModelState>> {
    if let Some(file) = Connection::file(&environment_variable) {
        store::remove_if_there(&file)?;
    }
    *lock(&app.last_check) = LastCheck::default();
    state(&app)
}

pub async fn check(State(app): Shared) -> Answer<Json<ModelState>> {
    let settings = (app.settings)()?;
    let models =
        model::choose(&settings.model, &environment_variable).map_err(Problem::unusable)?;
    let Models {
        actor,
        referee,
        note,
    } = models.ok_or_else(|| Problem::unusable("No model is connected yet."))?;
    let mut outcomes = vec![check_model(&actor, note).await];
    if outcomes[0].is_ok() {
        outcomes.push(match Browser::start(&settings.browser).await {
            Err(error) => Err(anyhow::anyhow!("The exam needs a browser: {error}")),
            Ok(browser) => {
                let examined = examine(&referee, &browser).await;
                browser.close().await;
                examined
            }
        });
    }
    let findings = outcomes.into_iter().map(|outcome| Finding {
        is_good: outcome.is_ok(),
        text: outcome.unwrap_or_else(|error| in_plain_words(&error)),
    });
    *lock(&app.last_check) = LastCheck {
        model: actor.name().to_owned(),
        findings: findings.collect(),
    };
    state(&app)
}
