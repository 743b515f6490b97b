//! The plan of a run as a person reviews it, and the hash that an approval is bound to. It touches nothing.

use std::collections::BTreeSet;
use std::fmt::Write;

use sha2::{Digest, Sha256};
use url::Url;

use super::{Options, Planned, Route};
use crate::basics::environment_variable;
use crate::config::{Catalog, Settings, with_environment};
use crate::probe::{database_place, tcp_address};
use crate::spec::{Content, Example, Passage};
use crate::steps::{Action, Resource, Text};
use crate::walk::Usage;

const HASH_BYTES: usize = 8;

pub struct Outline {
    pub text: String,
    pub hash: String,
    /// The hosts of the plan that the settings protect.
    pub protected: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct UnlistedProbe {
    file: String,
    problem: String,
}

struct Writer<'a> {
    settings: &'a Settings,
    text: String,
    /// What bears on the run and is too long, or too secret, to show.
    unshown: Sha256,
    /// The example of the test that is being written.
    row: Option<Example>,
    hosts: BTreeSet<String>,
    sites: BTreeSet<String>,
}

pub fn outline(
    tests: &[Planned],
    settings: &Settings,
    options: Options,
) -> Result<Outline, UnlistedProbe> {
    let mut writer = Writer {
        settings,
        text: String::new(),
        unshown: Sha256::new(),
        row: None,
        hosts: settings.allowed_sites.iter().cloned().collect(),
        sites: settings.allowed_sites.iter().cloned().collect(),
    };
    for planned in super::plan::sign_in_flows(tests).chain(tests) {
        planned
            .usage()
            .check(&settings.catalog)
            .map_err(|problem| UnlistedProbe {
                file: planned.test.name(),
                problem,
            })?;
        writer.test(planned);
    }
    let Writer {
        mut text,
        mut unshown,
        hosts,
        sites,
        ..
    } = writer;
    if !sites.is_empty() {
        let _ = writeln!(text, "Sites: {}", Vec::from_iter(sites).join(", "));
    }
    if let Some(command) = &settings.start_app {
        unshown.update(command);
        let _ = writeln!(
            text,
            "Starts the app with the start-app command, unless it already answers."
        );
    }
    for step in crate::store::load_whenever(settings).unwrap_or_default() {
        let _ = writeln!(text, "On any page: {}", step.to_text());
    }
    if options.plants_faults {
        let _ = writeln!(
            text,
            "Each passing test runs again for each fault that is planted in it, and then once more."
        );
    }
    if options.repeat > 1 || options.retries > 0 {
        let _ = writeln!(
            text,
            "Runs of each test: {}. Retries: {}.",
            options.repeat.max(1),
            options.retries
        );
    }
    unshown.update(format!(
        "{text}{:?} {}",
        settings.base_url, settings.model.disabled
    ));
    let catalog = &settings.catalog;
    let mut protected: Vec<String> = hosts
        .into_iter()
        .filter(|host| catalog.protects_everything || catalog.protects(host))
        .collect();
    if catalog.protects_everything && protected.is_empty() {
        protected.push("this project".to_owned());
    }
    Ok(Outline {
        text,
        hash: hex::encode(&unshown.finalize()[..HASH_BYTES]),
        protected,
    })
}

