//! Evaluates checks on what a step set off: dialogs, announcements and downloads.

use super::check::{Early, Exhibit, Look, Observation};
use super::quoting::{around, instead};
use super::{Walk, excerpt, words};
use crate::browser::Sighting;
use crate::steps::{Expected, Kind, Naming, Scope, Target, Text};

const LARGEST_DOWNLOAD: u64 = 50 << 20;

impl Walk {
    /// The browser's own dialog if there is one, else the one in the page.
    pub(super) async fn dialog_says(
        &mut self,
        wanted: &str,
        look: Look,
    ) -> Result<Observation, Early> {
        self.catch_up().await?;
        let open = self.tab()?.dialog().map(|dialog| dialog.message);
        let Some(message) = open
            .or_else(|| Some(self.history.alerts.join("\n")).filter(|alerts| !alerts.is_empty()))
        else {
            let dialog = Target {
                position: None,
                kind: Some(Kind::Dialog),
                naming: Naming::Any,
                within: None,
            };
            return self
                .shows(
                    &Scope::Element(dialog),
                    &Expected::Text(Text::literal(wanted)),
                    false,
                    look,
                )
                .await;
        };
        let observation = Observation::new(
            words::holds(&message, wanted),
            format!("it says \"{}\"", excerpt(&message, 300)),
        );
        Ok(observation.shown_by(Exhibit::Card("The page opened a dialog".into(), message)))
    }

    pub(super) async fn announced(&mut self, wanted: &str) -> Result<Observation, Early> {
        self.catch_up().await?;
        let history = &self.history;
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
            return Ok(Observation::new(false, seen));
        }
        let (line, picture) = history
            .appeared
            .iter()
            .find(|(line, _)| words::holds(line, wanted))
            .cloned()
            .unwrap_or((all, None));
        let exhibit = match (picture, self.tab()?.find_text(None, wanted).await) {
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
        Ok(
            Observation::new(true, format!("\"{}\" appeared", around(&line, wanted)))
                .shown_by(exhibit),
        )
    }

    pub(super) async fn download_contains(
        &self,
        name: &str,
        wanted: &str,
    ) -> Result<Observation, Early> {
        let downloads = self.session()?.downloads();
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
            return Ok(Observation::new(false, seen));
        };
        if download.bytes > LARGEST_DOWNLOAD {
            let megabytes = LARGEST_DOWNLOAD >> 20;
            return Ok(Observation {
                is_final: true,
                ..Observation::undecided(format!("{} is larger than {megabytes} MB", download.name))
            });
        }
        if !download.complete {
            return Ok(Observation::new(
                false,
                format!("{} did not finish downloading", download.name),
            ));
        }
        let text = crate::spec::decode(&self.stage.browser.read_file(&download.file).await?);
        // In a table file, a comma parts two cells and joins no number.
        let is_table = download.name.to_lowercase().ends_with(".csv");
        let held = words::holds(&text, wanted)
            || (is_table && words::holds(&cells_apart(&text), &cells_apart(wanted)));
        let seen = if held {
            format!("it says \"{}\"", around(&text, wanted))
        } else {
            instead(&text, wanted)
        };
        Ok(Observation::new(held, seen).shown_by(Exhibit::Card(
            format!("Download: {}", download.name),
            text.chars().take(3000).collect(),
        )))
    }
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
