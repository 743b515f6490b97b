//! `proofwalk score` with no manifest: planted faults, their holes, and closing those.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Path, Request};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn};
use axum::response::Html;
use axum::routing::{get, post};
use lettre::{SmtpTransport, Transport, address::Envelope};
use serde_json::{Value, json};

use crate::support::{Outcome, Project, ScriptedModel, Server, call, free_port};

const PAGE: &str = r#"<h1>Profile</h1><p>Name: NAME</p><p>Fee 9.50</p><p>Total 9.50</p>
<label>Text <input id=text></label>
<button onclick="send('name', 'Saved')">Save</button> <button onclick="send('invite', '')">Invite</button>
<button onclick="send('refused', '')">Check</button> <p role=status id=toast></p>
<script>
const post = (what) => fetch(`${location.pathname}/${what}`, { method: "POST", body: what === "seen" ? "" : text.value });
const send = (what, words) => post(what).then((reply) => toast.textContent = reply.ok ? words : "");
setInterval(() => post("seen"), 400);
</script>"#;

/// It keeps a name for each visitor, invites by mail, and notes each path that it is asked for.
struct App {
    server: Server,
    smtp_port: String,
    asked: Arc<Mutex<Vec<String>>>,
}

impl App {
    fn start() -> Self {
        let (names, port) = (
            Arc::<Mutex<HashMap<String, String>>>::default(),
            free_port(),
        );
        let (saved, asked) = (names.clone(), Arc::<Mutex<Vec<String>>>::default());
        let show = move |Path(who): Path<String>| async move {
            Html(
                PAGE.replace(
                    "NAME",
                    names
                        .lock()
                        .unwrap()
                        .get(&who)
                        .map_or("none", String::as_str),
                ),
            )
        };
        let save = move |Path(who): Path<String>, name: String| async move {
            saved.lock().unwrap().insert(who, name);
        };
        let invite = move |headers: HeaderMap, to: String| async move {
            let host = headers["host"].to_str().unwrap();
            let mail = format!("Subject: Invitation\r\n\r\nJoin us at http://{host}/join\r\n");
            let envelope = Envelope::new(None, vec![to.parse().unwrap()]).unwrap();
            let sink = SmtpTransport::builder_dangerous("127.0.0.1")
                .port(port)
                .build();
            tokio::task::spawn_blocking(move || sink.send_raw(&envelope, mail.as_bytes()).unwrap())
                .await
                .unwrap();
        };
        let paths = asked.clone();
        let note = move |request: Request, next: Next| {
            paths.lock().unwrap().push(request.uri().path().to_owned());
            next.run(request)
        };
        let routes = Router::new()
            .route("/join", get("Welcome"))
            .route("/of/{who}", get(show))
            .route("/of/{who}/name", post(save))
            .route("/of/{who}/invite", post(invite))
            .route("/of/{who}/refused", post(StatusCode::UNPROCESSABLE_ENTITY))
            .route("/of/{who}/seen", post(()))
            .fallback(StatusCode::NOT_FOUND)
            .layer(from_fn(note));
        Self {
            server: Server::new(routes),
            smtp_port: port.to_string(),
            asked,
        }
    }

    fn score(&self, project: &Project, flags: &[&str]) -> (Outcome, Value) {
        let place = [
            "--base-url",
            &self.server.url,
            "--smtp-port",
            &self.smtp_port,
        ];
        let command = ["score", "--out", "out", "--mail-quiet-time", "0.2"];
        let outcome = project.proofwalk(&[&command[..], &place, flags].concat());
        assert!(
            project.path("out/score.json").exists(),
            "{}",
            outcome.printed
        );
        (
            outcome,
            serde_json::from_str(&project.read("out/score.json")).unwrap(),
        )
    }
}

fn test(steps: &str, validations: &str) -> String {
    format!("Entry URL: /of/{{unique}}\n\nInstructions:\n{steps}\n\nValidations:\n{validations}\n")
}

const SAVE: &str = "type \"Ann {unique}\" into the \"Text\" field\nclick the \"Save\" button";
const INVITE: &str = "type \"{mailbox}\" into the \"Text\" field\nclick the \"Invite\" button";
const TOAST: &str = "1. the page shows \"Saved\"";

