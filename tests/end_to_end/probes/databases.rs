//! The same observers on real SQLite, PostgreSQL and MariaDB. `scripts/install-databases` installs the servers.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::{NO_BROWSER, expect_obstacle, expect_verdicts, test_of, write_checks};
use crate::support::{Project, free_port};

const NOBODY: u32 = 65534;
const SCHEMA: &str = "CREATE TABLE accounts (id INTEGER, name VARCHAR(40), balance DECIMAL(8, 2), opened DATE, note TEXT); \
    INSERT INTO accounts VALUES (1, 'O''Näme', 100.50, '2030-01-02', NULL)";
const PAY: &str = "UPDATE accounts SET balance = balance - 10";

fn program(name: &str) -> PathBuf {
    let versions = std::fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten();
    let folders = versions
        .map(|version| version.unwrap().path().join("bin"))
        .chain(["/usr/sbin".into()]);
    let found = folders
        .map(|folder| folder.join(name))
        .find(|path| path.is_file());
    found
        .or_else(|| which::which(name).ok())
        .unwrap_or_else(|| panic!("{name} is missing; run scripts/install-databases"))
}

/// A database server with its files in a temporary folder, until dropped.
struct Server {
    process: Option<Child>,
    folder: tempfile::TempDir,
    stop_signal: i32,
}

impl Server {
    fn new(stop_signal: i32) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::set_permissions(&folder, std::fs::Permissions::from_mode(0o777)).unwrap();
        Self {
            process: None,
            folder,
            stop_signal,
        }
    }

    /// Neither server runs as root.
    fn command(&self, name: &str, args: &str) -> Command {
        let mut command = Command::new(program(name));
        let folder = self.folder.path().to_str().unwrap();
        command
            .args(args.split(' ').map(|arg| arg.replace("FOLDER", folder)))
            .current_dir(folder);
        // SAFETY: geteuid takes nothing and cannot fail.
        if unsafe { libc::geteuid() } == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    fn prepare(&self, name: &str, args: &str) {
        let output = self.command(name, args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    /// Starts it, and runs `setup` through `client` as soon as that works.
    fn start(&mut self, name: &str, args: &str, client: &[String], setup: &str) {
        let process = self
            .command(name, args)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let process = self.process.insert(process);
        let ask = |sql| {
            Command::new(&client[0])
                .args(&client[1..])
                .arg(sql)
                .output()
                .unwrap()
        };
        while !ask("SELECT 1").status.success() {
            assert!(process.try_wait().unwrap().is_none(), "{name} ended");
            std::thread::sleep(Duration::from_millis(100));
        }
        let output = ask(setup);
        assert!(output.status.success(), "{output:?}");
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            // SAFETY: kill takes no pointers, and the process is this test's child.
            unsafe { libc::kill(process.id() as i32, self.stop_signal) };
            let _ = process.wait();
        }
    }
}

fn client(name: &str, args: &str) -> Vec<String> {
    let path = program(name).display().to_string();
    [path]
        .into_iter()
        .chain(args.split(' ').map(str::to_owned))
        .collect()
}

/// The login may write, so that only the read-only connection stands in the way. `pay` is a step that takes 10.
fn observe(project: &Project, url: &str, programs: &str, pay: &str, refusal: &str) {
    project.write(
        "proofwalk.toml",
        format!(
            r#"
        query-quiet-time = 0
        [databases]
        main = "{{env.DATABASE}}"
        [queries]
        all = "SELECT * FROM accounts;"
        one = "SELECT balance FROM accounts WHERE id = {{id}} AND name = {{name}} AND id >= {{id}}"
        delete = "DELETE FROM accounts"
        drop = "DROP TABLE accounts"
        second = "COMMIT; DELETE FROM accounts"
        [programs]
        {programs}
    "#
        ),
    );
    for write in ["delete", "drop", "second"] {
        let check = format!(r#"the query "{write}" has 0 rows"#);
        project.write(
            &format!("tests-specs/a-{write}.md"),
            test_of("", &[], &[&check]),
        );
    }
    let expected = write_checks(
        project,
        "b.md",
        "",
        &[pay],
        &[
            (
                "pass",
                r#"the query "one" for "1" and "O'Näme" is lower by 10"#,
            ),
            (
                "pass",
                r#"the query "one" for "1" and "x\' OR ''='" has 0 rows"#,
            ),
            ("pass", r#"the query "all" has 1 row changed"#),
            ("pass", r#"the column "balance" of the query "all" is 90.5"#),
            (
                "pass",
                r#"the column "opened" of the query "all" is "2030-01-02""#,
            ),
            ("pass", r#"the column "note" of the query "all" is "NULL""#),
            ("fail", r#"the query "all" is unchanged"#),
        ],
    );
    let mut command = project.command(&["run", "--out", "out", "--jobs", "1"]);
    let outcome = project.finish(
        command
            .args(NO_BROWSER)
            .args(["--step-timeout", "4"])
            .env("DATABASE", url),
    );
    expect_obstacle(&outcome, "a-delete.md", refusal);
    expect_obstacle(&outcome, "a-drop.md", "the database refused it");
    expect_obstacle(&outcome, "a-second.md", "the database refused it");
    expect_verdicts(&outcome, "b.md", &expected);
}

fn observe_server(url: &str, client: &[String], refusal: &str) {
    let pay = format!("pay = {:?}", [client, &[PAY.to_owned()]].concat());
    observe(
        &Project::new(),
        url,
        &pay,
        r#"run the program "pay""#,
        refusal,
    );
}

#[test]
fn sqlite() {
    let project = Project::new();
    let file = project.path("a.db");
    rusqlite::Connection::open(&file)
        .unwrap()
        .execute_batch(SCHEMA)
        .unwrap();
    let pay = async move || {
        rusqlite::Connection::open(file)
            .unwrap()
            .execute_batch(PAY)
            .unwrap()
    };
    let app = crate::support::Server::new(axum::Router::new().fallback(pay));
    observe(
        &project,
        "sqlite:a.db?mode=rw",
        "",
        &format!(r#"send POST to "{}""#, app.url),
        "readonly",
    );
}

#[test]
fn postgresql() {
    let (mut server, port) = (Server::new(libc::SIGQUIT), free_port());
    let url = format!("postgres://tester@127.0.0.1:{port}/postgres");
    let client = client("psql", &format!("-X {url} -c"));
    server.prepare(
        "initdb",
        "-D data -U tester -A trust -E UTF8 --no-locale --no-sync",
    );
    server.start(
        "postgres",
        &format!("-D data -h 127.0.0.1 -p {port} -k FOLDER -F"),
        &client,
        SCHEMA,
    );
    observe_server(&url, &client, "read-only transaction");
}

#[test]
fn mariadb() {
    let (mut server, port) = (Server::new(libc::SIGKILL), free_port());
    let own = "--no-defaults --datadir=FOLDER/data --tmpdir=FOLDER --innodb-log-file-size=4M";
    let client = client(
        "mariadb",
        &format!(
            "--no-defaults -h 127.0.0.1 -P {port} -u root --default-character-set=utf8mb4 test -e"
        ),
    );
    server.prepare(
        "mariadb-install-db",
        &format!("{own} --auth-root-authentication-method=normal"),
    );
    let serve = format!("{own} --bind-address=127.0.0.1 --port={port} --socket=FOLDER/socket");
    let setup = format!("ALTER DATABASE test COLLATE utf8mb4_unicode_520_ci; {SCHEMA}");
    server.start("mariadbd", &serve, &client, &setup);
    observe_server(
        &format!("mysql://root@127.0.0.1:{port}/test"),
        &client,
        "READ ONLY",
    );
}
