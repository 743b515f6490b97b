use reqwest::Method;

use super::*;
use crate::mail::testing::servers::{Mailpit, serve_routes};
use crate::mail::testing::*;

async fn call(base: &url::Url, method: Method, path: &str, body: &str) -> (u16, String) {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let request = client
        .request(method, format!("{base}api/v1/{path}"))
        .body(body.to_owned());
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

async fn json_at(base: &url::Url, path: &str) -> Value {
    serde_json::from_str(&call(base, Method::GET, path, "").await.1).unwrap()
}

/// Ours must have each of Mailpit's fields with the same value, but for the differences named here.
fn assert_alike(ours: &Value, real: &Value, place: &str) {
    const SAME_TYPE_ONLY: [&str; 4] = ["ID", "Created", "Size", "Snippet"];
    const LEFT_OUT: [&str; 5] = ["MD5", "SHA1", "Received", "Return-Path", "Bcc"];
    match real {
        Value::Object(fields) => {
            for (name, real) in fields {
                if SAME_TYPE_ONLY.contains(&name.as_str()) {
                    assert_eq!(
                        std::mem::discriminant(&ours[name]),
                        std::mem::discriminant(real),
                        "{name}"
                    );
                } else if ours.get(name).is_some() || !LEFT_OUT.contains(&name.as_str()) {
                    assert_alike(&ours[name], real, &format!("{place} {name}"));
                }
            }
        }
        Value::Array(items) => {
            assert_eq!(ours.as_array().map(Vec::len), Some(items.len()), "{place}");
            items
                .iter()
                .enumerate()
                .for_each(|(index, real)| assert_alike(&ours[index], real, place));
        }
        Value::Null => assert_eq!(*ours, serde_json::json!([]), "{place}"),
        _ => assert_eq!(ours, real, "{place}"),
    }
}

#[tokio::test]
async fn answers_as_the_real_mailpit_does() {
    let real = Mailpit::start(None).await;
    let (service, port, _project) = open_service().await;
    let (ours, _server) = serve_routes(service.archive()).await;
    for port in [port, real.smtp_port] {
        let plain = "From: news@example.test\nTo: sam@example.test\nMessage-ID: <1@x>\nSubject: Weekly news\n\nHello";
        send_raw(port, &["sam@example.test"], plain).await;
        // Mailpit orders mail by the millisecond.
        tokio::time::sleep(std::time::Duration::from_millis(5)).await;
        send_raw(
            port,
            &["buyer@example.test", "hidden@example.test"],
            RICH_MAIL,
        )
        .await;
    }
    for path in [
        "messages",
        "messages?start=1&limit=1",
        "search?query=to:sam@",
        "search?query=to:hidden",
        "search?query=bcc:hidden",
        "search?query=from:shop+subject:receipt",
        "search?query=subject:\"weekly news\"",
        "search?query=hello",
        "search?query=-hello",
        "search?query=example&limit=1",
        "message/latest",
        "message/latest/headers",
    ] {
        assert_alike(
            &json_at(&ours, path).await,
            &json_at(&real.url, path).await,
            path,
        );
    }
    for base in [&ours, &real.url] {
        let get = async |path| call(base, Method::GET, path, "").await;
        assert_eq!(get("message/latest/part/2").await, (200, "tea,3.50".into()));
        assert!(
            get("message/latest/raw")
                .await
                .1
                .contains("Paid in full: http://app.example=\r\n")
        );
        assert_eq!(
            (get("message/none").await.0, get("search").await.0),
            (404, 400)
        );

        send(
            if base == &ours { port } else { real.smtp_port },
            "third@example.test",
            "Third",
        )
        .await;
        let one = format!(
            r#"{{"IDs": [{}]}}"#,
            json_at(base, "message/latest").await["ID"]
        );
        for (path, body, left) in [
            ("messages", &*one, 2),
            ("search?query=to:sam@", "", 1),
            ("messages", "", 0),
        ] {
            assert_eq!(
                call(base, Method::DELETE, path, body).await,
                (200, "ok".into())
            );
            assert_eq!(json_at(base, "messages").await["total"], left);
        }
        assert_eq!(get("message/latest").await.0, 404);
    }
}

#[tokio::test]
async fn a_mistaken_deletion_deletes_nothing_and_attachments_are_inert() {
    let (service, port, project) = open_service().await;
    let (base, _server) = serve_routes(service.archive()).await;
    send_raw(port, &["a@example.test"], RICH_MAIL).await;
    for (path, body) in [
        ("messages", "{broken"),
        ("messages", r#"{"ID": ["x"]}"#),
        ("search", ""),
        ("search?query=to:", ""),
    ] {
        assert_eq!(call(&base, Method::DELETE, path, body).await.0, 400);
    }
    assert_eq!(files(&project).len(), 1);

    let part = part(
        State(service.archive()),
        Path(("latest".into(), "2".into())),
    )
    .await
    .unwrap();
    assert_eq!(
        part.headers()["content-disposition"],
        "attachment; filename*=UTF-8''receipt.csv"
    );
    assert_eq!(
        part.headers()["content-security-policy"],
        "sandbox; default-src 'none'"
    );
}
