//! The store for a cluster, on ScyllaDB or Cassandra.

mod connect;
mod format;
pub(crate) mod payload;
mod schema;
#[cfg(test)]
mod tests;
mod writing;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::ControlFlow,
    sync::Arc,
    time::Duration,
};

use async_trait::async_trait;
use futures::future::try_join_all;
use guildhall_env::{Backoff, Env};
use guildhall_model::{Address, Cell, CellMap, Timestamp, Topic, limits::LOG_BUCKET_CHARS, micros};
use quick_cache::sync::Cache;
use scylla::{
    client::session::Session,
    errors::ExecutionError,
    response::{
        PagingState,
        query_result::{QueryResult, QueryRowsResult},
    },
    serialize::row::SerializeRow,
    statement::prepared::PreparedStatement,
    value,
};
use tokio::{
    sync::Semaphore,
    time::{Instant, timeout},
};

pub use self::connect::CqlOptions;
use crate::{Horizon, Result, Row, Scan, Store, StoreError, Stored, Visitor};

/// This deadline applies once to the wait for a permit, and again to the request itself.
const REQUEST_DEADLINE: Duration = Duration::from_secs(4);
/// This limits the requests that run at once. More requests would only queue inside the database,
/// where they would time out and be sent again.
const REQUESTS_PER_CORE: usize = 32;
/// A cell whose stamp is older than this is read back after it is written, because readers may have
/// forgotten a marker that beats it. This age is well below the shortest horizon.
const READ_BACK_AGE: Duration = Duration::from_secs(60);
/// ScyllaDB's default limit on the values of an `IN`.
const KEYS_PER_READ_MAX: usize = 100;
/// This many logs' buckets are remembered as listed.
const LISTED_BUCKETS_MAX: usize = 256 * 1024;

#[derive(Clone)]
pub struct Cql {
    env: Env,
    horizon: Horizon,
    session: Arc<Session>,
    statements: Arc<schema::Statements>,
    permits: Arc<Semaphore>,
    /// Until when each bucket's row, which this node has written, covers new cells.
    listed_buckets: Arc<Cache<(Topic, String), Timestamp>>,
}

fn new_permits(env: &Env) -> Arc<Semaphore> {
    Arc::new(Semaphore::new(REQUESTS_PER_CORE * env.cores().max(2)))
}

/// Prepares the statements, and retries for a while if that fails. While another node changes the
/// schema, Cassandra lists a new column a moment before the column can be used.
async fn prepare(env: &Env, session: &Session, keyspace: &str) -> Result<schema::Statements> {
    let mut backoff = Backoff::new(Duration::from_millis(200), Duration::from_secs(2));
    let started = Instant::now();
    loop {
        match schema::Statements::prepare(session, keyspace).await {
            Err(_) if started.elapsed() < REQUEST_DEADLINE => backoff.wait(env).await,
            outcome => return outcome,
        }
    }
}

impl Cql {
    /// Connects, and creates the schema if it is missing.
    pub async fn open(env: Env, options: &CqlOptions) -> Result<Arc<Self>> {
        let session = Arc::new(connect::connect(options).await?);
        schema::create(&session, options).await?;
        let statements = Arc::new(prepare(&env, &session, &options.keyspace).await?);
        let permits = new_permits(&env);
        let listed_buckets = Arc::new(Cache::new(LISTED_BUCKETS_MAX));
        let horizon = options.horizon;
        let store = Self { env, horizon, session, statements, permits, listed_buckets };
        store.ensure_current_format().await?;
        guildhall_metrics::METRICS.store_free_bytes.set(-1);
        Ok(Arc::new(store))
    }

    async fn with_permit<T>(
        &self,
        request: impl Future<Output = Result<T, ExecutionError>>,
    ) -> Result<T> {
        let permit = timeout(REQUEST_DEADLINE, self.permits.acquire()).await;
        let _permit = permit
            .map_err(|_| StoreError("too many requests are waiting for the database".into()))?;
        // The request is boxed, because the driver's futures take several kilobytes.
        Box::pin(request).await.map_err(failed)
    }

    async fn execute(
        &self,
        statement: &PreparedStatement,
        values: impl SerializeRow,
    ) -> Result<QueryResult> {
        self.with_permit(self.session.execute_unpaged(statement, values)).await
    }

