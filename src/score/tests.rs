//! The arithmetic of a score, and its evidence.

use std::fs;

use super::freeze::{Frozen, sha256};
use super::manifest::{Bars, Kind};
use super::round::{Entry, FORMAT, Round};
use super::row::{Outcome, Row};
use super::tally::Score;
use super::{evidence, page};
use crate::outcome::samples::{failing, passing, run_of, stopped};
use crate::outcome::{RunResult, TestResult};

fn entry(name: &str, kind: Kind) -> Entry {
    Entry {
        name: name.into(),
        kind,
        description: "<script>".into(),
        trouble: None,
    }
}

fn healed(file: &str) -> TestResult {
    TestResult {
        healed: true,
        model_calls: 2,
        ..passing(file)
    }
}

/// A healthy version, a fault and a harmless change, each with one test.
fn round_of(tests: [TestResult; 3]) -> (Round, Vec<Option<RunResult>>) {
    let round = Round {
        format: FORMAT,
        started: jiff::Timestamp::UNIX_EPOCH,
        informed: None,
        bars: Bars {
            caught: 1,
            false_alarms: 0,
        },
        frozen: Frozen::of(&[], b"").unwrap(),
        skipped: Vec::new(),
        interrupted: false,
        versions: vec![
            entry("well", Kind::Healthy),
            entry("bug", Kind::Fault),
            entry("paint", Kind::Harmless),
        ],
    };
    (round, tests.map(|test| Some(run_of(vec![test]))).into())
}

#[test]
fn only_tests_that_pass_on_the_healthy_version_decide() {
    let healthy = run_of(vec![passing("a"), passing("b"), failing("broken")]);
    let judged = TestResult {
        model_calls: 1,
        ..passing("a")
    };
    let not_run = (Outcome::CouldNotRun, Outcome::CouldNotRun);
    for (a, b, expected) in [
        (
            passing("a"),
            passing("b"),
            (Outcome::Missed, Outcome::Clean),
        ),
        (
            healed("a"),
            passing("b"),
            (Outcome::Missed, Outcome::Healed),
        ),
        (
            judged,
            passing("b"),
            (Outcome::Missed, Outcome::PassedWithModel),
        ),
        (
            healed("a"),
            failing("b"),
            (Outcome::Caught, Outcome::FalseAlarm),
        ),
        (
            stopped("a", false),
            passing("b"),
            (Outcome::Caught, Outcome::FalseAlarm),
        ),
        (stopped("a", true), passing("b"), not_run),
        (stopped("a", true), failing("b"), not_run),
        (passing("a"), passing("other"), not_run),
    ] {
        let mut run = run_of(vec![a, b, failing("broken")]);
        let outcomes = |run: &RunResult| {
            let of = |kind| Row::judge(&entry("v", kind), Some(run), Some(&healthy)).outcome;
            (of(Kind::Fault), of(Kind::Harmless))
        };
        assert_eq!(outcomes(&run), expected);
        run.interrupted = true;
        assert_eq!(outcomes(&run), not_run);
    }
}

#[test]
fn the_status_is_zero_only_when_every_version_ran_and_the_bars_hold() {
    for (tests, status, hidden) in [
        ([passing("a"), failing("a"), healed("a")], 0, 0),
        ([passing("a"), healed("a"), passing("a")], 1, 1),
        ([passing("a"), failing("a"), failing("a")], 1, 0),
        ([passing("a"), passing("a"), stopped("a", true)], 1, 0),
        ([passing("a"), failing("a"), stopped("a", true)], 4, 0),
        ([passing("a"), stopped("a", true), passing("a")], 4, 0),
        ([failing("a"), failing("a"), passing("a")], 4, 0),
    ] {
        let (round, runs) = round_of(tests);
        let score = Score::count(&round, &runs);
        assert_eq!(score.exit_status(), status, "{score:#?}");
        assert_eq!(score.totals.healed_into_a_pass, hidden);
        let html = page::render(&score).unwrap();
        assert!(html.contains(score.verdict()) && html.contains("&lt;script&gt;"));
        assert!(!html.contains("<script"));
    }
}

#[test]
fn a_recount_gets_the_same_score_or_names_the_altered_file() {
    const RESULT: &str = "versions/bug/result.json";
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let (round, runs) = round_of([passing("a"), passing("a"), passing("a")]);
    for (entry, run) in round.versions.iter().zip(&runs) {
        let path = at(&format!("versions/{}/result.json", entry.name));
        crate::store::write_atomically(path, serde_json::to_vec(run).unwrap()).unwrap();
    }
    let sealed = evidence::seal(folder.path().into(), &round, Score::count(&round, &runs)).unwrap();
    let again = evidence::recount(folder.path()).unwrap();
    assert_eq!((again.score.totals.missed, again.seal), (1, sealed.seal));

    let refused = |expected: &str| {
        let refusal = evidence::recount(folder.path()).err().unwrap().to_string();
        assert!(refusal.contains(expected), "{refusal}");
    };
    let index = fs::read_to_string(at("SHA256SUMS")).unwrap();
    let sum = sha256(fs::read(at(RESULT)).unwrap());
    let forged = serde_json::to_vec(&run_of(vec![failing("a")])).unwrap();
    fs::write(at(RESULT), &forged).unwrap();
    refused("bug/result.json\" does not match its sum");
    let line = format!("{sum}  {RESULT}\n");
    let forged_line = format!("{}  {RESULT}\n", sha256(forged));
    fs::write(at("SHA256SUMS"), index.replace(&line, "")).unwrap();
    refused("bug/result.json\" has no sum");
    fs::write(at("SHA256SUMS"), index.replace(&line, &forged_line)).unwrap();
    refused("score.json\" is not what");
    fs::remove_file(at(RESULT)).unwrap();
    refused("bug/result.json\" is missing");
}