/// Each as `TEST: FAULT`, and the tests that cover it.
fn holes(score: &Value) -> Vec<String> {
    let line = |hole: &Value| {
        let line = format!("{}: {} {}", hole["test"], hole["name"], hole["covered_by"]);
        line.replace(['"', '\\'], "").replace("tests-specs/", "")
    };
    score["holes"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
fn a_toast_proves_no_save_and_an_arrival_no_count() {
    let (app, project) = (App::start(), Project::new());
    let reloads = test(
        &format!("{SAVE}\nverify 1\nreload"),
        &format!("{TOAST}\n2. the page shows \"Ann {{unique}}\""),
    );
    let counts = test(
        &format!("{INVITE}\nfollow the link \"/join\" in the email"),
        "1. exactly 1 email arrives\n2. the page shows \"Welcome\"",
    );
    let fee = test(
        &format!("click the \"Check\" button\n{SAVE}"),
        "1. the page shows \"9.50\"",
    );
    let marks =
        "Ignored fault: POST /of/N/name, because it is about the fee\nIgnored fault: GET /never\n";
    project
        .write("tests-specs/toast.md", test(SAVE, TOAST))
        .write("tests-specs/reloads.md", reloads)
        .write(
            "tests-specs/arrives.md",
            test(INVITE, "1. an email arrives"),
        )
        .write("tests-specs/counts.md", counts)
        .write("tests-specs/fee.md", marks.to_owned() + &fee);

    let (outcome, score) = app.score(&project, &["--max-holes", "0"]);
    assert_eq!(
        holes(&score),
        [
            "fee.md: 9.50 on /of/N is changed []",
            "arrives.md: the email Invitation is doubled [counts.md]",
            "arrives.md: the email Invitation has a broken link [counts.md]",
            "fee.md: the message Saved is hidden [reloads.md,toast.md]",
            "toast.md: POST /of/N/name is lost [reloads.md]",
        ],
        "{}",
        outcome.printed
    );
    let totals = &score["totals"];
    assert_eq!(
        (&totals["ignored"], &totals["not_judged"]),
        (&json!(2), &json!(0))
    );
    outcome
        .expect_status(1)
        .expect_printed("left alone POST /of/N/refused: the app refused it")
        .expect_printed("left alone POST /of/N/seen: the page sends it by itself")
        .expect_printed("Line 2 ignores the fault `GET /never`, which this test does not meet");
    let picture = score["holes"][0]["picture"].as_str().unwrap();
    assert!(project.path("out").join(picture).is_file());
    let is_the_tests_own = |path: &String| {
        path.starts_with("/of/") || ["/join", "/favicon.ico"].contains(&path.as_str())
    };
    assert!(app.asked.lock().unwrap().iter().all(is_the_tests_own));
}

#[test]
fn a_test_that_cannot_pass_twice_has_noticed_nothing() {
    let (app, project) = (App::start(), Project::new());
    let once = test(&format!("verify 1\n{SAVE}"), "1. the page shows \"none\"");
    project.write(
        "tests-specs/once.md",
        once.replace("/of/{unique}", "/of/ann"),
    );
    let (outcome, score) = app.score(&project, &["--step-timeout", "2"]);
    outcome
        .expect_status(4)
        .expect_printed("it did not pass again on the healthy app");
    assert_eq!(score["totals"]["noticed"], 0);

    project.write("proofwalk.toml", "protected = true\n");
    let refused = project.proofwalk(&["score", "--base-url", &app.server.url]);
    refused.expect_status(2).expect_printed("approve --score");
}

#[test]
fn only_an_addition_that_closes_the_hole_is_proposed() {
    let (app, project) = (App::start(), Project::new());
    project.write("tests-specs/toast.md", test(SAVE, TOAST));
    let propose =
        |steps: &[&str], check: &str| call("propose", json!({ "steps": steps, "check": check }));
    let model = ScriptedModel::new(vec![
        propose(&[], "the \"Text\" field has the value \"Ann {unique}\""),
        propose(
            &["reload"],
            "the value after \"Name\" shows \"Ann {unique}\"",
        ),
    ]);
    let flags = [
        "--strengthen",
        "--model",
        "scripted",
        "--model-url",
        &model.url,
    ];
    let (outcome, score) = app.score(&project, &flags);
    assert_eq!(holes(&score), ["toast.md: POST /of/N/name is lost []"]);
    outcome
        .expect_status(0)
        .expect_printed("closed POST /of/N/name is lost");
    assert!(
        model
            .heard()
            .contains("it was not seen to fail under the fault")
    );
    assert_eq!(project.read("tests-specs/toast.md"), test(SAVE, TOAST));

    project
        .proofwalk(&["accept", "--yes"])
        .expect_status(0)
        .expect_printed("now: reload");
    let stronger = test(
        &format!("{SAVE}\nverify 1\nreload"),
        &format!("{TOAST}\n2. the value after \"Name\" shows \"Ann {{unique}}\""),
    );
    assert_eq!(project.read("tests-specs/toast.md"), stronger);
}