impl Writer<'_> {
    fn line(&mut self, line: impl std::fmt::Display) {
        let line = line.to_string().replace(char::is_control, " ");
        let _ = writeln!(self.text, "  {line}");
    }

    fn test(&mut self, planned: &Planned) {
        let (Planned { test, route, .. }, usage) = (planned, planned.usage());
        let how = match (route, route.need_for_a_model()) {
            (_, Some(need)) => format!("needs a model, because {need}"),
            (Route::Replay(recording), _) => {
                self.unshown.update(recording.to_string());
                format!(
                    "replays {} recorded steps",
                    recording.steps.len() + recording.after.len()
                )
            }
            _ => "runs exact steps".to_owned(),
        };
        self.unshown.update(test.reading_hash());
        self.row.clone_from(&test.row);
        for (column, cell) in test.row.iter().flat_map(|row| &row.values) {
            self.unshown.update(format!("{column:?} {cell:?}"));
        }
        let _ = writeln!(self.text, "{}: {how}", test.name());
        if usage.needs_a_page() {
            self.line(format!("starts at {}", test.entry_url));
        } else {
            self.line("opens no page");
        }
        if let Some(flow) = &test.signed_in_by {
            self.line(format!("is signed in by {}", flow.file.display()));
        }
        if let Some(start) = test.first_address() {
            self.site(&start);
        }
        // With no entry URL, a model's requests go to the base URL.
        if usage.is_open && !test.has_entry_url() {
            self.site(&Text("/".into()));
        }
        for action in usage.actions() {
            if let Action::Open(address) = action.innermost()
                && !address.0.starts_with('/')
            {
                self.site(address);
            }
        }
        self.probes(&usage, test.has_entry_url());
        self.clean_up(&test.after, &usage);
        if usage.is_open {
            for passage in test
                .passages()
                .filter(|passage| matches!(passage.content, Content::Prose(_)))
            {
                self.line(format!(
                    "prose at {}:{}",
                    passage.file.display(),
                    passage.line
                ));
            }
            for validation in test
                .validations
                .iter()
                .filter(|validation| validation.check.is_none())
            {
                self.line(format!("prose at {}:{}", test.name(), validation.line));
            }
        }
    }

    /// Notes the site that an address leads to. Only its origin is shown, since the rest may hold a secret.
    fn site(&mut self, address: &Text) {
        let address = self
            .row
            .as_ref()
            .map_or(address.0.clone(), |row| row.written_into(&address.0));
        let written = with_environment(&address, environment_variable).unwrap_or_default();
        self.unshown.update(&written);
        // A placeholder for a subdomain still leaves the domain to be known.
        let written = written.replace(['{', '}'], "");
        let url = Url::options()
            .base_url(self.settings.base_url.as_ref())
            .parse(&written);
        if let Some(url) = url.ok().filter(Url::has_host) {
            self.hosts.extend(url.host_str().map(str::to_owned));
            self.sites.insert(url.origin().ascii_serialization());
        }
    }

    fn probes(&mut self, usage: &Usage, has_entry_url: bool) {
        let catalog = &self.settings.catalog;
        let (mut programs, mut addresses) = (BTreeSet::new(), BTreeSet::new());
        for resource in usage.resources() {
            match resource {
                Resource::Request(method, address) => {
                    self.line(format!("sends {} to {address}", method.0));
                    if !has_entry_url || !address.0.starts_with('/') || address.0.starts_with("//")
                    {
                        self.site(address);
                    }
                }
                Resource::Program(call) => programs.extend([&call.name.0]),
                Resource::Address(name) => addresses.extend([&name.0]),
                Resource::Query(_) => {}
            }
        }
        let verb = |certain: bool, sure: &str, open: &str| {
            if certain {
                sure.to_owned()
            } else {
                format!("may {open}")
            }
        };
        for (name, program) in &catalog.programs {
            if usage.is_open || programs.contains(name) {
                let words: Vec<String> = [program.path.clone()]
                    .into_iter()
                    .chain(program.arguments.iter().map(|word| word.written()))
                    .collect();
                let path = with_environment(&program.path, environment_variable);
                self.unshown
                    .update(format!("{path:?} {:?}", program.environment));
                self.line(format!(
                    "{} the program {name:?}: {words:?}",
                    verb(programs.contains(name), "runs", "run")
                ));
            }
        }
        for (name, listed) in &catalog.addresses {
            if usage.is_open || addresses.contains(name) {
                let address = tcp_address(listed).unwrap_or_else(|_| listed.clone());
                self.hosts
                    .extend(address.rsplit_once(':').map(|(host, _)| host.to_owned()));
                self.line(format!(
                    "{} to {name:?}: {address}",
                    verb(addresses.contains(name), "connects", "connect")
                ));
            }
        }
        for name in usage.queries(catalog) {
            let query = &catalog.queries[&name];
            let (place, host) = database_place(&catalog.databases[&query.database])
                .unwrap_or_else(|error| (format!("({error})"), None));
            self.hosts.extend(host);
            let sql = query.sql.written();
            self.unshown.update(&sql);
            let sql = sql.split_whitespace().collect::<Vec<_>>().join(" ");
            self.line(format!(
                "{} {name:?} in {place}: {sql}",
                verb(!usage.is_open, "observes", "observe")
            ));
        }
    }

    fn clean_up(&mut self, after: &[Passage], usage: &Usage) {
        for flow in after.chunk_by(|a, b| a.file == b.file) {
            self.line(format!("cleans up with {}", flow[0].file.display()));
        }
        let owed = restored(&self.settings.catalog, usage);
        match (owed.is_empty() || usage.is_open, after.is_empty()) {
            (true, _) => {}
            (false, true) => self.line("has no After flow, so what it changes stays"),
            (false, false) => self.line(format!("must then have restored {}", owed.join(", "))),
        }
    }
}

fn restored(catalog: &Catalog, usage: &Usage) -> Vec<String> {
    let names = usage.queries(catalog).into_iter();
    names
        .filter(|name| catalog.queries[name].restored)
        .map(|name| format!("{name:?}"))
        .collect()
}
