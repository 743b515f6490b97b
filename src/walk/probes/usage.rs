//! Which probes a test will use, known before it runs, and whether the settings list them.

use std::collections::{BTreeMap, BTreeSet};

use crate::config::{Catalog, Program, Query};
use crate::spec::{PHONE_NAMES, Test};
use crate::steps::{Action, Call, Recording, Resource, Step, Text};

pub struct Usage {
    /// Those of the test and its recording, with each check as the action that waits for it.
    actions: Vec<Action>,
    has_entry_url: bool,
    /// Something has to receive its text messages, or at least give it a number.
    pub needs_a_phone: bool,
    /// A model will choose steps, and may pick anything that is listed.
    pub is_open: bool,
}

impl Usage {
    pub fn of(test: &Test, recording: Option<&Recording>) -> Self {
        let recorded = recording
            .into_iter()
            .flat_map(|recording| recording.steps.iter().chain(&recording.after));
        let mut actions = test.exact_actions();
        actions.extend(recorded.filter_map(|step| match step {
            Step::Do(action) => Some(action.clone()),
            Step::Verify { check, .. } => check.clone().map(Action::WaitUntil),
        }));
        let is_open = recording.is_none() && test.needs_model();
        let reads_texts =
            |action: &Action| action.mail_filters().iter().any(|it| it.is_text_message);
        let has_its_own = |action: &Action| matches!(action.innermost(), Action::Remember { name, .. } if name == PHONE_NAMES[0]);
        Self {
            needs_a_phone: test.speaks_of_a_phone()
                && (is_open
                    || actions.iter().any(reads_texts)
                    || (gives_the_phone(test, &actions) && !actions.iter().any(has_its_own))),
            actions,
            has_entry_url: test.has_entry_url(),
            is_open,
        }
    }

    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// Each once, in order.
    pub fn resources(&self) -> Vec<Resource<'_>> {
        let mut resources = Vec::new();
        for resource in self.actions.iter().flat_map(Action::resources) {
            if !resources.contains(&resource) {
                resources.push(resource);
            }
        }
        resources
    }

    /// The names of the queries that it may observe.
    pub fn queries(&self, catalog: &Catalog) -> BTreeSet<String> {
        let named = self
            .resources()
            .into_iter()
            .filter_map(|resource| match resource {
                Resource::Query(call) => Some(call.name.0.clone()),
                _ => None,
            });
        named
            .chain(catalog.queries.keys().filter(|_| self.is_open).cloned())
            .collect()
    }

    /// A test whose probes do nothing must be about the opening of its entry URL.
    pub fn needs_a_page(&self) -> bool {
        let acts =
            |action: &Action| matches!(action.innermost(), Action::Probe(probe) if probe.acts());
        self.has_entry_url
            && (self.is_open
                || self.actions.iter().any(Action::needs_a_page)
                || !self.actions.iter().any(acts))
    }

    /// The error names the first probe that the settings do not list, and the fix.
    pub fn check(&self, catalog: &Catalog) -> Result<(), String> {
        self.resources()
            .into_iter()
            .try_for_each(|resource| match resource {
                Resource::Request(..) => Ok(()),
                Resource::Program(call) => program(catalog, call).map(drop),
                Resource::Address(name) => address(catalog, name).map(drop),
                Resource::Query(call) => query(catalog, call).map(drop),
            })
    }
}

/// Whether the test's number stands in its entry URL or in one of the actions.
pub fn gives_the_phone<'a>(test: &'a Test, actions: impl IntoIterator<Item = &'a Action>) -> bool {
    let texts = actions.into_iter().flat_map(Action::texts);
    let mut names = texts.chain([&test.entry_url]).flat_map(Text::placeholders);
    names.any(|name| PHONE_NAMES.contains(&name.to_lowercase().as_str()))
}

pub fn query<'a>(catalog: &'a Catalog, call: &Call) -> Result<&'a Query, String> {
    let query = listed(&catalog.queries, "query", "queries", &call.name)?;
    takes("query", call, &query.sql.parameters).map(|()| query)
}

pub fn program<'a>(catalog: &'a Catalog, call: &Call) -> Result<&'a Program, String> {
    let program = listed(&catalog.programs, "program", "programs", &call.name)?;
    takes("program", call, &program.parameters).map(|()| program)
}

pub fn address<'a>(catalog: &'a Catalog, name: &Text) -> Result<&'a String, String> {
    listed(&catalog.addresses, "address", "addresses", name)
}

fn listed<'a, T>(
    entries: &'a BTreeMap<String, T>,
    noun: &str,
    section: &str,
    name: &Text,
) -> Result<&'a T, String> {
    entries.get(&name.0).ok_or_else(|| {
        let names: Vec<String> = entries.keys().map(|name| format!("{name:?}")).collect();
        let others = if names.is_empty() {
            String::new()
        } else {
            format!(", or use one of {}", names.join(", "))
        };
        format!("proofwalk.toml lists no {noun} {name}; add it under [{section}]{others}")
    })
}

fn takes(noun: &str, call: &Call, parameters: &[String]) -> Result<(), String> {
    if call.values.len() == parameters.len() {
        return Ok(());
    }
    Err(format!(
        "the {noun} {call} has the wrong number of values; write {}",
        wording(noun, &call.name.0, parameters)
    ))
}

/// `the query "orders" for "EMAIL"`.
pub fn wording(noun: &str, name: &str, parameters: &[String]) -> String {
    let call = Call {
        name: Text(name.to_owned()),
        values: parameters
            .iter()
            .map(|name| Text(name.to_uppercase()))
            .collect(),
    };
    format!("the {noun} {call}")
}
