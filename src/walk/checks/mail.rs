//! Readings of the mailboxes. None of them opens a mail.

use super::{Cause, Early, Exhibit, Observation, Reader, phrase_for};
use crate::steps::{Expected, MailCount, MailFilter};
use crate::text::quoting::{around, instead};
use crate::text::words;
use crate::walk::Mailboxes;

/// "The email", with its subject and visible body.
pub async fn text(reader: &mut Reader<'_>, filter: &MailFilter) -> Result<(usize, String), Early> {
    let mailboxes = &mut *reader.mailboxes;
    mailboxes.refresh().await?;
    let Some(mail) = mailboxes.the_email(&mailboxes.select(filter, reader.values)?) else {
        let seen = format!("no such email came; {}", mailboxes.mail_so_far());
        let missing = Observation::unknown(Cause::PlaceMissing, seen);
        return Err(on_a_card(missing, mailboxes).into());
    };
    Ok((mail, mailboxes.text(mail).await?))
}

fn on_a_card(observation: Observation, mailboxes: &Mailboxes) -> Observation {
    let addresses = mailboxes.addresses().into_iter();
    let addresses: Vec<String> = addresses.map(|(_, address)| address).collect();
    let heading = format!("Mailbox: {}", addresses.join(", "));
    let card = Exhibit::Card(heading, observation.seen.clone());
    observation.shown_by(card)
}

pub async fn shows(
    reader: &mut Reader<'_>,
    filter: &MailFilter,
    expected: &Expected,
) -> Result<Observation, Early> {
    let (mail, text) = text(reader, filter).await?;
    let phrase = phrase_for(expected, &text, reader.values, reader.page.setup.locale())?;
    if words::holds(&text, &phrase) {
        let seen = format!("it says \"{}\"", around(&text, &phrase));
        return Ok(Observation::found(seen).shown_by(Exhibit::Mail(mail, Some(phrase))));
    }
    let seen = if reader.explain {
        instead(&text, &phrase)
    } else {
        "it does not".to_owned()
    };
    Ok(Observation::absent(seen).shown_by(Exhibit::Mail(mail, None)))
}

pub async fn arrives(
    reader: &mut Reader<'_>,
    wanted: MailCount,
    only_new: bool,
    filter: &MailFilter,
) -> Result<Observation, Early> {
    reader.page.catch_up(reader.log).await?;
    let mailboxes = &mut *reader.mailboxes;
    let selection = mailboxes.select(filter, reader.values)?;
    let mails = mailboxes
        .count(&selection, wanted, only_new, reader.log)
        .await?;
    let (is_met, count) = match wanted {
        MailCount::AtLeastOne => (!mails.is_empty(), None),
        MailCount::Exactly(wanted) => (
            mails.len() == wanted,
            Some(mailboxes.count_taken(selection)),
        ),
    };
    let seen = match mails.len() {
        0 if is_met && mailboxes.received().is_empty() => "none came".to_owned(),
        0 => format!("none came; {}", mailboxes.mail_so_far()),
        some => format!("{some} came; {}", mailboxes.mail_so_far()),
    };
    let observation = Observation {
        count,
        ..Observation::found_if(is_met, seen)
    };
    Ok(match mails.last() {
        None => on_a_card(observation, mailboxes),
        Some(newest) => observation.shown_by(Exhibit::Mail(*newest, None)),
    })
}
