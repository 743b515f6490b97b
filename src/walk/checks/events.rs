//! Readings of what a step set off: dialogs, announcements, errors and downloads.

use super::{Cause, Early, Exhibit, Observation, Reader};
use crate::browser::Sighting;
use crate::steps::{Expected, Kind, Naming, Scope, Target, Text};
use crate::text::quoting::{around, instead};
use crate::text::{excerpt, words};
use crate::walk::Page;

const LARGEST_DOWNLOAD: u64 = 50 << 20;

/// The browser's own dialog if there is one, else the one in the page.
pub async fn dialog_says(reader: &mut Reader<'_>, wanted: &str) -> Result<Observation, Early> {
    reader.page.catch_up(reader.log).await?;
    let open = reader.page.tab()?.dialog().map(|dialog| dialog.message);
    let alerts = Some(reader.page.history.alerts.join("\n")).filter(|alerts| !alerts.is_empty());
    let Some(message) = open.or(alerts) else {
        let dialog = Scope::Element(Target {
            position: None,
            kind: Some(Kind::Dialog),
            naming: Naming::Any,
            within: None,
        });
        let wanted = Expected::Text(Text::literal(wanted));
        return reader.on_page().shows(&dialog, &wanted).await;
    };
    let seen = format!("it says \"{}\"", excerpt(&message, 300));
    let observation = Observation::found_if(words::holds(&message, wanted), seen);
    Ok(observation.shown_by(Exhibit::Card("The page opened a dialog".into(), message)))
}

pub fn failures(failures: &[String]) -> Observation {
    match failures {
        [] => Observation::absent("none did"),
        some => Observation::found(excerpt(&some.join("; "), 400)).for_good(),
    }
}

pub async fn announced(reader: &mut Reader<'_>, wanted: &str) -> Result<Observation, Early> {
    reader.page.catch_up(reader.log).await?;
    let history = &reader.page.history;
    let lines: Vec<&str> = history
        .appeared
        .iter()
        .map(|(line, _)| line.as_str())
        .chain(history.alerts.iter().map(String::as_str))
        .collect();
    let all = lines.join("\n");
    if !words::holds(&all, wanted) {
        let seen = if lines.is_empty() {
            "nothing appeared".to_owned()
        } else {
            format!("what appeared was \"{}\"", excerpt(&lines.join(" · "), 300))
        };
        return Ok(Observation::absent(seen));
    }
    let (line, picture) = history
        .appeared
        .iter()
        .find(|(line, _)| words::holds(line, wanted))
        .cloned()
        .unwrap_or((all, None));
    let exhibit = match (picture, reader.page.tab()?.find_text(None, wanted).await) {
        (
            _,
            Ok(Some(Sighting {
                hindrance: Some(hindrance),
                holders,
                ..
            })),
        ) => return Ok(Observation::hindered(hindrance, holders)),
        // A notice that is still there may go at any moment, so its own picture is the safer one.
        (Some(picture), _) => Exhibit::Picture(picture),
        (None, Ok(Some(sighting))) => Exhibit::Elements(sighting.holders),
        (None, _) => Exhibit::Card(
            "This appeared, and went before it could be pictured".into(),
            line.clone(),
        ),
    };
    Ok(Observation::found(format!("\"{}\" appeared", around(&line, wanted))).shown_by(exhibit))
}

pub async fn download_contains(
    page: &Page,
    name: &str,
    wanted: &str,
) -> Result<Observation, Early> {
    let downloads = page.session()?.downloads();
    let whole = downloads
        .iter()
        .rfind(|download| words::same(&download.name, name));
    let Some(download) = whole.or_else(|| {
        downloads
            .iter()
            .rfind(|download| words::holds(&download.name, name))
    }) else {
        let names: Vec<&str> = downloads
            .iter()
            .map(|download| download.name.as_str())
            .collect();
        let seen = if names.is_empty() {
            "nothing was downloaded".to_owned()
        } else {
            format!("the downloads are {}", names.join(", "))
        };
        return Ok(Observation::unknown(Cause::PlaceMissing, seen));
    };
    if download.bytes > LARGEST_DOWNLOAD {
        let megabytes = LARGEST_DOWNLOAD >> 20;
        let seen = format!("{} is larger than {megabytes} MB", download.name);
        return Ok(Observation::unknown(Cause::Incomplete, seen).for_good());
    }
    if !download.complete {
        return Ok(Observation::unknown(
            Cause::Broken,
            format!("{} did not finish downloading", download.name),
        ));
    }
    let text = crate::spec::decode(&page.setup.run.browser.read_file(&download.file).await?);
    // In a table file, a comma parts two cells and joins no number.
    let is_table = download.name.to_lowercase().ends_with(".csv");
    let held = words::holds(&text, wanted)
        || (is_table && words::holds(&cells_apart(&text), &cells_apart(wanted)));
    let seen = if held {
        format!("it says \"{}\"", around(&text, wanted))
    } else {
        instead(&text, wanted)
    };
    Ok(Observation::found_if(held, seen).shown_by(Exhibit::Card(
        format!("Download: {}", download.name),
        text.chars().take(3000).collect(),
    )))
}

fn cells_apart(csv: &str) -> String {
    let parts = csv.split('"').enumerate().map(|(index, part)| {
        if index % 2 == 0 {
            part.replace(',', " | ")
        } else {
            part.to_owned()
        }
    });
    parts.collect()
}
