//! Finds and loads a project's tests, their shared flows and its product description.

mod flows;
pub mod survey;
mod unread;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

pub(super) use self::flows::reading_recorded_in;
pub use self::unread::passed_over;
use super::load_error::{LoadError, shown};
use super::recordings::recording_path;
use super::runs::has_our_log;
use crate::config::{SETTINGS_FILE, Settings};
use crate::spec::{
    Document, Passage, SIZE_LIMIT, TESTS_FOLDER, Test, decode, file_and_row, guessed_encoding,
    read_test, read_whenever,
};

const TEXT_EXTENSIONS: &[&str] = &["md", "markdown", "txt"];
const WORD_PROCESSOR_EXTENSIONS: &[&str] = &["docx", "doc", "rtf", "odt", "pages"];
const PRODUCT_FILE: &str = "product.md";

/// Loads the tests in these files and folders, or with none given in `tests-specs/`, sorted by path.
pub fn load_tests(paths: &[PathBuf]) -> Result<Vec<Test>, LoadError> {
    here()?.load(paths)
}

/// The same, with a sentence for each file there that is passed over, or whose letters are in doubt.
pub fn load_with_warnings(paths: &[PathBuf]) -> Result<(Vec<Test>, Vec<String>), LoadError> {
    let project = here()?;
    let tests = project.load(paths)?;
    let warnings = project.warnings(paths, &tests);
    Ok((tests, warnings))
}

/// The steps of the flow that the `whenever` setting names.
pub fn load_whenever(settings: &Settings) -> Result<Vec<Passage>, LoadError> {
    let Some(name) = &settings.whenever else {
        return Ok(Vec::new());
    };
    let settings_file = Path::new(SETTINGS_FILE);
    let flow = here()?.flow(settings_file, name).map_err(|problem| {
        let fix = "`whenever` names a file of `if` steps in tests-specs/; correct the name or create the file";
        LoadError::bad_file(settings_file, problem, fix)
    })?;
    Ok(read_whenever(&flow)?)
}

pub fn is_named_like_a_test(path: &Path) -> bool {
    has_extension(path, TEXT_EXTENSIONS)
}

fn here() -> Result<Project, LoadError> {
    let here = Path::new(".");
    Project::at(here).map_err(|error| LoadError::unreadable(here, &error))
}

/// What the project says about its product, for the model to read.
pub fn product_description() -> Option<String> {
    Project::at(Path::new(".")).ok()?.product_description()
}

struct Project {
    root: PathBuf,
    /// Each folder is listed once, however many tests look for a flow in it.
    listings: RefCell<HashMap<PathBuf, flows::Listing>>,
    /// The files whose encoding was guessed, with the guess.
    guessed: RefCell<BTreeMap<PathBuf, &'static str>>,
}

impl Project {
    fn at(folder: &Path) -> io::Result<Self> {
        Ok(Self {
            root: std::path::absolute(folder)?,
            listings: RefCell::default(),
            guessed: RefCell::default(),
        })
    }

    fn product_description(&self) -> Option<String> {
        ["", TESTS_FOLDER, "fixtures"].iter().find_map(|folder| {
            let text = decode(&fs::read(self.root.join(folder).join(PRODUCT_FILE)).ok()?);
            (!text.trim().is_empty()).then_some(text)
        })
    }

