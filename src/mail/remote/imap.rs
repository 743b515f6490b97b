//! Fetches new mail from an IMAP folder. It only reads: nothing is marked, moved or deleted.

use std::sync::Arc;

use async_imap::Client;
use async_imap::error::Error as ImapError;
use async_imap::imap_proto::{AttributeValue, Response, Status};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_rustls::rustls::{ClientConfig, crypto};
use tokio_util::either::Either;
use url::Url;

use super::is_loopback;
use crate::basics::percent_decoded;
use crate::mail::folder;
use crate::mail::message::{self, Envelope, MAX_MAIL_BYTES};
use crate::mail::sorter::Sorter;

pub const PASSWORD_VARIABLE: &str = "PROOFWALK_IMAP_PASSWORD";
/// Where delivering servers note the envelope recipient.
const DELIVERY_HEADERS: [&str; 3] = ["Delivered-To", "X-Original-To", "Envelope-To"];

type Session = async_imap::Session<Either<TcpStream, TlsStream<TcpStream>>>;

pub enum Security {
    /// Only on loopback.
    Plain,
    StartTls(Arc<ClientConfig>),
    Tls(Arc<ClientConfig>),
}

pub struct Account {
    host: String,
    port: u16,
    pub security: Security,
    user: String,
    password: String,
    folder: String,
}

impl Account {
    pub fn new(url: &Url, password: Option<String>) -> Result<Self, String> {
        let host = url.host_str().filter(|_| !url.username().is_empty());
        let host = host
            .ok_or("its address needs a user, as in imaps://qa@example.test@imap.example.test")?;
        if url.password().is_some() {
            return Err(format!(
                "take the password out of its address, and put it in {PASSWORD_VARIABLE}"
            ));
        }
        let password = password.filter(|password| !password.is_empty());
        let password =
            password.ok_or_else(|| format!("set {PASSWORD_VARIABLE} to the mailbox's password"))?;
        let (security, usual_port) = match url.scheme() {
            "imaps" => (Security::Tls(system_trust()?), 993),
            _ if is_loopback(url) => (Security::Plain, 143),
            _ => (Security::StartTls(system_trust()?), 143),
        };
        let folder = percent_decoded(url.path().trim_matches('/'));
        Ok(Self {
            host: host.trim_matches(['[', ']']).to_owned(),
            port: url.port().unwrap_or(usual_port),
            security,
            user: percent_decoded(url.username()),
            password: password.trim_end_matches(['\r', '\n']).to_owned(),
            folder: if folder.is_empty() {
                "INBOX".to_owned()
            } else {
                folder
            },
        })
    }

    async fn log_in(&self) -> Result<Session, String> {
        let tcp = TcpStream::connect((self.host.as_str(), self.port)).await;
        let tcp =
            tcp.map_err(|cause| format!("{cause}. Check that it is running, and --mail-server"))?;
        let _ = tcp.set_nodelay(true);
        let stream = match &self.security {
            Security::Plain => Either::Left(tcp),
            Security::Tls(trust) => Either::Right(self.secure(tcp, trust).await?),
            Security::StartTls(trust) => {
                let mut plain = Client::new(tcp);
                plain
                    .read_response()
                    .await
                    .map_err(|cause| cause.to_string())?;
                let asked = plain.run_command_and_check_ok("STARTTLS", None).await;
                asked.map_err(|_| "it refused STARTTLS, and the password is not sent without it. Try imaps://")?;
                Either::Right(self.secure(plain.into_inner(), trust).await?)
            }
        };
        let mut client = Client::new(stream);
        if !matches!(self.security, Security::StartTls(_)) {
            client
                .read_response()
                .await
                .map_err(|cause| cause.to_string())?;
        }
        client
            .login(&self.user, &self.password)
            .await
            .map_err(|(cause, _)| match cause {
                ImapError::Io(_) | ImapError::ConnectionLost => {
                    "the connection was lost during the login".to_owned()
                }
                // Other errors may quote the command, and so the password.
                _ => format!(
                    "it refused the login of {}. Check {PASSWORD_VARIABLE}. Gmail needs an app password, and Exchange Online takes no password at all",
                    self.user
                ),
            })
    }

    async fn secure(
        &self,
        tcp: TcpStream,
        trust: &Arc<ClientConfig>,
    ) -> Result<TlsStream<TcpStream>, String> {
        let name = ServerName::try_from(self.host.clone()).map_err(|cause| cause.to_string())?;
        let secured = TlsConnector::from(trust.clone()).connect(name, tcp).await;
        secured.map_err(|cause| format!("TLS failed: {cause}"))
    }
}

