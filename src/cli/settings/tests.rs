//! Flags, variables and the settings file together.

use std::time::Duration;

use clap::{CommandFactory, Parser};

use super::*;
use crate::config::Pictures;

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    settings: SettingsArgs,
}

fn resolve(flags: &str, variables: &[(&str, &str)], file: &str) -> Result<Settings, SettingsError> {
    let line = Line::parse_from(["proofwalk"].into_iter().chain(flags.split_whitespace()));
    let variable = |name: &str| {
        variables
            .iter()
            .find(|pair| pair.0 == name)
            .map(|pair| pair.1.to_owned())
    };
    line.settings.merge(variable, file)
}

#[test]
fn flags_beat_variables_which_beat_the_file() {
    let variables = [
        ("PROOFWALK_JOBS", "oops"),
        ("PROOFWALK_SMTP_PORT", "2"),
        ("PROOFWALK_MODEL", " "),
        ("PROOFWALK_HEADED", "0"),
    ];
    let settings = resolve(
        "--jobs 9 --jobs 1",
        &variables,
        "jobs = 3\nsmtp-port = 3\nmodel = 'm'\nheaded = true",
    )
    .unwrap();
    assert_eq!(
        (
            settings.jobs,
            settings.mail.smtp_port,
            settings.browser.headed
        ),
        (Some(1), 2, false)
    );
    assert_eq!(settings.model.name.as_deref(), Some("m"));
}

#[test]
fn every_flag_reaches_its_setting() {
    let flags = "--base-url a.test --allow-site b.test --allow-site c.test --basic-auth u:p:q --header A:1 --accept-self-signed \
        --jobs 2 --step-timeout 0.5 --test-timeout 3 --query-quiet-time 2 --pictures on-failure --no-confirm --browser chrome --headed --proxy p.test:1 \
        --viewport tablet --locale fr --time-zone utc --smtp-port 4 --smtp-bind ::1 --starttls --mail-domain m.test \
        --mail-quiet-time 5 --mail-server s.test --model m --model-url m.test --referee r --referee-url r.test --no-model \
        --model-timeout 6 --max-calls 7 --max-steps 8 --max-tokens 9 --input-price 1.5 --output-price 2.5 \
        --cached-price 0.5 --mail-api-port 10 --smtps-port 11 --smtp-cert c.pem --smtp-key k.pem \
        --env e --start-app go --start-timeout 12 --whenever w --no-sandbox ";
    assert!(
        SETTINGS
            .iter()
            .all(|setting| flags.contains(&format!("--{} ", setting.name)))
    );
    let all = resolve(flags, &[], "[env.e]").unwrap();
    let names = [all.environment, all.start_app, all.whenever];
    assert_eq!(names.map(Option::unwrap), ["e", "go", "w"]);
    assert_eq!(all.start_timeout, Duration::from_secs(12));
    assert_eq!((all.mail.api_port, all.mail.smtps_port), (10, Some(11)));
    let (browser, mail, model, budget) = (all.browser, all.mail, all.model, all.budget);
    let hosts = [all.base_url, mail.server, model.url, model.referee_url]
        .map(|url| url.unwrap().host().unwrap().to_string());
    assert_eq!(hosts, ["a.test", "s.test", "m.test", "r.test"]);
    assert_eq!(all.allowed_sites, ["b.test", "c.test"]);
    let times = [
        all.step_timeout,
        budget.time_per_test,
        mail.quiet_time,
        model.timeout,
    ];
    assert_eq!(times, [0.5, 3.0, 5.0, 6.0].map(Duration::from_secs_f64));
    assert!(
        browser.accept_self_signed
            && browser.headed
            && browser.no_sandbox
            && mail.starttls
            && model.disabled
            && !all.confirm_recordings
    );
    let texts = [
        browser.proxy,
        browser.locale,
        browser.time_zone,
        Some(mail.domain),
        model.name,
        model.referee_name,
    ];
    assert_eq!(
        texts.map(Option::unwrap),
        ["http://p.test:1", "fr", "UTC", "m.test", "m", "r"]
    );
    assert_eq!(
        (browser.basic_auth, browser.headers),
        (
            Some(("u".into(), "p:q".into())),
            vec![("A".into(), "1".into())]
        )
    );
    assert_eq!(
        (browser.program, browser.viewport.width, all.pictures),
        (Some("chrome".into()), 820, Pictures::OnFailure)
    );
    assert_eq!(
        (all.jobs, mail.smtp_port, mail.smtp_bind),
        (Some(2), 4, "::1".parse().ok())
    );
    assert_eq!(
        (
            budget.calls_per_test,
            budget.steps_per_test,
            budget.tokens_per_run
        ),
        (7, 8, Some(9))
    );
    assert_eq!(
        (model.input_price, model.output_price),
        (Some(1.5), Some(2.5))
    );
}

