//! Raw HTTP. The providers' own clients are tried end to end.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use super::*;
use crate::config::{MailSettings, Settings};
use crate::mail::listener::Listener;
use crate::mail::testing::{PATIENCE, settings};
use crate::mail::{Archive, MailService, Selection, StoredMail, find_code};

const FROM: &str = "shop@example.test";
const TO: &str = "sam@example.test";
const MESSAGES: &str = "/2010-04-01/Accounts/AC1/Messages.json";

struct Api {
    listener: Listener,
    sorter: Arc<Sorter>,
    client: reqwest::Client,
    _project: TempDir,
}

impl Api {
    fn start() -> Self {
        Self::limited(Limits::default())
    }

    fn limited(limits: Limits) -> Self {
        let project = TempDir::new().unwrap();
        let sorter = Arc::new(Sorter::new(Archive::open(project.path())));
        Self {
            listener: listen(None, 0, Intake::new(sorter.clone(), limits)).unwrap(),
            client: reqwest::Client::builder().no_proxy().build().unwrap(),
            sorter,
            _project: project,
        }
    }

    fn post(&self, path: &str) -> reqwest::RequestBuilder {
        (self.client).post(format!("http://{}{path}", self.listener.address()))
    }

    async fn json(&self, path: &str, body: Value) -> (u16, Value) {
        outcome(self.post(path).json(&body)).await
    }

    async fn form(&self, path: &str, fields: &[(&str, &str)]) -> (u16, Value) {
        outcome(self.post(path).form(fields)).await
    }

    /// Oldest first.
    fn mails(&self) -> Vec<StoredMail> {
        let archive = self.sorter.archive();
        let page = archive.list(Selection::default(), 0, 100).unwrap();
        (page
            .mails
            .iter()
            .rev()
            .map(|mail| archive.read(&mail.id).unwrap()))
        .collect()
    }
}

/// The body is a string if it is not JSON.
async fn outcome(request: reqwest::RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    let (status, text) = (response.status().as_u16(), response.text().await.unwrap());
    (status, serde_json::from_str(&text).unwrap_or(text.into()))
}

fn resend(changes: Value) -> Value {
    let mut email = json!({ "from": FROM, "to": TO, "subject": "Hi", "text": "Hello" });
    let Value::Object(changes) = changes else {
        unreachable!()
    };
    email.as_object_mut().unwrap().extend(changes);
    email
}

