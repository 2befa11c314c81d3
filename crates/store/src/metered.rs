//! A wrapper that counts and times the operations of a store.

use std::sync::Arc;

use async_trait::async_trait;
use guildhall_metrics::{Held, Histogram, IntCounter, METRICS};
use guildhall_model::{Address, Cell, Timestamp, Topic};
use tokio::time::Instant;

use crate::{Frozen, Result, Row, Scan, Store, Visitor};

pub struct Metered {
    store: Arc<dyn Store>,
    reads: Meter,
    writes: Meter,
    swaps: Meter,
}

struct Meter {
    operations: IntCounter,
    rows: IntCounter,
    bytes: IntCounter,
    failures: IntCounter,
    seconds: Histogram,
}

impl Meter {
    fn new(operation: &str) -> Self {
        Self {
            operations: METRICS.store_operations_total.with_label_values(&[operation]),
            rows: METRICS.store_rows_total.with_label_values(&[operation]),
            bytes: METRICS.store_bytes_total.with_label_values(&[operation]),
            failures: METRICS.store_failures_total.with_label_values(&[operation]),
            seconds: METRICS.store_seconds.with_label_values(&[operation]),
        }
    }

    /// Counts some rows, given the size of each.
    fn count(&self, sizes: impl Iterator<Item = usize>) {
        let (rows, bytes) =
            sizes.fold((0, 0), |(rows, bytes), size| (rows + 1, bytes + size as u64));
        self.rows.inc_by(rows);
        self.bytes.inc_by(bytes);
    }

    async fn measure<T>(&self, operation: impl Future<Output = Result<T>>) -> Result<T> {
        let started = Instant::now();
        let _in_flight = Held::new(&METRICS.store_operations_in_flight);
        self.operations.inc();
        let outcome = operation.await.inspect_err(|_| self.failures.inc());
        self.seconds.observe(started.elapsed().as_secs_f64());
        outcome
    }
}

impl Metered {
    pub fn around(store: Arc<dyn Store>) -> Arc<dyn Store> {
        let [reads, writes, swaps] = ["read", "write", "swap"].map(Meter::new);
        Arc::new(Self { store, reads, writes, swaps })
    }
}

#[async_trait]
impl Store for Metered {
    async fn apply(&self, topic: &Topic, cells: &[Cell]) -> Result<Vec<Cell>> {
        self.writes.count(cells.iter().map(Cell::weight));
        self.writes.measure(self.store.apply(topic, cells)).await
    }

    async fn get(&self, topic: &Topic, addresses: &[Address<'_>]) -> Result<Vec<Option<Cell>>> {
        let cells = self.reads.measure(self.store.get(topic, addresses)).await?;
        self.reads.count(cells.iter().flatten().map(Cell::weight));
        Ok(cells)
    }

    async fn scan(&self, topic: &Topic, scan: &Scan) -> Result<Vec<Cell>> {
        let cells = self.reads.measure(self.store.scan(topic, scan)).await?;
        self.reads.count(cells.iter().map(Cell::weight));
        Ok(cells)
    }

    async fn record(&self, key: &str) -> Result<Option<Row>> {
        let row = self.reads.measure(self.store.record(key)).await?;
        self.reads.count(row.iter().map(|row| key.len() + row.value.len()));
        Ok(row)
    }

    async fn swap(
        &self,
        key: &str,
        expected: Option<Timestamp>,
        row: Row,
        purge_time: Option<Timestamp>,
    ) -> Result<bool> {
        self.swaps.count([key.len() + row.value.len()].into_iter());
        self.swaps.measure(self.store.swap(key, expected, row, purge_time)).await
    }

    async fn dump(&self, visit: Visitor<'_>) -> Result<()> {
        self.store.dump(visit).await
    }

    fn urgent(&self) -> Option<Arc<dyn Store>> {
        self.store.urgent().map(Self::around)
    }

    fn freeze(&self) -> Option<Frozen> {
        self.store.freeze()
    }

    fn trouble(&self) -> Option<&'static str> {
        self.store.trouble()
    }
}
