//! What a scripted model's references and values become in a recording.

use std::collections::HashMap;

use axum::Router;
use axum::extract::Query;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::Html;
use axum::routing::get;
use jiff::civil::Weekday;
use lettre::{SmtpTransport, Transport, address::Envelope};
use serde_json::json;

use crate::agent::{Models, done, pass, ruling};
use crate::support::{Project, Server, act, free_port};

const TICKET: &str = include_str!("../pages/ticket.html");

#[track_caller]
fn expect_lines(text: &str, lines: &[&str]) {
    for line in lines {
        assert!(text.contains(line), "{line:?} is not in:\n{text}");
    }
}

#[test]
fn values_keep_their_labels_and_names_hold_nothing_that_passes() {
    let today = jiff::tz::TimeZone::system()
        .to_datetime(jiff::Timestamp::now())
        .date();
    let friday = today.nth_weekday(1, Weekday::Friday).unwrap();
    let [starts, due] = [today, friday].map(|date| date.strftime("%m/%d/%Y").to_string());
    let page = |starts: &str, due: &str| TICKET.replace("STARTS", starts).replace("IS_DUE", due);
    let server = Server::pages(&[("/", page(&starts, &due))]);
    let project = Project::new();
    project.write(
        "tests-specs/ticket.md",
        "Entry URL: /\n\nInstructions: Try the controls.\n\nValidations:\n1. it starts today and is due next Friday\n2. 44 drills have come\n",
    );
    let script = vec![
        act(&["click <radix>"]),
        act(&[
            "click the first button in the \"Tools\" section",
            "type \"secret\" into <[password]>",
            "click <Add a hinge>",
            "hover over <Add a hinge>",
            "click <Cart 2>",
            "click <9+>",
            "click <heart>",
            "wait until the item with \"Indoors\" shows \"Hudson\"",
        ]),
        pass(2, &["<19.90> shows \"19.90\""]),
        pass(2, &["the row with \"Drill\" shows \"Drill\""]),
        json!([
            pass(
                1,
                &[
                    &format!("<{starts}> shows \"{starts}\""),
                    &format!("<{due}> shows \"{due}\"")
                ]
            ),
            pass(2, &["<44> shows \"44\"", "<Assigned> shows \"Assigned\""]),
            done()
        ]),
    ];
    let models = Models::new(script, vec![ruling("true", true)]);
    let outcome = models.run(
        &project,
        &["--base-url", &server.url, "--step-timeout", "2"],
    );
    assert_eq!(outcome.status, 0, "{}", models.actor.last_heard());
    expect_lines(
        &models.actor.last_heard(),
        &[
            "Pick again: the first button",
            "the page, if it does not matter where",
            "that check cannot be false",
        ],
    );
    let recording = project.read("tests-specs/ticket.steps");
    expect_lines(
        &recording,
        &[
            "into the \"Password\" field",
            "hover over the \"Added\" button",
            "click the link with \"Cart\"",
            "click the \"bell\" button",
            "click the \"heart\" button in the item with \"Rose garden\"",
            "the \"Status\" cell in the row with \"Menu flickers\"",
            "the value after \"Start date\" shows \"{today:MM/DD/YYYY}\"",
            "the value after \"Due date\" shows \"{next friday:MM/DD/YYYY}\"",
            "the \"Delivered\" cell in the row with \"Drill\" shows \"44\"",
        ],
    );
    assert!(!recording.contains("radix") && !recording.contains("rounded"));

    let swapped = page(&due, &starts).replace("Lost password", "Forgot it?");
    let swapped = Server::pages(&[(
        "/",
        swapped.replace("<td>70</td><td>44</td>", "<td>44</td><td>70</td>"),
    )]);
    let outcome = project.run(&[
        "--base-url",
        &swapped.url,
        "--no-model",
        "--step-timeout",
        "1",
    ]);
    for validation in outcome.test("ticket.md")["validations"].as_array().unwrap() {
        assert_eq!(validation["verdict"], "fail", "{validation}");
    }
}

