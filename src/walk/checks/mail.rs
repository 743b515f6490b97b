//! Readings of the mailboxes. None of them opens a mail.

use std::sync::Arc;

use super::answer::Answer;
use super::{Cause, Early, Exhibit, Observation, Reader, mail_parts, phrase_for};
use crate::mail::{Mail, Selection};
use crate::steps::{Expected, MailCount, MailFilter};
use crate::text::quoting::{around, instead};
use crate::text::{excerpt, words};
use crate::walk::{Mailboxes, Stop};

const MOST_LOOKED_AT: usize = 1000;

/// "The email", with its subject and visible body.
pub async fn text(reader: &mut Reader<'_>, filter: &MailFilter) -> Result<(usize, String), Early> {
    let (mail, _) = the_email(reader, filter).await?;
    if let Err(limit) = reader.mailboxes.ensure_readable(mail) {
        let unread = Observation::unknown(Cause::Incomplete, limit.to_string());
        return Err(unread.shown_by(Exhibit::Mail(mail, None)).for_good().into());
    }
    Ok((mail, reader.mailboxes.text(mail).await?))
}

/// With its place among those received.
pub async fn the_email(
    reader: &mut Reader<'_>,
    filter: &MailFilter,
) -> Result<(usize, Arc<Mail>), Early> {
    let mailboxes = &mut *reader.mailboxes;
    mailboxes.refresh().await?;
    let selection = mailboxes.select(filter, reader.values)?;
    let Some(mail) = mailboxes.the_email(&selection) else {
        let seen = mailboxes.none_such_came(&selection);
        let missing = Observation::unknown(Cause::PlaceMissing, seen);
        return Err(on_a_card(missing, mailboxes).into());
    };
    Ok((mail, mailboxes.received()[mail].mail.clone()))
}

fn on_a_card(observation: Observation, mailboxes: &Mailboxes) -> Observation {
    let addresses = mailboxes.addresses().into_iter();
    let phone = mailboxes.phone_number().map(str::to_owned);
    let addresses: Vec<String> = addresses.map(|(_, address)| address).chain(phone).collect();
    let heading = format!("Mailbox: {}", addresses.join(", "));
    let card = Exhibit::Card(heading, observation.seen.clone());
    observation.shown_by(card)
}

/// With `in_any_part`, words that are only in another part of the mail are not absent.
pub async fn shows(
    reader: &mut Reader<'_>,
    filter: &MailFilter,
    expected: &Expected,
    in_any_part: bool,
) -> Result<Observation, Early> {
    let (mail, text) = text(reader, filter).await?;
    let phrase = phrase_for(expected, &text, reader.values, reader.page.setup.locale())?;
    if words::holds(&text, &phrase) {
        let seen = format!("it says \"{}\"", around(&text, &phrase));
        return Ok(Observation::found(seen).shown_by(Exhibit::Mail(mail, Some(phrase))));
    }
    let (values, locale) = (reader.values, reader.page.setup.locale());
    let is_in = |text: &str| {
        phrase_for(expected, text, values, locale)
            .map_or(true, |phrase| words::holds(text, &phrase))
    };
    let whole = &reader.mailboxes.received()[mail].mail;
    if in_any_part && let Some(doubt) = mail_parts::doubt_about_other_parts(whole, is_in).await {
        return Ok(doubt);
    }
    let seen = if reader.explain {
        instead(&text, &phrase)
    } else {
        "it does not".to_owned()
    };
    Ok(Observation::absent(seen).shown_by(Exhibit::Mail(mail, None)))
}

pub async fn plain_text_shows(
    reader: &mut Reader<'_>,
    filter: &MailFilter,
    expected: &Expected,
) -> Result<Observation, Early> {
    let part = mail_parts::plain_text(reader, filter).await?;
    let phrase = phrase_for(
        expected,
        &part.text,
        reader.values,
        reader.page.setup.locale(),
    )?;
    Ok(part.showing(if words::holds(&part.text, &phrase) {
        Observation::found(format!("it says \"{}\"", around(&part.text, &phrase)))
    } else {
        Observation::absent(instead(&part.text, &phrase))
    }))
}

