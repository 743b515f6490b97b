//! `proofwalk doctor`: checks what a run needs, examines the referee, and says how to connect an app.

use std::path::Path;
use std::time::Duration;

use super::COULD_NOT_RUN;
use super::settings::SettingsArgs;
use crate::basics::environment_variable;
use crate::browser::{Browser, SessionOptions, Sites};
use crate::config::Settings;
use crate::mail::{MAILBOXES_FOLDER, MailService, Recipe};
use crate::model;
use crate::run::{check_model, examine};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    settings: SettingsArgs,
}

enum Health {
    Good(String),
    NotSet(&'static str),
    Bad(String),
}

impl<E: std::fmt::Display> From<Result<String, E>> for Health {
    fn from(outcome: Result<String, E>) -> Self {
        outcome.map_or_else(|error| Self::Bad(error.to_string()), Self::Good)
    }
}

pub async fn run(args: Args) -> anyhow::Result<u8> {
    let settings = args.settings.resolve()?;
    let mut status = 0;
    let mut say = |part: &str, health: Health| {
        let (word, text) = match &health {
            Health::Good(text) => ("ok", text.as_str()),
            Health::NotSet(text) => ("not set", *text),
            Health::Bad(text) => {
                status = COULD_NOT_RUN;
                ("PROBLEM", text.as_str())
            }
        };
        println!(
            "{word:<8} {part:<8} {}",
            text.replace(char::is_control, " ")
        );
    };
    let browser = Browser::start(&settings.browser).await;
    say(
        "browser",
        browser
            .as_ref()
            .map(|browser| browser.version().to_owned())
            .into(),
    );
    let mail = check_mail(&settings).await;
    say(
        "mail",
        mail.as_ref().map(|(advice, _)| advice.clone()).into(),
    );
    say(
        "app",
        match (&settings.base_url, &browser) {
            (None, _) => Health::NotSet("pass --base-url to check the app"),
            (Some(url), _) if is_left_to_a_run(url, &settings).await => {
                Health::NotSet("it is not running; a run starts it with start-app")
            }
            (Some(_), Err(_)) => Health::Bad("it cannot be checked without a browser".into()),
            (Some(url), Ok(browser)) => check_app(url, browser, &settings).await.into(),
        },
    );
    match model::choose(&settings.model, &environment_variable) {
        Err(error) => say("model", Health::Bad(error.to_string())),
        Ok(None) => say(
            "model",
            Health::NotSet(
                "recordings and exact steps need none; for prose, set a key such as OPENAI_API_KEY, pass --model, or connect one in the dashboard's Settings",
            ),
        ),
        Ok(Some(models)) => {
            say(
                "model",
                check_model(&models.actor, models.note).await.into(),
            );
            say(
                "referee",
                match &browser {
                    Ok(browser) => examine(&models.referee, browser).await.into(),
                    Err(_) => Health::Bad("its exam needs a browser".into()),
                },
            );
        }
    }
    if let Ok(browser) = browser {
        browser.close().await;
    }
    if let Ok((_, recipes)) = mail {
        print_recipes(&recipes);
        if status != 0 {
            println!("\nA check above found a PROBLEM.");
        }
    }
    Ok(status)
}

fn print_recipes(recipes: &[Recipe]) {
    println!("\nTo connect your app, use the lines for what it sends with.");
    for Recipe { name, lines } in recipes {
        println!("\n{name}");
        lines.lines().for_each(|line| println!("    {line}"));
    }
}

async fn check_mail(settings: &Settings) -> anyhow::Result<(String, Vec<Recipe>)> {
    let post = MailService::open(&settings.mail, Path::new(MAILBOXES_FOLDER)).await?;
    post.inbox("doctor", None).refresh().await?;
    Ok((post.advice(), post.recipes()))
}

async fn is_left_to_a_run(url: &url::Url, settings: &Settings) -> bool {
    match crate::run::App::at(url.clone(), &settings.browser) {
        Ok(app) if settings.start_app.is_some() => !app.answers().await,
        _ => false,
    }
}

async fn check_app(
    url: &url::Url,
    browser: &Browser,
    settings: &Settings,
) -> anyhow::Result<String> {
    let sites = Sites::new(url, &settings.allowed_sites);
    let session = browser
        .new_session(SessionOptions {
            browser: settings.browser.clone(),
            sites,
            step_timeout: Duration::from_secs(10),
        })
        .await?;
    if let Some(error) = session.tab()?.go_to(url).await? {
        anyhow::bail!(crate::browser::unreachable_app(url, &error));
    }
    session.settle(crate::browser::Patience::Thorough).await?;
    if let Some(address) = session.take_journal().blocked.first() {
        anyhow::bail!("{url} leads to {address}; allow that site with --allow-site");
    }
    match session.tab()?.breakage().await? {
        Some(breakage) => anyhow::bail!("{url} answers, but {breakage}"),
        None => Ok(format!("{url} shows \"{}\"", session.tab()?.title().await?)),
    }
}
