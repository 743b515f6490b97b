//! Keeps the details of passed tests on disk, so that a long run takes no more memory than a short one.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::io::{BufReader, Write};

use serde::ser::{Error, SerializeSeq};
use serde::{Deserialize, Serialize, Serializer};

use crate::outcome::{RunResult, Standing, TestResult};

/// With no file, it takes nothing.
#[derive(Default)]
pub struct Shelf {
    file: Option<File>,
    /// Where each test's whole result begins.
    places: HashMap<String, u64>,
}

/// The tests of a run, each read whole when its turn comes.
#[derive(Clone, Copy)]
pub struct WholeTests<'a> {
    pub run: &'a RunResult,
    pub shelf: &'a Shelf,
}

impl Shelf {
    /// The file goes when the shelf does.
    pub fn in_folder(folder: &std::path::Path) -> io::Result<Self> {
        Ok(Self {
            file: Some(tempfile::tempfile_in(folder)?),
            places: HashMap::new(),
        })
    }

    /// Leaves in a plain pass only what totals and summaries need.
    pub fn take_details(&mut self, test: &mut TestResult) -> io::Result<()> {
        let Some(file) = (self.file.as_mut()).filter(|_| test.standing() == Standing::Passed)
        else {
            return Ok(());
        };
        let place = file.seek(SeekFrom::End(0))?;
        file.write_all(&serde_json::to_vec(test)?)?;
        self.places.insert(test.file.clone(), place);
        test.attempts.iter_mut().for_each(drop_details);
        drop_details(test);
        Ok(())
    }

    fn whole<'a>(&self, test: &'a TestResult) -> io::Result<Cow<'a, TestResult>> {
        let Some((mut file, place)) = self.file.as_ref().zip(self.places.get(&test.file)) else {
            return Ok(Cow::Borrowed(test));
        };
        file.seek(SeekFrom::Start(*place))?;
        let mut reader = serde_json::Deserializer::from_reader(BufReader::new(file));
        Ok(Cow::Owned(TestResult::deserialize(&mut reader)?))
    }
}

fn drop_details(test: &mut TestResult) {
    (test.steps, test.trail) = Default::default();
    for validation in &mut test.validations {
        validation.checks = Vec::new();
    }
}

impl<'a> WholeTests<'a> {
    pub fn iter(self) -> impl Iterator<Item = io::Result<Cow<'a, TestResult>>> {
        self.run.tests.iter().map(|test| self.shelf.whole(test))
    }

    /// The run, as `result.json` has it.
    pub fn in_their_run(self) -> RunResult<Self> {
        RunResult {
            format: self.run.format,
            info: self.run.info.clone(),
            duration_ms: self.run.duration_ms,
            interrupted: self.run.interrupted,
            app_output: self.run.app_output.clone(),
            tests: self,
        }
    }
}

impl Serialize for WholeTests<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tests = serializer.serialize_seq(Some(self.run.tests.len()))?;
        for test in self.iter() {
            tests.serialize_element(&test.map_err(S::Error::custom)?)?;
        }
        tests.end()
    }
}
