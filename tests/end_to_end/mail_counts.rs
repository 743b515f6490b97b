//! A count of mails holds to the end of its test, and takes in no other test's mail.

use std::collections::HashMap;
use std::time::Duration;

use axum::Router;
use axum::extract::Query;
use axum::response::Html;
use axum::routing::{any, get};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::{Outcome, Project, Server, exact, free_port};

const PAGE: &str = r#"<input id=to aria-label=Email><p id=out></p>
<script>const send = (query, method = "POST") => fetch(`/send?to=${to.value}&${query}`, { method })</script>
<button onclick="send('subject=Receipt')">Pay</button>
<button onclick="send('subject=Receipt'); setTimeout(() => send('subject=Receipt&wait').then(() => (out.textContent = 'Closed')), 2500)">Pay twice</button>
<button onclick="send('subject=Receipt&wait', 'GET')">Look</button>
<button onclick="send('subject=Parcel&wait')">Ship</button>
<button onclick="send('subject=Receipt&after=700')">Pay late</button>
<button onclick="send('subject=Receipt'); send('subject=Receipt&after=700')">Pay with an echo</button>
<button onclick="send('subject=Receipt&slowly=2500')">Pay slowly</button>
<button onclick="send('subject=Receipt&slowly=600000')">Pay and stall</button>
<button onclick="send('subject=Receipt&leave')">Pay and leave</button>
<button onclick="send('subject=Log&lines=50000&wait')">Send the log</button>"#;

/// Answers at once, unless it is asked to `wait` for the delivery. That begins `after` some milliseconds,
/// has more `lines`, and pauses for `slowly` before its end, or is told to `leave` there.
fn shop(smtp_port: u16) -> Server {
    let send = move |Query(query): Query<HashMap<String, String>>| async move {
        let waits = query.contains_key("wait");
        let delivery = tokio::spawn(async move {
            let number = |name: &str| {
                query
                    .get(name)
                    .map_or(0, |each| each.parse::<usize>().unwrap())
            };
            let pause = |name: &str| tokio::time::sleep(Duration::from_millis(number(name) as u64));
            pause("after").await;
            let mut sink = tokio::net::TcpStream::connect(("127.0.0.1", smtp_port)).await?;
            let (to, subject) = (&query["to"], &query["subject"]);
            let start = format!(
                "HELO shop\r\nMAIL FROM:<shop@example.test>\r\nRCPT TO:<{to}>\r\nDATA\r\nSubject: {subject}\r\n\r\nThank you.\r\n"
            );
            sink.write_all(start.as_bytes()).await?;
            let line = format!("{}\r\n", "word ".repeat(20));
            sink.write_all(line.repeat(number("lines")).as_bytes())
                .await?;
            pause("slowly").await;
            if query.contains_key("leave") {
                sink.shutdown().await?;
            } else {
                sink.write_all(b".\r\nQUIT\r\n").await?;
            }
            sink.read_to_end(&mut Vec::new()).await
        });
        if waits {
            delivery.await.unwrap().unwrap();
        }
    };
    Server::new(
        Router::new()
            .route("/", get(Html(PAGE)))
            .route("/send", any(send)),
    )
}

/// Each test is its name, its mailbox, the steps after it has typed its address, and its validations.
fn run(tests: &[(&str, &str, &str, &str)]) -> Outcome {
    let (project, port) = (Project::new(), free_port());
    for (name, mailbox, steps, checks) in tests {
        let steps = format!("type \"{{mailbox}}\" into the \"Email\" field\n{steps}");
        let test = exact(&format!("Mailbox: {mailbox}"), &steps, checks);
        project.write(&format!("tests-specs/{name}.md"), test);
    }
    let (app, port) = (shop(port), port.to_string());
    project.run(&[
        "--base-url",
        &app.url,
        "--smtp-port",
        &port,
        "--step-timeout",
        "4",
    ])
}

