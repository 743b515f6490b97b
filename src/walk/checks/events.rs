//! Readings of what a step set off: dialogs, announcements and errors.

use super::{Early, Exhibit, Observation, Reader};
use crate::browser::Sighting;
use crate::steps::{Expected, Kind, Naming, Target, Text};
use crate::text::quoting::around;
use crate::text::{excerpt, words};

/// The browser's own dialog if there is one, else the one in the page.
pub async fn dialog_says(reader: &mut Reader<'_>, wanted: &str) -> Result<Observation, Early> {
    reader.page.catch_up(reader.log).await?;
    let open = reader.page.tab()?.dialog().map(|dialog| dialog.message);
    let alerts = Some(reader.page.history.alerts.join("\n")).filter(|alerts| !alerts.is_empty());
    let Some(message) = open.or(alerts) else {
        let dialog = Target {
            kind: Some(Kind::Dialog),
            ..Target::of(Naming::Any)
        };
        let wanted = Expected::Text(Text::literal(wanted));
        return reader.on_page().shows(Some(&dialog), &wanted).await;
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
