//! Which of the tests a run takes: by tag, by name, those that last failed, or one shard.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, bail};

use crate::basics::environment_variable;
use crate::outcome::{RunResult, Verdict};
use crate::spec::Test;
use crate::store::{self, Shard};

#[derive(clap::Args)]
#[command(next_help_heading = "Selection")]
pub struct SelectionArgs {
    /// Only tests with this tag; may be repeated
    #[arg(long, value_name = "TAG")]
    tag: Vec<String>,
    /// Leave out tests with this tag; may be repeated
    #[arg(long, value_name = "TAG")]
    skip_tag: Vec<String>,
    /// Only tests whose title or path holds this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    name: Vec<String>,
    /// Only tests that did not pass when they last ran
    #[arg(long)]
    last_failed: bool,
    /// Part I of N, counted from 1; N alone takes I from JOB_COMPLETION_INDEX or CI_NODE_INDEX
    #[arg(long, value_name = "I/N", env = "PROOFWALK_SHARD")]
    shard: Option<String>,
    /// An earlier result.json, by whose durations the shards are balanced
    #[arg(long, value_name = "FILE", requires = "shard")]
    durations: Option<PathBuf>,
}

impl SelectionArgs {
    /// A shard is left out, since it may come from a variable that is set for another command.
    pub fn is_given(&self) -> bool {
        !self.tag.is_empty() || !self.name.is_empty() || self.last_failed
    }

    /// A shard may be empty; any other selection may not. `out` is where the last run may be.
    pub fn select(
        &self,
        mut tests: Vec<Test>,
        out: Option<&PathBuf>,
    ) -> anyhow::Result<(Vec<Test>, Option<Shard>)> {
        let holds = |text: &str, part: &String| text.to_lowercase().contains(&part.to_lowercase());
        let has_tag = |test: &Test, tag: &String| {
            test.tags
                .iter()
                .any(|own| own.to_lowercase() == tag.to_lowercase())
        };
        tests.retain(|test| self.tag.is_empty() || self.tag.iter().any(|tag| has_tag(test, tag)));
        tests.retain(|test| {
            self.name.is_empty()
                || self
                    .name
                    .iter()
                    .any(|part| holds(&test.title, part) || holds(&test.name(), part))
        });
        if tests.is_empty() {
            bail!("no test has that tag and name");
        }
        tests.retain(|test| !self.skip_tag.iter().any(|tag| has_tag(test, tag)));
        if tests.is_empty() {
            bail!("--skip-tag leaves no test to run");
        }
        if self.last_failed {
            keep_last_failed(&mut tests, out)?;
        }
        let Some(written) = &self.shard else {
            return Ok((tests, None));
        };
        let (index, total) = read_shard(written, &environment_variable)?;
        let names: Vec<String> = tests.iter().map(Test::name).collect();
        let owners = deal(&names, &self.read_durations()?, total);
        let own = tests
            .into_iter()
            .zip(&owners)
            .filter(|(_, owner)| **owner == index)
            .map(|(test, _)| test);
        Ok((
            own.collect(),
            Some(Shard::new(
                index,
                total,
                names.into_iter().zip(owners).collect(),
            )),
        ))
    }

    fn read_durations(&self) -> anyhow::Result<HashMap<String, u64>> {
        let Some(path) = &self.durations else {
            return Ok(HashMap::new());
        };
        let read = || {
            anyhow::Ok(serde_json::from_str::<RunResult>(&crate::spec::decode(
                &std::fs::read(path)?,
            ))?)
        };
        let result = read().map_err(|error| {
            anyhow::anyhow!(
                "--durations {} is not a result.json: {error}",
                path.display()
            )
        })?;
        Ok(result
            .tests
            .into_iter()
            .map(|test| (test.file, test.duration_ms))
            .collect())
    }
}

fn keep_last_failed(tests: &mut Vec<Test>, out: Option<&PathBuf>) -> anyhow::Result<()> {
    let folders = out.cloned().into_iter().chain(store::run_folders());
    let mut last: HashMap<String, Verdict> = HashMap::new();
    for result in folders.filter_map(|folder| store::read_run(&folder).ok()) {
        for test in result.tests {
            last.entry(test.file).or_insert(test.verdict);
        }
        if tests.iter().all(|test| last.contains_key(&test.name())) {
            break;
        }
    }
    tests.retain(|test| {
        last.get(&test.name())
            .is_some_and(|verdict| *verdict != Verdict::Pass)
    });
    if tests.is_empty() {
        bail!("--last-failed found no test that did not pass when it last ran");
    }
    Ok(())
}

fn read_shard(
    written: &str,
    env: &dyn Fn(&str) -> Option<String>,
) -> anyhow::Result<(usize, usize)> {
    let number = |text: &str| text.trim().parse::<usize>().ok();
    let (index, total) = match written.split_once('/') {
        Some((index, total)) => (number(index), number(total)),
        None => {
            // Kubernetes counts from 0, GitLab from 1.
            let from_kubernetes =
                env("JOB_COMPLETION_INDEX").map(|index| number(&index).map(|index| index + 1));
            let index =
                from_kubernetes.or_else(|| env("CI_NODE_INDEX").map(|index| number(&index)));
            (index.context("--shard N needs JOB_COMPLETION_INDEX or CI_NODE_INDEX; or write it as I/N, such as 1/4")?, number(written))
        }
    };
    let shard = index
        .zip(total)
        .filter(|(index, total)| (1..=*total).contains(index) && *total <= 10_000);
    shard.with_context(|| {
        format!(
            "--shard {written} is not a part of a whole; write I/N with I from 1 to N, such as 1/4"
        )
    })
}

/// Each test's shard. Longest first, each to the shard with least to do; every machine works out the same.
fn deal(names: &[String], durations: &HashMap<String, u64>, total: usize) -> Vec<usize> {
    let usual = durations.values().sum::<u64>() / durations.len().max(1) as u64;
    let duration = |test: usize| durations.get(&names[test]).copied().unwrap_or(usual).max(1);
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by_key(|test| (std::cmp::Reverse(duration(*test)), &names[*test]));
    let (mut loads, mut owners) = (vec![0; total], vec![0; names.len()]);
    for test in order {
        let lightest = (0..total)
            .min_by_key(|shard| loads[*shard])
            .unwrap_or_default();
        loads[lightest] += duration(test);
        owners[test] = lightest + 1;
    }
    owners
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_are_balanced_by_duration() {
        let names = ["a", "b", "c", "d"].map(String::from);
        assert_eq!(deal(&names, &HashMap::new(), 2), [1, 2, 1, 2]);
        let durations = names.iter().cloned().zip([10, 10, 30, 10]).collect();
        assert_eq!(deal(&names, &durations, 2), [2, 2, 1, 2]);
    }

    #[test]
    fn the_index_may_come_from_the_engine() {
        let only = |known: &'static str| move |name: &str| (name == known).then(|| "2".to_owned());
        assert_eq!(
            read_shard("4", &only("JOB_COMPLETION_INDEX")).unwrap(),
            (3, 4)
        );
        assert_eq!(read_shard("4", &only("CI_NODE_INDEX")).unwrap(), (2, 4));
        assert_eq!(read_shard("1/4", &only("CI_NODE_INDEX")).unwrap(), (1, 4));
        for bad in ["4", "0/4", "5/4", "one/two"] {
            assert!(read_shard(bad, &|_| None).is_err(), "{bad}");
        }
    }
}
