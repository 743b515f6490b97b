//! The SMTP sink: listens, and runs a session for each connection. It never passes mail on.

mod session;
#[cfg(test)]
mod tests;
mod wire;

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::{JoinHandle, JoinSet};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::PrivatePkcs8KeyDer;
use tokio_rustls::rustls::{ServerConfig, crypto};

use super::MailError;
use super::message::MAX_MAIL_BYTES;
use super::sorter::Sorter;
use crate::basics::lock;
use crate::config::MailSettings;
use session::Session;

const BACKLOG: u32 = 1024;
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub struct Limits {
    pub mail_bytes: usize,
    /// Lines of a mail are bounded only by its size.
    pub command_bytes: usize,
    pub recipients: usize,
    pub connections: usize,
    pub idle: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            mail_bytes: MAX_MAIL_BYTES,
            command_bytes: 16 << 10,
            recipients: 1000,
            connections: 500,
            idle: Duration::from_secs(600),
        }
    }
}

pub struct Sink {
    address: SocketAddr,
    starttls: bool,
    /// Shared with the task, so that dropping the sink frees the port at once.
    listeners: Arc<Mutex<Vec<TcpListener>>>,
    task: JoinHandle<()>,
}

impl Sink {
    pub fn start(
        settings: &MailSettings,
        limits: Limits,
        sorter: Arc<Sorter>,
    ) -> Result<Self, MailError> {
        let tls = settings.starttls.then(self_signed).transpose();
        let tls = tls.map_err(|cause| MailError::Certificate(cause.to_string()))?;
        let (address, listeners) = listen(settings.smtp_bind, settings.smtp_port)?;
        let listeners = Arc::new(Mutex::new(listeners));
        let task = tokio::spawn(accept_all(listeners.clone(), limits, sorter, tls));
        Ok(Self {
            address,
            starttls: settings.starttls,
            listeners,
            task,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// How to point an app at this sink.
    pub fn advice(&self) -> String {
        let (ip, port) = (self.address.ip(), self.address.port());
        let host = if ip.is_unspecified() {
            "this machine".to_owned()
        } else {
            ip.to_string()
        };
        let tls = if self.starttls {
            "no TLS or unverified STARTTLS"
        } else {
            "no TLS"
        };
        let mut advice = format!(
            "Set the app's SMTP host to {host} and its port to {port}, with {tls}; any login works."
        );
        if ip.is_loopback() {
            advice.push_str(
                " An app in a container or on another machine also needs --smtp-bind 0.0.0.0.",
            );
        }
        advice
    }
}

impl Drop for Sink {
    fn drop(&mut self) {
        lock(&self.listeners).clear();
        self.task.abort();
    }
}

fn listen(bind: Option<IpAddr>, port: u16) -> Result<(SocketAddr, Vec<TcpListener>), MailError> {
    let refusal = |address: SocketAddr, cause: io::Error| match cause.kind() {
        ErrorKind::AddrInUse => MailError::PortInUse {
            port: address.port(),
        },
        _ => MailError::Listen { address, cause },
    };
    let wanted = SocketAddr::new(bind.unwrap_or(Ipv4Addr::LOCALHOST.into()), port);
    // Held, so that the system does not offer the same port again.
    let mut half_free = Vec::new();
    loop {
        let first = listen_on(wanted).map_err(|cause| refusal(wanted, cause))?;
        let address = first.local_addr().map_err(|cause| refusal(wanted, cause))?;
        if bind.is_some() {
            return Ok((address, vec![first]));
        }
        // Senders resolve "localhost" to either address, so a stranger on ::1 would get some mail.
        let twin = SocketAddr::new(Ipv6Addr::LOCALHOST.into(), address.port());
        match listen_on(twin) {
            Ok(second) => return Ok((address, vec![first, second])),
            // This machine has no IPv6.
            Err(cause) if cause.kind() != ErrorKind::AddrInUse => {
                return Ok((address, vec![first]));
            }
            Err(_) if port == 0 => half_free.push(first),
            Err(cause) => return Err(refusal(twin, cause)),
        }
    }
}

fn listen_on(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    // On Windows this option would let us take a port that is in use.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

fn self_signed() -> Result<TlsAcceptor, Box<dyn std::error::Error>> {
    let made =
        rcgen::generate_simple_self_signed(["localhost", "127.0.0.1", "::1"].map(String::from))?;
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let config = ServerConfig::builder_with_provider(crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key.into())?;
    Ok(TlsAcceptor::from(Arc::new(config)))
}

async fn accept_all(
    listeners: Arc<Mutex<Vec<TcpListener>>>,
    limits: Limits,
    sorter: Arc<Sorter>,
    tls: Option<TlsAcceptor>,
) {
    let mut sessions = JoinSet::new();
    loop {
        let accepted = poll_fn(|context| {
            let listeners = lock(&listeners);
            let mut polls = listeners
                .iter()
                .map(|listener| listener.poll_accept(context));
            polls.find(Poll::is_ready).unwrap_or(Poll::Pending)
        });
        let mut stream = match accepted.await {
            Ok((stream, _)) => stream,
            Err(cause) => {
                sorter.note_trouble(&format!("the sink could not accept a connection: {cause}"));
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            }
        };
        sorter.note_connection();
        while sessions.try_join_next().is_some() {}
        if sessions.len() < limits.connections {
            sessions.spawn(serve(stream, limits, sorter.clone(), tls.clone()));
        } else {
            let trouble = format!("more than {} connections at once", limits.connections);
            sorter.note_trouble(&trouble);
            let _ = stream
                .write_all(format!("421 4.3.2 Refused: {trouble}\r\n").as_bytes())
                .await;
        }
    }
}

async fn serve(stream: TcpStream, limits: Limits, sorter: Arc<Sorter>, tls: Option<TlsAcceptor>) {
    let _ = stream.set_nodelay(true);
    let plain = Session::new(stream, limits, sorter.clone()).greet(tls.is_some());
    let (Some(stream), Some(tls)) = (plain.run().await, tls) else {
        return;
    };
    match tokio::time::timeout(limits.idle, tls.accept(stream)).await {
        Ok(Ok(secured)) => drop(Session::new(secured, limits, sorter).run().await),
        _ => sorter
            .note_trouble("a sender gave up on STARTTLS; let it accept a self-signed certificate"),
    }
}
