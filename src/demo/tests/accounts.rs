//! BR-01 to BR-07, and starting up.

use super::harness::{PASSWORD, Site, shows};
use crate::demo::{Lab, Options, start};

const EMAIL: &str = "one@example.test";
const SIGNED_IN: &str = "You are signed in";
const INCORRECT: &str = "Email or password is incorrect";
const DEAD_LINK: &str = "This link is no longer valid";

#[tokio::test]
async fn br01_br02_sign_up_checks_its_fields() {
    let mut visitor = Site::start().await.visitor();
    for (email, length, studio, expected) in [
        ("nobody", 10, "a", "valid email address"),
        (EMAIL, 10, " ", "Enter a studio code"),
        ("CUSTOMER@example.test", 10, "a", "already exists"),
        (EMAIL, 9, "a", "10 to 64"),
        (EMAIL, 65, "a", "10 to 64"),
        (EMAIL, 10, "a", "Check your email"),
        ("two@example.test", 64, "a", "Check your email"),
    ] {
        shows(
            &visitor.sign_up(email, &"é".repeat(length), studio).await,
            expected,
        );
    }
}

#[tokio::test]
async fn br03_br04_a_link_confirms_the_account_once() {
    let site = Site::start().await;
    let mut visitor = site.visitor();
    visitor.sign_up(EMAIL, PASSWORD, "a").await;
    shows(
        &visitor.sign_in(EMAIL, PASSWORD).await,
        "Confirm your account first",
    );
    visitor.post("/login/link", &[("email", EMAIL)]).await;
    let link = site.mailed("http");
    shows(&visitor.get(&link).await, "account is confirmed");
    visitor.post("/logout", &[]).await;
    shows(&visitor.get(&link).await, DEAD_LINK);
    shows(&visitor.get("/bookings").await, "Welcome back");
}

#[tokio::test]
async fn br05_bad_credentials_are_explained() {
    let mut visitor = Site::start().await.visitor();
    for (email, password, expected) in [
        ("customer@example.test", "wrong", INCORRECT),
        ("ünï@example.test", "密码", INCORRECT),
        ("", "x", "Enter your email address."),
        (EMAIL, "", "Enter your password."),
        ("\"><b>", "x", "&gt;&lt;b&gt;"),
        ("customer@example.test", PASSWORD, SIGNED_IN),
    ] {
        shows(&visitor.sign_in(email, password).await, expected);
    }
}

#[tokio::test]
async fn br06_mailed_links_and_codes_sign_in_once() {
    let site = Site::start().await;
    let mut visitor = site.customer(EMAIL, "a").await;
    visitor.post("/login/link", &[("email", EMAIL)]).await;
    let link = site.mailed("http");
    shows(&visitor.get(&link).await, SIGNED_IN);
    shows(&visitor.get(&link).await, DEAD_LINK);

    let mut codes = Vec::new();
    while codes.len() < 2 {
        visitor.post("/login/code", &[("email", EMAIL)]).await;
        codes.push(site.mailed(""));
        codes.dedup();
    }
    let refused = "code is not valid";
    for (code, expected) in [
        ("000000", refused),
        (&codes[0], refused),
        (&codes[1], SIGNED_IN),
        (&codes[1], refused),
    ] {
        let form = [("email", EMAIL), ("code", code)];
        shows(&visitor.post("/login/code/enter", &form).await, expected);
    }
}

#[tokio::test]
async fn br07_a_reset_replaces_the_password() {
    let site = Site::start().await;
    let mut visitor = site.customer(EMAIL, "a").await;
    visitor.post("/forgot", &[("email", EMAIL)]).await;
    let link = site.mailed("http");
    shows(&visitor.get(&link).await, "New password");
    for (password, expected) in [
        ("short", "10 to 64"),
        ("Brand-new-2", "has been changed"),
        ("Brand-new-3", DEAD_LINK),
    ] {
        shows(
            &visitor.post(&link, &[("password", password)]).await,
            expected,
        );
    }
    shows(&visitor.get(&link).await, DEAD_LINK);
    shows(&visitor.sign_in(EMAIL, PASSWORD).await, INCORRECT);
    shows(&visitor.sign_in(EMAIL, "Brand-new-2").await, SIGNED_IN);
}

#[tokio::test]
async fn a_database_file_keeps_accounts_and_mail_is_optional() {
    let folder = tempfile::tempdir().unwrap();
    // Bound but not listening, so connections are refused.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    for expected in ["Check your email", "already exists"] {
        let site = Site::with(Options {
            port: 0,
            smtp_port: closed.local_addr().unwrap().port(),
            database: Some(folder.path().join("demo.db")),
            lab: Lab::default(),
        })
        .await;
        shows(
            &site.visitor().sign_up(EMAIL, PASSWORD, "a").await,
            expected,
        );
    }
}

#[tokio::test]
async fn a_port_in_use_names_the_flag() {
    let port = Site::start().await.url.port().unwrap();
    let second = start(Options {
        port,
        smtp_port: port,
        database: None,
        lab: Lab::default(),
    })
    .await;
    shows(&second.err().unwrap().to_string(), "--port");
}