    fn load(&self, paths: &[PathBuf]) -> Result<Vec<Test>, LoadError> {
        let mut errors = Vec::new();
        let places = places(paths);
        // Each file, and whether it was named rather than found.
        let mut files: BTreeMap<PathBuf, bool> = BTreeMap::new();
        let (whole, rows) = self.without_row_numbers(&places);
        for place in whole.iter().chain(rows.keys()).cloned() {
            match fs::metadata(self.root.join(&place)) {
                Ok(metadata) if metadata.is_dir() => self.search(&place, &mut files, &mut errors),
                Ok(_) => drop(files.insert(place, true)),
                Err(error) if paths.is_empty() && error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => errors.push(LoadError::unreadable(&place, &error)),
            }
        }

        let mut tests = Vec::new();
        for (file, &is_named) in &files {
            match self.test(file, is_named) {
                Ok(test) => tests.extend(test),
                Err(error) => errors.push(error),
            }
        }
        errors.extend(self.unread_documents(&files, &tests));
        errors.extend(shared_recordings(&tests));
        let mut tests: Vec<Test> = tests.into_iter().flat_map(Test::into_rows).collect();
        for (file, numbers) in rows
            .iter()
            .filter(|(file, _)| !whole.iter().any(|place| file.starts_with(place)))
        {
            errors.extend(keep_rows(&mut tests, file, numbers));
        }

        // A faulty flow is met once by each test that uses it.
        let mut seen = std::collections::HashSet::new();
        errors.retain(|error| seen.insert(error.to_string()));
        match errors.len() {
            0 if tests.is_empty() => {
                let places: Vec<String> = places.iter().map(|place| shown(place)).collect();
                Err(LoadError::NoTests {
                    places: places.join(", "),
                    passed_over: self.warnings(paths, &tests),
                })
            }
            0 => Ok(tests),
            1 => Err(errors.remove(0)),
            _ => Err(LoadError::Several(errors)),
        }
    }

    /// The places that are wanted whole, and by file the examples that are named as `FILE#2`.
    fn without_row_numbers(
        &self,
        places: &[PathBuf],
    ) -> (Vec<PathBuf>, BTreeMap<PathBuf, Vec<usize>>) {
        let (mut whole, mut rows) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for place in places.iter().map(|place| self.relative(place)) {
            match place.to_str().map(file_and_row) {
                Some((file, Some(row))) if has_extension(Path::new(file), TEXT_EXTENSIONS) => {
                    rows.entry(file.into()).or_default().push(row)
                }
                _ => whole.push(place),
            }
        }
        (whole, rows)
    }

    fn search(
        &self,
        folder: &Path,
        files: &mut BTreeMap<PathBuf, bool>,
        errors: &mut Vec<LoadError>,
    ) {
        let walk = WalkDir::new(self.root.join(folder))
            .follow_links(true)
            .into_iter();
        // The summary of a red run quotes enough of a test to pass for one.
        let is_a_run = |entry: &DirEntry| entry.file_type().is_dir() && has_our_log(entry.path());
        let is_searched = |entry: &DirEntry| {
            entry.depth() == 0 || !(is_clutter(entry.file_name()) || is_a_run(entry))
        };
        for entry in walk.filter_entry(is_searched) {
            match entry {
                Ok(entry) => {
                    let is_document = has_extension(entry.path(), TEXT_EXTENSIONS)
                        || has_extension(entry.path(), WORD_PROCESSOR_EXTENSIONS);
                    if entry.file_type().is_file() && is_document {
                        files.entry(self.relative(entry.path())).or_insert(false);
                    }
                }
                // A loop of links has no I/O error, and leads to nothing new.
                Err(error) => {
                    let path = self.relative(error.path().unwrap_or(folder));
                    if let Some(cause) = error
                        .io_error()
                        .filter(|_| !path.file_name().is_some_and(is_clutter))
                    {
                        errors.push(LoadError::unreadable(&path, cause));
                    }
                }
            }
        }
    }

    fn test(&self, file: &Path, is_named: bool) -> Result<Option<Test>, LoadError> {
        if has_extension(file, WORD_PROCESSOR_EXTENSIONS) {
            return if is_named {
                Err(not_plain_text(file))
            } else {
                Ok(None)
            };
        }
        if !has_extension(file, TEXT_EXTENSIONS) {
            return Err(LoadError::bad_file(
                file,
                "this is not a test",
                "name a .md, .markdown or .txt file, or a folder of them",
            ));
        }
        let document = self
            .document(file)
            .map_err(|error| LoadError::unreadable(file, &error))?;
        if document.text.starts_with("{\\rtf") || document.text.starts_with("PK\u{3}\u{4}") {
            return Err(not_plain_text(file));
        }
        // These two describe things, under headings that may well be `Instructions` or `Rules`.
        let is_description = file
            .file_stem()
            .is_some_and(|stem| stem.eq_ignore_ascii_case("readme"))
            || file.file_name().is_some_and(|name| name == PRODUCT_FILE);
        match read_test(&document, &|name| self.flow(file, name)) {
            Ok(None) if is_named => Err(LoadError::bad_file(
                file,
                "this is not a test: it has no `Entry URL:`, `Instructions:` or `Validations:`",
                "add them; a shared flow runs as the `Before:` or `After:` of a test",
            )),
            Err(_)
                if is_description
                    && !is_named
                    && !document.text.to_lowercase().contains("entry url") =>
            {
                Ok(None)
            }
            test => Ok(test?),
        }
    }

