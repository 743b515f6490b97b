//! Reads tests one by one, for an editor: a faulty file hides no other, and a draft needs no file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Project, here};
use crate::spec::{Document, TESTS_FOLDER, Test, read_test};
use crate::store::LoadError;
use crate::store::editing::is_in_project;

/// Each test in `tests-specs/` by its file, or why it cannot be read.
pub fn survey_tests() -> Result<BTreeMap<PathBuf, Result<Test, LoadError>>, LoadError> {
    Ok(here()?.survey())
}

impl Project {
    pub(super) fn survey(&self) -> BTreeMap<PathBuf, Result<Test, LoadError>> {
        let mut files = BTreeMap::new();
        self.search(Path::new(TESTS_FOLDER), &mut files, &mut Vec::new());
        let read = |file: PathBuf| {
            let test = self.test(&file, false).transpose()?;
            Some((file, test))
        };
        files.into_keys().filter_map(read).collect()
    }
}

/// What `file` would be if it held `text`; `None` if no test. Its flows must lie in the project.
pub fn read_draft(file: &Path, text: &str) -> Result<Option<Test>, LoadError> {
    let project = here()?;
    let document = Document {
        file: file.to_owned(),
        text: text.to_owned(),
    };
    let flows = |name: &str| {
        let flow = project.flow(file, name).ok();
        flow.filter(|flow| is_in_project(&flow.file))
            .ok_or_else(|| format!("there is no shared flow `{name}` in this project"))
    };
    Ok(read_test(&document, &flows)?)
}