#[tokio::test]
async fn each_provider_refuses_in_its_own_shape_and_stores_nothing() {
    let api = Api::start();
    let sendgrid = |to: Value| {
        json!({ "from": { "email": FROM }, "subject": "Hi", "content": [{ "type": "text/plain", "value": "x" }],
            "personalizations": [{ "to": [{ "email": TO }] }, { "to": to }] })
    };
    let simple = json!({ "Simple": { "Subject": { "Data": "Hi" }, "Body": {} } });
    let twice = json!([{ "email": TO }, { "email": TO }]);
    for (path, body, status, field, value) in [
        (
            "/emails",
            resend(json!({ "to": [] })),
            422,
            "/name",
            json!("missing_required_field"),
        ),
        (
            "/emails",
            resend(json!({ "to": "sam" })),
            422,
            "/name",
            json!("validation_error"),
        ),
        (
            "/emails",
            resend(json!({ "to": 7 })),
            422,
            "/statusCode",
            json!(422),
        ),
        (
            "/emails",
            resend(json!({ "cc": "a@x.test, b@x.test" })),
            422,
            "/statusCode",
            json!(422),
        ),
        (
            "/emails",
            resend(json!({ "from": "A\r\nBcc: x <a@x.test>" })),
            422,
            "/statusCode",
            json!(422),
        ),
        (
            "/emails",
            resend(json!({ "headers": { "A\r\nB": "c" } })),
            422,
            "/statusCode",
            json!(422),
        ),
        (
            "/emails",
            resend(json!({ "attachments": [{}] })),
            422,
            "/name",
            json!("invalid_attachment"),
        ),
        (
            "/emails/batch",
            json!([resend(json!({})), resend(json!({ "text": "" }))]),
            422,
            "/statusCode",
            json!(422),
        ),
        (
            "/v3/mail/send",
            sendgrid(json!([])),
            400,
            "/errors/0/field",
            json!("personalizations.to"),
        ),
        (
            "/v3/mail/send",
            sendgrid(twice),
            400,
            "/errors/0/field",
            json!("personalizations"),
        ),
        (
            "/email",
            json!({ "From": FROM, "TextBody": "x" }),
            422,
            "/ErrorCode",
            json!(300),
        ),
        (
            "/email/withTemplate",
            json!({ "from": FROM, "to": TO }),
            422,
            "/ErrorCode",
            json!(1101),
        ),
        (
            "/email/batch",
            json!([{ "From": FROM, "To": "sam@localhost", "TextBody": "x" }]),
            200,
            "/0/ErrorCode",
            json!(300),
        ),
        (
            "/v2/email/outbound-emails",
            json!({ "FromEmailAddress": FROM, "Content": simple }),
            400,
            "/message",
            json!("Missing `Destination` field."),
        ),
        (
            "/api/v1/send",
            json!({ "From": { "Email": FROM } }),
            400,
            "/Error",
            json!("Missing `To` field."),
        ),
    ] {
        let (answered, answer) = api.json(path, body).await;
        assert_eq!(
            (answered, answer.pointer(field)),
            (status, Some(&value)),
            "{path}: {answer}"
        );
    }
    let phone = ("To", "+12025550143");
    for (fields, code) in [
        (&[("Body", "x")][..], 21604),
        (&[("To", "12345"), ("Body", "x")], 21211),
        (&[phone, ("Body", "x")], 21603),
        (&[phone, ("From", "Shop")], 21602),
        (
            &[phone, ("From", "Shop"), ("Body", &"x".repeat(1601))],
            21617,
        ),
    ] {
        let (status, answer) = api.form(MESSAGES, fields).await;
        assert_eq!((status, &answer["code"]), (400, &json!(code)), "{answer}");
    }
    let (status, answer) = api
        .form("/v3/x.test/messages", &[("from", FROM), ("text", "x")])
        .await;
    assert_eq!(
        (status, answer),
        (400, json!({ "message": "Missing `to` field." }))
    );
    let (status, answer) = api.form("/", &[("Action", "<Dance>")]).await;
    let answer = answer.as_str().unwrap();
    assert!(
        status == 400 && answer.contains("<Code>InvalidAction") && answer.contains("&lt;Dance")
    );
    assert!(api.mails().is_empty());
    assert!(api.sorter.traffic().troubles[1].contains("Mailgun was refused: Missing `to`"));
}

#[tokio::test]
async fn bad_json_a_huge_body_an_unknown_route_and_a_web_page_are_refused_clearly() {
    let api = Api::limited(Limits {
        mail_bytes: 2 << 20,
        ..Limits::default()
    });
    let huge = || "x".repeat(5 << 20);
    for (request, status, words) in [
        (api.post("/emails").body("{\"to\":"), 400, "not valid JSON"),
        (api.post("/email").body("<xml>"), 422, "not valid JSON"),
        (
            api.post("/emails").body(huge()),
            413,
            "larger than 2097152 bytes",
        ),
        (
            api.post("/v1/letters").body(huge()),
            404,
            "no route POST /v1/letters",
        ),
        (
            api.post("/emails")
                .header("origin", "null")
                .json(&resend(json!({}))),
            403,
            "web pages",
        ),
    ] {
        let (answered, answer) = outcome(request).await;
        assert!(
            answered == status && answer.to_string().contains(words),
            "{answered} {answer}"
        );
    }
    // Before any of it is sent, and when no length is declared.
    let chunked = format!("transfer-encoding: chunked\r\n\r\n500000\r\n{}\r\n", huge());
    for rest in ["content-length: 9999999999\r\n\r\n", &chunked] {
        let mut stream = TcpStream::connect(api.listener.address()).await.unwrap();
        let request = format!("POST /emails HTTP/1.1\r\nhost: x\r\n{rest}");
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut start = [0; 12];
        tokio::time::timeout(PATIENCE, stream.read_exact(&mut start))
            .await
            .unwrap()
            .unwrap();
        assert_eq!(&start, b"HTTP/1.1 413");
    }
    assert!(api.mails().is_empty());

    // Base64 makes this mail larger than its request, and its recipient's count is then not trusted.
    let slot = api.sorter.open_slot("sam", TO.into(), false);
    let grown = resend(json!({ "text": "é".repeat(900_000) }));
    assert_eq!(api.json("/emails", grown).await.0, 413);
    assert!(slot.missed.get().is_some());
}