    fn document(&self, file: &Path) -> io::Result<Document> {
        let bytes = leading_bytes(&self.root.join(file))?;
        let guess = guessed_encoding(&bytes).map(|encoding| (file.to_owned(), encoding));
        self.guessed.borrow_mut().extend(guess);
        Ok(Document {
            file: file.to_owned(),
            text: decode(&bytes),
        })
    }

    /// One spelling for each path: relative to the root where it is below it, without `.` and `..`.
    fn relative(&self, path: &Path) -> PathBuf {
        let mut whole = PathBuf::new();
        for component in self.root.join(path).components() {
            match component {
                Component::ParentDir => drop(whole.pop()),
                _ => whole.push(component),
            }
        }
        if let Ok(below) = whole.strip_prefix(&self.root) {
            return below.to_owned();
        }
        if let (Ok(real), Ok(root)) = (whole.canonicalize(), self.root.canonicalize())
            && let Ok(below) = real.strip_prefix(root)
        {
            return below.to_owned();
        }
        let shared = self
            .root
            .components()
            .zip(whole.components())
            .take_while(|(a, b)| a == b)
            .count();
        if shared == 0 {
            return whole;
        }
        let up = self
            .root
            .components()
            .skip(shared)
            .map(|_| Component::ParentDir);
        up.chain(whole.components().skip(shared)).collect()
    }
}

/// Enough to be over the limit in any encoding, without reading all of a large upload.
fn leading_bytes(file: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)?
        .take(SIZE_LIMIT as u64 * 5)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn keep_rows(tests: &mut Vec<Test>, file: &Path, numbers: &[usize]) -> Option<LoadError> {
    let count = tests
        .iter()
        .filter(|test| test.file == file && test.row.is_some())
        .count();
    let is_loaded = tests.iter().any(|test| test.file == file);
    tests.retain(|test| {
        test.file != file
            || test
                .row
                .as_ref()
                .is_some_and(|row| numbers.contains(&row.number))
    });
    let missing = numbers
        .iter()
        .find(|number| is_loaded && !(1..=count).contains(*number))?;
    Some(LoadError::bad_file(
        file,
        format!("it has no example {missing}"),
        "name the file alone to run all of it",
    ))
}

fn places(paths: &[PathBuf]) -> Vec<PathBuf> {
    match paths {
        [] => vec![TESTS_FOLDER.into()],
        paths => paths.to_vec(),
    }
}

/// Hidden files, Word's lock files, and what archives and package managers leave.
fn is_clutter(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX" || name == "node_modules"
}

fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    file.extension().is_some_and(|found| {
        extensions
            .iter()
            .any(|wanted| found.eq_ignore_ascii_case(wanted))
    })
}

fn not_plain_text(file: &Path) -> LoadError {
    LoadError::bad_file(
        file,
        "this is a word processor's file, and tests are plain text",
        "use Save As and choose Plain Text (.txt); if it is no test, move it out of this folder",
    )
}

/// Letter case is ignored, since it is on Windows and macOS.
fn shared_recordings(tests: &[Test]) -> Vec<LoadError> {
    let mut owners = HashMap::new();
    let clash = |test: &Test| {
        let recording = recording_path(test);
        let other = owners.insert(
            recording.to_string_lossy().to_lowercase(),
            test.file.clone(),
        )?;
        let problem = format!(
            "this test and {} would share the recording {}",
            shown(&other),
            shown(&recording)
        );
        Some(LoadError::bad_file(
            &test.file,
            problem,
            "rename one of them",
        ))
    };
    tests.iter().filter_map(clash).collect()
}

#[cfg(test)]
mod tests;
