//! The certificate that the sink shows: the user's own, or a self-signed one.

use std::path::Path;
use std::sync::Arc;

use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};

use crate::config::MailSettings;
use crate::mail::MailError;

type Identity = (Vec<CertificateDer<'static>>, PrivateKeyDer<'static>);

pub fn acceptor(settings: &MailSettings) -> Result<TlsAcceptor, MailError> {
    let (chain, key) = match (&settings.certificate, &settings.key) {
        // One file may hold both.
        (Some(certificate), key) => read(certificate, key.as_ref().unwrap_or(certificate)),
        (None, Some(_)) => Err("--smtp-key needs --smtp-cert beside it".to_owned()),
        (None, None) => self_signed().map_err(|cause| cause.to_string()),
    }
    .map_err(MailError::Certificate)?;
    let config = ServerConfig::builder_with_provider(crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
        .map_err(|cause| {
            MailError::Certificate(format!(
                "{cause}. Check that --smtp-key is the key of the first certificate in --smtp-cert"
            ))
        })?;
    Ok(TlsAcceptor::from(Arc::new(config)))
}

fn read(certificate: &Path, key: &Path) -> Result<Identity, String> {
    let problem = |path: &Path, wanted: &str, cause| match cause {
        pem::Error::Io(cause) => format!("{} cannot be read: {cause}", path.display()),
        _ => format!("{} holds no {wanted}", path.display()),
    };
    let chain = CertificateDer::pem_file_iter(certificate)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .and_then(|chain| match chain.len() {
            0 => Err(pem::Error::NoItemsFound),
            _ => Ok(chain),
        })
        .map_err(|cause| problem(certificate, "certificate in PEM form", cause))?;
    let wanted = "unencrypted private key in PEM form; name the key's file with --smtp-key";
    let key = PrivateKeyDer::from_pem_file(key).map_err(|cause| problem(key, wanted, cause))?;
    Ok((chain, key))
}

fn self_signed() -> Result<Identity, rcgen::Error> {
    let made =
        rcgen::generate_simple_self_signed(["localhost", "127.0.0.1", "::1"].map(String::from))?;
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    Ok((vec![made.cert.der().clone()], key.into()))
}
