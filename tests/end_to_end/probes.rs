//! Probes, the evidence chain and approval.

mod chain;
mod databases;
mod plans;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, Redirect};
use axum::routing::{any, get};
use serde_json::{Value, json};

use crate::agent::{Models, done, pass, ruling};
use crate::support::{Outcome, Project, Server, act, free_port};

/// A run with these flags fails if it starts a browser.
const NO_BROWSER: [&str; 4] = ["--browser", "no-such-browser", "--step-timeout", "3"];

/// Each check after the verdict that it should get.
type Checks<'a> = &'a [(&'a str, &'a str)];

fn test_of(head: &str, steps: &[&str], validations: &[&str]) -> String {
    let list =
        |lines: &[&str]| -> String { lines.iter().map(|line| format!("- {line}\n")).collect() };
    format!(
        "{head}\n\nInstructions:\n{}\nValidations:\n{}",
        list(steps),
        list(validations)
    )
}

/// Writes a test whose validations are the checks, and gives the verdicts that they should get.
fn write_checks(
    project: &Project,
    name: &str,
    head: &str,
    steps: &[&str],
    checks: &[(&str, &str)],
) -> Vec<(String, String)> {
    let texts: Vec<&str> = checks.iter().map(|(_, check)| *check).collect();
    project.write(&format!("tests-specs/{name}"), test_of(head, steps, &texts));
    checks
        .iter()
        .map(|(verdict, check)| ((*verdict).to_owned(), (*check).to_owned()))
        .collect()
}

#[track_caller]
fn expect_verdicts(outcome: &Outcome, name: &str, expected: &[(String, String)]) {
    let test = outcome.test(name);
    assert!(test["obstacle"].is_null(), "{}", outcome.printed);
    let validations = test["validations"].as_array().unwrap();
    assert_eq!(validations.len(), expected.len());
    for (validation, (verdict, check)) in validations.iter().zip(expected) {
        assert_eq!(
            validation["verdict"], *verdict,
            "{check}: {}",
            validation["why"]
        );
    }
}

#[track_caller]
fn expect_obstacle(outcome: &Outcome, name: &str, words: &str) {
    let test = outcome.test(name);
    assert_ne!(test["verdict"], "pass");
    let why = test["obstacle"]["why"].as_str().unwrap_or_default();
    assert!(why.contains(words), "{name}: {why:?}\n{}", outcome.printed);
}

async fn echo(uri: Uri, headers: HeaderMap, body: String) -> axum::Json<Value> {
    let header = |name| headers.get(name).map(|value| value.to_str().unwrap());
    axum::Json(json!({
        "query": uri.query(),
        "cookie": header("cookie"),
        "key": header("x-key"),
        "json": serde_json::from_str::<Value>(&body).ok(),
        "body": body,
    }))
}

