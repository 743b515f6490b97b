use std::fs;

use futures::FutureExt;
use lettre::transport::smtp::authentication::{Credentials, Mechanism};
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use proptest::prelude::*;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::time::timeout;

use super::*;
use crate::mail::testing::*;
use crate::mail::{Archive, MailService};

/// Sends the whole script at once, and returns all that the sink says until it hangs up.
async fn talk(stream: impl AsyncRead + AsyncWrite, script: &[u8]) -> String {
    let (mut from_sink, mut to_sink) = tokio::io::split(stream);
    let mut replies = Vec::new();
    let writing = async {
        let _ = to_sink.write_all(script).await;
        let _ = to_sink.shutdown().await;
    };
    let _ = timeout(PATIENCE, async {
        tokio::join!(writing, from_sink.read_to_end(&mut replies))
    })
    .await
    .unwrap();
    String::from_utf8(replies).unwrap()
}

async fn connect(port: u16) -> TcpStream {
    TcpStream::connect(("127.0.0.1", port)).await.unwrap()
}

async fn transcript(port: u16, script: &str) -> String {
    talk(connect(port).await, script.as_bytes()).await
}

fn statuses(replies: &str) -> String {
    let last_lines = replies.lines().filter(|line| line.as_bytes()[3] == b' ');
    last_lines
        .map(|line| &line[..3])
        .collect::<Vec<_>>()
        .join(" ")
}

fn mail_to(address: &str, data: &str) -> String {
    format!("MAIL FROM:<>\r\nRCPT TO:<{address}>\r\nDATA\r\n{data}\r\n.\r\n")
}

fn limited(limits: Limits) -> (Sink, Arc<Sorter>, TempDir) {
    let project = TempDir::new().unwrap();
    let sorter = Arc::new(Sorter::new(Archive::open(project.path())));
    (
        Sink::start(&settings(), limits, sorter.clone()).unwrap(),
        sorter,
        project,
    )
}

#[tokio::test]
async fn lettre_logs_in_either_way_and_sends_unicode() {
    let (service, port, project) = open_service().await;
    let inbox = service.inbox("Shopper", None);
    assert!(!project.path().join("mailboxes").exists());
    for mechanism in [Mechanism::Plain, Mechanism::Login] {
        let mail = Message::builder()
            .from("Zoë <shop@example.test>".parse().unwrap())
            .to(inbox.address().parse().unwrap());
        let sender = AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous("localhost")
            .port(port)
            .credentials(Credentials::new("any".into(), "thing".into()))
            .authentication(vec![mechanism]);
        let mail = mail
            .subject("Grüße")
            .body("こんにちは\n.dot".to_owned())
            .unwrap();
        sender.build::<Tokio1Executor>().send(mail).await.unwrap();
    }
    assert_eq!(subjects(&inbox), ["Grüße", "Grüße"]);
    let mail = &inbox.mails()[0];
    assert_eq!(mail.from, "Zoë <shop@example.test>");
    assert_eq!(mail.text.as_deref().unwrap().trim(), "こんにちは\r\n.dot");
    let stored = fs::read(
        project
            .path()
            .join(format!("mailboxes/shopper/{}.eml", mail.id)),
    )
    .unwrap();
    assert!(stored.ends_with(&mail.raw));
}

