//! State before, the steps, state after, the clean-up, and the proof that it worked.

use std::time::Duration;

use axum::Router;
use axum::response::Html;
use axum::routing::{get, post};
use rusqlite::Connection;
use serde_json::Value;

use super::{NO_BROWSER, expect_obstacle, expect_verdicts, test_of, write_checks};
use crate::support::{Demo, Outcome, Project, Server};

const ADD: &str = r#"send POST to "/add""#;
const ONE_MORE: &str = r#"the query "items" has 1 row more"#;

/// An app that keeps items in the project's SQLite file, and a project that observes them.
pub fn store() -> (Server, Project) {
    let project = Project::new();
    let (file, fault) = (project.path("app.db"), project.path("lose-writes"));
    let schema =
        "PRAGMA journal_mode = WAL; CREATE TABLE items (id INTEGER PRIMARY KEY, price INTEGER)";
    Connection::open(&file)
        .unwrap()
        .execute_batch(schema)
        .unwrap();
    let run = |sql: &'static str| {
        let (file, fault) = (file.clone(), fault.clone());
        post(async move || {
            if !fault.exists() {
                Connection::open(file).unwrap().execute_batch(sql).unwrap();
            }
        })
    };
    let routes = Router::new()
        .route("/", get(Html("<h1>Items</h1>")))
        .route("/add", run("INSERT INTO items (price) VALUES (25)"))
        .route("/discount", run("UPDATE items SET price = price - 10"))
        .route("/clear", run("DELETE FROM items"));
    project.write("tests-specs/flows/clear.md", r#"send POST to "/clear""#);
    project.write(
        "proofwalk.toml",
        "query-quiet-time = 0.05\n[databases]\napp = 'sqlite:app.db'\n[queries]\nitems = 'SELECT * FROM items'\n\
         item = 'SELECT price FROM items WHERE id = {id}'\n",
    );
    (Server::new(routes), project)
}

pub fn items(project: &Project) -> i64 {
    let database = Connection::open(project.path("app.db")).unwrap();
    database
        .query_row("SELECT COUNT(*) FROM items", [], |row| row.get(0))
        .unwrap()
}

fn run(project: &Project, app: &Server, flags: &[&str]) -> Outcome {
    project.run(&[&NO_BROWSER[..], &["--base-url", &app.url], flags].concat())
}

fn run_examples(demo_flags: &[&str], run_flags: &[&str]) -> (Project, Outcome) {
    let project = Project::new();
    project.copy_in("docs/examples/probes", ".");
    let database = project.path("demo.db");
    let demo = Demo::start(&[&["--database", database.to_str().unwrap()], demo_flags].concat());
    let outcome = project.run(&[&demo.flags()[..], run_flags].concat());
    (project, outcome)
}

#[test]
fn the_examples_pass_on_the_demo_and_leave_their_chain() {
    let (project, outcome) = run_examples(&[], &[]);
    outcome.expect_status(0);
    assert_eq!(outcome.result["tests"].as_array().unwrap().len(), 4);
    let files = outcome.test("booking-is-stored.md")["validations"][1]["files"]
        .as_array()
        .unwrap();
    let rows = |file: &Value| {
        let kept: Value =
            serde_json::from_str(&project.read(&format!("out/{}", file["path"].as_str().unwrap())))
                .unwrap();
        format!(
            "{} {}",
            kept["rows"].as_array().unwrap().len(),
            kept["when"].as_str().unwrap()
        )
    };
    assert_eq!(
        files.iter().map(rows).collect::<Vec<_>>(),
        [
            "0 before the test",
            "1 at this check",
            "0 after the clean-up"
        ]
    );

    let report = Server::pages(&[("/", project.read("out/report.html"))]);
    let link = r#"the first "Rows of \"bookings\" after the clean-up" link is visible"#;
    let reader = Project::new();
    reader.write("tests-specs/a.md", test_of("Entry URL: /", &[], &[link]));
    reader.run(&["--base-url", &report.url]).expect_status(0);
}

