//! A suite split over processes, with one sink and a remote browser.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use crate::support::{Demo, Outcome, Project, Server, exact, free_port};

/// A process and its children, until dropped.
pub struct Background(Child);

impl Drop for Background {
    fn drop(&mut self) {
        // SAFETY: the group is the one that this test made for the process.
        unsafe { libc::killpg(self.0.id() as i32, libc::SIGKILL) };
        let _ = self.0.wait();
    }
}

pub fn chromium() -> std::path::PathBuf {
    let chosen = std::env::var("PROOFWALK_BROWSER").unwrap_or("chromium-headless-shell".into());
    let program = which::which(chosen).or_else(|_| which::which("chromium"));
    program.expect("a Chromium is installed")
}

/// Gives its `ws://` address.
pub fn remote_chromium(home: &Project) -> (Background, String) {
    let mut command = Command::new(chromium());
    command.args([
        "--headless",
        "--remote-debugging-port=0",
        "--disable-site-isolation-trials",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-gpu",
    ]);
    // SAFETY: it takes nothing and cannot fail.
    command.args((unsafe { libc::geteuid() } == 0).then_some("--no-sandbox"));
    command.arg(format!(
        "--user-data-dir={}",
        home.path("profile").display()
    ));
    let mut browser = Background(
        command
            .stderr(Stdio::piped())
            .process_group(0)
            .spawn()
            .unwrap(),
    );
    let mut lines = BufReader::new(browser.0.stderr.take().unwrap())
        .lines()
        .map_while(Result::ok);
    let address = lines
        .find_map(|line| Some(line[line.find("ws://")?..].to_owned()))
        .unwrap();
    std::thread::spawn(move || lines.count());
    (browser, address)
}

fn verdicts(outcome: &Outcome) -> Vec<(String, String)> {
    outcome.result["tests"]
        .as_array()
        .unwrap()
        .iter()
        .map(|test| (test["file"].to_string(), test["verdict"].to_string()))
        .collect()
}

#[test]
fn four_shards_with_one_sink_and_a_remote_browser_agree_with_one_run() {
    let demo = Demo::start(&[]);
    let project = Project::new();
    let sign_up = "open \"/signup\"\ntype \"{mailbox}\" into the \"Email\" field\ntype \"Correct-horse-1\" into the \"Password\" field\n\
        type \"{unique}\" into the \"Studio code\" field\npress \"Enter\"\nverify 1\nfollow the link \"Confirm\" in the email";
    for number in 1..=7 {
        let shown = if number == 3 {
            "Nothing of the kind"
        } else {
            "{mailbox}"
        };
        let test = exact("Mailbox: new", sign_up, "exactly 1 email arrives")
            + &format!("2. the page shows \"{shown}\"\n");
        project.write(&format!("tests-specs/{number}.md"), test);
    }
    let whole = project.run(&demo.flags());
    assert_eq!(whole.expect_status(1).result["tests"][0]["verdict"], "pass");

    let (elsewhere, port) = (Project::new(), free_port().to_string());
    let mut serve = elsewhere.command(&["serve", "--port", &port, "--smtp-port", &demo.smtp_port]);
    let mut sink = Background(
        serve
            .stdout(Stdio::piped())
            .process_group(0)
            .spawn()
            .unwrap(),
    );
    BufReader::new(sink.0.stdout.as_mut().unwrap())
        .lines()
        .find(|line| line.as_ref().unwrap().contains(&port));
    let (_browser, address) = remote_chromium(&elsewhere);
    let mail_server = format!("http://127.0.0.1:{port}");
    let shards = ["0", "1", "2", "3"].map(|index| {
        let flags = [
            "run",
            "--shard",
            "4",
            "--out",
            index,
            "--base-url",
            &demo.url,
            "--mail-server",
            &mail_server,
            "--browser",
            &address,
        ];
        project
            .command(&flags)
            .env("JOB_COMPLETION_INDEX", index)
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    });
    assert_eq!(
        shards.map(|mut shard| shard.wait().unwrap().code().unwrap()),
        [0, 0, 1, 0]
    );

    project
        .proofwalk(&["merge", "0", "1", "3", "--out", "out"])
        .expect_status(2)
        .expect_printed("shard 3/4 is missing");
    project
        .proofwalk(&["merge", "0", "1", "1", "2", "3", "--out", "out"])
        .expect_status(2)
        .expect_printed("twice");
    let merged = project.proofwalk(&["merge", "3", "2", "1", "0", "--out", "out"]);
    assert_eq!(verdicts(merged.expect_status(1)), verdicts(&whole));
    assert!(
        project
            .path("out")
            .join(
                merged.test("7.md")["validations"][1]["screenshot"]
                    .as_str()
                    .unwrap()
            )
            .is_file()
    );
}

#[test]
fn files_go_to_and_come_from_a_remote_browser() {
    let page = "<input type=file aria-label=Parts onchange='out.href = window.URL.createObjectURL(this.files[0]); out.textContent = this.files[0].type'><a id=out download=back.csv></a>";
    let app = Server::pages(&[("/", page)]);
    let project = Project::new();
    project.write("tests-specs/parts.csv", "hinge,größe 4\n");
    let steps = "upload \"parts.csv\" to the \"Parts\" field\nclick the \"text/csv\" link";
    project.write(
        "tests-specs/a.md",
        exact("", steps, "the download \"back.csv\" contains \"größe 4\""),
    );
    let (_browser, address) = remote_chromium(&project);
    project
        .run(&["--base-url", &app.url, "--browser", &address])
        .expect_status(0);
}

#[test]
fn tests_are_selected_by_tag_name_and_last_verdict() {
    let app = Server::pages(&[("/", "<h1>Home</h1>")]);
    let project = Project::new();
    for (name, tags, shown) in [
        ("away", "Tags: smoke", "Away"),
        ("home", "Tags: Smoke, slow", "Home"),
        ("more", "", "Home"),
    ] {
        project.write(
            &format!("tests-specs/{name}.md"),
            exact(tags, "verify 1", &format!("the page shows \"{shown}\"")),
        );
    }
    let ran = |flags: &[&str]| -> Vec<String> {
        let outcome =
            project.run(&[&["--base-url", &app.url, "--step-timeout", "0.3"], flags].concat());
        let tests = outcome.result["tests"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|test| test["verdict"] != "unresolved");
        tests
            .map(|test| test["title"].as_str().unwrap().to_lowercase())
            .collect()
    };
    assert_eq!(ran(&["--name", "MORE"]), ["more"]);
    assert_eq!(ran(&["--tag", "smoke"]), ["away", "home"]);
    assert_eq!(ran(&["--last-failed"]), ["away"]);
    assert_eq!(ran(&["--fail-fast", "--jobs", "1"]), ["away"]);
    project.run(&["--tag", "none"]).expect_status(2);
    project
        .run(&["--base-url", &app.url, "--shard", "4/4"])
        .expect_status(0);
}
