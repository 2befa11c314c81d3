//! A store in memory that never fails, and forgets nothing.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use guildhall_model::{Address, Cell, CellMap, Timestamp, Topic};
use guildhall_realtime::Striped;
use guildhall_store::{Result, Row, Scan, Store, StoreError, Visitor};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

#[derive(Default)]
pub struct MemoryStore {
    pub topics: Striped<HashMap<Topic, CellMap>>,
    /// Each record, and when it was written.
    records: Mutex<HashMap<String, (Row, Instant)>>,
    /// How long each operation on cells takes, in milliseconds.
    pub latency: AtomicU64,
    /// The longest time between two renewals of one lease.
    pub longest_lease_gap: Mutex<Duration>,
}

impl MemoryStore {
    pub fn new() -> Arc<Self> {
        Arc::default()
    }

    pub fn insert(&self, topic: &Topic, cells: impl IntoIterator<Item = Cell>) {
        let mut topics = self.topics.lock(topic.as_str());
        let stored = topics.entry(topic.clone()).or_default();
        cells.into_iter().for_each(|cell| _ = stored.merge(cell));
    }

    async fn wait(&self) {
        let millis = self.latency.load(Ordering::Relaxed);
        if millis > 0 {
            sleep(Duration::from_millis(millis)).await;
        }
    }
}

#[async_trait]
impl Store for MemoryStore {
    async fn apply(&self, topic: &Topic, cells: &[Cell]) -> Result<Vec<Cell>> {
        self.wait().await;
        self.insert(topic, cells.iter().cloned());
        Ok(cells.to_vec())
    }

    async fn get(&self, topic: &Topic, addresses: &[Address<'_>]) -> Result<Vec<Option<Cell>>> {
        self.wait().await;
        let topics = self.topics.lock(topic.as_str());
        let get = |(r#type, key): &Address<'_>| topics.get(topic)?.get(r#type, key).cloned();
        Ok(addresses.iter().map(get).collect())
    }

    async fn scan(&self, topic: &Topic, scan: &Scan) -> Result<Vec<Cell>> {
        self.wait().await;
        let topics = self.topics.lock(topic.as_str());
        Ok(crate::store::scan(topics.get(topic).into_iter().flat_map(CellMap::iter), scan))
    }

    async fn record(&self, key: &str) -> Result<Option<Row>> {
        Ok(self.records.lock().get(key).map(|(row, _)| row.clone()))
    }

    async fn swap(
        &self,
        key: &str,
        expected: Option<Timestamp>,
        row: Row,
        _: Option<Timestamp>,
    ) -> Result<bool> {
        let mut records = self.records.lock();
        if records.get(key).map(|(row, _)| row.version) != expected {
            return Ok(false);
        }
        let value: serde_json::Value = serde_json::from_slice(&row.value).unwrap_or_default();
        let is_renewal = key.starts_with("lease/") && value["dead"] == false;
        let earlier = records.insert(key.into(), (row, Instant::now()));
        if let Some((_, written_at)) = earlier.filter(|_| is_renewal) {
            let mut longest = self.longest_lease_gap.lock();
            *longest = written_at.elapsed().max(*longest);
        }
        Ok(true)
    }

    async fn dump(&self, _: Visitor<'_>) -> Result<()> {
        Err(StoreError("this store makes no dump".into()))
    }
}
