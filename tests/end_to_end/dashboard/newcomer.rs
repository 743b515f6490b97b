//! What someone who does not code needs: a model, ready-made tests, the editor's help, and a report to pass on.

use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::{Served, serve, walk};
use crate::agent::ruling;
use crate::support::{Project, Server, exact, free_port};

const KEY: &str = "the-key-of-this-test";

/// It wants the key, and agrees to every claim.
fn keyed_model() -> Server {
    let answer = async |headers: HeaderMap| {
        if headers
            .get("authorization")
            .is_none_or(|given| *given != format!("Bearer {KEY}"))
        {
            return (
                StatusCode::UNAUTHORIZED,
                Json(json!({ "error": { "message": "unknown key" } })),
            );
        }
        let call = json!({ "id": "1", "type": "function", "function": ruling("true", true) });
        let message = json!({ "role": "assistant", "tool_calls": [call] });
        (
            StatusCode::OK,
            Json(json!({ "choices": [{ "message": message }] })),
        )
    };
    let listing = get(Json(json!({ "data": [{ "id": "small" }] })));
    Server::new(
        Router::new()
            .route("/v1/chat/completions", post(answer))
            .route("/v1/models", listing),
    )
}

#[test]
fn a_model_is_connected_and_checked_without_a_restart_and_runs_use_it() {
    let (project, user, model) = (Project::new(), Project::new(), keyed_model());
    let (address, folder) = (format!("{}/v1", model.url), user.path("proofwalk"));
    let own_folder = ("PROOFWALK_CONFIG_DIR", folder.to_str().unwrap());
    let variables = [own_folder, ("PROOFWALK_LOCAL_MODEL_URLS", &address)];
    let served = Served::start_with(&project, &free_port().to_string(), &[], &variables);
    walk(&served, "model", &[("MODEL_KEY", KEY)]);

    let state = served.get("/api/model");
    assert!(
        state["saved"]["has_key"] == true && !state.to_string().contains(KEY),
        "{state}"
    );
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let permissions = folder.join("model.json").metadata().unwrap().permissions();
        assert_eq!(permissions.mode() & 0o777, 0o600);
    }
    let elsewhere = keyed_model();
    served.call(
        "PUT /api/model",
        json!({ "address": format!("{}/v1", elsewhere.url) }),
        422,
    );

    let app = Server::pages(&[("/", "Hello")]);
    project.write(
        "tests-specs/prose.md",
        exact("", "Look around.", "it greets me"),
    );
    let mut run = project.command(&["run", "--out", "out", "--base-url", &app.url]);
    let outcome = project.finish(run.env(own_folder.0, own_folder.1));
    outcome.expect_printed("Using small, which was connected");
    assert!(
        outcome.test("prose.md")["model_calls"].as_u64() > Some(0),
        "{}",
        outcome.printed
    );
    assert_eq!(
        served.call("DELETE /api/model", Value::Null, 200)["in_use"],
        Value::Null
    );
}

#[test]
fn ready_made_tests_are_written_by_init_and_all_can_be_read() {
    let project = Project::new();
    let init = [
        "init",
        "--tests",
        "accounts",
        "--sign-up",
        "http://app.example.test/join?plan=1",
    ];
    project.proofwalk(&init).expect_status(0);
    assert!(
        project
            .read("proofwalk.toml")
            .contains("\nbase-url = \"http://app.example.test/\"")
    );
    assert!(
        project
            .read("tests-specs/accounts/reset.md")
            .contains("Entry URL: /join?plan=1\n")
    );
    assert!(!project.proofwalk(&init).printed.contains("wrote"));
    let plan = project.proofwalk(&["run", "--dry-run"]);
    assert!(
        !plan.expect_status(0).printed.contains("warning"),
        "{}",
        plan.printed
    );

    let listed = serve(&project).get("/api/tests");
    let is_ready_made =
        |test: &&Value| test["tags"] == json!(["accounts"]) && test["route"] == "model";
    assert_eq!(
        listed
            .as_array()
            .unwrap()
            .iter()
            .filter(is_ready_made)
            .count(),
        12
    );
}

#[test]
fn ready_made_tests_are_chosen_and_the_editor_helps() {
    let project = Project::new();
    walk(&serve(&project), "editor", &[]);
    assert!(
        project
            .read("tests-specs/accounts/sign-in.md")
            .contains("Entry URL: /join\n")
    );
    assert!(!project.path("tests-specs/accounts/reset.md").exists());
    assert!(
        project
            .read("tests-specs/accounts/empty-forms-are-refused-copy.md")
            .contains("Tags: accounts")
    );
    assert!(
        project
            .read("tests-specs/test.md")
            .contains("Before: flows/log-in\n\nInstructions:\nclick the \"Save\" button\n")
    );
}

#[test]
fn one_file_shows_a_run_with_its_pictures_anywhere() {
    let (project, recipient) = (Project::new(), Project::new());
    project.copy_in("tests/formats/0.1", ".");
    let file = recipient.path("run.html");
    let single = ["report", "runs/1", "--single", file.to_str().unwrap()];
    project.proofwalk(&single).expect_status(0);
    drop(project);

    let page = recipient.read("run.html");
    let elsewhere = Server::new(Router::new().route("/", get(axum::response::Html(page))));
    let steps =
        "click the \"Evidence for validation 1: the price of the booking is €63.50\" button";
    let test = exact(
        "",
        steps,
        "the \"Enlarged picture\" dialog is visible\n2. the page does not show \"Picture not found\"",
    );
    recipient.write("tests-specs/read.md", test);
    recipient
        .run(&["--base-url", &elsewhere.url])
        .expect_status(0);
}

#[test]
fn a_file_that_became_a_new_test_has_none_of_the_earlier_results() {
    let project = Project::new();
    project.copy_in("tests/formats/0.1/tests-specs", "tests-specs");
    project.copy_in("tests/formats/0.1/runs/1", "results/2026-12-25/080120-729");
    let served = serve(&project);
    let results =
        || served.get("/api/tests/tests-specs/booking-price.md")["record"]["results"].clone();
    assert_eq!(results()[0]["standing"], "passed");
    project.copy_in("tests/formats/fresh-starts-1", "results");
    assert_eq!(results(), json!([]));
}
