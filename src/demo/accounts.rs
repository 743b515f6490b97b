//! Customers and the ways that they prove who they are (BR-01 to BR-07).

use std::sync::Arc;

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, header, request::Parts},
};
use rusqlite::{OptionalExtension, Params, params};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{
    app::App,
    lab::Fault,
    mailer::Email,
    policy,
    problem::{Outcome, Problem, require},
};

const DEMO_PASSWORD: &str = "Correct-horse-1";

#[derive(Serialize)]
pub struct Customer {
    pub id: i64,
    pub email: String,
    pub studio: String,
    pub admin: bool,
    confirmed: bool,
    #[serde(skip)]
    salt: String,
    #[serde(skip)]
    password_hash: String,
}

/// What a secret is good for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Session,
    Confirm,
    Link,
    Code,
    Reset,
}

impl Purpose {
    fn name(self) -> &'static str {
        match self {
            Self::Session => "session",
            Self::Confirm => "confirm",
            Self::Link => "link",
            Self::Code => "code",
            Self::Reset => "reset",
        }
    }
}

impl FromRequestParts<Arc<App>> for Customer {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Outcome<Self> {
        signed_in(app, &parts.headers)
    }
}

pub fn seed(app: &App) -> Outcome<()> {
    for (email, admin) in [
        ("customer@example.test", false),
        ("admin@example.test", true),
    ] {
        if insert(app, email, DEMO_PASSWORD, "main")? {
            app.database().execute(
                "UPDATE customers SET confirmed = 1, admin = ? WHERE email = ?",
                params![admin, email],
            )?;
        }
    }
    Ok(())
}

pub async fn sign_up(app: &App, email: &str, password: &str, studio: &str) -> Outcome<()> {
    let (email, studio) = (email.trim(), studio.trim());
    policy::check_email(email)?;
    policy::check_password(password)?;
    policy::check_studio_code(studio)?;
    require(
        insert(app, email, password, studio)?,
        "An account with this email already exists. Sign in instead.",
    )?;
    mail_secret(app, email, Purpose::Confirm).await
}

pub fn check_password(app: &App, email: &str, password: &str) -> Outcome<Customer> {
    let email = email.trim();
    require(
        !email.is_empty() || !password.is_empty(),
        "Enter your email address and your password.",
    )?;
    require(!email.is_empty(), "Enter your email address.")?;
    require(!password.is_empty(), "Enter your password.")?;
    let customer = find(app, "email = ?", [email])?
        .filter(|customer| customer.password_hash == hash(&customer.salt, password))
        .ok_or_else(|| {
            Problem::refused("Email or password is incorrect. Check both and try again.")
        })?;
    require(
        customer.confirmed,
        "Confirm your account first: follow the link that we emailed you.",
    )?;
    Ok(customer)
}

/// Mails a link or a code. The answer is the same whether or not the address has an account.
pub async fn mail_secret(app: &App, email: &str, purpose: Purpose) -> Outcome<()> {
    policy::check_email(email.trim())?;
    let customer = find(app, "email = ?", [email.trim()])?;
    let Some(customer) = customer.filter(|found| found.confirmed || purpose == Purpose::Confirm)
    else {
        return Ok(());
    };
    let secret = issue(app, &customer, purpose)?;
    let link = |text, path| Some((text, format!("{}{path}/{secret}", app.url)));
    let (subject, opening, link) = match purpose {
        Purpose::Confirm => (
            "Confirm your account",
            "Welcome! One click and you can book your first session.",
            link("Confirm my account", "confirm"),
        ),
        Purpose::Link => (
            "Your sign-in link",
            "This link signs you in. It works once.",
            link("Sign me in", "login/link"),
        ),
        Purpose::Reset => (
            "Reset your password",
            "If you did not ask for this, you can ignore it.",
            link("Choose a new password", "reset"),
        ),
        Purpose::Code => (
            "Your sign-in code",
            "Type this on the sign-in page. It works once.",
            None,
        ),
        Purpose::Session => return Ok(()),
    };
    let code = link.is_none().then_some(secret);
    let email = Email {
        subject,
        opening,
        code,
        link,
        ..Email::default()
    };
    app.mailer.send(&customer.email, email).await;
    Ok(())
}

