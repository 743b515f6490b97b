//! The manifest: the bars, and the versions of the app to run the suite on. No I/O.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::config;

pub const PORT: &str = "{port}";
pub const SMTP_PORT: &str = "{smtp_port}";
pub const PROOFWALK: &str = "{proofwalk}";
const LONGEST_NAME: usize = 64;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub bars: Bars,
    /// Seconds that a version may take to answer.
    #[serde(default = "default_start_timeout")]
    pub start_timeout: u32,
    /// The healthy one comes first.
    #[serde(rename = "version")]
    pub versions: Vec<Version>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bars {
    /// At least this many.
    pub caught: usize,
    /// At most this many.
    pub false_alarms: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Healthy,
    Fault,
    Harmless,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Version {
    pub name: String,
    pub kind: Kind,
    pub description: String,
    pub address: Option<String>,
    #[serde(default)]
    pub command: Vec<String>,
}

fn default_start_timeout() -> u32 {
    60
}

impl Manifest {
    /// The error names the cause and the fix.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut manifest: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        let mut names = HashSet::new();
        for version in &manifest.versions {
            let name = &version.name;
            version
                .check()
                .map_err(|problem| format!("the version {name:?} {problem}"))?;
            if !names.insert(name.to_lowercase()) {
                return Err(format!("two versions are named {name:?}; rename one"));
            }
        }
        let count = |kind| manifest.versions.iter().filter(|v| v.kind == kind).count();
        let (healthy, faults) = (count(Kind::Healthy), count(Kind::Fault));
        if healthy != 1 {
            return Err(format!(
                "{healthy} versions have kind = \"healthy\"; exactly one must"
            ));
        }
        if manifest.versions.len() == 1 {
            return Err("there is nothing to score; add a fault or a harmless change".into());
        }
        if manifest.bars.caught > faults {
            return Err(format!(
                "the bar is {} caught, and only {faults} can be; lower it or add faults",
                manifest.bars.caught
            ));
        }
        manifest
            .versions
            .sort_by_key(|version| version.kind != Kind::Healthy);
        Ok(manifest)
    }

    /// The healthy version and the named ones; with no names, all.
    pub fn select(&self, only: &[String]) -> Result<Vec<&Version>, String> {
        let names: Vec<&str> = self.versions.iter().map(|v| v.name.as_str()).collect();
        let only: Vec<&str> = only.iter().map(|name| name.trim()).collect();
        if let Some(unknown) = only.iter().find(|name| !names.contains(name)) {
            return Err(format!(
                "no version is named {unknown:?}; choose from {}",
                names.join(", ")
            ));
        }
        let wanted = |version: &&Version| {
            only.is_empty() || version.kind == Kind::Healthy || only.contains(&&*version.name)
        };
        let chosen: Vec<_> = self.versions.iter().filter(wanted).collect();
        if chosen.len() == 1 {
            return Err("--only leaves nothing to score; name a fault or a harmless change".into());
        }
        Ok(chosen)
    }
}

impl Version {
    pub fn takes(&self, slot: &str) -> bool {
        self.command.iter().any(|word| word.contains(slot))
    }

    /// Where it answers, once its command has been given `port`.
    pub fn url(&self, port: u16) -> Result<Url, String> {
        let address = self.address.as_deref().unwrap_or("http://127.0.0.1:{port}");
        config::web_address(&address.trim().replace(PORT, &port.to_string()))
            .map_err(|expected| format!("has a bad address; write {expected}"))
    }

    /// Whether someone who reads the address can tell what it serves.
    pub fn address_gives_it_away(&self) -> bool {
        let spaced = |text: &str| {
            let words = text.replace(|letter: char| !letter.is_alphanumeric(), " ");
            format!(" {} ", words.to_lowercase())
        };
        let address = spaced(self.address.as_deref().unwrap_or_default());
        [&self.name, "healthy", "fault", "harmless"]
            .iter()
            .any(|word| address.contains(&spaced(word)))
    }

    fn check(&self) -> Result<(), String> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
        if !(1..=LONGEST_NAME).contains(&self.name.len()) || !self.name.chars().all(is_plain) {
            return Err(format!(
                "needs a name of up to {LONGEST_NAME} letters, digits, hyphens or underscores, since it names a folder"
            ));
        }
        if self.address.is_none() && self.command.is_empty() {
            return Err("needs an address or a command".into());
        }
        let picks_a_port = self.address.as_ref().is_none_or(|at| at.contains(PORT));
        if picks_a_port && !self.takes(PORT) {
            return Err(format!(
                "needs {PORT} in its command, or an address with a fixed port"
            ));
        }
        self.url(1).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOOD: &str = r#"
        bars = { caught = 1, false_alarms = 0 }
        [[version]]
        name = "late"
        kind = "fault"
        description = "Mail comes late."
        command = ["app", "--port={port}"]
        [[version]]
        name = "well"
        kind = "healthy"
        description = "As released."
        address = "localhost:3000"
    "#;

    #[test]
    fn the_healthy_version_always_runs_and_runs_first() {
        let manifest = Manifest::parse(GOOD).unwrap();
        let chosen = manifest.select(&[" late".into()]).unwrap();
        assert_eq!([&chosen[0].name, &chosen[1].name], ["well", "late"]);
        assert_eq!(chosen[1].url(81).unwrap().as_str(), "http://127.0.0.1:81/");
        let refusal = |name: &str| manifest.select(&[name.into()]).unwrap_err();
        assert!(refusal("lat").contains("choose from well, late"));
        assert!(refusal("well").contains("nothing to score"));
    }

    #[test]
    fn each_mistake_is_named() {
        for (from, to, expected) in [
            ("caught = 1", "caught = 2", "only 1 can be"),
            ("\"healthy\"", "\"harmless\"", "exactly one must"),
            ("\"late\"", "\"WELL\"", "two versions are named"),
            ("\"late\"", "\"../late\"", "names a folder"),
            ("={port}", "=80", "needs {port} in its command"),
            (":3000", ":{port}", "needs {port} in its command"),
            ("localhost:3000", "ftp://localhost", "bad address"),
            ("address =", "# ", "an address or a command"),
            ("address =", "adress =", "unknown field"),
        ] {
            let problem = Manifest::parse(&GOOD.replace(from, to)).unwrap_err();
            assert!(problem.contains(expected), "{to}: {problem}");
        }
    }

    #[test]
    fn an_address_gives_a_version_away_only_by_whole_words() {
        for (host, tells) in [
            ("Well.test", true),
            ("fault-3.test", true),
            ("default.dwell.test", false),
        ] {
            let manifest = Manifest::parse(&GOOD.replace("localhost", host)).unwrap();
            assert_eq!(manifest.versions[0].address_gives_it_away(), tells);
        }
    }
}
