//! `proofwalk init`: a starter test, a settings file and lines for `.gitignore`.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, anyhow};
use url::Url;

use crate::config::{SETTINGS_FILE, site_and_path, web_address};
use crate::spec::{TESTS_FOLDER, decode};
use crate::store::{ACCOUNT_TESTS, create_unless_there, write_ready_made};

const STARTER: &str = include_str!("init/starter.md");
const SETTINGS: &str = include_str!("init/proofwalk.toml");
const IGNORED: &str = include_str!("init/gitignore");
const DEMO_PORT: u16 = 8480;
const SAMPLE_URL: &str = "http://localhost:3000";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where the app runs, to be written into the settings file
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Start with a sign-up test of the demo app, which runs with no app and no key of your own
    #[arg(long, conflicts_with_all = ["base_url", "tests"])]
    demo: bool,
    /// Also write ready-made tests
    #[arg(long, value_name = "SET")]
    tests: Option<TestSet>,
    /// The sign-up page that they start at, as a path or a whole address [default: /]
    #[arg(long, value_name = "URL", requires = "tests")]
    sign_up: Option<String>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum TestSet {
    /// Signing up, signing in and resetting a password
    Accounts,
}

/// The base URL, and the entry URL of the sign-up page.
fn with_sign_up(base_url: Option<Url>, typed: &str) -> anyhow::Result<(Option<Url>, String)> {
    if typed.starts_with('/') && !typed.contains(char::is_whitespace) {
        return Ok((base_url, typed.to_owned()));
    }
    let page = web_address(typed).map_err(|expected| {
        anyhow!("--sign-up cannot be used\n  fix: write a path such as /signup, or {expected}")
    })?;
    let (site, path) = site_and_path(&page);
    Ok(match base_url {
        None if !Path::new(SETTINGS_FILE).exists() => (Some(site), path),
        Some(base) if page.as_str().starts_with(base.as_str()) => (Some(base), path),
        base_url => (base_url, page.into()),
    })
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.demo {
        let report = set_up_demo(Path::new("."))?;
        return Ok(writeln!(io::stdout(), "{report}\nNext: proofwalk run")?);
    }
    let base_url = args
        .base_url
        .map(|text| web_address(text.trim()))
        .transpose();
    let base_url = base_url
        .map_err(|expected| anyhow!("--base-url cannot be used\n  fix: write {expected}"))?;
    let (base_url, sign_up) =
        with_sign_up(base_url, args.sign_up.as_deref().unwrap_or("/").trim())?;
    let (folder, mut report) = (Path::new("."), String::new());
    if let Some(TestSet::Accounts) = args.tests {
        for (file, is_written) in write_ready_made(folder, &ACCOUNT_TESTS, &sign_up)? {
            report += &told(&file, is_written);
        }
    }
    report += &set_up(folder, base_url.as_ref())?;
    if args.tests.is_some() {
        report += "\nThe account tests need a model for their first run, and the app's mail; doctor checks both.\n";
    }
    Ok(io::stdout().write_all(report.as_bytes())?)
}

/// Returns what was written.
pub fn set_up_demo(folder: &Path) -> anyhow::Result<String> {
    let is_free = |port: &u16| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok();
    let port = (DEMO_PORT..).take(1000).find(is_free).unwrap_or(DEMO_PORT);
    let settings =
        include_str!("init/demo.toml").replace(&DEMO_PORT.to_string(), &port.to_string());
    let is_there =
        fs::read(folder.join(SETTINGS_FILE)).map(|bytes| decode(&bytes).contains("proofwalk demo"));
    if matches!(is_there, Ok(false)) {
        anyhow::bail!(
            "this folder has settings for another app\n  fix: try the demo in an empty folder"
        );
    }
    let mut report = String::new();
    for (file, text) in [
        (
            "tests-specs/sign-up.md",
            include_str!("../../tests-specs/sign-up.md"),
        ),
        (
            "tests-specs/sign-up.steps",
            include_str!("../../tests-specs/sign-up.steps"),
        ),
        (SETTINGS_FILE, settings.as_str()),
    ] {
        report += &told(file, create_unless_there(&folder.join(file), text)?);
    }
    let ignored = ignore(&folder.join(".gitignore")).context("cannot add to .gitignore")?;
    Ok(report + &told(".gitignore", ignored))
}

fn told(file: &str, is_written: bool) -> String {
    format!("{} {file}\n", if is_written { "wrote" } else { "kept " })
}