#[tokio::test]
async fn every_field_reaches_the_mail_and_none_can_add_a_header() {
    let api = Api::start();
    let email = resend(json!({
        "from": "Zoë's Shop, Ltd. <shop@example.test>",
        "cc": ["\"Lee, A.\" <lee@example.test>"],
        "bcc": "hidden@example.test",
        "reply_to": "help@example.test",
        "subject": "Café receipt",
        "html": "<img src=\"cid:logo\">",
        "headers": { "X-Order": "41\r\nBcc: thief@example.test", "Content-Type": "image/png" },
        "attachments": [
            { "filename": "logo.png", "content": STANDARD.encode("PNG"), "content_id": "logo" },
            { "filename": "café.csv", "content": [99, 233, 10] },
        ],
    }));
    let request = api.post("/emails").bearer_auth("re_secret").json(&email);
    assert_eq!(outcome(request).await.0, 200);
    let mail = api.mails().remove(0);
    let summary = &mail.summary;
    assert_eq!(
        summary.envelope.to,
        [TO, "lee@example.test", "hidden@example.test"]
    );
    assert_eq!(
        [
            &summary.from.name,
            &summary.cc[0].name,
            &summary.reply_to[0].address,
            &summary.subject
        ],
        [
            "Zoë's Shop, Ltd.",
            "Lee, A.",
            "help@example.test",
            "Café receipt"
        ]
    );
    assert_eq!(mail.text.unwrap(), "Hello");
    assert!(mail.html.unwrap().contains("data:image/png;base64,UE5H"));
    let file = &mail.attachments[1];
    assert_eq!(
        (&*file.file_name, &*file.content_type, &*file.content),
        ("café.csv", "text/csv", &b"c\xe9\n"[..])
    );
    let raw = String::from_utf8(mail.raw).unwrap();
    assert!(
        !["\nBcc:", "hidden@", "re_secret"]
            .iter()
            .any(|it| raw.contains(it)),
        "{raw}"
    );
}

#[tokio::test]
async fn an_idempotency_key_sends_once_even_when_requests_race() {
    let api = Api::start();
    let keyed = |key: &str, email: Value| {
        outcome(
            api.post("/emails")
                .header("idempotency-key", key)
                .json(&email),
        )
    };
    assert_eq!(keyed("a", resend(json!({ "to": "" }))).await.0, 422);
    let answers = futures::future::join_all([(); 8].map(|()| keyed("a", resend(json!({}))))).await;
    assert!(
        answers
            .iter()
            .all(|answer| answer.0 == 200 && *answer == answers[0])
    );
    assert_eq!(api.mails().len(), 1);
    let (status, answer) = keyed("a", resend(json!({ "text": "Other" }))).await;
    assert_eq!(
        (status, &answer["name"]),
        (409, &json!("invalid_idempotent_request"))
    );
    assert_eq!(keyed("b", resend(json!({}))).await.0, 200);
    assert_eq!(api.mails().len(), 2);
}

