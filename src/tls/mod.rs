//! TLS settings shared by every client and listener.

mod authority;
mod household;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::ResolvesServerCert;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls_platform_verifier::ConfigVerifierExt;

pub use self::household::{authority_file, household};

#[expect(
    deprecated,
    reason = "the post-quantum alternative would add minutes of C to each cold build"
)]
pub fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// Chooses the cryptography of libraries that use rustls. Call it before any client is built.
pub fn install() {
    // The only failure is that it has been chosen already.
    let _ = provider().install_default();
}

/// A client that trusts the system's certificate store, or `SSL_CERT_FILE` if that is set.
pub fn client() -> Result<Arc<rustls::ClientConfig>> {
    install();
    let config = rustls::ClientConfig::with_platform_verifier()
        .context("cannot read the system's certificate store")?;
    Ok(Arc::new(config))
}

/// A listener's settings from PEM files.
pub fn server(certificate: &Path, key: &Path) -> Result<Arc<rustls::ServerConfig>> {
    listener(Arc::new(SingleCertAndKey::from(certified(certificate, key)?)))
}

fn listener(certificate: Arc<dyn ResolvesServerCert>) -> Result<Arc<rustls::ServerConfig>> {
    let config = rustls::ServerConfig::builder_with_provider(provider().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_cert_resolver(certificate);
    Ok(Arc::new(config))
}

fn certified(certificate: &Path, key: &Path) -> Result<Arc<CertifiedKey>> {
    let chain = CertificateDer::pem_file_iter(certificate)
        .and_then(Iterator::collect)
        .with_context(|| format!("cannot read the certificate {}", certificate.display()))?;
    let private = PrivateKeyDer::from_pem_file(key)
        .with_context(|| format!("cannot read the private key {}", key.display()))?;
    let certified = CertifiedKey::from_der(chain, private, &provider())
        .with_context(|| format!("{} does not go with {}", key.display(), certificate.display()))?;
    Ok(Arc::new(certified))
}
