//! What results add up to: how each test is shown, the files it points at, and the exit status.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use super::{Obstacle, Reason, RunResult, TestResult, ValidationResult, Verdict};
use crate::spec::file_and_row;

const NEVER_RAN: &str = "The run ended before this test began.";

/// A test's verdict as people are told it, the most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Failed,
    Unresolved,
    NeverRan,
    /// Passed, but not in every attempt.
    Flaky,
    Passed,
}

impl Standing {
    pub const ALL: [Self; 5] = [
        Self::Failed,
        Self::Unresolved,
        Self::NeverRan,
        Self::Flaky,
        Self::Passed,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Unresolved => "unresolved",
            Self::NeverRan => "never ran",
            Self::Flaky => "flaky",
            Self::Passed => "passed",
        }
    }
}

impl TestResult {
    /// Stands in for a planned test that the run did not get to.
    pub(super) fn never_ran(file: &str) -> Self {
        Self::without_result(file, "", NEVER_RAN)
    }

    pub(super) fn without_result(file: &str, title: &str, why: &str) -> Self {
        Self {
            file: file.to_owned(),
            title: title.to_owned(),
            obstacle: Some(Obstacle {
                why: why.to_owned(),
                could_not_run: false,
            }),
            ..Self::default()
        }
    }

    pub fn standing(&self) -> Standing {
        match self.verdict {
            Verdict::Fail => Standing::Failed,
            Verdict::Pass if self.flaky => Standing::Flaky,
            Verdict::Pass => Standing::Passed,
            Verdict::Unresolved => match &self.obstacle {
                Some(obstacle) if obstacle.why == NEVER_RAN => Standing::NeverRan,
                _ => Standing::Unresolved,
            },
        }
    }

    /// The test's file, without the number of an example.
    pub fn source_file(&self) -> &str {
        file_and_row(&self.file).0
    }

    /// The title, or the file of a test that has none.
    pub fn name(&self) -> &str {
        if self.title.trim().is_empty() {
            &self.file
        } else {
            &self.title
        }
    }

    /// The first thing that went wrong.
    pub fn trouble(&self) -> Option<&str> {
        let first = |verdict| {
            let mut validations = self.validations.iter();
            validations
                .find(|it| it.verdict == verdict)
                .map(|it| it.why.as_str())
        };
        let obstacle = self.obstacle.as_ref().map(|obstacle| obstacle.why.as_str());
        first(Verdict::Fail)
            .or(obstacle)
            .or(first(Verdict::Unresolved))
    }

    pub fn collect_attachments<'a>(&'a self, paths: &mut BTreeSet<&'a str>) {
        for validation in &self.validations {
            paths.extend(validation.screenshot.as_deref());
            paths.extend(validation.more_screenshots.iter().map(String::as_str));
        }
        paths.extend(self.draft.as_deref());
        paths.extend(self.files.iter().map(|file| file.path.as_str()));
        paths.extend(self.repair_pictures.iter().map(|it| it.picture.as_str()));
        for step in &self.steps {
            paths.extend(step.picture.as_deref());
            paths.extend(
                step.announcements
                    .iter()
                    .filter_map(|toast| toast.picture.as_deref()),
            );
            paths.extend(step.mails.iter().map(|mail| mail.file.as_str()));
            paths.extend(step.mails.iter().filter_map(|mail| mail.page.as_deref()));
        }
        let faults = self.trials.iter().flat_map(|trials| &trials.faults);
        paths.extend(faults.filter_map(|fault| fault.picture.as_deref()));
        for attempt in &self.attempts {
            attempt.collect_attachments(paths);
        }
    }
}

impl ValidationResult {
    /// The app says something else than was recorded, and nobody has ruled on whether that is wrong.
    pub fn has_only_changed(&self) -> bool {
        self.reason == Reason::Changed && self.referee.is_none()
    }

    /// The reason, and what the false checks saw where the reason does not already say it.
    pub fn why_with_observations(&self) -> String {
        let mut why = self.why.clone();
        for check in self.checks.iter().filter(|check| !check.held) {
            if !why.contains(check.observed.trim_end_matches('.')) {
                why += &format!(" Observed: {}", check.observed);
            }
        }
        why
    }
}

impl RunResult {
    /// 1 if a test failed, unless that was known; else 4 if one could not run; else 3 if anything is unresolved or the run
    /// was cut short; else 2 if there were no tests; else 0.
    pub fn exit_status(&self) -> u8 {
        let any = |holds: fn(&TestResult) -> bool| self.tests.iter().any(holds);
        let reported: HashSet<_> = self.tests.iter().map(|test| &test.file).collect();
        if any(|test| test.verdict == Verdict::Fail && test.known_failure.is_none()) {
            1
        } else if any(|test| {
            test.obstacle
                .as_ref()
                .is_some_and(|obstacle| obstacle.could_not_run)
        }) {
            4
        } else if self.interrupted
            || any(|test| test.verdict == Verdict::Unresolved)
            || self
                .info
                .planned
                .iter()
                .any(|file| !reported.contains(file))
        {
            3
        } else if self.tests.is_empty() {
            2
        } else {
            0
        }
    }

    pub fn count(&self, standing: Standing) -> usize {
        self.tests
            .iter()
            .filter(|test| test.standing() == standing)
            .count()
    }

    /// Every picture and mail that the results point at, relative to the run's folder.
    pub fn attachments(&self) -> BTreeSet<&str> {
        let mut paths = BTreeSet::new();
        for test in &self.tests {
            test.collect_attachments(&mut paths);
        }
        paths
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::samples::{failing, passing, run_of, stopped};

    #[test]
    fn the_exit_status_is_the_first_that_applies() {
        let status = |tests| run_of(tests).exit_status();
        assert_eq!(
            status(vec![stopped("a", true), failing("b"), stopped("c", false)]),
            1
        );
        assert_eq!(status(vec![stopped("a", false), stopped("b", true)]), 4);
        assert_eq!(status(vec![passing("a"), stopped("b", false)]), 3);
        assert_eq!(status(vec![passing("a"), TestResult::never_ran("b")]), 3);
        assert_eq!(status(vec![]), 2);
        assert_eq!(status(vec![passing("a")]), 0);
    }

    #[test]
    fn a_run_that_was_cut_short_is_never_green() {
        let mut run = run_of(vec![passing("a")]);
        run.interrupted = true;
        assert_eq!(run.exit_status(), 3);
        run.interrupted = false;
        run.info.planned.push("b".into());
        assert_eq!(run.exit_status(), 3);
    }

    #[test]
    fn a_flaky_pass_exits_zero_but_is_no_plain_pass() {
        let run = run_of(vec![TestResult {
            flaky: true,
            attempts: vec![stopped("a", true)],
            ..passing("a")
        }]);
        assert_eq!(run.exit_status(), 0);
        assert_eq!(
            (run.count(Standing::Flaky), run.count(Standing::Passed)),
            (1, 0)
        );
    }
}
