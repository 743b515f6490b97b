//! What goes wrong around a run: each test that is hit is unresolved with the cause, and the rest go on.

use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use axum::Router;
use axum::response::Html;
use axum::routing::{get, post};

use crate::support::{Project, Server, exact};

const FINE: &str = "<h1>Fine</h1>";
const TIDY: &str = "open \"/\"\nwait until the page shows \"Fine\"";
const PATIENCE: Duration = Duration::from_secs(60);

/// `a` passes, `b` does `step`, and `c` passes.
fn three_tests(step: &str) -> Project {
    let project = Project::new();
    for (name, step) in [("a", "reload"), ("b", step), ("c", "reload")] {
        project.write(
            &format!("tests-specs/{name}.md"),
            exact("", step, "the page shows \"Fine\""),
        );
    }
    project
}

/// An app whose `/hang` never answers, and tells when it is asked.
fn hanging_app() -> (Server, mpsc::Receiver<()>) {
    let (tell, asked) = mpsc::channel();
    let hang = move || async move {
        let _ = tell.send(());
        std::future::pending::<()>().await;
    };
    (
        Server::new(
            Router::new()
                .route("/", get(Html(FINE)))
                .route("/hang", get(hang.clone()))
                .route("/v1/chat/completions", post(hang)),
        ),
        asked,
    )
}

/// Starts the three tests, and returns once the second hangs.
fn start_hanging() -> (Project, Child, Server) {
    let (app, asked) = hanging_app();
    let project = three_tests("reload");
    let hanging = exact("After: tidy", "open \"/hang\"", "the page shows \"Fine\"");
    project
        .write("tests-specs/b.md", hanging)
        .write("tests-specs/tidy.md", TIDY);
    std::fs::create_dir(project.path("tmp")).unwrap();
    let mut command =
        project.command(&["run", "--out", "out", "--jobs", "1", "--base-url", &app.url]);
    let child = command
        .env("TMPDIR", project.path("tmp"))
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    asked.recv_timeout(PATIENCE).unwrap();
    (project, child, app)
}

/// The processes of the run's browser, known by the profile in its own temporary folder.
fn browser_processes(project: &Project) -> Vec<i32> {
    let listed = std::process::Command::new("ps")
        .args(["-axww", "-o", "pid=,command="])
        .output()
        .unwrap()
        .stdout;
    let profile = project.path("tmp").display().to_string();
    let listed = String::from_utf8_lossy(&listed).into_owned();
    let own = listed.lines().filter(|line| line.contains(&profile));
    own.map(|line| line.split_whitespace().next().unwrap().parse().unwrap())
        .collect()
}

fn signal(process: i32, signal: i32) {
    // SAFETY: it takes two numbers, and the process is one that this test started.
    unsafe { libc::kill(process, signal) };
}

fn verdicts(project: &Project) -> (Vec<String>, String) {
    let result: serde_json::Value = serde_json::from_str(&project.read("out/result.json")).unwrap();
    let tests = result["tests"].as_array().unwrap();
    (
        tests
            .iter()
            .map(|test| test["verdict"].as_str().unwrap().to_owned())
            .collect(),
        tests[1]["obstacle"]["why"]
            .as_str()
            .unwrap_or_default()
            .to_owned(),
    )
}

fn expect_tidied(project: &Project) {
    let result: serde_json::Value = serde_json::from_str(&project.read("out/result.json")).unwrap();
    let last = result["tests"][1]["steps"]
        .as_array()
        .unwrap()
        .last()
        .unwrap();
    assert!(
        last["source"] == "tests-specs/tidy.md:2" && last["problem"].is_null(),
        "{}",
        result["tests"][1]
    );
}

fn expect_no_browser_left(project: &Project) {
    let gone = (0..PATIENCE.as_secs() * 10).any(|_| {
        std::thread::sleep(Duration::from_millis(100));
        browser_processes(project).is_empty()
    });
    assert!(gone, "Chromium is still running");
}

#[test]
fn a_browser_that_dies_costs_one_test() {
    let (project, mut child, _app) = start_hanging();
    browser_processes(&project)
        .into_iter()
        .for_each(|process| signal(process, libc::SIGKILL));
    assert_eq!(child.wait().unwrap().code(), Some(4));
    let (verdicts, why) = verdicts(&project);
    assert_eq!(verdicts, ["pass", "unresolved", "pass"]);
    assert!(why.contains("browser closed unexpectedly"), "{why}");
    expect_tidied(&project);
}

