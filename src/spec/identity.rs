//! What a test is called, and what it means.

use std::path::Component;

use sha2::{Digest, Sha256};

use super::labels::Field;
use super::test::{Content, Passage, Test};
use crate::basics::slashed;
use crate::steps::Parts;

const PART_BYTES: usize = 5;
pub const TESTS_FOLDER: &str = "tests-specs";

impl Test {
    /// The file, with forward slashes, and for an example `#` and its number.
    pub fn name(&self) -> String {
        let row = self.row.as_ref().map(|row| format!("#{}", row.number));
        slashed(&self.file) + &row.unwrap_or_default()
    }

    /// A relative folder for the test's pictures: its path below `tests-specs/`, without extension.
    pub fn slug(&self) -> String {
        let below = self.file.strip_prefix(TESTS_FOLDER).ok();
        let path = below.unwrap_or(&self.file).with_extension("");
        let mut is_faithful = below.is_some();
        let mut parts = Vec::new();
        for component in path.components() {
            let Component::Normal(name) = component else {
                is_faithful = false;
                continue;
            };
            let part = portable(&name.to_string_lossy());
            is_faithful &= name == part.as_str();
            parts.push(part);
        }
        parts.extend(self.row.iter().map(|row| format!("example-{}", row.number)));
        let slug = parts.join("/");
        if is_faithful {
            return slug;
        }
        // What was left out or replaced may be all that tells two files apart.
        let digest = Sha256::digest(self.file.as_os_str().as_encoded_bytes());
        format!("{slug}-{}", hex::encode(&digest[..4]))
    }

    /// Whether anything in it is prose, which takes a model or a recording.
    pub fn needs_model(&self) -> bool {
        self.passages()
            .any(|passage| matches!(passage.content, Content::Prose(_)))
            || self
                .validations
                .iter()
                .any(|validation| validation.check.is_none())
    }

    /// The entry URL, the passages and the validations, each on lines of its own.
    pub fn wording(&self) -> String {
        let passages = self.passages().map(Passage::to_text);
        let validations = self
            .validations
            .iter()
            .map(|validation| validation.text.clone());
        let parts: Vec<String> = [self.entry_url.0.clone()]
            .into_iter()
            .chain(passages)
            .chain(validations)
            .collect();
        parts.join("\n")
    }

    /// SHA-256 of all that bears on the walk. A change to what goes in makes every recording stale.
    pub fn meaning_hash(&self) -> String {
        let mut hash = Sha256::new();
        // A sign-in flow serves tests that begin at different places.
        if !self.signs_in {
            add_to(&mut hash, "entry", &self.entry_url.0);
        }
        self.add_device(&mut hash);
        for (kind, words) in &self.words {
            add_to(&mut hash, kind, words);
        }
        hex::encode(hash.finalize())
    }

    /// The same by part, so that an edit to one leaves the others' steps in use.
    pub fn parts(&self) -> Parts {
        let digest = |mut hash: Sha256, is_its_own: &dyn Fn(&str, &str) -> bool| {
            for (kind, words) in self
                .words
                .iter()
                .filter(|(kind, words)| is_its_own(kind, words))
            {
                add_to(&mut hash, kind, words);
            }
            hex::encode(&hash.finalize()[..PART_BYTES])
        };
        let mut device = Sha256::new();
        self.add_device(&mut device);
        let mut start = device.clone();
        add_to(&mut start, "entry", &self.entry_url.0);
        let [before, after] = [Field::Before, Field::After].map(Field::label);
        let of_flows = |label: &str, passages: &[Passage]| match passages {
            [] => Parts::NO_FLOWS.to_owned(),
            _ => digest(device.clone(), &|kind, _| {
                kind == label || kind == "mailbox"
            }),
        };
        let validations = self.words.iter().filter(|(kind, _)| *kind == "validation");
        Parts {
            before: of_flows(before, &self.before),
            instructions: digest(start, &|kind, words| {
                !words.is_empty() && ![before, after, "validation"].contains(&kind)
            }),
            after: of_flows(after, &self.after),
            validations: validations
                .map(|(_, words)| hex::encode(&Sha256::digest(words)[..PART_BYTES]))
                .collect(),
        }
    }

    fn add_device(&self, hash: &mut Sha256) {
        if let Some(viewport) = self.viewport {
            let size = format!("{} {} {}", viewport.width, viewport.height, viewport.mobile);
            add_to(hash, "viewport", &size);
        }
        add_to(hash, "locale", self.locale.as_deref().unwrap_or_default());
        add_to(hash, "zone", self.time_zone.as_deref().unwrap_or_default());
    }

    /// The same for the test as it was parsed. Format 1 recordings hold it, so exact steps must print as they did.
    pub fn reading_hash(&self) -> String {
        let mut hash = Sha256::new();
        let mut add = |kind: &str, value: &str| add_to(&mut hash, kind, value);
        add("entry", &self.entry_url.0);
        for mailbox in &self.mailboxes {
            add("mailbox", &mailbox.name);
            add(
                "address",
                mailbox.fixed_address.as_deref().unwrap_or_default(),
            );
        }
        self.add_device(&mut hash);
        let mut add = |kind: &str, value: &str| add_to(&mut hash, kind, value);
        for (name, part) in [
            ("before", &self.before),
            ("instructions", &self.instructions),
            ("after", &self.after),
        ] {
            add("part", name);
            // Prose means the same as one paragraph and as a list.
            let mut prose = Vec::new();
            for passage in part {
                match &passage.content {
                    Content::Prose(text) => {
                        prose.push(text.replace("\n- ", " ").replace('\n', " "))
                    }
                    Content::Exact(step) => {
                        add("prose", &std::mem::take(&mut prose).join(" "));
                        add("step", &step.to_string());
                    }
                }
            }
            add("prose", &prose.join(" "));
        }
        for validation in &self.validations {
            match &validation.check {
                Some(check) => add("check", &check.to_string()),
                None => add("validation", &validation.text),
            }
        }
        hex::encode(hash.finalize())
    }

    /// Those of the `Before` flows, the instructions and the `After` flows.
    pub fn passages(&self) -> impl Iterator<Item = &Passage> {
        self.before
            .iter()
            .chain(&self.instructions)
            .chain(&self.after)
    }
}

/// The file in a test's name, and the number of its example.
pub fn file_and_row(name: &str) -> (&str, Option<usize>) {
    let parts = name
        .rsplit_once('#')
        .and_then(|(file, row)| Some((file, row.parse().ok()?)));
    parts.map_or((name, None), |(file, row)| (file, Some(row)))
}

fn add_to(hash: &mut Sha256, kind: &str, value: &str) {
    hash.update(format!("{kind} {} {value}\n", value.len()));
}

/// A folder name that Linux, macOS and Windows all take, and that a link can hold.
fn portable(name: &str) -> String {
    let mut name = name.replace(|c: char| c.is_control() || r#"<>:"\|?*#%"#.contains(c), "_");
    let stem = name.split('.').next().unwrap_or_default().to_lowercase();
    let is_port = stem.len() == 4
        && matches!(
            stem.trim_end_matches(|c: char| c.is_ascii_digit()),
            "com" | "lpt"
        );
    if is_port || matches!(stem.as_str(), "con" | "prn" | "aux" | "nul") {
        name.insert(0, '_');
    }
    if name.ends_with(['.', ' ']) {
        name.push('_');
    }
    name
}
