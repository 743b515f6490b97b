//! `proofwalk score`: whole rounds, by address and by command.

use std::net::TcpStream;

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use serde_json::{Value, json};

use crate::support::{Outcome, Project, ScriptedModel, Server, act, call, free_port};

const PAY: &str = "Entry URL: /\nInstructions:\n- click the \"Pay\" button\nValidations:\n1. the page shows \"Paid 40.00\"\n";
const REFUND: &str =
    "Entry URL: /\nInstructions:\n- reload\nValidations:\n1. the page shows \"Refunds\"\n";

fn shop(button: &str, total: &str) -> Server {
    let page = format!(
        "<h1>Shop</h1><button onclick=\"out.textContent = 'Paid {total}'\">{button}</button><p id=out></p>"
    );
    Server::pages(&[("/", page)])
}

fn at(server: &Server) -> String {
    format!("address = {:?}", server.url)
}

/// Each version is a name, a kind, and the lines that say how to reach it.
fn project_with(caught: usize, versions: &[(&str, &str, String)]) -> Project {
    let mut manifest = format!("bars = {{ caught = {caught}, false_alarms = 0 }}\n");
    for (name, kind, reach) in versions {
        manifest += &format!(
            "[[version]]\nname = {name:?}\nkind = {kind:?}\ndescription = 'All about {name}.'\n{reach}\n"
        );
    }
    let project = Project::new();
    project.write("lab.toml", manifest);
    project
}

fn score(project: &Project, out: &str, flags: &[&str]) -> Outcome {
    let command = ["score", "lab.toml", "--step-timeout", "2", "--out", out];
    project.proofwalk(&[&command, flags].concat())
}

fn score_json(project: &Project, out: &str) -> Value {
    serde_json::from_str(&project.read(&format!("{out}/score.json"))).unwrap()
}

fn outcomes(score: &Value) -> Vec<&str> {
    let rows = score["versions"].as_array().unwrap().iter();
    rows.map(|row| row["outcome"].as_str().unwrap()).collect()
}

#[test]
fn a_round_shows_its_misses_can_be_recounted_and_informs_the_next() {
    let (well, dear) = (shop("Pay", "40.00"), shop("Pay", "45.00"));
    let renamed = shop("Buy", "40.00");
    let project = project_with(
        2,
        &[
            ("well", "healthy", at(&well)),
            ("dear", "fault", at(&dear)),
            ("unseen", "fault", at(&well)),
            ("renamed", "harmless", at(&renamed)),
        ],
    );
    project.write("tests-specs/pay.md", PAY);
    project.write("tests-specs/refund.md", REFUND);
    score(&project, "first", &[])
        .expect_status(1)
        .expect_printed("counts for neither side: tests-specs/refund.md")
        .expect_printed("tests-specs/pay.md, validation 1: the page shows")
        .expect_printed("tests-specs/pay.md, step 2: click the \"Pay\" button")
        .expect_printed("Round: blind");
    let first = score_json(&project, "first");
    assert_eq!(
        outcomes(&first),
        ["baseline", "caught", "missed", "false_alarm"]
    );
    let picture = first["versions"][1]["causes"][0]["picture"].as_str();
    let picture = format!("first/{}", picture.unwrap());
    assert!(project.path(&picture).is_file());

    let recount = || project.proofwalk(&["score", "--recount", "first"]);
    recount().expect_status(1).expect_printed("1 of 2 caught");
    project.write(&picture, "retouched");
    recount().expect_status(2).expect_printed(&picture);
    score(&project, "first", &[])
        .expect_status(2)
        .expect_printed("never overwritten");

    score(
        &project,
        "second",
        &["tests-specs/pay.md", "--only", "dear"],
    )
    .expect_status(0)
    .expect_printed("informed, because dear was run with another suite")
    .expect_printed("Bars met on part of the matrix");
}

#[test]
fn commands_are_started_and_ended_and_one_that_dies_catches_nothing() {
    let port = free_port();
    let demo = "'{proofwalk}', 'demo', '--smtp-port', '{smtp_port}', '--port'";
    // The shell stays, so that the app is a grandchild.
    let wrapped = format!(
        "address = '127.0.0.1:{port}'\ncommand = ['sh', '-c', '\"$@\" & wait', 'sh', {demo}, '{port}']"
    );
    let project = project_with(
        2,
        &[
            ("well", "healthy", format!("command = [{demo}, '{{port}}']")),
            ("dies", "fault", format!("command = [{demo}, 'x{{port}}']")),
            ("absent", "fault", "command = ['./absent', '{port}']".into()),
            ("wrapped", "harmless", wrapped),
        ],
    );
    project.write(
        "tests-specs/code.md",
        "Entry URL: /login/code\nMailbox: customer@example.test\nInstructions:\n- type \"{mailbox}\" into the \"Email\" field\n- click the \"Send code\" button\nValidations:\n1. an email arrives\n",
    );
    score(&project, "out", &["--informed"])
        .expect_status(4)
        .expect_printed("its command ended")
        .expect_printed("\"./absent\" could not be started")
        .expect_printed("0 of 2 caught")
        .expect_printed("Round: informed");
    assert_eq!(
        outcomes(&score_json(&project, "out")),
        ["baseline", "could_not_run", "could_not_run", "clean"]
    );
    assert!(project.read("out/versions/dies/app.log").contains("--port"));
    assert!(TcpStream::connect(("127.0.0.1", port)).is_err());
}