#[tokio::test]
async fn a_template_arrives_as_its_values_whose_code_can_be_found() {
    let api = Api::start();
    for key in [
        "code",
        "otp",
        "verification_code",
        "otpCode",
        "otp_value",
        "one_time_password",
        "1",
    ] {
        let model = json!({ "user": { "name": "<Sam>", "id": 204817 }, key: 482913, "order_id": "775310",
            "expires_in_minutes": 1440, "action_url": "http://app.test/c?a=1&b=2" });
        let email = json!({ "From": FROM, "To": TO, "TemplateId": 310775, "TemplateModel": model });
        assert_eq!(api.json("/email/withTemplate", email).await.0, 200);
        let mail = api.mails().pop().unwrap();
        let (text, html) = (mail.text.unwrap(), mail.html.unwrap());
        assert_eq!(
            find_code(&text, &mail.summary.subject).as_deref(),
            Ok("482913"),
            "{text}"
        );
        assert!(text.starts_with("Template: 310775") && html.contains("user.name: &lt;Sam&gt;"));
        assert!(html.contains("<a href=\"http://app.test/c?a=1&amp;b=2\">action_url: http"));
    }
}

#[tokio::test]
async fn a_test_mode_delivers_nothing_and_says_so() {
    let api = Api::start();
    let sandboxed = json!({ "from": { "email": FROM }, "template_id": "d-1", "personalizations": [{ "to": [{ "email": TO }] }],
        "mail_settings": { "sandbox_mode": { "enable": true } } });
    assert_eq!(api.json("/v3/mail/send", sandboxed).await.0, 200);
    let fields = [
        ("from", FROM),
        ("to", TO),
        ("text", "x"),
        ("o:testmode", "yes"),
    ];
    assert_eq!(api.form("/v3/x.test/messages", &fields).await.0, 200);
    assert_eq!(
        (api.mails().len(), api.sorter.traffic().troubles.len()),
        (0, 2)
    );
}

#[tokio::test]
async fn verify_approves_the_code_that_it_sent_once_and_no_other() {
    let api = Api::start();
    let start = async |to| {
        api.form(
            "/v2/Services/VA1/Verifications",
            &[("To", to), ("Channel", "sms")],
        )
        .await
    };
    let check = async |service: &str, to, code: &str| {
        let path = format!("/v2/Services/{service}/VerificationCheck");
        let (status, answer) = api.form(&path, &[("To", to), ("Code", code)]).await;
        format!(
            "{status} {}",
            answer.get("code").unwrap_or(&answer["status"])
        )
    };
    let newest_code = || find_code(&api.mails().pop().unwrap().text.unwrap(), "").unwrap();
    let (sam, lee) = ("+12025550143", "+12025550144");
    assert_eq!(start("2025550143").await.1["code"], 60200);
    assert_eq!(start(sam).await.0, 201);
    let code = newest_code();
    start(sam).await;
    assert_eq!(newest_code(), code);
    assert_eq!(check("VA1", sam, "0000").await, "200 \"pending\"");
    assert_eq!(check("VA1", lee, &code).await, "404 20404");
    assert_eq!(check("VA2", sam, &code).await, "404 20404");
    assert_eq!(check("VA1", sam, &code).await, "200 \"approved\"");
    assert_eq!(check("VA1", sam, &code).await, "404 20404");

    for _ in 0..5 {
        assert_eq!(start(lee).await.0, 201);
        check("VA1", lee, "0000").await;
    }
    assert_eq!(start(lee).await.1["code"], 60203);
    assert_eq!(check("VA1", lee, &newest_code()).await, "429 60202");
}

#[tokio::test]
async fn a_busy_port_stops_only_those_who_chose_it() {
    let project = TempDir::new().unwrap();
    let open = async |api_port| {
        MailService::open(
            &MailSettings {
                api_port,
                ..settings()
            },
            project.path(),
        )
        .await
    };
    let taken = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let error = open(taken.local_addr().unwrap().port())
        .await
        .err()
        .unwrap();
    assert!(error.to_string().contains("--mail-api-port"), "{error}");

    let default = Settings::default().mail.api_port;
    // Whoever else has the port may let go of it, so two tries make sure that it is busy.
    let holders = [open(default).await.unwrap(), open(default).await.unwrap()];
    let without = holders.iter().find(|service| service.api_port().is_none());
    assert!(without.unwrap().advice().contains("Port 8026 is in use"));
}
