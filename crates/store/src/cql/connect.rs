//! The options of the CQL store, and the code that connects to the database.

use std::{str::FromStr, sync::Arc, time::Duration};

use scylla::{
    client::{
        execution_profile::ExecutionProfile, session::Session, session_builder::SessionBuilder,
    },
    policies::speculative_execution::SimpleSpeculativeExecutionPolicy,
    statement::{Consistency, SerialConsistency},
};

use super::{REQUEST_DEADLINE, failed};
use crate::{Horizon, Result, StoreError};

const DEFAULT_PORT: u16 = 9042;
/// The driver takes some seconds to notice that a coordinator has stopped answering. A read or a
/// timestamped write that has no answer after this long is therefore also sent to a second
/// coordinator.
const SECOND_COORDINATOR_AFTER: Duration = Duration::from_secs(2);
const KEEPALIVE: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub struct CqlOptions {
    pub nodes: Vec<String>,
    pub keyspace: String,
    /// This applies only when the keyspace is created. The default is three, or the number of nodes
    /// if there are fewer.
    pub replication_factor: Option<u8>,
    /// This is needed only if the database spans several data centres.
    pub datacenter: Option<String>,
    /// The user name and the password.
    pub credentials: Option<(String, String)>,
    pub tls: Option<Arc<rustls::ClientConfig>>,
    pub horizon: Horizon,
}

impl FromStr for CqlOptions {
    type Err = StoreError;

    fn from_str(url: &str) -> Result<Self> {
        let is_keyspace = |name: &str| {
            (1..=48).contains(&name.len())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let parts = url.strip_prefix("scylla://").and_then(|rest| rest.split_once('/'));
        let (nodes, keyspace) = parts
            .filter(|(nodes, keyspace)| is_keyspace(keyspace) && !nodes.is_empty() && !nodes.contains('@'))
            .ok_or_else(|| {
                StoreError("it must be scylla://HOST:PORT[,…]/KEYSPACE, with up to 48 letters, digits or \"_\" in the keyspace".into())
            })?;
        let with_port = |node: &str| {
            if node.contains(':') && !node.ends_with(']') {
                node.into()
            } else {
                format!("{node}:{DEFAULT_PORT}")
            }
        };
        Ok(Self {
            nodes: nodes.split(',').map(str::trim).map(with_port).collect(),
            keyspace: keyspace.to_lowercase(),
            ..Self::default()
        })
    }
}

pub async fn connect(options: &CqlOptions) -> Result<Session> {
    let second_coordinator = SimpleSpeculativeExecutionPolicy {
        max_retry_count: 1,
        retry_interval: SECOND_COORDINATOR_AFTER,
    };
    // The driver's default policy is token-aware.
    let profile = ExecutionProfile::builder()
        .consistency(Consistency::LocalQuorum)
        .serial_consistency(Some(SerialConsistency::LocalSerial))
        .request_timeout(Some(REQUEST_DEADLINE))
        .speculative_execution_policy(Some(Arc::new(second_coordinator)));
    let mut builder = SessionBuilder::new()
        .known_nodes(&options.nodes)
        .keyspaces_to_fetch([&options.keyspace])
        .keepalive_interval(KEEPALIVE)
        .keepalive_timeout(KEEPALIVE)
        .tls_context(options.tls.clone())
        .default_execution_profile_handle(profile.build().into_handle());
    if let Some(datacenter) = &options.datacenter {
        builder = builder.prefer_datacenter(datacenter.clone());
    }
    if let Some((user, password)) = &options.credentials {
        builder = builder.user(user, password);
    }
    let session = builder.build().await.map_err(failed)?;

    // Local quorums in two data centres would not see each other's writes.
    let cluster = session.get_cluster_state();
    let found = std::collections::BTreeSet::from_iter(
        cluster.get_nodes_info().iter().flat_map(|node| &node.datacenter),
    );
    match &options.datacenter {
        Some(wanted) if !found.contains(wanted) => {
            Err(StoreError(format!("it has no data centre {wanted:?}, only {found:?}")))
        }
        None if found.len() > 1 => Err(StoreError(format!(
            "choose one of its data centres {found:?} with --store-datacenter"
        ))),
        _ => Ok(session),
    }
}
