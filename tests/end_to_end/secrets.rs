//! Logins, tokens and values from the environment reach no file, no terminal and no log.

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::Html;
use axum::routing::any;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::{Outcome, Project, Server, exact, free_port};

/// Shows what it was sent, as a debugging page does.
fn echoing_app() -> Server {
    let echo = |uri: Uri, headers: HeaderMap| async move {
        let sent = |name| {
            headers
                .get(name)
                .map_or("", |value| value.to_str().unwrap())
        };
        let (login, key) = (sent("authorization"), sent("x-key"));
        let page = format!(
            "<p role=alert>{uri} {login} {key}</p><input aria-label=Key><script>console.error('{key}'); fetch('/broken' + location.search)</script>"
        );
        let challenge = [("www-authenticate", "Basic realm=staging")];
        let status = if login.is_empty() {
            StatusCode::UNAUTHORIZED
        } else {
            StatusCode::OK
        };
        (status, challenge, Html(page))
    };
    Server::new(
        Router::new()
            .route("/broken", any(StatusCode::BAD_GATEWAY))
            .fallback(echo),
    )
}

fn run(project: &Project, options: &[&str]) -> Outcome {
    let mut command =
        project.command(&[&["run", "--out", "out", "--step-timeout", "1"], options].concat());
    command
        .env("KEY", "quince/and pear")
        .env("PROOFWALK_LOG", "proofwalk=debug");
    project.finish(&mut command)
}

#[track_caller]
fn assert_nowhere(project: &Project, outcome: &Outcome, secrets: &[&str]) {
    let files = walkdir::WalkDir::new(project.path("out"))
        .into_iter()
        .map(Result::unwrap);
    let read = |file: walkdir::DirEntry| {
        let text = std::fs::read_to_string(file.path()).ok()?;
        Some((file.path().display().to_string(), text))
    };
    let mut texts: Vec<(String, String)> = files.filter_map(read).collect();
    assert!(texts.len() >= 3, "{}", outcome.printed);
    texts.push(("the terminal".into(), outcome.printed.clone()));
    for (place, text) in texts {
        for secret in secrets {
            let line = text.lines().find(|line| line.contains(secret));
            assert_eq!(line, None, "{secret} is in {place}");
        }
    }
}

#[test]
fn what_the_app_echoes_is_masked() {
    let (app, project) = (echoing_app(), Project::new());
    let steps = "open \"/in?key={env.KEY}\"\ntype \"{env.KEY}\" into the \"Key\" field\nremember the address as {here}\nopen \"{here}\"\ntype \"{env.KEY}!\" into the \"Key\" field\nsend GET to \"/in?key={env.KEY}\"";
    let checks = "the \"Key\" field has the value \"{env.KEY}\"\n2. the message shows \"Welcome\"\n3. the address contains \"/home\"\n4. no request failed";
    project.write("tests-specs/echo.md", exact("", steps, checks));
    let login = BASE64_STANDARD.encode("kim:medlar-jam");
    let header = ["--header", "X-Key: damson-cheese"];
    let outcome = run(
        &project,
        &[
            &["--base-url", &app.url, "--basic-auth", "kim:medlar-jam"],
            &header[..],
        ]
        .concat(),
    );
    outcome
        .expect_status(1)
        .expect_printed("its value is \"{env.KEY}!\"");
    assert_nowhere(&project, &outcome, &["quince", "medlar", "damson", &login]);

    let with_login = app.url.replace("://", "://kim:medlar-jam@");
    let outcome = run(&project, &["--base-url", &with_login]);
    assert_nowhere(&project, &outcome, &["quince", "medlar", &login]);
}

#[test]
fn an_address_that_does_not_answer_is_named_without_its_secrets() {
    let project = Project::new();
    project.write(
        "tests-specs/any.md",
        exact("", "reload", "the page shows \"Hi\""),
    );
    let nowhere = format!("127.0.0.1:{}", free_port());
    let base_url = format!("http://kim:medlar-jam@{nowhere}");
    let outcome = run(&project, &["--base-url", &base_url]);
    outcome.expect_status(4).expect_printed(&nowhere);
    assert_nowhere(&project, &outcome, &["medlar"]);

    for scheme in ["ws", "wss"] {
        let browser = format!("{scheme}://{nowhere}/grid?token=sloe-gin-ticket");
        let outcome = run(&project, &["--base-url", &base_url, "--browser", &browser]);
        outcome.expect_status(4);
        assert_nowhere(&project, &outcome, &["medlar", "sloe"]);
    }
}
