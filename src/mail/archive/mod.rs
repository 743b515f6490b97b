//! Browses and tidies the stored mail. Its methods block on the disk.
//!
//! The folder is the only truth, so several processes can share it. File names carry the time of
//! arrival, so a listing opens only the mails on its page.

mod names;
mod search;
mod stored;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, FileType};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use tokio::sync::broadcast;

use super::message::{self, Envelope};
use super::{MailError, folder};
use crate::basics::lock;
use search::Search;
pub use stored::{Attachment, StoredMail, Summary};

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const KEPT_MAILS: usize = 20_000;
/// A subscriber further behind than this is told that it lagged.
const ARRIVALS_BUFFERED: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Mailbox {
    pub name: String,
    /// Where to send its mail, unless the name is that address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    pub mails: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Arrival {
    pub id: String,
    pub mailboxes: Vec<String>,
}

/// Which mails are meant. The default is all of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection<'a> {
    pub mailbox: Option<&'a str>,
    /// Words and filters, such as `to:sam subject:"Your code" -reminder`.
    pub search: &'a str,
}

#[derive(Debug, Serialize)]
pub struct Page {
    /// Before the search is applied.
    pub total: usize,
    pub matching: usize,
    /// Newest first.
    pub mails: Vec<Summary>,
}

/// The mailboxes that hold each id.
type Index = BTreeMap<String, Vec<String>>;

#[derive(Clone)]
pub struct Archive {
    root: Arc<Path>,
    domain: Option<Arc<str>>,
    searches_like_mailpit: bool,
    arrivals: broadcast::Sender<Arrival>,
    /// Spares repeated searches the disk. A stored mail never changes.
    searched: Arc<Mutex<HashMap<String, Summary>>>,
}

impl Archive {
    /// Touches nothing. A missing folder is an empty archive.
    pub fn open(folder: &Path) -> Self {
        Self {
            root: folder.into(),
            domain: None,
            searches_like_mailpit: false,
            arrivals: broadcast::Sender::new(ARRIVALS_BUFFERED),
            searched: Arc::default(),
        }
    }

    /// `to:` then leaves out copies and blind copies.
    pub(super) fn searching_like_mailpit(self) -> Self {
        Self {
            searches_like_mailpit: true,
            ..self
        }
    }

    pub(super) fn fresh_phone_number(&self) -> String {
        super::phone::fresh(&self.root)
    }

    /// The mail that this archive's own service stores from now on.
    pub fn subscribe(&self) -> broadcast::Receiver<Arrival> {
        self.arrivals.subscribe()
    }

    pub(super) fn store(
        &self,
        arrival: Arrival,
        envelope: &Envelope,
        raw: &[u8],
    ) -> Result<(), MailError> {
        folder::store(&self.root, &arrival.mailboxes, &arrival.id, envelope, raw)?;
        // It fails only when nobody listens.
        let _ = self.arrivals.send(arrival);
        Ok(())
    }

    /// Sorted by name.
    pub fn mailboxes(&self) -> Result<Vec<Mailbox>, MailError> {
        let folders = self.mailbox_names()?;
        folders.iter().map(|kept| self.mailbox_in(kept)).collect()
    }

    /// Deletes its mail too. Files that are not stored mail stay, and so then does the folder.
    pub fn delete_mailbox(&self, name: &str) -> Result<(), MailError> {
        self.delete_all(Selection {
            mailbox: Some(name),
            search: "",
        })?;
        let path = self.root.join(self.folder_named(name));
        let _ = fs::remove_file(path.join(names::NAME_FILE));
        match fs::remove_dir(&path) {
            Err(cause) if cause.kind() == ErrorKind::DirectoryNotEmpty => Ok(()),
            removed => unless_gone(removed, &path).map(drop),
        }
    }

    /// At most `limit` mails, after the newest `start`.
    pub fn list(
        &self,
        selection: Selection<'_>,
        start: usize,
        limit: usize,
    ) -> Result<Page, MailError> {
        let mut index = self.index(selection.mailbox)?;
        let total = index.len();
        self.narrow(&mut index, selection)?;
        let mut mails = Vec::new();
        for (id, mailboxes) in index.iter().rev().skip(start).take(limit) {
            mails.extend(self.load(id, mailboxes, |summary, _, _| self.with_names(summary))?);
        }
        Ok(Page {
            total,
            matching: index.len(),
            mails,
        })
    }

    /// The id itself, or for `latest` that of the newest mail.
    pub fn resolve(&self, id: &str) -> Result<String, MailError> {
        let newest = match id {
            "latest" => self.index(None)?.pop_last(),
            _ => None,
        };
        Ok(newest.map_or_else(|| id.to_owned(), |(id, _)| id))
    }

    pub fn read(&self, id: &str) -> Result<StoredMail, MailError> {
        let mail = self.load(id, &self.holders(id)?, |summary, message, raw| {
            StoredMail::new(self.with_names(summary), message, raw)
        })?;
        mail.ok_or_else(|| MailError::NoSuchMail(id.to_owned()))
    }

    /// From every mailbox that has it.
    pub fn delete(&self, id: &str) -> Result<(), MailError> {
        self.remove(id, &self.holders(id)?)
    }

