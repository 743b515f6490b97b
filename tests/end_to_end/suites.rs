//! What keeps a suite easy to live with: examples, known failures, tags, a dry run, and starting the app.

use serde_json::json;

use crate::agent::{Models, done, pass, ruling};
use crate::support::{Project, Server, act, exact};

const GREETER: &str = r#"<input aria-label="Name" id="who">
<button onclick="out.textContent = who.value.length > 2 ? 'Hello ' + who.value : 'Too short'">Greet</button><p id="out"></p>"#;
const GREET: &str = "Entry URL: /\nInstructions: Greet {name}.\nValidations: the answer is {answer}\n\n\
    Examples:\n| name | answer |\n|---|---|\n| Al | Too short |\n| {unique} | Hello {unique} |\n";

fn greeting(steps: &[&str], check: &str) -> Models {
    Models::new(
        vec![act(steps), json!([pass(1, &[check]), done()])],
        vec![ruling("true", true)],
    )
}

#[test]
fn one_walk_is_recorded_for_all_examples() {
    let server = Server::pages(&[("/", GREETER)]);
    let flags = [
        "--base-url",
        &server.url,
        "--step-timeout",
        "1",
        "--no-confirm",
    ];
    let project = Project::new();
    project.write("tests-specs/greet.md", GREET);
    let models = greeting(
        &["type \"Al\" into <Name>", "click <Greet>"],
        "the page shows \"{answer}\"",
    );
    let outcome = models.run(&project, &[&flags[..], &["--jobs", "1"]].concat());
    outcome.expect_status(0);
    assert_eq!(outcome.test("greet.md#1")["mode"], "agent");
    assert_eq!(outcome.test("greet.md#2")["mode"], "replay");
    assert!(
        project
            .read("tests-specs/greet.steps")
            .contains("type \"{name}\" into")
    );

    project.write(
        "tests-specs/greet.md",
        format!("{GREET}| Bo | Hello Bo |\n"),
    );
    let outcome = project.run(&flags);
    outcome
        .expect_status(1)
        .expect_printed("1 failed, 2 passed")
        .expect_printed("tests-specs/greet.md:3")
        .expect_printed("the answer is Hello Bo")
        .expect_printed("proofwalk run 'tests-specs/greet.md#3'");
    assert!(project.path("screenshots/greet/example-3/1.jpg").exists());
    for selection in ["tests-specs/greet.md#3", "--last-failed"] {
        project
            .run(&[&flags[..], &[selection]].concat())
            .expect_printed("1 test: 1 failed");
    }
    project
        .run(&["tests-specs/greet.md#4"])
        .expect_status(2)
        .expect_printed("no example 4");
}

#[test]
fn a_walk_that_ignores_a_column_stands_for_no_other_example() {
    let server = Server::pages(&[("/", GREETER)]);
    let project = Project::new();
    project.write("tests-specs/greet.md", GREET);
    greeting(&["click <Greet>"], "the page shows \"{answer}\"")
        .run(
            &project,
            &["--base-url", &server.url, "tests-specs/greet.md#1"],
        )
        .expect_printed("No recording was saved: its steps do not use {name}");
    assert!(!project.path("tests-specs/greet.steps").exists());
}

#[test]
fn a_known_failure_is_excused_until_it_passes_or_spreads() {
    let server = Server::pages(&[("/", GREETER)]);
    let project = Project::new();
    let run = |first: &str, second: &str| {
        let checks = format!("the page shows \"{first}\"\n2. the page shows \"{second}\"");
        project.write(
            "tests-specs/a.md",
            exact("Known failure: validation 2, BUG-17", "", &checks),
        );
        project.run(&["--base-url", &server.url, "--step-timeout", "0.3"])
    };
    let known = run("Greet", "Welcome");
    known
        .expect_status(0)
        .expect_printed("KNOWN FAIL")
        .expect_printed("1 failed (1 known)");
    assert_eq!(known.test("a.md")["verdict"], "fail");
    assert!(project.read("out/junit.xml").contains("<skipped"));
    run("Goodbye", "Welcome").expect_status(1);
    run("Greet", "Greet")
        .expect_status(3)
        .expect_printed("it passes now, but line 2 marks it as a known failure");
}

#[test]
fn tests_can_be_left_out_by_tag() {
    let project = Project::new();
    project
        .write(
            "tests-specs/a.md",
            exact("Tags: shop, Slow", "", "no script failed"),
        )
        .write(
            "tests-specs/b.md",
            exact("Tags: shop", "", "no script failed"),
        );
    let plan = project
        .run(&["--dry-run", "--tag", "shop", "--skip-tag", "slow"])
        .printed;
    assert!(plan.contains("b.md") && !plan.contains("a.md"), "{plan}");
    project
        .run(&["--dry-run", "--skip-tag", "shop"])
        .expect_status(2)
        .expect_printed("leaves no test");
}