#[track_caller]
fn expect(outcome: &Outcome, name: &str, verdict: &str, words: &str) {
    let test = outcome.test(&format!("/{name}.md"));
    assert_eq!(test["verdict"], verdict, "{name}: {}", outcome.printed);
    let first = test["validations"][0].to_string();
    assert!(first.contains(words), "{name}: {first}");
}

#[test]
fn a_later_mail_spoils_a_count_unless_a_later_step_accounts_for_it() {
    let then =
        |button| format!("click the \"Pay\" button\nverify 1\nclick the \"{button}\" button");
    let (one, both) = (
        "exactly 1 email arrives",
        "exactly 1 email arrives\n2. exactly 2 emails arrive",
    );
    let waiting = "click the \"Pay twice\" button\nverify 1\nwait until the page shows \"Closed\"";
    let outcome = run(&[
        ("unasked", "a", waiting, one),
        ("duplicate", "a", &then("Look"), one),
        ("other", "a", &then("Ship"), one),
        ("counted", "a", &then("Pay"), both),
        (
            "opened",
            "a",
            &format!("{}\nopen the email\nopen the email", then("Pay")),
            one,
        ),
    ]);
    expect(&outcome, "unasked", "fail", "one more came after the count");
    expect(
        &outcome,
        "duplicate",
        "fail",
        "one more came after the count",
    );
    for name in ["other", "counted", "opened"] {
        expect(&outcome, name, "pass", "1 came");
    }
}

#[test]
fn a_duplicate_is_caught_while_the_quiet_time_overlaps_later_steps() {
    let echo = "click the \"Pay with an echo\" button\nverify 1";
    let then = |step| format!("{echo}\n{step}");
    let one = "exactly 1 email arrives with the subject \"Receipt\"";
    let outcome = run(&[
        ("end", "a", echo, one),
        ("field", "a", &then("clear the \"Email\" field"), one),
        ("write", "a", &then("click the \"Ship\" button"), one),
        (
            "none",
            "a",
            "click the \"Pay late\" button",
            "no email arrives",
        ),
    ]);
    for name in ["end", "field", "write", "none"] {
        expect(&outcome, name, "fail", "came");
    }
}

#[test]
fn a_delivery_under_way_is_waited_for_and_mail_to_others_is_told() {
    let elsewhere = "type \"kim@example.test\" into the \"Email\" field\nclick the \"Pay\" button";
    let none = "no email arrives";
    let outcome = run(&[
        ("slow", "a", "click the \"Pay slowly\" button", none),
        ("stalled", "a", "click the \"Pay and stall\" button", none),
        ("left", "a", "click the \"Pay and leave\" button", none),
    ]);
    expect(&outcome, "slow", "fail", "1 came");
    expect(&outcome, "stalled", "unresolved", "still being delivered");
    expect(&outcome, "left", "unresolved", "left in the middle");
    let outcome = run(&[("others", "a", elsewhere, "no email arrives")]);
    expect(
        &outcome,
        "others",
        "pass",
        "1 email went to other addresses",
    );
}

#[test]
fn a_test_does_not_inherit_late_mail_at_a_fixed_address() {
    let (address, late) = ("lee@example.test", "click the \"Pay late\" button");
    let outcome = run(&[
        ("1-early", address, late, "the \"Pay\" button is visible"),
        ("2-idle", address, "verify 1", "an email arrives"),
        (
            "3-early",
            address,
            "click the \"Pay slowly\" button",
            "the \"Pay\" button is visible",
        ),
        (
            "4-own",
            address,
            "click the \"Pay\" button",
            "exactly 1 email arrives",
        ),
    ]);
    expect(&outcome, "2-idle", "fail", "none came");
    expect(&outcome, "4-own", "pass", "1 came");
}

#[test]
fn a_mail_past_the_reading_limit_is_counted_and_never_called_free_of_words() {
    let checks = "an email arrives\n2. the email does not show \"word\"";
    let outcome = run(&[("long", "a", "click the \"Send the log\" button", checks)]);
    expect(&outcome, "long", "unresolved", "1 came");
    outcome.expect_printed("at most 4 MiB are read");
}