#[tokio::test]
async fn takes_pipelined_lower_case_and_loosely_written_commands() {
    let (service, port, _project) = open_service().await;
    let inbox = service.inbox("a", Some("Zoë@Bücher.test"));
    let replies = transcript(
        port,
        "ehlo x\r\nauth plain\r\nAA==\r\nauth login dQ==\r\ncA==\r\nauth login\r\n*\r\nauth cram-md5\r\n\
         data\r\nrcpt to:<a@b>\r\nmail from: a@b size=9 smtputf8\r\nrcpt to:<>\r\nrcpt to: <ZOË@xn--bcher-kva.test>\r\n\
         rcpt to:<zoë@bücher.test> notify=never\r\ndata\r\nSubject: one\r\n\r\n..a\n.\nb\r\n.\r\nwhat\r\nstarttls\r\n\
         mail from:<>\nrcpt to:<zoë@bücher.test>\ndata\nSubject: two\n\n.\nquit\r\n",
    )
    .await;
    assert_eq!(
        statuses(&replies),
        "220 250 334 235 334 235 334 501 504 503 503 250 501 250 250 354 250 500 502 250 250 354 250 221"
    );
    for extension in ["8BITMIME", "SMTPUTF8", "PIPELINING", "SIZE 52428800"] {
        assert!(replies.contains(&format!("250-{extension}\r\n")));
    }
    assert!(!replies.contains("250-STARTTLS"));
    assert_eq!(subjects(&inbox), ["one", "two"]);
    assert_eq!(inbox.mails()[0].raw, b"Subject: one\r\n\r\n.a\n.\nb\r\n");
}

#[tokio::test]
async fn an_inbox_sees_only_later_mail_for_its_envelope_address() {
    let (service, port, _project) = open_service().await;
    send(port, "fixed@example.test", "before").await;
    let (fixed, hidden) = (
        service.inbox("a", Some("Fixed@example.test")),
        service.inbox("b", None),
    );
    assert!(fixed.wait_for_more(0).now_or_never().is_none());
    send_raw(
        port,
        &[hidden.address()],
        "To: fixed@example.test\nSubject: blind\n\n",
    )
    .await;
    let woken = timeout(PATIENCE, fixed.wait_for_more(0));
    tokio::join!(woken, send(port, "FIXED@example.test", "after"))
        .0
        .unwrap();
    assert_eq!(
        (subjects(&fixed), subjects(&hidden)),
        (vec!["after".into()], vec!["blind".into()])
    );

    let body = Arc::downgrade(&fixed.mails()[0]);
    drop(fixed);
    assert!(body.upgrade().is_none());
}

#[tokio::test]
async fn no_recipient_leads_outside_the_folder_and_a_cut_mail_is_not_kept() {
    let (_service, port, project) = open_service().await;
    let recipients = [
        "../up@x",
        "..",
        "a/b@x",
        "C:\\a@x",
        "\"a>b\"@x",
        &"long".repeat(200),
    ];
    let script: String = recipients.iter().map(|to| mail_to(to, "")).collect();
    transcript(
        port,
        &format!("{script}MAIL FROM:<>\r\nRCPT TO:<a@x>\r\nDATA\r\ncut"),
    )
    .await;
    let files = files(&project);
    assert_eq!(files.len(), recipients.len());
    assert!(
        files
            .iter()
            .all(|file| file.starts_with("mailboxes") && file.iter().count() == 3),
        "{files:?}"
    );
}

#[tokio::test]
async fn a_failed_write_is_a_451_that_leaves_no_copy_and_spoils_the_count() {
    let (service, port, project) = open_service().await;
    fs::create_dir(project.path().join("mailboxes")).unwrap();
    fs::write(project.path().join("mailboxes/z@x"), "in the way").unwrap();
    let inbox = service.inbox("z", Some("z@x"));
    inbox.refresh().await.unwrap();
    let replies = transcript(
        port,
        "MAIL FROM:<>\r\nRCPT TO:<a@x>\r\nRCPT TO:<z@x>\r\nDATA\r\n.\r\n",
    )
    .await;
    assert_eq!(statuses(&replies), "220 250 250 250 354 451");
    assert_eq!((inbox.mails().len(), files(&project).len()), (0, 1));
    assert!(
        inbox
            .refresh()
            .await
            .unwrap_err()
            .to_string()
            .contains("mailboxes")
    );
}

