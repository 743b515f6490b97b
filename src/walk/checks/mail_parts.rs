//! Readings of what a mail has beside the body that is drawn: headers, plain text, links and attachments.

use url::Url;

use super::documents::Document;
use super::mail::the_email;
use super::value::{Form, Value};
use super::{Cause, Early, Exhibit, Observation, Reader, files};
use crate::mail::{Link, Mail, find_code, links_in_text, pick_link};
use crate::steps::{MailFact, MailFilter, MailPart};
use crate::text::{excerpt, words};

fn heading(part: &str, mail: &Mail) -> String {
    format!("{part} of the email \"{}\"", excerpt(&mail.subject, 80))
}

pub async fn read(
    reader: &mut Reader<'_>,
    filter: &MailFilter,
    part: &MailPart,
) -> Result<Value, Early> {
    let (place, mail) = the_email(reader, filter).await?;
    let in_the_mail = Exhibit::Mail(place, None);
    let missing =
        |why: String| Observation::unknown(Cause::PlaceMissing, why).shown_by(in_the_mail.clone());
    Ok(match part {
        MailPart::Subject => Value::words(&mail.subject).shown_by(in_the_mail),
        MailPart::Sender if filter.is_text_message => {
            let sender = mail.header("From").unwrap_or_default();
            Value::new(sender, Form::Characters).shown_by(in_the_mail)
        }
        MailPart::Sender => {
            Value::new(mail.sender().address, Form::Characters).shown_by(in_the_mail)
        }
        MailPart::SenderName => Value::words(mail.sender().name).shown_by(in_the_mail),
        MailPart::Code => {
            let drawn = reader.mailboxes.read(place).await?;
            let code = find_code(&drawn.body, &mail.subject).map_err(missing)?;
            Value::words(&code).shown_by(Exhibit::Mail(place, Some(code)))
        }
        MailPart::Header(name) => {
            let name = reader.values.expand(name)?;
            let value = mail.header(name.trim().trim_end_matches(':'));
            let value = value.ok_or_else(|| missing(format!("it has no header \"{name}\"")))?;
            Value::new(value, Form::Characters)
                .on_a_card(heading(&format!("The header {name}"), &mail))
        }
        MailPart::Link(text) => {
            let drawn = reader.mailboxes.read(place).await?;
            let link = pick_link(&drawn.links, &reader.values.expand(text)?).map_err(missing)?;
            let part = format!("The link \"{}\"", excerpt(&link.text, 60));
            Value::new(&link.url, Form::Characters).on_a_card(heading(&part, &mail))
        }
    })
}

pub async fn plain_text(reader: &mut Reader<'_>, filter: &MailFilter) -> Result<Value, Early> {
    let (place, mail) = the_email(reader, filter).await?;
    reader.mailboxes.ensure_readable(place)?;
    let text = mail.text.as_ref().ok_or_else(|| {
        Observation::unknown(Cause::PlaceMissing, "it has no plain-text part")
            .shown_by(Exhibit::Mail(place, None))
    })?;
    Ok(Value::words(text).on_a_card(heading("The plain text", &mail)))
}

/// Why words that the drawn mail lacks cannot be called absent from it. `is_in` looks for them in a text.
pub async fn doubt_about_other_parts(
    mail: &Mail,
    is_in: impl Fn(&str) -> bool,
) -> Option<Observation> {
    let found_in = |part: &str, text: &str| {
        let seen = format!("it is not in the body as that is drawn, but it is in {part}");
        let card = Value::words(text).on_a_card(heading("Another part", mail));
        is_in(text).then(|| card.showing(Observation::unknown(Cause::Unreadable, seen)))
    };
    if let Some(found) = found_in("the plain text", mail.text.as_deref().unwrap_or_default()) {
        return Some(found);
    }
    let mut unread = None;
    for file in mail
        .attachments()
        .into_iter()
        .filter(|file| !file.is_picture)
    {
        let name = format!("the attachment \"{}\"", file.name);
        match Document::read(file.name, file.content).await {
            Ok(document) => match found_in(&name, &document.text) {
                Some(found) => return Some(found),
                None => unread = unread.or(document.gap),
            },
            Err((_, why)) => unread = Some(why),
        }
    }
    unread.map(|why| Observation::unknown(Cause::Incomplete, why))
}

pub async fn fact(
    reader: &mut Reader<'_>,
    filter: &MailFilter,
    fact: &MailFact,
) -> Result<Observation, Early> {
    let (place, mail) = the_email(reader, filter).await?;
    let listed = |part: &str, is_found: bool, entries: &[String], seen: String| {
        let card = Value::words(entries.join("\n")).on_a_card(heading(part, &mail));
        card.showing(Observation::found_if(is_found, seen))
    };
    Ok(match fact {
        MailFact::CopiedTo(address) => {
            let (wanted, copies) = (reader.values.expand(address)?, mail.copied_to());
            let is_found = copies.iter().any(|copy| words::same(copy, &wanted));
            let seen = match &copies[..] {
                [] => "it is copied to nobody".to_owned(),
                copies => format!("it is copied to {}", copies.join(", ")),
            };
            listed("The copies", is_found, &copies, seen)
        }
        MailFact::HasAttachment(name) => {
            let names: Vec<String> = mail
                .attachments()
                .into_iter()
                .map(|file| file.name)
                .collect();
            let is_found = files::named(&names, &reader.values.expand(name)?).is_some();
            listed("The attachments", is_found, &names, files::attached(&names))
        }
        MailFact::LinksLeadToTheApp => {
            let app = reader.page.setup.entry_url(reader.values)?;
            let drawn = reader.mailboxes.read(place).await?;
            let in_plain_text = links_in_text(mail.text.as_deref().unwrap_or_default());
            let mut addresses = web_addresses(drawn.links.iter().chain(&in_plain_text));
            addresses.sort_by_key(|address| leads_to(&app, address));
            let (is_found, seen) = match addresses.first() {
                None => (false, "it has no links".to_owned()),
                Some(first) if leads_to(&app, first) => {
                    (true, format!("all {} do", addresses.len()))
                }
                Some(stray) => (false, format!("one leads to \"{}\"", excerpt(stray, 200))),
            };
            listed("The links", is_found, &addresses, seen)
        }
    })
}

/// Each once, without those that start a mail or a call, or jump within the mail.
fn web_addresses<'a>(links: impl Iterator<Item = &'a Link>) -> Vec<String> {
    let is_aside = |address: &str| {
        let scheme = Url::parse(address).map(|url| url.scheme().to_owned());
        matches!(scheme.as_deref(), Ok("mailto" | "tel" | "sms"))
            || (address.starts_with('#') && address.len() > 1)
    };
    let addresses = links
        .map(|link| link.url.clone())
        .filter(|url| !is_aside(url));
    Vec::from_iter(addresses.collect::<std::collections::BTreeSet<_>>())
}

/// Another port is another app, but a plain link to a secure site is not.
fn leads_to(app: &Url, address: &str) -> bool {
    Url::parse(address).is_ok_and(|url| {
        matches!(url.scheme(), "http" | "https")
            && url.host() == app.host()
            && url.port() == app.port()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_very_host_is_the_app() {
        let app: Url = "https://shop.example.test/login".parse().unwrap();
        assert!(leads_to(&app, "http://SHOP.example.test/a?b"));
        for other in [
            "https://shop.example.test:3000/",
            "https://shop.example.test.evil.test/",
            "https://shop.example.test@evil.test/",
            "https://example.test/",
            "/login",
            "",
        ] {
            assert!(!leads_to(&app, other), "{other}");
        }
    }
}
