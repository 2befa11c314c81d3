//! The keyspace's format version, and the upgrade from format 1.
//!
//! Format 2 keeps expiring values in a new column, which `schema` adds before this module runs.
//! Format 2 reads every row of format 1 as it is, so no row is rewritten. A node of format 1 would
//! not see the new column, so no such node may be running during the upgrade.

use std::time::Duration;

use futures::future::try_join_all;
use guildhall_env::Backoff;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::{Cql, schema::VERSION};
use crate::{Result, Row, Store, StoreError};

const RECORD: &str = "format";
const FIRST_VERSION: i64 = 1;
/// With tablets, ScyllaDB creates a table during the first transaction. That can make the
/// transaction time out, so it is retried.
const SWAP_ATTEMPTS: usize = 6;
/// A node of format 1 renews its lease every two seconds, and is dead after ten without a renewal.
const LEASE_PERIOD: Duration = Duration::from_secs(10);
const LEASE_POLL_INTERVAL: Duration = Duration::from_millis(500);

impl Cql {
    /// Brings the keyspace to the current format. If that is not possible, the error says why.
    pub(super) async fn ensure_current_format(&self) -> Result<()> {
        let mut backoff = Backoff::new(Duration::from_millis(200), Duration::from_secs(5));
        let mut failure = StoreError("another node kept changing it".into());
        for _ in 0..SWAP_ATTEMPTS {
            let found = self.format().await?;
            match found {
                Some(VERSION) => return Ok(()),
                Some(FIRST_VERSION) => self.check_no_older_node_runs().await?,
                None => {}
                Some(found) => {
                    return Err(StoreError(format!(
                        "it has data format {found}, and this version of Guildhall reads formats \
                         {FIRST_VERSION} to {VERSION}"
                    )));
                }
            }
            let present = Row { version: VERSION, value: Vec::new() };
            match self.swap(RECORD, found, present, None).await {
                Ok(true) => return Ok(()),
                Ok(false) => {}
                Err(error) => failure = error,
            }
            backoff.wait(&self.env).await;
        }
        Err(StoreError(format!("the data format could not be recorded: {failure}")))
    }

    async fn format(&self) -> Result<Option<i64>> {
        Ok(self.record(RECORD).await?.map(|row| row.version))
    }

    /// Fails if a node of format 1 is running. A node that was killed leaves its lease behind, so
    /// only a renewal of the lease shows that the node is running.
    async fn check_no_older_node_runs(&self) -> Result<()> {
        tracing::info!("upgrading the keyspace from format {FIRST_VERSION} to {VERSION}");
        let before = self.leases().await?;
        let started = Instant::now();
        while !before.is_empty() && started.elapsed() < LEASE_PERIOD {
            sleep(LEASE_POLL_INTERVAL).await;
            let is_renewed = self.leases().await?.iter().any(|lease| !before.contains(lease));
            // A new node that started a moment earlier may have done the upgrade, and joined.
            if self.format().await? != Some(FIRST_VERSION) {
                break;
            }
            if is_renewed {
                return Err(StoreError(
                    "a node of release 0.1.0 is running on it; stop all of those, and then start \
                     this version"
                        .into(),
                ));
            }
        }
        Ok(())
    }

    /// Returns the leases of the members that have not been declared dead. It reads them as format
    /// 1 stores them.
    async fn leases(&self) -> Result<Vec<Row>> {
        let json = |row: &Row| serde_json::from_slice::<Value>(&row.value).unwrap_or_default();
        let map = self.record("cluster/").await?.as_ref().map(json).unwrap_or_default();
        let members = map["members"].as_object().into_iter().flat_map(|members| members.keys());
        let keys = Vec::from_iter(members.map(|node| format!("lease/{node}")));
        let leases = try_join_all(keys.iter().map(|key| self.record(key))).await?;
        Ok(leases.into_iter().flatten().filter(|lease| json(lease)["dead"] != true).collect())
    }
}
