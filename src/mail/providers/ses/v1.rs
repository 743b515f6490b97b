//! Amazon SES v1: forms posted to `/`, and answers in XML.

use std::collections::BTreeSet;

use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::{DAILY_QUOTA, Destination, MAILS_A_SECOND, check_batch, send_raw};
use crate::mail::page::escaped;
use crate::mail::providers::compose::{self, Content, People};
use crate::mail::providers::request::{Form, object_in};
use crate::mail::providers::{Answer, Call, Fault, Handler, Intake, Provider, Refusal, new_uuid};

pub const PROVIDER: Provider = Provider {
    name: "Amazon SES",
    route,
    refuse,
};

const NAMESPACE: &str = "http://ses.amazonaws.com/doc/2010-12-01/";

fn route(method: &Method, path: &[&str]) -> Option<Handler> {
    (method == Method::POST && path.is_empty()).then_some(act)
}

fn xml(status: StatusCode, request_id: String, body: String) -> Response {
    let kind = [(header::CONTENT_TYPE, "text/xml")];
    (status, kind, [("x-amzn-requestid", request_id)], body).into_response()
}

fn refuse(refusal: &Refusal) -> Response {
    let (side, code) = match refusal.fault {
        Fault::NotStored => ("Receiver", "InternalFailure"),
        Fault::Missing => ("Sender", "ValidationError"),
        _ => ("Sender", "InvalidParameterValue"),
    };
    let (id, code, message) = (new_uuid(), refusal.code(code), escaped(&refusal.message));
    let body = format!(
        "<ErrorResponse xmlns=\"{NAMESPACE}\"><Error><Type>{side}</Type><Code>{code}</Code>\
         <Message>{message}</Message></Error><RequestId>{id}</RequestId></ErrorResponse>"
    );
    xml(refusal.status(StatusCode::BAD_REQUEST), id, body)
}

fn act(intake: &Intake, call: &Call) -> Answer {
    let form = call.form()?;
    let action = form.text("Action").unwrap_or_default();
    let sent = |id: String| format!("<MessageId>{id}</MessageId>");
    let result = match action.as_str() {
        "SendEmail" => sent(intake.send(&people(&form, "")?, &content(&form)?)?),
        "SendRawEmail" => sent(send_raw(
            intake,
            form.text("Source"),
            members(&form, "Destinations"),
            &form.required("RawMessage.Data")?,
        )?),
        "SendTemplatedEmail" => {
            let content = templated(&form, &[form.required("TemplateData")?])?;
            sent(intake.send(&people(&form, "")?, &content)?)
        }
        "SendBulkTemplatedEmail" => send_bulk(intake, &form)?,
        "GetSendQuota" => format!(
            "<Max24HourSend>{DAILY_QUOTA}</Max24HourSend><MaxSendRate>{MAILS_A_SECOND}</MaxSendRate>\
             <SentLast24Hours>0</SentLast24Hours>"
        ),
        _ => {
            let problem = "is not one of Amazon SES's actions that send mail";
            let refusal = Refusal::about(Fault::Invalid, "Action", &action, problem);
            return Err(refusal.coded(StatusCode::BAD_REQUEST, "InvalidAction"));
        }
    };
    let id = new_uuid();
    let body = format!(
        "<{action}Response xmlns=\"{NAMESPACE}\"><{action}Result>{result}</{action}Result>\
         <ResponseMetadata><RequestId>{id}</RequestId></ResponseMetadata></{action}Response>"
    );
    Ok(xml(StatusCode::OK, id, body))
}

/// A list is written as `NAME.member.1`, `NAME.member.2` and so on.
fn members(form: &Form, name: &str) -> Vec<String> {
    let start = format!("{name}.member.");
    let mut numbered: Vec<_> = (form.under(&start))
        .map(|(number, value)| (number.parse::<u32>().ok(), value))
        .collect();
    numbered.sort();
    numbered.into_iter().map(|(_, value)| value).collect()
}

fn people(form: &Form, place: &str) -> Answer<People> {
    let field = |name| Some(members(form, &format!("{place}Destination.{name}")));
    let destination = Destination {
        to_addresses: field("ToAddresses"),
        cc_addresses: field("CcAddresses"),
        bcc_addresses: field("BccAddresses"),
    };
    let from = compose::sender("Source", form.text("Source").as_deref())?;
    destination.people(from, &members(form, "ReplyToAddresses"))
}

fn content(form: &Form) -> Answer<Content> {
    // Either may be empty, but must be there.
    for part in ["Message.Subject.Data", "Message.Body"] {
        form.under(part)
            .next()
            .ok_or_else(|| Refusal::missing(part))?;
    }
    Ok(Content {
        subject: form.text("Message.Subject.Data").unwrap_or_default(),
        text: form.text("Message.Body.Text.Data"),
        html: form.text("Message.Body.Html.Data"),
        ..Content::default()
    })
}

/// Later data replaces earlier.
fn templated(form: &Form, data: &[String]) -> Answer<Content> {
    let mut values = serde_json::Map::new();
    for text in data {
        values.extend(object_in("TemplateData", text)?);
    }
    Content::default().with_template(&form.required("Template")?, &values)
}

fn send_bulk(intake: &Intake, form: &Form) -> Answer<String> {
    let numbers: BTreeSet<u32> = (form.under("Destinations.member."))
        .filter_map(|(rest, _)| rest.split('.').next()?.parse().ok())
        .collect();
    check_batch("Destinations", numbers.len())?;
    compose::sender("Source", form.text("Source").as_deref())?;
    form.required("Template")?;
    let status = |number| {
        let place = format!("Destinations.member.{number}.");
        let own_data = format!("{place}ReplacementTemplateData");
        let data = ["DefaultTemplateData", &own_data].map(|name| form.text(name));
        let data: Vec<_> = data.into_iter().flatten().collect();
        let send = || intake.send(&people(form, &place)?, &templated(form, &data)?);
        match send() {
            Ok(id) => {
                format!("<member><Status>Success</Status><MessageId>{id}</MessageId></member>")
            }
            Err(refusal) => {
                intake.note_refusal(PROVIDER.name, &refusal);
                let error = escaped(&refusal.message);
                format!(
                    "<member><Status>InvalidParameterValue</Status><Error>{error}</Error></member>"
                )
            }
        }
    };
    let statuses: String = numbers.into_iter().map(status).collect();
    Ok(format!("<Status>{statuses}</Status>"))
}
