//! Durable state: cells, which merge, and records, which are compared and set.
//!
//! [`Store`] asks only what CQL can do: writes are atomic within one topic, a scan stays within
//! one topic, and a compare-and-set touches one record.

pub mod backup;
pub mod conformance;
mod cql;
mod embedded;
#[cfg(test)]
mod fuzz;
mod horizon;
mod metered;
mod records;
mod scan;
mod wills;

use std::sync::Arc;

use async_trait::async_trait;
use guildhall_model::{Address, Cell, Timestamp, Topic};

pub use cql::{Cql, CqlOptions};
pub use embedded::{Embedded, OpenError};
pub use horizon::Horizon;
pub use metered::Metered;
pub use records::{Record, Records, Versioned};
pub use scan::{Scan, read_all, snapshot};
pub use wills::{Will, Wills};

/// The store did not answer. A write that fails with this may have landed, or may land later.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub String);

impl From<StoreError> for guildhall_model::Error {
    fn from(error: StoreError) -> Self {
        // The cause may name hosts and paths, which are for the operator alone.
        tracing::warn!(%error, "the store failed");
        Self::unavailable("the store is not answering; try again")
    }
}

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

/// A record as it is stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Rises with every change.
    pub version: Timestamp,
    pub value: Vec<u8>,
}

/// One of everything that a store holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Stored {
    Cell { topic: Topic, cell: Cell },
    Record { key: String, row: Row, purge_time: Option<Timestamp> },
}

pub type Frozen = Box<dyn Iterator<Item = Result<Stored>> + Send>;

pub type Visitor<'a> = &'a mut (dyn FnMut(Stored) + Send);

/// Cells carry no topic here. A read sees every write that succeeded before the read began.
#[async_trait]
pub trait Store: Send + Sync {
    /// Merges cells with distinct addresses into a topic, durably. Returns, in the same order, the
    /// versions that now stand: each cell itself, or what beat it. A cell stamped in the last
    /// minute may be returned though it lost, since every reader still holds what beat it.
    ///
    /// In a log topic, an expiring value must not replace one that never expires.
    async fn apply(&self, topic: &Topic, cells: &[Cell]) -> Result<Vec<Cell>>;

    /// Returns the cells at these addresses, markers included, in the same order.
    async fn get(&self, topic: &Topic, addresses: &[Address<'_>]) -> Result<Vec<Option<Cell>>>;

    /// Returns cells in the scan's order, markers included. Fewer than its limit means the end.
    async fn scan(&self, topic: &Topic, scan: &Scan) -> Result<Vec<Cell>>;

    async fn record(&self, key: &str) -> Result<Option<Row>>;

    /// Writes the record if its version is `expected`, where `None` is absent, and says whether
    /// it did. From about `purge_time` on, the record is absent.
    async fn swap(
        &self,
        key: &str,
        expected: Option<Timestamp>,
        row: Row,
        purge_time: Option<Timestamp>,
    ) -> Result<bool>;

    /// Visits every cell and record, in no particular order.
    async fn dump(&self, visit: Visitor<'_>) -> Result<()>;

    /// The same store, for the few calls that must not wait behind the others, if any wait.
    fn urgent(&self) -> Option<Arc<dyn Store>> {
        None
    }

    /// Everything as of one instant, if the store can give that.
    fn freeze(&self) -> Option<Frozen> {
        None
    }

    /// Why writes are being refused, if they are.
    fn trouble(&self) -> Option<&'static str> {
        None
    }
}
