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
    let (service, port, project) = open_service().await;
    let mut arrivals = service.archive().subscribe();
    send_raw(
        port,
        &["buyer@example.test", "hidden@example.test"],
        RICH_MAIL,
    )
    .await;
    let arrival = arrivals.try_recv().unwrap();
    drop(service);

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
    let (service, port, _project) = open_service().await;
    send_raw(
        port,
        &["buyer@example.test", "hidden@example.test"],
        RICH_MAIL,
    )
    .await;
    send(port, "sam@example.test", "Your code").await;
    let archive = service.archive();
    let (receipt, code) = ("Your café receipt", "Your code");
    for _ in 0..2 {
        assert_eq!(found(&archive, "from:shop"), [code, receipt]);
        assert_eq!(found(&archive, "TO:Sam@"), [code]);
        assert_eq!(found(&archive, "to:hidden"), [receipt]);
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
    assert_eq!(archive.create_mailbox(" Empty ").unwrap().name, "empty");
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
    assert!(archive.delete_mailbox("../full").is_err());
    assert!(archive.read("notes").is_err() && archive.delete("../full/notes").is_err());
    archive.delete_mailbox("empty").unwrap();
    archive.delete_mailbox("Full").unwrap();
    assert_eq!(
        archive.mailboxes().unwrap(),
        [Mailbox {
            name: "full".into(),
            address: None,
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

#[tokio::test]
async fn one_mailbox_holds_what_was_sent_by_hand_and_what_its_tests_got() {
    let (service, port, _project) = open_service().await;
    let archive = service.archive();
    send(port, "shopper@example.test", "before it was made").await;
    let made = archive.create_mailbox("Shopper").unwrap();
    send(port, &made.address.unwrap(), "by hand").await;
    send(port, "Shopper+2@example.test", "tagged").await;
    let (fresh, fixed) = (
        service.inbox("shopper", None),
        service.inbox("buyer", Some("shopper@example.test")),
    );
    let late = fresh.address().to_owned();
    send(port, fresh.address(), "fresh").await;
    send(port, fixed.address(), "fixed").await;
    assert_eq!([subjects(&fresh), subjects(&fixed)], [["fresh"], ["fixed"]]);
    drop(fresh);
    send(port, &late, "late").await;

    send(port, "lee@elsewhere.test", "by hand").await;
    let _lee = service.inbox("lee", Some("Lee@elsewhere.test"));
    send(port, "lee@elsewhere.test", "in a test").await;
    let all = archive.mailboxes().unwrap();
    let counts = Vec::from_iter(all.iter().map(|it| (&*it.name, it.mails)));
    assert_eq!(counts, [("lee@elsewhere.test", 2), ("shopper", 6)]);
}

#[tokio::test]
async fn names_that_no_folder_can_have_are_shown_as_they_were_typed() {
    let (service, port, project) = open_service().await;
    let archive = service.archive();
    let made = archive.create_mailbox("My inbox").unwrap();
    assert_eq!(made.address.as_deref(), Some("my-inbox@example.test"));
    archive.create_mailbox("d'arcy@example.test").unwrap();
    send(port, "my-inbox@example.test", "named").await;
    send(port, "o'brien@example.test", "addressed").await;
    // As the first release kept such a name.
    let earlier = folder::safe_name("Old inbox");
    store_aged(
        &project.path().join("mailboxes"),
        &earlier,
        SignedDuration::ZERO,
        "kept",
    );

    let names = Vec::from_iter(archive.mailboxes().unwrap().into_iter().map(|it| it.name));
    assert_eq!(
        names,
        [
            "d'arcy@example.test",
            "My inbox",
            "o'brien@example.test",
            &earlier
        ]
    );
    for (name, subject) in [
        ("my Inbox", "named"),
        (&names[2], "addressed"),
        ("Old inbox", "kept"),
    ] {
        let selection = Selection {
            mailbox: Some(name),
            search: "",
        };
        let mail = archive.list(selection, 0, 9).unwrap().mails.remove(0);
        assert_eq!(mail.subject, subject);
        assert!(names.contains(&mail.mailboxes[0]));
    }
    names
        .iter()
        .for_each(|name| archive.delete_mailbox(name).unwrap());
    assert_eq!(archive.mailboxes().unwrap(), []);
}

#[test]
fn attachments_are_the_bytes_that_were_sent_and_only_shown_pictures_are_inline() {
    let part = |headers: &str, body: &[u8]| {
        [b"--b\r\n", headers.as_bytes(), b"\r\n\r\n", body, b"\r\n"].concat()
    };
    let csv = |charset: &str, encoding: &str| {
        format!(
            "Content-Type: text/csv; charset={charset}\r\nContent-Transfer-Encoding: {encoding}"
        )
    };
    let raw = [
        b"Content-Type: multipart/mixed; boundary=b\r\n\r\n".to_vec(),
        part(
            "Content-Type: text/html",
            b"<img src=cid:logo><a href=cid:bill>Bill</a>",
        ),
        part(&csv("windows-1252", "8bit"), b"caf\xe9\r\n"),
        part(
            &csv("windows-1252", "quoted-printable"),
            b"caf=E9=\r\n,1\r\n2",
        ),
        part(&csv("shift_jis", "base64"), b"k/qW\r\new=="),
        part(
            "Content-Type: application/pdf\r\nContent-Disposition: inline",
            b"%PDF",
        ),
        part(
            "Content-Type: application/pdf\r\nContent-ID: <bill>",
            b"%PDF",
        ),
        part("Content-Type: image/png\r\nContent-ID: <unused>", b"PNG"),
        part("Content-Type: image/png\r\nContent-ID: <logo>", b"PNG"),
        b"--b--\r\n".to_vec(),
    ];
    let project = TempDir::new().unwrap();
    let id = folder::new_id();
    folder::store(
        project.path(),
        &["a".into()],
        &id,
        &Envelope::default(),
        &raw.concat(),
    )
    .unwrap();
    let mail = Archive::open(project.path()).read(&id).unwrap();
    let offered = mail.attachments.iter().filter(|file| !file.inline);
    let expected: [&[u8]; 6] = [
        b"caf\xe9\r\n",
        b"caf\xe9,1\r\n2",
        b"\x93\xfa\x96\x7b",
        b"%PDF",
        b"%PDF",
        b"PNG",
    ];
    assert_eq!(Vec::from_iter(offered.map(|file| &file.content)), expected);
    assert_eq!(mail.summary.attachments, 6);
}
