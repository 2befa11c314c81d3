//! The options that choose the store.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result};
use clap::Args;
use guildhall_env::Env;
use guildhall_store::{Cql, CqlOptions, Embedded, Store};

use crate::{options::DEFAULT_DATA, secrets, tls};

#[derive(Args)]
#[command(next_help_heading = "Store")]
pub struct DatabaseOptions {
    /// Where the embedded store and the generated secrets live
    #[arg(long, value_name = "DIR", default_value = DEFAULT_DATA)]
    pub data: PathBuf,
    /// ScyllaDB or Cassandra in place of the embedded store: scylla://HOST:PORT[,…]/KEYSPACE
    #[arg(long, value_name = "URL")]
    pub store: Option<String>,
    /// Copies of the data, if the keyspace has to be created [default: 3, or the number of database nodes]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    store_replication_factor: Option<u8>,
    /// The database's data centre, if it has several
    #[arg(long, value_name = "NAME")]
    store_datacenter: Option<String>,
    /// The database user, whose password is in GUILDHALL_STORE_PASSWORD
    #[arg(long, value_name = "NAME")]
    store_user: Option<String>,
    /// Use TLS to the database, trusting the authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    store_tls_ca: Option<PathBuf>,
}

impl DatabaseOptions {
    /// Returns the options for ScyllaDB or Cassandra, or `None` if the embedded store is used.
    pub fn cql(&self) -> Result<Option<CqlOptions>> {
        let Some(url) = &self.store else { return Ok(None) };
        let password = |user: &String| {
            secrets::STORE_PASSWORD.require("--store-user").map(|password| (user.clone(), password))
        };
        Ok(Some(CqlOptions {
            replication_factor: self.store_replication_factor,
            datacenter: self.store_datacenter.clone(),
            credentials: self.store_user.as_ref().map(password).transpose()?,
            tls: self
                .store_tls_ca
                .as_deref()
                .map(tls::client)
                .transpose()
                .context("--store-tls-ca")?,
            ..url.parse().context("--store")?
        }))
    }

    pub async fn open(&self, env: &Env) -> Result<Arc<dyn Store>> {
        Ok(match self.cql()?.zip(self.store.as_ref()) {
            Some((options, url)) => Cql::open(env.clone(), &options)
                .await
                .with_context(|| format!("cannot use the database {url}"))?,
            None => Embedded::open(env.clone(), &self.data.join("store"))
                .with_context(|| format!("cannot open the data folder {}", self.data.display()))?,
        })
    }
}
