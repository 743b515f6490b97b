//! Readings of downloads and attachments.

use std::sync::Arc;

use super::documents::{Document, LARGEST_FILE, too_large};
use super::mail::the_email;
use super::value::{Form, Value};
use super::{Cause, Early, Exhibit, Observation, Reader};
use crate::steps::File;
use crate::text::words;
use crate::walk::Page;

pub async fn text(reader: &mut Reader<'_>, file: &File) -> Result<Value, Early> {
    let wanted = reader.values.expand(file.name())?;
    let (origin, name, bytes) = match file {
        File::Download(_) => {
            let (name, bytes) = download(reader.page, &wanted).await?;
            ("Download", name, bytes)
        }
        File::Attachment { mail, .. } => {
            let (place, mail) = the_email(reader, mail).await?;
            let mut files = mail.attachments();
            let names: Vec<String> = files.iter().map(|file| file.name.clone()).collect();
            let found = named(&names, &wanted).ok_or_else(|| {
                Observation::unknown(Cause::PlaceMissing, attached(&names))
                    .shown_by(Exhibit::Mail(place, None))
            })?;
            let file = files.swap_remove(found);
            ("Attachment", file.name, file.content)
        }
    };
    let heading = format!("{origin}: {name}");
    match Document::read(name, bytes).await {
        Ok(document) => {
            let text = document.text.clone();
            Ok(Value::new(text, Form::Document(Arc::new(document))).on_a_card(heading))
        }
        Err((cause, why)) => {
            let card = Exhibit::Card(heading, why.clone());
            Err(Observation::unknown(cause, why).shown_by(card).into())
        }
    }
}

pub async fn rows(reader: &mut Reader<'_>, file: &File) -> Result<Value, Early> {
    let whole = text(reader, file).await?;
    match &whole.form {
        Form::Document(document) if let Some(rows) = document.rows => {
            Ok(Value::number(rows.into()).shown_by(whole.exhibit))
        }
        _ => {
            let why = "it is neither a CSV file nor a spreadsheet with one sheet of rows";
            Err(whole
                .showing(Observation::unknown(Cause::Ambiguous, why))
                .into())
        }
    }
}

/// The last that has this name, else the last that has it in its own. `a.pdf` is not in `a.pdf.exe`.
pub fn named(names: &[String], wanted: &str) -> Option<usize> {
    let extension = |name: &str| name.rsplit_once('.').map(|(_, end)| words::plain(end));
    let is_part = |name: &String| {
        let is_ending = |end: &String| end.chars().all(char::is_alphabetic);
        let wanted_end = extension(wanted).filter(is_ending);
        words::holds(name, wanted) && wanted_end.is_none_or(|end| extension(name) == Some(end))
    };
    let whole = names.iter().rposition(|name| words::same(name, wanted));
    whole.or_else(|| names.iter().rposition(is_part))
}

pub fn attached(names: &[String]) -> String {
    match names {
        [] => "nothing is attached".to_owned(),
        names => format!("the attachments are {}", names.join(", ")),
    }
}

async fn download(page: &Page, wanted: &str) -> Result<(String, Vec<u8>), Early> {
    let downloads = page.session()?.downloads();
    let names: Vec<String> = downloads.iter().map(|each| each.name.clone()).collect();
    let Some(download) = named(&names, wanted).map(|found| &downloads[found]) else {
        let seen = match &names[..] {
            [] => "nothing was downloaded".to_owned(),
            names => format!("the downloads are {}", names.join(", ")),
        };
        return Err(Observation::unknown(Cause::PlaceMissing, seen).into());
    };
    if download.bytes > LARGEST_FILE {
        let seen = too_large(&download.name);
        return Err(Observation::unknown(Cause::Incomplete, seen)
            .for_good()
            .into());
    }
    if !download.complete {
        let seen = format!("{} did not finish downloading", download.name);
        return Err(Observation::unknown(Cause::Broken, seen).into());
    }
    let bytes = page.setup.run.browser.read_file(&download.file).await?;
    Ok((download.name.clone(), bytes))
}
