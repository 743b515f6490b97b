//! Twilio Verify: makes a code, sends it, and checks what the user typed.

use std::collections::HashMap;

use axum::Json;
use axum::http::{Method, StatusCode};
use axum::response::IntoResponse;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{new_sid, send_text};
use crate::basics::lock;
use crate::mail::phone;
use crate::mail::providers::compose::{self, Content, People};
use crate::mail::providers::{Answer, Call, Fault, Handler, Intake, Provider, Refusal};

pub const PROVIDER: Provider = Provider {
    name: "Twilio Verify",
    route,
    refuse: |refusal| super::refuse(refusal, "60200"),
};

const LIFETIME: SignedDuration = SignedDuration::from_mins(10);
const MOST_SENDS: u8 = 5;
const MOST_CHECKS: u8 = 5;
const CODE_LENGTHS: std::ops::RangeInclusive<usize> = 4..=10;
const SENDER: &str = "Verify";
const MAIL_SENDER: &str = "Verify <verify@twilio.invalid>";

fn route(method: &Method, path: &[&str]) -> Option<Handler> {
    let ["v2", "services", _, rest @ ..] = path else {
        return None;
    };
    match (method, rest) {
        (&Method::POST, ["verifications"]) => Some(start),
        (&Method::GET, ["verifications", _]) => Some(fetch),
        (&Method::POST, ["verifications", _]) => Some(close),
        (&Method::POST, ["verificationcheck"]) => Some(check),
        _ => None,
    }
}

/// A service and a recipient.
type Key = (String, String);

/// Those that are pending. Like Twilio, we forget one that is approved, cancelled or expired.
#[derive(Default)]
pub struct Verifications {
    pending: HashMap<Key, Verification>,
    swept: Timestamp,
}

#[derive(Clone)]
struct Verification {
    sid: String,
    channel: String,
    code: String,
    created: Timestamp,
    sends: u8,
    checks: u8,
}

impl Verifications {
    /// By its recipient or its sid.
    fn find(&mut self, service: &str, name: &str) -> Option<(Key, &mut Verification)> {
        let oldest = Timestamp::now() - LIFETIME;
        if self.swept < oldest {
            self.pending.retain(|_, pending| pending.created > oldest);
            self.swept = Timestamp::now();
        }
        let key = match recipient(name) {
            Some(to) => (service.to_owned(), to),
            None => (self.pending.iter())
                .find(|(key, pending)| key.0 == service && pending.sid == name)
                .map(|(key, _)| key.clone())?,
        };
        let found = self.pending.get_mut(&key)?;
        (found.created > oldest).then_some((key, found))
    }
}

impl Verification {
    fn shown(&self, (service, to): &Key, status: &str) -> Json<Value> {
        Json(json!({
            "sid": self.sid,
            "service_sid": service,
            "account_sid": format!("AC{:032}", 0),
            "to": to,
            "channel": self.channel,
            "status": status,
            "valid": status == "approved",
            "lookup": {},
            "amount": null,
            "payee": null,
            "send_code_attempts": [],
            "date_created": format!("{:.0}", self.created),
            "date_updated": format!("{:.0}", Timestamp::now()),
        }))
    }
}

/// An email address, or a number with its country code, which Verify does not guess.
fn recipient(written: &str) -> Option<String> {
    match compose::named_mailbox("To", None, written) {
        Ok(mailbox) => Some(mailbox.email.to_string().to_lowercase()),
        Err(_) => phone::international(written).filter(|_| written.starts_with('+')),
    }
}

fn not_found() -> Refusal {
    let message = "The verification was not found: it is approved, cancelled or expired, or was never started.";
    Refusal::new(Fault::Invalid, "", message).coded(StatusCode::NOT_FOUND, "20404")
}

fn too_often(message: &str, code: &'static str) -> Refusal {
    Refusal::new(Fault::TooMany, "", message).coded(StatusCode::TOO_MANY_REQUESTS, code)
}

fn checked_code(field: &'static str, code: String) -> Answer<String> {
    if CODE_LENGTHS.contains(&code.chars().count()) {
        return Ok(code);
    }
    let message = format!("Invalid `{field}` field: it must have 4 to 10 characters.");
    Err(Refusal::new(Fault::Invalid, field, message))
}