#[tokio::test]
async fn holds_both_loopback_addresses_until_the_last_clone_drops() {
    let (service, port, project) = open_service().await;
    let same_port = MailSettings {
        smtp_port: port,
        ..settings()
    };
    let clone = service.clone();
    drop(service);
    let error = MailService::open(&same_port, project.path())
        .await
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains(&port.to_string()) && error.contains("--smtp-port"),
        "{error}"
    );
    let machine_has_ipv6 = TcpListener::bind("[::1]:0").await.is_ok();
    assert_eq!(
        TcpStream::connect(("::1", port)).await.is_ok(),
        machine_has_ipv6
    );
    drop(clone);
    MailService::open(&same_port, project.path()).await.unwrap();
}

#[tokio::test]
async fn refuses_what_is_past_a_limit_and_takes_what_is_at_it() {
    let (sink, sorter, _project) = limited(Limits {
        mail_bytes: 100,
        command_bytes: 50,
        recipients: 1,
        ..Limits::default()
    });
    let slot = sorter.open_slot("a", "a@x".into(), false);
    for (script, expected) in [
        (mail_to("a@x", &"x".repeat(98)), "220 250 250 354 250"),
        (
            mail_to("a@x", &"x".repeat(99)) + "NOOP\r\n",
            "220 250 250 354 552 250",
        ),
        (
            mail_to("a@x", &"x".repeat(500)) + "NOOP\r\n",
            "220 250 250 354 552",
        ),
        ("MAIL FROM:<> SIZE=101\r\n".into(), "220 552"),
        (
            "MAIL FROM:<>\r\nRCPT TO:<a@x>\r\nRCPT TO:<b@x>\r\n".into(),
            "220 250 250 452",
        ),
        ("x".repeat(51), "220 500"),
    ] {
        assert_eq!(
            statuses(&transcript(sink.address().port(), &script).await),
            expected
        );
    }
    assert_eq!(slot.mails.borrow().len(), 1);
    assert!(slot.missed.get().unwrap().contains("larger than 100"));
}

#[tokio::test]
async fn turns_away_surplus_and_idle_connections() {
    let (sink, _, _project) = limited(Limits {
        connections: 1,
        ..Limits::default()
    });
    let _first = connect(sink.address().port()).await;
    assert_eq!(
        statuses(&transcript(sink.address().port(), "").await),
        "421"
    );

    let (sink, _, _project) = limited(Limits {
        idle: Duration::from_millis(20),
        ..Limits::default()
    });
    let mut replies = String::new();
    let mut silent = connect(sink.address().port()).await;
    timeout(PATIENCE, silent.read_to_string(&mut replies))
        .await
        .unwrap()
        .unwrap();
    assert_eq!(statuses(&replies), "220 421");
}

#[tokio::test]
async fn starttls_is_offered_on_request_and_forgets_earlier_input() {
    let project = TempDir::new().unwrap();
    let service = MailService::open(
        &MailSettings {
            starttls: true,
            ..settings()
        },
        project.path(),
    )
    .await
    .unwrap();
    let inbox = service.inbox("a", None);
    let mut plain = BufReader::new(connect(service.smtp_address().unwrap().port()).await);
    plain
        .write_all(b"EHLO x\r\nSTARTTLS\r\nQUIT\r\n")
        .await
        .unwrap();
    let mut replies = String::new();
    while !replies.contains("Ready for TLS") {
        assert_ne!(plain.read_line(&mut replies).await.unwrap(), 0);
    }
    assert!(replies.contains("250-STARTTLS"));
    let name = "localhost".try_into().unwrap();
    let secured = tokio_rustls::TlsConnector::from(trusting_any_certificate())
        .connect(name, plain)
        .await
        .unwrap();
    let script = format!(
        "EHLO x\r\n{}QUIT\r\n",
        mail_to(inbox.address(), "Subject: secret\r\n")
    );
    let replies = talk(secured, script.as_bytes()).await;
    assert_eq!(statuses(&replies), "250 250 250 354 250 221");
    assert!(!replies.contains("STARTTLS"));
    assert_eq!(subjects(&inbox), ["secret"]);
}

