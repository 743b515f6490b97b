//! Changes the project's files for an editor: never outside the project, never over a newer change.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Mutex;

use sha2::{Digest, Sha256};
use url::Url;

use super::{cannot, remove_if_there, write_atomically};
use crate::basics::lock;
use crate::config::{Origin, SETTINGS_FILE, SettingsError, read_settings_file};
use crate::spec::{TESTS_FOLDER, decode};

const EXTENSIONS: [&str; 3] = ["md", "markdown", "txt"];
const LONGEST_STEM: usize = 60;
/// Makes comparing a version and writing one step, among the editors of this process.
static WRITING: Mutex<()> = Mutex::new(());

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("{0:?} is not a .md, .markdown or .txt file inside this project's {TESTS_FOLDER}/")]
    BadName(String),
    #[error("there is no file {0}")]
    Missing(String),
    #[error("{0} was changed by someone else after you opened it, so it was left as it is")]
    Changed(String),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Whether the path, with its links followed, is below the working folder. It need not exist.
pub(super) fn is_in_project(path: &Path) -> bool {
    let path = Path::new(".").join(path);
    let existing = path
        .ancestors()
        .find(|part| part.symlink_metadata().is_ok());
    let real = existing.and_then(|part| part.canonicalize().ok());
    real.zip(fs::canonicalize(".").ok())
        .is_some_and(|(real, root)| real.starts_with(root))
}

pub fn version_of(content: impl AsRef<[u8]>) -> String {
    hex::encode(&Sha256::digest(content)[..12])
}

/// The name of a text file in `tests-specs/` that leads nowhere else.
pub struct TestFile(String);

impl TestFile {
    pub fn named(name: &str) -> Result<Self, EditError> {
        let is_plain = |part: &str| {
            !part.is_empty()
                && !part.starts_with('.')
                && !part.contains(|c: char| c.is_control() || cfg!(windows) && r"\:".contains(c))
        };
        let is_text = name.rsplit_once('.').is_some_and(|(_, extension)| {
            EXTENSIONS.contains(&extension.to_ascii_lowercase().as_str())
        });
        let is_below =
            name.split('/').next() == Some(TESTS_FOLDER) && name.split('/').all(is_plain);
        if is_text && is_below && is_in_project(Path::new(name)) {
            Ok(Self(name.to_owned()))
        } else {
            Err(EditError::BadName(name.to_owned()))
        }
    }

    /// Saves a new test under a free name made from its title.
    pub fn create(title: &str, text: &str) -> Result<Self, EditError> {
        Self::create_in(TESTS_FOLDER, title, text)
    }

