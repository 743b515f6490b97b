//! A walk's probes: what they gave, kept for checks, for the report and for a model.

mod act;
mod chain;
mod check;
mod output;
mod request;
mod usage;

use std::fmt::Write;

pub use usage::Usage;

use super::{Stop, Walk};
use crate::basics::shorten;
use crate::browser::Jpeg;
use crate::config::Catalog;
use crate::outcome::KeptFile;
use crate::probe::{Connection, Http, ProbeError, Ran, Response, draw_card};
use crate::steps::listed_probes_reference;

pub(super) const NO_PAGE: &str = "this test has no page; it uses probes only";
/// How much of each result a model is told.
const MOST_CHARACTERS_TOLD: usize = 2000;
const MOST_RESULTS_TOLD: usize = 6;
const MOST_CHARACTERS_DRAWN: usize = 2500;
/// Shorter values turn up in other text by chance.
const SHORTEST_SECRET: usize = 4;

#[derive(Default)]
pub(super) struct Probes {
    /// The test is under way, and has no page.
    pub pageless: bool,
    http: Option<Http>,
    exchange: Option<Exchange>,
    ran: Option<(Ran, Record)>,
    connection: Option<Connection>,
    observers: Vec<chain::Observer>,
    latest: Option<Record>,
    /// Results that no model has been told of.
    untold: Vec<Record>,
    catalog_told: bool,
    /// Every file that the probes left.
    pub files: Vec<KeptFile>,
    /// The queries whose rows the `After` flow did not bring back.
    pub unrestored: Vec<String>,
}

/// The responses to the last `send`.
struct Exchange {
    responses: Vec<Response>,
    at_once: bool,
    record: Record,
}

/// What a probe gave, as a reader is shown it.
#[derive(Clone, Default)]
pub(super) struct Record {
    heading: String,
    text: String,
    files: Vec<KeptFile>,
    /// What a check has just read. It is written only if a verdict rests on it.
    draft: Option<Draft>,
}

#[derive(Clone, PartialEq)]
struct Draft {
    label: String,
    file_name: &'static str,
    content: String,
}

impl From<ProbeError> for Stop {
    fn from(error: ProbeError) -> Self {
        match error {
            ProbeError::Unavailable(why) => Self::CouldNotRun(why),
            ProbeError::Refused(why) => Self::Refused(why),
        }
    }
}

impl Walk {
    fn catalog(&self) -> &Catalog {
        &self.stage.settings.catalog
    }

    /// Puts `{env.NAME}` back for its value, which is often a secret.
    fn masked(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for name in self.variables.environment_names() {
            if let Some(value) = self
                .variables
                .get(&name)
                .filter(|value| value.len() >= SHORTEST_SECRET)
            {
                for spelling in [request::in_json(&value), request::in_address(&value), value] {
                    text = text.replace(&spelling, &format!("{{{name}}}"));
                }
            }
        }
        text
    }

    fn keep_draft(&mut self, draft: &Draft) -> Result<KeptFile, Stop> {
        let content = self.masked(&draft.content);
        let file = KeptFile {
            label: draft.label.clone(),
            path: self.album.keep(draft.file_name, content.as_bytes())?,
        };
        self.probes.files.push(file.clone());
        Ok(file)
    }

    /// The files behind a verdict.
    pub(super) fn keep_records(&mut self, records: &[Record]) -> Result<Vec<KeptFile>, Stop> {
        let (mut files, mut drafts) = (Vec::new(), Vec::new());
        for record in records {
            for file in &record.files {
                if !files.contains(file) {
                    files.push(file.clone());
                }
            }
            if let Some(draft) = record
                .draft
                .as_ref()
                .filter(|draft| !drafts.contains(draft))
            {
                files.push(self.keep_draft(draft)?);
                drafts.push(draft);
            }
        }
        Ok(files)
    }

    /// The browser has more letters, so it draws the card if it is running anyway.
    pub(super) async fn picture_record(&self, record: &Record) -> Result<Jpeg, Stop> {
        let text = shorten(&self.masked(&record.text), MOST_CHARACTERS_DRAWN);
        if self.probes.pageless {
            // Off the runtime's threads, where it would add to the time of other tests' requests.
            let heading = record.heading.clone();
            let drawing = tokio::task::spawn_blocking(move || draw_card(&heading, &text));
            return drawing
                .await
                .map_err(|error| Stop::CouldNotRun(format!("a picture cannot be drawn: {error}")));
        }
        self.card(&record.heading, &text).await
    }

    /// What stands for the page in a test that has none.
    pub(super) async fn picture_without_page(&self) -> Result<Jpeg, Stop> {
        match &self.probes.latest {
            Some(record) => self.picture_record(record).await,
            None => Ok(draw_card(
                "This test has no page",
                "No probe has given anything yet.",
            )),
        }
    }

    /// The last result, for a referee.
    pub(super) fn latest_probe_text(&self) -> String {
        self.probes
            .latest
            .iter()
            .map(|record| self.told(record))
            .collect()
    }

    fn told(&self, record: &Record) -> String {
        let text = shorten(&self.masked(&record.text), MOST_CHARACTERS_TOLD);
        format!("Result of {}: {text:?}\n", record.heading)
    }

    /// What probes have given since the last call; the first time, also which ones the project lists.
    pub(super) fn probe_news(&mut self) -> String {
        let mut news = String::new();
        if !std::mem::replace(&mut self.probes.catalog_told, true) {
            news = describe(self.catalog());
        }
        for record in std::mem::take(&mut self.probes.untold) {
            news.push_str(&self.told(&record));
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