/// Writes what is missing, and returns what to tell the user.
fn set_up(folder: &Path, base_url: Option<&Url>) -> anyhow::Result<String> {
    let settings = match base_url {
        Some(url) => SETTINGS.replace(
            &format!("# base-url = \"{SAMPLE_URL}\""),
            &format!("base-url = {}", toml::Value::from(url.as_str())),
        ),
        None => SETTINGS.to_owned(),
    };
    let starter = format!("{TESTS_FOLDER}/home-page.md");
    let made_starter = create_unless_there(&folder.join(&starter), STARTER)?;
    let made_settings = create_unless_there(&folder.join(SETTINGS_FILE), &settings)?;
    let ignored = ignore(&folder.join(".gitignore")).context("cannot add to .gitignore")?;

    let mut report = String::new();
    for (is_written, file) in [
        (made_starter, starter.as_str()),
        (made_settings, SETTINGS_FILE),
        (ignored, ".gitignore"),
    ] {
        report += &told(file, is_written);
    }
    let flag = match (base_url, made_settings) {
        (Some(_), true) => String::new(),
        (Some(url), false) => format!(
            " --base-url {}",
            url.origin().ascii_serialization() + url.path()
        ),
        (None, _) => format!(" --base-url {SAMPLE_URL}"),
    };
    Ok(format!(
        "{report}\nNext:\n  1. Start your app, then: proofwalk run{flag}\n  \
         2. Copy {starter} and write a test in your own words.\n  \
         3. Check the browser, mail and model: proofwalk doctor{flag}\n"
    ))
}

/// Appends the patterns that the file lacks. Returns false if it has them all.
fn ignore(path: &Path) -> io::Result<bool> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        bytes => bytes?,
    };
    let present = decode(&bytes);
    let is_present = |line: &str| {
        present
            .lines()
            .any(|other| other.trim().trim_matches('/') == line.trim_matches('/'))
    };
    let missing: Vec<&str> = IGNORED.lines().filter(|line| !is_present(line)).collect();
    if missing.iter().all(|line| line.starts_with('#')) {
        return Ok(false);
    }
    if bytes.contains(&0) {
        return Err(io::Error::other(
            "it is saved as UTF-16, which git cannot read; save it as UTF-8",
        ));
    }
    let end = if bytes.contains(&b'\r') { "\r\n" } else { "\n" };
    let gap = match bytes.last() {
        None => 0,
        Some(b'\n') => 1,
        Some(_) => 2,
    };
    let addition = end.repeat(gap) + &missing.join(end) + end;
    OpenOptions::new()
        .create(true)
        .append(true)
        .open(path)?
        .write_all(addition.as_bytes())?;
    Ok(true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{merge, read_settings_file};
    use crate::spec::{Document, read_test};

    #[test]
    fn the_starter_needs_no_model_and_the_settings_hold_the_address() {
        let folder = tempfile::tempdir().unwrap();
        let url = web_address("localhost:8000").unwrap();
        let report = set_up(folder.path(), Some(&url)).unwrap();
        assert!(report.contains("then: proofwalk run\n"), "{report}");

        let file = folder.path().join("tests-specs/home-page.md");
        let document = Document {
            text: fs::read_to_string(&file).unwrap(),
            file,
        };
        let test = read_test(&document, &|_| Err(String::new()))
            .unwrap()
            .unwrap();
        assert!(!test.needs_model());
        assert_eq!((test.validations.len(), test.mailboxes.len()), (1, 0));

        let text = fs::read_to_string(folder.path().join(SETTINGS_FILE)).unwrap();
        assert_eq!(
            merge(&read_settings_file(&text).unwrap()).unwrap().base_url,
            Some(url)
        );
    }

    #[test]
    fn every_commented_setting_works_once_uncommented() {
        let examples = SETTINGS.lines().filter(|line| line.contains(" = "));
        let text: Vec<&str> = examples.map(|line| line.trim_start_matches("# ")).collect();
        let given = read_settings_file(&text.join("\n")).unwrap();
        assert_eq!(given.len(), 5);
        assert_eq!(merge(&given).unwrap().allowed_sites, ["login.example.test"]);
    }

    #[test]
    fn nothing_is_overwritten_or_added_twice() {
        let folder = tempfile::tempdir().unwrap();
        let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(SETTINGS_FILE), "jobs = 1").unwrap();
        fs::write(folder.path().join(".gitignore"), "target\r\nresults").unwrap();
        set_up(folder.path(), None).unwrap();
        let ignored = read(".gitignore");
        assert!(
            ignored.starts_with("target\r\nresults\r\n\r\n#")
                && ignored.ends_with("*.steps.proposed\r\n")
        );
        assert_eq!(ignored.matches("results").count(), 1);

        assert!(!set_up(folder.path(), None).unwrap().contains("wrote"));
        assert_eq!(
            (read(SETTINGS_FILE), read(".gitignore")),
            ("jobs = 1".to_owned(), ignored)
        );
    }
}
