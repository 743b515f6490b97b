//! The queries, programs and addresses that tests may use, and the sites that need approval. None by default.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use toml::Value;

use super::merge::SettingsError;
use super::table::SETTINGS;
use super::template::Template;
use super::values;

const PROTECTED: &str = "protected";
/// Databases first, since queries name them.
const SECTIONS: [&str; 4] = ["databases", "queries", "programs", "addresses"];
const SCHEMES: [&str; 6] = [
    "sqlite:",
    "postgres:",
    "postgresql:",
    "mysql:",
    "mariadb:",
    "{env.",
];

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// Addresses, which may hold `{env.NAME}`.
    pub databases: BTreeMap<String, String>,
    pub queries: BTreeMap<String, Query>,
    pub programs: BTreeMap<String, Program>,
    /// `HOST:PORT`, which may hold `{env.NAME}`.
    pub addresses: BTreeMap<String, String>,
    protected_hosts: Vec<String>,
    pub protects_everything: bool,
}

#[derive(Clone, Debug)]
pub struct Query {
    /// A key of the catalog's databases.
    pub database: String,
    pub sql: Template,
    pub about: String,
    /// An `After` flow must bring its rows back.
    pub restored: bool,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub path: String,
    pub arguments: Vec<Template>,
    pub parameters: Vec<String>,
    pub about: String,
    pub timeout: Option<Duration>,
    /// The environment variables that it is given beside the basic ones.
    pub environment: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenQuery {
    sql: String,
    database: Option<String>,
    #[serde(default)]
    about: String,
    restored: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenProgram {
    command: Vec<String>,
    #[serde(default)]
    about: String,
    timeout: Option<Value>,
    #[serde(default)]
    environment: Vec<String>,
}

/// A problem and its fix.
type Fault = (String, String);

fn fault<T>(problem: impl Into<String>, fix: impl Into<String>) -> Result<T, Fault> {
    Err((problem.into(), fix.into()))
}

/// The section that a key names, in the singular too.
fn section_of(key: &str) -> Option<usize> {
    let key = key.to_lowercase();
    let singulars = ["database", "query", "program", "address"];
    (0..SECTIONS.len()).find(|index| key == SECTIONS[*index] || key == singulars[*index])
}

/// Whether this entry at the top of the file is the catalog's.
pub fn takes(key: &str, value: &Value) -> bool {
    key.eq_ignore_ascii_case(PROTECTED) || (section_of(key).is_some() && value.is_table())
}

/// Whether a key belongs at the top of the file, and so has strayed if it is in a section.
pub fn is_top_level(key: &str) -> bool {
    let key = key.replace('_', "-");
    key == PROTECTED || SETTINGS.iter().any(|setting| setting.name == key)
}

impl Catalog {
    /// Takes each entry's key, value and line.
    pub(super) fn read(mut entries: Vec<(&str, &Value, usize)>) -> Result<Self, SettingsError> {
        let mut catalog = Self::default();
        entries.sort_by_key(|(key, ..)| section_of(key));
        for (key, value, line) in entries {
            let refusal = |place: &str, (problem, fix): Fault| SettingsError::BadFile {
                line,
                problem: format!("{place} {problem}"),
                fix,
            };
            let (Some(section), Value::Table(table)) = (section_of(key), value) else {
                catalog
                    .protect(value)
                    .map_err(|fault| refusal(key, fault))?;
                continue;
            };
            for (name, value) in table {
                catalog
                    .add(SECTIONS[section], name, value)
                    .map_err(|fault| refusal(&format!("{name:?} in [{key}]"), fault))?;
            }
        }
        Ok(catalog)
    }

    fn protect(&mut self, value: &Value) -> Result<(), Fault> {
        let listed = match value {
            Value::Boolean(everything) => {
                self.protects_everything = *everything;
                return Ok(());
            }
            Value::Array(listed) => listed.as_slice(),
            one => std::slice::from_ref(one),
        };
        for entry in listed {
            let Some(Ok(hosts)) = entry.as_str().map(values::hosts) else {
                return fault(
                    "cannot be read",
                    "write true, or a list of hosts such as [\"shop.example.com\"]",
                );
            };
            self.protects_everything |= hosts.iter().any(|host| host == "true");
            self.protected_hosts.extend(hosts);
        }
        Ok(())
    }

    fn add(&mut self, section: &str, name: &str, value: &Value) -> Result<(), Fault> {
        // "jobs" is a fine name for a query, but no query is a number or a single word.
        let could_be_its_own = match value {
            Value::String(text) => section != "queries" || text.contains(char::is_whitespace),
            other => other.is_table() || (section == "programs" && other.is_array()),
        };
        if name == PROTECTED || (is_top_level(name) && !could_be_its_own) {
            return fault("is a setting", "move it above the first section");
        }
        let name = name.to_owned();
        match (section, value.as_str().map(str::trim)) {
            ("queries", _) => {
                self.queries.insert(name, self.query(value)?);
            }
            ("programs", _) => {
                self.programs.insert(name, program(value)?);
            }
            ("databases", Some(url)) if SCHEMES.iter().any(|scheme| url.starts_with(scheme)) => {
                self.databases.insert(name, url.to_owned());
            }
            ("databases", _) => {
                return fault(
                    "is not a database's address",
                    "write \"sqlite:FILE\", \"postgres://USER@HOST/NAME\", \"mysql://USER@HOST/NAME\" or \"{env.NAME}\"",
                );
            }
            (_, Some(address)) if is_host_and_port(address) => {
                self.addresses.insert(name, address.to_owned());
            }
            _ => return fault("is not an address", "write \"HOST:PORT\""),
        }
        Ok(())
    }

    fn query(&self, value: &Value) -> Result<Query, Fault> {
        let written: WrittenQuery = entry(
            value,
            "sql",
            "write NAME = \"SELECT …\", or a section with sql and, if wanted, database, about and restored",
        )?;
        let names: Vec<&str> = self.databases.keys().map(String::as_str).collect();
        let database = match (written.database, &names[..]) {
            (_, []) => {
                return fault(
                    "has no database",
                    "add one under [databases], as in main = \"sqlite:app.db\"",
                );
            }
            (Some(name), _) if names.contains(&name.as_str()) => name,
            (None, [only]) => (*only).to_owned(),
            _ => {
                return fault(
                    "does not name a listed database",
                    format!("set its database to one of: {}", names.join(", ")),
                );
            }
        };
        let sql = Template::sql(written.sql.trim()).or_else(|name| {
            fault(
                format!("has {{{name}}} inside a quoted text"),
                format!("put it outside the quotes and join the two in SQL, or write {{{{{name}}} for the braces themselves"),
            )
        })?;
        Ok(Query {
            database,
            sql,
            about: written.about,
            restored: written.restored.unwrap_or(true),
        })
    }

    /// Whether the host, or a domain above it, is marked as protected.
    pub fn protects(&self, host: &str) -> bool {
        let host = host.trim_end_matches('.').to_lowercase();
        self.protected_hosts.iter().any(|protected| {
            host.strip_suffix(protected.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        })
    }
}

/// A table, or in short the value of its one needed key.
fn entry<'a, T: Deserialize<'a>>(value: &Value, key: &str, fix: &str) -> Result<T, Fault> {
    let table = match value {
        Value::Table(table) => table.clone(),
        short => toml::Table::from_iter([(key.to_owned(), short.clone())]),
    };
    if let Some(stray) = table.keys().find(|key| is_top_level(key)) {
        return fault(
            format!("holds the setting {stray}"),
            "move it above the first section",
        );
    }
    table.try_into().or_else(|error: toml::de::Error| {
        fault(format!("cannot be read: {}", error.message().trim()), fix)
    })
}

fn program(value: &Value) -> Result<Program, Fault> {
    const FIX: &str = "write the command as a list, as in [\"redis-cli\", \"GET\", \"{key}\"], since there is no shell; a section may add about, timeout and environment";
    let written: WrittenProgram = entry(value, "command", FIX)?;
    let Some((path, words)) = written.command.split_first() else {
        return fault("has no command", FIX);
    };
    if !Template::word(path, Vec::new()).parameters.is_empty() {
        return fault(
            "leaves the program to the test",
            "name the program itself; only its arguments may be parameters",
        );
    }
    let mut parameters = Vec::new();
    let mut arguments = Vec::new();
    for word in words {
        let argument = Template::word(word, parameters);
        parameters = argument.parameters.clone();
        arguments.push(argument);
    }
    let timeout = written
        .timeout
        .map(|time| {
            values::timeout(
                &time
                    .as_str()
                    .map_or_else(|| time.to_string(), str::to_owned),
            )
        })
        .transpose()
        .or_else(|expected| {
            fault(
                "has a timeout that cannot be used",
                format!("write {expected}"),
            )
        })?;
    Ok(Program {
        path: path.clone(),
        arguments,
        parameters,
        about: written.about,
        timeout,
        environment: written.environment,
    })
}

fn is_host_and_port(address: &str) -> bool {
    address.contains("{env.")
        || address.rsplit_once(':').is_some_and(|(host, port)| {
            !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok()
        })
}
