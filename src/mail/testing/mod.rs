//! What the mail tests share: settings, a sample mail and a real sender.

pub mod servers;

use std::sync::Arc;
use std::time::Duration;

use lettre::address::Envelope;
use lettre::{AsyncSmtpTransport, AsyncTransport, Tokio1Executor};
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;
use tokio_rustls::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::{ClientConfig, DigitallySignedStruct, Error, SignatureScheme, crypto};

use super::{Inbox, MailService};
use crate::config::{MailSettings, Settings};

pub const RICH_MAIL: &str = include_str!("sample.eml");
/// Only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(25),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn settings() -> MailSettings {
    MailSettings {
        smtp_port: 0,
        api_port: 0,
        domain: "example.test".into(),
        quiet_time: Duration::ZERO,
        ..Settings::default().mail
    }
}

/// A service whose folder is `mailboxes` in the returned project, and its port.
pub async fn open_service() -> (MailService, u16, TempDir) {
    let project = TempDir::new().unwrap();
    let service = MailService::open(&settings(), &project.path().join("mailboxes"))
        .await
        .unwrap();
    let port = service.smtp_address().unwrap().port();
    (service, port, project)
}

pub async fn send_raw(port: u16, to: &[&str], raw: &str) {
    let to = to.iter().map(|address| address.parse().unwrap()).collect();
    let envelope = Envelope::new("shop@example.test".parse().ok(), to).unwrap();
    let sender = AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous("127.0.0.1").port(port);
    let raw = raw.replace("\r\n", "\n").replace('\n', "\r\n");
    sender
        .build::<Tokio1Executor>()
        .send_raw(&envelope, raw.as_bytes())
        .await
        .unwrap();
}

pub async fn send(port: u16, to: &str, subject: &str) {
    send_raw(
        port,
        &[to],
        &format!("From: shop@example.test\nTo: {to}\nSubject: {subject}\n\nHello"),
    )
    .await;
}

pub fn subjects(inbox: &Inbox) -> Vec<String> {
    inbox
        .mails()
        .iter()
        .map(|mail| mail.subject.clone())
        .collect()
}

/// The files under a project, relative to it.
pub fn files(project: &TempDir) -> Vec<std::path::PathBuf> {
    let entries = walkdir::WalkDir::new(project.path())
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .map(|entry| {
            entry
                .path()
                .strip_prefix(project.path())
                .unwrap()
                .to_owned()
        })
        .collect()
}

/// A client like an app that was told to accept a self-signed certificate.
pub fn trusting_any_certificate() -> Arc<ClientConfig> {
    let builder = ClientConfig::builder_with_provider(crypto::aws_lc_rs::default_provider().into());
    let builder = builder
        .with_safe_default_protocol_versions()
        .unwrap()
        .dangerous();
    Arc::new(
        builder
            .with_custom_certificate_verifier(Arc::new(AnyCertificate))
            .with_no_client_auth(),
    )
}

#[derive(Debug)]
struct AnyCertificate;

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        crypto::aws_lc_rs::default_provider()
            .signature_verification_algorithms
            .supported_schemes()
    }
}
