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
    failures: IntCounter,
    seconds: Histogram,
}

impl Meter {
    fn new(operation: &str) -> Self {
        Self {
            operations: METRICS.store_operations_total.with_label_values(&[operation]),
            failures: METRICS.store_failures_total.with_label_values(&[operation]),
            seconds: METRICS.store_seconds.with_label_values(&[operation]),
        }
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
        self.writes.measure(self.store.apply(topic, cells)).await
    }

    async fn get(&self, topic: &Topic, addresses: &[Address<'_>]) -> Result<Vec<Option<Cell>>> {
        self.reads.measure(self.store.get(topic, addresses)).await
    }

    async fn scan(&self, topic: &Topic, scan: &Scan) -> Result<Vec<Cell>> {
        self.reads.measure(self.store.scan(topic, scan)).await
    }

    async fn record(&self, key: &str) -> Result<Option<Row>> {
        self.reads.measure(self.store.record(key)).await
    }

    async fn swap(
        &self,
        key: &str,
        expected: Option<Timestamp>,
        row: Row,
        purge_time: Option<Timestamp>,
    ) -> Result<bool> {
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
