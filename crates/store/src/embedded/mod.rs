//! The store for one machine, on fjall.

mod disk;
pub(crate) mod format;
mod group;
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
use self::{disk::Disk, writer::Writer};
use crate::{Frozen, Horizon, Result, Row, Scan, Store, Visitor};

const PURGE_INTERVAL: Duration = Duration::from_secs(30);

/// The embedded store. Reads run on the caller's thread, because most are served from memory and
/// cost less than passing them to another thread would.
pub struct Embedded {
    env: Env,
    horizon: Horizon,
    disk: Arc<Disk>,
    writer: Writer,
}

impl Embedded {
    /// Opens or creates the store in `folder`. A background task purges the store until it is
    /// dropped.
    pub fn open(env: Env, folder: &Path) -> Result<Arc<Self>, OpenError> {
        Self::open_with(env, folder, Horizon::default())
    }

    fn open_with(env: Env, folder: &Path, horizon: Horizon) -> Result<Arc<Self>, OpenError> {
        let disk = Arc::new(Disk::open(folder)?);
        let store = Arc::new(Self { env, horizon, writer: Writer::start(disk.clone())?, disk });

        let weak = Arc::downgrade(&store);
        store.env.spawn(async move {
            // The first purge runs at once, because the server may have been stopped for a long
            // time.
            while let Some(store) = weak.upgrade() {
                if let Err(error) = store.purge(store.env.now()).await {
                    tracing::warn!(%error, "old markers could not be purged");
                }
                drop(store);
                tokio::time::sleep(PURGE_INTERVAL.min(horizon.0)).await;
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
        let topic = topic.clone();
        let cells = cells.to_vec();
        let now = self.env.now();
        let horizon = self.horizon;
        self.writer.write(move |group| group.apply(&topic, cells, now, horizon)).await
    }

    async fn get(&self, topic: &Topic, addresses: &[Address<'_>]) -> Result<Vec<Option<Cell>>> {
        consume_budget().await;
        let tables = self.disk.tables()?;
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
        self.disk.tables()?.scan(topic, scan)
    }

    async fn record(&self, key: &str) -> Result<Option<Row>> {
        consume_budget().await;
        let stored = self.disk.tables()?.records.get(key)?;
        format::current_row(stored.as_deref(), self.env.now())
    }

    async fn swap(
        &self,
        key: &str,
        expected: Option<Timestamp>,
        row: Row,
        purge_time: Option<Timestamp>,
    ) -> Result<bool> {
        let key = key.to_owned();
        let now = self.env.now();
        self.writer.write(move |group| group.swap(key, expected, &row, purge_time, now)).await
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
