//! A mailbox's name, its address and its folder, and how each leads to the others.

use std::fs;
use std::path::Path;

use super::{Archive, Mailbox};
use crate::config::MailSettings;
use crate::mail::MailError;
use crate::mail::folder::{self, safe_name};

/// Holds the name as it was typed, where the folder cannot have it.
pub(super) const NAME_FILE: &str = ".name";

/// An email address or a phone number, and not a name that somebody chose.
pub(super) fn is_address(name: &str) -> bool {
    name.contains('@') || name.starts_with('+')
}

impl Archive {
    /// Gives each named mailbox the address `NAME@DOMAIN`, unless a server elsewhere receives the mail.
    pub fn of_project(folder: &Path, settings: &MailSettings) -> Self {
        Self {
            domain: (settings.server.is_none()).then(|| settings.domain.to_lowercase().into()),
            ..Self::open(folder)
        }
    }

    /// Takes a name or an address. Mail that came to its address before it was made moves in.
    pub fn create_mailbox(&self, name: &str) -> Result<Mailbox, MailError> {
        let name = name.trim();
        if !name.contains(char::is_alphanumeric) || name.contains(char::is_control) {
            return Err(MailError::MailboxName(name.to_owned()));
        }
        let kept = if is_address(name) {
            self.folder_for_address(name)
        } else if safe_name(name) == name.to_lowercase() || self.has_folder(&safe_name(name)) {
            safe_name(name)
        } else {
            safe_name(&hyphenated(name))
        };
        let path = self.root.join(&kept);
        if !path.is_dir() {
            fs::create_dir_all(&path).map_err(MailError::at(&path))?;
            if kept != name.to_lowercase() {
                fs::write(path.join(NAME_FILE), name).map_err(MailError::at(&path))?;
            }
            self.take_in_earlier_mail(&kept)?;
        }
        self.mailbox_in(&kept)
    }

    fn take_in_earlier_mail(&self, kept: &str) -> Result<(), MailError> {
        let Some(earlier) = self.address_of(kept).map(|address| safe_name(&address)) else {
            return Ok(());
        };
        for id in self.ids_in(&earlier)? {
            let path = self.path(&earlier, &id);
            fs::rename(&path, self.path(kept, &id)).map_err(MailError::at(&path))?;
        }
        let _ = fs::remove_dir(self.root.join(earlier));
        Ok(())
    }

    pub(super) fn mailbox_in(&self, kept: &str) -> Result<Mailbox, MailError> {
        Ok(Mailbox {
            name: self.name_of(kept),
            address: self.address_of(kept),
            mails: self.ids_in(kept)?.len(),
        })
    }

    /// The folder that a name means. One that exists comes first, whichever release made it.
    pub(in crate::mail) fn folder_named(&self, name: &str) -> String {
        let kept = safe_name(name);
        if kept == name.trim().to_lowercase() && !is_address(name) || self.has_folder(&kept) {
            kept
        } else if is_address(name) {
            self.folder_for_address(name)
        } else {
            let made = safe_name(&hyphenated(name));
            let is_it = |typed: String| typed.to_lowercase() == name.trim().to_lowercase();
            if self.typed_name(&made).is_some_and(is_it) {
                made
            } else {
                kept
            }
        }
    }

    fn typed_name(&self, kept: &str) -> Option<String> {
        fs::read_to_string(self.root.join(kept).join(NAME_FILE)).ok()
    }

    /// Where mail to this address belongs: in the named mailbox that has it, with any `+tag`, or else by itself.
    pub(in crate::mail) fn folder_for_address(&self, address: &str) -> String {
        let address = address.trim().to_lowercase();
        let user = (address.rsplit_once('@'))
            .filter(|(_, domain)| Some(*domain) == self.domain.as_deref())
            .map(|(user, _)| user);
        let names = user.into_iter().flat_map(|user| {
            let untagged = user.split_once('+').map(|(name, _)| name);
            [user].into_iter().chain(untagged)
        });
        let mut named = names.filter(|name| safe_name(name) == *name && !is_address(name));
        (named.find(|name| self.has_folder(name)))
            .map_or_else(|| safe_name(&address), str::to_owned)
    }

    fn has_folder(&self, kept: &str) -> bool {
        self.root.join(kept).is_dir()
    }

    fn address_of(&self, kept: &str) -> Option<String> {
        let domain = self.domain.as_ref().filter(|_| !is_address(kept))?;
        Some(format!("{kept}@{domain}"))
    }

    /// As a person knows it.
    pub(super) fn name_of(&self, kept: &str) -> String {
        let typed = self.typed_name(kept);
        (typed.filter(|name| self.folder_named(name) == kept))
            .or_else(|| self.recipient_of(kept))
            .unwrap_or_else(|| kept.to_owned())
    }

    /// An address that no folder can be called stands whole in the envelope of its mail.
    fn recipient_of(&self, kept: &str) -> Option<String> {
        if !is_address(kept) || !folder::ends_in_digest(kept) {
            return None;
        }
        let mut files = fs::read_dir(self.root.join(kept)).ok()?.flatten();
        let mail = files.find(|file| file.path().extension().is_some_and(|it| it == "eml"))?;
        let (envelope, _) = folder::split(&fs::read(mail.path()).ok()?);
        let recipient = envelope.to.iter().find(|to| safe_name(to) == kept)?;
        Some(recipient.to_lowercase())
    }
}

/// "Sam's inbox" is `sams-inbox`, which can stand in an address and in a test.
fn hyphenated(name: &str) -> String {
    let name = name.replace(['\'', '’'], "");
    let words = name.split(|c: char| !c.is_alphanumeric());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("-")
}