/// Makes a secret. A new code replaces the customer's earlier one.
pub fn issue(app: &App, customer: &Customer, purpose: Purpose) -> Outcome<String> {
    let database = app.database();
    let secret = if purpose == Purpose::Code {
        if !app.lab.has(Fault::OldCodeWorks) {
            database.execute(
                "DELETE FROM tokens WHERE customer_id = ? AND purpose = ?",
                params![customer.id, purpose.name()],
            )?;
        }
        rand::random_range(100_000..1_000_000).to_string()
    } else {
        random_secret()
    };
    database.execute(
        "INSERT INTO tokens VALUES (?, ?, ?)",
        params![secret, purpose.name(), customer.id],
    )?;
    Ok(secret)
}

/// Whose secret this is, without using it up.
pub fn holder(app: &App, secret: &str, purpose: Purpose) -> Outcome<Option<Customer>> {
    find(
        app,
        "id = (SELECT customer_id FROM tokens WHERE secret = ? AND purpose = ?)",
        [secret, purpose.name()],
    )
}

/// Uses a link up, which also proves that its holder owns the address.
pub fn redeem_link(app: &App, secret: &str, purpose: Purpose) -> Outcome<Customer> {
    let is_reusable = purpose == Purpose::Link && app.lab.has(Fault::LinkWorksTwice);
    match holder(app, secret, purpose)? {
        Some(customer) if is_reusable || spend(app, &customer, secret, purpose)? => {
            app.database().execute(
                "UPDATE customers SET confirmed = 1 WHERE id = ?",
                [customer.id],
            )?;
            Ok(customer)
        }
        _ => Err(Problem::DeadLink),
    }
}

pub fn redeem_code(app: &App, email: &str, code: &str) -> Outcome<Customer> {
    require(!code.trim().is_empty(), "Enter the code from the email.")?;
    match find(app, "email = ?", [email.trim()])? {
        Some(customer) if spend(app, &customer, code.trim(), Purpose::Code)? => Ok(customer),
        _ => Err(Problem::refused(
            "That code is not valid. Use the one in the newest email.",
        )),
    }
}

pub fn reset_password(app: &App, secret: &str, password: &str) -> Outcome<()> {
    policy::check_password(password)?;
    let customer = redeem_link(app, secret, Purpose::Reset)?;
    app.database().execute(
        "UPDATE customers SET password_hash = ? WHERE id = ?",
        params![hash(&customer.salt, password), customer.id],
    )?;
    Ok(())
}

pub fn signed_in(app: &App, headers: &HeaderMap) -> Outcome<Customer> {
    let secret = session_secret(headers).ok_or(Problem::SignedOut)?;
    holder(app, secret, Purpose::Session)?.ok_or(Problem::SignedOut)
}

pub fn sign_out(app: &App, customer: &Customer, headers: &HeaderMap) -> Outcome<()> {
    if let Some(secret) = session_secret(headers) {
        spend(app, customer, secret, Purpose::Session)?;
    }
    Ok(())
}

fn session_secret(headers: &HeaderMap) -> Option<&str> {
    let text = |name| headers.get(name)?.to_str().ok();
    let bearer = text(header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
    bearer.or_else(|| {
        text(header::COOKIE)?
            .split(';')
            .find_map(|cookie| cookie.trim().strip_prefix("session="))
    })
}

/// False if the secret is unknown or was spent already.
fn spend(app: &App, customer: &Customer, secret: &str, purpose: Purpose) -> Outcome<bool> {
    let deleted = app.database().execute(
        "DELETE FROM tokens WHERE secret = ? AND purpose = ? AND customer_id = ?",
        params![secret, purpose.name(), customer.id],
    )?;
    Ok(deleted == 1)
}

/// False if the address is taken.
fn insert(app: &App, email: &str, password: &str, studio: &str) -> Outcome<bool> {
    let salt = random_secret();
    let inserted = app.database().execute(
        "INSERT OR IGNORE INTO customers (email, studio, salt, password_hash) VALUES (?, ?, ?, ?)",
        [email, studio, &salt, &hash(&salt, password)],
    )?;
    Ok(inserted == 1)
}

fn find(app: &App, condition: &'static str, values: impl Params) -> Outcome<Option<Customer>> {
    let query = format!("SELECT * FROM customers WHERE {condition}");
    let customer = app.database().query_row(&query, values, |row| {
        Ok(Customer {
            id: row.get("id")?,
            email: row.get("email")?,
            studio: row.get("studio")?,
            admin: row.get("admin")?,
            confirmed: row.get("confirmed")?,
            salt: row.get("salt")?,
            password_hash: row.get("password_hash")?,
        })
    });
    Ok(customer.optional()?)
}

/// Fast because this is a demo. A real site needs a slow hash such as Argon2.
fn hash(salt: &str, password: &str) -> String {
    hex::encode(Sha256::digest(format!("{salt}{password}")))
}

fn random_secret() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}
