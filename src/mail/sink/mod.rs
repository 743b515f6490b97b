//! The SMTP sink: runs a session for each connection. It never passes mail on.

mod certificate;
mod session;
#[cfg(test)]
mod tests;
mod wire;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use super::MailError;
use super::listener::{Listener, Service};
use super::message::MAX_MAIL_BYTES;
use super::sorter::Sorter;
use crate::config::MailSettings;
use session::{Security, Session};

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
    plain: Listener,
    /// For senders that begin with TLS.
    implicit_tls: Option<Listener>,
    starttls: bool,
    has_own_certificate: bool,
}

impl Sink {
    pub fn start(
        settings: &MailSettings,
        limits: Limits,
        sorter: Arc<Sorter>,
    ) -> Result<Self, MailError> {
        let has_own_certificate = settings.certificate.is_some() || settings.key.is_some();
        let starttls = settings.starttls || has_own_certificate;
        let tls = (starttls || settings.smtps_port.is_some())
            .then(|| certificate::acceptor(settings))
            .transpose()?;
        let service = |flag| Service {
            flag,
            most_connections: limits.connections,
            busy_answer: |trouble| format!("421 4.3.2 Refused: {trouble}\r\n"),
        };
        let (bind, port) = (settings.smtp_bind, settings.smtp_port);
        let (shared, offered) = (sorter.clone(), tls.clone().filter(|_| starttls));
        let serve = move |stream| serve_plain(stream, limits, shared.clone(), offered.clone());
        let plain = Listener::start(bind, port, service("--smtp-port"), sorter.clone(), serve)?;
        let implicit_tls = settings.smtps_port.zip(tls).map(|(port, tls)| {
            let shared = sorter.clone();
            let serve = move |stream| serve_secured(stream, limits, shared.clone(), tls.clone());
            Listener::start(bind, port, service("--smtps-port"), sorter, serve)
        });
        Ok(Self {
            plain,
            implicit_tls: implicit_tls.transpose()?,
            starttls,
            has_own_certificate,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.plain.address()
    }

    pub fn implicit_tls_port(&self) -> Option<u16> {
        (self.implicit_tls.as_ref()).map(|listener| listener.address().port())
    }

    /// How to point an app at this sink.
    pub fn advice(&self) -> String {
        let (ip, port) = (self.address().ip(), self.address().port());
        let host = if ip.is_unspecified() {
            "this machine".to_owned()
        } else {
            ip.to_string()
        };
        let tls = match (self.starttls, self.has_own_certificate) {
            (false, _) => "no TLS",
            (true, false) => "no TLS or unverified STARTTLS",
            (true, true) => "no TLS or STARTTLS",
        };
        let mut advice = format!(
            "Set the app's SMTP host to {host} and its port to {port}, with {tls}; any login works."
        );
        if let Some(port) = self.implicit_tls_port() {
            advice += &format!(" Port {port} takes implicit TLS.");
        }
        if ip.is_loopback() {
            advice.push_str(
                " An app in a container or on another machine also needs --smtp-bind 0.0.0.0.",
            );
        }
        advice
    }
}

async fn serve_plain(
    stream: TcpStream,
    limits: Limits,
    sorter: Arc<Sorter>,
    tls: Option<TlsAcceptor>,
) {
    let security = match tls {
        Some(_) => Security::Offered,
        None => Security::None,
    };
    let plain = Session::new(stream, security, limits, sorter.clone()).greet();
    if let (Some(stream), Some(tls)) = (plain.run().await, tls)
        && let Some(secured) = secure(stream, limits, &sorter, &tls).await
    {
        let session = Session::new(secured, Security::InUse, limits, sorter);
        session.run().await;
    }
}

async fn serve_secured(stream: TcpStream, limits: Limits, sorter: Arc<Sorter>, tls: TlsAcceptor) {
    if let Some(secured) = secure(stream, limits, &sorter, &tls).await {
        let session = Session::new(secured, Security::InUse, limits, sorter);
        session.greet().run().await;
    }
}

async fn secure(
    stream: TcpStream,
    limits: Limits,
    sorter: &Sorter,
    tls: &TlsAcceptor,
) -> Option<TlsStream<TcpStream>> {
    let secured = tokio::time::timeout(limits.idle, tls.accept(stream)).await;
    let secured = secured.ok().and_then(Result::ok);
    if secured.is_none() {
        sorter.note_trouble(
            "a sender gave up on TLS; let it accept a self-signed certificate, \
             or give the sink one that it trusts with --smtp-cert and --smtp-key",
        );
    }
    secured
}
