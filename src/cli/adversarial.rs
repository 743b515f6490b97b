//! The flags of `run --adversarial`, and the saving of what it finds.

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ValueEnum;

use crate::outcome::RunResult;
use crate::rules::adversarial::{Tactic, contrary, crack, test_of_rule};
use crate::spec::Test;
use crate::store;

#[derive(clap::Args)]
#[command(next_help_heading = "Adversarial")]
pub struct AdversarialArgs {
    /// Let the model try what a careless or contrary user would, starting from each test
    #[arg(long, conflicts_with = "shard")]
    pub adversarial: bool,
    /// Only this kind of try; may be repeated
    #[arg(long, value_name = "NAME", requires = "adversarial")]
    tactic: Vec<Tactic>,
    /// Start from this business rule, in place of tests; may be repeated
    #[arg(
        long,
        value_name = "ID",
        requires = "adversarial",
        conflicts_with = "paths"
    )]
    rule: Vec<String>,
    /// The file that holds the rules [default: rules.md]
    #[arg(long, value_name = "FILE", requires = "rule")]
    rules: Option<PathBuf>,
}

impl AdversarialArgs {
    /// A test for each rule that was named; `None` if none was.
    pub fn tests_of_rules(&self) -> anyhow::Result<Option<Vec<Test>>> {
        if self.rule.is_empty() {
            return Ok(None);
        }
        let file = self
            .rules
            .clone()
            .or_else(|| store::rules::usual_rules_file(Path::new(".")))
            .context("no rules file was found; name it with --rules")?;
        let book = store::rules::read_rules(&file)?;
        let test = |id: &String| {
            book.get(id)
                .map(test_of_rule)
                .with_context(|| format!("{} has no rule {id}", file.display()))
        };
        self.rule
            .iter()
            .map(test)
            .collect::<anyhow::Result<_>>()
            .map(Some)
    }

    pub fn tries(&self, tests: &[Test]) -> Vec<Test> {
        let tactics = || {
            Tactic::value_variants()
                .iter()
                .filter(|tactic| self.tactic.is_empty() || self.tactic.contains(tactic))
        };
        tests
            .iter()
            .flat_map(|test| tactics().map(|tactic| contrary(test, *tactic)))
            .collect()
    }
}

/// An earlier crack of the same name is kept, since it may be another one.
pub fn save_cracks(tries: &[Test], run: &RunResult) -> anyhow::Result<()> {
    for (test, result) in tries.iter().zip(&run.tests) {
        let Some(text) = crack(test, result) else {
            continue;
        };
        let numbered = (2..).map(|number| test.file.with_extension(format!("{number}.md")));
        let is_free = |path: &PathBuf| {
            std::fs::read_to_string(path).map_or(!path.exists(), |known| known == text)
        };
        let path = std::iter::once(test.file.clone())
            .chain(numbered)
            .find(is_free)
            .context("no file name is free")?;

        store::write_atomically(&path, &text)?;
        println!(
            "Saved a crack as exact steps. To reproduce it: proofwalk run {}",
            path.display()
        );
    }
    Ok(())
}