    /// Runs a query, and passes each page of its result to `take`. A page may be short or even
    /// empty without being the last.
    async fn each_page(
        &self,
        statement: &PreparedStatement,
        values: impl SerializeRow,
        mut take: impl FnMut(QueryRowsResult) -> Result<()>,
    ) -> Result<()> {
        let mut state = PagingState::start();
        loop {
            let (page, next) = self
                .with_permit(self.session.execute_single_page(statement, &values, state))
                .await?;
            take(page.into_rows_result().map_err(failed)?)?;
            match next.into_paging_control_flow() {
                ControlFlow::Continue(next) => state = next,
                ControlFlow::Break(()) => return Ok(()),
            }
        }
    }

    async fn cells(
        &self,
        statement: &PreparedStatement,
        values: impl SerializeRow,
    ) -> Result<Vec<Cell>> {
        let mut cells = Vec::new();
        self.each_page(statement, values, |page| {
            for row in page.rows().map_err(failed)? {
                cells.push(payload::decode_row(row.map_err(failed)?)?);
            }
            Ok(())
        })
        .await?;
        Ok(cells)
    }

    async fn buckets(
        &self,
        topic: &Topic,
        from_type: &str,
        until_type: &str,
    ) -> Result<Vec<String>> {
        if !topic.is_log() {
            return Ok(vec![String::new()]);
        }
        let range = (topic.as_str(), bucket(topic, from_type), bucket(topic, until_type));
        if range.1 == range.2 {
            return Ok(vec![range.1.into()]);
        }
        let mut buckets = Vec::new();
        self.each_page(&self.statements.list_buckets, range, |page| {
            for row in page.rows::<(String,)>().map_err(failed)? {
                buckets.push(row.map_err(failed)?.0);
            }
            Ok(())
        })
        .await?;
        Ok(buckets)
    }

    async fn read_record(&self, statement: &PreparedStatement, key: &str) -> Result<Option<Row>> {
        let rows = self.execute(statement, (key,)).await?.into_rows_result().map_err(failed)?;
        let row = rows.maybe_first_row::<(Option<i64>, Option<Vec<u8>>)>().map_err(failed)?;
        Ok(row.and_then(|(version, value)| {
            Some(Row { version: version?, value: value.unwrap_or_default() })
        }))
    }

    async fn try_swap(
        &self,
        key: &str,
        expected: Option<Timestamp>,
        row: &Row,
        ttl: i32,
    ) -> Result<bool> {
        let values = (ttl, row.version, &row.value, key, expected);
        let result = self.execute(&self.statements.swap_record, values).await?;
        // The columns after `[applied]` differ between the two databases, and between outcomes.
        let answer: value::Row =
            result.into_rows_result().map_err(failed)?.first_row().map_err(failed)?;
        let applied = answer.columns.first().and_then(|column| column.as_ref()?.as_boolean());
        applied
            .ok_or_else(|| StoreError("the database did not say whether it applied a write".into()))
    }

    /// Returns the TTL in seconds. Zero stands for "never expires", because ScyllaDB refuses a null
    /// TTL.
    fn ttl(&self, purge_time: Option<Timestamp>) -> i32 {
        purge_time.map_or(0, |time| ((time - self.env.now()).max(0) / 1_000_000 + 1) as i32)
    }
}

