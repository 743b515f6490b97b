//! The tutorial and the recipes, taken from their pages and run as they are written.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::os::fd::FromRawFd;
use std::sync::{Arc, Mutex};

use axum::extract::Query;
use axum::http::{HeaderMap, header::HOST};
use axum::response::Html;
use axum::routing::get;
use axum::{Form, Router};
use lettre::message::{Attachment, MultiPart, SinglePart, header::ContentType};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use regex::Regex;

use crate::support::{Demo, Project, Server, free_port};

const TUTORIAL: &str = include_str!("../../docs/tutorial.md");
const RECIPES: &str = include_str!("../../docs/recipes.md");
const KEY: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

type Fields = HashMap<String, String>;

/// Each block that follows a file's name and a colon.
fn files_in(page: &str) -> Vec<(String, String)> {
    let block = Regex::new(r"(?s)`(tests-specs/[^`]+)`:\n\n```\n(.*?)```").unwrap();
    block
        .captures_iter(page)
        .map(|found| (found[1].to_owned(), found[2].to_owned()))
        .collect()
}

#[test]
fn the_tutorial_prints_what_it_says() {
    let project = Project::new();
    let page = TUTORIAL.replace("8490", &free_port().to_string());
    let sessions = Regex::new(r"(?s)```console\n(.*?)```").unwrap();
    let word = Regex::new(r#""([^"]*)"|(\S+)"#).unwrap();
    let files = files_in(&page);
    assert_eq!(sessions.find_iter(&page).count(), files.len());
    for (index, (session, (file, text))) in sessions.captures_iter(&page).zip(&files).enumerate() {
        if index > 0 {
            project.write(file, text);
        }
        for exchange in session[1].split("$ proofwalk ").skip(1) {
            let (command, printed) = exchange.split_once('\n').unwrap();
            let words = word
                .captures_iter(command)
                .map(|word| word.get(1).or(word.get(2)).unwrap().as_str());
            let outcome = project.proofwalk(&Vec::from_iter(words));
            outcome.expect_status(printed.contains("failed").into());
            for line in printed.lines() {
                outcome.expect_printed(line);
            }
        }
        assert_eq!(&project.read(file), text);
    }
}

#[test]
fn proofwalk_alone_leads_to_a_first_result() {
    let project = Project::new();
    project
        .proofwalk(&[])
        .expect_status(0)
        .expect_printed("proofwalk init --demo");
    assert!(!project.path("tests-specs").exists());

    let (mut keyboard, mut terminal) = (0, 0);
    // SAFETY: it fills in two new descriptors, which the files then own.
    let (mut keyboard, terminal) = unsafe {
        use std::ptr::null_mut;
        assert_eq!(
            libc::openpty(
                &raw mut keyboard,
                &raw mut terminal,
                null_mut(),
                null_mut(),
                null_mut()
            ),
            0
        );
        (File::from_raw_fd(keyboard), File::from_raw_fd(terminal))
    };
    keyboard.write_all(b"\n").unwrap();
    project
        .finish(project.command(&[]).stdin(terminal))
        .expect_status(0)
        .expect_printed("1 test: 1 passed");
    project
        .proofwalk(&["doctor"])
        .expect_status(0)
        .expect_printed("a run starts it");
    project
        .proofwalk(&[])
        .expect_status(2)
        .expect_printed("Usage:");
}

async fn send(port: u16, to: &str, subject: &str, body: MultiPart) -> Html<&'static str> {
    let mail = Message::builder()
        .from("app@example.test".parse().unwrap())
        .to(to.parse().unwrap());
    let server = AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous("127.0.0.1")
        .port(port)
        .build();
    server
        .send(mail.subject(subject).multipart(body).unwrap())
        .await
        .unwrap();
    Html("Sent")
}

fn form(field: &str, button: &str) -> String {
    format!(
        "<form method=post><input name=value aria-label={field}><button>{button}</button></form>"
    )
}

/// What the demo lacks: invitations, an attachment and a second factor.
fn team_app(smtp_port: u16) -> Server {
    let members = Arc::<Mutex<Vec<String>>>::default();
    let joined = members.clone();
    let team = move || async move {
        let listed = members.lock().unwrap().join("<li>");
        Html(format!(
            "{}<ul aria-label=Members><li>Kim<li>{listed}</ul>",
            form("Email", "Invite")
        ))
    };
    let invite = move |headers: HeaderMap, Form(fields): Form<Fields>| async move {
        let (host, guest) = (headers[HOST].to_str().unwrap(), &fields["value"]);
        let link = SinglePart::html(format!(
            "<a href='http://{host}/join?who={guest}'>Join the team</a>"
        ));
        send(
            smtp_port,
            guest,
            "An invitation",
            MultiPart::mixed().singlepart(link),
        )
        .await
    };
    let join = move |Query(fields): Query<Fields>| async move {
        joined.lock().unwrap().push(fields["who"].clone());
        Html("Welcome to the team")
    };
    let export = move |Form(fields): Form<Fields>| async move {
        let rows = "order,total\n1,23.50\n2,63.50\n".to_owned();
        let file = Attachment::new("orders.csv".into())
            .body(rows, ContentType::parse("text/csv").unwrap());
        let body = MultiPart::mixed()
            .singlepart(SinglePart::plain("Attached.".to_owned()))
            .singlepart(file);
        send(smtp_port, &fields["value"], "Your orders", body).await
    };
    let turn_on = |Form(fields): Form<Fields>| async move {
        let secret = totp_rs::Secret::try_from_base32(KEY).unwrap();
        let codes = totp_rs::Builder::new()
            .with_secret(secret)
            .build_noncompliant();
        let now = jiff::Timestamp::now().as_second().unsigned_abs();
        let is_recent = [now, now - 30]
            .iter()
            .any(|time| codes.generate(*time).to_string() == fields["value"]);
        Html(match is_recent {
            true => "Two-factor sign-in is on",
            false => "Wrong code",
        })
    };
    let key_page = format!("<p>Key: {KEY}</p>{}", form("Code", "Turn on"));
    Server::new(
        Router::new()
            .route("/team", get(team).post(invite))
            .route("/join", get(join))
            .route(
                "/orders",
                get(Html(form("Email", "Email my orders"))).post(export),
            )
            .route("/two-factor", get(Html(key_page)).post(turn_on)),
    )
}

#[test]
fn the_recipes_pass() {
    let files = files_in(RECIPES);
    let (on_the_demo, others) = files.split_at(4);
    let (demo, smtp_port) = (Demo::start(&[]), free_port());
    let (team, smtp_port) = (team_app(smtp_port), smtp_port.to_string());
    let team_flags = ["--base-url", &team.url, "--smtp-port", &smtp_port];
    for (files, flags) in [(on_the_demo, demo.flags()), (others, team_flags)] {
        let project = Project::new();
        for (file, text) in files {
            project.write(file, text);
        }
        project
            .run(&flags)
            .expect_status(0)
            .expect_printed("3 tests: 3 passed");
    }
}
