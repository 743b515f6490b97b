//! Mail through the dashboard, the shell, and a run that shares the dashboard's sink.

use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::{Value, json};

use super::{Served, serve, walk};
use crate::support::{Demo, Project, Server, exact};

const RECEIPT: &str = include_str!("../../../src/mail/testing/sample.eml");

#[test]
fn a_run_shares_the_sink_without_being_told() {
    let (demo, project) = (Demo::start(&[]), Project::new());
    project.write(
        "tests-specs/sign-up.md",
        include_str!("../../../tests-specs/sign-up-exact-steps.md"),
    );
    let served = Served::start(
        &project,
        &demo.smtp_port,
        &["--token", "sixteen letters:@/%41 or more"],
    );
    project.run(&["--base-url", &demo.url]).expect_status(0);
    let mailboxes = project.proofwalk(&["mail", "mailboxes"]).printed;
    assert!(
        mailboxes.ends_with("  customer\n") && mailboxes.lines().count() == 1,
        "{mailboxes}"
    );

    // Killed, so its notice stays behind.
    drop(served);
    project.run(&demo.flags()).expect_status(0);
}

#[test]
fn each_mail_names_its_own_step_and_the_report_shows_it_with_its_notes() {
    let (project, app) = (Project::new(), Server::pages(&[("/", "<h1>Shop</h1>")]));
    let steps = "reload\nopen the email\nscroll down\nwait until a new email arrives";
    let test = exact(
        "Mailbox: lee@example.test",
        steps,
        "the page shows \"Shop\"",
    );
    project.write("tests-specs/twice.md", test);
    let flags = ["--base-url", &app.url, "--step-timeout", "60"];
    let served = Served::start(&project, &crate::support::free_port().to_string(), &flags);
    served.call("POST /api/runs", json!({}), 202);
    for (step, greeting) in [(1, "Hello {{name}}"), (3, "Hello Lee")] {
        served.wait_for("/api/live", |live| {
            live["tests"][0]["steps"][step].is_object()
        });
        served.receive("lee@example.test", &format!("Subject: News\n\n{greeting}"));
    }
    let live = served.wait_for("/api/live", |live| live["running"] == false);
    assert_eq!(live["tests"][0]["standing"], "passed");

    let step_of = |search: &str| {
        let id = &served.get(&format!("/api/mails?search={search}"))["mails"][0]["id"];
        served.get(&format!("/api/mails/{}", id.as_str().unwrap()))["came_to"]["step"].clone()
    };
    assert_ne!(step_of("name"), step_of("-name"));
    walk(&served, "notes", &[]);
}

#[test]
fn a_mail_runs_nothing_and_connects_nowhere() {
    let project = Project::new();
    let served = serve(&project);
    let tracker = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", tracker.local_addr().unwrap());
    served.receive(
        "buyer@example.test",
        &format!(
            "Subject: <b>Bold</b> offer\nContent-Type: text/html\n\n\
             <meta http-equiv=refresh content='0;{url}'><link rel=preconnect href={url}><style>@import '{url}';</style>\n\
             <p id=words>Still as sent</p><script>words.textContent = 'Rewritten'</script>\n\
             <img src={url}><iframe src={url}></iframe><object data={url}></object>"
        ),
    );
    walk(&served, "mail", &[]);
    tracker.set_nonblocking(true).unwrap();
    assert_eq!(tracker.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn the_api_and_the_shell_list_search_read_and_delete() {
    let project = Project::new();
    let served = serve(&project);
    served.call("POST /api/mailboxes", json!({ "name": "../.." }), 422);
    served.call(
        "POST /api/mailboxes",
        json!({ "name": "Buyer@example.test" }),
        201,
    );
    served.receive("buyer@example.test", RECEIPT);
    served.receive(
        "other@example.test",
        "Subject: Second\n\nRed \u{1b}[31m words",
    );
    assert_eq!(
        served.get("/api/mailboxes")[0],
        json!({ "name": "buyer@example.test", "mails": 1 })
    );
    let found = served.get("/api/mails?search=subject:receipt");
    let id = found["mails"][0]["id"].as_str().unwrap();
    assert_eq!(
        served.get(&format!("/api/mails/{id}"))["attachments"][1]["file_name"],
        "receipt.csv"
    );
    assert_eq!(served.get("/api/v1/messages")["total"], 2);
    assert_eq!(served.get("/api/v1/message/latest")["Subject"], "Second");

    let mail = |args: &[&str]| project.proofwalk(&[&["mail"], args].concat());
    assert_eq!(mail(&[]).printed.lines().count(), 2);
    assert!(
        mail(&["search", "to:buyer", "paid"])
            .printed
            .starts_with(id)
    );
    mail(&["read", id])
        .expect_printed("Subject: Your café receipt")
        .expect_printed("Attachment: receipt.csv");
    mail(&["read"]).expect_printed("Red \u{fffd}[31m words");
    mail(&["delete"]).expect_status(2);
    mail(&["delete", "--search", ""]).expect_status(2);
    mail(&["delete", "--search", "subject:second"]).expect_printed("Deleted 1.");
    served.call("DELETE /api/mailboxes/buyer@example.test", Value::Null, 204);
    served.call(&format!("DELETE /api/mails/{id}"), Value::Null, 404);
    mail(&["list"]).expect_printed("No mail has arrived.");
}