/// While one is pending, its code is sent again.
fn start(intake: &Intake, call: &Call) -> Answer {
    let form = call.form()?;
    let (written, channel) = (form.required("To")?, form.required("Channel")?);
    if !["sms", "call", "whatsapp", "rcs", "auto", "email"].contains(&channel.as_str()) {
        let problem = "is not a channel that sends a code";
        return Err(Refusal::about(Fault::Invalid, "Channel", &channel, problem));
    }
    let is_mail = channel == "email";
    let problem = "is not a valid recipient on this channel";
    let to = (recipient(&written).filter(|to| to.contains('@') == is_mail))
        .ok_or_else(|| Refusal::about(Fault::Address, "To", &written, problem))?;
    let own_code = form.text("CustomCode");
    let own_code = (own_code.map(|code| checked_code("CustomCode", code))).transpose()?;

    let key = (call.path[2].clone(), to);
    let mut verifications = lock(&intake.verifications);
    let mut verification = match verifications.find(&key.0, &key.1) {
        Some((_, pending)) if pending.sends >= MOST_SENDS => {
            return Err(too_often("Max send attempts reached", "60203"));
        }
        Some((_, pending)) => pending.clone(),
        None => Verification {
            sid: new_sid("VE"),
            channel: String::new(),
            code: format!("{:06}", rand::random_range(0..1_000_000)),
            created: Timestamp::now(),
            sends: 0,
            checks: 0,
        },
    };
    verification.sends += 1;
    verification.channel = channel;
    verification.code = own_code.unwrap_or(verification.code);
    let name = form.text("CustomFriendlyName").map(|name| name + " ");
    let text = format!(
        "Your {}verification code is: {}",
        name.unwrap_or_default(),
        verification.code
    );
    if is_mail {
        send_mail(intake, &key.1, text)?;
    } else {
        send_text(intake, SENDER, &key.1, &text)?;
    }
    let shown = verification.shown(&key, "pending");
    verifications.pending.insert(key, verification);
    Ok((StatusCode::CREATED, shown).into_response())
}

fn send_mail(intake: &Intake, to: &str, text: String) -> Answer<String> {
    let people = People {
        from: compose::mailbox("From", MAIL_SENDER)?,
        to: vec![compose::mailbox("To", to)?],
        cc: Vec::new(),
        bcc: Vec::new(),
        reply_to: Vec::new(),
    };
    let content = Content {
        subject: "Your verification code".to_owned(),
        text: Some(text),
        ..Content::default()
    };
    intake.send(&people, &content)
}

fn check(intake: &Intake, call: &Call) -> Answer {
    let form = call.form()?;
    let code = checked_code("Code", form.required("Code")?)?;
    let name = form.text("VerificationSid").ok_or(());
    let name = name.or_else(|()| form.required("To"));
    let name = name.map_err(|refusal| refusal.coded(StatusCode::BAD_REQUEST, "60221"))?;
    let mut verifications = lock(&intake.verifications);
    let (key, pending) = (verifications.find(&call.path[2], &name)).ok_or_else(not_found)?;
    if pending.checks >= MOST_CHECKS {
        return Err(too_often("Max check attempts reached", "60202"));
    }
    pending.checks += 1;
    if pending.code != code {
        return Ok(pending.shown(&key, "pending").into_response());
    }
    let shown = pending.shown(&key, "approved");
    verifications.pending.remove(&key);
    Ok(shown.into_response())
}

fn fetch(intake: &Intake, call: &Call) -> Answer {
    let mut verifications = lock(&intake.verifications);
    let (key, pending) =
        (verifications.find(&call.path[2], &call.path[4])).ok_or_else(not_found)?;
    Ok(pending.shown(&key, "pending").into_response())
}

fn close(intake: &Intake, call: &Call) -> Answer {
    let status = call.form()?.required("Status")?;
    if !["canceled", "approved"].contains(&status.as_str()) {
        let problem = "is neither canceled nor approved";
        return Err(Refusal::about(Fault::Invalid, "Status", &status, problem));
    }
    let mut verifications = lock(&intake.verifications);
    let (key, pending) =
        (verifications.find(&call.path[2], &call.path[4])).ok_or_else(not_found)?;
    let shown = pending.shown(&key, &status);
    verifications.pending.remove(&key);
    Ok(shown.into_response())
}