/// Each visit to `/send` makes the next numbered ticket, and mails a link to it.
fn tracker(smtp_port: u16) -> Server {
    let tickets = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(15));
    let send = move |Query(query): Query<HashMap<String, String>>| async move {
        let number = tickets.fetch_add(1, std::sync::atomic::Ordering::SeqCst);
        let (to, link) = (
            &query["to"],
            format!("http://{}/tickets/{number}", query["host"]),
        );
        let mail = format!(
            "From: Tracker <tracker@example.test>\nTo: {to}\nSubject: New ticket\nContent-Type: multipart/mixed; boundary=a\n\n\
             --a\nContent-Type: multipart/alternative; boundary=b\n\n\
             --b\nContent-Type: text/plain\n\nPlain words\n\
             --b\nContent-Type: text/html\n\n<a href='{link}'>#{number}</a> was filed\n--b--\n\
             --a\nContent-Type: text/plain\nContent-Disposition: attachment; filename=log.txt\n\nA log\n--a--\n"
        );
        let envelope = Envelope::new(None, vec![to.parse().unwrap()]).unwrap();
        let sink = SmtpTransport::builder_dangerous("127.0.0.1")
            .port(smtp_port)
            .build();
        let sending = move || sink.send_raw(&envelope, mail.replace('\n', "\r\n").as_bytes());
        tokio::task::spawn_blocking(sending).await.unwrap().unwrap();
        "Sent"
    };
    let form = "<form action=/send><label>To <input name=to></label><input type=hidden name=host id=host><button>File</button></form><script>host.value = location.host</script>";
    let export = [
        (CONTENT_TYPE, "text/csv"),
        (CONTENT_DISPOSITION, "attachment"),
    ];
    Server::new(
        Router::new()
            .route("/", get(Html(form)))
            .route("/send", get(send))
            .route(
                "/tickets/{number}",
                get(Html("<h1>Hinge</h1><a href=/parts.csv>Export</a>")),
            )
            .route("/parts.csv", get((export, "Part,Count\nHinge,2\n"))),
    )
}

#[test]
fn a_link_with_a_record_number_replays_and_the_model_is_shown_all_of_a_mail_and_a_download() {
    let port = free_port();
    let server = tracker(port);
    let project = Project::new();
    project.write(
        "tests-specs/mail.md",
        "Entry URL: /\nMailbox: bob\n\nInstructions: File a ticket, open it from the email and export it.\n\nValidations:\n1. the export lists the hinge\n",
    );
    let script = vec![
        act(&[
            "type \"{mailbox}\" into <To>",
            "click <File>",
            "open the email",
        ]),
        act(&[
            "follow the link \"#15\" in the email",
            "click \"Export\"",
            "wait until the download \"parts.csv\" contains \"Part\"",
        ]),
        pass(1, &["the address contains \"/tickets/15\""]),
        json!([
            pass(1, &["the download \"parts.csv\" contains \"Hinge\""]),
            done()
        ]),
    ];
    let models = Models::new(script, vec![ruling("true", true)]);
    models
        .run(
            &project,
            &["--base-url", &server.url, "--smtp-port", &port.to_string()],
        )
        .expect_status(0)
        .expect_printed("Recorded");
    expect_lines(
        &project.read("tests-specs/mail.steps"),
        &["follow the link \"/tickets/\" in the email"],
    );
    let shown = [
        "From: \"tracker@example.test\", sender name \"Tracker\"",
        "Attachments: \"log.txt\"",
        &format!("{}/tickets/15", server.url),
        "Plain text part: \"Plain words\"",
        "Downloaded \"parts.csv\", of 1 rows: \"Part",
    ];
    expect_lines(&models.actor.last_heard(), &shown);
    expect_lines(
        &models.actor.last_heard(),
        &["the number 15 in \"/tickets/15\" differs in each run"],
    );
    expect_lines(&models.referee.last_heard(), &shown);
}
