//! The notice by which a running `serve` offers its sink to other commands of the same project.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use url::Url;

use super::MailError;
use crate::config::{MailSettings, Settings};

const FILE: &str = ".serve.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Notice {
    /// With the token as its password, if there is one.
    pub url: String,
    pub smtp_port: u16,
    #[serde(default)]
    pub api_port: Option<u16>,
    /// How to point an app at the sink.
    pub advice: String,
}

/// The notice counts only while this holds its lock, which the system frees however the server ends.
pub struct Posted {
    path: PathBuf,
    _lock: File,
}

impl Notice {
    pub fn post(&self, folder: &Path) -> Result<Posted, MailError> {
        let path = folder.join(FILE);
        let write = || -> io::Result<File> {
            fs::create_dir_all(folder)?;
            let _ = fs::remove_file(&path);
            let mut options = OpenOptions::new();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let mut file = options
                .read(true)
                .write(true)
                .create_new(true)
                .open(&path)?;
            file.write_all(&serde_json::to_vec(self)?)?;
            // Shared, because Windows lets nobody read a file under an exclusive lock.
            // On a drive without locks the notice never counts, and the server works on.
            let _ = file.lock_shared();
            Ok(file)
        };
        let lock = write().map_err(MailError::at(&path))?;
        Ok(Posted { path, _lock: lock })
    }

    pub fn find(folder: &Path) -> Option<Self> {
        let file = File::open(folder.join(FILE)).ok()?;
        matches!(file.try_lock(), Err(TryLockError::WouldBlock))
            .then(|| serde_json::from_reader(&file).ok())?
    }

    /// A run that names a port of its own wants a sink of its own.
    pub fn suits(&self, settings: &MailSettings) -> bool {
        [self.smtp_port, Settings::default().mail.smtp_port].contains(&settings.smtp_port)
    }
}

impl Drop for Posted {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// The address of the `serve` that receives this folder's mail now, without its token.
pub fn running_server(folder: &Path) -> Option<String> {
    let url = Url::parse(&Notice::find(folder)?.url).ok()?;
    Some(url.origin().ascii_serialization())
}

/// The SMTP port of that `serve`, if these settings would share it.
pub fn shared_smtp_port(folder: &Path, settings: &MailSettings) -> Option<u16> {
    let notice = Notice::find(folder).filter(|notice| notice.suits(settings))?;
    Some(notice.smtp_port)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mail::MailService;
    use crate::mail::testing::{open_service, send, settings, subjects};

    #[test]
    fn a_notice_left_by_a_killed_server_does_not_count() {
        let folder = tempfile::tempdir().unwrap();
        let notice = Notice {
            url: "http://proofwalk:secret@127.0.0.1:4100/".into(),
            smtp_port: 4125,
            api_port: None,
            advice: String::new(),
        };
        let posted = notice.post(folder.path()).unwrap();
        let found = running_server(folder.path());
        assert_eq!(found.as_deref(), Some("http://127.0.0.1:4100"));

        let left_behind = fs::read(&posted.path).unwrap();
        drop(posted);
        fs::write(folder.path().join(FILE), left_behind).unwrap();
        assert_eq!(running_server(folder.path()), None);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_second_service_shares_the_sink_and_leaves_one_copy() {
        let (server, smtp_port, project) = open_service().await;
        let folder = project.path().join("mailboxes");
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, server.routes()).into_future());
        let _posted = server.offer(&url.parse().unwrap(), &folder).unwrap();

        let same_port = MailSettings {
            smtp_port,
            ..settings()
        };
        let guest = MailService::open(&same_port, &folder).await.unwrap();
        let inbox = guest.inbox("shopper", None);
        let advice = format!("its port to {smtp_port}");
        let silence = inbox.explain_silence();
        assert!(
            silence.contains(&advice) && silence.contains("Nothing has connected"),
            "{silence}"
        );
        server.sorter.note_trouble("a “sample” refusal");
        send(smtp_port, inbox.address(), "Welcome").await;
        inbox.refresh().await.unwrap();
        assert!(inbox.explain_silence().contains("a “sample” refusal"));
        assert_eq!(subjects(&inbox), ["Welcome"]);
        drop(inbox);
        let mailboxes = server.archive().mailboxes().unwrap();
        let kept: Vec<_> = mailboxes.iter().map(|it| (&*it.name, it.mails)).collect();
        assert_eq!(kept, [("shopper", 1)]);

        let apart = MailService::open(&settings(), &folder).await.unwrap();
        assert!(
            apart
                .smtp_address()
                .is_some_and(|own| own.port() != smtp_port)
        );
    }
}
