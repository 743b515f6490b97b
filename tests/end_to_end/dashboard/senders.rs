//! Mail that does not come by plain SMTP: the providers' own clients, better-auth, PHP and `sendmail`.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

use super::Served;
use crate::support::{Project, exact, free_port};

const MAIL_SENDERS: [&str; 11] = [
    "resend",
    "resend-template",
    "ses",
    "ses-raw",
    "ses-v2",
    "sendgrid",
    "sendgrid-template",
    "postmark",
    "mailgun",
    "mailpit",
    "php",
];

/// With nothing of the developer's environment, so that no key or proxy of theirs is used.
fn node(folder: &str, script: &str) -> Command {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    assert!(
        folder.join("node_modules").is_dir(),
        "run scripts/install-mail-senders"
    );
    let mut command = Command::new("node");
    command.arg(script).current_dir(folder).env_clear();
    command.env("PATH", std::env::var_os("PATH").unwrap());
    command
}

/// An app that sends to its own two ports, until dropped.
struct App {
    url: String,
    ports: [String; 2],
    process: Child,
}

impl App {
    fn start(mut command: Command) -> Self {
        let ports = [free_port(), free_port()].map(|port| port.to_string());
        let mut process = command
            .env("PORT", free_port().to_string())
            .env("SMTP_PORT", &ports[0])
            .env("MAIL_API_PORT", &ports[1])
            .env("RESEND_BASE_URL", format!("http://127.0.0.1:{}", ports[1]))
            .env("PROOFWALK", env!("CARGO_BIN_EXE_proofwalk"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        let mut printed = BufReader::new(process.stdout.as_mut().unwrap());
        printed.read_line(&mut line).unwrap();
        let url = line.split_whitespace().last();
        Self {
            url: url.expect("the app says where it is").to_owned(),
            ports,
            process,
        }
    }

    fn flags(&self) -> [&str; 6] {
        let [smtp, api] = &self.ports;
        [
            "--base-url",
            &self.url,
            "--smtp-port",
            smtp,
            "--mail-api-port",
            api,
        ]
    }
}

impl Drop for App {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn a_test_follows_the_link_and_types_the_code_from_each_sender() {
    let (app, project) = (App::start(node("tests/senders", "app.js")), Project::new());
    for sender in MAIL_SENDERS {
        let test = format!(
            "Entry URL: /?via={sender}\nMailbox: shopper\n\nInstructions:\n\
             type \"{{mailbox}}\" into the \"To\" field\nclick the \"Continue\" button\n\
             remember the code in the email as {{code}}\nfollow the link \"Confirm\" in the email\nverify 1\n\
             type \"{{code}}\" into the \"Code\" field\nclick the \"Continue\" button\n\n\
             Validations:\n1. the page shows \"confirm page\"\n2. the page shows \"Code accepted\"\n"
        );
        project.write(&format!("tests-specs/{sender}.md"), test);
    }
    let flags = [&app.flags()[..], &["--pictures", "on-failure"]].concat();
    project.run(&flags).expect_status(0);
    let mailboxes = project.proofwalk(&["mail", "mailboxes"]).printed;
    assert_eq!(mailboxes.trim(), format!("{}  shopper", MAIL_SENDERS.len()));
}

#[test]
fn text_messages_reach_the_tests_phone_and_are_no_emails() {
    let (app, project) = (App::start(node("tests/senders", "app.js")), Project::new());
    let send = "type \"{phone}\" into the \"To\" field\nclick the \"Continue\" button";
    let enter = "remember the code in the text message as {code}\n\
        type \"{code}\" into the \"Code\" field\nclick the \"Continue\" button";
    let cases = [
        (
            "pass",
            "twilio",
            format!("{send}\nfollow the link in the text message\n{enter}"),
            "the page shows \"Code accepted\"\nexactly 1 text message arrives\nno email arrives\n\
             the text message shows \"Your code is {code}\"\nthe text message does not show \"text message\"\n\
             the text message is from \"+12025550100\"\nevery link in the text message leads to the app",
        ),
        (
            "pass",
            "twilio-verify",
            format!("{send}\n{enter}"),
            "the page shows \"Code accepted\"\n{code} has 6 digits",
        ),
        (
            "fail",
            "twilio",
            send.replace("{phone}", "{phone.national}"),
            "no text message arrives",
        ),
        (
            "unresolved",
            "twilio",
            "reload".to_owned(),
            "no text message arrives",
        ),
    ];
    for (number, (_, sender, steps, checks)) in cases.iter().enumerate() {
        let checks: String = checks.lines().map(|check| format!("- {check}\n")).collect();
        let test = format!(
            "Entry URL: /?via={sender}\n\nInstructions:\n{steps}\n\nValidations:\n{checks}"
        );
        project.write(&format!("tests-specs/{number}.md"), test);
    }
    let outcome = project.run(&[&app.flags()[..], &["--step-timeout", "3"]].concat());
    for (number, (verdict, ..)) in cases.iter().enumerate() {
        let test = outcome.test(&format!("{number}.md"));
        assert_eq!(test["verdict"], *verdict, "{number}: {}", outcome.printed);
    }
}

#[test]
fn each_client_sends_its_batches_and_files_and_reads_its_refusals() {
    let (project, api_port) = (Project::new(), free_port().to_string());
    let served = Served::start(&project, "0", &["--mail-api-port", &api_port]);
    let mut forms = node("tests/senders", "forms.js");
    let forms = forms
        .env("MAIL_API_PORT", api_port)
        .env("DASHBOARD", &served.url);
    project
        .finish(forms)
        .expect_status(0)
        .expect_printed("pass 7");
}

#[test]
fn better_auth_sends_through_resend_with_one_variable_changed() {
    let app = App::start(node("docs/examples/better-auth/app", "server.js"));
    let project = Project::new();
    let steps = "click the \"Create an account\" link\ntype \"Robin\" into the \"Name\" field\n\
        type \"{mailbox}\" into the \"Email\" field\ntype \"Correct-horse-1\" into the \"Password\" field\n\
        click the \"Sign up\" button\nfollow the link \"Confirm\" in the email";
    let check = "the page shows \"Your address is confirmed\"";
    project.write(
        "tests-specs/sign-up.md",
        exact("Mailbox: newcomer", steps, check),
    );
    project.run(&app.flags()).expect_status(0);
}

fn sendmail(project: &Project, args: &[&str], input: &[u8]) -> Output {
    let mut command = project.command(&[&["sendmail"], args].concat());
    let pipe = Stdio::piped;
    let mut process = command
        .stdin(pipe())
        .stdout(pipe())
        .stderr(pipe())
        .spawn()
        .unwrap();
    // A refusal may come before the input is read.
    let _ = process.stdin.take().unwrap().write_all(input);
    process.wait_with_output().unwrap()
}

#[test]
fn sendmail_takes_its_usual_flags_and_says_when_nothing_listens() {
    let (project, elsewhere) = (Project::new(), Project::new());
    let port = free_port().to_string();
    let mail = b"To: a@example.test\nBcc: b@example.test\r\nSubject: Hi\n\ncaf\xe9\n.\nafter\n";
    let unheard = sendmail(&elsewhere, &["-t", "--smtp-port", &port], mail);
    assert_eq!(unheard.status.code(), Some(4));
    assert!(String::from_utf8_lossy(&unheard.stderr).contains("`proofwalk serve` running"));

    let served = Served::start(&project, &port, &[]);
    let newest = || {
        let envelope = &served.get("/api/mails/latest")["summary"]["envelope"];
        let raw = project
            .command(&["mail", "read", "--raw"])
            .output()
            .unwrap();
        (envelope.to_string(), raw.stdout)
    };
    let args = [
        "-oi",
        "-oem",
        "-t",
        "-FShop",
        "-f",
        "shop@example.test",
        "--smtp-port",
        &port,
    ];
    assert!(sendmail(&elsewhere, &args, mail).status.success());
    let (envelope, raw) = newest();
    assert_eq!(
        envelope,
        r#"{"from":"shop@example.test","to":["a@example.test","b@example.test"]}"#
    );
    let expected = b"From: Shop <shop@example.test>\r\nTo: a@example.test\r\nSubject: Hi\r\n\r\ncaf\xe9\r\n.\r\nafter\r\n";
    assert_eq!(raw, expected);

    // In the project's folder, the dashboard's port needs no flag.
    assert!(sendmail(&project, &["--", "root"], mail).status.success());
    let (envelope, raw) = newest();
    assert!(envelope.ends_with(r#"["root@localhost"]}"#) && raw.ends_with(b"caf\xe9\r\n"));

    let dialogue =
        b"HELO x\r\nMAIL FROM:<>\r\nRCPT TO:<c@example.test>\r\nDATA\r\nHello\r\n.\r\nQUIT\r\n";
    let replies = sendmail(&project, &["-bs", "-i"], dialogue).stdout;
    assert!(replies.ends_with(b"221 2.0.0 Bye\r\n") && newest().0.contains("c@example.test"));

    let nobody = sendmail(&project, &["-t"], b"Subject: Hi\n\nHello\n");
    assert_eq!(nobody.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&nobody.stderr).contains("no recipient"));
}

#[test]
fn doctor_says_how_to_connect_with_the_projects_ports() {
    let (project, smtp, api) = (Project::new(), free_port(), free_port());
    project.write(
        "proofwalk.toml",
        format!("smtp-port = {smtp}\nmail-api-port = {api}\n"),
    );
    project
        .proofwalk(&["doctor"])
        .expect_status(0)
        .expect_printed(&format!("EMAIL_PORT = {smtp}"))
        .expect_printed(&format!("RESEND_BASE_URL=http://127.0.0.1:{api}"));
}
