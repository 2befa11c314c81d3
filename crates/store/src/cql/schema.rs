//! The tables, and the statements on them. Any change to the tables needs a new [`VERSION`].

use std::{sync::Arc, time::Duration};

use scylla::{
    client::session::Session,
    errors::{DbError, ExecutionError, RequestAttemptError},
    policies::{
        load_balancing::{NodeIdentifier, SingleTargetLoadBalancingPolicy},
        retry::FallthroughRetryPolicy,
    },
    statement::{Statement, prepared::PreparedStatement},
};

use super::{CqlOptions, failed};
use crate::{Result, StoreError};

pub const VERSION: i64 = 2;
const SCHEMA_CHANGE_DEADLINE: Duration = Duration::from_secs(60);

/// Format 1 lacks this column of `cells`.
const EXPIRING_COLUMN: (&str, &str) = ("expiring", "map<bigint, blob>");

const TABLES: [(&str, &str); 3] = [
    (
        "cells",
        "topic text, bucket text, type text, key text, payload blob, expiring map<bigint, blob>, \
         PRIMARY KEY ((topic, bucket), type, key)",
    ),
    // This table lists the buckets of each log that are not empty.
    ("buckets", "topic text, bucket text, PRIMARY KEY (topic, bucket)"),
    // Only lightweight transactions may write to this table. A plain write would break their
    // guarantee.
    ("records", "key text PRIMARY KEY, version bigint, value blob"),
];