    pub fn create_in(folder: &str, title: &str, text: &str) -> Result<Self, EditError> {
        let _turn = lock(&WRITING);
        let stem = stem_for(title);
        let mut number = 1;
        let file = loop {
            let suffix = if number == 1 {
                String::new()
            } else {
                format!("-{number}")
            };
            let base = format!("{folder}/{stem}{suffix}");
            // Tests that differ only in extension would share a recording.
            let is_taken = |extension| fs::symlink_metadata(format!("{base}.{extension}")).is_ok();
            if !EXTENSIONS.iter().any(is_taken) {
                break Self::named(&format!("{base}.md"))?;
            }
            number += 1;
        };
        fs::create_dir_all(folder)
            .and_then(|()| fs::File::create_new(file.path()))
            .and_then(|mut made| made.write_all(text.as_bytes()))
            .map_err(cannot("write", file.path()))?;
        Ok(file)
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    pub fn folder(&self) -> &str {
        self.0
            .rsplit_once('/')
            .map_or(TESTS_FOLDER, |(folder, _)| folder)
    }

    pub fn path(&self) -> &Path {
        Path::new(&self.0)
    }

    /// Its text and its version.
    pub fn read(&self) -> Result<(String, String), EditError> {
        let bytes = self.bytes()?;
        Ok((decode(&bytes), version_of(bytes)))
    }

    /// Writes UTF-8 with the line ends that the file had.
    pub fn replace(&self, version: &str, text: &str) -> Result<(), EditError> {
        let _turn = lock(&WRITING);
        let old = self.bytes_at(version)?;
        if decode(&old) != text {
            write_atomically(self.path(), with_line_ends_of(&old, text))?;
        }
        Ok(())
    }

    /// Its recording and its proposal go with it.
    pub fn delete(&self, version: &str) -> Result<(), EditError> {
        let _turn = lock(&WRITING);
        self.bytes_at(version)?;
        remove_if_there(self.path())?;
        remove_if_there(&self.path().with_extension("steps"))?;
        remove_if_there(&self.path().with_extension("stronger.json"))?;
        self.discard_proposal()
    }

    pub fn discard_proposal(&self) -> Result<(), EditError> {
        Ok(remove_if_there(
            &self.path().with_extension("steps.proposed"),
        )?)
    }

    fn bytes(&self) -> Result<Vec<u8>, EditError> {
        if !self.path().is_file() {
            return Err(EditError::Missing(self.0.clone()));
        }
        Ok(fs::read(self.path()).map_err(cannot("read", self.path()))?)
    }

    fn bytes_at(&self, version: &str) -> Result<Vec<u8>, EditError> {
        let bytes = self.bytes()?;
        if version_of(&bytes) == version {
            Ok(bytes)
        } else {
            Err(EditError::Changed(self.0.clone()))
        }
    }
}

fn stem_for(title: &str) -> String {
    let title = title.to_lowercase();
    let words = title
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("-");
    stem.truncate(stem.floor_char_boundary(LONGEST_STEM));
    let stem = stem.trim_end_matches('-');
    // Descriptions of the project, and devices of Windows.
    let reserved = [
        "readme", "product", "con", "prn", "aux", "nul", "com", "lpt",
    ];
    if stem.is_empty() {
        "test".to_owned()
    } else if reserved.contains(&stem.trim_end_matches(|c: char| c.is_ascii_digit())) {
        format!("{stem}-test")
    } else {
        stem.to_owned()
    }
}

fn with_line_ends_of(old: &[u8], text: &str) -> String {
    let end = if old.contains(&b'\r') { "\r\n" } else { "\n" };
    text.lines().flat_map(|line| [line, end]).collect()
}

/// Sets `base-url` in the settings file, and keeps its other lines.
pub fn save_base_url(url: &Url) -> Result<(), EditError> {
    let _turn = lock(&WRITING);
    let old = match fs::read(SETTINGS_FILE) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        bytes => bytes.map_err(SettingsError::Unreadable)?,
    };
    let text = with_base_url(&decode(&old), url)?;
    Ok(write_atomically(
        SETTINGS_FILE,
        with_line_ends_of(&old, &text),
    )?)
}

fn with_base_url(text: &str, url: &Url) -> Result<String, SettingsError> {
    let given = read_settings_file(text)?;
    let setting = format!("base-url = {}", toml::Value::from(url.as_str()));
    let mut lines: Vec<&str> = text.lines().collect();
    let known = given.iter().find(|given| given.setting.name == "base-url");
    let example = lines
        .iter()
        .position(|line| line.starts_with("# base-url ="));
    match (known.map(|given| given.origin), example) {
        (Some(Origin::File { line }), _) => lines[line - 1] = &setting,
        (_, Some(index)) => lines[index] = &setting,
        _ => lines.insert(0, &setting),
    }
    let text = lines.join("\n");
    read_settings_file(&text)?;
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_files_below_the_tests_folder_can_be_named() {
        assert!(TestFile::named("tests-specs/new folder/Zoë 1.TXT").is_ok());
        for name in [
            "README.md",
            "/tests-specs/a.md",
            "tests-specs/../README.md",
            "tests-specs//a.md",
            "tests-specs/.hidden/a.md",
            "tests-specs/a.steps",
            "tests-specs/a\0.md",
            "tests-specs-2/a.md",
        ] {
            assert!(TestFile::named(name).is_err(), "{name}");
        }
    }

    #[test]
    fn a_title_becomes_a_plain_file_name() {
        let stems = ["../Sign up: café!", "?", "README", "COM1"].map(stem_for);
        assert_eq!(stems, ["sign-up-café", "test", "readme-test", "com1-test"]);
    }

    #[test]
    fn the_address_is_set_and_other_settings_stay() {
        let set = |text| with_base_url(text, &"http://localhost:4100".parse().unwrap()).unwrap();
        let line = r#"base-url = "http://localhost:4100/""#;
        assert_eq!(
            set("# Ours\nbase_url = 'old.test'\njobs = 1"),
            format!("# Ours\n{line}\njobs = 1")
        );
        assert_eq!(
            set("[header]\nX-Team = 'qa'"),
            format!("{line}\n[header]\nX-Team = 'qa'")
        );
    }
}
