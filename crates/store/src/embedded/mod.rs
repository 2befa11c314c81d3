//! The store for one machine, on fjall.

mod format;
mod group;
mod hot;
#[cfg(test)]
mod tests;
mod writer;

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use fjall::{Database, Keyspace, KeyspaceCreateOptions, PersistMode};
use guildhall_env::Env;
use guildhall_model::{Address, Cell, Timestamp, Topic};
use tokio::task::coop::consume_budget;

use self::{format::Table, hot::Hot, writer::Writer};
use crate::{Result, Row, Scan, Store, StoreError, Stored, Visitor};

const CACHE_BYTES: u64 = 64 * 1024 * 1024;
/// The least that fjall allows. A start replays them, and they are most of a small data folder.
const JOURNAL_BYTES: u64 = 64 * 1024 * 1024;
/// A topic with more cells is not kept in memory.
const HOT_CELLS_MAX: usize = 2048;
/// A scan steps over every version of a cell that is still in memory, and a write searches them.
const MEMTABLE_BYTES: u64 = 8 * 1024 * 1024;
const PURGE_INTERVAL: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("another server is using it")]
    InUse,
    #[error("it has data format {0}, and this version of Guildhall reads format {v}", v = format::VERSION)]
    UnknownFormat(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Engine(fjall::Error),
}

impl From<fjall::Error> for OpenError {
    fn from(error: fjall::Error) -> Self {
        match error {
            fjall::Error::Locked => Self::InUse,
            fjall::Error::Io(error) => Self::Io(error),
            other => Self::Engine(other),
        }
    }
}

impl From<fjall::Error> for StoreError {
    fn from(error: fjall::Error) -> Self {
        Self(error.to_string())
    }
}

#[derive(Clone)]
struct Tables {
    database: Database,
    cells: Keyspace,
    records: Keyspace,
    purges: Keyspace,
    hot: Arc<Hot>,
    /// After a failed commit, fjall takes no more.
    broken: Arc<AtomicBool>,
}

impl Tables {
    fn open(folder: &Path) -> Result<Self, OpenError> {
        let options = Database::builder(folder).cache_size(CACHE_BYTES);
        let database = options.max_journaling_size(JOURNAL_BYTES).open()?;
        let keyspace = |name| {
            let options = || KeyspaceCreateOptions::default().max_memtable_size(MEMTABLE_BYTES);
            database.keyspace(name, options)
        };
        let (meta, version) = (keyspace("meta")?, format::VERSION.to_string());
        match meta.get("format")? {
            Some(found) if found == version.as_bytes() => {}
            Some(found) => return Err(OpenError::UnknownFormat(found.escape_ascii().to_string())),
            None => {
                meta.insert("format", version)?;
                database.persist(PersistMode::SyncAll)?;
            }
        }
        let (cells, records, purges) =
            (keyspace("cells")?, keyspace("records")?, keyspace("purges")?);
        Ok(Self { database, cells, records, purges, hot: Arc::default(), broken: Arc::default() })
    }

    fn scan(&self, topic: &Topic, scan: &Scan) -> Result<Vec<Cell>> {
        let bound = |(r#type, key): &(String, String)| format::cell_key(topic, (r#type, key));
        let until = scan.until.as_ref().map_or_else(|| format::topic_end(topic), bound);
        let rows = self.cells.range(bound(&scan.from)..until);
        let decode = |row: fjall::Guard| {
            let (key, value) = row.into_inner()?;
            format::decode_cell(format::split_cell_key(&key)?.1, &value)
        };
        if scan.descending {
            rows.rev().take(scan.limit).map(decode).collect()
        } else {
            rows.take(scan.limit).map(decode).collect()
        }
    }

    fn of(&self, table: Table) -> &Keyspace {
        match table {
            Table::Cells => &self.cells,
            Table::Records => &self.records,
        }
    }
}

/// Reads run on the caller's thread: most come from memory, and cost less than a hand-over would.
pub struct Embedded {
    env: Env,
    tables: Tables,
    writer: Writer,
}

impl Embedded {
    /// Opens or creates the store in `folder`, and keeps purging it for as long as it is held.
    pub fn open(env: Env, folder: &Path) -> Result<Arc<Self>, OpenError> {
        let tables = Tables::open(folder)?;
        let store = Arc::new(Self { env, writer: Writer::start(tables.clone())?, tables });

        let held = Arc::downgrade(&store);
        store.env.spawn(async move {
            loop {
                tokio::time::sleep(PURGE_INTERVAL).await;
                let Some(store) = held.upgrade() else { return };
                if let Err(error) = store.purge(store.env.now()).await {
                    tracing::warn!(%error, "old markers could not be purged");
                }
            }
        });
        Ok(store)
    }

