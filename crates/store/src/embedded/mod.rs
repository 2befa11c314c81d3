//! The store for one machine, on fjall.

mod disk;
pub(crate) mod format;
mod group;
mod hot;
mod tables;
#[cfg(test)]
mod tests;
mod writer;

use std::{path::Path, sync::Arc, time::Duration};

use async_trait::async_trait;
use guildhall_env::Env;
use guildhall_model::{Address, Cell, Timestamp, Topic};
use tokio::task::coop::consume_budget;

pub use self::tables::OpenError;
use self::{disk::Disk, hot::Hot, writer::Writer};
use crate::{Frozen, Result, Row, Scan, Store, Visitor};

/// A topic with more cells is not kept in memory.
const HOT_CELLS_MAX: usize = 2048;
const PURGE_INTERVAL: Duration = Duration::from_secs(30);

/// Reads run on the caller's thread: most come from memory, and cost less than a hand-over would.
pub struct Embedded {
    env: Env,
    disk: Arc<Disk>,
    writer: Writer,
}

impl Embedded {
    /// Opens or creates the store in `folder`, and keeps purging it for as long as it is held.
    pub fn open(env: Env, folder: &Path) -> Result<Arc<Self>, OpenError> {
        let disk = Arc::new(Disk::open(folder)?);
        let store = Arc::new(Self { env, writer: Writer::start(disk.clone())?, disk });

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
        let tables = self.disk.tables()?;
        if let Some(cells) = tables.hot.get(topic, addresses) {
            return Ok(cells);
        }
        let get = |address: &Address<'_>| {
            let value = tables.cells.get(format::cell_key(topic, *address))?;
            value.map(|value| format::decode_cell(*address, &value)).transpose()
        };
        addresses.iter().map(get).collect()
    }

    async fn scan(&self, topic: &Topic, scan: &Scan) -> Result<Vec<Cell>> {
        consume_budget().await;
        if scan.is_empty() {
            return Ok(Vec::new());
        }
        let tables = self.disk.tables()?;
        let hot = &tables.hot;
        if !Hot::suits(topic) {
            return tables.scan(topic, scan);
        }
        if let Some(cells) = hot.scan(topic, scan) {
            return Ok(cells);
        }
        if scan.is_from_the_start() {
            let (commits, whole) =
                (hot.commits(), Scan::all().limit(scan.limit.max(HOT_CELLS_MAX)));
            let mut cells = tables.scan(topic, &whole)?;
            if cells.len() < whole.limit {
                hot.keep(topic, &cells, commits);
            }
            cells.truncate(scan.limit);
            return Ok(cells);
        }
        tables.scan(topic, scan)
    }

    async fn record(&self, key: &str) -> Result<Option<Row>> {
        consume_budget().await;
        self.disk.tables()?.records.get(key)?.map(|value| format::decode_row(&value)).transpose()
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
        self.disk.tables()?.freeze().try_for_each(|stored| stored.map(&mut *visit))
    }

    fn freeze(&self) -> Option<Frozen> {
        Some(match self.disk.tables() {
            Ok(tables) => tables.freeze(),
            Err(error) => Box::new([Err(error)].into_iter()),
        })
    }

    fn trouble(&self) -> Option<&'static str> {
        self.disk.trouble()
    }
}
