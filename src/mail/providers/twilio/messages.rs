//! Twilio's Messages: `POST /2010-04-01/Accounts/SID/Messages.json`.

use std::time::SystemTime;

use axum::Json;
use axum::http::{Method, StatusCode};
use axum::response::IntoResponse;
use serde_json::json;

use super::{new_sid, send_text};
use crate::mail::phone;
use crate::mail::providers::request::{Form, object_in};
use crate::mail::providers::{Answer, Call, Fault, Handler, Intake, Provider, Refusal, template};

pub const PROVIDER: Provider = Provider {
    name: "Twilio",
    route,
    refuse: |refusal| super::refuse(refusal, "20001"),
};

const LONGEST_BODY: usize = 1600;
const LONGEST_SENDER_NAME: usize = 11;
const SEGMENT: usize = 160;

fn route(method: &Method, path: &[&str]) -> Option<Handler> {
    let is_it = matches!(path, ["2010-04-01", "accounts", _, "messages.json"]);
    (method == Method::POST && is_it).then_some(send)
}

fn coded(code: &'static str) -> impl Fn(Refusal) -> Refusal {
    move |refusal| refusal.coded(StatusCode::BAD_REQUEST, code)
}

/// `whatsapp:+12025550100` is that number too.
fn without_channel(address: &str) -> &str {
    address.split_once(':').map_or(address, |(_, rest)| rest)
}

/// A number, a short code or a short name.
fn is_sender(from: &str) -> bool {
    let is_name = from.len() <= LONGEST_SENDER_NAME
        && (from.chars()).all(|c| c.is_ascii_alphanumeric() || " -_&".contains(c));
    is_name || phone::international(without_channel(from)).is_some()
}

fn text_of(form: &Form) -> Answer<String> {
    let mut lines = Vec::from_iter(form.text("Body"));
    if lines.iter().any(|body| body.chars().count() > LONGEST_BODY) {
        return Err(coded("21617")(Refusal::too_many(
            "characters in `Body`",
            LONGEST_BODY,
        )));
    }
    if let Some(name) = form.text("ContentSid") {
        let values = form.text("ContentVariables");
        let values = values.map(|text| object_in("ContentVariables", &text));
        let values = values.transpose().map_err(coded("21656"))?;
        lines.push(template::described(&name, &values.unwrap_or_default())?);
    }
    lines.extend(form.texts("MediaUrl"));
    if lines.is_empty() {
        return Err(coded("21602")(Refusal::missing("Body")));
    }
    Ok(lines.join("\n"))
}

fn send(intake: &Intake, call: &Call) -> Answer {
    let form = call.form()?;
    let written_to = form.required("To").map_err(coded("21604"))?;
    let no_number =
        |field, value| Refusal::about(Fault::Address, field, value, "is not a valid phone number");
    let to = phone::international(without_channel(&written_to))
        .ok_or_else(|| coded("21211")(no_number("To", &written_to)))?;
    let (from, service) = (form.text("From"), form.text("MessagingServiceSid"));
    let sender = match (&from, &service) {
        (Some(from), _) if !is_sender(from) => return Err(coded("21212")(no_number("From", from))),
        (Some(sender), _) | (None, Some(sender)) => sender,
        (None, None) => return Err(coded("21603")(Refusal::missing("From"))),
    };
    let text = text_of(&form)?;
    send_text(intake, without_channel(sender), &to, &text)?;

    let (account, sid) = (&call.path[2], new_sid("SM"));
    let place = format!("/2010-04-01/Accounts/{account}/Messages/{sid}");
    let now = httpdate::fmt_http_date(SystemTime::now()).replace("GMT", "+0000");
    let message = json!({
        "sid": sid,
        "account_sid": account,
        "api_version": "2010-04-01",
        "status": if from.is_some() { "queued" } else { "accepted" },
        "direction": "outbound-api",
        "from": from,
        "messaging_service_sid": service,
        "to": if written_to.contains(':') { &written_to } else { &to },
        "body": form.text("Body").unwrap_or_default(),
        "num_segments": text.chars().count().div_ceil(SEGMENT).to_string(),
        "num_media": form.entries("MediaUrl").len().to_string(),
        "date_created": now,
        "date_updated": now,
        "date_sent": null,
        "price": null,
        "price_unit": "USD",
        "error_code": null,
        "error_message": null,
        "uri": format!("{place}.json"),
        "subresource_uris": { "media": format!("{place}/Media.json") },
    });
    Ok((StatusCode::CREATED, Json(message)).into_response())
}
