//! The options that several commands share.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use guildhall_client::{Admin, Endpoint, ErrorCode};

use crate::secrets;

pub const DEFAULT_DATA: &str = "guildhall-data";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Switch {
    #[value(alias = "true")]
    On,
    #[value(alias = "false")]
    Off,
}

/// How a tool reaches the admin listener.
#[derive(Args)]
pub struct AdminOptions {
    /// The server's admin listener
    #[arg(long, global = true, value_name = "URL", default_value = "http://127.0.0.1:7701")]
    pub admin_url: String,
    /// For https, trust the authorities in this PEM file in place of the system's
    #[arg(long, global = true, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// The server's data folder, to read the admin key from if GUILDHALL_ADMIN_KEY is not set
    #[arg(long, global = true, value_name = "DIR", default_value = DEFAULT_DATA)]
    data: PathBuf,
}

impl AdminOptions {
    /// Returns a client for the admin API. It first checks the address and the key without retries,
    /// so that a mistake is reported at once. Later calls are retried for a while.
    pub async fn connect(&self) -> Result<Admin> {
        let endpoint = self.endpoint(&self.admin_url).context("--admin-url")?;
        let key = self.key()?;
        endpoint.check_reachable().await.context("is `guildhall serve` running?")?;
        let admin = endpoint.admin(&key);
        match endpoint.patience(Duration::ZERO).admin(&key).games().await {
            Err(error) if error.code == ErrorCode::Unauthenticated => Err(error).context(format!(
                "the key in GUILDHALL_ADMIN_KEY, or else in {}",
                self.data.display()
            )),
            Err(error)
                if error.message.as_ref().is_some_and(|text| text.starts_with("cannot reach")) =>
            {
                Err(error).context("does the server use TLS, so that --admin-url needs https?")
            }
            _ => Ok(admin),
        }
    }

    pub fn endpoint(&self, url: &str) -> Result<Endpoint> {
        let endpoint = Endpoint::new(url)?;
        let Some(pem) = self.authorities()? else { return Ok(endpoint) };
        endpoint.trusting(&pem).context("--tls-ca")
    }

    pub fn key(&self) -> Result<String> {
        secrets::ADMIN_KEY.read(&self.data)
    }

    pub fn authorities(&self) -> Result<Option<Vec<u8>>> {
        self.tls_ca.as_ref().map(std::fs::read).transpose().context("--tls-ca")
    }
}
