//! From rules to drafts, through review, to findings and their triage.

use serde_json::{Value, json};

use crate::support::{Outcome, Project, ScriptedModel, Server, call};

const RULES: &str = "# Library\n\n\
    - BR-01: A late loan costs 1.50 a day.\n\
    - BR-02: A member may hold at most 12 books.\n\
    - BR-03: Loyal members get a discount.\n";
const FEE: &str = "design/drafts/tc-001-late-fee.md";
const LIMIT: &str = "design/drafts/tc-002-book-limit.md";

fn case(title: &str, rule: &str, words: &str, validation: &str) -> Value {
    json!({
        "title": title, "cites": [{ "rule": rule, "words": words }], "technique": "boundary-values",
        "preconditions": "Validations: none --> yet", "before": ["look"], "entry_url": "/",
        "instructions": "reload", "validations": [validation],
    })
}

fn fee() -> Value {
    case(
        "Late fee",
        "BR-01",
        "costs 1.50 a day",
        "the page shows \"4.50\"",
    )
}

fn limit() -> Value {
    case(
        "Book limit",
        "BR-02",
        "at most 12 books",
        "the page shows \"12 books\"",
    )
}

fn submit(mut design: Value) -> Value {
    design["flows"] = json!([{ "name": "look", "instructions": "scroll down" }]);
    call("submit_design", design)
}

fn question() -> Value {
    json!({ "rule": "BR-03", "question": "How large is it?", "blocks": ["Discounted fee"] })
}

fn design(project: &Project, replies: Vec<Value>) -> (Outcome, ScriptedModel) {
    let model = ScriptedModel::new(replies);
    (
        project.proofwalk(&["design", "rules.md", "--model-url", &model.url]),
        model,
    )
}

pub fn designed() -> Project {
    let project = Project::new();
    project.write("rules.md", RULES);
    let reply = submit(json!({ "cases": [fee(), limit()], "questions": [question()] }));
    let (outcome, _) = design(&project, vec![reply]);
    outcome
        .expect_status(0)
        .expect_printed("Question Q-1 on BR-03: How large is it?");
    assert_eq!(project.read("rules.md"), RULES);
    project
}

fn ledger(project: &Project) -> Value {
    serde_json::from_str(&project.read("design/ledger.json")).unwrap()
}

#[test]
fn a_dry_run_lists_the_rules_and_bad_files_are_refused() {
    let project = Project::new();
    project.write("rules.md", RULES).write("empty.md", "");
    project.write("twice.md", format!("{RULES}- BR-02: Again.\n"));
    (project
        .proofwalk(&["design", "rules.md", "--dry-run"])
        .expect_status(0))
    .expect_printed("BR-03: Loyal members get a discount. 3 rules, 3 to design");
    for (file, error) in [
        ("empty.md", "empty.md: there are no rules in this file"),
        ("twice.md", "BR-02 is used twice, on line 4 and line 6"),
        ("rules.md", "this needs a model"),
    ] {
        project
            .proofwalk(&["design", file])
            .expect_status(2)
            .expect_printed(error);
    }
    assert!(!project.path("design").exists());
}