/// Found if the sink has kept no mail since the test began.
pub async fn none_to_anyone(reader: &mut Reader<'_>) -> Result<Observation, Early> {
    let setup = reader.page.setup.clone();
    let own_sink = setup
        .run
        .post
        .as_ref()
        .filter(|_| setup.settings().mail.server.is_none());
    let Some(post) = own_sink else {
        let why = "only proofwalk's own mail sink sees the mail of all addresses";
        return Ok(Observation::unknown(Cause::Incomplete, why).for_good());
    };
    let own = arrives(
        reader,
        MailCount::Exactly(0),
        false,
        &MailFilter::default(),
        false,
    )
    .await?;
    if own.answer != Answer::Found {
        return Ok(own.for_good());
    }
    if reader.mailboxes.is_sink_receiving() {
        let seen = "that cannot be told, as an email was still being delivered";
        return Ok(Observation::unknown(Cause::Unfinished, seen));
    }
    let began = jiff::Timestamp::now() - reader.log.began.elapsed();
    let newest = post.archive().list(Selection::default(), 0, MOST_LOOKED_AT);
    let newest = newest.map_err(|error| Stop::CouldNotRun(error.to_string()))?;
    // Text messages are kept beside the emails.
    let mut since = newest.mails.iter().filter(|mail| mail.received >= began);
    Ok(
        match since.find(|mail| {
            mail.envelope
                .to
                .iter()
                .any(|to| !to.starts_with('+') || to.contains('@'))
        }) {
            None => own,
            Some(mail) => {
                let (subject, to) = (excerpt(&mail.subject, 80), mail.envelope.to.join(", "));
                let sent = Observation::absent(format!("\"{subject}\" was sent to {to}"));
                on_a_card(sent, reader.mailboxes).for_good()
            }
        },
    )
}

pub async fn arrives(
    reader: &mut Reader<'_>,
    wanted: MailCount,
    only_new: bool,
    filter: &MailFilter,
    puts_off_quiet: bool,
) -> Result<Observation, Early> {
    reader.page.catch_up(reader.log).await?;
    let mailboxes = &mut *reader.mailboxes;
    let selection = mailboxes.select(filter, reader.values)?;
    let is_a_count_of_texts = filter.is_text_message && wanted != MailCount::AtLeastOne;
    if is_a_count_of_texts && let Some(doubt) = mailboxes.doubt_about_the_phone(reader.log) {
        let seen = format!("that cannot be told. {}", doubt.trim_end_matches('.'));
        return Ok(on_a_card(Observation::unknown(Cause::Incomplete, seen), mailboxes).for_good());
    }
    let (mut mails, mut doubt) = mailboxes
        .count(&selection, wanted, only_new, reader.log)
        .await?;
    if !puts_off_quiet && wanted == MailCount::Exactly(mails.len()) {
        mailboxes.sit_out_quiet(reader.log).await?;
        (mails, doubt) = mailboxes
            .count(&selection, wanted, only_new, reader.log)
            .await?;
    }
    let (is_met, count) = match wanted {
        MailCount::AtLeastOne => (!mails.is_empty(), None),
        MailCount::Exactly(wanted) => (
            mails.len() == wanted,
            Some(mailboxes.count_taken(selection.clone())),
        ),
    };
    let seen = match mails.len() {
        0 if is_met && filter.is_text_message => "none came".to_owned(),
        0 if is_met && mailboxes.received().is_empty() => match mailboxes.mail_to_others() {
            Some(others) => format!("none came; {others}"),
            None => "none came".to_owned(),
        },
        0 => format!("none came; {}", mailboxes.mail_so_far(&selection)),
        some => format!("{some} came; {}", mailboxes.mail_so_far(&selection)),
    };
    let observation = match doubt.filter(|_| is_met) {
        Some(doubt) => Observation::unknown(
            Cause::Unfinished,
            format!("that cannot be told, as {doubt}"),
        ),
        None => Observation {
            count,
            ..Observation::found_if(is_met, seen)
        },
    };
    Ok(match mails.last() {
        None => on_a_card(observation, mailboxes),
        Some(newest) => observation.shown_by(Exhibit::Mail(*newest, None)),
    })
}
