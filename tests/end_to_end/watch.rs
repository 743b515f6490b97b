//! The watch loop: its history, its notices, and what it outlives.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use axum::http::StatusCode;
use axum::{Json, Router};
use serde_json::Value;

use crate::support::{Project, Server, free_port};

const HEALTH: &str =
    "Instructions:\n- send GET to \"/\"\n\nValidations:\n1. the response status is 200\n";

type Kept<T> = Arc<Mutex<Vec<T>>>;

/// Answers with these statuses in turn, and then with 200.
fn statuses(statuses: &[u16]) -> impl Fn() -> StatusCode + Clone + use<> {
    let left: Kept<u16> = Arc::new(Mutex::new(statuses.iter().rev().copied().collect()));
    move || StatusCode::from_u16(left.lock().unwrap().pop().unwrap_or(200)).unwrap()
}

fn mail_server() -> (String, Kept<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("smtp://{}", listener.local_addr().unwrap());
    let subjects = Kept::default();
    let kept = subjects.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let mut in_data = false;
            write!(stream, "220 ready\r\n").unwrap();
            for line in BufReader::new(stream.try_clone().unwrap())
                .lines()
                .map_while(Result::ok)
            {
                kept.lock()
                    .unwrap()
                    .extend(line.strip_prefix("Subject: ").map(str::to_owned));
                in_data = (in_data || line == "DATA") && line != ".";
                let _ = match (line.as_str(), in_data) {
                    ("DATA", _) => write!(stream, "354 go on\r\n"),
                    (_, true) => Ok(()),
                    (_, false) => write!(stream, "250 done\r\n"),
                };
            }
        }
    });
    (url, subjects)
}

fn history(project: &Project) -> Vec<Value> {
    let mut days: Vec<_> = std::fs::read_dir(project.path("results/history"))
        .unwrap()
        .map(|day| day.unwrap().path())
        .collect();
    days.retain(|day| {
        day.extension()
            .is_some_and(|extension| extension == "jsonl")
    });
    days.sort();
    let lines: String = days
        .iter()
        .map(|day| std::fs::read_to_string(day).unwrap())
        .collect();
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn each_change_of_verdict_is_told_once_even_if_the_webhook_was_down() {
    let health = statuses(&[200, 503, 503, 503, 200]);
    let app = Server::new(Router::new().fallback(async move || health()));
    let (notices, answer) = (Kept::<Value>::default(), statuses(&[500]));
    let kept = notices.clone();
    let webhook = Server::new(
        Router::new().fallback(async move |Json(notice): Json<Value>| {
            let status = answer();
            kept.lock()
                .unwrap()
                .extend(status.is_success().then_some(notice));
            status
        }),
    );
    let (via, subjects) = mail_server();
    let project = Project::new();
    project.write("tests-specs/health.md", HEALTH);
    let watch = |rounds| {
        project.proofwalk(&[
            "watch",
            "--every",
            "10ms",
            "--rounds",
            rounds,
            "--base-url",
            &app.url,
            "--webhook",
            &webhook.url,
            "--mail-to",
            "team@example.test",
            "--mail-via",
            &via,
        ])
    };
    watch("3")
        .expect_status(1)
        .expect_printed("the webhook did not take the notice");
    // A new watch knows what the last one told.
    watch("3")
        .expect_status(0)
        .expect_printed("health.md passes again");

    let notices = notices.lock().unwrap();
    let told: Vec<&Value> = notices
        .iter()
        .map(|notice| &notice["changes"][0]["to"])
        .collect();
    assert_eq!(told, ["fail", "pass"]);
    assert!(notices[0]["text"].as_str().unwrap().contains("503"));
    assert_eq!(
        *subjects.lock().unwrap(),
        [
            "proofwalk: tests-specs/health.md fails",
            "proofwalk: tests-specs/health.md passes again"
        ]
    );
    let history = history(&project);
    let verdicts: Vec<&Value> = history
        .iter()
        .map(|round| &round["verdicts"]["tests-specs/health.md"])
        .collect();
    assert_eq!(verdicts, ["pass", "fail", "fail", "fail", "pass", "pass"]);
    assert!(
        project
            .path(history[1]["run"].as_str().unwrap())
            .join("report.html")
            .is_file()
    );
}

#[test]
fn it_outlives_an_app_and_a_model_that_are_down() {
    let project = Project::new();
    project.write("tests-specs/health.md", HEALTH);
    project.write(
        "tests-specs/prose.md",
        "Instructions: Ask the API for its health.\n\nValidations:\n1. it is well\n",
    );
    let app = format!("http://127.0.0.1:{}", free_port());
    let model = Server::new(Router::new().fallback(async || StatusCode::UNAUTHORIZED));
    project
        .proofwalk(&[
            "watch",
            "--every",
            "10ms",
            "--rounds",
            "2",
            "--base-url",
            &app,
            "--model",
            "m",
            "--model-url",
            &model.url,
        ])
        .expect_status(4)
        .expect_printed("health.md is unresolved: the app at")
        .expect_printed("prose.md is unresolved");
    assert_eq!(history(&project).len(), 2);
}

#[test]
fn a_test_that_is_broken_between_rounds_is_news_and_no_end() {
    let project = Project::new();
    project.write("tests-specs/health.md", HEALTH);
    let file = project.path("tests-specs/health.md");
    let app = Server::new(
        Router::new().fallback(async move || std::fs::write(file, "Entry URL: /").unwrap()),
    );
    project
        .proofwalk(&[
            "watch",
            "--every",
            "10ms",
            "--rounds",
            "3",
            "--base-url",
            &app.url,
        ])
        .expect_printed("proofwalk watch is unresolved");
    let had_a_problem: Vec<bool> = history(&project)
        .iter()
        .map(|round| round["problem"].is_string())
        .collect();
    assert_eq!(had_a_problem, [false, true, true]);
}