#[test]
fn the_model_sees_only_the_documents_and_must_correct_what_it_made_up() {
    let project = Project::new();
    project
        .write("rules.md", RULES)
        .write("product.md", "A town library.");
    project.write("openapi.json", r#"{ "openapi": "3.1.0" }"#);
    project.write(
        "tests-specs/own.md",
        "Entry URL: /private\nValidations: fine",
    );
    let mut spying = fee();
    spying["instructions"] = json!("Search for {env.HOME}.");
    let made_up = json!({ "cases": [
        case("Cut short", "BR-02", "hold at most 1", "one book is lent"),
        case("No such rule", "BR-09", "costs 1.50 a day", "the fee is 3.00"),
        case("Guessed wording", "BR-01", "costs 1.50 a day", "it says \"Overdue\""),
        spying,
        { "title": "Half a case" },
        limit(),
    ], "questions": [question()] });
    let replies = vec![
        submit(made_up),
        submit(json!({ "cases": [fee(), limit()] })),
    ];
    let (outcome, model) = design(&project, replies);
    outcome
        .expect_status(0)
        .expect_printed("2 drafts in design/drafts");
    let heard = model.heard();
    for told in [
        "A town library.",
        r#"{"openapi":"3.1.0"}"#,
        "the words \"hold at most 1\" are not in BR-02",
        "there is no rule BR-09",
        "it quotes \"Overdue\"",
        "{env.HOME} is not a placeholder",
        "entry 5 of `cases`: missing field",
        "BR-01 has no case, question or reason",
    ] {
        assert!(heard.contains(told), "{told}");
    }
    assert!(!heard.contains("/private"));
}

#[test]
fn malformed_answers_lose_nothing() {
    let project = designed();
    let (ledger_before, fee_before) = (ledger(&project), project.read(FEE));
    project.write("rules.md", RULES.replace("1.50", "2.00"));
    for (reply, error) in [
        (json!("Here are some ideas."), "no call of `submit_design`"),
        (
            call("submit_design", json!("{\"cases\": [")),
            "not valid JSON",
        ),
        (
            call("submit_design", json!({ "cases": 3 })),
            "`cases` is not a list",
        ),
    ] {
        let (outcome, _) = design(&project, vec![reply]);
        outcome
            .expect_status(4)
            .expect_printed("nothing usable for BR-01")
            .expect_printed(error);
        assert_eq!(
            (ledger(&project), project.read(FEE)),
            (ledger_before.clone(), fee_before.clone())
        );
    }
}

#[test]
fn a_changed_rule_touches_only_its_own_cases_and_keeps_edits() {
    let project = designed();
    let (_, idle) = design(&project, vec![json!("unused")]);
    assert_eq!(idle.requests().len(), 0);
    let edited = project.read(LIMIT) + "2. no script failed\n";
    project.write(LIMIT, &edited);
    project.write("rules.md", RULES.replace("1.50", "2.00"));
    (project.proofwalk(&["review"]))
        .expect_printed("TC-001 draft, stale BR-01 Late fee TC-002 draft, edited BR-02 Book limit");

    let changed = RULES
        .replace("1.50", "2.00")
        .replace("12", "9")
        .replace("a discount", "a fair discount");
    project.write("rules.md", &changed);
    let asked = ledger(&project)["questions"][0]["asked"].clone();
    let cases = [
        case("New fee", "BR-01", "costs 2.00 a day", "the fee is 6.00"),
        case(
            "New limit",
            "BR-02",
            "at most 9 books",
            "the tenth is refused",
        ),
    ];
    let again =
        json!({ "rule": "BR-03", "question": "What is fair?", "blocks": [], "repeats": "Q-1" });
    let (outcome, _) = design(
        &project,
        vec![submit(json!({ "cases": cases, "questions": [again] }))],
    );
    outcome
        .expect_status(0)
        .expect_printed("Retired TC-001")
        .expect_printed("TC-002 is kept, but stale");
    assert_eq!(project.read(LIMIT), edited);
    assert!(
        !project.path(FEE).exists() && project.path(&FEE.replace("drafts", "retired")).exists()
    );
    assert_eq!(ledger(&project)["questions"][0]["asked"], asked);

    project.write("rules.md", changed + "  Answer: 10 percent.\n");
    let discount = case(
        "Discounted fee",
        "BR-03",
        "Answer: 10 percent",
        "the fee is 5.40",
    );
    let (outcome, model) = design(&project, vec![submit(json!({ "cases": [discount] }))]);
    assert!(model.heard().ends_with("these rules only: BR-03."));
    assert!(!outcome.expect_status(0).printed.contains("Question"));
}

#[test]
fn a_rule_that_turns_vague_trades_its_draft_for_a_question() {
    let project = designed();
    project.write("rules.md", RULES.replace("1.50", "a little"));
    let vague = json!({ "rule": "BR-01", "question": "How much?", "blocks": ["Late fee"] });
    let (outcome, _) = design(
        &project,
        vec![submit(json!({ "cases": [], "questions": [vague] }))],
    );
    outcome
        .expect_status(0)
        .expect_printed("Retired TC-001")
        .expect_printed("Q-2 on BR-01");
    (project.proofwalk(&["design", "rules.md"]).expect_status(0)).expect_printed("0 to design");
}

#[test]
fn only_approved_cases_join_the_suite_and_originals_stay() {
    let project = designed();
    project
        .run(&["--dry-run"])
        .expect_printed("there are no tests");
    let original = project.read(FEE);
    project.write(FEE, original.replace("Validations:\n", "Validatons:\n"));
    project
        .proofwalk(&["review", "--all", "--approve"])
        .expect_status(2)
        .expect_printed("is not a label");
    assert!(!project.path("tests-specs").exists());

    project.write(FEE, original.replace("4.50", "3.00"));
    (project.proofwalk(&["review", "tc-001"]))
        .expect_printed("- 1. the page shows \"4.50\" + 1. the page shows \"3.00\"");
    project
        .proofwalk(&["review", "TC-002", "--reject"])
        .expect_status(0);
    project
        .proofwalk(&["review", "--all", "--approve"])
        .expect_printed("1 case approved");
    let plan = project.run(&["--dry-run"]);
    plan.expect_status(0)
        .expect_printed("tests-specs/designed/tc-001-late-fee.md: runs exact steps");
    assert!(!plan.printed.contains("tc-002"));
    assert_eq!(project.read(&FEE.replace("drafts", "originals")), original);
    project
        .proofwalk(&["review", "TC-009", "--approve"])
        .expect_status(2);
}

#[test]
fn a_run_gives_findings_and_triage_changes_no_verdict() {
    let project = designed();
    let app = Server::pages(&[("/", "<p>Fee: 6.00</p><p>12 books</p>")]);
    let run = |path| project.run(&[path, "--base-url", &app.url, "--step-timeout", "1"]);
    run("design/drafts")
        .expect_status(1)
        .expect_printed("3 rules: 1 broken, 1 blocked, 1 held");
    let page = project.read("out/findings.md");
    assert!(page.contains("| **BR-01** A late loan costs 1.50 a day. | TC-001 Late fee | the page shows \"4.50\" |"), "{page}");
    assert!(
        page.contains("Q-1, open for less than a day: How large is it? Blocked: Discounted fee")
    );
    let result = project.read("out/result.json");

    let findings = |flags: &[&str]| project.proofwalk(&[&["findings", "out"], flags].concat());
    findings(&["--confirm", "BR-01"])
        .expect_status(2)
        .expect_printed("nothing is proposed");
    findings(&["--bug", "BR-02"])
        .expect_status(2)
        .expect_printed("BR-02 is not broken");
    let confused = ScriptedModel::new(vec![call(
        "propose_cause",
        json!({ "cause": "pass", "why": "" }),
    )]);
    findings(&["--triage", "--model-url", &confused.url]).expect_status(4);
    let model = ScriptedModel::new(vec![call(
        "propose_cause",
        json!({ "cause": "bug", "why": "Too dear." }),
    )]);
    findings(&["--triage", "--model-url", &model.url])
        .expect_status(0)
        .expect_printed("bug, proposed by");
    assert_eq!(model.requests().len(), 1);
    assert!(model.heard().contains("6.00"));
    findings(&["--confirm", "br-01"]).expect_printed("bug, confirmed by a person: Too dear.");
    findings(&["--bad-test", "BR-01"]).expect_status(0);
    project.proofwalk(&["report", "out"]).expect_status(0);
    for file in ["findings.md", "findings.csv", "report.html"] {
        assert!(
            project
                .read(&format!("out/{file}"))
                .contains("bad test, decided by a person")
        );
    }
    assert_eq!(project.read("out/result.json"), result);

    project.write(
        "plain.md",
        "Entry URL: /\nValidations: the page shows \"Fee\"",
    );
    run("plain.md").expect_status(0);
    assert!(!project.path("out/findings.md").exists());
}
