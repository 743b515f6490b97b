//! A proposed stronger version of a test, which waits beside it for a person.

use std::path::PathBuf;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::recordings::recording_path;
use super::{
    TestFile, cannot, read_draft, remove_if_there, save_recording, version_of, write_atomically,
};
use crate::basics::slashed;
use crate::spec::Test;
use crate::steps::Recording;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Stronger {
    format: u32,
    /// The versions of the test and of its recording that it was made from.
    based_on: [String; 2],
    pub model: String,
    /// The names of the faults that the test then notices.
    pub closes: Vec<String>,
    /// The test's whole text.
    pub text: String,
    /// With the validations that its checks stand for, if the test has a recording.
    recording: Option<(String, Vec<usize>)>,
}

pub(super) fn stronger_path(test: &Test) -> PathBuf {
    test.file.with_extension("stronger.json")
}

fn file_of(test: &Test) -> io::Result<TestFile> {
    TestFile::named(&slashed(&test.file)).map_err(io::Error::other)
}

fn versions_of(test: &Test) -> io::Result<[String; 2]> {
    let (_, version) = file_of(test)?.read().map_err(io::Error::other)?;
    Ok([
        version,
        version_of(fs::read(recording_path(test)).unwrap_or_default()),
    ])
}

impl Stronger {
    /// The test as it is now, with nothing added yet.
    pub fn of(test: &Test, model: &str) -> io::Result<Self> {
        Ok(Self {
            format: FORMAT,
            based_on: versions_of(test)?,
            model: model.to_owned(),
            closes: Vec::new(),
            text: file_of(test)?.read().map_err(io::Error::other)?.0,
            recording: None,
        })
    }

    pub fn set_recording(&mut self, recording: &Recording, prose: Vec<usize>) {
        self.recording = Some((recording.to_string(), prose));
    }

    pub fn save(&self, test: &Test) -> io::Result<()> {
        write_atomically(
            stronger_path(test),
            serde_json::to_string_pretty(self)? + "\n",
        )
    }

    /// `None` also if the test or its recording has changed since, for then nothing of it is proven.
    pub fn read(test: &Test) -> io::Result<Option<Self>> {
        let path = stronger_path(test);
        if !path.is_file() {
            return Ok(None);
        }
        let read = || Ok(serde_json::from_slice::<Self>(&fs::read(&path)?)?);
        let stronger = read().map_err(cannot("read", &path))?;
        if stronger.format > FORMAT {
            return Err(io::Error::other(format!(
                "{} is from a newer proofwalk",
                path.display()
            )));
        }
        Ok((stronger.based_on == versions_of(test)?).then_some(stronger))
    }

    pub fn accept(&self, test: &Test) -> io::Result<()> {
        let stronger = read_draft(&test.file, &self.text).map_err(io::Error::other)?;
        let stronger = stronger.ok_or_else(|| io::Error::other("the proposed text is no test"))?;
        let recording = self.recording.as_ref().map(|(text, prose)| {
            let recording = Recording::parse(text).map_err(io::Error::other)?;
            io::Result::Ok((recording, prose))
        });
        let recording = recording.transpose()?;
        file_of(test)?
            .replace(&self.based_on[0], &self.text)
            .map_err(io::Error::other)?;
        if let Some((recording, prose)) = recording {
            save_recording(&stronger.with_prose(prose), &recording)?;
        }
        remove_if_there(&stronger_path(test))
    }
}
