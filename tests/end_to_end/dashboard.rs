//! The dashboard. Its pages are tested by proofwalk itself, with the tests in `dashboard/specs/`.

mod api;
mod mail;
mod newcomer;
mod recorder;
mod senders;
mod served;

use crate::support::{Demo, Project, Server, free_port};
use served::Served;

fn serve(project: &Project) -> Served {
    Served::start(project, &free_port().to_string(), &[])
}

/// Runs a folder's tests against the dashboard, one after the other in the order of their names.
#[track_caller]
fn walk(served: &Served, folder: &str, variables: &[(&str, &str)]) {
    let walker = Project::new();
    walker.copy_in(
        &format!("tests/end_to_end/dashboard/specs/{folder}"),
        "tests-specs",
    );
    let mut command = walker.command(&[
        "run",
        "--base-url",
        &served.url,
        "--jobs",
        "1",
        "--fail-fast",
    ]);
    // A step may wait for a whole run of the dashboard's own.
    command.args(["--step-timeout", "60", "--pictures", "on-failure"]);
    command.args(["--smtp-port", &free_port().to_string()]);
    walker
        .finish(command.envs(variables.iter().copied()))
        .expect_status(0);
}

#[test]
fn a_new_user_writes_and_runs_tests_and_reads_their_mail() {
    let (demo, project) = (Demo::start(&[]), Project::new());
    let served = Served::start(&project, &demo.smtp_port, &["--step-timeout", "5"]);
    walk(&served, "journey", &[("APP", &demo.url)]);
    assert!(project.read("proofwalk.toml").contains(&demo.url));
    assert_eq!(
        project.read("tests-specs/the-home-page-opens.md"),
        "# The home page opens!\n\nEntry URL: /\n\nInstructions:\n\nValidations:\n1. the page shows \"Room to make something\"\n"
    );
}

#[test]
fn a_run_is_watched_and_stopped() {
    let project = Project::new();
    let slow = Server::pages(&[("/", "<h1>Nothing happens here</h1>")]);
    let served = Served::start(
        &project,
        &free_port().to_string(),
        &["--step-timeout", "10min"],
    );
    walk(&served, "live", &[("SLOW_PAGE", &slow.url)]);
}

#[test]
fn designed_cases_are_approved_and_rejected() {
    let project = crate::rules::designed();
    walk(&serve(&project), "review", &[]);
    for folder in ["tests-specs/designed", "design/rejected"] {
        let files = std::fs::read_dir(project.path(folder)).unwrap();
        assert_eq!(
            files
                .filter(|file| file.as_ref().unwrap().path().is_file())
                .count(),
            1
        );
    }
}
