//! The `design/` folder: its ledger of cases and questions, and where each case's file lies.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::rules::{RuleBook, read_rules, usual_rules_file};
use super::{LoadError, cannot, write_atomically};
use crate::spec::decode;

const FORMAT: u32 = 1;
const LEDGER: &str = "design/ledger.json";
const LOCK: &str = "design/.lock";
/// Every case and flow as the model wrote it.
pub const ORIGINALS: &str = "design/originals";

/// Where a case's file lies says how far it has come, so the two can never disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Shelf {
    Approved,
    Draft,
    Rejected,
    /// Replaced, after its rule changed.
    Retired,
}

impl Shelf {
    pub fn folder(self) -> &'static str {
        match self {
            Self::Approved => "tests-specs/designed",
            Self::Draft => "design/drafts",
            Self::Rejected => "design/rejected",
            Self::Retired => "design/retired",
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Approved => "approved",
            Self::Draft => "draft",
            Self::Rejected => "rejected",
            Self::Retired => "retired",
        }
    }

    pub fn is_in_use(self) -> bool {
        matches!(self, Self::Approved | Self::Draft)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    format: u32,
    /// The rules files.
    pub sources: Vec<PathBuf>,
    /// The fingerprint that each rule had when it was last designed.
    pub designed: BTreeMap<String, String>,
    /// Why a rule has no case.
    pub untestable: BTreeMap<String, String>,
    pub cases: Vec<Case>,
    pub questions: Vec<Question>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub id: String,
    pub title: String,
    pub model: String,
    pub citations: Vec<Citation>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Citation {
    pub rule: String,
    pub words: String,
    /// Of the rule, when the case was designed or last approved.
    pub fingerprint: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub id: String,
    pub rule: String,
    pub text: String,
    /// The titles of the cases that wait for the answer.
    pub blocks: Vec<String>,
    pub asked: Timestamp,
    pub closed: Option<Timestamp>,
}

/// Lower-case words joined by dashes: a safe file name whatever the text.
pub fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).take(8).collect();
    let mut slug = words.join("-").to_lowercase();
    slug.truncate(60);
    slug
}

impl Case {
    pub fn file_name(&self) -> String {
        format!("{}.md", slug(&format!("{} {}", self.id, self.title)))
    }

    /// The rules that have changed or gone since.
    pub fn stale_rules(&self, book: &RuleBook) -> Vec<String> {
        let stale = self.citations.iter().filter(|citation| {
            book.get(&citation.rule)
                .is_none_or(|rule| rule.fingerprint() != citation.fingerprint)
        });
        stale.map(|citation| citation.rule.clone()).collect()
    }

    pub fn cites(&self, rule: &str) -> bool {
        let mut citations = self.citations.iter();
        citations.any(|citation| citation.rule.eq_ignore_ascii_case(rule))
    }
}

/// What has been designed for a project.
pub struct Design {
    pub root: PathBuf,
    pub ledger: Ledger,
    lock: Option<File>,
}

impl Design {
    /// For reading. A project without a design has an empty one.
    pub fn read(root: &Path) -> Result<Self, LoadError> {
        let fix = "restore it from version control";
        Ok(Self {
            root: root.to_owned(),
            ledger: read_versioned(&root.join(LEDGER), FORMAT, fix)?.unwrap_or_default(),
            lock: None,
        })
    }

    /// For changing: nothing else can until this is dropped.
    pub fn lock(root: &Path) -> Result<Self, LoadError> {
        let path = root.join(LOCK);
        let lock = fs::create_dir_all(root.join("design"))
            .and_then(|()| File::create(&path))
            .map_err(|error| {
                let problem = format!("it cannot be written: {error}");
                LoadError::bad_file(&path, problem, "check the folder's permissions")
            })?;
        if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
            let problem = "another proofwalk is changing the design";
            return Err(LoadError::bad_file(&path, problem, "wait for it to end"));
        }
        let mut design = Self::read(root)?;
        design.lock = Some(lock);
        Ok(design)
    }

    pub fn save(&mut self) -> io::Result<()> {
        self.ledger.format = FORMAT;
        let json = serde_json::to_string_pretty(&self.ledger)? + "\n";
        write_atomically(self.root.join(LEDGER), json)
    }

    /// The rules as they are now.
    pub fn rules(&self) -> Result<RuleBook, LoadError> {
        let mut sources = self.ledger.sources.clone();
        if sources.is_empty() {
            sources.extend(usual_rules_file(&self.root));
        }
        let mut book = RuleBook::default();
        for source in sources {
            book.extend(read_rules(&self.root.join(source))?);
        }
        Ok(book)
    }

    pub fn path(&self, folder: &str, name: &str) -> PathBuf {
        self.root.join(folder).join(name)
    }

    /// `None` when a person has deleted the file, or moved it elsewhere.
    pub fn shelf(&self, case: &Case) -> Option<Shelf> {
        [
            Shelf::Approved,
            Shelf::Draft,
            Shelf::Rejected,
            Shelf::Retired,
        ]
        .into_iter()
        .find(|shelf| self.path(shelf.folder(), &case.file_name()).is_file())
    }

    pub fn text(&self, folder: &str, name: &str) -> Option<String> {
        Some(decode(&fs::read(self.path(folder, name)).ok()?))
    }

    /// Whether the file on this shelf is no longer what the model wrote.
    pub fn is_edited(&self, shelf: Shelf, name: &str) -> bool {
        shelf != Shelf::Retired && self.text(shelf.folder(), name) != self.text(ORIGINALS, name)
    }

    /// Moves a case's file, and its recording with it.
    pub fn shift(&self, case: &Case, from: &str, to: &str) -> io::Result<()> {
        let name = case.file_name();
        let (source, target) = (self.path(from, &name), self.path(to, &name));
        let folder = self.root.join(to);
        fs::create_dir_all(&folder).map_err(cannot("create", &folder))?;
        for extension in ["md", "steps", "steps.proposed"] {
            let source = source.with_extension(extension);
            match fs::rename(&source, target.with_extension(extension)) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                moved => moved.map_err(cannot("move", &source))?,
            }
        }
        Ok(())
    }

    pub fn open_questions(&self) -> impl Iterator<Item = &Question> {
        let questions = self.ledger.questions.iter();
        questions.filter(|question| question.closed.is_none())
    }
}

impl Drop for Design {
    fn drop(&mut self) {
        if self.lock.is_some() {
            // Neither is missed if it stays. The folder goes only while it is empty.
            let _ = fs::remove_file(self.root.join(LOCK));
            let _ = fs::remove_dir(self.root.join("design"));
        }
    }
}

/// A JSON file with a `format` number; `None` if it is not there.
pub fn read_versioned<T: DeserializeOwned>(
    path: &Path,
    newest: u32,
    fix: &str,
) -> Result<Option<T>, LoadError> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }
    let text = match fs::read(path) {
        Ok(bytes) => decode(&bytes),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(LoadError::unreadable(path, &error)),
    };
    let damaged = |error| LoadError::bad_file(path, format!("it is damaged: {error}"), fix);
    let Header { format } = serde_json::from_str(&text).map_err(damaged)?;
    if format > newest {
        let problem = format!("it has format {format}, and this proofwalk reads up to {newest}");
        return Err(LoadError::bad_file(path, problem, "update proofwalk"));
    }
    serde_json::from_str(&text).map_err(damaged)
}
