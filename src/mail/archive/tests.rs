use tempfile::TempDir;

use super::*;
use crate::mail::testing::*;

fn found(archive: &Archive, search: &str) -> Vec<String> {
    let page = archive
        .list(
            Selection {
                mailbox: None,
                search,
            },
            0,
            50,
        )
        .unwrap();
    page.mails.into_iter().map(|mail| mail.subject).collect()
}

fn store_aged(root: &Path, mailbox: &str, age: SignedDuration, subject: &str) {
    let id = folder::id_at(Timestamp::now() - age);
    let raw = format!("Subject: {subject}\r\n\r\n");
    folder::store(
        root,
        &[mailbox.to_owned()],
        &id,
        &Envelope::default(),
        raw.as_bytes(),
    )
    .unwrap();
}

#[tokio::test]
async fn a_mail_is_announced_and_reads_whole_after_a_restart() {
    let (office, port, project) = open_office().await;
    let mut arrivals = office.archive().subscribe();
    send_raw(
        port,
        &["buyer@example.test", "hidden@example.test"],
        RICH_MAIL,
    )
    .await;
    let arrival = arrivals.try_recv().unwrap();
    drop(office);

    let archive = Archive::open(&project.path().join("mailboxes"));
    assert_eq!(found(&archive, ""), ["Your café receipt"]);
    let mail = archive.read(&arrival.id).unwrap();
    assert_eq!(mail.summary.mailboxes, arrival.mailboxes);
    assert_eq!(
        mail.summary.envelope.to,
        ["buyer@example.test", "hidden@example.test"]
    );
    assert_eq!(mail.summary.bcc[0].address, "hidden@example.test");
    assert_eq!(
        mail.headers[0],
        ("From".into(), "Sample Shop <shop@example.test>".into())
    );
    assert!(mail.raw.starts_with(b"From: ") && mail.html.unwrap().contains("data:image/png"));
    let parts: Vec<_> = mail
        .attachments
        .iter()
        .map(|file| (&*file.part, file.inline, &*file.content))
        .collect();
    assert_eq!(
        parts,
        [("1.2.2", true, &b"PNG"[..]), ("2", false, b"tea,3.50")]
    );

    archive.delete(&arrival.id).unwrap();
    assert!(files(&project).is_empty());
    assert!(matches!(
        archive.read(&arrival.id),
        Err(MailError::NoSuchMail(_))
    ));
}

#[test]
fn reads_the_first_stored_format() {
    let project = TempDir::new().unwrap();
    let archive = Archive::open(project.path());
    archive.create_mailbox("a").unwrap();
    let file = "X-Proofwalk-Envelope: {\"from\":\"s@x\",\"to\":[\"a@x\"]}\r\nSubject: kept\r\n\r\n";
    fs::write(
        project.path().join("a/20260314-094107-000250-bcdfgh.eml"),
        file,
    )
    .unwrap();
    let mail = &archive.list(Selection::default(), 0, 1).unwrap().mails[0];
    assert_eq!((&*mail.subject, &*mail.envelope.to[0]), ("kept", "a@x"));
    assert_eq!(mail.received.to_string(), "2026-03-14T09:41:07.00025Z");
}

#[tokio::test]
async fn searches_fields_and_bodies_alike_when_repeated() {
    let (office, port, _project) = open_office().await;
    send_raw(port, &["buyer@example.test"], RICH_MAIL).await;
    send(port, "sam@example.test", "Your code").await;
    let archive = office.archive();
    let (receipt, code) = ("Your café receipt", "Your code");
    for _ in 0..2 {
        assert_eq!(found(&archive, "from:shop"), [code, receipt]);
        assert_eq!(found(&archive, "TO:Sam@"), [code]);
        assert_eq!(
            found(&archive, "subject:“your CAFÉ” has:attachment"),
            [receipt]
        );
        assert_eq!(found(&archive, "\"paid in\" cc:books"), [receipt]);
        assert_eq!(found(&archive, "your -paid"), [code]);
        assert_eq!(found(&archive, "to:sam@ paid"), [""; 0]);
    }
    for search in ["is:read", "to:", "\"\""] {
        let refused = archive.delete_all(Selection {
            mailbox: None,
            search,
        });
        assert!(matches!(refused, Err(MailError::Search(_))), "{search}");
    }
}

#[test]
fn manages_mailboxes_and_touches_nothing_else() {
    let project = TempDir::new().unwrap();
    let root = project.path().join("mailboxes");
    let archive = Archive::open(&root);
    assert_eq!(archive.mailboxes().unwrap(), []);
    assert!(!root.exists());
    assert_eq!(archive.create_mailbox(" Empty ").unwrap(), "empty");
    store_aged(&root, "full", SignedDuration::ZERO, "a");
    store_aged(project.path(), "outside", SignedDuration::ZERO, "b");
    fs::write(root.join("full/notes.eml"), "mine").unwrap();
    let counts: Vec<_> = archive
        .mailboxes()
        .unwrap()
        .into_iter()
        .map(|mailbox| mailbox.mails)
        .collect();
    assert_eq!(counts, [0, 1]);

    assert!(archive.create_mailbox("..").is_err() && archive.delete_mailbox("../outside").is_err());
    assert!(archive.read("notes").is_err() && archive.delete("../full/notes").is_err());
    archive.delete_mailbox("empty").unwrap();
    archive.delete_mailbox("Full").unwrap();
    assert_eq!(
        archive.mailboxes().unwrap(),
        [Mailbox {
            name: "full".into(),
            mails: 0
        }]
    );
    assert_eq!(files(&project).len(), 2);
}

#[test]
fn prunes_by_age() {
    let project = TempDir::new().unwrap();
    let days = |count: i64| SignedDuration::from_hours(24 * count);
    store_aged(project.path(), "named", days(31), "old");
    store_aged(project.path(), "stray@x", days(31), "old");
    store_aged(project.path(), "recent@x", days(29), "recent");
    let archive = Archive::open(project.path());
    assert_eq!(archive.prune().unwrap(), 2);
    assert_eq!(found(&archive, ""), ["recent"]);
    assert_eq!(archive.mailbox_names().unwrap(), ["named", "recent@x"]);
}

#[test]
fn pages_newest_first_and_prunes_by_number() {
    let project = TempDir::new().unwrap();
    for minutes in 0..KEPT_MAILS + 2 {
        let mailbox = ["a", "b"][minutes % 2];
        store_aged(
            project.path(),
            mailbox,
            SignedDuration::from_mins(minutes as i64),
            &minutes.to_string(),
        );
    }
    let archive = Archive::open(project.path());
    assert_eq!(archive.prune().unwrap(), 2);
    let page = archive
        .list(Selection::default(), KEPT_MAILS - 2, 50)
        .unwrap();
    let subjects: Vec<_> = page.mails.iter().map(|mail| &mail.subject).collect();
    assert_eq!(subjects, ["19998", "19999"]);
    let page = archive
        .list(
            Selection {
                mailbox: Some("b"),
                search: "",
            },
            1,
            1,
        )
        .unwrap();
    assert_eq!((page.total, &*page.mails[0].subject), (KEPT_MAILS / 2, "3"));
}