#[async_trait]
impl Store for Cql {
    async fn apply(&self, topic: &Topic, cells: &[Cell]) -> Result<Vec<Cell>> {
        let mut buckets = BTreeMap::<&str, Vec<&Cell>>::new();
        for cell in cells {
            buckets.entry(bucket(topic, &cell.r#type)).or_default().push(cell);
        }
        for (bucket, cells) in buckets {
            self.write(topic, bucket, cells).await?;
        }
        let recent = self.env.now() - micros(READ_BACK_AGE);
        let old =
            Vec::from_iter(cells.iter().filter(|cell| cell.timestamp < recent).map(Cell::address));
        let stored = CellMap::from_iter(self.get(topic, &old).await?.into_iter().flatten());
        let winner = |cell: &Cell| match stored.get(&cell.r#type, &cell.key) {
            Some(stored) => stored.clone(),
            // The cell lost to a tombstone. A marker whose TTL has ended leaves one for some days.
            None if cell.timestamp < recent => {
                Cell::marker(&cell.r#type, &cell.key, cell.timestamp)
            }
            None => cell.clone(),
        };
        Ok(cells.iter().map(winner).collect())
    }

    async fn get(&self, topic: &Topic, addresses: &[Address<'_>]) -> Result<Vec<Option<Cell>>> {
        let mut types = BTreeMap::<&str, Vec<&str>>::new();
        for (r#type, key) in BTreeSet::from_iter(addresses) {
            types.entry(r#type).or_default().push(key);
        }
        let mut reads = Vec::new();
        for (r#type, keys) in &types {
            for keys in keys.chunks(KEYS_PER_READ_MAX) {
                let values = (topic.as_str(), bucket(topic, r#type), *r#type, keys);
                reads.push(self.cells(&self.statements.get_cells, values));
            }
        }
        let found = CellMap::from_iter(try_join_all(reads).await?.into_iter().flatten());
        Ok(addresses.iter().map(|(r#type, key)| found.get(r#type, key).cloned()).collect())
    }

    async fn scan(&self, topic: &Topic, scan: &Scan) -> Result<Vec<Cell>> {
        let mut cells = Vec::new();
        if scan.is_empty() {
            return Ok(cells);
        }
        let past_every_type = (char::MAX.to_string().repeat(64), String::new());
        let from = &scan.from;
        let until = scan.until.as_ref().unwrap_or(&past_every_type);
        let mut buckets = self.buckets(topic, &from.0, &until.0).await?;
        let mut statement = &self.statements.scan_ascending;
        if scan.descending {
            statement = &self.statements.scan_descending;
            buckets.reverse();
        }
        for bucket in buckets {
            let left = (scan.limit - cells.len()) as i32;
            if left == 0 {
                break;
            }
            let values = (topic.as_str(), bucket, &from.0, &from.1, &until.0, &until.1, left);
            cells.extend(self.cells(statement, values).await?);
        }
        Ok(cells)
    }

    /// A quorum read sees every transaction that was acknowledged.
    async fn record(&self, key: &str) -> Result<Option<Row>> {
        self.read_record(&self.statements.get_record, key).await
    }

    async fn swap(
        &self,
        key: &str,
        expected: Option<Timestamp>,
        row: Row,
        purge_time: Option<Timestamp>,
    ) -> Result<bool> {
        let unknown = match self.try_swap(key, expected, &row, self.ttl(purge_time)).await {
            Ok(applied) => return Ok(applied),
            Err(error) => error,
        };
        // A serial read finishes a transaction that was left half done. If the read does not show
        // this row, the outcome stays unknown: the write may have been replaced already, or may
        // still be applied.
        let stored = self.read_record(&self.statements.get_record_serially, key).await?;
        if stored == Some(row) { Ok(true) } else { Err(unknown) }
    }

    async fn dump(&self, visit: Visitor<'_>) -> Result<()> {
        self.each_page(&self.statements.all_cells, (), |page| {
            for row in page.rows::<(&str, _, _, _, _, _)>().map_err(failed)? {
                let (topic, r#type, key, bytes, write_time, expiring) = row.map_err(failed)?;
                let cell = payload::decode_row((r#type, key, bytes, write_time, expiring))?;
                visit(Stored::Cell { topic: Topic::trusted(topic), cell });
            }
            Ok(())
        })
        .await?;
        self.each_page(&self.statements.all_records, (), |page| {
            for row in page
                .rows::<(String, Option<i64>, Option<Vec<u8>>, Option<i32>)>()
                .map_err(failed)?
            {
                let (key, Some(version), value, ttl) = row.map_err(failed)? else { continue };
                let purge_time = ttl.map(|ttl| self.env.now() + i64::from(ttl) * 1_000_000);
                let row = Row { version, value: value.unwrap_or_default() };
                visit(Stored::Record { key, row, purge_time });
            }
            Ok(())
        })
        .await
    }

    fn urgent(&self) -> Option<Arc<dyn Store>> {
        Some(Arc::new(Self { permits: new_permits(&self.env), ..self.clone() }))
    }
}

/// Returns the bucket of a type. It is a prefix of the type, so that buckets sort in the same order
/// as the types in them.
fn bucket<'a>(topic: &Topic, r#type: &'a str) -> &'a str {
    let chars = if topic.is_log() { LOG_BUCKET_CHARS } else { 0 };
    &r#type[..r#type.char_indices().nth(chars).map_or(r#type.len(), |(end, _)| end)]
}

fn failed(error: impl std::fmt::Display) -> StoreError {
    StoreError(error.to_string())
}
