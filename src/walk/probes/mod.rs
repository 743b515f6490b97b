//! A walk's probes: what they gave, kept for checks, for the report and for a model.

mod act;
mod chain;
mod check;
mod output;
mod request;
mod usage;

use std::fmt::Write;

pub use usage::{Usage, gives_the_phone};

use super::log::Attachment;
use super::{Log, Page, Stop, Values, drawing};
use crate::basics::shorten;
use crate::browser::Jpeg;
use crate::config::Catalog;
use crate::outcome::KeptFile;
use crate::probe::{Connection, Http, Ran, Response, draw_card};
use crate::steps::listed_probes_reference;

/// How much of each result a model is told.
const MOST_CHARACTERS_TOLD: usize = 2000;
const MOST_RESULTS_TOLD: usize = 6;
const MOST_CHARACTERS_DRAWN: usize = 2500;

#[derive(Default)]
pub struct Probes {
    http: Option<Http>,
    exchange: Option<Exchange>,
    ran: Option<(Ran, ProbeResult)>,
    connection: Option<Connection>,
    observers: Vec<chain::Observer>,
    latest: Option<ProbeResult>,
    /// Results that no model has been told of.
    untold: Vec<ProbeResult>,
    catalog_told: bool,
    /// The queries whose rows the `After` flow did not bring back.
    pub unrestored: Vec<String>,
}

/// The responses to the last `send`.
struct Exchange {
    responses: Vec<Response>,
    at_once: bool,
    result: ProbeResult,
}

/// What a probe gave, as a reader is shown it.
#[derive(Clone, Default)]
pub struct ProbeResult {
    heading: String,
    text: String,
    files: Vec<KeptFile>,
    /// What a check has just read. It is written only if a verdict rests on it.
    attachment: Option<Attachment>,
}

impl Probes {
    /// How the last request that a probe sent failed, if it got a 5xx.
    pub fn failure(&self) -> Option<String> {
        let mut responses = self.exchange.as_ref()?.responses.iter();
        let failed = responses.find(|response| response.status.is_server_error())?;
        Some(format!(
            "the last request was answered with {}",
            failed.status
        ))
    }
}

/// Runs a walk's probes, and reads what they gave.
pub struct Prober<'a> {
    pub probes: &'a mut Probes,
    pub page: &'a Page,
    pub values: &'a Values,
    pub log: &'a mut Log,
}

/// The files behind a verdict.
pub fn keep_files<'a>(
    results: impl Iterator<Item = &'a ProbeResult>,
    log: &mut Log,
) -> Result<Vec<KeptFile>, Stop> {
    let (mut files, mut attached) = (Vec::new(), Vec::new());
    for result in results {
        for file in &result.files {
            if !files.contains(file) {
                files.push(file.clone());
            }
        }
        if let Some(attachment) = result
            .attachment
            .as_ref()
            .filter(|each| !attached.contains(each))
        {
            files.push(log.attach(attachment)?);
            attached.push(attachment);
        }
    }
    Ok(files)
}

impl<'a> Prober<'a> {
    fn catalog(&self) -> &'a Catalog {
        &self.page.setup.settings().catalog
    }

    /// The browser has more letters, so it draws the card if it is running anyway.
    pub async fn picture(&self, result: &ProbeResult) -> Result<Jpeg, Stop> {
        let text = shorten(
            &self.log.secrets.masked(&result.text),
            MOST_CHARACTERS_DRAWN,
        );
        let heading = self.log.secrets.masked(&result.heading);
        if self.page.is_unused {
            // Off the runtime's threads, where it would add to the time of other tests' requests.
            let drawing = tokio::task::spawn_blocking(move || draw_card(&heading, &text));
            return drawing
                .await
                .map_err(|error| Stop::CouldNotRun(format!("a picture cannot be drawn: {error}")));
        }
        Ok(drawing::draw_card(&self.page.setup.run.browser, &heading, &text).await?)
    }

    /// The page or, in a test that has none, what a probe gave last.
    pub async fn picture_of_now(&self) -> Result<Jpeg, Stop> {
        match &self.probes.latest {
            _ if !self.page.is_unused => self.page.picture().await,
            Some(result) => self.picture(result).await,
            None => Ok(draw_card(
                "This test has no page",
                "No probe has given anything yet.",
            )),
        }
    }

    /// The last result, for a referee.
    pub fn latest_text(&self) -> String {
        self.probes
            .latest
            .iter()
            .map(|result| self.told(result))
            .collect()
    }

    fn told(&self, result: &ProbeResult) -> String {
        let text = shorten(&self.log.secrets.masked(&result.text), MOST_CHARACTERS_TOLD);
        format!("Result of {}: {text:?}\n", result.heading)
    }

    /// What probes have given since the last call; the first time, also which ones the project lists.
    pub fn news(&mut self) -> String {
        let mut news = String::new();
        if !std::mem::replace(&mut self.probes.catalog_told, true) {
            news = describe(self.catalog());
        }
        for result in std::mem::take(&mut self.probes.untold) {
            news.push_str(&self.told(&result));
        }
        news
    }
}

/// Names and parameters only: a model sees no SQL, command line or host.
fn describe(catalog: &Catalog) -> String {
    let queries = catalog.queries.iter().map(|(name, query)| {
        (
            "query",
            name,
            &query.sql.parameters[..],
            query.about.as_str(),
        )
    });
    let programs = catalog.programs.iter().map(|(name, program)| {
        (
            "program",
            name,
            &program.parameters[..],
            program.about.as_str(),
        )
    });
    let addresses = catalog
        .addresses
        .keys()
        .map(|name| ("address", name, &[][..], ""));
    let mut listed = String::new();
    for (noun, name, parameters, about) in queries.chain(programs).chain(addresses) {
        let about = if about.is_empty() {
            String::new()
        } else {
            format!(" -- {about}")
        };
        let _ = writeln!(listed, "{}{about}", usage::wording(noun, name, parameters));
    }
    if listed.is_empty() {
        return listed;
    }
    format!(
        "This project lets you look beyond the page, where the test asks for that, with:\n{listed}{}",
        listed_probes_reference()
    )
}
