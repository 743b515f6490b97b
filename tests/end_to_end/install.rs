//! `install-browser`, against a mock of the download site, and `completions`.
#![cfg(unix)]

use std::io::{Cursor, Write};
use std::process::Command;

use axum::Router;
use axum::routing::get;
use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Outcome, Project, Server};

const PROGRAM: &str = "chrome-headless-shell-any/chrome-headless-shell";
const WORKS: &str = "#!/bin/sh\nexit 0\n";
const HOME: &str = "cache/proofwalk/browser";
const PLATFORMS: [&str; 4] = ["linux64", "linux-arm64", "mac-arm64", "mac-x64"];

fn options() -> SimpleFileOptions {
    SimpleFileOptions::default()
        .compression_method(zip::CompressionMethod::Stored)
        .unix_permissions(0o755)
}

fn zip_of(files: &[(&str, &str)]) -> ZipWriter<Cursor<Vec<u8>>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(name, options()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip
}

fn archive(files: &[(&str, &str)]) -> Vec<u8> {
    zip_of(files).finish().unwrap().into_inner()
}

fn site(version: &str, platforms: &[&str], archive: Vec<u8>) -> Server {
    let build = |platform| json!({"platform": platform, "url": "/shell.zip"});
    let builds: Vec<_> = platforms.iter().map(build).collect();
    let stable = json!({"version": version, "downloads": {"chrome-headless-shell": builds}});
    let index = json!({"channels": {"Stable": stable}}).to_string();
    let routes = Router::new()
        .route("/index.json", get(index))
        .route("/shell.zip", get(archive));
    Server::new(routes)
}

fn with_cache(project: &Project, args: &[&str]) -> Outcome {
    let mut command = project.command(args);
    command
        .env("XDG_CACHE_HOME", project.path("cache"))
        .env_remove("PROOFWALK_BROWSER");
    project.finish(&mut command)
}

fn install(project: &Project, site: &Server, file: &str) -> Outcome {
    let from = format!("{}/{file}", site.url);
    with_cache(project, &["install-browser", "--from", &from])
}

fn files_in_cache(project: &Project) -> Vec<std::path::PathBuf> {
    let entries = walkdir::WalkDir::new(project.path("cache")).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    paths.collect()
}

#[test]
fn a_run_tries_the_installed_browser_first() {
    let project = Project::new();
    let app = Server::pages(&[("/", "<h1>Hello</h1>")]);
    let test = "Entry URL: /\nInstructions: reload\nValidations:\n1. the page shows \"Hello\"\n";
    project.write("tests-specs/hello.md", test);
    let script = "#!/bin/sh\n[ \"$1\" = --version ] && exit\necho 'the installed one' >&2\ntouch tried\nexit 1\n";
    let site = site("1.2.3", &PLATFORMS, archive(&[(PROGRAM, script)]));
    install(&project, &site, "index.json")
        .expect_status(0)
        .expect_printed(&format!("{HOME}/1.2.3/{PROGRAM}"))
        .expect_printed("It said: the installed one");
    std::fs::remove_file(project.path("tried")).unwrap();
    with_cache(
        &project,
        &["run", "--base-url", &app.url, "--smtp-port", "0"],
    )
    .expect_status(0);
    assert!(project.path("tried").exists());
}

#[test]
fn a_build_is_fetched_once_and_the_last_one_installed_is_current() {
    let project = Project::new();
    let good = site("1.2.3", &PLATFORMS, archive(&[(PROGRAM, WORKS)]));
    let current = || project.read(&format!("{HOME}/current"));
    install(&project, &good, "index.json").expect_status(0);
    for _ in 0..2 {
        install(&project, &good, "shell.zip").expect_status(0);
        assert_eq!(
            project.read(&format!("{HOME}/{}/{PROGRAM}", current())),
            WORKS
        );
        assert_ne!(current(), "1.2.3");
    }
    install(
        &project,
        &site("1.2.3", &PLATFORMS, Vec::new()),
        "index.json",
    )
    .expect_status(0);
    assert_eq!(current(), "1.2.3");

    let program = format!("{HOME}/1.2.3/{PROGRAM}");
    std::fs::remove_file(project.path(&program)).unwrap();
    install(&project, &good, "index.json").expect_status(0);
    assert_eq!(project.read(&program), WORKS);
}

#[test]
fn a_bad_download_is_refused_and_changes_nothing() {
    let project = Project::new();
    let good = archive(&[(PROGRAM, WORKS)]);
    install(&project, &site("1", &PLATFORMS, good.clone()), "index.json").expect_status(0);
    let before = files_in_cache(&project);

    let mut linked = zip_of(&[(PROGRAM, WORKS)]);
    linked.add_symlink("link", "..", options()).unwrap();
    let mut flipped = good.clone();
    flipped[good.windows(4).position(|it| it == b"exit").unwrap()] ^= 1;
    let lacking = "#!/bin/sh\necho 'libnss3.so is missing' >&2\nexit 127\n";
    let archives = [
        (
            archive(&[(PROGRAM, WORKS), ("../../out", "")]),
            "leads outside",
        ),
        (linked.finish().unwrap().into_inner(), "holds a link"),
        (good[..good.len() / 2].to_vec(), "is damaged"),
        (flipped, "is damaged"),
        (archive(&[("docs/readme", "")]), "no folder that holds"),
        (archive(&[(PROGRAM, lacking)]), "libnss3.so is missing"),
    ];
    let refuses = |site: Server, file, cause| {
        install(&project, &site, file)
            .expect_status(4)
            .expect_printed(cause);
        assert_eq!(files_in_cache(&project), before);
        assert_eq!(project.read(&format!("{HOME}/current")), "1");
    };
    for (archive, cause) in archives {
        refuses(site("2", &PLATFORMS, archive), "index.json", cause);
    }
    refuses(
        site("2", &["win64"], good.clone()),
        "index.json",
        "no headless shell for",
    );
    refuses(
        site("../2", &PLATFORMS, good.clone()),
        "index.json",
        "no list of",
    );
    refuses(site("2", &PLATFORMS, good), "gone.json", "404");
}

#[test]
fn bash_completes_commands_and_settings() {
    let project = Project::new();
    let script = project.proofwalk(&["completions", "bash"]);
    project.write("complete.bash", &script.expect_status(0).printed);
    let complete = |words: &[&str]| {
        let ask = r#"source complete.bash; COMP_WORDS=("$0" "$@"); COMP_CWORD=$#
            _proofwalk proofwalk "${COMP_WORDS[$#]}" "${COMP_WORDS[$#-1]}"; echo "${COMPREPLY[*]}""#;
        let mut bash = Command::new("bash");
        bash.args(["-c", ask, "proofwalk"]).args(words);
        project.finish(bash.current_dir(project.path(""))).printed
    };
    assert_eq!(complete(&["inst"]), "install-browser\n");
    assert_eq!(complete(&["run", "--base"]), "--base-url\n");
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        let script = project.proofwalk(&["completions", shell]);
        script.expect_status(0).expect_printed("install-browser");
    }
}