#[test]
fn a_browser_that_freezes_is_replaced_and_blamed() {
    let (project, mut child, _app) = start_hanging();
    browser_processes(&project)
        .into_iter()
        .for_each(|process| signal(process, libc::SIGSTOP));
    assert_eq!(child.wait().unwrap().code(), Some(4));
    let (verdicts, why) = verdicts(&project);
    assert_eq!(verdicts, ["pass", "unresolved", "pass"]);
    assert!(
        why.contains("the browser itself stopped answering"),
        "{why}"
    );
    expect_no_browser_left(&project);
}

#[test]
fn a_page_that_crashes_or_loops_costs_one_test() {
    let hog = "for (const kept = []; ; ) kept.push(new Array(3e7).fill(1.5))";
    for (script, causes) in [
        (hog, &["crashed", "did not answer"][..]),
        ("for (;;);", &["stuck in a loop"]),
    ] {
        let app = Server::pages(&[("/", format!("{FINE}<button onclick='{script}'>Go</button>"))]);
        let project = three_tests("reload");
        let breaking = exact("After: tidy", "click \"Go\"", "the page shows \"Fine\"");
        project
            .write("tests-specs/b.md", breaking)
            .write("tests-specs/tidy.md", TIDY);
        project
            .run(&["--base-url", &app.url, "--jobs", "1"])
            .expect_status(3);
        let (verdicts, why) = verdicts(&project);
        assert_eq!(verdicts, ["pass", "unresolved", "pass"]);
        assert!(causes.iter().any(|cause| why.contains(cause)), "{why}");
        expect_tidied(&project);
    }
}

#[test]
fn an_app_or_a_model_that_hangs_costs_one_test() {
    let (app, _asked) = hanging_app();
    let model = format!("{}/v1", app.url);
    for (step, cause) in [
        ("click \"Fine\"\nopen \"/hang\"", "no answer"),
        ("Look around.", "--model-timeout"),
    ] {
        let project = three_tests(step);
        let outcome = project.run(&[
            "--base-url",
            &app.url,
            "--model-url",
            &model,
            "--model-timeout",
            "1",
        ]);
        let (verdicts, why) = verdicts(&project);
        assert_eq!(
            verdicts,
            ["pass", "unresolved", "pass"],
            "{}",
            outcome.printed
        );
        assert!(why.contains(cause), "{why}");
    }
}

#[test]
fn the_test_timeout_stops_a_test_that_has_no_model_and_it_is_still_cleaned_up() {
    let (app, _asked) = hanging_app();
    let project = Project::new();
    project.write("tests-specs/tidy.md", "reload\n").write(
        "tests-specs/slow.md",
        exact(
            "After: tidy",
            "wait until the page shows \"Never\"",
            "the page shows \"Fine\"",
        ),
    );
    let outcome = project.run(&[
        "--base-url",
        &app.url,
        "--step-timeout",
        "600",
        "--test-timeout",
        "10",
    ]);
    outcome.expect_status(3);
    let steps = &outcome.result["tests"][0]["steps"];
    assert_eq!(
        steps[1]["problem"],
        "the test took longer than 10 s (--test-timeout)"
    );
    assert_eq!(
        (&steps[2]["text"], steps[2]["problem"].is_null()),
        (&"reload".into(), true)
    );
}

#[test]
fn a_window_with_no_screen_to_show_it_names_the_cause() {
    let server = Server::pages(&[("/", FINE)]);
    let project = Project::new();
    project.write(
        "tests-specs/fine.md",
        exact("", "reload", "the page shows \"Fine\""),
    );
    // `false` ends at once, as a windowed Chromium does here; the machine may have only a headless one.
    let mut command = project.command(&[
        "run",
        "--headed",
        "--browser=false",
        "--base-url",
        &server.url,
    ]);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    project
        .finish(&mut command)
        .expect_status(4)
        .expect_printed("--headed needs a screen");
}

#[test]
fn ctrl_c_sigterm_and_sighup_finish_the_report() {
    for stop in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        let (project, mut child, _app) = start_hanging();
        signal(child.id() as i32, stop);
        assert_eq!(child.wait().unwrap().code(), Some(3));
        assert_eq!(verdicts(&project).0, ["pass", "unresolved", "unresolved"]);
        assert!(verdicts(&project).1.contains("could not open \"/hang\""));
        assert!(project.path("out/report.html").is_file());
        expect_tidied(&project);
        expect_no_browser_left(&project);
    }
}