#[test]
fn a_dry_run_finds_what_is_missing() {
    let project = Project::new();
    project
        .write("tests-specs/files/my cv.pdf", "")
        .write("tests-specs/spec.txt", "");
    let dry_run = |steps: &str, check: &str| {
        project.write("tests-specs/a.md", exact("", steps, check));
        project.run(&["--dry-run"])
    };
    for (steps, check, words) in [
        (
            "upload \"gone.csv\" to \"File\"",
            "ok",
            "a.md:5: there is no file tests-specs/gone.csv",
        ),
        (
            "Create an issue, and attach the files spec.txt and logo.png.",
            "ok",
            "no file tests-specs/logo.png",
        ),
        (
            "Sign up as {uniqe}.",
            "ok",
            "a.md:5: nothing gives {uniqe} a value",
        ),
        (
            "Sign up.\n\nopen \"/{token}\"",
            "ok",
            "a.md:7: nothing gives {token} a value",
        ),
        (
            "Sign up.",
            "it greets {mailbox.bob}",
            "nothing gives {mailbox.bob} a value",
        ),
    ] {
        dry_run(steps, check).expect_status(2).expect_printed(words);
    }
    for (steps, check) in [
        (
            "upload \"files/my cv.pdf\" to \"CV\"\nupload \"{unique}.csv\" to \"File\"",
            "ok",
        ),
        (
            "Attach spec.txt, then download report.csv.",
            "the attachment other.txt is not listed",
        ),
        (
            "Buy it on {today+3}, and note the order number.",
            "it lists {order_number} and {{braces}}",
        ),
        (
            "Remember the total as {before}.",
            "it is less than {before}",
        ),
    ] {
        dry_run(steps, check).expect_status(0);
    }
    dry_run("Log in with {env.NO_SUCH_PASSWORD}.", "ok")
        .expect_status(0)
        .expect_printed("NO_SUCH_PASSWORD, which is not set");
}

#[cfg(unix)]
mod starting_the_app {
    use std::net::TcpStream;

    use super::*;
    use crate::support::{BINARY, free_port};

    const SIGN_UP: &str = "open \"/signup\"\ntype \"{mailbox}\" into the \"Email\" field\n\
        type \"Correct-horse-1\" into the \"Password\" field\ntype \"{unique}\" into the \"Studio code\" field\n\
        click the \"Create account\" button";

    #[test]
    fn it_is_started_pointed_at_the_sink_and_stopped_with_its_children() {
        let port = free_port();
        let command = format!(
            "echo ready for $SMTP_HOST, $RESEND_BASE_URL, made-up-token; {BINARY} demo --port {port} --smtp-port $SMTP_PORT & wait"
        );
        let project = Project::new();
        project
            .write("tests-specs/a.md", exact("", SIGN_UP, "an email arrives"))
            .write(
                "proofwalk.toml",
                format!(
                    "[env.local]\nbase-url = 'http://127.0.0.1:{port}'\nstart-app = '{command}'"
                ),
            );
        let outcome = project.run(&[
            "--env",
            "local",
            "--smtp-port=0",
            "--mail-api-port=0",
            "--header",
            "X-Key: made-up-token",
        ]);
        outcome.expect_status(0);
        let output = outcome.result["app_output"].as_str().unwrap();
        assert!(
            output.starts_with("ready for 127.0.0.1, http://127.0.0.1:")
                && output.contains("(hidden)"),
            "{output}"
        );
        assert!(
            project
                .read("out/report.html")
                .contains("ready for 127.0.0.1")
        );
        assert!(TcpStream::connect(("127.0.0.1", port)).is_err());
    }

    #[test]
    fn one_that_answers_is_left_alone_and_one_that_fails_says_why() {
        let server = Server::pages(&[("/", GREETER)]);
        let project = Project::new();
        project.write(
            "tests-specs/a.md",
            exact("", "", "the page shows \"Greet\""),
        );
        let run = |url: &str, command: &str| {
            project.run(&[
                "--base-url",
                url,
                "--start-app",
                command,
                "--start-timeout",
                "0.5",
                "--smtp-port=0",
                "--mail-api-port=0",
            ])
        };
        run(&server.url, "touch started").expect_status(0);
        assert!(!project.path("started").exists());
        let nowhere = format!("http://127.0.0.1:{}", free_port());
        run(&nowhere, "echo no database >&2; exit 3")
            .expect_status(4)
            .expect_printed("exit status: 3")
            .expect_printed("no database");
        run(&nowhere, "sleep 60")
            .expect_status(4)
            .expect_printed("raise --start-timeout");
    }
}

const PROMOTED: &str = r#"<button onclick="out.textContent = 'Added'; promo.showModal()">Add</button>
<button onclick="out.textContent = 'Paid'; promo.showModal()">Pay</button><p id="out"></p>
<dialog id="promo">Spring sale <button onclick="promo.close()">No thanks</button></dialog>"#;

#[test]
fn what_may_turn_up_anywhere_is_closed_unless_the_test_is_about_it() {
    let server = Server::pages(&[("/", PROMOTED)]);
    let project = Project::new();
    let buy = "click the \"Add\" button\nclick the \"Pay\" button";
    project
        .write("proofwalk.toml", "whenever = 'pop-ups'")
        .write(
            "tests-specs/pop-ups.md",
            "if the page shows \"Spring sale\", click the \"No thanks\" button",
        )
        .write(
            "tests-specs/buy.md",
            exact("", buy, "the \"Pay\" button is enabled"),
        )
        .write(
            "tests-specs/calm.md",
            exact(
                "",
                "click the \"Add\" button",
                "the page does not show \"sale\"",
            ),
        );
    let outcome = project.run(&["--base-url", &server.url, "--step-timeout", "1"]);
    outcome
        .expect_status(1)
        .expect_printed("1 failed, 1 passed");
    assert_eq!(
        outcome.test("buy.md")["steps"][2]["source"],
        "tests-specs/pop-ups.md:1"
    );
    assert_eq!(outcome.test("calm.md")["verdict"], "fail");
    assert_eq!(outcome.result["warnings"], json!([]));

    project.write("tests-specs/pop-ups.md", "Close any pop-up.");
    project
        .run(&["--dry-run"])
        .expect_status(2)
        .expect_printed("holds only `if` steps");
    project
        .run(&["--whenever", "gone"])
        .expect_status(2)
        .expect_printed("no shared flow `gone`");
}