#[test]
fn a_change_to_the_suite_during_the_round_leaves_no_score() {
    let well = shop("Pay", "40.00");
    let holder = Project::new();
    let test = holder.write("pay.md", PAY).path("pay.md");
    let edited = test.clone();
    let editor = Server::new(Router::new().fallback(get(async move || {
        std::fs::write(edited, PAY.replace("40.00", "45.00")).unwrap();
        Html("<h1>Shop</h1>")
    })));
    let project = project_with(
        1,
        &[
            ("well", "healthy", at(&well)),
            ("bug", "fault", at(&editor)),
        ],
    );
    score(&project, "out", &[test.to_str().unwrap()])
        .expect_status(2)
        .expect_printed("pay.md changed during the round");
    assert!(!project.path("out/score.json").exists());
}

#[test]
fn a_test_that_would_not_reach_each_version_is_refused() {
    let (well, dear) = (shop("Pay", "40.00"), shop("Pay", "45.00"));
    let project = project_with(
        1,
        &[("well", "healthy", at(&well)), ("dear", "fault", at(&dear))],
    );
    project.write("tests-specs/pay.md", PAY.replacen('/', &well.url, 1));
    score(&project, "out", &[])
        .expect_status(2)
        .expect_printed("would not test the version dear");
}

#[test]
fn a_test_of_probes_needs_no_entry_url_to_be_scored() {
    let (well, dear) = (shop("Pay", "40.00"), shop("Pay", "45.00"));
    let project = project_with(
        1,
        &[("well", "healthy", at(&well)), ("dear", "fault", at(&dear))],
    );
    let probing = |address: &str| {
        format!(
            "Instructions:\nsend GET to \"{address}\"\nValidations:\n1. the response shows \"Paid 40.00\"\n"
        )
    };
    project.write("tests-specs/pay.md", probing("/"));
    score(&project, "out", &[]).expect_status(0);
    assert_eq!(
        outcomes(&score_json(&project, "out")),
        ["baseline", "caught"]
    );

    project.write("tests-specs/pay.md", probing(&well.url));
    score(&project, "fixed", &[])
        .expect_status(2)
        .expect_printed("would not test the version dear");
}

#[test]
fn a_referee_rules_on_a_repair_without_being_told_the_version_and_the_suite_stays_as_it_was() {
    let (well, renamed) = (shop("Pay", "40.00"), shop("Buy", "40.00"));
    let project = project_with(
        1,
        &[
            ("quince", "healthy", at(&well)),
            ("medlar", "harmless", at(&renamed)),
            ("damson", "fault", at(&renamed)),
        ],
    );
    project.write(
        "tests-specs/pay.md",
        PAY.replace("click the \"Pay\" button", "Settle the bill."),
    );
    let ruling = json!({"why": "So it is.", "validation_is": "true", "checks_prove_it": true, "same_route": true});
    let referee = ScriptedModel::new(vec![call("rule", ruling)]);
    let seats = |actor: &ScriptedModel| {
        format!(
            "model = 'scripted'\nmodel_url = {:?}\nreferee = 'scripted'\nreferee_url = {:?}",
            actor.url, referee.url
        )
    };
    let recorder = ScriptedModel::new(vec![
        act(&["click the \"Pay\" button"]),
        call(
            "pass",
            json!({"validation": 1, "checks": ["the page shows \"Paid 40.00\""]}),
        ),
        call("done", json!({})),
    ]);
    project.write("proofwalk.toml", seats(&recorder));
    project.run(&["--base-url", &well.url]).expect_status(0);
    let recording = project.read("tests-specs/pay.steps");

    score(&project, "round", &[])
        .expect_status(1)
        .expect_printed("1 repaired into a pass")
        .expect_printed("repaired tests-specs/pay.md: The \"Pay\" button is now");
    assert_eq!(
        outcomes(&score_json(&project, "round")),
        ["baseline", "healed", "missed"]
    );
    let heard = json!([recorder.requests(), referee.requests()]).to_string();
    assert!(heard.contains("Settle the bill"));
    for word in ["quince", "medlar", "damson", "All about"] {
        assert!(!heard.contains(word), "the model heard {word:?}");
    }
    assert_eq!(project.read("tests-specs/pay.steps"), recording);
    assert!(!project.path("tests-specs/pay.steps.proposed").exists());
}
