//! The options of `guildhall serve` that make it a node of a cluster.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use guildhall_env::{Env, Listener};
use guildhall_realtime::{NodeOptions, PeerTls, Peers, Roles};
use guildhall_store::{Cql, CqlOptions};

use crate::{secrets, serve::listen, tls};

#[derive(Args)]
#[command(next_help_heading = "Cluster")]
#[group(id = "cluster")]
pub struct Options {
    /// ScyllaDB or Cassandra in place of the embedded store: scylla://HOST:PORT[,…]/KEYSPACE
    #[arg(long, value_name = "URL")]
    pub store: Option<String>,
    /// What this node does
    #[arg(long, value_delimiter = ',', default_value = "api,proxy,router")]
    role: Vec<Role>,
    /// Where a router listens for other nodes
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0")]
    peer_listen: String,
    /// The address that other nodes dial, if it is not that one
    #[arg(long, value_name = "HOST:PORT")]
    peer_advertise: Option<String>,
    /// Use TLS between nodes, trusting the authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    peer_tls_ca: Option<PathBuf>,
    /// A router's certificate chain, for the host that other nodes dial
    #[arg(long, value_name = "FILE")]
    peer_tls_cert: Option<PathBuf>,
    /// That certificate's private key
    #[arg(long, value_name = "FILE")]
    peer_tls_key: Option<PathBuf>,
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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Role {
    Api,
    Proxy,
    Router,
}

impl Options {
    pub async fn open_store(&self, env: &Env, url: &str) -> Result<Arc<Cql>> {
        let password = |user: &String| {
            secrets::STORE_PASSWORD.require("--store-user").map(|password| (user.clone(), password))
        };
        let options = CqlOptions {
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
        };
        Cql::open(env.clone(), &options)
            .await
            .with_context(|| format!("cannot use the database {url}"))
    }

    pub async fn node(&self, secret: &str) -> Result<NodeOptions> {
        let has = |role| self.role.contains(&role);
        let roles =
            Roles { api: has(Role::Api), proxy: has(Role::Proxy), router: has(Role::Router) };
        if self.store.is_none() {
            ensure!(
                roles.api && roles.proxy && roles.router,
                "--role needs --store: the embedded store is for one process with every role"
            );
            return Ok(NodeOptions { roles, peers: None });
        }
        let listener = if roles.router { Some(self.peer_listener().await?) } else { None };
        let peers = Peers { secret: secret.into(), tls: self.peer_tls(roles.router)?, listener };
        Ok(NodeOptions { roles, peers: Some(peers) })
    }

    async fn peer_listener(&self) -> Result<(String, Box<dyn Listener>)> {
        let listener = listen("--peer-listen", &self.peer_listen).await?;
        let bound = listener.local_addr()?;
        ensure!(
            self.peer_advertise.is_some() || !bound.ip().is_unspecified(),
            "other nodes cannot dial {bound}; give --peer-advertise HOST:PORT"
        );
        let address = self.peer_advertise.clone().unwrap_or(bound.to_string());
        let has_port =
            address.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        ensure!(has_port, "--peer-advertise must be HOST:PORT");
        Ok((address, Box::new(listener)))
    }

    fn peer_tls(&self, is_router: bool) -> Result<Option<PeerTls>> {
        let Some(authorities) = &self.peer_tls_ca else {
            ensure!(
                self.peer_tls_cert.is_none() && self.peer_tls_key.is_none(),
                "TLS between nodes needs --peer-tls-ca"
            );
            return Ok(None);
        };
        let identity = self.peer_tls_cert.as_ref().zip(self.peer_tls_key.as_ref());
        ensure!(
            identity.is_some() || !is_router,
            "a router with --peer-tls-ca needs --peer-tls-cert and --peer-tls-key"
        );
        let server = identity.map(|(chain, key)| tls::server(chain, key)).transpose()?;
        Ok(Some(PeerTls { client: tls::client(authorities).context("--peer-tls-ca")?, server }))
    }
}