/// Creates the keyspace, tables and columns that are missing. If the operator created the keyspace,
/// its replication is left unchanged.
pub async fn create(session: &Session, options: &CqlOptions) -> Result<()> {
    let cluster = session.get_cluster_state();
    let CqlOptions { keyspace, replication_factor, .. } = options;
    let existing = cluster.get_keyspace(keyspace);
    let has_tables = existing
        .is_some_and(|found| TABLES.iter().all(|(name, _)| found.tables.contains_key(*name)));
    if has_tables && has_expiring_column(session, keyspace) {
        // Another Guildhall node may be creating the schema just now, and some database nodes may
        // not know of it yet.
        if session.await_schema_agreement().await.is_err() {
            tracing::warn!("the database's nodes do not agree on their schema");
        }
        return Ok(());
    }
    // Cassandra can give one table two ids if two coordinators create it at once. Nodes that start
    // together therefore all use the same coordinator.
    let nodes = cluster.get_nodes_info();
    let coordinator =
        nodes.iter().filter(|node| node.is_connected()).min_by_key(|node| node.host_id);
    let coordinator = coordinator.ok_or_else(|| StoreError("no database node is up".into()))?;
    let policy =
        SingleTargetLoadBalancingPolicy::new(NodeIdentifier::Node(coordinator.clone()), None);
    let change = async |text: String| {
        let mut statement = Statement::new(text);
        statement.set_load_balancing_policy(Some(policy.clone()));
        statement.set_request_timeout(Some(SCHEMA_CHANGE_DEADLINE));
        session.query_unpaged(statement, ()).await.map_err(failed)?;
        // The driver waits for agreement by itself only if the statement changed something.
        session.await_schema_agreement().await.map_err(failed)
    };

    let features = scylla_features(session).await?;
    if existing.is_none() {
        let datacenter = options.datacenter.as_ref().or(coordinator.datacenter.as_ref());
        let size = nodes.iter().filter(|node| node.datacenter.as_ref() == datacenter).count();
        let factor = replication_factor.map_or(size.min(3), usize::from);
        if factor > size {
            return Err(StoreError(format!(
                "a replication factor of {factor} needs that many database nodes, and there are {size}"
            )));
        }
        let has = |feature| features.iter().flatten().any(|found| found == feature);
        let tablets = if has("TABLETS") && !has("LWT_WITH_TABLETS") {
            " AND tablets = {'enabled': false}"
        } else {
            ""
        };
        let datacenter = datacenter.map_or("", String::as_str).replace('\'', "''");
        change(format!(
            "CREATE KEYSPACE IF NOT EXISTS \"{keyspace}\" WITH replication = \
             {{'class': 'NetworkTopologyStrategy', '{datacenter}': {factor}}}{tablets}"
        ))
        .await
        .map_err(|error| {
            // ScyllaDB can be configured to require as many racks as replicas.
            StoreError(format!(
                "the keyspace cannot be created with {factor} replica(s); create it yourself, or \
                 give --store-replication-factor: {error}"
            ))
        })?;
    }
    // ScyllaDB's default differs between versions, and Cassandra has no such option.
    let collection = features.map_or("", |_| " WITH tombstone_gc = {'mode': 'timeout'}");
    for (name, columns) in TABLES {
        change(format!("CREATE TABLE IF NOT EXISTS \"{keyspace}\".{name} ({columns}){collection}"))
            .await?;
    }
    session.refresh_metadata().await.map_err(failed)?;
    if !has_expiring_column(session, keyspace) {
        let (name, r#type) = EXPIRING_COLUMN;
        let outcome = change(format!("ALTER TABLE \"{keyspace}\".cells ADD {name} {type}")).await;
        // ScyllaDB has no ADD IF NOT EXISTS, and another node may have added it first.
        session.await_schema_agreement().await.map_err(failed)?;
        session.refresh_metadata().await.map_err(failed)?;
        if !has_expiring_column(session, keyspace) {
            outcome?;
        }
    }
    Ok(())
}

fn has_expiring_column(session: &Session, keyspace: &str) -> bool {
    let cluster = session.get_cluster_state();
    let cells = cluster.get_keyspace(keyspace).and_then(|found| found.tables.get("cells"));
    cells.is_some_and(|cells| cells.columns.contains_key(EXPIRING_COLUMN.0))
}

/// Returns the features that ScyllaDB supports, or `None` if the database is Cassandra.
async fn scylla_features(session: &Session) -> Result<Option<Vec<String>>> {
    let query = "SELECT supported_features FROM system.local WHERE key = 'local'";
    let rows = match session.query_unpaged(query, ()).await {
        Ok(result) => result.into_rows_result().map_err(failed)?,
        Err(error) if is_unknown_column(&error) => return Ok(None),
        Err(error) => return Err(failed(error)),
    };
    let (features,): (String,) = rows.first_row().map_err(failed)?;
    Ok(Some(features.split(',').map(String::from).collect()))
}

/// Returns whether the database refused a query as invalid, as it does for an unknown column. Only
/// this answer shows that it is Cassandra. A timeout says nothing about which database it is.
pub(super) fn is_unknown_column(error: &ExecutionError) -> bool {
    matches!(
        error,
        ExecutionError::LastAttemptError(RequestAttemptError::DbError(DbError::Invalid, _))
    )
}

pub struct Statements {
    pub write_payload: PreparedStatement,
    pub write_expiring: PreparedStatement,
    pub delete_expiring: PreparedStatement,
    pub get_cells: PreparedStatement,
    pub scan_ascending: PreparedStatement,
    pub scan_descending: PreparedStatement,
    pub write_bucket: PreparedStatement,
    pub list_buckets: PreparedStatement,
    pub get_record: PreparedStatement,
    pub get_record_serially: PreparedStatement,
    pub swap_record: PreparedStatement,
    pub all_cells: PreparedStatement,
    pub all_records: PreparedStatement,
}

impl Statements {
    pub async fn prepare(session: &Session, keyspace: &str) -> Result<Self> {
        let prepare = async |text: &str| {
            let text = text.replace('$', &format!("\"{keyspace}\"."));
            let mut statement = session.prepare(text.as_str()).await.map_err(failed)?;
            if text.contains(" IF ") {
                // If the driver retried a transaction that had been applied, it could report that
                // the transaction was not applied.
                statement.set_retry_policy(Some(Arc::new(FallthroughRetryPolicy)));
            } else {
                statement.set_is_idempotent(true);
            }
            Result::<_>::Ok(statement)
        };
        let columns = "type, key, payload, WRITETIME(payload), expiring";
        let cells = format!("SELECT {columns} FROM $cells WHERE topic = ? AND bucket = ?");
        let row = "WHERE topic = ? AND bucket = ? AND type = ? AND key = ?";
        let write =
            |column| format!("UPDATE $cells USING TIMESTAMP ? AND TTL ? SET {column} = ? {row}");
        let range = format!("{cells} AND (type, key) >= (?, ?) AND (type, key) < (?, ?)");
        let get_record = prepare("SELECT version, value FROM $records WHERE key = ?").await?;
        let mut get_record_serially = get_record.clone();
        get_record_serially.set_consistency(scylla::statement::Consistency::LocalSerial);
        Ok(Self {
            write_payload: prepare(&write("payload")).await?,
            write_expiring: prepare(&write("expiring")).await?,
            delete_expiring: prepare(&format!("DELETE expiring FROM $cells USING TIMESTAMP ? {row}")).await?,
            get_cells: prepare(&format!("{cells} AND type = ? AND key IN ?")).await?,
            scan_ascending: prepare(&format!("{range} LIMIT ?")).await?,
            scan_descending: prepare(&format!("{range} ORDER BY type DESC, key DESC LIMIT ?")).await?,
            write_bucket: prepare("INSERT INTO $buckets (topic, bucket) VALUES (?, ?) USING TIMESTAMP ? AND TTL ?").await?,
            list_buckets: prepare("SELECT bucket FROM $buckets WHERE topic = ? AND bucket >= ? AND bucket <= ?").await?,
            // An INSERT would add a row marker, which can outlive the columns and then fails every
            // later IF NOT EXISTS. A null version matches an absent row, and also a row that has
            // only such a marker left.
            swap_record: prepare("UPDATE $records USING TTL ? SET version = ?, value = ? WHERE key = ? IF version = ?").await?,
            all_cells: prepare(&format!("SELECT topic, {columns} FROM $cells")).await?,
            all_records: prepare("SELECT key, version, value, TTL(version) FROM $records").await?,
            get_record,
            get_record_serially,
        })
    }
}
