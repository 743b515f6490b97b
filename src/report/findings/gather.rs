//! Works out how each rule fared, from the run and from the project's rules, design and tests.

use std::path::Path;

use crate::outcome::{RunResult, Standing, TestResult, Verdict};
use crate::report::account;
use crate::report::words::one_line;
use crate::spec::TESTS_FOLDER;
use crate::store::design::{Case, Design, Shelf};
use crate::store::findings::{FORMAT, Finding, Findings, Hit, OpenQuestion, State};
use crate::store::rules::RuleBook;
use crate::store::{self, LoadError};

/// `None` if no test of the run names a rule. A project file that cannot be read becomes a note.
pub fn gather(run: &RunResult, project: &Path) -> Option<Findings> {
    if run.tests.iter().all(|test| test.rules.is_empty()) {
        return None;
    }
    let mut notes = Vec::new();
    let mut note = |error: LoadError| {
        let error = error.to_string();
        let cause = error.lines().next().unwrap_or_default();
        notes.push(format!("Coverage is incomplete. {cause}"));
    };
    let design = Design::read(project).map_err(&mut note).ok();
    let book = (design.as_ref()).and_then(|design| design.rules().map_err(&mut note).ok());
    let book = book.unwrap_or_default();
    let folder = project.join(TESTS_FOLDER);
    let mut written = Vec::new();
    if folder.is_dir() && !book.rules.is_empty() {
        match store::load_tests(&[folder]) {
            Ok(tests) => written.extend(tests.into_iter().flat_map(|test| test.rules)),
            Err(LoadError::NoTests { .. }) => {}
            Err(error) => note(error),
        }
    }
    if book.rules.is_empty() && notes.is_empty() {
        notes.push(
            "No rules file was found, so only the rules that tests name are listed.".to_owned(),
        );
    }
    let sources = Sources {
        run,
        design,
        book,
        written,
    };
    let mut rules: Vec<Finding> = sources.ids().iter().map(|id| sources.finding(id)).collect();
    rules.sort_by_key(|finding| finding.state);
    Some(Findings {
        format: FORMAT,
        started: run.info.started,
        rules,
        notes,
    })
}

struct Sources<'a> {
    run: &'a RunResult,
    design: Option<Design>,
    book: RuleBook,
    /// The rules that the project's tests name, whether or not they ran.
    written: Vec<String>,
}

impl Sources<'_> {
    /// A test may write a rule out after its ID.
    fn id_of<'a>(&'a self, named: &'a str) -> &'a str {
        let start = named.split(':').next().unwrap_or(named);
        let rule = self.book.get(&start.trim().replace(' ', "-"));
        rule.map_or(named, |rule| &rule.id)
    }

    fn names(&self, names: &[String], id: &str) -> bool {
        names
            .iter()
            .any(|named| self.id_of(named).eq_ignore_ascii_case(id))
    }

    fn ids(&self) -> Vec<String> {
        let mut ids: Vec<String> = self.book.rules.iter().map(|rule| rule.id.clone()).collect();
        for named in self.run.tests.iter().flat_map(|test| &test.rules) {
            if !self.names(&ids, self.id_of(named)) {
                ids.push(named.clone());
            }
        }
        ids
    }

    fn cases(&self) -> impl Iterator<Item = &Case> {
        self.design.iter().flat_map(|design| &design.ledger.cases)
    }

    fn finding(&self, id: &str) -> Finding {
        let tests = self.run.tests.iter();
        let tests: Vec<&TestResult> = tests.filter(|test| self.names(&test.rules, id)).collect();
        let count = |standing| {
            tests
                .iter()
                .filter(|test| test.standing() == standing)
                .count()
        };
        let passed = count(Standing::Passed);
        let questions = self.questions(id);
        let shelf = |case: &Case| self.design.as_ref()?.shelf(case);
        let designed: Vec<&Case> = (self.cases())
            .filter(|case| case.cites(id) && shelf(case).is_some_and(Shelf::is_in_use))
            .collect();
        let state = if count(Standing::Failed) > 0 {
            State::Broken
        } else if passed < tests.len() {
            State::Unresolved
        } else if passed > 0 {
            State::Held
        } else if !designed.is_empty() || self.names(&self.written, id) {
            State::NotRun
        } else if !questions.is_empty() {
            State::Blocked
        } else {
            State::NoCase
        };
        let troubled = tests.iter().filter(|test| match state {
            State::Broken => test.standing() == Standing::Failed,
            _ => test.standing() != Standing::Passed,
        });
        Finding {
            rule: id.to_owned(),
            text: (self.book.get(id)).map_or_else(String::new, |rule| rule.text.clone()),
            state,
            passed,
            hits: troubled.flat_map(|test| self.hits(test)).collect(),
            remarks: self.remarks(id, &designed),
            questions,
            proposed: None,
            decided: None,
        }
    }

    fn remarks(&self, id: &str, designed: &[&Case]) -> Vec<String> {
        let Some(design) = self.design.as_ref().filter(|_| !self.book.rules.is_empty()) else {
            return Vec::new();
        };
        let mut remarks = Vec::new();
        if self.book.get(id).is_none() {
            remarks.push("not in the rules file".to_owned());
        }
        let untestable = design.ledger.untestable.get(id);
        remarks.extend(untestable.map(|why| format!("cannot be tested: {why}")));
        for case in designed {
            if !case.stale_rules(&self.book).is_empty() {
                remarks.push(format!(
                    "{} is stale: a rule changed after it was written",
                    case.id
                ));
            }
        }
        let drafts = designed
            .iter()
            .filter(|case| design.shelf(case) == Some(Shelf::Draft));
        let drafts: Vec<&str> = drafts.map(|case| case.id.as_str()).collect();
        if !drafts.is_empty() {
            remarks.push(format!("not yet approved: {}", drafts.join(", ")));
        }
        remarks
    }

    fn questions(&self, id: &str) -> Vec<OpenQuestion> {
        let open = self.design.iter().flat_map(Design::open_questions);
        let about = open.filter(|question| question.rule.eq_ignore_ascii_case(id));
        let aged = about.map(|question| {
            let hours = self
                .run
                .info
                .started
                .duration_since(question.asked)
                .as_hours();
            OpenQuestion {
                id: question.id.clone(),
                text: question.text.clone(),
                days_open: usize::try_from(hours / 24).unwrap_or(0),
                blocks: question.blocks.clone(),
            }
        });
        aged.collect()
    }

    /// One for each failed validation; for a test that did not fail, its first problem.
    fn hits(&self, test: &TestResult) -> Vec<Hit> {
        let case = match self.cases().find(|case| test.tags.contains(&case.id)) {
            Some(case) => format!("{} {}", case.id, test.name()),
            None => test.name().to_owned(),
        };
        let hit = |expected: &str, actual: String, evidence| Hit {
            case: case.clone(),
            file: test.file.clone(),
            expected: expected.to_owned(),
            actual,
            evidence,
        };
        let failed = test
            .validations
            .iter()
            .filter(|one| one.verdict == Verdict::Fail);
        let mut hits: Vec<Hit> = failed
            .map(|one| {
                hit(
                    &one.text,
                    one_line(one.why_with_observations().trim()),
                    one.screenshot.clone(),
                )
            })
            .collect();
        if hits.is_empty() {
            let flaky = if test.flaky { "flaky; " } else { "" };
            let picture = account::problems(test)
                .into_iter()
                .find_map(|problem| problem.picture);
            hits.push(hit(
                "",
                format!("{flaky}{}", account::headline(test)),
                picture,
            ));
        }
        hits
    }
}