#[tokio::test]
async fn explains_each_kind_of_silence() {
    let (service, port, _project) = open_service().await;
    let inbox = service.inbox("a", None);
    let says = |part: &str| {
        assert!(
            inbox.explain_silence().contains(part),
            "{}",
            inbox.explain_silence()
        )
    };
    says("Nothing has connected");
    says(&format!("host to 127.0.0.1 and its port to {port}"));
    transcript(port, "\x16\x03\x01").await;
    says("delivered no mail");
    says("turn off SSL");
    send(port, "other@example.test", "astray").await;
    says("1 email arrived for other addresses");
    says("other@example.test");
}

#[tokio::test(flavor = "multi_thread")]
async fn fifty_senders_at_once_lose_and_misroute_nothing() {
    const EACH: usize = 200;
    let (service, port, project) = open_service().await;
    let inboxes: Vec<_> = (0..50).map(|_| service.inbox("shared", None)).collect();
    let subject = |to: usize, round: usize| format!("{to}-{round:03}");
    let senders = (0..inboxes.len()).map(|sender| {
        let mails = (0..EACH).map(|round| {
            let to = (sender + round) % inboxes.len();
            mail_to(
                inboxes[to].address(),
                &format!("Subject: {}\r\n", subject(to, round)),
            )
        });
        let script: String = mails.collect();
        async move { transcript(port, &script).await }
    });
    futures::future::join_all(senders).await;
    for (to, inbox) in inboxes.iter().enumerate() {
        let mut received = subjects(inbox);
        received.sort();
        assert_eq!(
            received,
            (0..EACH)
                .map(|round| subject(to, round))
                .collect::<Vec<_>>()
        );
    }
    assert_eq!(files(&project).len(), inboxes.len() * EACH);
}

/// Runs a session over a pipe that carries `chunk` bytes at a time. Returns its replies and the mail for `a@x`.
fn run_in_memory(script: &[u8], chunk: usize) -> (String, Vec<Vec<u8>>) {
    let project = TempDir::new().unwrap();
    let sorter = Arc::new(Sorter::new(Archive::open(project.path())));
    let slot = sorter.open_slot("a", "a@x".into(), false);
    let (client, server) = tokio::io::duplex(chunk);
    let session = Session::new(server, Security::None, Limits::default(), sorter).greet();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let (replies, _) =
        runtime.block_on(async { tokio::join!(talk(client, script), session.run()) });
    let mails = slot
        .mails
        .borrow()
        .iter()
        .map(|mail| mail.raw.clone())
        .collect();
    (replies, mails)
}

fn any_line() -> impl Strategy<Value = Vec<u8>> {
    let commands = "EHLO x|MAIL FROM:<>|RCPT TO:<a@x>|DATA|\\.|RSET|AUTH (LOGIN|PLAIN)|(MAIL FROM|RCPT TO):\\PC{0,9}";
    prop_oneof![
        3 => commands.prop_map(String::into_bytes),
        1 => Just(b"MAIL FROM:<>\r\nRCPT TO:<a@x>\r\nDATA".to_vec()),
        1 => prop::collection::vec(any::<u8>(), 0..30),
    ]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_body_arrives_byte_for_byte(
        lines in prop::collection::vec(prop::string::bytes_regex(r"(?-u)\.{0,3}[^\n]{0,20}").unwrap(), 0..12),
        chunk in 1..64_usize,
    ) {
        let mut script = b"MAIL FROM:<>\r\nRCPT TO:<a@x>\r\nDATA\r\n".to_vec();
        let mut body = Vec::<u8>::new();
        for line in lines {
            script.extend(line.first().filter(|first| **first == b'.'));
            script.extend(line.iter().chain(b"\r\n"));
            body.extend(line.iter().chain(b"\r\n"));
        }
        script.extend(b".\r\n");
        prop_assert_eq!(run_in_memory(&script, chunk).1, [body]);
    }

    #[test]
    fn any_input_gets_well_formed_replies_and_no_mail_goes_unconfirmed(
        lines in prop::collection::vec(any_line(), 0..40),
        chunk in 1..64_usize,
    ) {
        let (replies, mails) = run_in_memory(&lines.join(&b"\r\n"[..]), chunk);
        for line in replies.lines() {
            prop_assert!(matches!(line.as_bytes(), [b'2'..=b'5', b'0'..=b'5', b'0'..=b'9', b' ' | b'-', ..]), "{line}");
        }
        prop_assert!(mails.len() <= replies.matches("queued as").count());
    }
}

