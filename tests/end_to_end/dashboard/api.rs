//! The JSON API: editing, running, repairs and what it refuses.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Served, serve};
use crate::agent::{Models, done, pass, ruling};
use crate::support::{Project, Server, act, free_port};

const PAY: &str = "/api/tests/tests-specs/pay.md";
const PAY_TEXT: &str = "# Pay\r\n\r\nEntry URL: /\r\nTags: money\r\nBefore: open\r\n\r\nInstructions: reload\r\n\r\n\
    Validations:\r\n1. the page shows \"Paid\"\r\n\r\nRules: R-1\r\n";

fn paying_project() -> Project {
    let project = Project::new();
    project
        .write("tests-specs/pay.md", PAY_TEXT)
        .write("tests-specs/open.md", "open \"/\"");
    project
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
fn each_route_takes_the_described_methods_and_no_others() {
    let project = Project::new();
    let served = serve(&project);
    assert_eq!(served.get("/api/openapi.json"), served.description);
    for (path, item) in served.description["paths"].as_object().unwrap() {
        let reply = served.send(
            &format!("OPTIONS {}", path.replace(['{', '}'], "")),
            &[],
            &Value::Null,
        );
        let allowed = reply.headers["allow"].to_str().unwrap().to_lowercase();
        let allowed: BTreeSet<_> = allowed
            .split(',')
            .filter(|method| *method != "head")
            .collect();
        let described = item.as_object().unwrap().keys().map(String::as_str);
        assert_eq!(
            allowed,
            described.filter(|key| *key != "parameters").collect(),
            "{path}"
        );
    }
}

#[test]
fn an_edit_keeps_other_fields_and_never_overwrites_a_newer_change() {
    let project = paying_project();
    let served = serve(&project);
    let opened = served.get(PAY);
    let (put, version) = (format!("PUT {PAY}"), &opened["version"]);
    let mut form = opened["draft"]["form"].clone();
    form["validations"] = json!("");
    let refusal = served.call(&put, json!({ "version": version, "form": form }), 422);
    assert!(text(&refusal["error"]).contains("no validation"));

    form["validations"] = json!("1. the page shows \"Settled\"");
    let saved = served.call(&put, json!({ "version": version, "form": form }), 200);
    let expected = PAY_TEXT.replace("Paid", "Settled");
    assert_eq!(project.read("tests-specs/pay.md"), expected);

    served.call(&put, json!({ "version": version, "text": PAY_TEXT }), 409);
    served.call(
        &format!("DELETE {PAY}?version={}", text(version)),
        Value::Null,
        409,
    );
    assert_eq!(project.read("tests-specs/pay.md"), expected);

    let twin = served.call("POST /api/tests", json!({ "text": PAY_TEXT }), 201);
    assert_eq!(twin["file"], "tests-specs/pay-2.md");
    served.call(
        &format!("DELETE {PAY}?version={}", text(&saved["version"])),
        Value::Null,
        204,
    );
    project.write(
        "tests-specs/faulty.md",
        "Entry URL: /\nValidatons:\n- it opens",
    );
    let listed = served.get("/api/tests");
    assert!(text(&listed[0]["problem"]).contains("write `Validations:`"));
    assert_eq!((&listed[1]["file"], listed.get(2)), (&twin["file"], None));
    let refusal = served.call(
        "POST /api/runs",
        json!({ "files": ["tests-specs/faulty.md"] }),
        422,
    );
    assert_eq!(refusal["error"], listed[0]["problem"]);
}

#[test]
fn runs_make_a_history_of_the_test_and_leave_out_only_what_cannot_be_read() {
    let project = paying_project();
    project.write("proofwalk.toml", "step-timeout = 1\n");
    let served = serve(&project);
    let refusal = served.call("POST /api/runs", json!({}), 422);
    assert!(text(&refusal["error"]).contains("address is not set"));
    served.call(
        "PUT /api/project/base-url",
        json!({ "url": "not an address" }),
        422,
    );

    project.write(
        "tests-specs/faulty.md",
        "Entry URL: /\nValidatons:\n- it opens",
    );
    let with_a_deleted_one = json!(["tests-specs/pay.md", "tests-specs/deleted.md"]);
    for (page, exit_status, files, left_out) in [
        ("Paid", 0, json!([]), "faulty.md was left out"),
        ("Declined", 1, with_a_deleted_one, "deleted.md was left out"),
    ] {
        let app = Server::pages(&[("/", page)]);
        served.call("PUT /api/project/base-url", json!({ "url": app.url }), 200);
        let started = served.call("POST /api/runs", json!({ "files": files }), 202);
        served.call("POST /api/runs", json!({}), 409);
        let address = format!("/api/runs/{}", text(&started["id"]));
        let run = served.wait_for(&address, |run| run["running"] == false);
        assert_eq!(run["exit_status"], exit_status, "{run}");
        assert!(
            run["result"]["warnings"].to_string().contains(left_out),
            "{run}"
        );
        assert!(text(&served.get(&format!("{address}/files/junit.xml"))).contains("<testsuite"));
        served.call(
            &format!("GET {address}/files/..%2F..%2F..%2Fproofwalk.toml"),
            Value::Null,
            404,
        );
    }
    assert!(
        project
            .read("proofwalk.toml")
            .ends_with("step-timeout = 1\n")
    );
    let live = &served.get("/api/live")["tests"][0];
    assert_eq!(live["validations"][0]["verdict"], "fail");
    let runs = served.get("/api/runs");
    assert_eq!(runs[0]["counts"]["failed"], 1);
    served.call("DELETE /api/live", Value::Null, 204);

    // Only the file's date changes.
    project.write("tests-specs/pay.md", PAY_TEXT);
    let opened = served.get(PAY);
    assert_eq!(opened["record"]["latest"]["standing"], "failed");
    assert_eq!(opened["record"]["failing_since"], runs[0]["started"]);
    assert_eq!(opened["record"]["last_passed"], runs[1]["started"]);

    served.call(
        &format!("DELETE {PAY}?version={}", text(&opened["version"])),
        Value::Null,
        204,
    );
    let successor = served.call("POST /api/tests", json!({ "text": PAY_TEXT }), 201);
    assert_eq!(successor["file"], opened["file"]);
    assert_eq!(successor["record"]["results"], json!([]));
}

#[test]
fn only_the_repair_that_was_seen_is_accepted() {
    let project = Project::new();
    project.write(
        "tests-specs/pay.md",
        "Entry URL: /\nInstructions: Pay for it.\nValidations: it is \"Paid\"",
    );
    let page = r#"<button onclick="note.textContent = 'Paid'">Pay</button><p id="note" role="status"></p>"#;
    let app = Server::pages(&[("/", page)]);
    let script = vec![
        act(&["click <Pay>"]),
        json!([pass(1, &["<Paid> shows \"Paid\""]), done()]),
    ];
    let models = Models::new(script, vec![ruling("true", true)]);
    models
        .run(&project, &["--base-url", &app.url, "--no-confirm"])
        .expect_status(0);
    let recorded = project.read("tests-specs/pay.steps");
    let propose = |name| {
        project.write(
            "tests-specs/pay.steps.proposed",
            recorded.replace("\"Pay\"", name),
        )
    };

    let served = serve(&project);
    let lost_by = |words: &str| {
        let text = project
            .read("tests-specs/pay.md")
            .replace("Entry URL", words);
        let edit = json!({ "file": "tests-specs/pay.md", "text": text });
        served.call("POST /api/drafts", edit, 200)["recordings_lost"].clone()
    };
    assert_eq!(lost_by("# A new title\nEntry URL"), json!([]));
    assert_eq!(lost_by("Locale: de\nEntry URL"), json!(["pay"]));
    let seen = || {
        let proposal = &served.get(PAY)["proposal"];
        format!(
            "/api/proposals/tests-specs/pay.md?version={}",
            text(&proposal["version"])
        )
    };
    propose("\"Pay later\"");
    let first = seen();
    propose("\"Pay soon\"");
    served.call(&format!("POST {first}"), Value::Null, 409);
    served.call(&format!("DELETE {}", seen()), Value::Null, 204);
    assert_eq!(project.read("tests-specs/pay.steps"), recorded);

    propose("\"Pay now\"");
    super::walk(&served, "repair", &[]);
    assert!(
        project
            .read("tests-specs/pay.steps")
            .contains("\"Pay now\"")
    );
    assert!(served.get(PAY)["proposal"].is_null());
}

#[test]
fn no_name_leads_outside_the_project() {
    let (project, outside) = (paying_project(), Project::new());
    let secret = outside
        .write("secret.md", "open \"/private\"")
        .path("secret.md");
    let served = serve(&project);
    for file in [
        "tests-specs/..%2FREADME.md",
        "proofwalk.toml",
        &secret.to_string_lossy(),
    ] {
        served.call(&format!("GET /api/tests/{file}"), Value::Null, 422);
        served.call("POST /api/runs", json!({ "files": [file] }), 422);
    }
    for line in [
        format!("Before: {}", secret.display()),
        "Instructions: upload \"../../secret.md\" to the field".to_owned(),
    ] {
        let draft = json!({ "text": format!("Entry URL: /\n{line}\nValidations: it opens") });
        let reviewed = served.call("POST /api/drafts", draft.clone(), 200);
        assert!(text(&reviewed["problem"]).contains("project"), "{reviewed}");
        served.call("POST /api/tests", draft, 422);
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(outside.path(""), project.path("tests-specs/linked")).unwrap();
        served.call(
            "GET /api/tests/tests-specs/linked/secret.md",
            Value::Null,
            422,
        );
    }
}

#[test]
fn foreign_hosts_and_origins_are_refused_and_a_token_is_required() {
    let project = Project::new();
    let open = project.proofwalk(&["serve", "--port", "0", "--bind", "0.0.0.0"]);
    open.expect_status(2).expect_printed("PROOFWALK_TOKEN");

    let served = Served::start(
        &project,
        &free_port().to_string(),
        &["--token", "sixteen-letters-or-more"],
    );
    let token = ("authorization", "Bearer sixteen-letters-or-more");
    for request in [
        "GET /",
        "GET /api/project",
        "GET /api/model",
        "DELETE /api/model",
        "DELETE /api/v1/messages",
    ] {
        let status = |headers: &[_]| served.send(request, headers, &Value::Null).status;
        assert_eq!(status(&[token]), 200);
        assert_eq!(status(&[]), 401);
        assert_eq!(status(&[token, ("host", "other.example.test")]), 403);
        assert_eq!(
            status(&[token, ("origin", "http://other.example.test")]),
            403
        );
    }
    project
        .proofwalk(&["serve", "--port", "0"])
        .expect_status(2)
        .expect_printed(&served.url);
}
