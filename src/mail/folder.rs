//! The stored form of mail: `NAME/ID.eml`, whose first header holds the envelope.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicI64, Ordering};

use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::MailError;
use super::message::Envelope;

const ENVELOPE_HEADER: &str = "X-Proofwalk-Envelope: ";
const ID_TIME: &str = "%Y%m%d-%H%M%S-%6f";
const ID_BYTES: usize = 29;
const MAX_NAME_BYTES: usize = 100;

/// Lower-case letters and digits with no vowels, so that no word appears by chance.
pub fn random_word(length: usize) -> String {
    const ALPHABET: &[u8] = b"bcdfghjkmnpqrstvwxz23456789";
    (0..length)
        .map(|_| char::from(ALPHABET[rand::random_range(0..ALPHABET.len())]))
        .collect()
}

/// `DATE-TIME-MICROSECONDS-RANDOM` in UTC. Each is greater than the last one of this process.
pub fn new_id() -> String {
    static LATEST: AtomicI64 = AtomicI64::new(0);
    let now = Timestamp::now();
    LATEST.fetch_max(now.as_microsecond(), Ordering::Relaxed);
    let unique = Timestamp::from_microsecond(LATEST.fetch_add(1, Ordering::Relaxed));
    id_at(unique.unwrap_or(now))
}

pub fn id_at(time: Timestamp) -> String {
    format!("{}-{}", time.strftime(ID_TIME), random_word(6))
}

/// Only files with such a name are ever read or deleted.
pub fn is_id(text: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.len() == ID_BYTES
        && bytes.iter().enumerate().all(|(place, byte)| match place {
            8 | 15 | 22 => *byte == b'-',
            ..22 => byte.is_ascii_digit(),
            _ => byte.is_ascii_alphanumeric(),
        })
}

pub fn time_of(id: &str) -> Option<Timestamp> {
    let (time, _random) = id.rsplit_once('-')?;
    let time = jiff::civil::DateTime::strptime(ID_TIME, time).ok()?;
    jiff::tz::Offset::UTC.to_timestamp(time).ok()
}

/// A stored file's envelope, and the mail as it was sent.
pub fn split(file: &[u8]) -> (Envelope, &[u8]) {
    let parts = file
        .strip_prefix(ENVELOPE_HEADER.as_bytes())
        .and_then(|rest| {
            let (envelope, raw) = rest.split_at(rest.iter().position(|byte| *byte == b'\n')? + 1);
            Some((serde_json::from_slice(envelope).ok()?, raw))
        });
    parts.unwrap_or((Envelope::default(), file))
}

/// One harmless path component on every system. Applying it twice changes nothing more.
pub fn safe_name(name: &str) -> String {
    let name = name.trim().to_lowercase();
    let is_safe = |c: char| c.is_alphanumeric() || "@+-_.".contains(c);
    let mut safe: String = name
        .chars()
        .map(|c| if is_safe(c) { c } else { '_' })
        .collect();
    safe.truncate(safe.floor_char_boundary(MAX_NAME_BYTES));
    let mut safe = safe.trim_matches('.').to_owned();
    if is_windows_device(&safe) {
        safe.insert(0, '_');
    }
    if safe == name && !safe.is_empty() {
        return safe;
    }
    // The digest keeps apart names that differ only in what was replaced or cut.
    let digest = hex::encode(&Sha256::digest(&name)[..4]);
    safe.truncate(safe.floor_char_boundary(MAX_NAME_BYTES - digest.len() - 1));
    format!("{safe}-{digest}")
}

/// Whether `safe_name` may have replaced or cut something.
pub fn ends_in_digest(safe: &str) -> bool {
    (safe.rsplit_once('-')).is_some_and(|(_, end)| end.len() == 8 && hex::decode(end).is_ok())
}

fn is_windows_device(name: &str) -> bool {
    matches!(
        name.split('.').next().unwrap_or_default().as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}

pub fn path_of(root: &Path, mailbox: &str, id: &str) -> PathBuf {
    root.join(mailbox).join(format!("{id}.eml"))
}

/// Stores a copy in each mailbox, or in none, so that a sender's retry makes no double.
pub fn store(
    root: &Path,
    mailboxes: &[String],
    id: &str,
    envelope: &Envelope,
    raw: &[u8],
) -> Result<(), MailError> {
    let envelope = serde_json::to_string(envelope).expect("strings serialise");
    let header = format!("{ENVELOPE_HEADER}{envelope}\r\n");
    for (done, mailbox) in mailboxes.iter().enumerate() {
        if let Err(cause) = write_whole(&path_of(root, mailbox, id), &header, raw) {
            for mailbox in &mailboxes[..done] {
                let _ = fs::remove_file(path_of(root, mailbox, id));
            }
            return Err(MailError::at(&root.join(mailbox))(cause));
        }
    }
    Ok(())
}

fn write_whole(path: &Path, header: &str, raw: &[u8]) -> io::Result<()> {
    let draft = path.with_extension(format!("{}.part", std::process::id()));
    let mut file = fs::File::create(&draft).or_else(|_| {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::File::create(&draft)
    })?;
    let written = file
        .write_all(header.as_bytes())
        .and_then(|()| file.write_all(raw));
    drop(file);
    written
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| {
            let _ = fs::remove_file(&draft);
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn ordinary_names_stay_readable_and_odd_ones_stay_apart() {
        assert_eq!(safe_name("Shopper"), "shopper");
        assert_eq!(safe_name("Zoë+1@example.test"), "zoë+1@example.test");
        assert_ne!(safe_name("a/b"), safe_name("a:b"));
        assert!(safe_name("NUL.txt").starts_with("_nul.txt-"));
    }

    proptest! {
        #![proptest_config(crate::mail::testing::seeded())]
        #[test]
        fn a_safe_name_is_one_plain_component(name in r"[./\\a:]{0,6}|\PC{0,150}") {
            let safe = safe_name(&name);
            let parts: Vec<_> = Path::new(&safe).components().collect();
            prop_assert!(matches!(parts[..], [std::path::Component::Normal(_)]));
            prop_assert!(safe.len() <= MAX_NAME_BYTES && !safe.starts_with('.'));
            prop_assert_eq!(safe_name(&safe), safe);
        }
    }
}
