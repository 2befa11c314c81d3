//! Secures a connection to the server with TLS.

use std::sync::{Arc, LazyLock};

use guildhall_env::Socket;
use guildhall_model::{Error, Result};
use rustls::{
    ClientConfig, ConfigBuilder, RootCertStore, WantsVerifier,
    crypto::aws_lc_rs::default_provider,
    pki_types::{CertificateDer, ServerName, pem::PemObject},
};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_rustls::TlsConnector;

static SYSTEM: LazyLock<Result<ClientConfig, rustls::Error>> =
    LazyLock::new(|| Ok(builder().with_platform_verifier()?.with_no_client_auth()));

#[derive(Clone)]
pub struct Tls {
    host: ServerName<'static>,
    /// `None` means that the system's certificate authorities are trusted.
    config: Option<Arc<ClientConfig>>,
}

impl Tls {
    pub fn for_host(host: &str) -> Option<Self> {
        Some(Self { host: host.trim_matches(['[', ']']).to_owned().try_into().ok()?, config: None })
    }

    pub fn trusting(self, pem: &[u8]) -> Result<Self> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).flatten());
        if roots.is_empty() {
            return Err(Error::invalid_argument("there is no PEM certificate in it"));
        }
        let config = builder().with_root_certificates(roots).with_no_client_auth();
        Ok(Self { config: Some(Arc::new(config)), ..self })
    }

    pub async fn secure(&self, socket: Socket, protocol: &str) -> std::io::Result<Socket> {
        let config = self.config.as_deref().map_or_else(|| SYSTEM.as_ref(), Ok);
        let mut config = config.map_err(std::io::Error::other)?.clone();
        config.alpn_protocols = vec![protocol.into()];
        Ok(Box::new(TlsConnector::from(Arc::new(config)).connect(self.host.clone(), socket).await?))
    }
}

fn builder() -> ConfigBuilder<ClientConfig, WantsVerifier> {
    let builder = ClientConfig::builder_with_provider(Arc::new(default_provider()));
    builder.with_safe_default_protocol_versions().expect("the provider has them")
}