    async fn purge(&self, now: Timestamp) -> Result<()> {
        while self.writer.write(move |group| group.purge(now)).await? {}
        Ok(())
    }
}

#[async_trait]
impl Store for Embedded {
    async fn apply(&self, topic: &Topic, cells: &[Cell]) -> Result<Vec<Cell>> {
        let (topic, cells, now) = (topic.clone(), cells.to_vec(), self.env.now());
        self.writer.write(move |group| group.apply(&topic, cells, now)).await
    }

    async fn get(&self, topic: &Topic, addresses: &[Address<'_>]) -> Result<Vec<Option<Cell>>> {
        consume_budget().await;
        if let Some(cells) = self.tables.hot.get(topic, addresses) {
            return Ok(cells);
        }
        let get = |address: &Address<'_>| {
            let value = self.tables.cells.get(format::cell_key(topic, *address))?;
            value.map(|value| format::decode_cell(*address, &value)).transpose()
        };
        addresses.iter().map(get).collect()
    }

    async fn scan(&self, topic: &Topic, scan: &Scan) -> Result<Vec<Cell>> {
        consume_budget().await;
        if scan.is_empty() {
            return Ok(Vec::new());
        }
        let Tables { hot, .. } = &self.tables;
        if !Hot::suits(topic) {
            return self.tables.scan(topic, scan);
        }
        if let Some(cells) = hot.scan(topic, scan) {
            return Ok(cells);
        }
        if scan.is_from_the_start() {
            let (commits, whole) =
                (hot.commits(), Scan::all().limit(scan.limit.max(HOT_CELLS_MAX)));
            let mut cells = self.tables.scan(topic, &whole)?;
            if cells.len() < whole.limit {
                hot.keep(topic, &cells, commits);
            }
            cells.truncate(scan.limit);
            return Ok(cells);
        }
        self.tables.scan(topic, scan)
    }

    async fn record(&self, key: &str) -> Result<Option<Row>> {
        consume_budget().await;
        self.tables.records.get(key)?.map(|value| format::decode_row(&value)).transpose()
    }

    async fn swap(
        &self,
        key: &str,
        expected: Option<Timestamp>,
        row: Row,
        purge_time: Option<Timestamp>,
    ) -> Result<bool> {
        let key = key.to_owned();
        self.writer.write(move |group| group.swap(key, expected, &row, purge_time)).await
    }

    async fn dump(&self, visit: Visitor<'_>) -> Result<()> {
        for row in self.tables.cells.iter() {
            let (key, value) = row.into_inner()?;
            let (topic, address) = format::split_cell_key(&key)?;
            let cell = format::decode_cell(address, &value)?;
            visit(Stored::Cell { topic: Topic::trusted(topic), cell });
        }
        for row in self.tables.records.iter() {
            let (key, value) = row.into_inner()?;
            let (row, purge_time) = (format::decode_row(&value)?, format::purge_time(&value)?);
            visit(Stored::Record { key: format::text(&key)?.into(), row, purge_time });
        }
        Ok(())
    }

    fn is_broken(&self) -> bool {
        self.tables.broken.load(Ordering::Relaxed)
    }
}