#[test]
fn an_observer_catches_a_success_that_was_shown_and_not_saved() {
    let (_, outcome) = run_examples(
        &["--fault", "move-not-saved"],
        &["tests-specs/move-is-stored.md", "--step-timeout", "5"],
    );
    let test = outcome.expect_status(1).test("move-is-stored.md");
    let verdicts: Vec<&Value> = test["validations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| &each["verdict"])
        .collect();
    assert_eq!(verdicts, ["pass", "fail", "fail"]);
    assert!(
        test["obstacle"].is_null(),
        "the clean-up still restores the baseline"
    );
}

#[test]
fn comparisons_need_a_reading_from_before_an_action() {
    let (app, project) = store();
    let steps = [
        ADD,
        r#"remember the column "id" of the query "items" as {id}"#,
        "verify 1",
        r#"compare the query "item" for "{id}" from here"#,
        "verify 2",
        r#"send POST to "/discount""#,
        r#"read the query "item" for "{id}""#,
    ];
    let expected = write_checks(
        &project,
        "a.md",
        "After: flows/clear.md",
        &steps,
        &[
            ("unresolved", r#"the query "item" for "{id}" is unchanged"#),
            ("unresolved", r#"the query "item" for "{id}" is unchanged"#),
            ("pass", r#"the query "item" for "{id}" is lower by 10"#),
            ("fail", r#"the query "item" for "{id}" is higher by 10"#),
            ("pass", r#"the query "item" for "{id}" has 1 row changed"#),
            ("fail", r#"the query "item" for "{id}" has 1 row more"#),
            ("fail", r#"the query "items" is unchanged"#),
            ("unresolved", r#"the query "items" is 15"#),
        ],
    );
    expect_verdicts(
        &run(&project, &app, &["--step-timeout", "2"]),
        "a.md",
        &expected,
    );
    assert_eq!(items(&project), 0, "the clean-up follows a failure too");
}

#[test]
fn tests_that_share_an_observer_take_turns() {
    let (app, project) = store();
    for name in ["a", "b", "c", "d"] {
        project.write(
            &format!("tests-specs/{name}.md"),
            test_of("After: flows/clear.md", &[ADD], &[ONE_MORE]),
        );
    }
    run(&project, &app, &["--jobs", "4"]).expect_status(0);
}

#[test]
fn a_clean_up_that_restores_nothing_stops_the_tests_that_rely_on_it() {
    let (app, project) = store();
    project.write("tests-specs/flows/idle.md", r#"send GET to "/""#);
    project.write(
        "tests-specs/a.md",
        test_of("After: flows/idle.md", &[ADD], &[ONE_MORE]),
    );
    project.write("tests-specs/b.md", test_of("", &[ADD], &[ONE_MORE]));
    project.write(
        "tests-specs/c.md",
        test_of("", &[r#"send GET to "/""#], &["the response status is 200"]),
    );
    let outcome = run(&project, &app, &["--jobs", "1", "--retries", "1"]);
    expect_obstacle(
        &outcome,
        "a.md",
        r#"did not restore the query "items": 1 row is new"#,
    );
    expect_obstacle(&outcome, "b.md", "tests-specs/a.md");
    assert_eq!(outcome.test("c.md")["verdict"], "pass");
    assert_eq!(items(&project), 1);
}

#[cfg(unix)]
#[test]
fn the_clean_up_runs_after_ctrl_c() {
    let (app, project) = store();
    let steps = [ADD, r#"wait until the query "items" has 9 rows"#];
    project.write(
        "tests-specs/a.md",
        test_of("After: flows/clear.md", &steps, &[ONE_MORE]),
    );
    let mut command = project.command(&[
        "run",
        "--out",
        "out",
        "--base-url",
        &app.url,
        "--step-timeout",
        "600",
    ]);
    let mut running = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    while items(&project) == 0 {
        assert!(running.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    // SAFETY: kill takes no pointers, and the process is this test's child.
    unsafe { libc::kill(running.id() as i32, libc::SIGINT) };
    assert_eq!(running.wait().unwrap().code(), Some(3));
    assert_eq!(items(&project), 0);
    assert!(
        project
            .read("out/SHA256SUMS")
            .contains("after-clean-up.json")
    );
}