fn system_trust() -> Result<Arc<ClientConfig>, String> {
    ClientConfig::builder_with_provider(crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .and_then(BuilderVerifierExt::with_platform_verifier)
        .map(|builder| Arc::new(builder.with_no_client_auth()))
        .map_err(|cause| format!("the system's certificates cannot be loaded: {cause}"))
}

/// The first mail that is not yet sorted. Its number means something only under this validity.
struct Progress {
    validity: u32,
    next: u32,
}

pub struct Reader {
    account: Account,
    /// Out of here while in use, so that a fetch that times out leaves no half-read answer behind.
    session: Option<Session>,
    progress: Option<Progress>,
}

impl Reader {
    pub fn new(account: Account) -> Self {
        Self {
            account,
            session: None,
            progress: None,
        }
    }

    pub async fn fetch(&mut self, sorter: &Sorter) -> Result<(), String> {
        // Servers drop old connections, so a failure on one earns a second try.
        if let Some(session) = self.session.take()
            && self.fetch_on(session, sorter).await.is_ok()
        {
            return Ok(());
        }
        let session = self.account.log_in().await?;
        self.fetch_on(session, sorter).await
    }

    async fn fetch_on(&mut self, mut session: Session, sorter: &Sorter) -> Result<(), String> {
        let name = &self.account.folder;
        let state = session
            .examine(name)
            .await
            .map_err(|cause| format!("its folder {name:?} does not open: {cause}"))?;
        let (validity, end) = state
            .uid_validity
            .zip(state.uid_next)
            .ok_or("it did not say where the folder's mail ends")?;
        let progress = self.progress.get_or_insert(Progress {
            validity,
            next: end,
        });
        if progress.validity != validity {
            return Err(format!(
                "its folder {name:?} was replaced during the run. Run the tests again"
            ));
        }
        if progress.next < end {
            let range = format!("{}:{}", progress.next, end - 1);
            for head in download(&mut session, &range, "HEADER").await? {
                sort(&mut session, &head, sorter).await?;
                progress.next = head.uid.saturating_add(1);
            }
            progress.next = end;
        }
        self.session = Some(session);
        Ok(())
    }
}

struct Download {
    uid: u32,
    mail_size: usize,
    bytes: Vec<u8>,
}

async fn sort(session: &mut Session, head: &Download, sorter: &Sorter) -> Result<(), String> {
    let envelope = envelope_of(&head.bytes);
    if !sorter.awaits(&envelope.to) {
        sorter.note_mail(&envelope.to);
    } else if head.mail_size > MAX_MAIL_BYTES {
        sorter.note_missed(
            &envelope.to,
            &format!("a mail was larger than {MAX_MAIL_BYTES} bytes"),
        );
    } else if let Some(whole) = download(session, &head.uid.to_string(), "").await?.pop() {
        // The sorter itself tells the inboxes of a failure.
        let _ = sorter.deliver(folder::new_id(), &envelope, whole.bytes);
    } else {
        sorter.note_missed(
            &envelope.to,
            "a mail was deleted from the server before it was read",
        );
    }
    Ok(())
}

/// Oldest first. The library's own fetch ignores the final status, so a refusal would look like no mail.
async fn download(
    session: &mut Session,
    uids: &str,
    section: &str,
) -> Result<Vec<Download>, String> {
    let command = format!("UID FETCH {uids} (UID RFC822.SIZE BODY.PEEK[{section}])");
    let request = session
        .run_command(command)
        .await
        .map_err(|cause| cause.to_string())?;
    let mut downloads = Vec::new();
    loop {
        let response = session
            .read_response()
            .await
            .map_err(|cause| cause.to_string())?;
        match response.ok_or("the connection was lost")?.parsed() {
            Response::Fetch(_, attributes) => downloads.extend(downloaded(attributes)),
            Response::Done {
                tag,
                status: Status::Ok,
                ..
            } if *tag == request => break,
            Response::Done { .. } => return Err("it refused to hand over a mail".to_owned()),
            _ => {}
        }
    }
    downloads.sort_by_key(|download| download.uid);
    Ok(downloads)
}

fn downloaded(attributes: &[AttributeValue<'_>]) -> Option<Download> {
    let (mut uid, mut mail_size, mut bytes) = (None, 0, None);
    for attribute in attributes {
        match attribute {
            AttributeValue::Uid(number) => uid = Some(*number),
            AttributeValue::Rfc822Size(size) => mail_size = *size as usize,
            AttributeValue::BodySection { data, .. } => bytes = data.as_deref().map(<[u8]>::to_vec),
            _ => {}
        }
    }
    Some(Download {
        uid: uid?,
        mail_size,
        bytes: bytes?,
    })
}

/// IMAP has no envelope, and some providers strip the plus part from their own header, so all count.
fn envelope_of(headers: &[u8]) -> Envelope {
    let message = message::parse(headers);
    let delivered = message.headers_raw().filter(|(name, _)| {
        DELIVERY_HEADERS
            .iter()
            .any(|known| name.eq_ignore_ascii_case(known))
    });
    let delivered =
        delivered.map(|(_, address)| address.trim().trim_matches(['<', '>']).to_owned());
    let named = [message.to(), message.cc(), message.bcc()]
        .into_iter()
        .flat_map(message::contacts);
    Envelope {
        from: message::sender(&message, &Envelope::default()).address,
        to: delivered
            .chain(named.map(|contact| contact.address))
            .collect(),
    }
}