#[test]
fn after_sigkill_no_browser_is_left_and_the_report_is_rebuilt() {
    let (project, mut child, _app) = start_hanging();
    assert!(!browser_processes(&project).is_empty());
    child.kill().unwrap();
    child.wait().unwrap();
    expect_no_browser_left(&project);
    project
        .proofwalk(&["report", "out", "--no-open"])
        .expect_status(0);
    assert_eq!(verdicts(&project).0, ["pass", "unresolved", "unresolved"]);
}

#[test]
fn what_cannot_be_written_is_named_and_never_exits_0() {
    let app = Server::pages(&[("/", FINE)]);
    let project = three_tests("reload");
    // No room for pictures: a file stands where their folder should go.
    project.write("out/tests", "");
    project
        .run(&["--base-url", &app.url])
        .expect_status(4)
        .expect_printed("cannot be written");
    project.write("taken", "");
    project
        .proofwalk(&["run", "--base-url", &app.url, "--out", "taken/out"])
        .expect_status(4)
        .expect_printed("taken");
}

#[test]
fn two_runs_in_one_project_keep_apart() {
    let app = Server::pages(&[("/", FINE)]);
    let project = three_tests("reload");
    let runs = [(); 2].map(|()| {
        project
            .command(&["run", "--base-url", &app.url])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    });
    for mut run in runs {
        assert!(run.wait().unwrap().success());
    }
    let results = walkdir::WalkDir::new(project.path("results"))
        .into_iter()
        .filter(|entry| entry.as_ref().unwrap().file_name() == "result.json");
    assert_eq!(results.count(), 2);
}

#[test]
fn a_browser_that_dies_as_it_starts_is_started_again() {
    use std::os::unix::fs::PermissionsExt;

    let app = Server::pages(&[("/", FINE)]);
    let project = three_tests("reload");
    let real = "exec \"${PROOFWALK_BROWSER:-$(command -v chromium-headless-shell || command -v chromium)}\" \"$@\"";
    project.write(
        "browser",
        format!("#!/bin/sh\nmkdir tried 2>/dev/null && exit 1\n{real}\n"),
    );
    std::fs::set_permissions(project.path("browser"), PermissionsExt::from_mode(0o755)).unwrap();
    project
        .run(&["--base-url", &app.url, "--browser", "./browser"])
        .expect_status(0);
    assert!(project.path("tried").exists());
}

#[test]
fn a_download_past_the_limit_is_unresolved_and_says_so() {
    let page = "<a download=big.txt onclick='href = window.URL.createObjectURL(new Blob([`the end `.repeat(7e6)]))'>Get</a>";
    let app = Server::pages(&[("/", page)]);
    let project = Project::new();
    let check = "the download \"big.txt\" contains \"the end\"";
    project.write("tests-specs/big.md", exact("", "click \"Get\"", check));
    project
        .run(&["--base-url", &app.url])
        .expect_status(3)
        .expect_printed("big.txt is larger than 50 MB");
}

#[test]
fn files_of_the_user_stay_and_copies_of_screenshots_may_fail() {
    let app = Server::pages(&[("/", FINE)]);
    let project = three_tests("reload");
    project
        .write("screenshots", "")
        .write("out/summary.md", "mine");
    let flags = ["--base-url", &app.url, "tests-specs/a.md"];
    project
        .run(&flags)
        .expect_status(4)
        .expect_printed("would overwrite its summary.md");
    std::fs::rename(project.path("out/summary.md"), project.path("out/notes.md")).unwrap();
    project
        .run(&flags)
        .expect_status(0)
        .expect_printed("screenshots/ was not brought up to date");
    assert_eq!(project.read("out/notes.md"), "mine");
}

#[test]
fn run_again_keeps_the_flags_and_no_secret() {
    let app = Server::pages(&[("/", "Not so")]);
    let project = three_tests("reload");
    let flags = "tests-specs/a.md --retries 1 --no-model --locale de-DE --step-timeout 0.3 --basic-auth kim:open-sesame";
    let outcome = project.run(&Vec::from_iter(
        flags.split(' ').chain(["--base-url", &app.url]),
    ));
    outcome.expect_status(1).expect_printed(
        "--retries 1 --basic-auth \"$PROOFWALK_BASIC_AUTH\" --step-timeout 0.3 --locale de-DE --no-model",
    );
    assert!(!project.read("out/result.json").contains("open-sesame"));
    assert!(project.read("out/ctrf.json").contains("retryAttempts"));
}