#[test]
fn an_error_names_where_the_value_came_from() {
    let flag = resolve("--jobs -1", &[], "").unwrap_err().to_string();
    assert_eq!(
        flag,
        "--jobs: \"-1\" cannot be used\n  fix: write a whole number of 1 or more"
    );
    let variable = resolve("", &[("PROOFWALK_BASIC_AUTH", "hunter2")], "")
        .unwrap_err()
        .to_string();
    assert!(
        variable.starts_with("PROOFWALK_BASIC_AUTH: its value cannot"),
        "{variable}"
    );
}

#[test]
fn the_manual_lists_every_flag_as_it_is_defined() {
    let row = |flag: &Arg| {
        let value = flag
            .get_value_names()
            .map_or(String::new(), |names| format!(" {}", names[0]));
        let help = flag.get_help().unwrap().to_string();
        let (meaning, default) = match help.split_once(" [default: ") {
            Some((meaning, default)) => (meaning, format!("`{}` ", default.trim_end_matches(']'))),
            None => (help.as_str(), String::new()),
        };
        format!(
            "| `--{}{value}` | {default}| {meaning} |",
            flag.get_long().unwrap()
        )
    };
    let expected: Vec<String> = Line::command().get_arguments().map(row).collect();
    let manual = include_str!("../../../docs/settings.md");
    let rows: Vec<&str> = manual
        .lines()
        .filter(|line| line.starts_with("| `--"))
        .collect();
    assert!(
        rows == expected,
        "docs/settings.md should have these rows:\n{}",
        expected.join("\n")
    );
}

const ENVIRONMENTS: &str = "base-url = 'localhost:3000'\nstart-app = 'npm start'\njobs = 3\n\n\
    [env.staging]\nbase-url = 'staging.example.test'\nstart-app = ''\n[env.staging.header]\nX-Test = 'yes'\n\n[env.slow]\njobs = 1\n";

#[test]
fn an_environment_stands_between_the_variables_and_the_top_of_the_file() {
    let facts = |flags: &str, variables: &[(&str, &str)]| {
        let settings = resolve(flags, variables, ENVIRONMENTS).unwrap();
        let host = settings.base_url.unwrap().host_str().unwrap().to_owned();
        (
            host,
            settings.start_app.is_some(),
            settings.jobs.unwrap(),
            settings.browser.headers.len(),
        )
    };
    assert_eq!(facts("", &[]), ("localhost".into(), true, 3, 0));
    assert_eq!(
        facts("--env staging", &[]),
        ("staging.example.test".into(), false, 3, 1)
    );
    assert_eq!(
        facts("", &[("PROOFWALK_ENV", "slow")]),
        ("localhost".into(), true, 1, 0)
    );
    assert_eq!(facts("--env slow", &[("PROOFWALK_JOBS", "5")]).2, 5);
}

#[test]
fn a_wrong_environment_is_refused_with_its_cause() {
    for (flags, file, words) in [
        ("--env stagin", ENVIRONMENTS, "choose one of slow, staging"),
        ("--env staging", "", "add a section such as [env.staging]"),
        (
            "",
            "[env.a]\njobs = 1\nbase-ulr = 'x'",
            ":3: \"base-ulr\" is not a setting",
        ),
        ("--env a", "[env.a]\n\njobs = 'many'", ":3: jobs"),
        ("", "[env]\njobs = 1", "needs a name"),
        (
            "",
            "[env.a]\nprotected = true",
            ":2: protected cannot stand in an environment",
        ),
    ] {
        let message = resolve(flags, &[], file).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
