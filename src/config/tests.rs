//! Settings, from text to values.

use std::time::Duration;

use super::*;

fn read(text: &str) -> Result<Settings, String> {
    read_settings_file(text)
        .and_then(|given| merge(&given))
        .map_err(|error| error.to_string())
}

#[test]
fn the_stated_defaults_are_the_real_ones() {
    let lines = SETTINGS
        .iter()
        .filter_map(|setting| Some(format!("{} = '{}'\n", setting.name, setting.default?)));
    assert_eq!(
        format!("{:?}", read(&lines.collect::<String>()).unwrap()),
        format!("{:?}", Settings::default())
    );
}

#[test]
fn a_missing_scheme_is_mended() {
    for (typed, expected) in [
        ("localhost:3000", "http://localhost:3000/"),
        ("127.0.0.1/app", "http://127.0.0.1/app"),
        ("[::1]:8080", "http://[::1]:8080/"),
        ("shop.test", "http://shop.test/"),
        ("example.com", "https://example.com/"),
        ("example.com:8080", "http://example.com:8080/"),
    ] {
        assert_eq!(web_address(typed).unwrap().as_str(), expected);
    }
    for typed in [
        "3000",
        "/app",
        "ftp://example.com",
        "http:/example.com",
        "http//example.com",
        "my app",
    ] {
        assert!(web_address(typed).is_err(), "{typed}");
    }
}

#[test]
fn values_are_read_as_people_type_them() {
    let settings = read(
        "```toml\nBase_URL = “localhost:8000”\nstep-timeout = '2,5'\ntest-timeout = '5 min'\nmax-tokens = '1,000,000'\nheaded = 'Yes'\n\
         allow-site = ['https://a.example.test/x', '*.B.test, c.test']\nviewport = 'phone 360 × 800'\nmodel = ''\n[header]\nX-Key = 'a: b'\n```",
    )
    .unwrap();
    assert_eq!(settings.base_url.unwrap().port(), Some(8000));
    assert_eq!(
        (settings.step_timeout, settings.budget.time_per_test),
        (Duration::from_millis(2500), Duration::from_secs(300))
    );
    assert_eq!(
        (
            settings.budget.tokens_per_run,
            settings.browser.headed,
            settings.model.name
        ),
        (Some(1_000_000), true, None)
    );
    assert_eq!(
        settings.allowed_sites,
        ["a.example.test", "b.test", "c.test"]
    );
    assert_eq!(
        settings.browser.viewport,
        Viewport {
            width: 360,
            height: 800,
            mobile: true
        }
    );
    assert_eq!(
        settings.browser.headers,
        [("X-Key".to_owned(), "a: b".to_owned())]
    );
}

#[test]
fn mistakes_name_their_line_and_fix() {
    for (line, fix) in [
        ("bse-url = 'x'", "write base-url"),
        ("port = 25", "write smtp-port"),
        ("api-key = 'x'", "environment variable"),
        ("[model]\nname = 'x'", "no sections"),
        ("[header]\nmodel = 'x'", "move it above"),
        ("Jobs = 2", "keep one"),
        ("model = ['a']", "one value"),
        ("model = unquoted", "name = \"value\""),
        ("browser = \"C:\\temp\\new\"", "single quotes"),
        ("step-timeout = 0", "above zero"),
        ("step-timeout = -1", "seconds such as"),
        ("step-timeout = '1,000'", "seconds such as"),
        ("step-timeout = 1e30", "up to a week"),
        ("smtp-port = 70000", "65535"),
        ("input-price = nan", "a price"),
    ] {
        let message = read(&format!("jobs = 1\n{line}")).unwrap_err();
        assert!(
            message.starts_with("proofwalk.toml:2: ") && message.contains(fix),
            "{message}"
        );
    }
}

#[test]
fn errors_hold_no_secret() {
    for line in [
        "basic-auth = 'hunter2'",
        "basic-auth = \"a:hunter2",
        "basic-auth = hunter2",
        "header = 'Bearer hunter2'",
        "proxy = 'x://hunter2'",
        "base-url = 'ftp://a:hunter2@b'",
    ] {
        assert!(!read(line).unwrap_err().contains("hunter2"), "{line}");
    }
}

#[test]
fn probes_are_listed_in_sections() {
    let text = "jobs = 1\nprotected = 'https://Shop.example.test/x'\n[databases]\nmain = 'sqlite:a.db'\n\
        [queries]\nall = \"SELECT 1 WHERE {b} = '{a}' OR {b} = '{{x}' -- it's {c}\"\n\
        [programs.get]\ncommand = ['cache', '--key={key}']\n[addresses]\ncache = 'localhost:1'";
    assert_eq!(read(text).unwrap().jobs, Some(1));
    let catalog = read_catalog(text).unwrap();
    assert_eq!(catalog.queries["all"].sql.parameters, ["b", "a"]);
    assert_eq!(
        catalog.queries["all"]
            .sql
            .spell(|index| format!("${}", index + 1)),
        "SELECT 1 WHERE $1 = $2 OR $1 = '{x}' -- it's {c}"
    );
    assert_eq!(catalog.programs["get"].parameters, ["key"]);
    assert!(catalog.protects("eu.shop.example.test"));
    assert!(!catalog.protects("workshop.example.test"));
}

#[test]
fn mistakes_among_probes_name_their_fix() {
    let database = "[databases]\nmain = 'postgres://a:hunter2@b/c'\n";
    for (text, fix) in [
        ("[queries]\na = 'SELECT 1'".to_owned(), "[databases]"),
        (
            "[databases]\na = 'oracle://a:hunter2@b'".to_owned(),
            "postgres://",
        ),
        (format!("{database}[queries.a]\nslq = 'x'"), "sql"),
        (
            format!("{database}[queries.a]\nsql = 'x'\ndatabase = 'mian'"),
            "main",
        ),
        (
            format!("{database}[queries]\na = \"x LIKE '%{{b}}%'\""),
            "outside",
        ),
        (
            format!("{database}[queries]\nprotected = 'a.test'"),
            "above",
        ),
        ("[programs]\na = 'ls -l'".to_owned(), "no shell"),
        ("[programs]\na = ['{which}']".to_owned(), "itself"),
        ("[addresses]\na = 'localhost'".to_owned(), "HOST:PORT"),
        ("protected = 3".to_owned(), "hosts"),
    ] {
        let message = read_catalog(&text).unwrap_err().to_string();
        assert!(
            message.contains(fix) && !message.contains("hunter2"),
            "{message}"
        );
    }
}
