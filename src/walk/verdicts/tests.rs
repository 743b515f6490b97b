//! The rules of verdicts, with no browser.

use super::*;
use crate::outcome::CheckResult;
use crate::spec::{Document, read_test};
use crate::steps::parse_check;
use crate::walk::Secrets;

struct Bench {
    verdicts: Verdicts,
    log: Log,
    _folder: tempfile::TempDir,
}

impl Bench {
    fn new() -> Self {
        let document = Document {
            file: "tests-specs/order.md".into(),
            text: "Entry URL: /\n\nInstructions: Order a drill.\n\nValidations:\n1. it costs 20.00\n2. we are thanked\n".into(),
        };
        let test = read_test(&document, &|_| Err(String::new()))
            .unwrap()
            .unwrap();
        let folder = tempfile::tempdir().unwrap();
        let listener = (test.name(), tokio::sync::mpsc::unbounded_channel().0);
        Self {
            verdicts: Verdicts::new(Arc::new(test)),
            log: Log::new(folder.path(), "order", Secrets::default(), listener),
            _folder: folder,
        }
    }

    fn pass(&mut self, validation: usize) {
        let proof = evidence(validation, &[(PRICE, Truth::True)]).into_proof();
        self.verdicts
            .pass(proof.ok().unwrap(), &mut self.log)
            .unwrap();
    }

    fn withhold(&mut self, evidence: &Evidence) {
        let objection = Objection::ChecksDidNotHold;
        self.verdicts
            .withhold(evidence, objection, &mut self.log)
            .unwrap();
    }

    fn result(self, stop: Option<&Stop>) -> TestResult {
        self.verdicts.into_result(stop, self.log)
    }
}

const PRICE: &str = "the page shows \"20.00\"";
const WORDING: &str = "the page shows \"Total\"";
const LOOK: &str = "the message looks like \"16px\"";

fn evidence(validation: usize, checks: &[(&str, Truth)]) -> Evidence {
    let checked = |&(check, truth): &(&str, Truth)| Checked {
        check: parse_check(check).unwrap(),
        truth,
        result: CheckResult {
            check: check.to_owned(),
            held: truth == Truth::True,
            observed: "it was so".to_owned(),
        },
        probe_result: None,
        count: None,
    };
    Evidence {
        validation,
        checks: checks.iter().map(checked).collect(),
        pictures: vec![Jpeg::from([0])],
        earlier: 0,
        moments: Vec::new(),
    }
}

#[test]
fn only_true_and_pictured_checks_are_a_proof() {
    let unpictured = Evidence {
        pictures: Vec::new(),
        ..evidence(1, &[(PRICE, Truth::True)])
    };
    let undecided = evidence(1, &[(PRICE, Truth::True), (WORDING, Truth::Undecided)]);
    for evidence in [unpictured, undecided, evidence(1, &[])] {
        assert!(evidence.into_proof().is_err());
    }
}

#[test]
fn the_reason_goes_by_what_the_false_checks_hold() {
    use Truth::{False, True, Undecided};
    for (truths, reason, verdict) in [
        ([False, False, False], Reason::Contradicted, Verdict::Fail),
        ([Undecided, False, False], Reason::Changed, Verdict::Fail),
        (
            [True, True, False],
            Reason::NeedsJudging,
            Verdict::Unresolved,
        ),
        (
            [Undecided, True, True],
            Reason::Ambiguous,
            Verdict::Unresolved,
        ),
    ] {
        let checks: Vec<_> = [PRICE, WORDING, LOOK].into_iter().zip(truths).collect();
        let mut bench = Bench::new();
        bench.withhold(&evidence(1, &checks));
        let first = &bench.result(None).validations[0];
        assert_eq!((first.reason, first.verdict), (reason, verdict));
    }
}

#[test]
fn a_test_passes_only_if_all_passed_and_nothing_stopped_it() {
    let verdict = |passed: &[usize], stop: Option<Stop>| {
        let mut bench = Bench::new();
        passed.iter().for_each(|validation| bench.pass(*validation));
        bench.result(stop.as_ref()).verdict
    };
    assert_eq!(verdict(&[1, 2], None), Verdict::Pass);
    assert_eq!(verdict(&[1, 1], None), Verdict::Unresolved);
    assert_eq!(
        verdict(&[1, 2], Some(Stop::Interrupted)),
        Verdict::Unresolved
    );
}

#[test]
fn a_failure_is_for_good_but_a_pass_can_be_taken_back() {
    let mut bench = Bench::new();
    bench.withhold(&evidence(1, &[(PRICE, Truth::False)]));
    bench.pass(1);
    bench.pass(2);
    let finding = (Truth::Undecided, "one more came".to_owned());
    let overturned =
        bench
            .verdicts
            .overturn((2, 0), finding, Some(Jpeg::from([0])), &mut bench.log);
    overturned.unwrap();
    let result = bench.result(None);
    let verdicts: Vec<Verdict> = result.validations.iter().map(|each| each.verdict).collect();
    assert_eq!(verdicts, [Verdict::Fail, Verdict::Unresolved]);
}
