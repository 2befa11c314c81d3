//! Builds TLS settings from PEM files.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use guildhall_env::Env;
use guildhall_metrics::METRICS;
use parking_lot::RwLock;
use rustls::{
    ClientConfig, RootCertStore, ServerConfig,
    crypto::aws_lc_rs::default_provider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};

const RELOAD_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Args)]
#[command(next_help_heading = "TLS")]
pub struct TlsOptions {
    /// Serve both listeners over TLS with this PEM chain, which is read again when it changes
    #[arg(long, value_name = "FILE")]
    tls_cert: Option<PathBuf>,
    /// That certificate's private key
    #[arg(long, value_name = "FILE")]
    tls_key: Option<PathBuf>,
    /// Another chain for the admin listener
    #[arg(long, value_name = "FILE")]
    admin_tls_cert: Option<PathBuf>,
    /// That certificate's private key
    #[arg(long, value_name = "FILE")]
    admin_tls_key: Option<PathBuf>,
}

impl TlsOptions {
    /// Returns the TLS settings of the public listener and of the admin listener, in that order.
    pub fn servers(&self) -> Result<[Option<Arc<ServerConfig>>; 2]> {
        let for_listener = |flag: &str, chain: &Option<PathBuf>, key: &Option<PathBuf>| {
            ensure!(chain.is_some() == key.is_some(), "{flag}-cert and {flag}-key go together");
            let files = chain.as_ref().zip(key.as_ref());
            let config = files.map(|(chain, key)| server(chain, key, &["h2", "http/1.1"]));
            config.transpose().with_context(|| format!("{flag}-cert"))
        };
        let public = for_listener("--tls", &self.tls_cert, &self.tls_key)?;
        let admin = for_listener("--admin-tls", &self.admin_tls_cert, &self.admin_tls_key)?;
        Ok([public.clone(), admin.or(public)])
    }
}

/// Returns client settings that trust only the certificate authorities in this file.
pub fn client(authorities: &Path) -> Result<Arc<ClientConfig>> {
    let mut roots = RootCertStore::empty();
    for certificate in certificates(authorities)? {
        roots.add(certificate).with_context(|| authorities.display().to_string())?;
    }
    let builder = ClientConfig::builder_with_provider(Arc::new(default_provider()));
    Ok(Arc::new(
        builder
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth(),
    ))
}

/// Returns server settings for a certificate chain and its key. While the settings are in use, a
/// task loads the certificate again when it is renewed.
pub fn server(chain: &Path, key: &Path, protocols: &[&str]) -> Result<Arc<ServerConfig>> {
    let identity = Arc::new(CurrentCertificate(RwLock::new(load(chain, key)?)));
    Env::system().spawn(reload_when_changed(Arc::downgrade(&identity), chain.into(), key.into()));
    let mut config = ServerConfig::builder_with_provider(Arc::new(default_provider()))
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_cert_resolver(identity);
    config.alpn_protocols = protocols.iter().map(|name| name.as_bytes().into()).collect();
    Ok(Arc::new(config))
}

#[derive(Debug)]
struct CurrentCertificate(RwLock<Arc<CertifiedKey>>);

impl ResolvesServerCert for CurrentCertificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.0.read().clone())
    }
}

/// Reads the files at intervals, and switches to a new certificate. If the files are half written
/// or do not match each other, the old certificate stays in use.
async fn reload_when_changed(identity: Weak<CurrentCertificate>, chain: PathBuf, key: PathBuf) {
    let mut was_usable = true;
    loop {
        tokio::time::sleep(RELOAD_INTERVAL).await;
        let Some(identity) = identity.upgrade() else { return };
        let loaded = load(&chain, &key);
        match &loaded {
            Ok(new) if new.cert == identity.0.read().cert => {}
            Ok(new) => {
                *identity.0.write() = new.clone();
                tracing::info!(file = %chain.display(), "a new certificate is in use");
            }
            Err(error) => {
                METRICS.certificate_reload_failures_total.inc();
                if was_usable {
                    tracing::warn!(
                        error = format!("{error:#}"),
                        "the old certificate stays in use"
                    );
                }
            }
        }
        was_usable = loaded.is_ok();
    }
}

fn load(chain: &Path, key: &Path) -> Result<Arc<CertifiedKey>> {
    let private = PrivateKeyDer::from_pem_file(key)
        .with_context(|| format!("no private key in {}", key.display()))?;
    let identity = CertifiedKey::from_der(certificates(chain)?, private, &default_provider());
    Ok(Arc::new(identity.with_context(|| format!("{} and {}", chain.display(), key.display()))?))
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let found =
        CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let found = found.with_context(|| path.display().to_string())?;
    ensure!(!found.is_empty(), "{} holds no PEM certificate", path.display());
    Ok(found)
}