    /// Takes mails that another mailbox holds too out of this one, which goes if it is then empty.
    /// What cannot be removed is left for pruning.
    pub(super) fn drop_copies<'a>(&self, mailbox: &str, ids: impl Iterator<Item = &'a str>) {
        let name = folder::safe_name(mailbox);
        for id in ids {
            let _ = fs::remove_file(self.path(&name, id));
        }
        let _ = fs::remove_dir(self.root.join(name));
    }

    /// Returns how many mails were deleted.
    pub fn delete_all(&self, selection: Selection<'_>) -> Result<usize, MailError> {
        let mut index = self.index(selection.mailbox)?;
        self.narrow(&mut index, selection)?;
        index
            .iter()
            .try_for_each(|(id, mailboxes)| self.remove(id, mailboxes))?;
        Ok(index.len())
    }

    /// Deletes mail that is older than 30 days or beyond the newest 20,000. Returns how many.
    pub fn prune(&self) -> Result<usize, MailError> {
        let oldest_kept = Some(Timestamp::now() - KEPT_FOR);
        let mut pruned = 0;
        for (newer, (id, mailboxes)) in self.index(None)?.iter().rev().enumerate() {
            if newer >= KEPT_MAILS || folder::time_of(id) < oldest_kept {
                self.remove(id, mailboxes)?;
                pruned += 1;
                // Each stray address makes a folder. Only an empty one can be removed.
                for address in mailboxes.iter().filter(|name| names::is_address(name)) {
                    let _ = fs::remove_dir(self.root.join(address));
                }
            }
        }
        Ok(pruned)
    }

    fn with_names(&self, mut summary: Summary) -> Summary {
        for mailbox in &mut summary.mailboxes {
            *mailbox = self.name_of(mailbox);
        }
        summary
    }

    fn mailbox_names(&self) -> Result<Vec<String>, MailError> {
        let mut names = names_in(&self.root, FileType::is_dir)?;
        names.retain(|name| *name == folder::safe_name(name));
        names.sort();
        Ok(names)
    }

    fn ids_in(&self, mailbox: &str) -> Result<Vec<String>, MailError> {
        let files = names_in(&self.root.join(mailbox), FileType::is_file)?;
        let stems = files.iter().filter_map(|file| file.strip_suffix(".eml"));
        Ok(stems
            .filter(|stem| folder::is_id(stem))
            .map(str::to_owned)
            .collect())
    }

    fn index(&self, only: Option<&str>) -> Result<Index, MailError> {
        let mut names = self.mailbox_names()?;
        if let Some(only) = only {
            let wanted = self.folder_named(only);
            names.retain(|name| *name == wanted);
            if names.is_empty() {
                return Err(MailError::NoSuchMailbox(only.to_owned()));
            }
        }
        let mut index = Index::new();
        for name in names {
            for id in self.ids_in(&name)? {
                index.entry(id).or_default().push(name.clone());
            }
        }
        Ok(index)
    }

    fn holders(&self, id: &str) -> Result<Vec<String>, MailError> {
        let mut names = if folder::is_id(id) {
            self.mailbox_names()?
        } else {
            Vec::new()
        };
        names.retain(|name| {
            self.path(name, id)
                .symlink_metadata()
                .is_ok_and(|file| file.is_file())
        });
        if names.is_empty() {
            Err(MailError::NoSuchMail(id.to_owned()))
        } else {
            Ok(names)
        }
    }

    fn narrow(&self, index: &mut Index, selection: Selection<'_>) -> Result<(), MailError> {
        let search = Search::parse(selection.search, self.searches_like_mailpit)?;
        if search.is_empty() {
            return Ok(());
        }
        let mut searched = lock(&self.searched);
        searched.retain(|id, _| index.contains_key(id));
        for (id, mailboxes) in std::mem::take(index) {
            let settled = searched
                .get(&id)
                .and_then(|summary| search.matches(summary, None));
            let matches = match settled {
                Some(matches) => Some(matches),
                None => self.load(&id, &mailboxes, |summary, message, _| {
                    let body = search
                        .reads_bodies()
                        .then(|| stored::readable_text(message));
                    let matches = search.matches(&summary, body.as_deref()) == Some(true);
                    searched.insert(id.clone(), summary);
                    matches
                })?,
            };
            if matches == Some(true) {
                index.insert(id, mailboxes);
            }
        }
        Ok(())
    }

    /// `None` if the mail was deleted meanwhile.
    fn load<T>(
        &self,
        id: &str,
        mailboxes: &[String],
        take: impl FnOnce(Summary, &mail_parser::Message<'_>, &[u8]) -> T,
    ) -> Result<Option<T>, MailError> {
        let path = self.path(&mailboxes[0], id);
        Ok(unless_gone(fs::read(&path), &path)?.map(|file| {
            let (envelope, raw) = folder::split(&file);
            let message = message::parse(raw);
            take(
                Summary::new(id, mailboxes, envelope, &message, raw.len()),
                &message,
                raw,
            )
        }))
    }

    fn remove(&self, id: &str, mailboxes: &[String]) -> Result<(), MailError> {
        let mut paths = mailboxes.iter().map(|mailbox| self.path(mailbox, id));
        paths.try_for_each(|path| unless_gone(fs::remove_file(&path), &path).map(drop))
    }

    fn path(&self, mailbox: &str, id: &str) -> PathBuf {
        folder::path_of(&self.root, mailbox, id)
    }
}

/// Links are left out, since they may lead outside the folder.
fn names_in(path: &Path, is_wanted: fn(&FileType) -> bool) -> Result<Vec<String>, MailError> {
    let mut names = Vec::new();
    for entry in unless_gone(fs::read_dir(path), path)?.into_iter().flatten() {
        let entry = entry.map_err(MailError::at(path))?;
        if entry.file_type().is_ok_and(|kind| is_wanted(&kind)) {
            names.extend(entry.file_name().into_string());
        }
    }
    Ok(names)
}

fn unless_gone<T>(result: io::Result<T>, path: &Path) -> Result<Option<T>, MailError> {
    match result {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(MailError::at(path)),
    }
}