#[tokio::test]
async fn a_certificate_of_ones_own_serves_starttls_and_implicit_tls() {
    use tokio_rustls::rustls::{ClientConfig, RootCertStore, crypto};
    let project = TempDir::new().unwrap();
    let made = rcgen::generate_simple_self_signed(["mail.example.test".into()]).unwrap();
    let pem = |name: &str, label: &str, der: &[u8]| {
        let text = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, der);
        let file = format!("-----BEGIN {label}-----\r\n{text}\r\n-----END {label}-----\r\n");
        fs::write(project.path().join(name), file).unwrap();
        Some(project.path().join(name))
    };
    let own = MailSettings {
        smtps_port: Some(0),
        certificate: pem("cert.pem", "CERTIFICATE", made.cert.der()),
        key: pem("key.pem", "PRIVATE KEY", &made.signing_key.serialize_der()),
        ..settings()
    };
    let sorter = Arc::new(Sorter::new(Archive::open(project.path())));
    let start = |settings| Sink::start(settings, Limits::default(), sorter.clone());
    let sink = start(&own).unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(made.cert.der().clone()).unwrap();
    let trusting =
        ClientConfig::builder_with_provider(crypto::aws_lc_rs::default_provider().into());
    let trusting = trusting.with_safe_default_protocol_versions().unwrap();
    let trusting = trusting.with_root_certificates(roots).with_no_client_auth();
    let connector = tokio_rustls::TlsConnector::from(Arc::new(trusting));

    let mut upgraded = BufReader::new(connect(sink.address().port()).await);
    upgraded.write_all(b"STARTTLS\r\n").await.unwrap();
    let mut replies = String::new();
    while !replies.contains("Ready for TLS") {
        assert_ne!(upgraded.read_line(&mut replies).await.unwrap(), 0);
    }
    let implicit = BufReader::new(connect(sink.implicit_tls_port().unwrap()).await);
    for (stream, expected) in [
        (upgraded, "250 250 354 250"),
        (implicit, "220 250 250 354 250"),
    ] {
        let name = "mail.example.test".try_into().unwrap();
        let secured = connector.connect(name, stream).await.unwrap();
        let replies = talk(secured, mail_to("a@x", "Hello").as_bytes()).await;
        assert_eq!(statuses(&replies), expected);
    }

    let other_key = rcgen::KeyPair::generate().unwrap().serialize_der();
    for (key, problem) in [
        (None, "cert.pem holds no unencrypted private key"),
        (
            Some(project.path().join("gone.pem")),
            "gone.pem cannot be read",
        ),
        (
            pem("other.pem", "PRIVATE KEY", &other_key),
            "is the key of the first certificate",
        ),
    ] {
        let settings = MailSettings { key, ..own.clone() };
        let error = Sink::start(&settings, Limits::default(), sorter.clone())
            .err()
            .unwrap();
        assert!(error.to_string().contains(problem), "{error}");
    }
}

#[tokio::test]
async fn a_sender_that_leaves_after_ehlo_probably_wanted_tls() {
    let (service, port, _project) = open_service().await;
    transcript(port, "EHLO x\r\nAUTH PLAIN AGEAYg==\r\nQUIT\r\n").await;
    transcript(port, &format!("EHLO x\r\n{}", mail_to("a@x", "Hello"))).await;
    assert_eq!(service.troubles(), [""; 0]);
    transcript(port, "EHLO x\r\nQUIT\r\n").await;
    let silence = service.inbox("a", None).explain_silence();
    assert!(
        silence.contains("probably wanted TLS") && silence.contains("--starttls"),
        "{silence}"
    );
}
