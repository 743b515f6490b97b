//! `Signed in by:`, against an app that allows three sign-ins in ten seconds.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::Router;
use axum::extract::State;
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;

use crate::agent::{Models, done};
use crate::support::{Project, Server, act};

const FORM: &str = r#"<form method="post"><input type="password" name="word" aria-label="Password"><button>Log in</button></form>"#;
const ACCOUNT: &str = r#"<h1>Hello Kim</h1><a href="/logout">Log out</a>"#;
const LOG_IN: &str =
    "open \"/login\"\ntype \"sesame\" into the \"Password\" field\nclick the \"Log in\" button";
const TOKEN: &str = "made-up-session";

#[derive(Default)]
struct Sessions {
    sign_ins: Vec<Instant>,
    live: HashSet<String>,
}

type Shared = Arc<Mutex<Sessions>>;

fn cookie(headers: &HeaderMap) -> &str {
    headers
        .get(COOKIE)
        .map_or("", |cookie| cookie.to_str().unwrap())
}

async fn log_in(State(sessions): State<Shared>, form: String) -> Response {
    let mut sessions = sessions.lock().unwrap();
    sessions.sign_ins.push(Instant::now());
    if sessions
        .sign_ins
        .iter()
        .filter(|at| at.elapsed().as_secs() < 10)
        .count()
        > 3
    {
        return (StatusCode::TOO_MANY_REQUESTS, "Too many sign-ins").into_response();
    }
    if form != "word=sesame" {
        return Html(format!("Wrong password{FORM}")).into_response();
    }
    let cookie = format!("id={TOKEN}-{}", sessions.sign_ins.len());
    sessions.live.insert(cookie.clone());
    (
        [(SET_COOKIE, format!("{cookie}; HttpOnly"))],
        Redirect::to("/account"),
    )
        .into_response()
}

async fn account(State(sessions): State<Shared>, headers: HeaderMap) -> Response {
    match sessions.lock().unwrap().live.contains(cookie(&headers)) {
        true => Html(ACCOUNT).into_response(),
        false => Redirect::to("/login").into_response(),
    }
}

async fn log_out(State(sessions): State<Shared>, headers: HeaderMap) -> Html<&'static str> {
    sessions.lock().unwrap().live.remove(cookie(&headers));
    Html("Goodbye")
}

/// The app, and how often it has been asked to sign in.
fn app() -> (Server, impl Fn() -> usize) {
    let sessions = Shared::default();
    let routes = Router::new()
        .route("/login", get(Html(FORM)).post(log_in))
        .route("/account", get(account))
        .route("/logout", get(log_out))
        .with_state(sessions.clone());
    (Server::new(routes), move || {
        sessions.lock().unwrap().sign_ins.len()
    })
}

fn signed_in(steps: &str, shown: &str) -> String {
    format!(
        "Entry URL: /account\nSigned in by: log in\nInstructions:\n{steps}\nValidations: the page shows \"{shown}\"\n"
    )
}

fn project_with(flow: &str, tests: usize) -> Project {
    let project = Project::new();
    project.write("tests-specs/log in.md", flow);
    for number in 0..tests {
        project.write(
            &format!("tests-specs/t{number}.md"),
            signed_in("", "Hello Kim"),
        );
    }
    project
}

#[test]
fn twenty_tests_share_one_sign_in_that_is_written_nowhere() {
    let (server, sign_ins) = app();
    let project = project_with(LOG_IN, 20);
    project
        .run(&["--base-url", &server.url, "--jobs", "4"])
        .expect_status(0)
        .expect_printed("20 passed");
    assert_eq!(sign_ins(), 1);
    for entry in walkdir::WalkDir::new(project.path("")) {
        let bytes = std::fs::read(entry.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains(TOKEN));
    }
}

#[test]
fn a_sign_in_that_has_ended_is_made_anew_and_a_second_user_has_none() {
    let (server, sign_ins) = app();
    let project = project_with(LOG_IN, 1);
    project
        .write(
            "tests-specs/a.md",
            signed_in("switch to the user \"guest\"", "Log in"),
        )
        .write(
            "tests-specs/b.md",
            signed_in("click the \"Log out\" link", "Goodbye"),
        );
    let outcome = project.run(&["--base-url", &server.url, "--jobs", "1"]);
    outcome.expect_status(0);
    assert_eq!(sign_ins(), 2);
    assert_eq!(
        outcome.test("t0.md")["notes"][0],
        "Signed in again by tests-specs/log in.md."
    );
}

#[test]
fn a_test_that_would_pass_signed_out_never_starts_so() {
    for entry in ["/account", "/account?elsewhere"] {
        let (server, sign_ins) = app();
        let project = project_with(LOG_IN, 0);
        let leaving = signed_in("click the \"Log out\" link", "Goodbye");
        let lax = signed_in("reload", "Log").replace("/account", entry);
        project
            .write("tests-specs/a.md", leaving)
            .write("tests-specs/b.md", lax);
        let outcome = project.run(&["--base-url", &server.url, "--jobs", "1"]);
        let steps = &outcome.expect_status(0).test("b.md")["steps"];
        assert_eq!(steps[1]["address"], format!("{}{entry}", server.url));
        assert_eq!(sign_ins(), 2);
    }
}

#[test]
fn a_wrong_password_is_tried_once_and_no_test_runs_signed_out() {
    let (server, sign_ins) = app();
    project_with(&LOG_IN.replace("sesame", "barley"), 3)
        .run(&["--base-url", &server.url])
        .expect_status(3)
        .expect_printed("3 unresolved")
        .expect_printed("still asks for a password");
    assert_eq!(sign_ins(), 1);
}

#[test]
fn a_flow_in_prose_is_recorded_for_all_its_tests() {
    let (server, _) = app();
    let project = project_with("Log in with the password sesame.", 2);
    let steps = act(&["type \"sesame\" into <Password>", "click <Log in>"]);
    let flags = ["--base-url", &server.url];
    Models::new(vec![steps, done()], vec![done()])
        .run(&project, &flags)
        .expect_status(0);
    assert!(
        project
            .read("tests-specs/log in.steps")
            .contains("open \"/account\"\ntype \"sesame\"")
    );
    let replayed = project.run(&flags);
    replayed.expect_status(0);
    assert_eq!(replayed.result["warnings"], serde_json::json!([]));
}

#[test]
fn storage_is_copied_once_and_no_test_sees_the_changes_of_another() {
    let page = r#"<button onclick="enter()">Enter</button><button onclick="localStorage.clear(); location.reload()">Leave</button>
<p id="out"></p><script>
const opening = indexedDB.open("auth", 2);
opening.onupgradeneeded = () => opening.result.createObjectStore("users", { keyPath: "id" });
const users = () => opening.result.transaction("users", "readwrite").objectStore("users");
const show = () => { users().get(1).onsuccess = ({ target }) => {
  out.textContent = `${localStorage.a ?? "no"} ${sessionStorage.b} ${target.result?.name}`; }; };
opening.onsuccess = show;
function enter() { localStorage.a = "local"; sessionStorage.b = "session"; users().put({ id: 1, name: "indexed" }); show(); }
</script>"#;
    let server = Server::pages(&[("/account", page)]);
    let project = project_with("click \"Enter\"\nwait until the page shows \"indexed\"", 0);
    project
        .write(
            "tests-specs/a.md",
            signed_in("click \"Leave\"", "no session indexed"),
        )
        .write("tests-specs/b.md", signed_in("", "local session indexed"));
    project
        .run(&["--base-url", &server.url, "--jobs", "1"])
        .expect_status(0);
}
