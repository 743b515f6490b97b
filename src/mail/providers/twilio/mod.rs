//! Twilio: what Messages and Verify share.

pub mod messages;
pub mod verify;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::{Answer, Fault, Intake, Refusal, compose};
use crate::mail::message::Envelope;

/// `usual` is the code of a refusal that has none of its own.
fn refuse(refusal: &Refusal, usual: &'static str) -> Response {
    let code = refusal.code(match refusal.fault {
        Fault::NotStored => "20500",
        _ => usual,
    });
    let status = refusal.status(StatusCode::BAD_REQUEST);
    let body = json!({
        "code": code.parse::<u32>().ok(),
        "message": refusal.message,
        "more_info": format!("https://www.twilio.com/docs/errors/{code}"),
        "status": status.as_u16(),
    });
    (status, Json(body)).into_response()
}

/// Two letters that say what it names, and 32 hexadecimal digits.
fn new_sid(kind: &str) -> String {
    format!("{kind}{:032x}", rand::random::<u128>())
}

fn send_text(intake: &Intake, from: &str, to: &str, text: &str) -> Answer<String> {
    let envelope = Envelope {
        from: from.to_owned(),
        to: vec![to.to_owned()],
    };
    intake.send_raw(&envelope, compose::text_message(from, to, text))
}
