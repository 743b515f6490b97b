use tempfile::TempDir;

use super::imap::{Reader, Security};
use super::*;
use crate::config::MailSettings;
use crate::mail::testing::servers::{Dovecot, Mailpit, serve_routes};
use crate::mail::testing::*;
use crate::mail::{Archive, MailService, Selection};

async fn open(
    url: &str,
    password: Option<&str>,
    folder: &TempDir,
) -> Result<MailService, MailError> {
    let settings = MailSettings {
        server: Some(url.parse().unwrap()),
        ..settings()
    };
    MailService::open_with(&settings, folder.path(), password.map(str::to_owned)).await
}

async fn refusal(url: &str, password: Option<&str>) -> String {
    open(url, password, &TempDir::new().unwrap())
        .await
        .err()
        .unwrap()
        .to_string()
}

/// What every source owes a test. `send` takes a recipient and a subject.
async fn behaves_like_the_sink(service: &MailService, send: impl AsyncFn(&str, &str)) {
    send("qa@example.test", "before").await;
    let (fixed, fresh) = (
        service.inbox("fixed", Some("QA@example.test")),
        service.inbox("fresh", None),
    );
    send(fresh.address(), "unasked").await;
    timeout(PATIENCE, fresh.wait_for_more(0)).await.unwrap();

    send("qa@example.test", "after").await;
    for _ in 0..120 {
        send("other@example.test", "noise").await;
    }
    for _ in 0..2 {
        fixed.refresh().await.unwrap();
        assert_eq!(
            (subjects(&fixed), subjects(&fresh)),
            (vec!["after".into()], vec!["unasked".into()])
        );
    }
    assert!(
        fixed
            .explain_silence()
            .contains("121 emails arrived for other addresses")
    );
    assert_eq!(
        service
            .archive()
            .list(Selection::default(), 0, 9)
            .unwrap()
            .total,
        2
    );
}

#[tokio::test]
async fn reads_from_a_real_mailpit_and_reports_its_outage() {
    let mailpit = Mailpit::start(Some("qa:p@ss")).await;
    let with_login = |login: &str| mailpit.url.as_str().replace("//", &format!("//{login}@"));
    let error = refusal(&with_login("qa:hunter2"), None).await;
    assert!(
        error.contains("valid login") && !error.contains("hunter2"),
        "{error}"
    );

    let folder = TempDir::new().unwrap();
    let service = open(&with_login("qa:p%40ss"), None, &folder).await.unwrap();
    behaves_like_the_sink(&service, async |to, subject| {
        send(mailpit.smtp_port, to, subject).await
    })
    .await;
    let inbox = service.inbox("blind", None);
    send_raw(mailpit.smtp_port, &[inbox.address()], RICH_MAIL).await;
    inbox.refresh().await.unwrap();
    assert_eq!(subjects(&inbox), ["Your café receipt"]);

    drop(mailpit);
    assert!(
        inbox
            .refresh()
            .await
            .unwrap_err()
            .to_string()
            .contains("is running")
    );
    assert!(inbox.explain_silence().contains("could not be read"));
    let opened_blind = service.inbox("late", Some("qa@example.test"));
    assert!(opened_blind.explain_silence().contains("earlier mail"));
}

#[tokio::test(flavor = "multi_thread")]
async fn reads_from_our_own_routes_by_envelope() {
    let (serving, port, _project) = open_service().await;
    let (url, _server) = serve_routes(serving.archive()).await;
    let folder = TempDir::new().unwrap();
    let service = open(url.as_str(), None, &folder).await.unwrap();
    assert_eq!(service.smtp_address(), None);
    behaves_like_the_sink(&service, async |to, subject| send(port, to, subject).await).await;

    let only_in_header = service.inbox("a", Some("buyer@example.test"));
    send_raw(port, &["else@example.test"], RICH_MAIL).await;
    only_in_header.refresh().await.unwrap();
    assert!(only_in_header.mails().is_empty());
    assert!(
        refusal(&format!("{url}elsewhere"), None)
            .await
            .contains("does not answer as Mailpit")
    );
}

#[tokio::test]
async fn reads_plus_addresses_from_a_real_dovecot_and_reports_its_outage() {
    let dovecot = Dovecot::start().await;
    let url = format!("imap://qa@example.test@127.0.0.1:{}", dovecot.port);
    let folder = TempDir::new().unwrap();
    let service = open(&url, Some(Dovecot::PASSWORD), &folder).await.unwrap();
    let inbox = service.inbox("a", None);
    assert!(inbox.address().starts_with("qa+") && inbox.address().ends_with("@example.test"));
    behaves_like_the_sink(&service, async |to, subject| {
        dovecot.deliver(&format!("To: {to}\nSubject: {subject}\n\nHello\n"))
    })
    .await;
    dovecot.deliver(&format!("Delivered-To: {}\n{RICH_MAIL}", inbox.address()));
    inbox.refresh().await.unwrap();
    assert_eq!(subjects(&inbox), ["Your café receipt"]);

    assert!(
        refusal(&format!("{url}/Missing"), Some(Dovecot::PASSWORD))
            .await
            .contains("\"Missing\" does not open")
    );
    let error = refusal(&url, Some("hunter2")).await;
    assert!(
        error.contains("refused the login") && !error.contains("hunter2"),
        "{error}"
    );

    drop(dovecot);
    // The process that serves an open connection outlives its master for a moment.
    timeout(PATIENCE, async { while inbox.refresh().await.is_ok() {} })
        .await
        .unwrap();
}

#[tokio::test]
async fn imap_speaks_tls_either_way_but_only_with_a_trusted_server() {
    let dovecot = Dovecot::start().await;
    let untrusted = refusal(
        &format!("imaps://qa@127.0.0.1:{}", dovecot.tls_port),
        Some(Dovecot::PASSWORD),
    )
    .await;
    assert!(untrusted.contains("certificate"), "{untrusted}");

    let folder = TempDir::new().unwrap();
    let sorter = Sorter::new(Archive::open(folder.path()));
    for (port, security) in [
        (dovecot.tls_port, Security::Tls(trusting_any_certificate())),
        (dovecot.port, Security::StartTls(trusting_any_certificate())),
    ] {
        let url = format!("imap://qa@127.0.0.1:{port}").parse().unwrap();
        let mut account = Account::new(&url, Some(Dovecot::PASSWORD.into())).unwrap();
        account.security = security;
        Reader::new(account).fetch(&sorter).await.unwrap();
    }
}

#[test]
fn a_bad_address_names_its_fix_and_no_password() {
    for (url, password, fix) in [
        ("smtp://example.test", None, "must start with"),
        ("imap://example.test", Some("x"), "needs a user"),
        (
            "imap://qa@example.test",
            None,
            "set PROOFWALK_IMAP_PASSWORD",
        ),
        (
            "imap://qa:hunter2@example.test",
            None,
            "take the password out",
        ),
    ] {
        let error = Server::at(&url.parse().unwrap(), password.map(str::to_owned))
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains(fix) && !error.contains("hunter2"), "{error}");
    }
    let elsewhere = Account::new(&"imap://qa@example.test".parse().unwrap(), Some("x".into()));
    assert!(matches!(elsewhere.unwrap().security, Security::StartTls(_)));
}
