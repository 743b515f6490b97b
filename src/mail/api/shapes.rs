//! Stored mail in the JSON shapes of Mailpit. No mail is ever read or tagged here.

use std::collections::BTreeMap;

use mail_parser::decoders::html::html_to_text;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::mail::{Attachment, Contact, Page, StoredMail, Summary, message};

pub fn page(page: &Page, start: usize) -> Value {
    json!({
        "total": page.total,
        "unread": page.total,
        "count": page.mails.len(),
        "messages_count": page.matching,
        "messages_unread": page.matching,
        "start": start,
        "tags": [],
        "messages": page.mails.iter().map(listed).collect::<Value>(),
    })
}

fn listed(mail: &Summary) -> Value {
    let own = json!({
        "Read": false,
        "Created": mail.received,
        "Attachments": mail.attachments,
        "Snippet": mail.snippet,
        // Ours alone: it lets a run that reads from this server route mail as the sink does.
        "Envelope": mail.envelope,
    });
    with_common_fields(own, mail)
}

pub fn message(mail: &StoredMail) -> Value {
    // Mailpit leaves `cid:` references and wrapped lines as they are.
    let parsed = message::parse(&mail.raw);
    let html = message::html_of(&parsed).unwrap_or_default();
    let files = |inline| {
        mail.attachments
            .iter()
            .filter(|file| file.marked_inline == inline)
            .map(attachment)
            .collect::<Value>()
    };
    let header = |wanted: &str| {
        let found = mail
            .headers
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        found.map_or("", |(_, value)| value)
    };
    let unsubscribe = header("List-Unsubscribe");
    let links = unsubscribe
        .split('<')
        .filter_map(|rest| Some(rest.split_once('>')?.0));
    let own = json!({
        "ReturnPath": mail.summary.envelope.from,
        "ListUnsubscribe": {
            "Header": unsubscribe,
            "Links": links.collect::<Value>(),
            "Errors": "",
            "HeaderPost": header("List-Unsubscribe-Post"),
        },
        "Date": mail.date.unwrap_or(mail.summary.received),
        "Text": message::text_as_sent(&parsed).unwrap_or_else(|| html_to_text(&html)),
        "HTML": html,
        "Inline": files(true),
        "Attachments": files(false),
    });
    with_common_fields(own, &mail.summary)
}

pub fn headers(mail: &StoredMail) -> Value {
    let mut headers = BTreeMap::<_, Vec<_>>::new();
    for (name, value) in &mail.headers {
        headers.entry(capitalised(name)).or_default().push(value);
    }
    json!(headers)
}

/// `MIME-Version` is `Mime-Version` to Mailpit's clients.
fn capitalised(name: &str) -> String {
    let previous = std::iter::once('-').chain(name.chars());
    let letters = name.chars().zip(previous);
    letters
        .map(|(c, previous)| {
            if previous == '-' {
                c.to_ascii_uppercase()
            } else {
                c.to_ascii_lowercase()
            }
        })
        .collect()
}

fn with_common_fields(mut shape: Value, mail: &Summary) -> Value {
    let contact = |contact: &Contact| json!({"Name": contact.name, "Address": contact.address});
    for (name, contacts) in [
        ("To", &mail.to),
        ("Cc", &mail.cc),
        ("Bcc", &mail.bcc),
        ("ReplyTo", &mail.reply_to),
    ] {
        shape[name] = contacts.iter().map(contact).collect();
    }
    shape["ID"] = json!(mail.id);
    shape["MessageID"] = json!(mail.message_id);
    shape["From"] = contact(&mail.from);
    shape["Subject"] = json!(mail.subject);
    shape["Size"] = json!(mail.size);
    shape["Username"] = json!("");
    shape["Tags"] = json!([]);
    shape
}

fn attachment(file: &Attachment) -> Value {
    json!({
        "PartID": file.part,
        "FileName": file.file_name,
        "ContentType": file.content_type,
        "ContentID": file.content_id,
        "Size": file.content.len(),
        "Checksums": {"SHA256": hex::encode(Sha256::digest(&file.content))},
    })
}