fn api() -> Router {
    let calls = Arc::new(AtomicUsize::new(0));
    let limited = async move || {
        let is_allowed = calls.fetch_add(1, Ordering::Relaxed) < 3;
        if is_allowed {
            StatusCode::OK
        } else {
            StatusCode::TOO_MANY_REQUESTS
        }
    };
    Router::new()
        .route(
            "/",
            get((
                [("set-cookie", "session=abc; HttpOnly")],
                Html("<h1>Home</h1>"),
            )),
        )
        .route("/echo", any(echo))
        .route(
            "/item",
            get(r#"{"name": "Say \"hi\" & go", "price": 15.00, "tags": ["a", "b"]}"#),
        )
        .route("/limited", any(limited))
        .route("/moved", any(Redirect::to("/item")))
        .route("/broken", get((StatusCode::INTERNAL_SERVER_ERROR, "{}")))
}

#[test]
fn http_checks_tell_true_from_false_without_a_browser() {
    let (server, project) = (Server::new(api()), Project::new());
    let cases: [(&[&str], Checks); 6] = [
        (
            &[r#"send POST to "/moved""#],
            &[
                ("pass", "the response status is 200"),
                ("fail", "the response status is 201"),
                ("pass", r#"the response shows "Say \"hi\"""#),
                ("fail", r#"the response shows "5.00""#),
                ("pass", r#"the response field "price" is 10 + 5"#),
                ("fail", r#"the response field "price" is more than 15"#),
                ("pass", r#"the response field "tags.length" is 2"#),
                ("fail", r#"the response field "name" is "Say""#),
                ("pass", r#"the response field "secret" is missing"#),
                ("fail", r#"the response field "secret" does not show "x""#),
                (
                    "pass",
                    r#"the response header "Content-Type" shows "text/plain""#,
                ),
                ("pass", "the response took less than 60000 ms"),
                ("fail", "the response took less than 0 ms"),
                ("unresolved", "the responses have the same body"),
            ],
        ),
        (
            &[r#"send GET to "/moved" without following redirects"#],
            &[
                ("pass", "the response status is 303"),
                ("pass", r#"the response header "location" is "/item""#),
            ],
        ),
        (
            &[r#"send GET to "/broken""#],
            &[
                ("fail", r#"the response does not show "error""#),
                ("fail", r#"the response field "error" is missing"#),
            ],
        ),
        (
            &[r#"send GET to "/limited" 5 times"#],
            &[
                ("pass", "exactly 2 responses have the status 429"),
                ("pass", "some response has the status 200"),
                ("fail", "every response has the status 200"),
                ("pass", "the response status is 429"),
            ],
        ),
        (
            &[
                r#"send GET to "/item""#,
                r#"remember the response field "name" as {name}"#,
                r#"send PUT to "/echo?q={name}" with '{"a": {"b": "{name}"}}' and the header "X-Key: {env.KEY}""#,
            ],
            &[
                ("pass", r#"the response field "json.a.b" is "{name}""#),
                (
                    "pass",
                    r#"the response field "query" is "q=Say%20%22hi%22%20%26%20go""#,
                ),
                ("pass", r#"the response field "key" is "{env.KEY}""#),
            ],
        ),
        (
            &[r#"send POST to "/echo" with "to={unique}@a&n=1""#],
            &[(
                "pass",
                r#"the response field "body" is "to={unique}@a&n=1""#,
            )],
        ),
    ];
    let expected: Vec<_> = (0..)
        .zip(cases)
        .map(|(number, (steps, checks))| {
            write_checks(&project, &format!("{number}.md"), "", steps, checks)
        })
        .collect();
    let mut command = project.command(&["run", "--out", "out", "--base-url", &server.url]);
    let outcome = project.finish(command.args(NO_BROWSER).env("KEY", "made-up-secret"));
    for (number, expected) in expected.iter().enumerate() {
        expect_verdicts(&outcome, &format!("{number}.md"), expected);
    }
    let validation = &outcome.test("4.md")["validations"][2];
    let kept = validation["files"][0]["path"].as_str().unwrap();
    assert!(
        project
            .read(&format!("out/{kept}"))
            .contains(r#""key":"{env.KEY}""#)
    );
    assert!(project.read("out/SHA256SUMS").contains(kept));
    assert!(!project.read("out/result.json").contains("made-up-secret"));
    image::open(
        project
            .path("out")
            .join(validation["screenshot"].as_str().unwrap()),
    )
    .unwrap();
}

#[test]
fn a_request_carries_the_browsers_cookies_only_when_told_to() {
    let (server, project) = (Server::new(api()), Project::new());
    let steps = [
        r#"send GET to "/echo""#,
        "verify 1",
        r#"send GET to "/echo" with the browser's cookies"#,
    ];
    let checks = [
        r#"the response field "cookie" is "null""#,
        r#"the response field "cookie" is "session=abc""#,
    ];
    project.write("tests-specs/a.md", test_of("Entry URL: /", &steps, &checks));
    project.run(&["--base-url", &server.url]).expect_status(0);
}

#[test]
fn the_site_limit_holds_across_redirects() {
    let visits = Arc::new(AtomicUsize::new(0));
    let counted = visits.clone();
    let other = Server::new(Router::new().fallback(async move |headers: HeaderMap| {
        counted.fetch_add(1, Ordering::Relaxed);
        format!(
            "{} keys",
            headers
                .keys()
                .filter(|name| name.as_str().starts_with("x-"))
                .count()
        )
    }));
    let elsewhere = other.url.replace("127.0.0.1", "localhost");
    let app = Server::new(Router::new().route("/away", get(Redirect::temporary(&elsewhere))));
    let project = Project::new();
    let check = [r#"the response is "0 keys""#];
    project.write(
        "tests-specs/led.md",
        test_of(
            "",
            &[r#"send GET to "/away" with the header "X-Own: 1""#],
            &check,
        ),
    );
    project.write(
        "tests-specs/sent.md",
        test_of("", &[&format!(r#"send GET to "{elsewhere}""#)], &check),
    );
    let flags = [
        &NO_BROWSER[..],
        &["--base-url", &app.url, "--header", "X-Staging: 1"],
    ]
    .concat();

    let outcome = project.run(&flags);
    expect_obstacle(&outcome, "led.md", "--allow-site localhost");
    expect_obstacle(&outcome, "sent.md", "--allow-site localhost");
    assert_eq!(visits.load(Ordering::Relaxed), 0);
    project
        .run(&[&flags[..], &["--allow-site", "localhost"]].concat())
        .expect_status(0);
}

#[cfg(unix)]
#[test]
fn programs_run_as_listed_with_no_shell_and_within_limits() {
    let project = Project::new();
    project.write(
        "proofwalk.toml",
        r#"
        [programs]
        say = ["echo", "{words}"]
        variables = ["env"]
        flood = { command = ["head", "-c", "1100000", "/dev/zero"], timeout = 60 }
        fail = ["ls", "no-such-file"]
        stall = { command = ["sleep", "600"], timeout = "200ms" }
    "#,
    );
    let cases: [(&str, &[(&str, &str)]); 4] = [
        (
            r#""say" for "a; b > c $HOME""#,
            &[
                ("pass", r#"the program's output is "a; b > c $HOME""#),
                ("pass", "the exit status is 0"),
            ],
        ),
        (
            r#""variables""#,
            &[
                ("pass", r#"the program's output shows "PATH""#),
                (
                    "pass",
                    r#"the program's output does not show "MADE_UP_KEY""#,
                ),
            ],
        ),
        (
            r#""flood""#,
            &[("unresolved", r#"the program's output does not show "x""#)],
        ),
        (
            r#""fail""#,
            &[
                ("fail", "the exit status is 0"),
                ("pass", r#"the program's error output shows "no-such-file""#),
                ("fail", r#"the program's output does not show "x""#),
            ],
        ),
    ];
    let expected: Vec<_> = (0..)
        .zip(cases)
        .map(|(number, (call, checks))| {
            write_checks(
                &project,
                &format!("{number}.md"),
                "",
                &[&format!("run the program {call}")],
                checks,
            )
        })
        .collect();
    for (name, call) in [("stall", r#""stall""#), ("dash", r#""say" for "-n""#)] {
        project.write(
            &format!("tests-specs/{name}.md"),
            test_of(
                "",
                &[&format!("run the program {call}")],
                &["the exit status is 0"],
            ),
        );
    }
    let outcome = project.finish(
        project
            .command(&["run", "--out", "out"])
            .args(NO_BROWSER)
            .env("MADE_UP_KEY", "1"),
    );
    for (number, expected) in expected.iter().enumerate() {
        expect_verdicts(&outcome, &format!("{number}.md"), expected);
    }
    expect_obstacle(&outcome, "stall.md", "did not end in 200ms");
    expect_obstacle(&outcome, "dash.md", "begins with a dash");

    project.write("proofwalk.toml", "");
    project
        .run(&[])
        .expect_status(2)
        .expect_printed(r#"0.md: proofwalk.toml lists no program "say""#);
}

#[test]
fn a_tcp_reply_is_what_came_after_the_last_sending() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (project, address) = (Project::new(), listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        write!(stream, "HELLO\r\n").unwrap();
        for line in BufReader::new(stream.try_clone().unwrap())
            .lines()
            .map_while(Result::ok)
        {
            write!(stream, "GOT {line}\r\n").unwrap();
        }
    });
    project.write(
        "proofwalk.toml",
        format!(
            "[addresses]\necho = '{address}'\nshut = '127.0.0.1:{}'",
            free_port()
        ),
    );
    let steps = [
        r#"connect to the address "echo""#,
        "read the TCP reply",
        "verify 1",
        r#"send the line "PING" over the connection"#,
    ];
    let expected = write_checks(
        &project,
        "a.md",
        "",
        &steps,
        &[
            ("pass", r#"the TCP reply is "HELLO""#),
            ("pass", r#"the TCP reply is "GOT PING""#),
            ("fail", r#"the TCP reply shows "HELLO""#),
            ("pass", r#"the address "echo" accepts connections"#),
            ("pass", r#"the address "shut" refuses connections"#),
        ],
    );
    expect_verdicts(&project.run(&NO_BROWSER), "a.md", &expected);
}

#[test]
fn a_model_records_probes_that_replay_without_it() {
    let (app, project) = chain::store();
    project.write(
        "tests-specs/a.md",
        "Instructions: Add an item through the API.\n\nValidations:\n1. the item is stored once\n",
    );
    let models = Models::new(
        vec![
            act(&[r#"run the program "rm""#]),
            act(&[r#"click the "Add" button"#]),
            act(&[r#"send POST to "/add""#]),
            json!([
                pass(
                    1,
                    &[
                        "the response status is 200",
                        r#"the query "items" has 1 row more"#
                    ]
                ),
                done()
            ]),
        ],
        vec![ruling("true", true)],
    );
    let flags = [&NO_BROWSER[..], &["--base-url", &app.url]].concat();
    models
        .run(&project, &flags)
        .expect_status(0)
        .expect_printed("Recorded");
    let heard = models.actor.heard();
    assert!(
        heard.contains("QUERY has N rows more")
            && heard.contains("lists no program")
            && heard.contains("has no page"),
        "{heard}"
    );
    assert!(!heard.contains("SELECT"));
    assert!(
        project
            .read("tests-specs/a.steps")
            .contains("verify 1: the query \"items\" has 1 row more")
    );
    project
        .run(&[&flags[..], &["--no-model"]].concat())
        .expect_status(0);

    // No model is asked to explain away a row that is not there.
    project.write("lose-writes", "");
    let models = Models::new(vec![], vec![]);
    models.run(&project, &flags).expect_status(1);
    assert!(models.actor.requests().is_empty());
}

#[test]
fn a_model_cannot_use_a_request_as_a_way_round_the_page() {
    let (app, project) = chain::store();
    project.write(
        "tests-specs/a.md",
        "Entry URL: /\n\nInstructions: Add an item.\n\nValidations:\n1. the item is stored\n",
    );
    let give_up = crate::support::call("give_up", json!({ "why": "no button" }));
    let models = Models::new(vec![act(&[r#"send POST to "/add""#]), give_up], vec![]);
    models
        .run(&project, &["--base-url", &app.url])
        .expect_status(3);
    assert!(
        models
            .actor
            .heard()
            .contains("the test asks for no HTTP request")
    );
    assert_eq!(chain::items(&project), 0);
}
